#include "probe/call/arguments.h"

#include <cctype>
#include <cstring>

#include "probe/core/same_bytes.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

struct CblasFlag {
  int slot;
  char letter;
  int value;
  const char* name;
};

const CblasFlag kCblasFlags[] = {
    {kLayout, 'R', 101, "CblasRowMajor"},  {kLayout, 'C', 102, "CblasColMajor"},
    {kTransA, 'N', 111, "CblasNoTrans"},   {kTransA, 'T', 112, "CblasTrans"},
    {kTransA, 'C', 113, "CblasConjTrans"}, {kTransA, 'R', 114, "CblasConjNoTrans"},
    {kUplo, 'U', 121, "CblasUpper"},       {kUplo, 'L', 122, "CblasLower"},
    {kDiag, 'N', 131, "CblasNonUnit"},     {kDiag, 'U', 132, "CblasUnit"},
    {kSide, 'L', 141, "CblasLeft"},        {kSide, 'R', 142, "CblasRight"},
};

// No choice has this value.
constexpr int64_t kIllegalChoice = 9;

int64_t flag_value(const Routine& routine, const Case& call, const Argument& argument) {
  const int slot = argument.slot;
  if (!is_constant(routine, argument))
    return call[kLowerCase] != 0 ? tolower(static_cast<int>(call[slot])) : call[slot];
  for (const CblasFlag& flag : kCblasFlags) {
    if (flag.slot == (slot == kTransB ? kTransA : slot) && flag.letter == call[slot]) return flag.value;
  }
  return 0;
}

void add_real(CheckedCall& call, const Format& format, uint64_t bits) {
  if (format.bytes == 8) {
    call.add_double(bit_cast<double>(bits));
  } else if (format.bytes == 2) {
    call.add(static_cast<int64_t>(bits));  // C has it as an unsigned short
  } else {
    call.add_float(bit_cast<float>(static_cast<uint32_t>(bits)));
  }
}

void add_by_value(CheckedCall& call, const Problem& problem, const Argument& argument) {
  const Format& format = problem.model().routine().format;
  if (argument.type == Argument::scalar) return add_real(call, format, scalar_bits(problem, argument, 0));
  if (argument.type != Argument::operand) {
    call.add(integer_value(problem.model(), problem.call(), argument));
    return;
  }
  const int index = argument.operand_index;
  if (problem.model().has_oracle()) {
    const double value = re(problem.dense(index).at[0]);
    if (!argument.integer) return add_real(call, format, format.from_double(value));
    call.add(static_cast<int64_t>(value));
    return;
  }
  const bool special = problem.special().operand == index;
  add_real(call, format,
           special ? problem.special_bits(format)
                   : format.encode(problem.value(index, 0).re, problem.operand(index).scale));
}

// Writes what one problem contributes to an argument's array, and returns the end of it.
char* append(char* out, const Abi& abi, const ArgumentList::Member& member, const Argument& argument) {
  const Problem& problem = *member.problem;
  const Routine& routine = problem.model().routine();
  // A whole word is written, so that a lone integer reads the same at either width.
  const auto put = [&](uint64_t word, int bytes) {
    memcpy(out, &word, sizeof word);
    out += bytes;
  };
  if (argument.type == Argument::operand) {
    put(reinterpret_cast<uintptr_t>(member.operands[argument.operand_index]), 8);
  } else if (argument.type == Argument::scalar) {
    for (int part = 0; part < (argument.real ? 1 : 2); ++part)
      put(scalar_bits(problem, argument, part), routine.format.bytes);
  } else {
    const int flag_bytes = routine.cblas ? 4 : 1;
    put(static_cast<uint64_t>(integer_value(problem.model(), problem.call(), argument)),
        argument.type == Argument::flag ? flag_bytes : abi.integer_bits / 8);
  }
  return out;
}

}  // namespace

int member_count(const Routine& routine, const Case& call) {
  return routine.is(kBatched) ? static_cast<int>(call[kGroups] * call[kGroupSize]) : 1;
}

// Groups differ in every argument, so that a library that mixes them up is caught.
Case member_case(const Routine& routine, const Case& call, int member) {
  Case result = call;
  if (!routine.is(kBatched)) return result;
  const int64_t group = member / call[kGroupSize];
  result[kSeed] += 2LL * member;  // the sign of an infinity follows the seed's parity
  for (const int slot : {kM, kN, kK}) result[slot] += group * (slot - kM + 1);
  if (group % 2 == 0) return result;
  std::swap(result[kTransA], result[kTransB]);
  for (const int slot : {kAlpha, kBeta}) result.set_scalar(slot, call.scalar(slot).negative());
  return result;
}

