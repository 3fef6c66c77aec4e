// Checks the calls that make communicators.
#pragma once

/* For an intracommunicator, `remote` repeats `local`. */
struct communicator {
  MPI_Comm handle;
  int is_inter, side;
  struct members local, remote;
};

/* An intercommunicator has ranks 0 and 1 on opposite sides, and the others on either. */
static int side_of(int member) {
  return given.comm != INTER ? 0 : member < 2 ? member : number_for(200 + member, 2);
}

static struct members members_on(int side) {
  struct members list = no_members();
  for (int i = 0; i < given.ranks; i++) {
    if (side_of(i) == side) append_member(&list, i);
  }
  return list;
}

static struct communicator make_parent(void) {
  struct communicator c;
  MPI_Comm half;
  c.is_inter = given.comm == INTER;
  c.side = side_of(rank);
  c.local = members_on(c.side);
  c.remote = members_on(c.is_inter - c.side);
  if (!c.is_inter) return MPI_Comm_dup(world, &c.handle), c;
  MPI_Comm_split(world, c.side, rank, &half);
  const int leader = given.root % c.local.size, other_leader = c.remote.at[given.root % c.remote.size];
  MPI_Intercomm_create(half, leader, world, other_leader, 9, &c.handle);
  MPI_Comm_free(&half);
  return c;
}

/* Every member tells every other its rank in `world`, by a message and by a collective. */
static void expect_traffic(const struct communicator* c) {
  int by_message[MOST_RANKS], by_collective[MOST_RANKS];
  MPI_Request sends[MOST_RANKS];
  for (int i = 0; i < c->remote.size; i++) MPI_Isend(&rank, 1, MPI_INT, i, 3, c->handle, &sends[i]);
  for (int i = 0; i < c->remote.size; i++)
    MPI_Recv(&by_message[i], 1, MPI_INT, i, 3, c->handle, MPI_STATUS_IGNORE);
  MPI_Waitall(c->remote.size, sends, MPI_STATUSES_IGNORE);
  MPI_Allgather(&rank, 1, MPI_INT, by_collective, 1, MPI_INT, c->handle);
  for (int i = 0; i < c->remote.size; i++) {
    expect_number("value", by_message[i], c->remote.at[i]);
    expect_number("value", by_collective[i], c->remote.at[i]);
  }
}

/* Frees the communicator. It must be null where this rank is no member, or one side is empty. */
static void expect_communicator(struct communicator* c) {
  const int is_member = place_among(&c->local, rank) >= 0 && c->remote.size > 0;
  int own = -1, size = -1, is_inter = -1, remote_size = c->remote.size;
  MPI_Group group;
  expect_number("whether the communicator is null", c->handle == MPI_COMM_NULL, !is_member);
  if (!is_member || c->handle == MPI_COMM_NULL) return;
  MPI_Comm_rank(c->handle, &own);
  expect_number("the rank", own, place_among(&c->local, rank));
  MPI_Comm_size(c->handle, &size);
  expect_number("the size", size, c->local.size);
  MPI_Comm_test_inter(c->handle, &is_inter);
  expect_number("whether it is an intercommunicator", is_inter != 0, c->is_inter);
  MPI_Comm_group(c->handle, &group);
  expect_group(group, &c->local);
  if (is_inter) MPI_Comm_remote_size(c->handle, &remote_size), MPI_Comm_remote_group(c->handle, &group);
  if (is_inter) expect_group(group, &c->remote);
  if (size == c->local.size && remote_size == c->remote.size) expect_traffic(c);
  MPI_Comm_free(&c->handle);
}

static int colour_of(int member) {
  const int is_first = members_on(side_of(member)).at[0] == member;
  const int stays_out = given.undefined == FIRST_RANK   ? is_first
                        : given.undefined == SOME_RANKS ? number_for(300 + member, 3) == 0
                                                        : given.undefined == ODD_RANKS && member % 2 == 1;
  return stays_out ? MPI_UNDEFINED : number_for(400 + member, given.colours) * 1000003;
}

static int key_of(int member) {
  const int extremes[] = {INT32_MIN, INT32_MAX, -1, 0, 1};
  if (given.keys == KEYS_EXTREME) return extremes[number_for(500 + member, 5)];
  if (given.keys == KEYS_RANDOM) return number_for(500 + member, 7) - 3;
  return given.keys == KEYS_EQUAL ? 0 : given.keys == KEYS_REVERSED ? -member : member;
}

