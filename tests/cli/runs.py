"""Records and verifies the probe programs of tests/capture."""

import json
import os

from support import ENVIRONMENT, SAME, Result, launch, launcher, program, run


def probe(actions, ranks=None, name="probe"):
    """The command that does these actions, on one communicator if there are ranks."""
    words = f"init share {actions} finalize" if ranks else actions
    return [*launcher(ranks), program(name), *words.split()]


class Runs:
    def __init__(self, folder, probe_name="probe"):
        self.probe_name = probe_name
        self.folder = folder
        self.golden = folder / "golden.h5"
        self.candidate = folder / "golden.candidate.h5"

    def assay(self, verb, command, *flags, ranks=None, **options):
        command = probe(command, ranks, self.probe_name) if isinstance(command, str) else command
        return run(verb, "golden.h5", *flags, "--", *command, cwd=self.folder, **options)

    def record(self, command, *flags, **options):
        done = self.assay("record", command, *flags, **options)
        assert done.returncode == SAME, done.stderr
        return done

    def verify(self, command, *flags, **options):
        return self._reported("verify", command, *flags, **options)

    def replay(self, command, *flags, **options):
        return self._reported("replay", command, *flags, **options)

    def _reported(self, verb, command, *flags, **options):
        done = self.assay(verb, command, *flags, "--json", "report.json", **options)
        report = json.loads((self.folder / "report.json").read_text())
        assert report["verdict"] == ("same", "different", "error")[done.returncode]
        return Result(done.returncode, done.stdout + done.stderr, report)

    def by_hand(self, mode, command, ranks=None, **variables):
        """With the environment variables alone."""
        command = probe(command, ranks, self.probe_name) if isinstance(command, str) else command
        variables = {
            f"ASSAY_{name.upper()}": value for name, value in ({"golden": "golden.h5"} | variables).items()
        }
        return launch(*command, cwd=self.folder, env=ENVIRONMENT | variables | {"ASSAY_MODE": mode})

    def files(self):
        return sorted(set(os.listdir(self.folder)) - {"report.json"})
