// Checks that atomic calls from all ranks act as if they came one after another.
#pragma once

struct number {
  union {
    int as_int;
    int64_t as_long;
    short as_short;
    unsigned char as_unsigned_char;
    float as_float;
    double as_double;
  } u;
};

static MPI_Datatype type_given(void) {
  const MPI_Datatype handles[] = {MPI_INT, MPI_INT64_T, MPI_SHORT, MPI_UNSIGNED_CHAR, MPI_FLOAT, MPI_DOUBLE};
  return handles[given.type];
}

/* The bytes beyond the value must survive. */
static struct number number_of(int value) {
  struct number n;
  memset(&n, 0x5A, sizeof n);
  if (given.type == OF_INT) n.u.as_int = value;
  if (given.type == OF_LONG) n.u.as_long = value;
  if (given.type == OF_SHORT) n.u.as_short = (short)value;
  if (given.type == OF_UNSIGNED_CHAR) n.u.as_unsigned_char = (unsigned char)value;
  if (given.type == OF_FLOAT) n.u.as_float = (float)value;
  if (given.type == OF_DOUBLE) n.u.as_double = value;
  return n;
}

/* -1000 for anything that no call should produce. */
static int value_in(struct number n) {
  for (int value = given.type == OF_UNSIGNED_CHAR ? 0 : -128; value < 256; value++) {
    if (number_of(value).u.as_long == n.u.as_long) return value;
  }
  return -1000;
}

static int operand_of(int member) {
  const int sign = given.type != OF_UNSIGNED_CHAR && member % 2 ? -1 : 1;
  if (given.op == OP_PROD) return member < 4 ? 2 * sign : 1;
  return given.op == OP_SUM ? 1 + member % 2 : sign * (member + 4);
}

static int after_operation(int old, int member, int compares) {
  const int operand = operand_of(member);
  if (compares) return old == 5 ? member + 10 : old;
  switch (given.op) {
    case OP_SUM: return old + operand;
    case OP_PROD: return old * operand;
    case OP_MAX: return greater(old, operand);
    case OP_MIN: return lesser(old, operand);
    case OP_REPLACE: return operand;
    default: return old;
  }
}

/* Each value that is written, and the first, must be fetched once or be the last. */
static void expect_serial(const int* fetched, int last, int compares) {
  int is_used[MOST_RANKS + 1] = {0};
  for (int writer = -1; writer < given.ranks; writer++) {
    const int value = writer < 0 ? 5 : after_operation(fetched[writer], writer, compares);
    int reader = 0;
    while (reader <= given.ranks &&
           (is_used[reader] || (reader < given.ranks ? fetched[reader] : last) != value))
      reader++;
    if (reader > given.ranks) {
      complain("value", "the value %d is lost: it is neither fetched nor left in the window, which holds %d",
               value, last);
      return;
    }
    is_used[reader] = 1;
  }
}

static void run_atomics(int compares) {
  const int target = given.root % given.ranks;
  struct window w = make_window(3 * sizeof(struct number), sizeof(struct number));
  const MPI_Aint displacement = displacement_in(&w, target, sizeof(struct number));
  for (int turn = 0; turn < given.rounds; turn++) {
    struct number cells[3] = {number_of(1), number_of(5), number_of(2)}, result = number_of(99);
    const struct number operand = number_of(compares ? rank + 10 : operand_of(rank)), compared = number_of(5);
    int fetched[MOST_RANKS];
    copy_locally(&w, w.memory, cells);
    open_epoch(&w, target);
    if (compares)
      MPI_Compare_and_swap(&operand, &compared, &result, type_given(), target, displacement, w.handle);
    if (!compares)
      MPI_Fetch_and_op(&operand, &result, type_given(), target, displacement, op_given(), w.handle);
    close_epoch(&w, target);
    copy_locally(&w, cells, w.memory);
    const int own = value_in(result);
    MPI_Allgather(&own, 1, MPI_INT, fetched, 1, MPI_INT, world);
    if (value_in(cells[0]) != 1 || value_in(cells[2]) != 2) complain("write", "writes beside its element");
    if (rank == target) expect_serial(fetched, value_in(cells[1]), compares);
  }
  free_window(&w);
}

static void check_fetch_and_op(void) { run_atomics(0); }

static void check_compare_and_swap(void) { run_atomics(1); }
