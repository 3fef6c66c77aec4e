// Finds the files of an audit, and what each would load.
#pragma once

#include "driver/audit/loader.h"
#include "driver/audit/roles.h"
#include "driver/model/options.h"

namespace numport {

// What a process has mapped.
struct ProcessFiles {
  std::string program;
  std::vector<std::string> libraries;
  Environment variables;
  std::string sysroot;  // of a core file from another system; the paths above include it
};

// Throws Error after an interrupt. An audit has no partial results to save.
void stop_if_interrupted();

// Throws Error.
ProcessFiles files_of_process(int pid);

struct Inventory {
  struct Root {
    Image image;
    const System* system;
    bool is_named;              // named by the user or loaded by the process, not just found in a folder
    const Object* cuda_driver;  // the one that dlopen would find, or null
  };

  // These throw Error if there is nothing to audit.
  explicit Inventory(const AuditOptions& options);
  explicit Inventory(const ProcessFiles& process);

  const Role& role(const Object* object) const { return roles_.at(object); }
  // How one BLAS forwards calls to another by design: as a thin libblas wrapper, or as a run-time dispatcher.
  enum class Front { none, thin, dispatcher };
  Front front_of(const Object* front, const Object* back) const;
  // The folders of its CUDA libraries, perhaps a wheel's, as a search path by which checks get the same ones.
  std::string cuda_folders() const;
  // The roots and all their dependencies, each once.
  const std::vector<const Object*>& objects() const { return objects_; }

  std::vector<Root> roots;  // the files that no other file of the audit loads
  bool is_one_process = false;
  uint64_t page_bytes = 0;           // 0 if unknown
  std::vector<std::string> errors;   // about files that were named
  std::vector<std::string> damaged;  // errors about files that were found in folders
  std::vector<std::string> notes;

 private:
  struct File {
    std::string path;
    const Object* object;
    bool is_named;
  };

  void add_named(const std::string& path, const std::string& sysroot, std::vector<File>& files);
  void add_folder(const std::string& folder, std::vector<File>& files);
  Loader* loader_for(const File& file, const AuditOptions& options);
  void finish();

  ObjectStore store_;
  std::map<std::string, std::pair<std::unique_ptr<System>, std::unique_ptr<Loader>>> systems_;
  std::map<const Object*, Role> roles_;
  std::vector<const Object*> objects_;
};

}  // namespace numport
