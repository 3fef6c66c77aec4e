// Gives an output oracle its dense operands, as oracles/dense_inputs.cpp and dense_outputs.cpp do.
#include "info.c"

#include "probe/oracles/embedded/outputs.h"

/* `index` locates position p of line l, and is negative for an element that is not stored. */
struct storage {
  const char* name;
  int size, is_integer, parts, row_major, is_input, is_result;
  long lines, length, below, above;
  long (*index)(long p, long l);
};

struct oracle_setup {
  struct storage storage[OPERANDS];
  const struct oracle_setting* settings;
  long setting_count;
  int digits;
  double underflow;
};

static inline struct matrix blank(struct oracle_case* c, const struct storage* s) {
  return new_matrix(c, s->row_major ? s->lines : s->length, s->row_major ? s->length : s->lines);
}

static inline dcomplex* element(const struct storage* s, struct matrix m, long p, long l) {
  return s->row_major ? &AT(m, l, p) : &AT(m, p, l);
}

static inline void read_dense(const struct storage* s, const char* at, struct matrix m) {
  for (long l = 0; l < s->lines; l++)
    for (long p = 0; p < s->length; p++) {
      const long index = s->index(p, l) * s->parts;
      if (index < 0) continue;
      *element(s, m, p, l) = number_of(number_at(at, index, s->size, s->is_integer),
                                       s->parts == 2 ? number_at(at, index + 1, s->size, 0) : 0);
    }
}

/* The inputs are all zeros. */
static inline struct oracle_case new_case(const struct oracle_setup* setup, struct oracle_operand* operands) {
  struct oracle_case c = {operands,
                          OPERANDS,
                          setup->settings,
                          setup->setting_count,
                          setup->digits,
                          setup->underflow,
                          0,
                          ALL_RIGHT,
                          0,
                          "",
                          0,
                          {0},
                          0,
                          {0}};
  for (int n = 0; n < OPERANDS; n++) {
    const struct storage* s = &setup->storage[n];
    const struct matrix values = s->is_input ? blank(&c, s) : new_matrix(&c, 0, 0);
    operands[n] = (struct oracle_operand){
        s->name, s->is_integer ? 0 : s->parts, s->below, s->above, s->is_result, values, values};
  }
  return c;
}

static inline void read_inputs(const struct oracle_setup* setup, char** at, struct oracle_case* c) {
  for (int n = 0; n < OPERANDS; n++)
    if (setup->storage[n].is_input) read_dense(&setup->storage[n], at[n], c->operands[n].before);
}

static inline int oracle_rejects(void (*judge)(struct oracle_case*), const struct oracle_setup* setup,
                                 char** at, struct oracle_case* c) {
  for (int n = 0; n < OPERANDS; n++) {
    if (!setup->storage[n].is_result) continue;
    c->operands[n].after = blank(c, &setup->storage[n]);
    read_dense(&setup->storage[n], at[n], c->operands[n].after);
  }
  c->info = last_info;
  judge(c);
  if (c->verdict != ALL_RIGHT) puts(c->message);
  free_temporaries(c);
  return c->verdict != ALL_RIGHT;
}

/* These tables have an entry for each of `count` stored numbers, but for those of a unit diagonal. */
static inline const struct input* input_table(const struct storage* s, struct matrix m, int is_unit,
                                              long count) {
  struct input *table = malloc(count * sizeof *table + 1), *next = table;
  for (long l = 0; l < s->lines; l++)
    for (long p = 0; p < s->length; p++)
      for (int part = 0; part < s->parts && s->index(p, l) >= 0 && !(is_unit && p == l); part++)
        *next++ = (struct input){s->index(p, l) * s->parts + part, (part ? im : re)(*element(s, m, p, l))};
  return table;
}

static inline const struct output* output_table(const struct storage* s, int is_unit, long count) {
  struct output *table = malloc(count * sizeof *table + 1), *next = table;
  for (long l = 0; l < s->lines; l++)
    for (long p = 0; p < s->length; p++)
      for (int part = 0; part < s->parts && s->index(p, l) >= 0 && !(is_unit && p == l); part++)
        *next++ = (struct output){s->index(p, l) * s->parts + part, 0, INFINITY, NAN_OK | INF_OK, 0};
  return table;
}
