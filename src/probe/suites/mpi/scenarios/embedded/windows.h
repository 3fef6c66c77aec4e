// Checks one-sided transfers, for each kind of window and of synchronisation.
#pragma once

struct window {
  MPI_Win handle;
  unsigned char* memory;
  int bytes;
  MPI_Aint starts[MOST_RANKS]; /* the displacement of each rank's first byte */
  int unit;
};

static struct window make_window(int bytes, int unit) {
  struct window w;
  memset(&w, 0, sizeof w);
  w.bytes = bytes;
  w.unit = given.window == DYNAMIC ? 1 : unit;
  w.memory = guarded("the window", (bytes + 7) / 8 * 8L);
  if (given.window == CREATED) MPI_Win_create(w.memory, bytes, unit, MPI_INFO_NULL, world, &w.handle);
  if (given.window == ALLOCATED)
    MPI_Win_allocate(bytes, unit, MPI_INFO_NULL, world, (void*)&w.memory, &w.handle);
  if (given.window == SHARED)
    MPI_Win_allocate_shared((bytes + 7) / 8 * 8L, unit, MPI_INFO_NULL, world, (void*)&w.memory, &w.handle);
  if (given.window == DYNAMIC) MPI_Win_create_dynamic(MPI_INFO_NULL, world, &w.handle);
  catch_errors_of(w.handle);
  if (given.window != DYNAMIC) return w;
  MPI_Aint address = 0;
  MPI_Win_attach(w.handle, w.memory, bytes);
  MPI_Get_address(w.memory, &address);
  MPI_Allgather(&address, 1, MPI_AINT, w.starts, 1, MPI_AINT, world);
  return w;
}

static MPI_Aint displacement_in(const struct window* w, int target, int offset) {
  return w->starts[target] + offset / w->unit;
}

static void free_window(struct window* w) {
  MPI_Barrier(world);
  if (given.window == DYNAMIC) MPI_Win_detach(w->handle, w->memory);
  MPI_Win_free(&w->handle);
}

/* Under locks, even a rank's own loads and stores need one. */
static void copy_locally(const struct window* w, void* to, const void* from) {
  if (given.sync >= LOCK) MPI_Barrier(world), MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w->handle);
  memcpy(to, from, (size_t)w->bytes);
  if (given.sync >= LOCK) MPI_Win_unlock(rank, w->handle), MPI_Barrier(world);
}

static void open_epoch(const struct window* w, int target) {
  if (given.sync == FENCE) MPI_Win_fence(0, w->handle);
  if (given.sync == LOCK) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w->handle);
  if (given.sync == LOCK_ALL) MPI_Win_lock_all(0, w->handle);
  if (given.sync != POST_AND_START) return;
  MPI_Group everyone;
  MPI_Comm_group(world, &everyone);
  MPI_Win_post(everyone, 0, w->handle);
  MPI_Win_start(everyone, 0, w->handle);
  MPI_Group_free(&everyone);
}

static void close_epoch(const struct window* w, int target) {
  if (given.sync == FENCE) MPI_Win_fence(0, w->handle);
  if (given.sync == POST_AND_START) MPI_Win_complete(w->handle), MPI_Win_wait(w->handle);
  if (given.sync == LOCK) MPI_Win_unlock(target, w->handle);
  if (given.sync == LOCK_ALL) MPI_Win_unlock_all(w->handle);
}

static MPI_Op op_given(void) {
  const MPI_Op ops[] = {MPI_REPLACE, MPI_SUM, MPI_BXOR, MPI_BAND, MPI_MAX, MPI_MIN, MPI_PROD, MPI_NO_OP};
  return ops[given.op];
}

enum { PUTTING, GETTING, ACCUMULATING, FETCHING };

/* The target's type is the pair's second, but for a get. What is fetched goes to a type of its own. */
struct one_sided {
  int action, target, origin_items, target_items, result_items, bytes;
  struct datatype *origin_type, *target_type, *result_type;
  struct buffer origin, exposed, result;
  MPI_Aint displacement;
  MPI_Win handle;
};

static struct one_sided draw_one_sided(int action) {
  const struct type_pair pair = draw_pair(action == FETCHING && given.derived == BOTH_SIDES);
  const int sent = repeats_of(&pair) * pair.items_sent, received = repeats_of(&pair) * pair.items_received;
  struct one_sided o;
  memset(&o, 0, sizeof o);
  o.action = action;
  o.bytes = sent * pair.sent->size;
  /* As in a get, the data that are fetched go from the pair's first type to its second. */
  const int is_reversed = action == GETTING || (action == FETCHING && given.derived == RECEIVE_SIDE);
  o.target_type = is_reversed ? pair.sent : pair.received;
  o.target_items = is_reversed ? sent : received;
  o.origin_type = pair.sent, o.origin_items = sent;
  o.result_type = pair.received, o.result_items = received;
  o.origin = buffer_for("the origin", o.origin_type, o.origin_items, 0);
  o.exposed = buffer_for("the window", o.target_type, o.target_items, 0);
  o.result = buffer_for("the result", o.result_type, o.result_items, 0);
  return o;
}

