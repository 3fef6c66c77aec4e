#pragma once

#include <cstddef>
#include <cstdint>

namespace numport {
namespace arch {

// The return addresses outside the frame that executes `pc`, from the unwind tables.
size_t unwind_from(uintptr_t pc, uintptr_t* addresses, size_t most);

}  // namespace arch
}  // namespace numport
