// One model of every collective, in any form and on any kind of communicator.
#pragma once

enum { ONE_BLOCK, EACH_PEER };

enum { NO_ROOT, FROM_ROOT, TO_ROOT };

/* Whose rank the length of a block may depend on. */
enum { EQUAL_LENGTHS, BY_SENDER, BY_RECEIVER, BY_PAIR };

enum { NO_FOLD, FOLD_ALL, FOLD_INCLUSIVE, FOLD_EXCLUSIVE };

/* A rank's send or receive buffer. Counts and places are in items. */
struct side {
  const struct datatype* of;
  int blocks, items, counts[MOST_RANKS], places[MOST_RANKS];
  struct buffer data;
  /* As the routine takes them: */
  void *address, *count_array, *place_array;
  MPI_Datatype handle;
};

struct collective {
  int gives, gets, root_rule, lengths, fold;
  void (*start_it)(const struct collective* c, const struct side* s, const struct side* r);
  const struct peers* with;
  struct type_pair pair;
  int root, root_argument;
  MPI_Op op;
};

static int is_in_place_on(const struct collective* c, int member) {
  return given.in_place && (c->root_rule == NO_ROOT || member == c->root);
}

static int repeats_in_block(const struct collective* c, int sender, int slot, int receiver) {
  const int most = given.empty ? 0 : repeats_of(&c->pair);
  if (c->lengths == EQUAL_LENGTHS || given.counts == EVEN_COUNTS || sender < 0 || receiver < 0) return most;
  const int pair = given.in_place ? lesser(sender, receiver) * MOST_RANKS + greater(sender, receiver)
                                  : sender * MOST_RANKS + slot;
  const int key = c->lengths == BY_SENDER ? sender : c->lengths == BY_RECEIVER ? receiver : pair;
  if (given.counts == OWN_COUNT_ZERO)
    return (c->lengths == BY_PAIR ? sender == receiver : key == c->root) ? 0 : most;
  if (given.counts == SPARSE_COUNTS) return number_for(1000 + key, 3) == 0 ? most : 0;
  return (most + 1) / 2 + number_for(1000 + key, most / 2 + 1);
}

/* In place, a reduce-scatter's receive buffer holds all of its input. */
static struct side layout_of(const struct collective* c, int member, int is_sending) {
  const struct peers* p = c->with;
  const int as_sent = is_sending || (c->fold != NO_FOLD && c->gives == EACH_PEER && given.in_place);
  const int has_many = (as_sent ? c->gives : c->gets) == EACH_PEER;
  const int order = has_many ? given.blocks : (int)PACKED_IN_ORDER;
  struct side s;
  memset(&s, 0, sizeof s);
  s.of = is_sending ? c->pair.sent : c->pair.received;
  s.blocks = !has_many ? 1 : as_sent ? p->outs[member] : p->ins[member];
  for (int step = 0; step < s.blocks; step++) {
    const int i = order == IN_REVERSE ? s.blocks - 1 - step : step;
    s.counts[i] =
        as_sent
            ? repeats_in_block(c, member, i, has_many ? p->to[member][i] : member) * c->pair.items_sent
            : repeats_in_block(c, p->from[member][i], p->slot[member][i], member) * c->pair.items_received;
    s.places[i] = s.items + (order == WITH_GAPS);
    s.items = s.places[i] + s.counts[i];
  }
  return s;
}

static void expect_collective(const struct collective* c, struct side* r, int turn) {
  const struct peers* p = c->with;
  int op = OP_REPLACE;
  if (given.in_place && c->fold != NO_FOLD && c->gives == EACH_PEER) {
    struct cursor each = cursor_at(r->of, 0);
    for (int i = 0; i < r->items * r->of->size; i++) r->data.roles[next_offset(&each)] = UNSPECIFIED;
  }
  if (c->fold == FOLD_EXCLUSIVE && rank == 0)
    memset(r->data.roles + r->data.low, UNSPECIFIED, (size_t)(r->data.high - r->data.low));
  for (int i = 0; i < p->ins[rank] && (c->root_rule != TO_ROOT || rank == c->root); i++) {
    const int sender = p->from[rank][i],
              is_own_root = sender == rank && (given.in_place || c->gives == ONE_BLOCK);
    if (sender < 0 || (c->root_rule == FROM_ROOT && (sender != c->root || is_own_root))) continue;
    if (c->fold >= FOLD_INCLUSIVE && sender > rank - (c->fold == FOLD_EXCLUSIVE)) continue;
    const int is_in_receive_buffer = is_in_place_on(c, sender) && c->root_rule != FROM_ROOT;
    const struct side source = layout_of(c, sender, !is_in_receive_buffer);
    const int block = c->gives == EACH_PEER                          ? p->slot[rank][i]
                      : is_in_receive_buffer && c->gets == EACH_PEER ? sender
                                                                     : 0;
    expect_bytes(&r->data, cursor_at(r->of, r->places[c->gets == EACH_PEER ? i : 0]),
                 salt_for(sender, is_in_receive_buffer, turn), cursor_at(source.of, source.places[block]),
                 source.counts[block] * source.of->size, op);
    op = c->fold != NO_FOLD ? OP_BXOR : OP_REPLACE;
  }
}

