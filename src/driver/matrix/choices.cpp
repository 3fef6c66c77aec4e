#include "driver/matrix/choices.h"

#include <numeric>
#include <optional>
#include <tuple>

#include "driver/discover/own_files.h"
#include "driver/discover/platform.h"
#include "driver/support/error.h"
#include "driver/support/interrupt.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr size_t kMostCells = 4096;

// Chooses a value on each axis in turn, and keeps the exclusions that match so far.
class ChoiceSearch {
 public:
  explicit ChoiceSearch(const MatrixDefinition& matrix) : matrix_(matrix) {}

  std::vector<Choice> all() {
    Rules rules(matrix_.exclusions.size());
    std::iota(rules.begin(), rules.end(), 0);
    extend(0, host_architecture().name, rules);
    return std::move(found_);
  }

 private:
  using Rules = std::vector<size_t>;  // indexes of exclusions

  void extend(size_t depth, const std::string& architecture, const Rules& rules) {
    if (depth == matrix_.axes.size()) return add_choice();
    // The rest of the search depends only on these three, so a dead end is remembered and searched only once.
    const auto branch = std::tuple(depth, architecture, rules);
    if (dead_ends_.count(branch) > 0) return;
    const size_t before = found_.size();
    const Axis& axis = matrix_.axes[depth];
    for (size_t index = 0; index < axis.values.size(); ++index) {
      count_steps(1 + rules.size());
      const AxisValue& value = axis.values[index];
      const std::string& own = axis.name == "architecture" ? value.text : architecture;
      const std::optional<Rules> left = still_matching(rules, depth, index);
      if (!left || !is_there_on(own, axis, value)) continue;
      choice_[axis.name] = &value;
      extend(depth + 1, own, *left);
    }
    if (found_.size() == before) dead_ends_.insert(branch);
  }

  // The exclusions that still match after choosing this value, or nullopt if one now matches on all its axes.
  std::optional<Rules> still_matching(const Rules& rules, size_t axis, size_t value) const {
    Rules left;
    for (const size_t rule : rules) {
      const Exclusion& exclusion = matrix_.exclusions[rule];
      const auto condition = exclusion.find(axis);
      if (condition != exclusion.end() && !condition->second[value]) continue;
      if (exclusion.rbegin()->first == axis) return std::nullopt;
      left.push_back(rule);
    }
    return left;
  }

  bool is_there_on(const std::string& architecture, const Axis& axis, const AxisValue& value) const {
    if (!value.architecture.empty() && value.architecture != architecture) return false;
    if (!matrix_.only_built_toolchains || axis.name != "toolchain" || value.name == kSystemToolchain)
      return true;
    if (!matrix_.recipe) return !find_own("probe", architecture, value.text).empty();
    try {
      find_toolchain(value.text, architecture_named(architecture),
                     tools_given(matrix_, value.text, architecture));
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  void add_choice() {
    if (found_.size() == kMostCells)
      throw Error(matrix_.path + " has more than the limit of " + with_commas(kMostCells) + " cells");
    found_.push_back(choice_);
  }

  void count_steps(size_t steps) {
    if (is_interrupted()) throw Error("interrupted");
    steps_ += steps;
    if (steps_ > kMostComparisons) throw Error(matrix_.path + ": " + too_many_comparisons());
  }

  const MatrixDefinition& matrix_;
  Choice choice_;
  std::vector<Choice> found_;
  std::set<std::tuple<size_t, std::string, Rules>> dead_ends_;
  size_t steps_ = 0;
};

}  // namespace

Tools tools_given(const MatrixDefinition& matrix, const std::string& toolchain,
                  const std::string& architecture) {
  Tools tools = matrix.toolchains.count(toolchain) > 0 ? matrix.toolchains.at(toolchain) : Tools();
  for (auto& [variable, tool] : tools)
    tool = replaced(replaced(tool, "{triplet}", architecture_named(architecture).triplet), "{architecture}",
                    architecture);
  return tools;
}

std::vector<Choice> choices_of(const MatrixDefinition& matrix) { return ChoiceSearch(matrix).all(); }

}  // namespace numport