/* In the order of their keys, and for equal keys as they were. */
static struct members of_colour(const struct members* parent, int colour) {
  struct members list = no_members();
  for (int i = 0; i < parent->size && colour != MPI_UNDEFINED; i++) {
    if (colour_of(parent->at[i]) != colour) continue;
    int at = list.size++;
    for (; at > 0 && key_of(list.at[at - 1]) > key_of(parent->at[i]); at--) list.at[at] = list.at[at - 1];
    list.at[at] = parent->at[i];
  }
  return list;
}

/* `divide` makes a communicator for the ranks of each colour. */
static void divide_with(void (*divide)(MPI_Comm parent, const struct members* own, MPI_Comm* made)) {
  struct communicator parent = make_parent(), part = parent;
  /* All ranks on one side of an intercommunicator must name the same group. */
  const int colour = parent.is_inter && given.colours == 1 ? 0 : colour_of(rank);
  part.local = of_colour(&parent.local, colour);
  part.remote = of_colour(&parent.remote, colour);
  divide(parent.handle, &part.local, &part.handle);
  MPI_Comm_free(&parent.handle);
  expect_communicator(&part);
}

static void split_by_colour(MPI_Comm parent, const struct members* own, MPI_Comm* made) {
  (void)own;
  MPI_Comm_split(parent, colour_of(rank), key_of(rank), made);
}

/* All ranks are on one machine. */
static void split_by_machine(MPI_Comm parent, const struct members* own, MPI_Comm* made) {
  MPI_Comm_split_type(parent, own->size > 0 ? MPI_COMM_TYPE_SHARED : MPI_UNDEFINED, key_of(rank),
                      MPI_INFO_NULL, made);
}

static void create_by_all(MPI_Comm parent, const struct members* own, MPI_Comm* made) {
  MPI_Group group = group_of(own);
  MPI_Comm_create(parent, group, made);
  free_group(group);
}

static void create_by_members(MPI_Comm parent, const struct members* own, MPI_Comm* made) {
  MPI_Group group = group_of(own);
  MPI_Comm_create_group(parent, group, 11, made);
  free_group(group);
}

static void check_split(void) { divide_with(split_by_colour); }

static void check_split_type(void) { divide_with(split_by_machine); }

static void check_create(void) {
  if (given.comm == INTER) given.colours = 1;
  divide_with(create_by_all);
}

static void check_create_group(void) { divide_with(create_by_members); }

/* A message on a communicator must not match a receive on its duplicate. */
static void check_duplicates(void) {
  struct communicator parent = make_parent(), copies[4];
  MPI_Request making[4], sends[MOST_RANKS];
  const int stray = -1;
  int got = 0;
  for (int i = 0; i < parent.remote.size; i++) MPI_Isend(&stray, 1, MPI_INT, i, 3, parent.handle, &sends[i]);
  for (int i = 0; i < given.rounds; i++) {
    copies[i] = parent;
    ROUTINE(parent.handle, &copies[i].handle);
    making[i] = request;
  }
  if (given.form == NONBLOCKING) MPI_Waitall(given.rounds, making, MPI_STATUSES_IGNORE);
  for (int i = 0; i < given.rounds; i++) {
    MPI_Comm_compare(parent.handle, copies[i].handle, &got);
    expect_number("the comparison", got, MPI_CONGRUENT);
    expect_communicator(&copies[i]);
  }
  for (int i = 0; i < parent.remote.size; i++)
    MPI_Recv(&got, 1, MPI_INT, i, 3, parent.handle, MPI_STATUS_IGNORE);
  MPI_Waitall(parent.remote.size, sends, MPI_STATUSES_IGNORE);
  MPI_Comm_free(&parent.handle);
}

static void check_intercommunicator(void) {
  struct communicator c = make_parent();
  expect_communicator(&c);
}

static void check_merge(void) {
  struct communicator parent = make_parent(), merged = parent;
  const int high_side = number_for(0, 2);
  const struct members last = members_on(high_side);
  merged.is_inter = 0;
  merged.local = members_on(1 - high_side);
  for (int i = 0; i < last.size; i++) append_member(&merged.local, last.at[i]);
  merged.remote = merged.local;
  MPI_Intercomm_merge(parent.handle, parent.side == high_side, &merged.handle);
  MPI_Comm_free(&parent.handle);
  expect_communicator(&merged);
}