/* The standard ignores one side of a call away from the root and in place. A side without peers has no use
   for arrays. */
static void clear_unused(const struct collective* c, struct side* s, int is_sending) {
  const int is_only_for_root = c->root_rule == (is_sending ? FROM_ROOT : TO_ROOT) && rank != c->root;
  const int is_ignored = is_only_for_root || (s->address == MPI_IN_PLACE && c->fold == NO_FOLD);
  if (is_only_for_root || s->blocks == 0) s->address = NULL;
  if (is_ignored || s->blocks == 0) s->count_array = s->place_array = NULL;
  if (is_ignored) s->handle = MPI_DATATYPE_NULL;
}

/* An empty type has the same signature as a count of 0. */
static struct side prepare_side(const struct collective* c, int which) {
  const int is_sending = which == SEND_SIDE;
  struct side s = layout_of(c, rank, is_sending);
  s.data = buffer_for(is_sending ? "sendbuf" : "recvbuf", s.of, s.items, 0);
  s.address = given.bottom ? MPI_BOTTOM : s.data.origin;
  s.handle = given.bottom ? at_address(s.of, s.data.origin) : s.of->handle;
  if (given.empty == which) {
    MPI_Type_contiguous(0, MPI_INT, &s.handle);
    MPI_Type_commit(&s.handle);
    for (int i = 0; i < s.blocks; i++) s.counts[i] = 1;
  }
  if (is_in_place_on(c, rank) && is_sending == (c->root_rule != FROM_ROOT)) s.address = MPI_IN_PLACE;
  s.count_array = array_of(s.counts, s.blocks, given.large);
  s.place_array = array_of(s.places, s.blocks, given.large);
  if (given.unused) clear_unused(c, &s, is_sending);
  return s;
}

/* MPI gives a user's function no context. */
static const struct datatype* folded_type;

static void fold_bytes(void* left, void* right, int* items, MPI_Datatype* unused) {
  struct cursor c = cursor_at(folded_type, 0);
  (void)unused;
  for (int i = 0; i < *items * folded_type->size; i++) {
    const int at = next_offset(&c);
    ((unsigned char*)right)[at] ^= ((const unsigned char*)left)[at];
  }
}

/* A pending call keeps what it needs of these. */
static void free_arguments(struct collective* c, struct side* s, struct side* r) {
  if (given.bottom || given.empty == SEND_SIDE) MPI_Type_free(&s->handle);
  if (given.bottom || given.empty == RECEIVE_SIDE) MPI_Type_free(&r->handle);
  if (c->op != MPI_BXOR) MPI_Op_free(&c->op);
  free_pair(&c->pair);
}

static void call_collective(struct collective* c, const char* when) {
  const int frees_early = given.freed && given.form != BLOCKING;
  c->pair =
      draw_pair(c->fold != NO_FOLD || (given.in_place && c->root_rule == NO_ROOT && c->gives == EACH_PEER));
  /* A type that even packing gets wrong is for its constructor's check to show, and not for every
   * collective's. */
  if (!packs_as_modelled(c->pair.sent) || !packs_as_modelled(c->pair.received)) {
    free_pair(&c->pair);
    c->pair = pair_of(base_type(BASE_INT), base_type(BASE_INT));
    context[0] = 0;
  }
  if (*when) snprintf(context, sizeof context, "%s", when);
  c->op = MPI_BXOR;
  folded_type = c->pair.sent;
  if (c->fold != NO_FOLD && folded_type->is_derived) MPI_Op_create(fold_bytes, 1, &c->op);
  struct side s = prepare_side(c, SEND_SIDE), r = prepare_side(c, RECEIVE_SIDE);
  for (int turn = 0; turn <= (given.form == PERSISTENT ? given.rounds : 0); turn++) {
    fill_buffer(&s.data, salt_for(rank, 0, turn));
    fill_buffer(&r.data, salt_for(rank, 1, turn));
    if (turn == 0) c->start_it(c, &s, &r);
    if (turn == 0 && frees_early) free_arguments(c, &s, &r);
    if (turn == 0 && given.form == PERSISTENT) continue;
    complete_routine();
    if (!given.empty) expect_collective(c, &r, turn);
    judge_buffer(&r.data);
    judge_buffer(&s.data);
  }
  if (given.form == PERSISTENT) MPI_Request_free(&request);
  if (!frees_early) free_arguments(c, &s, &r);
}

