// A datatype beside a model of its type map.
#pragma once

enum { MOST_ELEMENTS = 400, TYPE_TEXT = 400 };

struct datatype {
  MPI_Datatype handle;
  int is_derived;
  int is_trial; /* only the model is made */
  int is_too_large;
  int elements, offsets[MOST_ELEMENTS], widths[MOST_ELEMENTS];
  int size, lb, ub, true_lb, true_ub, alignment;
  int has_markers;
  int has_open_bounds; /* the standard leaves them open, or libraries read it differently */
  char text[TYPE_TEXT];
};

static int extent_of(const struct datatype* t) { return t->ub - t->lb; }

static void describe_type(struct datatype* t, const char* format, ...) {
  const size_t used = strlen(t->text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(t->text + used, TYPE_TEXT - used, format, arguments);
  va_end(arguments);
}

static void add_element(struct datatype* t, int offset, int width) {
  t->is_too_large |= t->elements == MOST_ELEMENTS || abs(offset) > 1 << 20;
  if (t->is_too_large) return;
  t->true_lb = t->elements == 0 ? offset : lesser(t->true_lb, offset);
  t->true_ub = t->elements == 0 ? offset + width : greater(t->true_ub, offset + width);
  t->offsets[t->elements] = offset;
  t->widths[t->elements++] = width;
  t->size += width;
}

static struct datatype* predefined_type(MPI_Datatype handle, const char* name, int width) {
  struct datatype* t = (struct datatype*)scratch(sizeof(struct datatype));
  t->handle = handle;
  t->ub = t->alignment = width;
  add_element(t, 0, width);
  describe_type(t, "%s", name);
  return t;
}

static struct datatype* base_type(int base) {
  if (base == BASE_CHAR) return predefined_type(MPI_SIGNED_CHAR, "char", 1);
  if (base == BASE_SHORT) return predefined_type(MPI_SHORT, "short", 2);
  return base == BASE_LONG ? predefined_type(MPI_INT64_T, "int64_t", 8) : predefined_type(MPI_INT, "int", 4);
}

static struct datatype* derived_from(const struct datatype* old) {
  struct datatype* t = (struct datatype*)scratch(sizeof(struct datatype));
  t->is_derived = t->alignment = 1;
  t->is_trial = old->is_trial;
  t->is_too_large = old->is_too_large;
  return t;
}

/* Adds `length` items of `old`, one after another from `offset`. */
static void add_items(struct datatype* t, const struct datatype* old, int offset, int length) {
  t->has_open_bounds |= old->elements == 0;
  for (int item = 0; item < length && old->elements > 0 && !t->is_too_large; item++) {
    const int start = offset + item * extent_of(old);
    t->lb = t->elements == 0 ? start + old->lb : lesser(t->lb, start + old->lb);
    t->ub = t->elements == 0 ? start + old->ub : greater(t->ub, start + old->ub);
    t->has_markers |= old->has_markers;
    t->alignment = greater(t->alignment, old->alignment);
    /* The standard pads every type to its alignment, and some libraries only a struct. */
    t->has_open_bounds |= !old->has_markers && start % old->alignment != 0;
    for (int i = 0; i < old->elements; i++) add_element(t, start + old->offsets[i], old->widths[i]);
  }
}

static void free_type(struct datatype* t) {
  if (t->is_derived && !t->is_trial) MPI_Type_free(&t->handle);
  t->is_derived = 0;
}

/* A type must outlive the one that it was made from, so each constructor frees that. */
static struct datatype* finish_type(struct datatype* t, struct datatype* old) {
  describe_type(t, "%s)", old->text);
  t->has_open_bounds |= t->elements == 0;
  free_type(old);
  return t;
}

static struct datatype* with_bounds(struct datatype* old, int lb, int extent) {
  struct datatype* t = derived_from(old);
  add_items(t, old, 0, 1);
  describe_type(t, "resized(%d, %d, ", lb, extent);
  if (!t->is_trial) MPI_Type_create_resized(old->handle, lb, extent, &t->handle);
  finish_type(t, old);
  t->lb = lb;
  t->ub = lb + extent;
  t->has_markers = 1;
  t->has_open_bounds = 0;
  return t;
}

static struct datatype* with_known_bounds(struct datatype* t) {
  return t->has_open_bounds ? with_bounds(t, t->lb, extent_of(t)) : t;
}

static struct datatype* committed_type(struct datatype* t) {
  if (t->is_derived) MPI_Type_commit(&t->handle);
  return t;
}

/* Whether two elements of so many items share a byte. Such a type may be sent but not received. */
static int has_overlap(const struct datatype* t, int items) {
  const int span = t->true_ub - t->true_lb, extent = extent_of(t);
  const int tried = lesser(items, extent > 0 ? span / extent + 2 : 2);
  char* is_taken = (char*)scratch(span + (long)tried * extent);
  for (int item = 0; item < tried; item++) {
    for (int i = 0; i < t->elements; i++) {
      for (int byte = 0; byte < t->widths[i]; byte++) {
        if (is_taken[item * extent + t->offsets[i] - t->true_lb + byte]++) return 1;
      }
    }
  }
  return 0;
}
