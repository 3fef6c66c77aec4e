// Checks sums that round.
#pragma once

/* An integer that fills the mantissa, so that the sum of a few is exact in 64 bits. */
static int64_t term_of(int member, int index) {
  const int digits = given.type == OF_FLOAT ? 24 : 53;
  return (int64_t)mix_bits(((uint64_t)given.seed * MOST_RANKS + (uint64_t)member) << 24 ^ (uint64_t)index) >>
         (63 - digits);
}

static double real_at(const void* array, int index) {
  return given.type == OF_FLOAT ? ((const float*)array)[index] : ((const double*)array)[index];
}

static void* terms_of_rank(int length) {
  void* array = guarded("sendbuf", (given.type == OF_FLOAT ? 4L : 8L) * length);
  for (int i = 0; i < length; i++) {
    if (given.type == OF_FLOAT) ((float*)array)[i] = (float)term_of(rank, i);
    if (given.type == OF_DOUBLE) ((double*)array)[i] = (double)term_of(rank, i);
  }
  return array;
}

/* Each of the additions, in whatever order, errs by at most half an ulp of the sum of magnitudes. */
static void expect_sums(const void* sums, int first, int length, int terms) {
  for (int i = 0; i < length; i++) {
    int64_t sum = 0, magnitude = 0;
    for (int member = 0; member < terms; member++)
      sum += term_of(member, first + i), magnitude += llabs(term_of(member, first + i));
    const double got = real_at(sums, i),
                 bound = ldexp((double)magnitude * terms, given.type == OF_FLOAT ? -24 : -53);
    if (fabs(got) < 4e18 && (double)llabs((int64_t)got - sum) <= bound) continue;
    complain("value", "element %d is %.17g, not %lld within %.2g", i, got, (long long)sum, bound);
    return;
  }
}

static int length_of_sums(void) { return given.count + given.bytes / 8; }

/* The standard requires identical results on all ranks. */
static void check_rounded_allreduce(void) {
  const int length = length_of_sums();
  void *sums = terms_of_rank(length), *of_neighbour = terms_of_rank(length);
  ROUTINE(given.in_place ? MPI_IN_PLACE : terms_of_rank(length), sums, length, type_given(), MPI_SUM, world);
  complete_routine();
  expect_sums(sums, 0, length, given.ranks);
  MPI_Sendrecv(sums, length, type_given(), next_rank(), 5, of_neighbour, length, type_given(),
               previous_rank(), 5, world, MPI_STATUS_IGNORE);
  for (int i = 0; i < length; i++) {
    if (real_at(sums, i) == real_at(of_neighbour, i)) continue;
    complain("ranks-differ", "element %d is %a here and %a on rank %d", i, real_at(sums, i),
             real_at(of_neighbour, i), previous_rank());
    return;
  }
}

static void check_rounded_reduce(void) {
  const int length = length_of_sums(), root = given.root % given.ranks;
  void* sums = terms_of_rank(length);
  ROUTINE(terms_of_rank(length), sums, length, type_given(), MPI_SUM, root, world);
  complete_routine();
  if (rank == root) expect_sums(sums, 0, length, given.ranks);
}

static void check_rounded_scan(void) {
  void* sums = terms_of_rank(length_of_sums());
  ROUTINE(terms_of_rank(length_of_sums()), sums, length_of_sums(), type_given(), MPI_SUM, world);
  complete_routine();
  expect_sums(sums, 0, length_of_sums(), rank + 1);
}

static void check_rounded_reduce_scatter(void) {
  const int length = length_of_sums();
  void* sums = terms_of_rank(length);
  ROUTINE(terms_of_rank(length * given.ranks), sums, length, type_given(), MPI_SUM, world);
  complete_routine();
  expect_sums(sums, rank * length, length, given.ranks);
}
