/* Draws faults like those of real kernels. Nothing here knows which cases numport runs. */
#include <string.h>

#include "fault.h"
#include "random.h"

struct draw {
  uint64_t state;
  struct fault fault;
};

static int between(struct draw* draw, int low, int high) { return random_between(&draw->state, low, high); }

static bool one_in(struct draw* draw, int chances) { return between(draw, 1, chances) == 1; }

static const char* word_of(const struct draw* draw, int argument) {
  return draw->fault.routine.arguments[argument].word;
}

static bool is_free(const struct fault* fault, int argument) {
  for (int i = 0; i < fault->condition_count; ++i) {
    if (fault->conditions[i].argument == argument) return false;
  }
  return true;
}

/* An argument with this role that has no condition yet, or -1. */
static int pick(struct draw* draw, enum role role) {
  int found[most_arguments];
  int count = 0;
  for (int i = 0; i < draw->fault.routine.count; ++i) {
    if (draw->fault.routine.arguments[i].role == role && is_free(&draw->fault, i)) found[count++] = i;
  }
  return count == 0 ? -1 : found[between(draw, 0, count - 1)];
}

static void require(struct draw* draw, enum test test, int argument, int a, int b) {
  draw->fault.conditions[draw->fault.condition_count++] = (struct condition){test, argument, a, b};
}

static bool cause(struct draw* draw, enum effect effect, int argument, int amount) {
  draw->fault.effect = effect;
  draw->fault.argument = argument;
  draw->fault.amount = amount;
  return argument >= 0;
}

/* Loops are unrolled up to 32 times, and 64 in level 1. Half the tails go wrong only after a full step. */
static int require_tail(struct draw* draw, int argument) {
  const int unroll = one_in(draw, 6) ? 6 << between(draw, 0, 2)
                                     : 1 << between(draw, 1, draw->fault.routine.level == 1 ? 6 : 5);
  const int remainder = between(draw, 1, unroll - 1);
  require(draw, has_remainder, argument, unroll, remainder);
  if (one_in(draw, 2)) require(draw, is_above, argument, unroll, 0);
  return remainder;
}

static char require_letter(struct draw* draw, int argument, int first) {
  const char* letters = letters_of(&draw->fault.routine, argument);
  const char letter = letters[between(draw, first, (int)strlen(letters) - 1)];
  require(draw, has_letter, argument, letter, 0);
  return letter;
}

static enum test require_stride(struct draw* draw, int argument) {
  const char storage = word_of(draw, argument)[0];
  const enum test tests[] = {is_tight, is_loose, has_increment, is_backward};
  const enum test test = tests[between(draw, 0, storage == 'M' ? 1 : storage == 'F' ? 2 : 3)];
  require(draw, test, argument, test == has_increment ? between(draw, 2, 4) : 0, 0);
  return test;
}

static void require_class(struct draw* draw, int argument, enum scalar_class first) {
  const bool complex = is_complex_scalar(&draw->fault.routine, argument);
  require(draw, has_class, argument, between(draw, (int)first, complex ? not_real : above_one), 0);
}

/* A kernel serves only some flags, strides and scalars. With alpha = 0 none runs, and scal by 1 does nothing.
 */
static void confine(struct draw* draw, int most) {
  const enum role roles[] = {flag, flag, stride, scalar};
  for (int wanted = between(draw, 0, most); wanted > 0; --wanted) {
    const enum role role = roles[between(draw, 0, 3)];
    const int argument = pick(draw, role);
    if (argument < 0) continue;
    if (role == flag) require_letter(draw, argument, 0);
    if (role == stride) require_stride(draw, argument);
    if (role != scalar) continue;
    const bool scales = strstr(draw->fault.routine.name, "scal") != NULL;
    require_class(draw, argument, scales ? minus_one : word_of(draw, argument)[0] == 'a' ? one : zero);
  }
}

/* Some are in the corner where two tails meet. */
static bool draw_tail(struct draw* draw) {
  const int argument = pick(draw, size);
  const int remainder = require_tail(draw, argument);
  const int across = pick(draw, size);
  if (across >= 0 && one_in(draw, 4)) require(draw, has_remainder, across, 4, between(draw, 1, 3));
  return cause(draw, loses_end, argument, one_in(draw, 2) ? 1 : remainder);
}

static bool draw_transpose(struct draw* draw) {
  const int argument = pick(draw, flag);
  if (argument < 0 || strchr("tT", word_of(draw, argument)[0]) == NULL) return false;
  const bool conjugates = require_letter(draw, argument, 1) == 'C' && word_of(draw, argument)[1] != 'C';
  return conjugates ? cause(draw, ignores_conjugate, argument, 0)
                    : cause(draw, loses_end, pick(draw, size), 1);
}

static bool draw_stride(struct draw* draw) {
  const int argument = pick(draw, stride);
  if (argument < 0) return false;
  if (require_stride(draw, argument) == is_tight) return cause(draw, loses_end, pick(draw, size), 1);
  return cause(draw, ignores_stride, argument, 0);
}

static bool draw_scalar(struct draw* draw) {
  const int argument = pick(draw, scalar);
  if (argument >= 0) require_class(draw, argument, zero);
  return cause(draw, mistakes_scalar, argument, 0);
}

/* Blocks are 4, 5, 6 or 7 times a power of two: from 32 to 448, in level 1 from 256 to 14,336, and in LAPACK
 * up to 224. */
static bool draw_block(struct draw* draw) {
  const int argument = pick(draw, size);
  const int shift = draw->fault.routine.level == 1
                        ? between(draw, 6, 11)
                        : between(draw, 3, draw->fault.routine.level == lapack_level ? 5 : 6);
  const int block = between(draw, 4, 7) << shift;
  const int edge = between(draw, 0, 2);
  if (edge < 2) require(draw, has_remainder, argument, block, edge);
  if (edge > 0) require(draw, is_above, argument, block, 0);
  return cause(draw, loses_end, argument, edge == 0 ? block : 1);
}

