#include "driver/reach/reach.h"

#include <algorithm>

#include "driver/audit/inventory.h"
#include "driver/discover/libraries.h"
#include "driver/execute/inspect.h"
#include "driver/plan/selection.h"
#include "driver/reach/program_files.h"
#include "driver/reach/routines.h"
#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostRoutinesAtStandard = 40;
// No program calls so many routines by name, so a file that imports them holds a table.
constexpr size_t kImportsOfATable = 400;

bool defines_any(const Object& object, std::initializer_list<std::string> names) {
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return object.defines_function(name) || object.defines_function(name + "64_") ||
           object.defines_function("scipy_" + name) || object.defines_function("scipy_" + name + "64_");
  });
}

bool holds_lapack(const Object& object) { return defines_any(object, {"dgetrf_", "LAPACKE_dgetrf"}); }

void add_once(std::vector<std::string>& list, const std::string& word) {
  if (!contains(list, word)) list.push_back(word);
}

// What the files of a program say about the numerics that it uses.
class Survey {
 public:
  Survey(const Inventory& inventory, const std::vector<CheckInfo>& checks) : inventory_(inventory) {
    for (const CheckInfo& check : checks)
      subjects_.emplace(lower_case(check.routine), policy_of(check.id).subject);
    for (const Inventory::Root& root : inventory.roots) {
      if (is_part_of_stack(root.image.root())) continue;
      for (const Object* object : root.image.scope) visit(*object, root);
    }
    // A BLAS that nothing links to can only be there to be opened.
    for (const Object* object : inventory.objects()) {
      if (inventory.role(object).part == Part::blas && !object->is_program && linked_.count(object) == 0 &&
          blas.empty())
        add_once(unlinked_blas, object->path);
    }
  }

  std::vector<std::string> blas;
  std::vector<std::string> unlinked_blas;
  std::vector<std::string> mpis;
  std::vector<std::string> gloos;
  std::string cuda_driver;
  Imports imports;
  std::vector<std::string> tables;   // the files that import a table of routines
  std::vector<std::string> openers;  // the named programs that may look routines up as they run
  std::vector<std::string> errors;

 private:
  // Libraries of the stack import far more than the program can reach.
  bool is_part_of_stack(const Object& object) const {
    return !object.is_program && (inventory_.role(&object).part != Part::none || holds_lapack(object) ||
                                  defines_any(object, {"cblas_dgemm", "mpi_init_", "mpi_init_f08_"}));
  }

  void visit(const Object& object, const Inventory::Root& root) {
    linked_.insert(&object);
    const Part part = inventory_.role(&object).part;
    if (part == Part::mpi) add_once(mpis, object.path);
    if (part == Part::gloo) add_once(gloos, object.path);
    if (part >= Part::cuda_driver && root.cuda_driver != nullptr) cuda_driver = root.cuda_driver->path;
    if (is_part_of_stack(object) || !visited_.insert(&object).second) return;
    if (root.is_named && &object == &root.image.root()) {
      if (object.refers_to("dlsym")) openers.push_back(object.name());
      if (object.is_program && defines_any(object, {"dgemm_"}))
        errors.push_back(object.path +
                         " has a BLAS linked into it, and numport can test only shared libraries");
    }
    size_t count = 0;
    for (const Object::Reference& reference : object.references)
      count += take(reference, object, root.image) ? 1 : 0;
    if (count >= kImportsOfATable) tables.push_back(object.name());
  }

  // Returns whether it is a numerical routine.
  bool take(const Object::Reference& reference, const Object& importer, const Image& image) {
    const std::string name = plain_name(std::string(reference.name));
    const auto subject = subjects_.find(name);
    const bool has_check = subject != subjects_.end();
    if (has_check) imports.names.insert(name);
    const std::string fortran_name = replaced(name, "lapacke_", "");
    const bool may_be_lapack = name != reference.name && fortran_name.find_first_of("sdcz") == 0;
    if (has_check ? subject->second != Subject::blas : !may_be_lapack) return has_check;

    const auto provider = std::find_if(image.scope.begin(), image.scope.end(), [&](const Object* other) {
      return other->defines_function(reference.name);
    });
    if (provider == image.scope.end()) {
      if (has_check && !reference.is_weak && !image.is_complete())
        add_once(errors, importer.path + " needs a library that is not installed; 'numport audit' names it");
      return has_check;
    }
    if (!has_check && !holds_lapack(**provider)) return false;
    if (!has_check) imports.unchecked_lapack.insert(fortran_name);
    if (!(*provider)->is_program) add_once(blas, (*provider)->path);
    if (holds_lapack(**provider)) add_blas_under_lapack(image);
    return true;
  }

