#include "driver/cluster/hostfile.h"

#include <algorithm>
#include <sstream>
#include <unordered_set>

#include "driver/support/error.h"
#include "driver/support/files.h"
#include "driver/support/hostlist.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kLargestHostfile = 16 << 20;

// "n1 slots=4", "n1:4" and "n[1-4]" all name hosts.
std::vector<std::string> hosts_on(const std::string& line) {
  std::istringstream words(line.substr(0, line.find('#')));
  std::vector<std::string> hosts;
  for (std::string word; words >> word;) {
    if (!hosts.empty() && (contains(word, "=") || word.find_first_not_of("0123456789") == std::string::npos))
      break;
    const std::vector<std::string> named = expand_hostlist(word.substr(0, word.find(':')));
    if (named.empty()) check_host_name(word);
    hosts.insert(hosts.end(), named.begin(), named.end());
    if (hosts.size() > kMostHosts) break;
  }
  return hosts;
}

}  // namespace

std::vector<std::string> read_hostfile(const std::string& path) {
  std::string text = read_text_file(path, kLargestHostfile);
  if (!contains(text, "\n")) std::replace(text.begin(), text.end(), '\r', '\n');
  std::istringstream lines(text);
  std::vector<std::string> hosts;
  std::unordered_set<std::string> seen;
  size_t number = 0;
  size_t mentions = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    try {
      for (const std::string& host : hosts_on(line)) {
        // A host may be listed once for each of its slots, and its name has no case.
        if (seen.insert(lower_case(host)).second) hosts.push_back(host);
        if (hosts.size() > kMostHosts || ++mentions > 20 * kMostHosts)
          throw Error("the file has more than the limit of " + with_commas(kMostHosts) + " hosts");
      }
    } catch (const Error& error) {
      throw Error(path + ":" + std::to_string(number) + ": " + error.what());
    }
  }
  if (hosts.empty()) throw Error(path + " names no host");
  return hosts;
}

}  // namespace numport