int64_t integer_value(const Model& model, const Case& call, const Argument& argument) {
  const Routine& routine = model.routine();
  const bool bad = call[kBad] == &argument - routine.arguments.data() + 1;
  if (argument.type == Argument::flag) return bad ? 'X' : flag_value(routine, call, argument);
  if (argument.type == Argument::choice) return bad ? kIllegalChoice : call[argument.slot];
  if (argument.type == Argument::size) return bad ? -1 : call[argument.slot];
  // A manual's least length is not always the least that the routine takes.
  if (argument.type == Argument::workspace_length)
    return bad ? 0 : model.workspace_lengths[argument.workspace_index];
  const Operand& operand = model.operands[argument.operand_index];
  if (argument.type == Argument::batch_stride)
    return operand.stride * operand.lines / call[routine.argument_named("batch")->slot];
  if (!bad) return operand.stride;
  return argument.type == Argument::increment ? 0 : operand.least_stride() - 1;
}

uint64_t scalar_bits(const Problem& problem, const Argument& argument, int part) {
  const Format& format = problem.model().routine().format;
  if (part == 0 && problem.special().scalar_slot == argument.slot) return problem.special_bits(format);
  return format.encode(problem.call()[argument.slot + part], kCoefficientScale);
}

bool is_passed_by_value(const Routine& routine, const Argument& argument) {
  if (!routine.is_c()) return false;
  if (routine.is(kBatched)) return argument.slot == kLayout;
  if (argument.type == Argument::operand) return argument.by_value;
  return argument.type != Argument::scalar || argument.real;
}

std::string flag_name(const Routine& routine, int64_t value) {
  for (const CblasFlag& flag : kCblasFlags) {
    if (flag.value != value) continue;
    return !routine.lapacke ? flag.name : flag.letter == 'R' ? "LAPACK_ROW_MAJOR" : "LAPACK_COL_MAJOR";
  }
  return std::to_string(value);
}

Return return_of(const Model& model, const Abi& abi) {
  const Operand& last = model.operands.back();
  if (last.role != Role::returned) return Return::nothing;
  if (last.parts == 1) return model.routine().is(kReturnsIndex) ? Return::index : Return::real;
  if (model.routine().cblas) return Return::through_last_argument;
  return abi.complex_by_argument ? Return::through_first_argument : Return::complex;
}

bool returned_in_registers(const CheckedCall& call, const Problem& problem, const Abi& abi,
                           std::complex<double>& value) {
  const Return returned = return_of(problem.model(), abi);
  if (returned != Return::index && returned != Return::real && returned != Return::complex) return false;
  value = call.double_result();
  if (returned == Return::index) {
    const int64_t index = call.integer_result();
    value = static_cast<double>(abi.integer_bits == 64 ? index : static_cast<int32_t>(index));
  } else if (problem.model().operands.back().format.bytes == 4 &&
             !(returned == Return::real && abi.float_as_double && !problem.model().routine().is_c())) {
    value = call.float_result();
  }
  return true;
}

void keep_returned_value(const CheckedCall& call, const Problem& problem, const Abi& abi,
                         OperandMemory& memory) {
  std::complex<double> value;
  if (!returned_in_registers(call, problem, abi, value)) return;
  const Operand& shape = problem.model().operands.back();
  memory.set_first(0, shape.format.from_double(value.real()));
  if (shape.parts == 2) memory.set_first(1, shape.format.from_double(value.imag()));
}

namespace {

// "=3" or "=3-1i" for a single number of a routine such as rotg, which has no size to tell its calls apart.
std::string values_text(const Routine& routine, const Case& call, int operand) {
  if (routine.has(Argument::size) || routine.is(kLapack)) return "";
  Problem problem;
  problem.prepare(routine, call);
  const Operand& shape = problem.operand(operand);
  if (shape.length != 1) return "";
  const auto part = [&](int index) {
    return shape.to_double(initial_bits(problem, operand, 0, 0, index, 0));
  };
  return printed("=%g", part(0)) + (shape.parts == 2 ? printed("%+gi", part(1)) : "");
}

std::string invocation_text(const Model& model, const Case& call, const Invocation& invocation) {
  const Routine& routine = model.routine();
  std::vector<std::string> words;
  for (const int index : invocation.arguments) {
    const Argument& argument = routine.arguments[index];
    if (argument.type == Argument::info && routine.lapacke) continue;
    if (argument.type == Argument::operand) {
      words.push_back(argument.name +
                      (argument.is_result ? "" : values_text(routine, call, argument.operand_index)));
    } else if (argument.type == Argument::workspace || argument.type == Argument::info ||
               argument.type == Argument::callback) {
      words.push_back(argument.name);
    } else if (argument.type == Argument::workspace_length && makes_query(call, invocation)) {
      words.push_back(argument.name + "=queried");
    } else if (argument.type == Argument::scalar) {
      const bool special = call.has_special_data() && &argument == &routine.arguments[call[kTarget]];
      const char* infinity = call[kSeed] % 2 == 0 ? "-Inf" : "Inf";
      const std::string number = quarters_text(call[argument.slot], call[argument.slot + 1]);
      words.push_back(argument.name + "=" +
                      (!special                   ? number
                       : call.data() == Data::nan ? "NaN"
                                                  : infinity));
    } else if (argument.type == Argument::flag) {
      const int64_t value = integer_value(model, call, argument);
      words.push_back(is_constant(routine, argument)
                          ? flag_name(routine, value)
                          : printed("%s=%c", argument.name.c_str(), static_cast<char>(value)));
    } else {
      words.push_back(argument.name + "=" + std::to_string(integer_value(model, call, argument)));
    }
  }
  if (routine.is(kBatched))
    words.push_back(counted(call[kGroups], "group") + " of " + std::to_string(call[kGroupSize]));
  return invocation.name + "(" + join(words, ", ") + ")";
}

}  // namespace

