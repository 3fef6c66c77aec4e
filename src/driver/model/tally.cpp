#include "driver/model/tally.h"

#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

constexpr Status kWorstFirst[] = {Status::fail,  Status::error, Status::warn,
                                  Status::known, Status::pass,  Status::skip};

}  // namespace

const char* Tally::status() const {
  if (cell != nullptr && cell->state != Cell::State::ended)
    return cell->state == Cell::State::pending ? kNotRun : kOtherShard;
  for (const Status status : kWorstFirst) {
    if (checks.count(status) > 0 || (status == Status::error && cell != nullptr && !cell->errors.empty()))
      return name_of(status);
  }
  return name_of(Status::skip);
}

std::string Tally::text() const {
  std::vector<std::string> parts;
  for (const Status status : kWorstFirst) {
    if (checks.count(status) > 0) parts.push_back(with_commas(checks.at(status)) + " " + name_of(status));
  }
  return join(parts, ", ");
}

std::vector<Tally> tallies_of_cells(const Report& report) {
  std::vector<Tally> tallies;
  tallies.reserve(report.cells.size());
  for (const Cell& cell : report.cells) tallies.push_back({{}, &cell});
  for (const Result& result : report.results) {
    const int cell = report.targets[result.target].cell;
    if (cell >= 0) ++tallies[cell].checks[result.status()];
  }
  return tallies;
}

}  // namespace numport
