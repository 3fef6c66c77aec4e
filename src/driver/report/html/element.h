// Builds a page as a tree, so that text can never turn into markup.
#pragma once

#include <pugixml.hpp>

#include "driver/support/quoting.h"
#include "protocol/messages.h"

namespace numport {

inline pugi::xml_node add_element(pugi::xml_node parent, const char* tag, const Environment& attributes = {},
                                  const std::string& text = "") {
  pugi::xml_node element = parent.append_child(tag);
  for (const auto& [name, value] : attributes)
    element.append_attribute(name.c_str()) = printable(value).c_str();
  if (!text.empty()) element.text() = printable(text).c_str();
  return element;
}

}  // namespace numport
