#include "driver/triage/call_recorder.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/discover/folders.h"
#include "driver/launch/process_table.h"
#include "driver/reach/routines.h"
#include "driver/support/elf_file.h"
#include "driver/support/error.h"
#include "driver/triage/call_arguments.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr int kMostHitsOfRoutine = 1000;
constexpr size_t kCallsKeptOfRoutine = 8;
constexpr const char* kLoaderHook = "_dl_debug_state";

struct Mapping {
  std::string file;
  uint64_t start;
};

std::vector<Mapping> files_mapped_by(pid_t thread) {
  std::vector<Mapping> mappings;
  for (const std::string& line : split(read_if_present(fmt::format("/proc/{}/maps", thread)), '\n')) {
    const std::vector<std::string> fields = split(line, ' ');
    if (fields.size() >= 6 && fields[5][0] == '/' && std::stoull(fields[2], nullptr, 16) == 0 &&
        fields[1][3] == 'p')
      mappings.push_back({line.substr(line.find('/')), std::stoull(line, nullptr, 16)});
  }
  return mappings;
}

// A program may map a library as data, and must then read its real bytes.
bool is_code(pid_t thread, uint64_t address) {
  const std::vector<std::string> maps = split(read_if_present(fmt::format("/proc/{}/maps", thread)), '\n');
  return std::any_of(maps.begin(), maps.end(), [&](const std::string& line) {
    char* rest = nullptr;
    const uint64_t start = strtoull(line.c_str(), &rest, 16);
    const uint64_t end = strtoull(rest + 1, &rest, 16);
    return start <= address && address < end && rest[3] == 'x';
  });
}

}  // namespace

const std::map<uint64_t, std::string>& CallRecorder::entries_in(const std::string& file) {
  const auto [known, is_new] = entries_.try_emplace(file);
  const bool is_loader = matches(file, {"ld-*.so*", "ld64.so*"});
  // Reading the symbols of every library would take seconds for a framework.
  if (!is_new || (!is_loader && !matches(file, {"lib*blas*", "lib*lapack*", "libblis*", "libmkl_rt*",
                                                "libmkl_*lp64*", "libessl*"})))
    return known->second;
  std::map<std::string, std::string> routines;
  for (const auto& entry : signatures_) routines[lower_case(entry.first)] = entry.first;
  try {
    const ElfFile elf(file);
    if (elf.architecture() != NUMPORT_ARCHITECTURE || !elf.is_shared_object()) return known->second;
    for (const ElfFile::Symbol& symbol : elf.defined_symbols()) {
      if (!symbol.is_function || !symbol.is_exported || contains(symbol.name, "_work")) continue;
      const auto routine = routines.find(plain_name(symbol.name));
      if (is_loader ? symbol.name == kLoaderHook : routine != routines.end())
        known->second[symbol.address] = is_loader ? "" : routine->second;
    }
  } catch (const Error&) {
    // A file that has been deleted since it was loaded gets no breakpoints.
  }
  return known->second;
}

void CallRecorder::follow_mappings(pid_t thread, AddressSpace& space) {
  std::set<std::pair<std::string, uint64_t>> files;
  for (const Mapping& mapping : files_mapped_by(thread)) {
    const std::map<uint64_t, std::string>& entries = entries_in(mapping.file);
    const bool is_known = space.files.count({mapping.file, mapping.start}) > 0;
    if (entries.empty() || (!is_known && !is_code(thread, mapping.start + entries.begin()->first))) continue;
    files.emplace(mapping.file, mapping.start);
    if (is_known) continue;
    for (const auto& [offset, routine] : entries) {
      const std::string original = read_memory(thread, mapping.start + offset, trap_bytes().size());
      if (original.size() != trap_bytes().size() || original == trap_bytes()) continue;
      space.breakpoints[mapping.start + offset] = {mapping.file, routine, original, true};
      write_memory(thread, mapping.start + offset, trap_bytes());
    }
  }
  // Other code may come to lie where an unloaded library was.
  for (const auto& file : space.files) {
    if (files.count(file) > 0) continue;
    for (const auto& entry : entries_[file.first]) space.breakpoints.erase(file.second + entry.first);
  }
  space.files = files;
}

void CallRecorder::note_exec(pid_t process) {
  stepping_.erase(process);
  spaces_[process] = {};
  if (!has_stopped_ && !signatures_.empty()) follow_mappings(process, spaces_[process]);
}

void CallRecorder::note_fork(pid_t parent, pid_t child) { spaces_.emplace(child, spaces_[parent]); }

void CallRecorder::note_end(pid_t thread) {
  spaces_.erase(thread);
  stepping_.erase(thread);
  last_calls_.erase(thread);
}

void CallRecorder::record(pid_t thread, Breakpoint& breakpoint, TrappedThread& trapped) {
  RecordedCall call = {breakpoint.file, breakpoint.routine, {}, ""};
  read_arguments(thread, trapped, signatures_.at(call.routine), call);
  last_calls_[thread] = call;
  std::vector<RecordedCall>& kept = calls_[call.routine];
  kept.erase(std::remove(kept.begin(), kept.end(), call), kept.end());
  if (kept.size() == kCallsKeptOfRoutine) kept.erase(kept.begin());
  kept.push_back(call);
  breakpoint.is_set = ++hits_[call.routine] < kMostHitsOfRoutine;
  has_missed_calls_ |= !breakpoint.is_set;
}

bool CallRecorder::take_trap(pid_t thread, pid_t process) {
  // A child may run before its parent has reported the fork.
  if (spaces_.count(process) == 0) note_fork(parent_of(process), process);
  AddressSpace& space = spaces_[process];
  if (const auto step = stepping_.find(thread); step != stepping_.end()) {
    const std::pair<pid_t, uint64_t> place = step->second;
    stepping_.erase(step);
    // Another thread that steps there must not meet the breakpoint.
    const bool is_in_use = std::any_of(stepping_.begin(), stepping_.end(),
                                       [&](const auto& other) { return other.second == place; });
    const auto passed = space.breakpoints.find(place.second);
    if (passed != space.breakpoints.end() && passed->second.is_set && !is_in_use && !has_stopped_)
      write_memory(thread, passed->first, trap_bytes());
    return true;
  }
  TrappedThread trapped(thread);
  const uint64_t address = trapped.trap_address();
  const auto hit = space.breakpoints.find(address);
  if (hit == space.breakpoints.end()) return false;
  trapped.rewind();
  write_memory(thread, address, hit->second.original);
  if (has_stopped_ || !hit->second.is_set) return true;
  hit->second.routine.empty() ? follow_mappings(thread, space) : record(thread, hit->second, trapped);
  stepping_[thread] = {process, address};
  return true;
}

void CallRecorder::stop() {
  if (std::exchange(has_stopped_, true)) return;
  for (const auto& [process, space] : spaces_) {
    for (const auto& [address, breakpoint] : space.breakpoints) {
      if (read_memory(process, address, trap_bytes().size()) == trap_bytes())
        write_memory(process, address, breakpoint.original);
    }
  }
}

std::vector<RecordedCall> CallRecorder::calls() const {
  std::vector<RecordedCall> all;
  for (const auto& entry : calls_) all.insert(all.end(), entry.second.rbegin(), entry.second.rend());
  return all;
}

std::optional<RecordedCall> CallRecorder::last_call(pid_t thread) const {
  if (has_missed_calls_ || last_calls_.count(thread) == 0) return {};
  return last_calls_.at(thread);
}

}  // namespace numport
