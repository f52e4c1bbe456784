"""A Spack recipe, which has never been run.

Copy it into a Spack repository of yours, and run `spack dev-build assay@0.5.0` in a checkout.
"""

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Assay(CMakePackage):
    """Golden-array testing for scientific and GPU codes."""

    has_code = False  # It is built from a checkout.

    license("BSD-3-Clause")
    version("0.5.0")

    variant("mpi", default=True, description="Share checks and comparisons among MPI ranks")
    variant("netcdf", default=True, description="Read classic netCDF")
    variant("adios2", default=False, description="Read ADIOS files")
    variant("cuda", default=False, description="Build the CUDA kernels")

    for tool in ("c", "cxx", "cmake@3.22:", "pkgconfig", "cereal", "cli11", "nlohmann-json@3.10:"):
        depends_on(tool, type="build")
    for library in (
        "c-blosc",
        "fmt@8:",
        "highway@1:",
        "libdeflate",
        "libzip",
        "pcre2",
        "expat",
        "lz4",
        "xz",
        "tomlplusplus@3:",
        "zstd",
    ):
        depends_on(library)
    depends_on("hdf5@1.10.8:+mpi", when="+mpi")
    depends_on("hdf5@1.10.8:~mpi", when="~mpi")
    depends_on("mpi", when="+mpi")
    depends_on("netcdf-c", when="+netcdf")
    depends_on("adios2", when="+adios2")
    depends_on("cuda", when="+cuda", type="build")
    conflicts("%gcc@:11", msg="Assay needs C++20")

    def cmake_args(self) -> list[str]:
        features = ("mpi", "netcdf", "adios2", "cuda")
        options = [self.define_from_variant(f"ASSAY_{name.upper()}", name) for name in features]
        # The Fortran modules are installed as source, which each program compiles with its own compiler.
        return [*options, self.define("ASSAY_FORTRAN", False), self.define("ASSAY_OPENCL", False)]
