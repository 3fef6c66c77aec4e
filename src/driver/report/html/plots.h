#pragma once

#include <pugixml.hpp>

#include "driver/model/report.h"

namespace numport {

// Rounding errors and thread scaling, as inline SVG.
void add_plots(pugi::xml_node parent, const Report& report);
void add_trend_plots(pugi::xml_node parent, const Report& report);

}  // namespace numport
