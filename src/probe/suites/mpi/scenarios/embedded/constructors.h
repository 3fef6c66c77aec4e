// Draws nested datatypes from every constructor.
#pragma once

enum { MOST_BLOCKS = 8 };

static int draw_length(int corner) {
  return corner == EMPTY_BLOCKS && draw_between(0, 2) == 0 ? 0 : draw_between(1, given.width);
}

/* From the start of a block to the start of the next, in items. */
static int draw_step(int length, int corner) {
  return corner == OVERLAPPING_BLOCKS ? draw_between(0, length) : length + draw_between(0, 2);
}

static int draw_padding(const struct datatype* old, int corner) {
  if (corner == OVERLAPPING_BLOCKS) return 0;
  return corner == ODD_BYTES ? draw_between(0, 7) : draw_between(0, 1) * old->alignment;
}

static struct datatype* draw_contiguous(struct datatype* old, int corner) {
  struct datatype* t = derived_from(old);
  const int length = draw_length(corner);
  add_items(t, old, 0, length);
  describe_type(t, "contiguous(%d, ", length);
  if (!t->is_trial) MPI_Type_contiguous(length, old->handle, &t->handle);
  return finish_type(t, old);
}

static struct datatype* draw_vector(struct datatype* old, int corner, int in_bytes) {
  struct datatype* t = derived_from(old);
  const int blocks = draw_length(corner), length = draw_length(corner);
  const int sign = corner == BACKWARD_BLOCKS ? -1 : 1, step = sign * draw_step(length, corner);
  const int stride = step * extent_of(old) + (in_bytes ? sign * draw_padding(old, corner) : 0);
  for (int block = 0; block < blocks; block++) add_items(t, old, block * stride, length);
  describe_type(t, "%svector(%d, %d, %d, ", in_bytes ? "h" : "", blocks, length, in_bytes ? stride : step);
  if (!t->is_trial && in_bytes) MPI_Type_create_hvector(blocks, length, stride, old->handle, &t->handle);
  if (!t->is_trial && !in_bytes) MPI_Type_vector(blocks, length, step, old->handle, &t->handle);
  return finish_type(t, old);
}

static struct datatype* draw_indexed(struct datatype* old, int corner, int in_bytes, int has_one_length) {
  struct datatype* t = derived_from(old);
  int lengths[MOST_BLOCKS] = {0}, places[MOST_BLOCKS] = {0};
  MPI_Aint addresses[MOST_BLOCKS] = {0};
  const int blocks = draw_length(corner), one_length = draw_length(corner);
  int place = draw_between(corner == BACKWARD_BLOCKS ? -4 : 0, 2), padding = 0;
  for (int block = 0; block < blocks; block++) {
    const int i = corner == BACKWARD_BLOCKS ? blocks - 1 - block : block;
    padding += in_bytes ? draw_padding(old, corner) : 0;
    lengths[i] = has_one_length ? one_length : draw_length(corner);
    places[i] = place;
    addresses[i] = (MPI_Aint)place * extent_of(old) + padding;
    place += draw_step(lengths[i], corner);
  }
  describe_type(t, "%sindexed%s(", in_bytes ? "h" : "", has_one_length ? "_block" : "");
  for (int i = 0; i < blocks; i++) {
    add_items(t, old, (int)addresses[i], lengths[i]);
    describe_type(t, "%d at %d, ", lengths[i], in_bytes ? (int)addresses[i] : places[i]);
  }
  if (t->is_trial) return finish_type(t, old);
  if (in_bytes && has_one_length)
    MPI_Type_create_hindexed_block(blocks, one_length, addresses, old->handle, &t->handle);
  else if (in_bytes)
    MPI_Type_create_hindexed(blocks, lengths, addresses, old->handle, &t->handle);
  else if (has_one_length)
    MPI_Type_create_indexed_block(blocks, one_length, places, old->handle, &t->handle);
  else
    MPI_Type_indexed(blocks, lengths, places, old->handle, &t->handle);
  return finish_type(t, old);
}

/* A pair type has padding of its own. */
static struct datatype* draw_leaf(void) {
  const int base = given.base == BASE_MIXED ? draw_between(0, BASE_MIXED) : given.base;
  if (base != BASE_MIXED) return base_type(base);
  const int is_short = draw_between(0, 1);
  struct datatype* t = is_short ? predefined_type(MPI_SHORT_INT, "short_int", 2)
                                : predefined_type(MPI_DOUBLE_INT, "double_int", 8);
  t->alignment = is_short ? 4 : 8;
  t->ub = 2 * t->alignment;
  add_element(t, t->alignment, 4);
  return t;
}