std::string call_text(const Routine& routine, const Case& call) {
  Model model;
  model.define(routine, call);
  std::vector<std::string> texts;
  for (size_t index = first_invocation(routine, call); index < routine.invocations.size(); ++index)
    texts.push_back(invocation_text(model, call, routine.invocations[index]));
  return join(texts, "; ");
}

void ArgumentList::pass(CheckedCall& call, const Abi& abi, const Invocation& invocation,
                        const Member* members, int count,
                        const std::vector<std::unique_ptr<Workspace>>& workspaces) {
  const Problem& first = *members[0].problem;
  const Routine& routine = first.model().routine();
  const bool batched = routine.is(kBatched);
  const int group_size = batched ? static_cast<int>(first.call()[kGroupSize]) : 1;
  const Return returned = return_of(first.model(), abi);
  const char* result = members[0].operands[first.operand_count() - 1];

  if (returned == Return::through_first_argument) call.add(result);
  const size_t width = cell_words(routine);
  for (const int index : invocation.arguments) {
    const Argument& argument = routine.arguments[index];
    uint64_t* const cell = cells_ + index * width;
    homes_[index] = cell;
    const bool operand = argument.type == Argument::operand;
    if (argument.type == Argument::info && routine.lapacke) continue;
    if (argument.type == Argument::callback) {
      call.add(routine.format.bytes == 8 ? reinterpret_cast<void*>(is_positive_double)
                                         : reinterpret_cast<void*>(is_positive_float));
    } else if (is_passed_by_value(routine, argument)) {
      add_by_value(call, first, argument);
      homes_[index] = call.last_argument();
    } else if (operand && !batched) {
      homes_[index] = call.add(members[0].operands[argument.operand_index]).last_argument();
    } else if (argument.type == Argument::workspace) {
      call.add(workspaces[argument.workspace_index]->address());
    } else if (argument.type == Argument::workspace_length || argument.type == Argument::info) {
      *cell = static_cast<uint64_t>(
          argument.type == Argument::info ? kUnsetInfo : workspaces[argument.workspace_index]->length);
      call.add(cell);
    } else {
      char* out = reinterpret_cast<char*>(cell);
      for (int m = 0; m < count; m += operand ? 1 : group_size) out = append(out, abi, members[m], argument);
      call.add(cell);
    }
  }
  uint64_t* const end = cells_ + routine.arguments.size() * width;
  if (returned == Return::through_last_argument) call.add(result);
  if (batched) {
    const auto size = static_cast<uint64_t>(group_size);
    end[0] = static_cast<uint64_t>(count / group_size);
    std::fill_n(end + width, width, abi.integer_bits == 64 ? size : size << 32 | size);
    (routine.cblas ? call.add(count / group_size) : call.add(end)).add(end + width);
  }
  // Fortran passes the length of each string after the other arguments.
  for (const int index : invocation.arguments) {
    if (!routine.is_c() && routine.arguments[index].type == Argument::flag) call.add(1);
  }
  std::copy(cells_, end, copies_);
}

int64_t ArgumentList::take_info(int argument, const Abi& abi) {
  const size_t cell = argument * kNarrowCell;
  const auto info = static_cast<int64_t>(cells_[cell]);
  // Only the integer itself is put back, so that overwritten() sees a write of the wrong width.
  memcpy(&cells_[cell], &copies_[cell], abi.integer_bits / 8);
  return info;
}

void ArgumentList::change_scalar(const CheckedCall& call, const Routine& routine, int argument,
                                 Number value) {
  const Format& format = routine.format;
  const uint64_t real = format.encode_quarters(value.re);
  const uint64_t imaginary = format.encode_quarters(value.im);
  const size_t cell = argument * kNarrowCell;
  if (format.bytes == 8) {
    change(argument, real);
    cells_[cell + 1] = copies_[cell + 1] = imaginary;
  } else if (homes_[argument] == cells_ + cell) {
    change(argument, imaginary << 32 | real);
  } else {
    change(argument, call.float_word(bit_cast<float>(static_cast<uint32_t>(real))));
  }
}

const char* ArgumentList::overwritten(const Routine& routine) const {
  const size_t width = cell_words(routine);
  const uint64_t* end = cells_ + routine.arguments.size() * width;
  if (same_bytes(cells_, copies_, routine.arguments.size() * width * sizeof(uint64_t))) return nullptr;
  const auto word = static_cast<size_t>(std::mismatch(cells_, end, copies_).first - cells_);
  return routine.arguments[word / width].name.c_str();
}

}  // namespace call
}  // namespace numport
