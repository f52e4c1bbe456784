"""compat/my_verification.h among other code: odd arguments, many call sites, Fortran and nvcc."""

import re
import shutil
import struct

import numpy as np
import pytest
from my_verification import CC, CXX, FC, MACROS, build, call, dumps, passed, run
from support import launch


def test_a_pass_never_prints_fail(tmp_path):
    source = "int main(void) { int FAILS[1] = {0}, i;\nfor (i = 0; i < 2; ++i) MY_VERIFY_INT(FAILS, 1); }"
    program = build(tmp_path, [CC], {"FAIL.c": source})
    names = {"MY_VERIFICATION_DIR": "a/FFAILFAIL", "MY_APP_NAME": "FAIL"}
    assert "FAIL" not in run(tmp_path, program, MY_VERIFICATION_DUMP="1", **names).stderr
    assert (tmp_path / "a/FFAILFAIL/FAIL/FAIL.c:2").exists()
    done = run(tmp_path, program, **names)
    assert passed(done)
    assert r"verifying F\AILS" in done.stderr


ARGUMENTS = r"""
#define piece }
#define source }
#define check }
struct point { float x, y; };
static int calls, y1, read, link;
static int counted(int a, int b) { return ++calls, a + b; }
int main(void) {
  const volatile int i[2] = {1, 2};
  const struct point ptr = {1, 2};
  float data[2] = {3, 4}, *p = data;
  int size = 2, n;
  errno = 77;
  MY_VERIFY_INT(i, size);
  MY_VERIFY_RAW(&ptr, sizeof ptr);
  for (n = 0; n < 2; ++n) MY_VERIFY_FLOAT_CUSTOM(p++, counted(1, 0), counted(0, 0), counted(0, 1));
  printf("%d %d %d", (int)(p - data), calls + y1 + read + link, errno);
  return 0;
}
"""


def test_arguments_of_any_type_and_name_are_evaluated_once(tmp_path):
    program = build(tmp_path, [CC, "-std=gnu89", "-fno-builtin"], {"a.c": ARGUMENTS})
    for variables in ({"MY_VERIFICATION_DUMP": "1"}, {}, {"MY_VERIFICATION_DIR": None}):
        done = run(tmp_path, program, **variables)
        assert (done.returncode, done.stdout) == (0, "2 6 77")
    expected = [struct.pack("2i", 1, 2), struct.pack("2f", 1, 2), struct.pack("f", 3)]
    assert dumps(tmp_path) == dict(zip(["a.c:14", "a.c:15", "a.c:16"], expected, strict=True))


def test_disabling_removes_the_calls_and_keeps_the_includes(tmp_path):
    calls = "\n".join(map(call, MACROS))
    uses = "struct stat s; return !time(NULL) + (FLT_MIN > 1) + errno + stat(argv[0], &s);"
    source = f"int main(int argc, char** argv) {{ if (argc == 2) {{ {calls} abort(); }} {{ {uses} }} }}"
    program = build(tmp_path, [CC, "-std=gnu89", "-DMY_VERIFICATION_DISABLE"], {"a.c": source})
    done = run(tmp_path, program, "MY_DEVICE_VERIFY_INT")
    assert (done.returncode, done.stderr) == (0, "")


# Each call site checks its own number, or 0 if WRONG names it.
SITES = {
    "common.h": """static int number(int n) { return getenv("WRONG") && atoi(getenv("WRONG")) == n ? 0 : n; }
static void in_header(int n) { n = number(n); MY_VERIFY_INT(&n, 1); }
""",
    "one/unit.c": """#include "../common.h"
void one(void) { int n = number(1); MY_VERIFY_INT(&n, 1); n = number(2); MY_VERIFY_INT(&n, 1); in_header(3); }
""",
    "two/unit.c": """#include "../common.h"
void two(void) { int n = number(4); MY_VERIFY_INT(&n, 1); in_header(5); }
""",
    "unused.c": "int unused;\n",
    "main.cpp": """#include <fstream>
#include "common.h"
extern "C" void one(), two();
template <int N> void in_template() { int n = number(N); MY_VERIFY_INT(&n, 1); }
static std::ofstream stream("stream");
static struct Last { ~Last() { for (int i = 0; i < 3; ++i) in_header(9); } } last;
int main() {
  stream << "kept";
  one(), two(), one(), in_template<6>(), in_template<7>();
#pragma omp parallel for num_threads(4)
  for (int i = 0; i < 1000; ++i) { int n = number(8); MY_VERIFY_INT(&n, 1); }
}
""",
}


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    (folder / "common.h").write_text(SITES["common.h"])
    units = [name for name in SITES if name.endswith(".c")]
    objects = [build(folder, [CC, "-c"], {name: SITES[name]}, f"{name}.o") for name in units]
    return build(folder, [CXX, "-std=c++98", "-fopenmp", *objects], {"main.cpp": SITES["main.cpp"]})


