// By LD_PRELOAD, replaces the figures that a probe sends with steady ones, so that no test needs a quiet
// machine. FIGURES is a list such as "dgemm=40,dgemm@n3=4", in which the last match counts. A place after "@"
// is the host of any rank of the job, or the value of BLIS_ARCH_TYPE. A figure that is not listed is 80.
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

namespace {

using Host = std::array<char, 65>;

std::string variable(const char* name) { return getenv(name) == nullptr ? "" : getenv(name); }

Host own_host() {
  Host host = {};
  gethostname(host.data(), host.size() - 1);
  return host;
}

std::set<std::string>& places() {
  static std::set<std::string> names = {own_host().data(), variable("BLIS_ARCH_TYPE")};
  return names;
}

template <typename... Arguments>
int call(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_DEFAULT, name))(arguments...);
}

// Only Open MPI's handles are symbols.
int learn_hosts(int status) {
  void* world = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world");
  void* letter = dlsym(RTLD_DEFAULT, "ompi_mpi_char");
  if (status != 0 || world == nullptr) return status;
  int ranks = 0;
  call("PMPI_Comm_size", world, &ranks);
  std::vector<Host> hosts(ranks);
  const int size = sizeof(Host);
  call("PMPI_Allgather", own_host().data(), size, letter, hosts.data(), size, letter, world);
  for (const Host& host : hosts) places().insert(host.data());
  return status;
}

double value_of(const std::string& figure) {
  double value = 80;
  std::istringstream rules(variable("FIGURES"));
  for (std::string name, number; getline(rules, name, '=') && getline(rules, number, ',');) {
    const size_t at = name.find('@');
    if (name.substr(0, at) == figure && (at == std::string::npos || places().count(name.substr(at + 1)) > 0))
      value = std::stod(number);
  }
  return value;
}

// The figures are the last field but one of the totals.
std::string with_fed_figures(const std::string& line) {
  nlohmann::json event = nlohmann::json::parse(line);
  for (nlohmann::json& figure : event["totals"].end()[-2]) {
    for (const char* field : {"value", "low", "high", "best"}) figure[field] = value_of(figure["name"]);
    figure["noise"] = "";
    figure["cpus_got"] = figure["threads"];
  }
  return event.dump() + "\n";
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int MPI_Init(int* count, char*** words) { return learn_hosts(call("PMPI_Init", count, words)); }

extern "C" int MPI_Init_thread(int* count, char*** words, int wanted, int* given) {
  return learn_hosts(call("PMPI_Init_thread", count, words, wanted, given));
}
// NOLINTEND(readability-identifier-naming)

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t write(int file, const void* bytes, size_t count) {
  const std::string mark = R"("cpus_got":)";
  if (memmem(bytes, count, mark.data(), mark.size()) == nullptr)
    return syscall(SYS_write, file, bytes, count);
  const std::string line = with_fed_figures({static_cast<const char*>(bytes), count});
  return syscall(SYS_write, file, line.data(), line.size()) < 0 ? -1 : static_cast<ssize_t>(count);
}
