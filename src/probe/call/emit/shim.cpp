#include "probe/call/emit/shim.h"

#include "probe/arch/machine.h"
#include "probe/call/emit/embedded/registers.c.inc"
#include "probe/core/c_text.h"
#include "protocol/text.h"

namespace numport {
namespace call {
namespace {

std::string slot(const std::string& name, uint64_t mask) {
  return "{" + c_string(name) + printed(", 0x%llx}", static_cast<unsigned long long>(mask));
}

}  // namespace

Harness shim_harness(int stack_arguments, Scratch scratch, bool flags) {
  const arch::Shim shim = arch::shim();
  std::vector<std::string> slots;
  for (const arch::RegisterRun& run : arch::convention().saved) {
    for (int i = 0; i < run.count * run.words_each; ++i) {
      slots.push_back(
          slot(run.first < 0 ? run.prefix : run.prefix + std::to_string(run.first + i / run.words_each),
               run.mask));
    }
  }
  slots.push_back(slot("the floating-point control", shim.control_mask));
  slots.push_back(slot("the invalid, divide-by-zero and overflow flags", flags ? shim.flags_mask : 0));
  for (int word = 0; word < arch::Shim::kStackWords; ++word)
    slots.push_back(slot("stack word " + std::to_string(word), ~0ULL));
  const std::vector<std::string>& modes = arch::convention().modes;
  if (!modes.empty()) slots.push_back(slot("the use of " + join(modes, " and "), ~0ULL));

  std::string assembly;
  for (const std::string& line :
       split(printed(".set ARGUMENTS, %d\n.set POISON, %d\n", 8 * stack_arguments,
                     scratch == Scratch::whatever ? POISON_NONE : static_cast<int>(arch::poison_level())) +
                 shim.assembly,
             '\n')) {
    const std::string literal = c_string(line);
    assembly += "  " + literal.substr(0, literal.size() - 1) + "\\n\"\n";
  }
  Harness harness;
  harness.what = "through a shim that watches the caller's registers";
  harness.declarations =
      "\n#include <sys/auxv.h>\n\n#define SLOTS " + std::to_string(slots.size()) +
      "\nstatic const struct { const char *name; uint64_t mask; } slots[SLOTS] = {\n  " +
      join(slots, ",\n  ") +
      "};\n\n/* The shim keeps the caller's registers in `own`, and calls `target` with `before` in them. "
      "*/\n"
      "struct { void *target, *return_address; uint64_t own[95], has_modes, before[96], after[96], fill[4]; "
      "} "
      "shim_data\n"
      "    __attribute__((aligned(16), visibility(\"hidden\")));\nvoid shim(void);\n__asm__(\n" +
      assembly + ");\n" + embedded::registers_c;
  harness.body = (modes.empty() ? "" : printed("  shim_data.has_modes = %s;\n", shim.has_modes)) +
                 printed("  for (int i = 0; i < 4; i++) shim_data.fill[i] = 0x%llxULL;\n",
                         static_cast<unsigned long long>(scratch_bits(scratch))) +
                 "  load();\n  shim_data.target = routine, routine = shim;\n"
                 "  for (int i = 0; i < SLOTS; i++) shim_data.before[i] = 0x0123456789ABCDEFULL * (i + 3);\n"
                 "  wrong = run(problems[0], place(problems[0]));\n  compare_registers();\n";
  return harness;
}

}  // namespace call
}  // namespace numport
