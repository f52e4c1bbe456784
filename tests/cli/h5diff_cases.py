"""Contents for `assay h5diff` to compare, and readers of what it prints."""

import re

import h5py
from numpy import array


def counts(done):
    return [int(count) for count in re.findall(r"^(\d+) differences found$", done.stdout, re.MULTILINE)]


def rows(done):
    return [" ".join(line.split()) for line in done.stdout.splitlines() if line.startswith("[")]


def tree(objects=None, hard_links=None, attrs=None):
    def write(file):
        file.update(objects or {})
        for name, target in (hard_links or {}).items():
            file[name] = file[target]
        for name, values in (attrs or {}).items():
            file[name].attrs.update(values)

    return write


def referring(target, region=None, **objects):
    def write(file):
        file.update(objects)
        file.create_group("g")
        file.create_group("h")
        if region is None:
            file["x"] = array([file[target].ref if target else h5py.Reference()], h5py.ref_dtype)
        else:
            file["x"] = array([file[target].regionref[region]], h5py.regionref_dtype)

    return write
