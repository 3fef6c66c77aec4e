"""Copy this to packages/numport in a Spack repository, then run in the checkout: spack dev-build numport@0.2.0"""

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Numport(CMakePackage):  # type: ignore[misc]  # Spack has no types here
    """Tests BLAS, LAPACK, OpenMP, MPI, gloo and CUDA installations."""

    has_code = False  # the source is the checkout that dev-build is given

    license("MIT")
    version("0.2.0")
    variant("gloo", default=False, description="Build the module through which gloo is tested")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.25:", type="build")
    for headers in ("cli11", "fmt", "nlohmann-json", "tomlplusplus", "utf8cpp"):
        depends_on(headers, type="build")
    for library in ("bzip2", "elfutils", "pugixml", "xz", "zlib-api", "zstd"):
        depends_on(library)
    depends_on("gloo", type="build", when="+gloo")

    def cmake_args(self) -> list[str]:
        return [self.define("BUILD_TESTING", False), self.define("NUMPORT_STATIC", False)]