static struct datatype* draw_structure(struct datatype* old, int corner) {
  struct datatype *t = derived_from(old), *fields[MOST_BLOCKS];
  int lengths[MOST_BLOCKS], place = corner == BACKWARD_BLOCKS ? -16 : 8 * draw_between(0, 1);
  MPI_Aint addresses[MOST_BLOCKS];
  MPI_Datatype handles[MOST_BLOCKS];
  const int blocks = draw_between(1, given.width);
  for (int block = 0; block < blocks; block++) {
    const int i = corner == BACKWARD_BLOCKS ? blocks - 1 - block : block;
    fields[i] = block == 0 || draw_between(0, 2) == 0 ? old : draw_leaf();
    handles[i] = fields[i]->handle;
    lengths[i] = draw_length(corner);
    place += corner == ODD_BYTES ? draw_between(0, 3) : -place & (fields[i]->alignment - 1);
    addresses[i] = place - fields[i]->lb;
    place += draw_step(lengths[i], corner) * extent_of(fields[i]);
  }
  describe_type(t, "struct(");
  for (int i = 0; i < blocks; i++) {
    add_items(t, fields[i], (int)addresses[i], lengths[i]);
    describe_type(t, "%d %s at %d, ", lengths[i], fields[i] == old ? "T" : fields[i]->text,
                  (int)addresses[i]);
    t->has_open_bounds |= fields[i]->has_markers || lengths[i] == 0;
  }
  describe_type(t, "T = ");
  t->has_open_bounds |= t->lb % t->alignment != 0;
  t->ub += -extent_of(t) & (t->alignment - 1);
  if (!t->is_trial) MPI_Type_create_struct(blocks, lengths, addresses, handles, &t->handle);
  return finish_type(t, old);
}

/* Some of the cells of an array. Bit i of a dimension's `kept` says whether index i is among them. */
struct array_part {
  int dimensions, is_fortran, sizes[3], kept[3];
};

static struct array_part draw_array(void) {
  struct array_part part = {0, 0, {1, 1, 1}, {0, 0, 0}};
  part.dimensions = draw_between(1, 3);
  part.is_fortran = draw_between(0, 1);
  for (int d = 0; d < part.dimensions; d++) part.sizes[d] = draw_between(1, given.width + 3);
  return part;
}

static struct datatype* finish_array(struct datatype* t, struct datatype* old,
                                     const struct array_part* part) {
  const int cells = part->sizes[0] * part->sizes[1] * part->sizes[2];
  for (int cell = 0; cell < cells; cell++) {
    int rest = cell, is_kept = 1;
    for (int step = 0; step < part->dimensions; step++) {
      const int d = part->is_fortran ? step : part->dimensions - 1 - step;
      is_kept &= part->kept[d] >> rest % part->sizes[d];
      rest /= part->sizes[d];
    }
    if (is_kept) add_items(t, old, cell * extent_of(old), 1);
  }
  describe_type(t, "order %s, ", part->is_fortran ? "Fortran" : "C");
  t->has_open_bounds |= old->has_markers && old->lb != 0;
  t->has_markers = 1;
  t->lb = 0;
  t->ub = t->is_too_large ? 0 : cells * extent_of(old);
  return finish_type(t, old);
}

static struct datatype* draw_subarray(struct datatype* old) {
  struct datatype* t = derived_from(old);
  struct array_part part = draw_array();
  int lengths[3], starts[3];
  describe_type(t, "subarray(");
  for (int d = 0; d < part.dimensions; d++) {
    lengths[d] = draw_between(1, part.sizes[d]);
    starts[d] = draw_between(0, part.sizes[d] - lengths[d]);
    part.kept[d] = ((1 << lengths[d]) - 1) << starts[d];
    describe_type(t, "%d of %d from %d, ", lengths[d], part.sizes[d], starts[d]);
  }
  if (!t->is_trial)
    MPI_Type_create_subarray(part.dimensions, part.sizes, lengths, starts,
                             part.is_fortran ? MPI_ORDER_FORTRAN : MPI_ORDER_C, old->handle, &t->handle);
  return finish_array(t, old, &part);
}

static struct datatype* draw_darray(struct datatype* old) {
  struct datatype* t = derived_from(old);
  struct array_part part = draw_array();
  int kinds[3], arguments[3], grid[3], processes = 1, process = 0;
  describe_type(t, "darray(");
  for (int d = 0; d < part.dimensions; d++) {
    const int is_cyclic = draw_between(0, 1), is_default = draw_between(0, 1), extra = draw_between(0, 2);
    grid[d] = draw_between(1, 3);
    const int own = draw_between(0, grid[d] - 1);
    const int block = (is_cyclic ? 1 : (part.sizes[d] + grid[d] - 1) / grid[d]) + (is_default ? 0 : extra);
    kinds[d] = is_cyclic ? MPI_DISTRIBUTE_CYCLIC : grid[d] > 1 ? MPI_DISTRIBUTE_BLOCK : MPI_DISTRIBUTE_NONE;
    arguments[d] = is_default ? MPI_DISTRIBUTE_DFLT_DARG : block;
    for (int i = 0; i < part.sizes[d]; i++) part.kept[d] |= (i / block % grid[d] == own) << i;
    processes *= grid[d];
    process = process * grid[d] + own;
    describe_type(t, "%d by %s(%d) for %d of %d, ", part.sizes[d], is_cyclic ? "cyclic" : "block", block, own,
                  grid[d]);
  }
  if (!t->is_trial)
    MPI_Type_create_darray(processes, process, part.dimensions, part.sizes, kinds, arguments, grid,
                           part.is_fortran ? MPI_ORDER_FORTRAN : MPI_ORDER_C, old->handle, &t->handle);
  return finish_array(t, old, &part);
}

