// The least figures that a user will accept.
#pragma once

#include "driver/model/options.h"

namespace numport {

// Takes NAME=VALUE. These throw Error.
void add_floor(const std::string& pair, Floors& floors);
// A floor that is set already stays.
void read_floors(const std::string& path, Floors& floors);
// "--floor dgemm=40" and so on.
std::vector<std::string> floor_flags(const Floors& floors);

}  // namespace numport
