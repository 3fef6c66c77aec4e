#include "driver/triage/core_file.h"

#include <elfutils/libdwfl.h>
#include <link.h>

#include <algorithm>
#include <csignal>

#include "driver/audit/system.h"
#include "driver/support/error.h"
#include "driver/support/quoting.h"
#include "driver/support/settings.h"
#include "driver/triage/core_memory.h"
#include "driver/triage/ranks.h"
#include "driver/triage/unwind.h"
#include "protocol/text.h"

namespace numport {
namespace {

// Offsets in the kernel's notes, which are the same on the three architectures.
constexpr size_t kSignalOfStatus = 12;
constexpr size_t kThreadOfStatus = 32;
constexpr size_t kFlagsOfProcess = 8;
constexpr size_t kIdOfProcess = 24;
constexpr size_t kCodeOfSignal = 8;
constexpr size_t kAddressOfSignal = 16;  // or the sender's id
constexpr uint64_t kForkedWithoutExec = 0x40;

constexpr size_t kMostEnvironmentBytes = 2 << 20;
constexpr size_t kMostLibraries = 10000;
constexpr size_t kMostThreadsOfCore = 4096;

// The strings of the environment lie just below the program's name, at the top of the first stack.
Environment variables_in(CoreMemory& core) {
  Environment variables;
  const std::vector<std::string> entries =
      split(core.bytes_before(core.auxiliary(AT_EXECFN), kMostEnvironmentBytes), '\0');
  for (const std::string& entry : entries) {
    const size_t equals = entry.find_first_not_of(kNameLetters);
    if (equals > 0 && equals != std::string::npos && entry[equals] == '=')
      variables[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return variables;
}

struct MappedFile {
  std::string path;
  uint64_t base;  // of its first byte, or the loader's bias
};

// From the kernel's list of mappings, which QEMU does not write.
std::vector<MappedFile> mapped_files(CoreMemory& core) {
  std::vector<MappedFile> files;
  for (const std::string& note : core.notes(NT_FILE)) {
    const size_t count = std::min<uint64_t>(number_in_bytes(note, 0), note.size() / 24);
    const std::vector<std::string> paths = split(note.substr(std::min(16 + 24 * count, note.size())), '\0');
    for (size_t index = 0; index < std::min(count, paths.size()); ++index) {
      if (number_in_bytes(note, 32 + 24 * index) == 0)
        files.push_back({paths[index], number_in_bytes(note, 16 + 24 * index)});
    }
  }
  return files;
}

// From the loader's own list, to which the program's dynamic section points.
std::vector<MappedFile> linked_files(CoreMemory& core, const std::string& program) {
  const ElfFile file(program);
  GElf_Ehdr header;
  gelf_getehdr(file.handle(), &header);
  std::vector<MappedFile> files = {{program, core.auxiliary(AT_ENTRY) - header.e_entry}};
  uint64_t debug = 0;
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(file.handle(), index, &segment) != nullptr; ++index) {
    for (uint64_t at = 0; segment.p_type == PT_DYNAMIC && at < segment.p_filesz; at += sizeof(Elf64_Dyn)) {
      const uint64_t entry = files[0].base + segment.p_vaddr + at;
      if (core.word_at(entry) == DT_DEBUG) debug = core.word_at(entry + 8);
    }
  }
  uint64_t link = core.word_at(debug + offsetof(r_debug, r_map));
  for (size_t count = 0; link != 0 && count < kMostLibraries; ++count) {
    const std::string path = core.text_at(core.word_at(link + offsetof(link_map, l_name)));
    if (contains(path, "/")) files.push_back({path, core.word_at(link + offsetof(link_map, l_addr))});
    link = core.word_at(link + offsetof(link_map, l_next));
  }
  return files;
}

class CoreReader {
 public:
  CoreReader(const std::string& path, std::string sysroot)
      : path_(path), core_(path), sysroot_(std::move(sysroot)) {
    const Architecture& architecture = architecture_named(core_.file().architecture());
    if (sysroot_.empty() && &architecture != &host_architecture())
      sysroot_ = find_sysroot(path, architecture);
    trace_.files.sysroot = sysroot_;
  }

  Trace read(const std::string& program) {
    trace_.files.variables = variables_in(core_);
    trace_.rank = place_in(trace_.files.variables).rank;
    report_files(program);
    read_end();
    dwfl_report_end(unwinder_.session(), nullptr, nullptr);
    if (dwfl_core_file_attach(unwinder_.session(), core_.file().handle()) < 0)
      throw Error("cannot read the threads of " + path_ + ": " + dwfl_errmsg(-1));
    trace_.thread_count = core_.notes(NT_PRSTATUS).size();
    // The thread that got the signal comes first.
    for (const std::string& status : core_.notes(NT_PRSTATUS)) {
      if (trace_.threads.size() == kMostThreadsOfCore) break;
      const bool has_crashed = trace_.threads.empty() && trace_.end == Trace::End::crashed;
      const auto thread = static_cast<pid_t>(number_in_bytes(status, kThreadOfStatus, 4));
      trace_.threads.push_back({unwinder_.stack_of(thread, has_crashed), 0, trace_.rank, false});
    }
    if (core_.is_cut_short())
      trace_.notes.push_back(path_ + " is cut short, as by 'ulimit -c', so stacks may be missing");
    return trace_;
  }

 private:
  // QEMU's guests see this machine's files too, where the sysroot lacks them.
  std::string found(const std::string& path) const {
    if (path.empty()) return "";
    const System system(architecture_named(core_.file().architecture()), sysroot_);
    const std::string under_root = path[0] == '/' ? system.real_path(sysroot_ + path) : "";
    const fs::path beside = fs::absolute(path_).parent_path() / path;
    return !under_root.empty() ? under_root : is_present(beside) ? fs::canonical(beside).string() : "";
  }

  void report_files(const std::string& named) {
    std::vector<MappedFile> files = mapped_files(core_);
    const bool has_mappings = !files.empty();
    std::string own = core_.text_at(core_.auxiliary(AT_EXECFN));
    for (const MappedFile& file : files) {
      if (file.base <= core_.auxiliary(AT_ENTRY)) own = file.path;
    }
    const std::string program =
        named.empty() ? found(own) : fs::weakly_canonical(fs::absolute(named)).string();
    if (program.empty() && !has_mappings)
      throw Error(path_ + " is of " + own +
                  ", which is not here; name it: numport triage --core FILE -- PROGRAM");
    if (!has_mappings) files = linked_files(core_, own = program);

    std::vector<std::string> missing;
    std::vector<std::string> changed;
    for (const MappedFile& file : files) {
      const std::string path = file.path == own ? program : found(file.path);
      if (path.empty() && (file.path == own || contains(file.path, ".so"))) missing.push_back(file.path);
      if (path.empty() || !fs::is_regular_file(path)) continue;
      if (!is_same_build(path, file.base, !has_mappings)) {
        changed.push_back(path);
      } else if (dwfl_report_elf(unwinder_.session(), path.c_str(), path.c_str(), -1, file.base,
                                 !has_mappings) != nullptr) {
        if (path == program) trace_.files.program = path;
        if (path != program && !contains(trace_.files.libraries, path))
          trace_.files.libraries.push_back(path);
      }
    }
    if (!missing.empty())
      trace_.notes.push_back(
          "these files are not here, so their frames have no names (--sysroot names a copy of that "
          "system): " +
          short_list(missing, 4));
    if (!changed.empty())
      trace_.notes.push_back("these files have changed since, so they were not used: " +
                             short_list(changed, 4));
    trace_.lacks_files = !missing.empty() || !changed.empty();
  }

  // True also if the core lacks the page with the file's build id.
  bool is_same_build(const std::string& path, uint64_t base, bool is_bias) const {
    const Unwinder trial;
    Dwfl_Module* module = dwfl_report_elf(trial.session(), "", path.c_str(), -1, base, is_bias);
    const unsigned char* bits = nullptr;
    GElf_Addr address = 0;
    const int size = module == nullptr ? 0 : dwfl_module_build_id(module, &bits, &address);
    const std::string dumped = size > 0 ? core_.bytes_at(address, size) : "";
    return dumped.find_first_not_of('\0') == std::string::npos ||
           dumped == std::string(reinterpret_cast<const char*>(bits), size);
  }

  void read_end() {
    const auto signal = static_cast<int>(number_in_bytes(core_.notes(NT_PRSTATUS)[0], kSignalOfStatus, 2));
    const bool is_snapshot = signal == 0 || signal == SIGSTOP || signal == SIGINT || signal == SIGQUIT;
    trace_.end = is_snapshot ? Trace::End::stopped : Trace::End::crashed;
    trace_.code = is_snapshot ? 0 : signal;
    const std::string process = core_.notes(NT_PRPSINFO).empty() ? "" : core_.notes(NT_PRPSINFO)[0];
    trace_.is_forked_child = (number_in_bytes(process, kFlagsOfProcess) & kForkedWithoutExec) != 0;
    if (is_snapshot || core_.notes(NT_SIGINFO).empty()) return;
    const std::string& info = core_.notes(NT_SIGINFO)[0];
    const auto code = static_cast<int32_t>(number_in_bytes(info, kCodeOfSignal, 4));
    if (code > 0) trace_.address = number_in_bytes(info, kAddressOfSignal);
    trace_.is_protected = signal == SIGSEGV && code == SEGV_ACCERR;
    trace_.was_sent =
        code <= 0 && number_in_bytes(info, kAddressOfSignal, 4) != number_in_bytes(process, kIdOfProcess, 4);
  }

  const std::string path_;
  CoreMemory core_;
  std::string sysroot_;
  Unwinder unwinder_;
  Trace trace_;
};

}  // namespace

Trace trace_of_core(const std::string& path, const std::string& program, std::string sysroot) {
  return CoreReader(path, std::move(sysroot)).read(program);
}

}  // namespace numport
