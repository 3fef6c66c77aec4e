// One page that needs no other file and no network.
#pragma once

#include "driver/model/report.h"

namespace numport {

extern const char* const kPageFrame;  // page.html

std::string to_html(const Report& report);

}  // namespace numport
