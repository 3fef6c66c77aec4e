// A buffer beside an image of what it should hold. Every byte starts as a function of the buffer's
// salt and its offset, so a rank knows what any other has sent.
#pragma once

enum { MARGIN = 64, UNTOUCHED = 0, WRITTEN, UNSPECIFIED };

struct buffer {
  const char* name;
  int salt, low, high;
  unsigned char *origin, *image, *roles; /* each indexed from `low` to `high` */
};

/* Each rank has several buffers, and new data in each round. */
static int salt_for(int of_rank, int number, int turn) { return (turn * 8 + number) * MOST_RANKS + of_rank; }

/* Bytes that are added stay small, so that no sum carries. */
static unsigned char byte_at(int salt, int offset) {
  uint32_t bits = (uint32_t)offset * 0x9E3779B1U + (uint32_t)salt * 0x85EBCA77U;
  bits = (bits ^ bits >> 15) * 0xC2B2AE3DU;
  return (unsigned char)(bits >> 24 & (given.op == OP_SUM ? 1 : 255));
}

static void fill_buffer(struct buffer* b, int salt) {
  b->salt = salt;
  for (int i = b->low; i < b->high; i++) b->origin[i] = b->image[i] = byte_at(salt, i);
  memset(b->roles + b->low, UNTOUCHED, (size_t)(b->high - b->low));
}

/* The last element lies against a guard page. */
static struct buffer buffer_for(const char* name, const struct datatype* t, int items, int salt) {
  struct buffer b = {name, salt, 0, 0, NULL, NULL, NULL};
  b.high = items == 0 || t->elements == 0 ? 0 : (items - 1) * extent_of(t) + t->true_ub;
  b.low = (lesser(lesser(t->true_lb, b.high), 0) - MARGIN) / MARGIN * MARGIN - MARGIN;
  b.origin = guarded(name, b.high - b.low) - b.low;
  b.image = (unsigned char*)scratch(b.high - b.low) - b.low;
  b.roles = (unsigned char*)scratch(b.high - b.low) - b.low;
  fill_buffer(&b, salt);
  return b;
}

/* Walks the bytes of items in the order of their type map. */
struct cursor {
  const struct datatype* of;
  int start, element, byte;
};

static struct cursor cursor_at(const struct datatype* t, int item) {
  const struct cursor c = {t, item * extent_of(t), 0, 0};
  return c;
}

static int next_offset(struct cursor* c) {
  const int offset = c->start + c->of->offsets[c->element] + c->byte;
  if (++c->byte < c->of->widths[c->element]) return offset;
  c->byte = 0;
  if (++c->element < c->of->elements) return offset;
  c->element = 0;
  c->start += extent_of(c->of);
  return offset;
}

/* Notes that so many bytes of the buffer with `salt` arrive. */
static void expect_bytes(struct buffer* b, struct cursor into, int salt, struct cursor from, int bytes,
                         int op) {
  for (int i = 0; i < bytes && op != OP_NONE; i++) {
    const int at = next_offset(&into), old = b->image[at], added = byte_at(salt, next_offset(&from));
    b->image[at] = (unsigned char)(op == OP_SUM    ? old + added
                                   : op == OP_BXOR ? old ^ added
                                   : op == OP_BAND ? old & added
                                                   : added);
    b->roles[at] = WRITTEN;
  }
}

static void judge_buffer(const struct buffer* b) {
  int first = b->high, stray = b->high, missing = 0;
  if (memcmp(b->origin + b->low, b->image + b->low, (size_t)(b->high - b->low)) == 0) return;
  for (int i = b->high - 1; i >= b->low; i--) {
    if (b->origin[i] == b->image[i] || b->roles[i] == UNSPECIFIED) continue;
    *(b->roles[i] == WRITTEN ? &first : &stray) = i;
    missing += b->roles[i] == WRITTEN;
  }
  if (missing > 0)
    complain("value", "byte %d of %s is %s0x%02x, not 0x%02x (%d wrong)", first, b->name,
             b->origin[first] == byte_at(b->salt, first) ? "still " : "", b->origin[first], b->image[first],
             missing);
  else if (stray < b->high)
    complain("write", "writes byte %d of %s, which is no part of the result", stray, b->name);
}

/* Data that go from each rank to the next. */
struct transfer {
  struct type_pair pair;
  int sent, received, bytes; /* the first two in items */
  struct buffer from, to;
};

static struct transfer draw_transfer(int must_be_one) {
  struct transfer t;
  t.pair = draw_pair(must_be_one);
  t.sent = repeats_of(&t.pair) * t.pair.items_sent;
  t.received = repeats_of(&t.pair) * t.pair.items_received;
  t.bytes = t.sent * t.pair.sent->size;
  t.from = buffer_for("the source", t.pair.sent, t.sent, salt_for(rank, 0, 0));
  t.to = buffer_for("the destination", t.pair.received, t.received, salt_for(rank, 1, 0));
  return t;
}

static void expect_transfer(struct transfer* t, int salt) {
  expect_bytes(&t->to, cursor_at(t->pair.received, 0), salt, cursor_at(t->pair.sent, 0), t->bytes,
               OP_REPLACE);
  judge_buffer(&t->to);
  judge_buffer(&t->from);
}

/* For use with MPI_BOTTOM: the type with the buffer's address added to each displacement. */
static MPI_Datatype at_address(const struct datatype* t, const void* origin) {
  const int one = 1;
  MPI_Aint address = 0;
  MPI_Datatype placed, result;
  MPI_Get_address(origin, &address);
  MPI_Type_create_hindexed(1, &one, &address, t->handle, &placed);
  MPI_Type_create_resized(placed, address + t->lb, extent_of(t), &result);
  MPI_Type_free(&placed);
  MPI_Type_commit(&result);
  return result;
}
