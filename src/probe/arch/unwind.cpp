#include "probe/arch/unwind.h"

#include <unwind.h>

namespace numport {
namespace arch {
namespace {

struct Walk {
  uintptr_t pc;
  uintptr_t* addresses;
  size_t most;
  size_t count;
  bool past_handler;
};

_Unwind_Reason_Code visit_frame(_Unwind_Context* context, void* state) {
  Walk& walk = *static_cast<Walk*>(state);
  const uintptr_t address = _Unwind_GetIP(context);
  if (walk.past_handler && address != 0) walk.addresses[walk.count++] = address;
  if (address == walk.pc) walk.past_handler = true;
  return walk.count < walk.most ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

size_t unwind_from(uintptr_t pc, uintptr_t* addresses, size_t most) {
  Walk walk = {pc, addresses, most, 0, false};
  _Unwind_Backtrace(visit_frame, &walk);
  return walk.count;
}

}  // namespace arch
}  // namespace numport
