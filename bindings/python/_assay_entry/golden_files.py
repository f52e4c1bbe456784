"""Where each test's golden lies, and which files belong to no test."""

import hashlib
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import quote

FOLDER = "assay-goldens"
GOLDEN_SUFFIX = ".h5"
FINGERPRINT_SUFFIX = ".fp"
# With the suffixes of a file that is being written, a name stays under the 143 bytes of eCryptfs.
_LONGEST_NAME = 120


def folder_of(module: Path) -> Path:
    return module.parent / FOLDER / module.stem


def stem_of(module: Path, test: str) -> Path:
    """Different names give different files, and none leads out of the folder."""
    name = quote(test, safe="[]=,+", errors="surrogatepass")
    if len(name) > _LONGEST_NAME:
        digest = hashlib.sha256(name.encode()).hexdigest()[:32]
        name = f"{name[: _LONGEST_NAME - len(digest) - 1]}@{digest}"
    return folder_of(module) / name


def paths_of(stem: Path) -> tuple[Path, Path]:
    """The golden's and the fingerprint's."""
    return Path(f"{stem}{GOLDEN_SUFFIX}"), Path(f"{stem}{FINGERPRINT_SUFFIX}")


def existing(stem: Path) -> list[Path]:
    return [path for path in paths_of(stem) if os.path.isfile(path)]


def _goldens_in(folder: Path) -> Iterator[Path]:
    return (path for path in folder.glob("*") if path.suffix in (GOLDEN_SUFFIX, FINGERPRINT_SUFFIX))


def unclaimed(modules: Collection[Path], stems: Collection[Path]) -> set[Path]:
    """These modules' goldens that have none of the stems, and those of deleted modules beside them."""
    found = {
        path
        for module in modules
        for path in _goldens_in(folder_of(module))
        if path.with_suffix("") not in stems
    }
    for parent in {module.parent for module in modules if (module.parent / FOLDER).is_dir()}:
        present = {path.stem for path in parent.iterdir() if path.is_file()}
        for folder in (parent / FOLDER).iterdir():
            if folder.name not in present:
                found.update(_goldens_in(folder))
    return found
