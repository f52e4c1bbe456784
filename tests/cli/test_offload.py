"""Arrays that OpenMP target or OpenACC has mapped to a device."""

import h5py
import pytest
from support import DIFFERENT, ERROR, SAME, program
from toolchains import LLVM_LIBRARIES, ROOT, build_against_assay, needs_plain_build

pytestmark = needs_plain_build

DEVICE = ("--mapped", "device")


@pytest.fixture(scope="module")
def openmp(tmp_path_factory):
    """clang's host target is a real OpenMP device, with memory of its own."""
    flags = ["-std=c++20", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu", *LLVM_LIBRARIES]
    source = ROOT / "tests/compilers/openmp_probe.cpp"
    return build_against_assay(tmp_path_factory.mktemp("openmp"), "clang++-19", source, *flags)


def failed(result):
    return [name for name, verdict in result.verdicts.items() if verdict != "same"]


@pytest.mark.parametrize(("mode", "flags"), [("checks", DEVICE), ("own", ()), ("own", ("--mapped", "host"))])
def test_the_flag_or_a_checks_own_option_chooses_the_devices_copy(runs, openmp, mode, flags):
    assert "warning" not in runs.record([openmp, mode], *flags).stderr
    with h5py.File(runs.golden) as file:
        assert (file["field"][5], file["in_c"][5], file["total"][()]) == (10, 10, 2)
    assert runs.verify([openmp, "updated"]).status == SAME
    assert failed(runs.verify([openmp, mode, 3], *flags)) == ["/field", "/total", "/in_c"]


def test_copies_that_differ_get_a_warning_unless_one_is_chosen(runs, openmp):
    warning = runs.record([openmp, "checks"]).stderr
    for words in ("warning", "--mapped device", "/field", "copies differ", "2 other arrays"):
        assert words in warning
    assert "--mapped" in " ".join(runs.verify([openmp, "checks", 3]).report["warnings"])
    on_host = runs.verify([openmp, "checks", 3], "--mapped", "host")
    assert (on_host.status, on_host.report["warnings"]) == (SAME, [])
    assert "warning" not in runs.record([openmp, "updated"]).stderr


def test_an_output_whose_copies_differ_is_an_error(runs, openmp):
    done = runs.assay("record", [openmp, "solver"])
    assert (done.returncode, runs.golden.exists()) == (ERROR, False)
    assert "/step_1/kernel/field" in done.stderr
    assert "copies differ; say which copy is meant, with --mapped device" in done.stderr


def test_resync_and_replay_write_to_the_devices_copy_alone(runs, openmp):
    runs.record([openmp, "solver"], *DEVICE)
    result = runs.verify([openmp, "solver", 3], "--resync", *DEVICE)
    assert failed(result) == [f"/step_{step}/kernel/field" for step in (1, 2, 3)]
    assert "host 0\n" in result.text
    assert runs.replay([openmp, "driver"], "--steps", "2:3", *DEVICE).status == SAME
    assert runs.replay([openmp, "driver", 3], *DEVICE).status == DIFFERENT


def test_an_array_that_is_mapped_in_part_is_never_taken_for_a_whole_copy(runs, openmp):
    assert "only a part of it is mapped" in runs.record([openmp, "partly"]).stderr
    result = runs.verify([openmp, "partly"], *DEVICE)
    assert result.status == ERROR
    assert "only a part of it is mapped" in result.text


def test_openacc_is_waited_for_and_copied_from_its_own_card(runs):
    probe = program("compilers/openacc_probe")
    assert runs.assay("record", [probe, 1]).returncode == ERROR
    runs.record([probe, 1], *DEVICE)
    assert runs.verify([probe, 1], "--threads", 3, *DEVICE).status == SAME
    result = runs.verify([probe, 5], "--resync", "--threads", 3, *DEVICE)
    assert (result.status, "host 0, device 1" in result.text) == (DIFFERENT, True)


@pytest.mark.parametrize("directive", ["acc parallel loop copy(x)", "omp target map(x)"])
def test_gccs_runtime_without_a_gpu_has_one_copy(runs, directive):
    (runs.folder / "main.c").write_text(
        "#include <assay/assay.h>\nint main(int count, char** words) { double x[2] = {1};"
        'ASSAY_CHECK("x", x, 2);\n'
        f'#pragma {directive}\nfor (int i = 0; i < 2; ++i) x[i] = count;\nASSAY_CHECK("y", x, 2); }}'
    )
    probe = build_against_assay(runs.folder, "gcc", "main.c", "-fopenacc", "-fopenmp", "-foffload=disable")
    assert "warning" not in runs.record([probe]).stderr
    assert failed(runs.verify([probe, "more"], *DEVICE)) == ["/y"]


def test_the_flag_takes_only_its_two_words(runs):
    done = runs.assay("record", ["true"], "--mapped", "gpu")
    assert (done.returncode, '--mapped takes "device" or "host"' in done.stderr) == (ERROR, True)
