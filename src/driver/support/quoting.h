// Escapes and formats text from users and libraries, so that it is safe to show.
#pragma once

#include <string>
#include <vector>

namespace numport {

// Valid UTF-8 on one line: control characters and stray bytes become \xNN.
std::string printable(const std::string& text);
// Likewise, but keeps line breaks.
std::string printable_lines(const std::string& text);

// One word for a shell, itself printable.
std::string shell_word(const std::string& word);
std::string shell_command(const std::vector<std::string>& words);
// Undoes shell_command().
std::vector<std::string> words_of_command(const std::string& command);
// "${NAME:?}", which stops a shell in which the variable is not set.
std::string shell_reference(const std::string& name);

// Puts a launcher's multi-line, boxed message on one line, and hides secrets.
std::string condensed(std::string output);

// "12,345".
std::string with_commas(unsigned long long number);
// "a, b, c and 4 more".
std::string short_list(const std::vector<std::string>& words, size_t most);
// "; did you mean 'x'?", or nothing.
std::string suggestion(const std::string& word, const std::vector<std::string>& known);

}  // namespace numport