/* A plain call follows, since a call may seem right and yet leave a message behind, or its ranks out of step.
 */
static void run_collective(int gives, int gets, int root_rule, int lengths, int fold,
                           void (*start_it)(const struct collective*, const struct side*,
                                            const struct side*)) {
  struct peers* p = connect_peers();
  struct collective c;
  memset(&c, 0, sizeof c);
  c.gives = gives, c.gets = gets, c.root_rule = root_rule, c.lengths = lengths, c.fold = fold;
  c.start_it = start_it;
  c.with = p;
  c.root = c.root_argument = given.root % given.ranks;
  if (given.comm == INTER) {
    const struct members roots = members_on(side_of(c.root));
    c.root_argument = rank == c.root                     ? MPI_ROOT
                      : side_of(rank) == side_of(c.root) ? MPI_PROC_NULL
                                                         : place_among(&roots, c.root);
  }
  call_collective(&c, "");
  given.derived = given.counts = given.in_place = given.bottom = given.empty = given.bytes = given.base = 0;
  given.count = given.rounds = 1;
  call_collective(&c, "; in the next call, which is a plain one");
  MPI_Comm_free(&p->handle);
}

static void start_bcast(const struct collective* c, const struct side* s, const struct side* r) {
  const struct side* own = rank == c->root ? s : r;
  ROUTINE(own->address, own->counts[0], own->handle, c->root_argument, c->with->handle);
}

static void start_rooted(const struct collective* c, const struct side* s, const struct side* r) {
  ROUTINE(s->address, s->counts[0], s->handle, r->address, r->counts[0], r->handle, c->root_argument,
          c->with->handle);
}

static void start_gatherv(const struct collective* c, const struct side* s, const struct side* r) {
  ROUTINE(s->address, s->counts[0], s->handle, r->address, r->count_array, r->place_array, r->handle,
          c->root_argument, c->with->handle);
}

static void start_scatterv(const struct collective* c, const struct side* s, const struct side* r) {
  ROUTINE(s->address, s->count_array, s->place_array, s->handle, r->address, r->counts[0], r->handle,
          c->root_argument, c->with->handle);
}

static void start_to_all(const struct collective* c, const struct side* s, const struct side* r) {
  ROUTINE(s->address, s->counts[0], s->handle, r->address, r->counts[0], r->handle, c->with->handle);
}

static void start_allgatherv(const struct collective* c, const struct side* s, const struct side* r) {
  ROUTINE(s->address, s->counts[0], s->handle, r->address, r->count_array, r->place_array, r->handle,
          c->with->handle);
}

static void start_alltoallv(const struct collective* c, const struct side* s, const struct side* r) {
  ROUTINE(s->address, s->count_array, s->place_array, s->handle, r->address, r->count_array, r->place_array,
          r->handle, c->with->handle);
}

static void* places_in_bytes(const struct side* s) {
  int places[MOST_RANKS];
  if (s->place_array == NULL) return NULL;
  for (int i = 0; i < s->blocks; i++) places[i] = s->places[i] * extent_of(s->of);
  return array_of(places, s->blocks, given.large || given.comm >= CARTESIAN);
}

static void* type_for_each(const struct side* s) {
  if (s->count_array == NULL) return NULL;
  MPI_Datatype* handles = (MPI_Datatype*)scratch(MOST_RANKS * sizeof(MPI_Datatype));
  for (int i = 0; i < s->blocks; i++) handles[i] = s->handle;
  return (void*)handles;
}

static void start_alltoallw(const struct collective* c, const struct side* s, const struct side* r) {
  ROUTINE(s->address, s->count_array, places_in_bytes(s), type_for_each(s), r->address, r->count_array,
          places_in_bytes(r), type_for_each(r), c->with->handle);
}