/* All ranks accumulate into the root at once. The other calls go to the next rank. */
static int target_of(const struct one_sided* o, int member) {
  return o->action == ACCUMULATING && given.op != OP_REPLACE ? given.root % given.ranks
                                                             : (member + 1) % given.ranks;
}

static void expect_one_sided(struct one_sided* o, int turn) {
  const struct cursor in_window = cursor_at(o->target_type, 0);
  for (int member = 0; member < given.ranks && o->action != GETTING; member++) {
    if (target_of(o, member) == rank)
      expect_bytes(&o->exposed, in_window, salt_for(member, 0, turn), cursor_at(o->origin_type, 0), o->bytes,
                   o->action == PUTTING ? (int)OP_REPLACE : given.op);
  }
  judge_buffer(&o->exposed);
  judge_buffer(&o->origin);
}

static void expect_fetched(struct one_sided* o, int turn) {
  if (o->action == GETTING || o->action == FETCHING)
    expect_bytes(&o->result, cursor_at(o->result_type, 0), salt_for(o->target, 1, turn),
                 cursor_at(o->target_type, 0), o->bytes, OP_REPLACE);
  judge_buffer(&o->result);
}

static void run_one_sided(int action, void (*start_it)(const struct one_sided*)) {
  struct one_sided o = draw_one_sided(action);
  struct window w = make_window(o.exposed.high - o.exposed.low, 1 << number_for(0, 4));
  unsigned char* const copy = o.exposed.origin + o.exposed.low;
  o.handle = w.handle;
  o.target = target_of(&o, rank);
  o.displacement = displacement_in(&w, o.target, -o.exposed.low);
  for (int turn = 1; turn <= given.rounds; turn++) {
    fill_buffer(&o.origin, salt_for(rank, 0, turn));
    fill_buffer(&o.exposed, salt_for(rank, 1, turn));
    fill_buffer(&o.result, salt_for(rank, 2, turn));
    copy_locally(&w, w.memory, copy);
    open_epoch(&w, o.target);
    start_it(&o);
    complete_routine();
    /* A request or a flush completes the call at the origin before the epoch ends. */
    if (given.sync == LOCK_ALL && given.form == BLOCKING)
      turn % 2 ? MPI_Win_flush(o.target, w.handle) : MPI_Win_flush_local_all(w.handle);
    if (given.sync == LOCK_ALL || given.form != BLOCKING) expect_fetched(&o, turn);
    close_epoch(&w, o.target);
    expect_fetched(&o, turn);
    copy_locally(&w, copy, w.memory);
    expect_one_sided(&o, turn);
  }
  free_window(&w);
  free_type(o.origin_type);
  free_type(o.result_type);
}

static void start_put(const struct one_sided* o) {
  ROUTINE(o->origin.origin, o->origin_items, o->origin_type->handle, o->target, o->displacement,
          o->target_items, o->target_type->handle, o->handle);
}

static void start_get(const struct one_sided* o) {
  ROUTINE(o->result.origin, o->result_items, o->result_type->handle, o->target, o->displacement,
          o->target_items, o->target_type->handle, o->handle);
}

static void start_accumulate(const struct one_sided* o) {
  ROUTINE(o->origin.origin, o->origin_items, o->origin_type->handle, o->target, o->displacement,
          o->target_items, o->target_type->handle, op_given(), o->handle);
}

static void start_get_accumulate(const struct one_sided* o) {
  ROUTINE(o->origin.origin, o->origin_items, o->origin_type->handle, o->result.origin, o->result_items,
          o->result_type->handle, o->target, o->displacement, o->target_items, o->target_type->handle,
          op_given(), o->handle);
}

static void check_put(void) { run_one_sided(PUTTING, start_put); }

static void check_get(void) { run_one_sided(GETTING, start_get); }

static void check_accumulate(void) { run_one_sided(ACCUMULATING, start_accumulate); }

static void check_get_accumulate(void) { run_one_sided(FETCHING, start_get_accumulate); }

/* Each rank stores straight into the next one's part. The parts follow one another in memory. */
static void check_shared_window(void) {
  const int own = given.count * (rank + 1), other = given.count * (next_rank() + 1);
  int *mine = NULL, *first = NULL, *theirs = NULL, unit = 0;
  MPI_Aint bytes = -1;
  MPI_Win handle;
  MPI_Win_allocate_shared(4L * own, 4, MPI_INFO_NULL, world, (void*)&mine, &handle);
  catch_errors_of(handle);
  MPI_Win_shared_query(handle, 0, &bytes, &unit, (void*)&first);
  MPI_Win_shared_query(handle, next_rank(), &bytes, &unit, (void*)&theirs);
  expect_number("the size of a part", bytes, 4L * other);
  expect_number("the unit of a part", unit, 4);
  if (own > 0) expect_number("the start of a part", mine - first, (long)own * rank / 2);
  MPI_Win_fence(0, handle);
  for (int i = 0; i < other; i++) theirs[i] = 1000 * rank + i;
  MPI_Win_fence(0, handle);
  for (int i = 0; i < own; i++) expect_number("value", mine[i], 1000L * previous_rank() + i);
  MPI_Win_free(&handle);
}
