#include "driver/discover/mpi.h"

#include <algorithm>

#include "driver/discover/folders.h"
#include "driver/discover/platform.h"
#include "driver/support/elf_file.h"
#include "driver/support/error.h"
#include "protocol/text.h"

namespace numport {
namespace {

bool is_hydra(const fs::path& launcher) {
  const fs::path real = fs::canonical(launcher);
  return contains(real.filename(), "hydra") || contains(real.filename(), "mpich") ||
         (is_present(real.parent_path() / "hydra_pmi_proxy") && !contains(real.filename(), "rte"));
}

// Debian installs Open MPI and MPICH in one prefix, and mpirun may belong to either.
std::string launcher_in(const std::vector<fs::path>& folders, bool open_mpi) {
  for (const fs::path& folder : folders) {
    for (const char* name : {open_mpi ? "mpirun.openmpi" : "mpiexec.hydra", "mpirun", "mpiexec"}) {
      if (!find_program(folder / name).empty() && (name[6] == '.' || is_hydra(folder / name) != open_mpi))
        return folder / name;
    }
  }
  return "";
}

bool is_standard_abi(const fs::path& library) { return matches(library, {"libmpi_abi.so*"}); }

// A sysroot may have no headers. The host's headers for the same MPI family are then used.
std::string headers_for(const fs::path& prefix, const fs::path& library, bool open_mpi) {
  if (is_standard_abi(library)) return prefix / (open_mpi ? "include/standard_abi" : "include");
  const fs::path host = host_architecture().triplet;
  const fs::path own = library.parent_path().filename();
  for (const fs::path& folder :
       {open_mpi ? library.parent_path() / "openmpi/include" : prefix / "include" / own / "mpich",
        prefix / "include",
        open_mpi ? "/usr/lib" / host / "openmpi/include" : "/usr/include" / host / "mpich"}) {
    if (is_present(folder / "mpi.h")) return folder;
  }
  return prefix / "include";
}

bool defines(const ElfFile& file, const char* name) {
  const std::vector<ElfFile::Symbol> symbols = file.defined_symbols();
  return std::any_of(symbols.begin(), symbols.end(),
                     [&](const ElfFile::Symbol& symbol) { return symbol.name == name; });
}

// `library` is the start of a name. .dynstr holds the names of the libraries that the file needs.
bool links_to(const ElfFile& file, const std::string& library) {
  return contains(file.section(".dynstr"), '\0' + library);
}

// An MPI that links to libpmi gets it from the site's Slurm or Cray software, so the site's default suits it.
std::string slurm_interface_of(const ElfFile& file, bool open_mpi) {
  if (open_mpi || links_to(file, "libpmix.so")) return "pmix";
  return links_to(file, "libpmi.so") ? "" : "pmi2";
}

MpiInstallation installation_of(const fs::path& prefix, const fs::path& library) {
  const ElfFile file(library);
  if (!defines(file, "MPI_Init"))
    throw Error(library.string() + " is not an MPI library: it does not export MPI_Init");
  MpiInstallation found;
  found.selector = found.library = library;
  found.architecture = file.architecture();
  // From version 6, Open MPI keeps its objects in a library that serves both of its binary interfaces.
  found.is_open_mpi = defines(file, "ompi_mpi_comm_world") || links_to(file, "libopen_mpi.so");
  found.slurm_interface = slurm_interface_of(file, found.is_open_mpi);
  found.headers = headers_for(prefix, library, found.is_open_mpi);
  // Emulated ranks are started by the host's launcher.
  const bool foreign = found.architecture != host_architecture().name;
  std::vector<fs::path> folders = {prefix / "bin"};
  if (foreign) folders.clear();
  for (const std::string& folder : split(foreign ? environment_value("PATH") : "", ':'))
    folders.emplace_back(folder);
  found.launcher = launcher_in(folders, found.is_open_mpi);
  if (found.launcher.empty() && foreign)
    throw Error(library.string() + " needs " + (found.is_open_mpi ? "Open MPI's mpirun" : "MPICH's mpiexec") +
                ", which is not on PATH");
  return found;
}

// Vendors add suffixes, as in libmpi_ibm and libmpi_gnu_123. So do language bindings, hence the test for
// MPI_Init.
std::vector<fs::path> mpi_libraries_in(const std::vector<fs::path>& folders) {
  std::vector<fs::path> own;
  std::vector<fs::path> standard;
  for (const fs::path& library : distinct_files(folders, {"libmpi.so.[0-9]*", "libmpich.so.[0-9]*",
                                                          "libmpi_*.so.[0-9]*", "libmpich_*.so.[0-9]*"})) {
    if (defines(ElfFile(library), "MPI_Init")) (is_standard_abi(library) ? standard : own).push_back(library);
  }
  // The standard-ABI library is the same code as the MPI's own library, so it is used only if it is alone.
  return own.empty() ? standard : own;
}

std::vector<MpiInstallation> installations_in(const fs::path& prefix) {
  std::vector<fs::path> folders = library_folders(prefix);
  folders.push_back(prefix / "lib/release");
  std::vector<MpiInstallation> found;
  for (const fs::path& library : mpi_libraries_in(folders)) found.push_back(installation_of(prefix, library));
  if (found.size() == 1) found[0].selector = prefix;
  return found;
}

std::vector<MpiInstallation> installations_beside(const fs::path& program) {
  const std::vector<MpiInstallation> beside = installations_in(program.parent_path().parent_path());
  return beside.empty() ? installations_in(fs::canonical(program).parent_path().parent_path()) : beside;
}

// Moves the installations of the launcher's family to the front, and returns the end of them.
auto put_own_first(std::vector<MpiInstallation>& found, const fs::path& launcher) {
  const bool hydra = is_hydra(launcher);
  return std::stable_partition(found.begin(), found.end(),
                               [&](const MpiInstallation& mpi) { return mpi.is_open_mpi != hydra; });
}

std::vector<MpiInstallation> installations_of_launcher(const fs::path& launcher) {
  std::vector<MpiInstallation> found = installations_beside(launcher);
  const auto others = put_own_first(found, launcher);
  if (others != found.begin()) found.erase(others, found.end());
  return found;
}

}  // namespace

std::vector<MpiInstallation> resolve_mpi(const std::string& name) {
  if (!is_present(name)) throw Error("--mpi " + name + " does not exist; it takes a prefix, such as /usr");
  const fs::path path = (fs::absolute(name) / "").lexically_normal().parent_path();
  if (!fs::is_directory(path) && contains(path.filename(), ".so")) {
    fs::path folder = path.parent_path();
    while (folder.has_relative_path() && !starts_with(folder.filename(), "lib"))
      folder = folder.parent_path();
    return {installation_of(folder.parent_path(), path)};
  }
  std::vector<MpiInstallation> found =
      fs::is_directory(path) ? installations_in(path / (is_present(path / "usr/lib") ? "usr" : ""))
                             : installations_of_launcher(path);
  if (found.empty()) throw Error("--mpi " + name + " is no MPI installation: it has no lib/libmpi.so");
  return found;
}

std::vector<MpiInstallation> installed_mpi(const std::string& sysroot) {
  if (!sysroot.empty()) return installations_in(fs::absolute(sysroot) / "usr");
  // The mpiexec on PATH may be a scheduler's, with no library beside it.
  for (const char* name : {"mpirun", "mpiexec", "mpicc"}) {
    const std::string program = find_program(name);
    if (program.empty()) continue;
    std::vector<MpiInstallation> found = installations_beside(fs::absolute(program));
    put_own_first(found, program);
    if (!found.empty()) return found;
  }
  const std::string cray_prefix = environment_value("CRAY_MPICH_DIR");
  return cray_prefix.empty() ? std::vector<MpiInstallation>() : installations_in(fs::absolute(cray_prefix));
}

std::string scalapack_for(const MpiInstallation& mpi, const std::string& named) {
  if (!named.empty() && !is_present(named)) throw Error("--scalapack " + named + " does not exist");
  if (!named.empty()) return named;
  std::vector<fs::path> folders = system_folders("");
  folders.insert(folders.begin(), fs::path(mpi.library).parent_path());
  // Debian has one for each MPI, and a site's module has the plain name.
  const std::vector<fs::path> found = distinct_files(
      folders, {"libscalapack.so*", mpi.is_open_mpi ? "libscalapack-openmpi.so*" : "libscalapack-mpich.so*"});
  if (found.empty() || mpi.library.empty())
    throw Error(
        "--solve needs an MPI and its ScaLAPACK; load their modules, or name them with --mpi and "
        "--scalapack");
  return found[0];
}

}  // namespace numport
