// The C functions that the steps of an emitted script call. A program gets only those it uses.
#pragma once

#include "probe/threads/script.h"

namespace numport {
namespace threads {

std::string support_for(const Script& script);

}  // namespace threads
}  // namespace numport