def test_sites_that_share_a_name_are_each_checked_up_to_the_last_destructor(sites, tmp_path):
    assert run(tmp_path, sites, MY_VERIFICATION_DUMP="1").returncode == 0
    names = ["unit.c:2", "unit.c:2#2", "common.h:2", "unit.c:2#3", "common.h:2#2", "main.cpp:4"]
    names += ["main.cpp:4#2", "main.cpp:11", "common.h:2#3"]
    assert dumps(tmp_path) == {name: struct.pack("i", n) for n, name in enumerate(names, 1)}
    assert passed(run(tmp_path, sites))
    for wrong in range(1, 10):
        done = run(tmp_path, sites, WRONG=str(wrong))
        assert not passed(done)
        assert (done.stderr.count("result: PASS"), done.stderr.count("result: FAIL")) == (8, 1)
        assert (tmp_path / "stream").read_text() == "kept"


def test_a_site_without_a_numbered_dump_is_held_to_the_plain_one(sites, tmp_path):
    run(tmp_path, sites, MY_VERIFICATION_DUMP="1", WRONG="6")
    (tmp_path / "dumps/app/main.cpp:4#2").unlink()
    done = run(tmp_path, sites, WRONG="6")
    assert not passed(done)
    assert "main.cpp:4: index 0: expected 0, got 7" in done.stderr


def test_later_calls_from_all_units_and_threads_are_counted(sites, tmp_path):
    done = run(tmp_path, sites, MY_VERIFICATION_DUMP="1", MY_APP_NAME=None)
    assert re.findall("notice: (.*)", done.stderr) == [
        "MY_APP_NAME is not set, and is taken as empty",
        "later calls not checked: 1002, at unit.c:2 (1) unit.c:2 (1) common.h:2 (1) main.cpp:11 (999)",
        "later calls not checked: 2, at common.h:2 (2)",  # By a destructor, after the first notice.
    ]


@pytest.mark.skipif(not (FC and shutil.which(FC)), reason="there is no Fortran compiler")
def test_failing_at_the_end_keeps_fortran_output(tmp_path):
    unit = build(tmp_path, [CC, "-c"], {"a.c": "void check_(void) { MY_VERIFY_INT(NULL, 1); }"}, "a.o")
    (tmp_path / "b.f90").write_text("open(9, file='out')\nwrite(9, *) 'kept'\ncall check()\nend\n")
    assert launch(FC, "b.f90", unit, "-o", "program", cwd=tmp_path).returncode == 0
    assert not passed(run(tmp_path, "./program"))
    assert (tmp_path / "out").read_text().strip() == "kept"


def test_verifying_needs_no_second_copy(tmp_path):
    source = """#include <sys/resource.h>
int main(void) {
  struct rlimit limit = {48 << 20, 48 << 20};
  if (setrlimit(RLIMIT_DATA, &limit) != 0) abort();
  MY_VERIFY_RAW(calloc(32, 1 << 20), 32 << 20);
}"""
    program = build(tmp_path, [CC], {"a.c": source})
    assert run(tmp_path, program, MY_VERIFICATION_DUMP="1").returncode == 0
    assert passed(run(tmp_path, program))


KERNEL = r"""
__global__ void fill(float* values) { values[threadIdx.x] = threadIdx.x; }
int main() {
  float host[4] = {0, 1, 2, 3}, *device = host;
  const bool has_gpu = cudaMalloc(&device, sizeof host) == cudaSuccess;
  if (has_gpu) fill<<<1, 4>>>(device);
  printf(has_gpu && cudaGetLastError() == cudaSuccess ? "filled" : "not filled");
  MY_VERIFY_FLOAT_EXACT(host, 4);
  MY_DEVICE_VERIFY_FLOAT(has_gpu ? device : host, 4);
}
"""


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_with_the_real_cuda_runtime_a_copy_passes_only_if_a_gpu_did_the_work(tmp_path):
    flags = ["-Werror=all-warnings", "-Wno-deprecated-gpu-targets", "-Xcompiler=-Wall,-Wextra,-Wshadow"]
    program = build(tmp_path, ["nvcc"], {"a.cu": KERNEL}, flags=flags)
    (tmp_path / "dumps/app").mkdir(parents=True)
    for line in (8, 9):
        np.arange(4, dtype="f4").tofile(tmp_path / f"dumps/app/a.cu:{line}")
    done = run(tmp_path, program)
    assert passed(done) == (done.stdout == "filled")
    assert re.findall("result: (.*)", done.stderr)[0] == "PASS"
