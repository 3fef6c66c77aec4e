// String helpers for both the driver and the probe.
#pragma once

#include <string>
#include <vector>

namespace numport {

// Empty pieces are dropped.
std::vector<std::string> split(const std::string& text, char separator);
std::string join(const std::vector<std::string>& pieces, const std::string& separator);

bool starts_with(const std::string& text, const std::string& prefix);
bool contains(const std::string& text, const std::string& part);
bool contains(const std::vector<std::string>& words, const std::string& word);
// With each `part` changed to `replacement`, from the left.
std::string replaced(std::string text, const std::string& part, const std::string& replacement);
std::string lower_case(std::string text);
std::string upper_case(std::string text);

// printf into a string, for the probe, whose compilers are too old for fmt.
std::string printed(const char* format, ...) __attribute__((format(printf, 1, 2)));

// "1 byte", "16 bytes".
std::string counted(unsigned long long count, const std::string& noun);

}  // namespace numport
