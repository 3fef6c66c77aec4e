/* list-seeded-faults SEED COUNT prints a line for each fault, with tabs between its number, its routine,
   netlib's tester for that routine, its kind, and what it does when. With a third argument the lines
   are of pairs, and have the last two columns for each fault. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fault.h"

static void print_argument(const struct fault* fault, int argument) {
  const char letter = fault->routine.arguments[argument].word[0];
  switch (fault->routine.arguments[argument].role) {
    case flag:
      printf("%s", letter == 'y'   ? "layout"
                   : letter == 's' ? "side"
                   : letter == 'u' ? "uplo"
                   : letter == 'd' ? "diag"
                   : letter == 't' ? "trans"
                                   : "transb");
      break;
    case size: putchar(letter); break;
    case scalar: printf("%s", letter == 'a' ? "alpha" : "beta"); break;
    default:
      printf("%s (argument %d)",
             fault->routine.arguments[argument].role == stride ? "the stride" : "the operand", argument + 1);
  }
}

static void print_condition(const struct fault* fault, const struct condition* c) {
  static const char* const classes[] = {"0", "1", "-1", "a fraction", "beyond 1", "imaginary", "not real"};
  if (c->test != is_threaded) print_argument(fault, c->argument);
  switch (c->test) {
    case has_remainder: printf(" %% %d is %d", c->a, c->b); break;
    case is_above: printf(" > %d", c->a); break;
    case has_letter: printf(" is %c", c->a); break;
    case is_tight: printf(" is tight"); break;
    case is_loose: printf(" is not tight"); break;
    case is_backward: printf(" is negative"); break;
    case has_increment: printf(" is %d", c->a); break;
    case has_class: printf(" is %s", classes[c->a]); break;
    case is_threaded:
      printf("%d%s threads have %d elements", c->b == 0 ? 2 : c->b, c->b == 0 ? " or more" : "", c->a);
      break;
  }
}

static void print_effect(const struct fault* fault) {
  const char* side = fault->amount < 0 ? "before" : "past";
  switch (fault->effect) {
    case loses_end: printf("loses the last %d of ", fault->amount); break;
    case loses_remainder: printf("loses the threads' remainder of "); break;
    case loses_last_part: printf("loses the last thread's part of "); break;
    case ignores_conjugate: printf("does not conjugate for "); break;
    case ignores_stride: printf("ignores "); break;
    case mistakes_scalar: printf("mistakes "); break;
    case reads_outside: printf("reads %d %s ", abs(fault->amount), side); break;
    case writes_outside: printf("writes %d %s ", abs(fault->amount), side); break;
    case narrows: printf("keeps %d bits of ", fault->amount); break;
    case clobbers_register: printf("changes a callee-saved register"); return;
  }
  print_argument(fault, fault->argument);
}

static void print_fault(const struct fault* fault) {
  printf("\t%s\t", fault->kind);
  print_effect(fault);
  for (int i = 0; i < fault->condition_count; ++i) {
    printf(i == 0 ? " when " : ", ");
    print_condition(fault, &fault->conditions[i]);
  }
}

/* For LAPACK, the program and the path that it takes from its input. */
static void print_tester(const struct routine* routine) {
  const char* stem = routine->name + 1;
  if (routine->interface == fortran) {
    printf("xblat%d%c", routine->level, routine->precision);
  } else if (routine->interface == cblas) {
    printf("x%ccblat%d", routine->precision, routine->level);
  } else if (strstr(stem, "ev") != NULL) {
    printf("xeigtst%c", routine->precision);
  } else {
    printf("xlintst%c:%.2s", routine->precision, strchr(stem, 'q') != NULL ? stem + 2 : stem);
  }
}

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) {
    fputs("usage: list-seeded-faults SEED COUNT [pairs]\n", stderr);
    return 2;
  }
  const uint64_t seed = strtoull(argv[1], NULL, 10);
  for (int number = 0; number < atoi(argv[2]); ++number) {
    struct fault pair[2] = {draw_fault(seed, number)};
    if (argc == 4) draw_pair(seed, number, pair);
    printf("%d\t%s%s\t", number, pair[0].routine.interface == cblas ? "cblas_" : "", pair[0].routine.name);
    print_tester(&pair[0].routine);
    for (int i = 0; i < argc - 2; ++i) print_fault(&pair[i]);
    putchar('\n');
  }
  return 0;
}
