#include "call.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static enum role role_of(char letter) {
  if (strchr("sudtTy", letter) != NULL) return flag;
  if (strchr("mnk", letter) != NULL) return size;
  if (strchr("lh", letter) != NULL) return band_width;
  if (strchr("ab", letter) != NULL) return scalar;
  if (letter == 'W') return workspace_length;
  return letter == '-' ? other : operand;
}

enum interface chosen_interface(void) {
  const char* name = getenv("SEEDED_INTERFACE");
  return name == NULL                  ? fortran
         : strcmp(name, "cblas") == 0  ? cblas
         : strcmp(name, "lapack") == 0 ? lapack
                                       : fortran;
}

struct routine routine_numbered(int number, enum interface interface) {
#define ROUTINE(type, name, precision, level, signature) {#name, signature, level, precision},
  static const struct {
    const char *name, *signature;
    int level;
    char precision;
  } table[] = {ROUTINES};
#undef ROUTINE
  struct routine routine = {.name = table[number].name,
                            .interface = interface,
                            .precision = table[number].precision,
                            .level = table[number].level};
  if ((routine.level == lapack_level) != (interface == lapack)) return routine;
  /* CBLAS gives the complex dot products other names. */
  if (interface == cblas && is_complex(&routine) && strstr(routine.name, "dot") != NULL) return routine;
  if (interface == cblas && routine.level > 1)
    routine.arguments[routine.count++] = (struct argument){flag, "y"};
  for (const char* word = table[number].signature; *word != '\0'; word += strspn(word, " ")) {
    routine.arguments[routine.count++] = (struct argument){role_of(*word), word};
    if (strchr("MVF", *word) != NULL) routine.arguments[routine.count++] = (struct argument){stride, word};
    word += strcspn(word, " ");
  }
  return routine;
}

bool is_output(const struct argument* argument) {
  return argument->word[strcspn(argument->word, " ") - 1] == '!';
}

bool is_complex_scalar(const struct routine* routine, int argument) {
  return is_complex(routine) && routine->arguments[argument].word[1] != 'R';
}

const char* letters_of(const struct routine* routine, int argument) {
  const char* word = routine->arguments[argument].word;
  if (word[0] == 'y') return "CR";
  if (word[0] == 's') return "LR";
  if (word[0] == 'u') return "UL";
  if (word[0] == 'd') return "NU";
  if (word[1] == 'T' || !is_complex(routine)) return "NT";
  return word[1] == 'C' ? "NC" : "NTC";
}

/* For real numbers C is another name for T. */
char letter_at(const struct call* call, int argument) {
  const int letter = toupper(*(unsigned char*)call->arguments[argument]);
  return (char)(letter == 'C' && !is_complex(call->routine) &&
                        call->routine->arguments[argument].word[0] != 'y'
                    ? 'T'
                    : letter);
}

double scalar_at(const struct call* call, int argument, int part) {
  if (part == 1 && !is_complex_scalar(call->routine, argument)) return 0;
  const void* value = call->arguments[argument];
  return real_bytes(call->routine) == 4 ? ((const float*)value)[part] : ((const double*)value)[part];
}

/* Of the flag or size with this word, or 0 if there is none. */
static int value_of(const struct call* call, char word) {
  for (int i = 0; i < call->routine->count; ++i) {
    const struct argument* argument = &call->routine->arguments[i];
    if (argument->word[0] == word) return argument->role == flag ? letter_at(call, i) : integer_at(call, i);
  }
  return 0;
}

static ptrdiff_t length_of(const struct call* call, char length) {
  switch (length) {
    case 'o': return value_of(call, value_of(call, 's') == 'L' ? 'm' : 'n');
    case 'w': return value_of(call, 'l') + value_of(call, 'h') + 1;
    case 'x': return value_of(call, value_of(call, 't') == 'N' ? 'n' : 'm');
    case 'y': return value_of(call, value_of(call, 't') == 'N' ? 'm' : 'n');
    default: return value_of(call, length);
  }
}

struct shape shape_at(const struct call* call, int argument) {
  const char* word = call->routine->arguments[argument].word;
  const ptrdiff_t element = element_bytes(call->routine);
  const ptrdiff_t n = value_of(call, 'n');
  if (word[0] == 'P') return (struct shape){n, n, 0, n * (n + 1) / 2 * element};
  const ptrdiff_t step = abs(integer_at(call, argument + 1));
  const ptrdiff_t first = length_of(call, word[1]);
  if (word[0] != 'M') return (struct shape){first, 1, 1, ((first - 1) * step + 1) * element};
  const ptrdiff_t second = length_of(call, word[2]);
  const bool by_rows = value_of(call, 'y') == 'R';
  const bool swapped =
      word[1] != 'w' && by_rows != (tolower(word[3]) == 't' && value_of(call, word[3]) != 'N');
  const ptrdiff_t rows = swapped ? second : first;
  /* A general band has a line for each row of the matrix. */
  const bool is_band_by_rows = word[1] == 'w' && by_rows && value_of(call, 'm') > 0;
  const ptrdiff_t columns = is_band_by_rows ? value_of(call, 'm') : swapped ? first : second;
  return (struct shape){word[1] == 'w' ? n : rows, columns, rows, ((columns - 1) * step + rows) * element};
}

bool has_work(const struct call* call) {
  for (int i = 0; i < call->routine->count; ++i) {
    const struct argument* argument = &call->routine->arguments[i];
    if (argument->role == flag && strchr(letters_of(call->routine, i), letter_at(call, i)) == NULL)
      return false;
    if (argument->role == size && integer_at(call, i) <= 0) return false;
    if (argument->role == band_width && integer_at(call, i) < 0) return false;
    if (argument->role == workspace_length && integer_at(call, i) < 0) return false;
    if (argument->role != stride) continue;
    const int step = argument->word[0] == 'V' ? abs(integer_at(call, i)) : integer_at(call, i);
    if (step < shape_at(call, i - 1).tight) return false;
  }
  return true;
}
