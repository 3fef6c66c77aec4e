// Checks the types that stand for Fortran's kinds.
#pragma once

/* Each is as wide as its digits need, and sums as a predefined type does. */
static void expect_kind(MPI_Datatype kind, int width, int is_real) {
  union {
    int32_t narrow;
    int64_t wide;
    float single;
    double full;
  } term, sum;
  int size = -1;
  MPI_Type_size(kind, &size);
  expect_number("the size", size, width);
  if (size != width) return;
  memset(&sum, 0, sizeof sum);
  if (!is_real && width == 4) term.narrow = rank + 1;
  if (!is_real && width == 8) term.wide = rank + 1;
  if (is_real && width == 4) term.single = (float)(rank + 1);
  if (is_real && width == 8) term.full = rank + 1;
  MPI_Allreduce(&term, &sum, 1, kind, MPI_SUM, world);
  const long whole = width == 4 ? sum.narrow : sum.wide, real = (long)(width == 4 ? sum.single : sum.full);
  expect_number("value", is_real ? real : whole, given.ranks * (given.ranks + 1L) / 2);
}

static void check_integer_kinds(void) {
  MPI_Datatype kind;
  MPI_Type_create_f90_integer(9, &kind);
  expect_kind(kind, 4, 0);
  MPI_Type_create_f90_integer(18, &kind);
  expect_kind(kind, 8, 0);
}

static void check_real_kinds(void) {
  MPI_Datatype kind;
  MPI_Type_create_f90_real(6, MPI_UNDEFINED, &kind);
  expect_kind(kind, 4, 1);
  MPI_Type_create_f90_real(MPI_UNDEFINED, 300, &kind);
  expect_kind(kind, 8, 1);
}

static void check_kinds_by_size(void) {
  for (int i = 0; i < 4; i++) {
    MPI_Datatype kind;
    MPI_Type_match_size(i % 2 ? MPI_TYPECLASS_REAL : MPI_TYPECLASS_INTEGER, 4 << i / 2, &kind);
    expect_kind(kind, 4 << i / 2, i % 2);
  }
}
