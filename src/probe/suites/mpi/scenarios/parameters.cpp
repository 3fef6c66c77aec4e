#include "probe/suites/mpi/scenarios/parameters.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "probe/collectives/collective.h"
#include "protocol/text.h"

namespace numport {
namespace mpi {
namespace scenarios {

struct Definition {
  const char* name;
  size_t offset;
  const char* words;  // empty for a number
  int64_t simplest;
  int64_t most;

  int slot() const { return static_cast<int>(offset / sizeof(int)); }
};

namespace {

constexpr int kSeedSlot = offsetof(parameters, seed) / sizeof(int);
constexpr int64_t kMostSeed = 999999;
constexpr int64_t kLeastLongMessage = 200;

constexpr const char* kConstructors =
    "contiguous vector hvector indexed hindexed indexed-block hindexed-block struct subarray darray resized "
    "dup";

const Definition kDefinitions[] = {
    {"count", offsetof(parameters, count), "", 1, 6},
    {"bytes", offsetof(parameters, bytes), "", 0, 300000},
    {"root", offsetof(parameters, root), "", 0, kMostRanks - 1},
    {"rounds", offsetof(parameters, rounds), "", 1, 4},
    {"depth", offsetof(parameters, depth), "", 1, 3},
    {"width", offsetof(parameters, width), "", 1, 5},
    {"dimensions", offsetof(parameters, dimensions), "", 1, 3},
    {"colours", offsetof(parameters, colours), "", 1, 3},
    {"form", offsetof(parameters, form), "blocking nonblocking persistent", 0, 0},
    {"large", offsetof(parameters, large), "no yes", 0, 0},
    {"base", offsetof(parameters, base), "int char short long mixed", 0, 0},
    {"outer", offsetof(parameters, outer), kConstructors, 0, 0},
    {"inner", offsetof(parameters, inner), kConstructors, 0, 0},
    {"corner", offsetof(parameters, corner), "none empty backwards overlap odd", 0, 0},
    {"derived", offsetof(parameters, derived), "none send recv both", 0, 0},
    {"counts", offsetof(parameters, counts), "even uneven sparse own-zero", 0, 0},
    {"blocks", offsetof(parameters, blocks), "packed gaps backwards", 0, 0},
    {"in-place", offsetof(parameters, in_place), "no yes", 0, 0},
    {"bottom", offsetof(parameters, bottom), "no yes", 0, 0},
    {"empty", offsetof(parameters, empty), "none send recv", 0, 0},
    {"freed", offsetof(parameters, freed), "no yes", 0, 0},
    {"comm", offsetof(parameters, comm), "intra inter cart graph dist-graph", 0, 0},
    {"periodic", offsetof(parameters, periodic), "no yes", 0, 0},
    {"keys", offsetof(parameters, keys), "rank reversed equal random extreme", 0, 0},
    {"undefined", offsetof(parameters, undefined), "none first some odd", 0, 0},
    {"late", offsetof(parameters, late), "no yes", 0, 0},
    {"wildcard", offsetof(parameters, wildcard), "no yes", 0, 0},
    {"proc-null", offsetof(parameters, proc_null), "no yes", 0, 0},
    {"window", offsetof(parameters, window), "create allocate shared dynamic", 0, 0},
    {"sync", offsetof(parameters, sync), "fence pscw lock lock-all", 0, 0},
    {"op", offsetof(parameters, op), "replace sum bxor band max min prod no-op", 0, 0},
    {"type", offsetof(parameters, type), "int long short unsigned-char float double", 0, 0},
    {"view", offsetof(parameters, view), "none strided subarray scattered overlap", 0, 0},
    {"idle", offsetof(parameters, idle), "no yes", 0, 0},
    {"shape", offsetof(parameters, shape), "longs item bytes gib", 0, 0},
    {"hints", offsetof(parameters, hints), "none collective small-buffers independent", 0, 0},
    {"unused", offsetof(parameters, unused), "valid null", 0, 0},
};

const Definition& definition_of(const std::string& name) {
  for (const Definition& definition : kDefinitions) {
    if (name == definition.name) return definition;
  }
  throw std::logic_error("no scenario has the parameter " + name);
}

std::vector<int64_t> values_of(const Definition& definition, const std::string& chosen) {
  const std::vector<std::string> words = split(definition.words, ' ');
  std::vector<int64_t> values;
  for (const std::string& word : chosen.empty() ? words : split(chosen, '|'))
    values.push_back(std::find(words.begin(), words.end(), word) - words.begin());
  return values;
}

int64_t draw_number(const Definition& definition, int64_t most, int64_t ranks, Random& random) {
  const std::string name = definition.name;
  if (name == "bytes") return random.one_in(3) ? random.spread(kLeastLongMessage, most) : 0;
  if (name == "count" && random.one_in(12)) return 0;
  if (name == "root") return random.between(0, ranks - 1);
  return random.between(name == "rounds" || name == "width" ? 2 : 1, most);
}

}  // namespace

ParameterList::ParameterList(const std::string& text) {
  for (const std::string& item : split(text, ' ')) {
    const std::string name = item.substr(0, item.find('='));
    const std::string chosen = item.substr(std::min(item.size(), name.size() + 1));
    if (name == "ranks") {
      for (const std::string& count : split(chosen, '|')) rank_counts_.push_back(atoi(count.c_str()));
      continue;
    }
    const Definition& definition = definition_of(name);
    const bool is_number = definition.words[0] == '\0';
    used_.push_back(Used{&definition, is_number ? std::vector<int64_t>() : values_of(definition, chosen),
                         chosen.empty() ? definition.most : atoi(chosen.c_str())});
  }
}

void ParameterList::add_knobs(Knobs& knobs, Settings& settings) const {
  for (const Definition& definition : kDefinitions) settings[definition.slot()] = definition.simplest;
  // A scenario that varies no type still has one with gaps to offer.
  settings[definition_of("outer").slot()] = VECTOR;
  settings[definition_of("width").slot()] = 3;
  for (const Used& used : used_) {
    const Definition& definition = *used.definition;
    const std::vector<std::string> all = split(definition.words, ' ');
    std::vector<std::string> words;
    words.reserve(used.values.size());
    for (const int64_t value : used.values) words.push_back(all.at(value));
    if (!words.empty()) settings[definition.slot()] = used.values[0];
    if (words.size() > 1) knobs.add_choice(definition.name, definition.slot(), words, used.values);
    if (!words.empty()) continue;
    const int64_t least = std::string(definition.name) == "count" ? 0 : definition.simplest;
    knobs.add_integer(definition.name, definition.slot(), least, definition.most, definition.simplest);
  }
  if (combinations() == 0) knobs.add_data("seed", kSeedSlot, 0, kMostSeed, 0);
}

int64_t ParameterList::combinations() const {
  auto product = static_cast<int64_t>(rank_counts_.size());
  for (const Used& used : used_) product *= static_cast<int64_t>(used.values.size());
  return product;
}

void ParameterList::draw(int64_t number, Random random, Settings& settings) const {
  const bool takes_each = combinations() > 0;
  const auto index_among = [&](size_t length) -> size_t {
    const auto size = static_cast<int64_t>(length);
    const int64_t index = takes_each ? number % size : random.between(0, size - 1);
    number /= size;
    return static_cast<size_t>(index);
  };
  if (!rank_counts_.empty()) settings[collectives::kRanks] = rank_counts_[index_among(rank_counts_.size())];
  for (const Used& used : used_) {
    settings[used.definition->slot()] =
        used.values.empty() ? draw_number(*used.definition, used.most, settings[collectives::kRanks], random)
                            : used.values[index_among(used.values.size())];
  }
  settings[kSeedSlot] = takes_each ? 0 : random.between(0, kMostSeed);
}

std::string c_initialiser(const Settings& settings) {
  std::string text =
      printed("{\n    .ranks = RANKS,\n    .seed = %d,\n", static_cast<int>(settings[kSeedSlot]));
  for (const Definition& definition : kDefinitions) {
    const auto value = static_cast<int>(settings[definition.slot()]);
    if (value == 0) continue;
    std::string field = definition.name;
    std::replace(field.begin(), field.end(), '-', '_');
    const std::vector<std::string> words = split(definition.words, ' ');
    text += printed("    .%s = %d,", field.c_str(), value) +
            (words.empty() ? "" : " /* " + words[value] + " */") + "\n";
  }
  return text + "}";
}

parameters parameters_in(const Settings& settings) {
  int values[sizeof(parameters) / sizeof(int)];
  std::transform(settings.begin(), settings.begin() + sizeof values / sizeof(int), values,
                 [](int64_t value) { return static_cast<int>(value); });
  parameters given;
  memcpy(&given, values, sizeof given);
  return given;
}

}  // namespace scenarios
}  // namespace mpi
}  // namespace numport
