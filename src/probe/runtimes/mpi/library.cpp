#include "probe/runtimes/mpi/library.h"

#include <dlfcn.h>

#include <algorithm>
#include <map>

#include "probe/core/channel.h"
#include "probe/core/crash_handler.h"
#include "probe/core/heap_fences.h"
#include "probe/core/origin.h"
#include "probe/runtimes/mpi/cray_transport.h"
#include "protocol/text.h"

namespace numport {
namespace mpi {
namespace {

// A profiling library that was loaded first takes the call, as it would in a linked program.
void* find(const std::string& symbol) { return dlsym(RTLD_DEFAULT, symbol.c_str()); }

Handle open_mpi_constant(const std::string& name) {
  static const std::map<std::string, std::string> abbreviated = {
      {"long_double_int", "longdbl_int"},     {"complex", "cplex"},
      {"double_complex", "dblcplex"},         {"double_precision", "dblprec"},
      {"2double_precision", "2dblprec"},      {"cxx_float_complex", "cxx_cplex"},
      {"cxx_double_complex", "cxx_dblcplex"}, {"cxx_long_double_complex", "cxx_ldblcplex"}};
  if (name == "request_null") return reinterpret_cast<Handle>(find("ompi_request_null"));
  const auto short_name = abbreviated.find(name);
  void* object = find("ompi_mpi_" + (short_name == abbreviated.end() ? name : short_name->second));
  return reinterpret_cast<Handle>(object != nullptr ? object : find("ompi_mpi_op_" + name));
}

// A library may return success once a handler has seen the error.
thread_local int handled_error = 0;

void note_error(Handle*, const int* code) { handled_error = *code; }

}  // namespace

// Its plug-ins expect its symbols to be global.
void Library::load(const std::string& path) {
  load_cray_gpu_transport(path);
  void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  reject_if_preloaded(handle, "PMPI_Init", path, "--mpi");
  open_mpi_ = find("ompi_mpi_comm_world") != nullptr;
  interface_ = find_interface(path);
}

// With another interface's handles, the first call would crash and the library would take the blame.
Interface Library::find_interface(const std::string& path) const {
  int major = -1;
  int minor = -1;
  if (exports("MPI_Abi_get_version")) try_call("MPI_Abi_get_version", {&major, &minor});
  if (major == 1) return Interface::standard;
  if (major < 0 && open_mpi_) return Interface::open_mpi;
  if (major < 0 && exports("MPIR_Dup_fn")) return Interface::mpich;  // what its mpi.h calls MPI_DUP_FN
  throw std::runtime_error(
      path +
      " has a binary interface that numport does not know; name a library with that of Open "
      "MPI, that of MPICH, or version 1 of the standard ABI");
}

// Libraries that claim the standard ABI disagree on which handle is MPI_ERRORS_RETURN and which aborts.
Handle Library::returning_error_handler() const {
  return interface_ == Interface::standard ? make("MPI_Comm_create_errhandler", {note_error})
                                           : constant("errors_return");
}

ThreadLevel Library::initialise(ThreadLevel level) {
  const std::vector<int> values = interface_ == Interface::standard ? std::vector<int>{0, 1024, 2048, 4096}
                                                                    : std::vector<int>{0, 1, 2, 3};
  int provided = 0;
  if (level == kSingle) {
    call("MPI_Init", {0, 0});
  } else {
    call("MPI_Init_thread", {0, 0, values[level], &provided});
  }
  install_crash_handlers();
  const Handle handler = returning_error_handler();
  for (const char* communicator : {"comm_world", "comm_self"})
    call("MPI_Comm_set_errhandler", {constant(communicator), handler});
  return static_cast<ThreadLevel>(
      std::count_if(values.begin() + 1, values.end(), [&](int value) { return value <= provided; }));
}

bool Library::exports(const std::string& routine) const { return find(routine) != nullptr; }

Handle Library::constant(const std::string& name) const {
  if (interface_ == Interface::standard) return standard_constant(name);
  return interface_ == Interface::open_mpi ? open_mpi_constant(name) : mpich_constant(name);
}

std::vector<char> Library::packed(const std::vector<Handle>& handles) const {
  const size_t width = interface_ == Interface::mpich ? sizeof(int) : sizeof(void*);
  std::vector<char> bytes(handles.size() * width);
  for (size_t index = 0; index < handles.size(); ++index)
    memcpy(&bytes[index * width], &handles[index], width);
  return bytes;
}

void* Library::function(const std::string& routine) const {
  void* address = find(routine);
  if (address == nullptr) throw collectives::LibraryError("the library does not export " + routine);
  return address;
}

int Library::try_call(const std::string& routine, const std::vector<Word>& arguments) const {
  handled_error = 0;
  const HeapFences fences(fences_heap_);
  const auto code = static_cast<int>(call_function(function(routine), arguments));
  return code != 0 ? code : handled_error;
}

void Library::call(const std::string& routine, const std::vector<Word>& arguments) const {
  const int code = try_call(routine, arguments);
  if (code == 0) return;
  char text[4096] = "";
  int length = 0;
  try_call("MPI_Error_string", {code, text, &length});
  // MPICH gives a stack of messages, with the cause last. The standard ABI's limit may cut it short.
  std::vector<std::string> lines = split(text, '\n');
  if (lines.size() > 1 && !contains(lines.back(), ": ")) lines.pop_back();
  throw collectives::LibraryError(
      routine + " refuses a legal call: " +
      (lines.empty() ? "error " + std::to_string(code) : lines.back().substr(0, 200)));
}

Handle Library::make(const std::string& routine, std::vector<Word> arguments) const {
  Handle made = 0;
  arguments.emplace_back(&made);
  call(routine, arguments);
  // POWER's convention wants an int argument widened by the caller.
  return interface_ == Interface::mpich ? static_cast<int32_t>(made) : made;
}

}  // namespace mpi
}  // namespace numport
