// One page that needs no other file and no network.
#pragma once

#include <pugixml.hpp>

#include "driver/model/report.h"

namespace numport {

extern const char* const kPageFrame;  // page.html

std::string to_html(const Report& report);
// The frame that all pages share, around a <main> element.
std::string page_with(pugi::xml_node body);

bool is_html_report(const std::string& text);
// An earlier page, with this error in place of its verdict.
std::string unfinished_html(std::string page, const std::string& error);

}  // namespace numport
