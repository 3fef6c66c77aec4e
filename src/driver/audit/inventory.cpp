#include "driver/audit/inventory.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

// Relocatable objects, cores and separate debugging information are not loaded.
bool looks_loadable(const fs::path& file) {
  char start[18] = "";
  std::ifstream(file, std::ios::binary).read(start, sizeof start);
  const char relocatable = 1;
  const char core = 4;
  return memcmp(start, "\177ELF", 4) == 0 && start[16] != relocatable && start[16] != core &&
         file.extension() != ".debug";
}

Environment loader_variables(const AuditOptions& options, bool is_this_machine) {
  Environment variables = options.environment;
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    if (is_this_machine) variables.emplace(name, environment_value(name));
  }
  return variables;
}

}  // namespace

void stop_if_interrupted() {
  if (is_interrupted()) throw Error("interrupted");
}

ProcessFiles files_of_process(int pid) {
  const std::string folder = "/proc/" + std::to_string(pid);
  std::error_code error;
  ProcessFiles files = {fs::read_symlink(folder + "/exe", error), {}, {}, ""};
  if (error)
    throw Error("cannot read process " + std::to_string(pid) + ": " +
                (is_present(folder) ? error.message() : "there is none"));
  for (const std::string& line : split(read_if_present(folder + "/maps"), '\n')) {
    const std::vector<std::string> fields = split(line, ' ');
    if (fields.size() < 6 || !contains(fields[1], "x") || fields[5][0] != '/') continue;
    const std::string path = line.substr(line.find('/'));
    if (path != files.program && !contains(files.libraries, path)) files.libraries.push_back(path);
  }
  for (const std::string& entry : split(read_if_present(folder + "/environ"), '\0')) {
    const size_t equals = entry.find('=');
    if (equals != std::string::npos) files.variables[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return files;
}

void Inventory::add_named(const std::string& path, const std::string& sysroot, std::vector<File>& files) {
  stop_if_interrupted();
  const std::string real = System(host_architecture(), sysroot).real_path(fs::absolute(path));
  try {
    if (real.empty()) throw Error("cannot read " + path + ": " + strerror(ENOENT));
    if (fs::is_directory(real)) return add_folder(real, files);
    files.push_back({fs::absolute(path), &store_.read(real), true});
  } catch (const Error& error) {
    errors.emplace_back(error.what());
  }
}

// Symbolic links are skipped: the target is either in the folder too, or found as a dependency.
void Inventory::add_folder(const std::string& folder, std::vector<File>& files) {
  std::error_code error;
  if (fs::directory_iterator(folder, error); error)
    return notes.push_back("cannot read " + folder + ": " + error.message());
  for (const fs::path& entry : entries_of(folder)) {
    stop_if_interrupted();
    const fs::file_status status = fs::symlink_status(entry, error);
    if (fs::is_directory(status)) add_folder(entry, files);
    const bool may_be_code = contains(entry.filename(), ".so") ||
                             (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    if (!fs::is_regular_file(status) || !may_be_code || !looks_loadable(entry)) continue;
    try {
      files.push_back({entry, &store_.read(entry), false});
    } catch (const ForeignFile&) {
      // Compilers and test suites ship files for other architectures.
    } catch (const Error& damage) {
      damaged.emplace_back(damage.what());
    }
  }
}

Loader* Inventory::loader_for(const File& file, const AuditOptions& options) {
  const Architecture& architecture = architecture_named(file.object->architecture);
  std::string sysroot = options.sysroot;
  try {
    if (sysroot.empty() && &architecture != &host_architecture())
      sysroot = find_sysroot(file.path, architecture);
  } catch (const Error& error) {
    if (file.is_named) errors.emplace_back(error.what());
    return nullptr;
  }
  auto& [system, loader] = systems_[architecture.name + sysroot];
  if (!system) {
    system = std::make_unique<System>(architecture, sysroot);
    loader = std::make_unique<Loader>(store_, *system, loader_variables(options, sysroot.empty()));
  }
  return loader.get();
}

Inventory::Inventory(const AuditOptions& options) : page_bytes(options.page_bytes) {
  std::vector<File> files;
  for (const std::string& path : options.paths) add_named(path, options.sysroot, files);
  const Object* named_driver =
      options.cuda_driver.empty() ? nullptr : &store_.read(fs::weakly_canonical(options.cuda_driver));
  std::stable_partition(files.begin(), files.end(), [](const File& file) { return file.is_named; });
  std::set<const Object*> seen;
  std::map<const Object*, bool> brought;  // dependencies, and whether a named file loads each
  // A dependency is not a root: a wheel's libraries find each other only through the module that loads them.
  const auto is_brought = [&](const Object* object, bool is_named) {
    return brought.count(object) > 0 && (brought[object] || !is_named);
  };
  size_t without_system = 0;
  for (const File& file : files) {
    stop_if_interrupted();
    if (!seen.insert(file.object).second || is_brought(file.object, file.is_named)) continue;
    Loader* loader = loader_for(file, options);
    without_system += loader == nullptr && !file.is_named ? 1 : 0;
    if (loader == nullptr) continue;
    roots.push_back({loader->load(file.path, *file.object), &loader->system(), file.is_named,
                     named_driver != nullptr ? named_driver : loader->find("libcuda.so.1")});
    // Of libraries that need each other, the first stays a root.
    const std::vector<const Object*>& scope = roots.back().image.scope;
    for (size_t index = 1; index < scope.size() && brought.count(file.object) == 0; ++index)
      brought.emplace(scope[index], file.is_named);
  }
  roots.erase(std::remove_if(roots.begin(), roots.end(),
                             [&](const Root& root) { return is_brought(&root.image.root(), root.is_named); }),
              roots.end());
  if (without_system > 0)
    notes.push_back("not audited: " + counted(without_system, "file") +
                    " of another architecture, for which there is no sysroot");
  if (roots.empty() && !(errors.empty() && damaged.empty()))
    throw Error(errors.empty() ? damaged[0] : errors[0]);
  if (roots.empty())
    throw Error("there is no program or library to audit in " + short_list(options.paths, 3));
  finish();
}

Inventory::Inventory(const ProcessFiles& process)
    : is_one_process(true), page_bytes(process.sysroot.empty() ? sysconf(_SC_PAGESIZE) : 0) {
  const Object& program = store_.read(process.program);
  std::vector<const Object*> resident;
  for (const std::string& path : process.libraries) {
    try {
      // JIT compilers map their code from files that they delete at once.
      if (is_present(path) ? looks_loadable(path) : contains(path, ".so"))
        resident.push_back(&store_.read(path));
    } catch (const Error& error) {
      notes.push_back(std::string("not audited: ") + error.what());
    }
  }
  const System& system = *(systems_[""].first = std::make_unique<System>(
                               architecture_named(program.architecture), process.sysroot));
  Loader loader(store_, system, process.variables);
  loader.set_resident(resident);
  const Image host = loader.load(program.path, program);
  const Object* driver = loader.find("libcuda.so.1");
  roots.push_back({host, &system, true, driver});
  std::set<const Object*> brought(host.scope.begin(), host.scope.end());
  for (const Object* object : resident) {
    if (brought.count(object) > 0) continue;
    roots.push_back({loader.load(object->path, *object, &host), &system, true, driver});
    for (const Image::Member& member : roots.back().image.members) {
      if (member.object != object) brought.insert(member.object);
    }
  }
  const auto is_brought = [&](const Root& root) { return brought.count(&root.image.root()) > 0; };
  roots.erase(std::remove_if(roots.begin() + 1, roots.end(), is_brought), roots.end());
  finish();
}

Inventory::Front Inventory::front_of(const Object* front, const Object* back) const {
  if (front == back || role(front).part != Part::blas || role(back).part != Part::blas) return Front::none;
  const bool is_same_vendor = role(front).vendor == role(back).vendor;
  if (is_same_vendor && contains(front->needed, back->soname)) return Front::thin;
  return role(front).vendor == "FlexiBLAS" || role(front).vendor == "libblastrampoline" ||
                 (is_same_vendor && starts_with(front->name(), "libmkl_rt"))
             ? Front::dispatcher
             : Front::none;
}

std::string Inventory::cuda_folders() const {
  std::vector<std::string> folders;
  for (const Object* object : objects_) {
    const Part part = role(object).part;
    const std::string folder = fs::path(object->path).parent_path();
    if ((part == Part::cuda_runtime || part == Part::cuda_library) && !contains(folders, folder))
      folders.push_back(folder);
  }
  return join(folders, ":");
}

void Inventory::finish() {
  for (const Root& root : roots) {
    for (const Object* object : root.image.scope) {
      if (roles_.count(object) > 0) continue;
      stop_if_interrupted();
      roles_[object] = role_of(*object);
      objects_.push_back(object);
      if (object->is_opaque)
        (root.is_named && object == &root.image.root() ? errors : notes)
            .push_back("not audited: " + object->path + " has no section headers");
    }
  }
  for (const Root& root : roots) {
    if (root.cuda_driver != nullptr && roles_.count(root.cuda_driver) == 0)
      roles_[root.cuda_driver] = role_of(*root.cuda_driver);
  }
}

}  // namespace numport
