// Checks what a datatype says of itself, and what it moves.
#pragma once

static void expect_bounds(const struct datatype* t) {
  int size = -1;
  MPI_Aint lb = -1, extent = -1;
  MPI_Type_size(t->handle, &size);
  expect_number("the size", size, t->size);
  MPI_Type_get_extent(t->handle, &lb, &extent);
  expect_number("the lower bound", lb, t->lb);
  expect_number("the extent", extent, extent_of(t));
  if (t->elements == 0) return;
  MPI_Type_get_true_extent(t->handle, &lb, &extent);
  /* A wrong bound passes into every type around it, so this signature makes all of those one finding. */
  if (lb != t->true_lb || lb + extent != t->true_ub)
    complain("value:true-bounds", "the true bounds are %ld and %ld, not %d and %d", (long)lb,
             (long)(lb + extent), t->true_lb, t->true_ub);
}

/* Whether a few items of the type come through packing as the model says. */
static int packs_as_modelled(const struct datatype* t) {
  const struct buffer from = buffer_for("the source", t, 3, 0);
  unsigned char* packed = (unsigned char*)scratch(6L * t->size + 256);
  struct cursor each = cursor_at(t, 0);
  int position = 0;
  MPI_Pack(from.origin, 3, t->handle, packed, 6 * t->size + 256, &position, world);
  for (int i = position - 3 * t->size; i < position; i++) {
    if (i < 0 || packed[i] != byte_at(0, next_offset(&each))) return 0;
  }
  return 1;
}

static void check_packing(void) {
  struct transfer t = draw_transfer(0);
  int room = 0, packed_to = 0, unpacked_to = 0;
  MPI_Pack_size(t.sent, t.pair.sent->handle, world, &room);
  unsigned char* packed = guarded("the packed data", room);
  MPI_Pack(t.from.origin, t.sent, t.pair.sent->handle, packed, room, &packed_to, world);
  MPI_Unpack(packed, packed_to, &unpacked_to, t.to.origin, t.received, t.pair.received->handle, world);
  expect_number("the position after unpacking", unpacked_to, packed_to);
  expect_transfer(&t, t.from.salt);
  free_pair(&t.pair);
}

/* A message that a rank sends to itself takes another path than packing does. */
static void check_constructor(void) {
  struct datatype* any = draw_type(0, MOST_ELEMENTS, 0);
  snprintf(context, sizeof context, "; of %s", any->text);
  expect_bounds(any);
  free_type(any);
  check_packing();
  struct transfer t = draw_transfer(0);
  MPI_Sendrecv(t.from.origin, t.sent, t.pair.sent->handle, rank, 5, t.to.origin, t.received,
               t.pair.received->handle, rank, 5, world, MPI_STATUS_IGNORE);
  expect_transfer(&t, t.from.salt);
  free_pair(&t.pair);
}

/* In external32 the elements follow one another, each with its most significant byte first. */
static void check_external_packing(void) {
  struct transfer t = draw_transfer(0);
  const struct datatype* bytes = base_type(BASE_CHAR);
  struct buffer packed = buffer_for("the packed data", bytes, t.bytes, salt_for(rank, 2, 0));
  struct cursor from = cursor_at(t.pair.sent, 0);
  MPI_Aint room = -1, position = 0;
  MPI_Pack_external_size("external32", t.sent, t.pair.sent->handle, &room);
  expect_number("the packed size", room, t.bytes);
  for (int i = 0; i < t.bytes; i++) {
    const int at = i + from.of->widths[from.element] - 1 - 2 * from.byte;
    packed.image[at] = byte_at(t.from.salt, next_offset(&from));
    packed.roles[at] = WRITTEN;
  }
  MPI_Pack_external("external32", t.from.origin, t.sent, t.pair.sent->handle, packed.origin, t.bytes,
                    &position);
  judge_buffer(&packed);
  position = 0;
  MPI_Unpack_external("external32", packed.image, t.bytes, &position, t.to.origin, t.received,
                      t.pair.received->handle);
  expect_transfer(&t, t.from.salt);
  free_pair(&t.pair);
}

static void check_sendrecv(void) {
  struct transfer t = draw_transfer(0);
  MPI_Datatype sent = given.bottom ? at_address(t.pair.sent, t.from.origin) : t.pair.sent->handle;
  MPI_Datatype received = given.bottom ? at_address(t.pair.received, t.to.origin) : t.pair.received->handle;
  ROUTINE(given.bottom ? MPI_BOTTOM : t.from.origin, t.sent, sent, next_rank(), 5,
          given.bottom ? MPI_BOTTOM : t.to.origin, t.received, received, previous_rank(), 5, world);
  complete_routine();
  expect_transfer(&t, salt_for(previous_rank(), 0, 0));
  if (given.form == BLOCKING) expect_count(&status, received, t.received);
  if (given.bottom) MPI_Type_free(&sent), MPI_Type_free(&received);
  free_pair(&t.pair);
}

static void check_sendrecv_replace(void) {
  struct transfer t = draw_transfer(1);
  ROUTINE(t.to.origin, t.received, t.pair.received->handle, next_rank(), 5, previous_rank(), 5, world);
  complete_routine();
  expect_transfer(&t, salt_for(previous_rank(), 1, 0));
  free_pair(&t.pair);
}

/* A message may be shorter than the receive, and end within an item. */
static void check_short_message(void) {
  struct transfer t = draw_transfer(0);
  int got = -1;
  t.sent = number_for(0, t.sent + 1);
  t.bytes = t.sent * t.pair.sent->size;
  MPI_Sendrecv(t.from.origin, t.sent, t.pair.sent->handle, next_rank(), 5, t.to.origin, t.received,
               t.pair.received->handle, previous_rank(), 5, world, &status);
  expect_transfer(&t, salt_for(previous_rank(), 0, 0));
  const int size = t.pair.received->size;
  expect_count(&status, t.pair.received->handle, t.bytes % size == 0 ? t.bytes / size : MPI_UNDEFINED);
  MPI_Get_elements(&status, t.pair.received->handle, &got);
  expect_number("the number of elements", got, (long)t.sent * t.pair.sent->elements);
  free_pair(&t.pair);
}