  void add_blas_under_lapack(const Image& image) {
    const auto first = std::find_if(image.scope.begin(), image.scope.end(), [&](const Object* other) {
      return inventory_.role(other).part == Part::blas;
    });
    if (first != image.scope.end()) add_once(blas, (*first)->path);
  }

  const Inventory& inventory_;
  std::map<std::string, Subject> subjects_;  // by the routine's name in lower case
  std::set<const Object*> linked_;
  std::set<const Object*> visited_;
};

bool is_interpreter(const std::string& program) { return starts_with(program, "python"); }

}  // namespace

void aim_at_program(const std::string& name, bool has_level, RunOptions& options) {
  TargetOptions& targets = options.targets;
  if (!targets.libraries.empty() || !targets.mpis.empty())
    throw Error("--for finds the libraries itself, so it cannot be combined with --blas or --mpi");
  AuditOptions audit;
  audit.paths = files_of_program(name, targets.environment);
  audit.sysroot = targets.sysroot;
  audit.environment = targets.environment;
  const Inventory inventory(audit);
  const std::vector<CheckInfo> checks = list_checks(targets);
  Survey survey(inventory, checks);
  if (!survey.errors.empty()) throw Error("--for " + name + ": " + survey.errors[0]);

  // An interpreter opens its modules, which have been read themselves.
  const bool opens_libraries = !survey.openers.empty() && !is_interpreter(survey.openers[0]);
  const bool cannot_tell = opens_libraries || !survey.unlinked_blas.empty();
  targets.libraries = !survey.blas.empty()            ? survey.blas
                      : !survey.unlinked_blas.empty() ? survey.unlinked_blas
                      : opens_libraries               ? installed_blas(targets.sysroot)
                                                      : std::vector<std::string>();
  targets.mpis = survey.mpis;
  targets.gloos.insert(targets.gloos.end(), survey.gloos.begin(), survey.gloos.end());
  if (targets.cuda_driver.empty()) targets.cuda_driver = survey.cuda_driver;
  if (!survey.cuda_driver.empty() && !inventory.cuda_folders().empty()) {
    std::string& path =
        targets.environment.emplace("LD_LIBRARY_PATH", environment_value("LD_LIBRARY_PATH")).first->second;
    path = inventory.cuda_folders() + (path.empty() ? "" : ":" + path);
  }
  if (targets.libraries.empty() && targets.mpis.empty() && targets.gloos.empty() &&
      targets.cuda_driver.empty())
    throw Error("--for " + name +
                ": it loads no shared BLAS, LAPACK, MPI, gloo or CUDA, so nothing was tested");

  std::set<std::string> routines = reachable_routines(survey.imports, checks);
  for (const CheckInfo& check : checks) {
    const Subject subject = policy_of(check.id).subject;
    // gloo and CUDA are reached through names other than those of their checks.
    if (subject == Subject::gloo   ? !survey.gloos.empty()
        : subject == Subject::cuda ? !survey.cuda_driver.empty()
                                   : subject == Subject::blas && cannot_tell)
      routines.insert(check.routine);
  }
  routines.erase("");
  std::vector<std::string>& selected = options.selection.routines;
  const std::vector<std::string> asked = std::exchange(selected, {});
  std::copy_if(routines.begin(), routines.end(), std::back_inserter(selected),
               [&](const std::string& routine) { return matches_any(asked, routine); });
  if (selected.empty())
    throw Error("--for " + name + ": it reaches no selected routine that numport has a check for");
  options.takes_partial_libraries = true;

  options.notes.push_back(name + " can reach " + counted(routines.size(), "routine") +
                          " with checks: " + short_list({routines.begin(), routines.end()}, 6));
  if (cannot_tell)
    options.notes.push_back(
        name + " may open libraries as it runs (dlopen), so all BLAS and LAPACK routines are tested" +
        (survey.blas.empty() && survey.unlinked_blas.empty() ? ", in every installed library" : ""));
  if (!survey.tables.empty())
    options.notes.push_back("numport cannot tell what is called through the table of routines in " +
                            short_list(survey.tables, 2) + ", so all that it holds are tested");
  const std::set<std::string>& unchecked = survey.imports.unchecked_lapack;
  if (!unchecked.empty())
    options.notes.push_back("these imports have no check, so only what they may call is tested: " +
                            short_list({unchecked.begin(), unchecked.end()}, 4));
  if (has_level || selected.size() <= kMostRoutinesAtStandard) return;
  options.selection.level = Level::quick;
  options.notes.emplace_back("with so many routines the level is quick; --level standard looks further");
}

}  // namespace numport