static bool draw_over_read(struct draw* draw) {
  require_tail(draw, pick(draw, size));
  const int elements = between(draw, 1, 4);
  const bool before = one_in(draw, 4);
  return cause(draw, reads_outside, pick(draw, operand), before ? -elements : elements);
}

static bool draw_over_write(struct draw* draw) {
  return draw_over_read(draw) && is_output(&draw->fault.routine.arguments[draw->fault.argument]) &&
         cause(draw, writes_outside, draw->fault.argument, draw->fault.amount);
}

static bool draw_partition(struct draw* draw) {
  const int argument = pick(draw, size);
  const int elements = 1 << between(draw, 11, draw->fault.routine.level == 3 ? 13 : 15);
  require(draw, is_threaded, argument, elements, one_in(draw, 2) ? 0 : between(draw, 2, 8));
  return cause(draw, one_in(draw, 2) ? loses_remainder : loses_last_part, argument, 0);
}

/* Double becomes single, and single becomes bfloat16 or TensorFloat-32. */
static bool draw_narrow(struct draw* draw) {
  if (one_in(draw, 2)) require_tail(draw, pick(draw, size));
  const int argument = pick(draw, operand);
  const int bits = real_bytes(&draw->fault.routine) == 8 ? 24 : one_in(draw, 2) ? 8 : 11;
  return !is_output(&draw->fault.routine.arguments[argument]) && cause(draw, narrows, argument, bits);
}

static bool draw_register(struct draw* draw) {
  if (one_in(draw, 2)) require_tail(draw, pick(draw, size));
  return cause(draw, clobbers_register, 0, between(draw, 0, clobberable_registers - 1));
}

/* The code that splits a problem into blocks or among threads has fewer special paths than a kernel. */
static const struct {
  const char* name;
  bool (*draw)(struct draw*); /* fails for a routine that cannot have the fault */
  int most_confinements;
} kinds[] = {{"tail", draw_tail, 2},
             {"transpose", draw_transpose, 2},
             {"stride", draw_stride, 2},
             {"scalar", draw_scalar, 2},
             {"block", draw_block, 1},
             {"over-read", draw_over_read, 2},
             {"over-write", draw_over_write, 2},
             {"partition", draw_partition, 1},
             {"narrow", draw_narrow, 2},
             {"register", draw_register, 2}};
enum { kind_count = sizeof kinds / sizeof *kinds };

/* CBLAS has paths of its own only before the kernels. LAPACK has no scalars, and no assembly. */
static int kind_in_turn(int number) {
  static const int of_cblas[] = {0, 1, 2, 3, 6};
  static const int of_lapack[] = {0, 1, 2, 4, 5, 6, 8};
  switch (chosen_interface()) {
    case cblas: return of_cblas[number % (int)(sizeof of_cblas / sizeof(int))];
    case lapack: return of_lapack[number % (int)(sizeof of_lapack / sizeof(int))];
    default: return number % kind_count;
  }
}

static int any_routine(struct draw* draw) {
  return chosen_interface() == lapack ? between(draw, routine_sgetrf, routine_count - 1)
                                      : between(draw, 0, routine_sgetrf - 1);
}

static bool draw_in(struct draw* draw, int kind, int routine) {
  draw->fault = (struct fault){.kind = kinds[kind].name,
                               .routine_number = routine,
                               .routine = routine_numbered(routine, chosen_interface())};
  if (draw->fault.routine.count == 0 || !kinds[kind].draw(draw)) return false;
  confine(draw, kinds[kind].most_confinements);
  return true;
}

struct fault draw_fault(uint64_t seed, int number) {
  struct draw draw = {.state = (seed << 32) + (uint64_t)number};
  while (!draw_in(&draw, kind_in_turn(number), any_routine(&draw))) continue;
  return draw.fault;
}

static bool implies(const struct condition* given, const struct condition* c) {
  if (given->test == is_threaded && c->test == is_threaded)
    return given->a >= c->a && (c->b == 0 || c->b == given->b);
  if (given->argument != c->argument) return false;
  switch (c->test) {
    case has_remainder: return given->test == c->test && given->a % c->a == 0 && given->b % c->a == c->b;
    case is_above:
      return given->test == is_above
                 ? given->a >= c->a
                 : given->test == has_remainder && (given->b > 0 ? given->b : given->a) > c->a;
    case is_loose: return given->test == is_loose || given->test == has_increment;
    case has_class:
      return given->test == c->test && (given->a == c->a || (given->a == imaginary && c->a == not_real));
    default: return given->test == c->test && given->a == c->a;
  }
}

static bool is_within(const struct fault* inner, const struct fault* outer) {
  for (int o = 0; o < outer->condition_count; ++o) {
    bool is_implied = false;
    for (int i = 0; i < inner->condition_count; ++i)
      is_implied |= implies(&inner->conditions[i], &outer->conditions[o]);
    if (!is_implied) return false;
  }
  return true;
}

void draw_pair(uint64_t seed, int number, struct fault pair[2]) {
  struct draw draw = {.state = ~((seed << 32) + (uint64_t)number)};
  for (;;) {
    const int routine = any_routine(&draw);
    if (!draw_in(&draw, number % kind_count, routine)) continue;
    pair[0] = draw.fault;
    if (!draw_in(&draw, number / kind_count % kind_count, routine)) continue;
    pair[1] = draw.fault;
    if (!is_within(&pair[1], &pair[0])) return;
  }
}
