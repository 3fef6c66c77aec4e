// The data and the calls of a short program.
#pragma once

#include <map>

#include "probe/call/library.h"
#include "probe/call/problem.h"

namespace numport {
namespace call {

// What must lie beside a closed page. The program then defines guarded() and GUARDED().
struct Guards {
  Place place = Place::inside;  // of every operand
  std::vector<std::string> workspaces;
  std::vector<std::string> read_only;  // operands, which start at a page
};

// With the gaps, and at least one.
std::vector<double> initial_numbers(const Problem& problem, int operand);

class ShortCall {
 public:
  ShortCall(const Problem& problem, const Library& library, const Guards& guards)
      : problem_(problem),
        routine_(problem.model().routine()),
        library_(library),
        abi_(library.facts.abi),
        guards_(guards) {}

  // Statements that follow the loading. They return 1 if INFO is wrong.
  std::string write();

 private:
  std::string integer_type() const { return abi_.integer_bits == 64 ? "long" : "int"; }
  std::string type_of(const Operand& shape) const;
  std::string define_operand(int index);
  int64_t guarded_bytes(const Argument& workspace) const;
  void pass(const std::string& type, const std::string& value);
  void declare_once(const std::string& type, const std::string& declarator);
  void declare(const std::string& type, const Argument& argument, const std::vector<std::string>& values);
  void add(const Argument& argument);
  std::string with_query(const Invocation& invocation, const std::string& call) const;
  std::string call_statements(const Invocation& invocation);

  const Problem& problem_;
  const Routine& routine_;
  const Library& library_;
  const Abi& abi_;
  const Guards& guards_;
  std::map<std::string, std::vector<std::string>> declarations_;  // by type
  std::vector<std::string> types_;
  std::vector<std::string> values_;
};

}  // namespace call
}  // namespace numport