static struct datatype* draw_resized(struct datatype* old, int corner) {
  const int unit = corner == ODD_BYTES ? 1 : old->alignment;
  const int before = draw_between(0, corner == BACKWARD_BLOCKS ? 9 : 2) * unit,
            after = draw_between(0, 3) * unit;
  if (corner == OVERLAPPING_BLOCKS) return with_bounds(old, old->lb, after);
  return with_bounds(old, old->lb - before, extent_of(old) + before + after);
}

static struct datatype* duplicate_of(struct datatype* old) {
  struct datatype* t = derived_from(old);
  add_items(t, old, 0, 1);
  describe_type(t, "dup(");
  if (!t->is_trial) MPI_Type_dup(old->handle, &t->handle);
  return finish_type(t, old);
}

static struct datatype* draw_from(int constructor, struct datatype* old, int corner) {
  switch (constructor) {
    case CONTIGUOUS: return draw_contiguous(old, corner);
    case VECTOR: return draw_vector(old, corner, 0);
    case HVECTOR: return draw_vector(old, corner, 1);
    case INDEXED: return draw_indexed(old, corner, 0, 0);
    case HINDEXED: return draw_indexed(old, corner, 1, 0);
    case INDEXED_BLOCK: return draw_indexed(old, corner, 0, 1);
    case HINDEXED_BLOCK: return draw_indexed(old, corner, 1, 1);
    case STRUCTURE: return draw_structure(old, corner);
    case SUBARRAY: return draw_subarray(old);
    case DARRAY: return draw_darray(old);
    case RESIZED: return draw_resized(old, corner);
    default: return duplicate_of(old);
  }
}

static struct datatype* draw_nested(int corner, int is_trial) {
  struct datatype* t = draw_leaf();
  t->is_trial = is_trial;
  for (int level = given.depth; level > 0 && !t->is_too_large; level--) {
    const int constructor = level == 1   ? given.outer
                            : level == 2 ? given.inner
                                         : draw_between(0, CONSTRUCTORS - 1);
    /* Some libraries refuse a darray of an empty type. Only the darray's own check is to show that. */
    if (constructor == DARRAY && given.outer != DARRAY && t->elements == 0) continue;
    t = with_known_bounds(draw_from(constructor, t, corner));
  }
  return t;
}

/* A committed type of `least` to `most` elements, of which `disjoint_items` do not overlap. */
static struct datatype* draw_type(int least, int most, int disjoint_items) {
  for (int attempt = 0; attempt < 40; attempt++) {
    const int state = given.seed, corner = attempt < 20 ? given.corner : (int)NO_CORNER;
    const struct datatype* t = draw_nested(corner, 1);
    const int span = greater(t->ub, t->true_ub) - lesser(t->lb, t->true_lb);
    if (t->is_too_large || t->elements < least || t->elements > most || span > 16 * t->size + 256 ||
        has_overlap(t, disjoint_items))
      continue;
    given.seed = state;
    return committed_type(draw_nested(corner, 0));
  }
  return base_type(given.base);
}

/* The two ends of a transfer. So many items of each have the same signature. */
struct type_pair {
  struct datatype *sent, *received;
  int items_sent, items_received, bytes;
};

static struct type_pair pair_of(struct datatype* sent, struct datatype* received) {
  struct type_pair pair = {sent, received, 1, 1, 0};
  while (pair.items_sent * sent->size % received->size != 0) pair.items_sent++;
  pair.bytes = pair.items_sent * sent->size;
  pair.items_received = pair.bytes / received->size;
  if (sent->is_derived || received->is_derived)
    snprintf(context, sizeof context, "; from %s to %s", sent->text,
             received == sent ? "the same" : received->text);
  return pair;
}

static struct type_pair draw_pair(int must_be_one) {
  if (given.derived == NEITHER_SIDE) return pair_of(base_type(given.base), base_type(given.base));
  if (must_be_one || given.base == BASE_MIXED) {
    struct datatype* t = draw_type(1, 48, INT32_MAX);
    return pair_of(t, t);
  }
  struct datatype* sent = given.derived & SEND_SIDE ? draw_type(1, 48, 0) : base_type(given.base);
  return pair_of(sent, given.derived & RECEIVE_SIDE ? draw_type(1, 48, INT32_MAX) : base_type(given.base));
}

static void free_pair(const struct type_pair* pair) {
  free_type(pair->sent);
  free_type(pair->received);
}

/* How many times a message repeats the signature of the pair. */
static int repeats_of(const struct type_pair* pair) { return given.count + given.bytes / pair->bytes; }