static void start_reduce(const struct collective* c, const struct side* s, const struct side* r) {
  ROUTINE(s->address, r->address, s->counts[0], s->handle, c->op, c->root_argument, c->with->handle);
}

static void start_fold(const struct collective* c, const struct side* s, const struct side* r) {
  ROUTINE(s->address, r->address, s->counts[0], s->handle, c->op, c->with->handle);
}

static void start_reduce_scatter(const struct collective* c, const struct side* s, const struct side* r) {
  ROUTINE(s->address, r->address, s->count_array, s->handle, c->op, c->with->handle);
}

static void check_bcast(void) {
  run_collective(ONE_BLOCK, ONE_BLOCK, FROM_ROOT, EQUAL_LENGTHS, NO_FOLD, start_bcast);
}

/* A library makes new requests from the memory of freed ones. */
static void check_bcast_after_freed_requests(void) {
  enum { PAIRS = 32 };
  const int peer = given.proc_null ? MPI_PROC_NULL : rank;
  int unused = 0;
  MPI_Request sends[PAIRS], receives[PAIRS];
  for (int i = 0; i < PAIRS; i++) {
    MPI_Send_init(&unused, 1, MPI_INT, peer, 7, world, &sends[i]);
    MPI_Recv_init(&unused, 1, MPI_INT, peer, 7, world, &receives[i]);
  }
  for (int i = 0; i < PAIRS; i++) {
    MPI_Request_free(&sends[i]);
    MPI_Request_free(&receives[i]);
  }
  check_bcast();
}

static void check_gather(void) {
  run_collective(ONE_BLOCK, EACH_PEER, TO_ROOT, EQUAL_LENGTHS, NO_FOLD, start_rooted);
}

static void check_gatherv(void) {
  run_collective(ONE_BLOCK, EACH_PEER, TO_ROOT, BY_SENDER, NO_FOLD, start_gatherv);
}

static void check_scatter(void) {
  run_collective(EACH_PEER, ONE_BLOCK, FROM_ROOT, EQUAL_LENGTHS, NO_FOLD, start_rooted);
}

static void check_scatterv(void) {
  run_collective(EACH_PEER, ONE_BLOCK, FROM_ROOT, BY_RECEIVER, NO_FOLD, start_scatterv);
}

static void check_allgather(void) {
  run_collective(ONE_BLOCK, EACH_PEER, NO_ROOT, EQUAL_LENGTHS, NO_FOLD, start_to_all);
}

static void check_allgatherv(void) {
  run_collective(ONE_BLOCK, EACH_PEER, NO_ROOT, BY_SENDER, NO_FOLD, start_allgatherv);
}

static void check_alltoall(void) {
  run_collective(EACH_PEER, EACH_PEER, NO_ROOT, EQUAL_LENGTHS, NO_FOLD, start_to_all);
}

static void check_alltoallv(void) {
  run_collective(EACH_PEER, EACH_PEER, NO_ROOT, BY_PAIR, NO_FOLD, start_alltoallv);
}

static void check_alltoallw(void) {
  run_collective(EACH_PEER, EACH_PEER, NO_ROOT, BY_PAIR, NO_FOLD, start_alltoallw);
}

static void check_reduce(void) {
  run_collective(ONE_BLOCK, ONE_BLOCK, TO_ROOT, EQUAL_LENGTHS, FOLD_ALL, start_reduce);
}

static void check_allreduce(void) {
  run_collective(ONE_BLOCK, ONE_BLOCK, NO_ROOT, EQUAL_LENGTHS, FOLD_ALL, start_fold);
}

static void check_scan(void) {
  run_collective(ONE_BLOCK, ONE_BLOCK, NO_ROOT, EQUAL_LENGTHS, FOLD_INCLUSIVE, start_fold);
}

static void check_exscan(void) {
  run_collective(ONE_BLOCK, ONE_BLOCK, NO_ROOT, EQUAL_LENGTHS, FOLD_EXCLUSIVE, start_fold);
}

static void check_reduce_scatter(void) {
  run_collective(EACH_PEER, ONE_BLOCK, NO_ROOT, BY_RECEIVER, FOLD_ALL, start_reduce_scatter);
}

static void check_reduce_scatter_block(void) {
  run_collective(EACH_PEER, ONE_BLOCK, NO_ROOT, EQUAL_LENGTHS, FOLD_ALL, start_fold);
}
