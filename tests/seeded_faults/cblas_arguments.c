#include "cblas_arguments.h"

#include <stdint.h>
#include <string.h>

enum { cblas_transpose = 112 };

static char letter_of(int constant) {
  static const char* const letters[] = {"RC", "NTC", "UL", "NU", "LR"};
  const int kind = constant / 10 - 10;
  const int place = constant % 10 - 1;
  if (kind < 0 || kind > 4 || place < 0 || place >= (int)strlen(letters[kind])) return '?';
  return letters[kind][place];
}

static bool is_real_scalar(const struct routine* routine, int argument) {
  return routine->arguments[argument].role == scalar && !is_complex_scalar(routine, argument);
}

struct call read_cblas(const struct routine* routine, const struct cblas_arguments* passed,
                       struct cblas_values* values) {
  struct call call = {routine, {NULL}};
  memcpy(values->reals, passed->reals, sizeof values->reals);
  for (int i = 0, word = 0, real = 0; i < routine->count; ++i) {
    if (is_real_scalar(routine, i)) {
      call.arguments[i] = &values->reals[real++];
      continue;
    }
    const enum role role = routine->arguments[i].role;
    call.arguments[i] = passed->words[word++];
    values->integers[i] = (int)(intptr_t)call.arguments[i];
    values->letters[i] = letter_of(values->integers[i]);
    if (role == flag) call.arguments[i] = &values->letters[i];
    if (role == size || role == band_width || role == stride) call.arguments[i] = &values->integers[i];
  }
  return call;
}

void write_cblas(const struct call* received, const struct call* changed, struct cblas_arguments* passed) {
  const struct routine* routine = received->routine;
  for (int i = 0, word = 0, real = 0; i < routine->count; ++i) {
    const bool is_real = is_real_scalar(routine, i);
    const int place = is_real ? real++ : word++;
    const enum role role = routine->arguments[i].role;
    if (changed->arguments[i] == received->arguments[i]) continue;
    if (is_real) {
      memcpy(&passed->reals[place], changed->arguments[i], sizeof(double));
    } else if (role == scalar || role == operand) {
      passed->words[place] = changed->arguments[i];
    } else {
      /* The only flag that a fault changes is a conjugate transpose. */
      passed->words[place] = (void*)(intptr_t)(role == flag ? cblas_transpose : integer_at(changed, i));
    }
  }
}
