// Who sends to whom on each kind of communicator, and the calls that make topologies.
#pragma once

/* Block i of rank r's receive buffer is block `slot[r][i]` of rank `from[r][i]`; -1 stands for no rank. */
struct peers {
  MPI_Comm handle;
  int ins[MOST_RANKS], outs[MOST_RANKS];
  int from[MOST_RANKS][MOST_RANKS], slot[MOST_RANKS][MOST_RANKS], to[MOST_RANKS][MOST_RANKS];
  int sizes[3], periods[3]; /* of a grid */
};

static void connect_all(struct peers* p) {
  p->handle = make_parent().handle;
  for (int r = 0; r < given.ranks; r++) {
    const struct members local = members_on(side_of(r)),
                         remote = members_on((given.comm == INTER) - side_of(r));
    p->ins[r] = p->outs[r] = remote.size;
    for (int i = 0; i < remote.size; i++) {
      p->from[r][i] = p->to[r][i] = remote.at[i];
      p->slot[r][i] = place_among(&local, r);
    }
  }
}

/* Ranks are in row-major order. */
static int stride_in_grid(const struct peers* p, int dimension) {
  int stride = 1;
  for (int d = dimension + 1; d < given.dimensions; d++) stride *= p->sizes[d];
  return stride;
}

static int coordinate_in_grid(const struct peers* p, int member, int dimension) {
  return member / stride_in_grid(p, dimension) % p->sizes[dimension];
}

static int shifted_in_grid(const struct peers* p, int member, int dimension, int by) {
  const int size = p->sizes[dimension], own = coordinate_in_grid(p, member, dimension);
  if (!p->periods[dimension] && (own + by < 0 || own + by >= size)) return -1;
  return member + (((own + by) % size + size) % size - own) * stride_in_grid(p, dimension);
}

/* What is sent downwards arrives from above, even where both neighbours are one rank. */
static void connect_grid(struct peers* p) {
  for (int d = 0, rest = given.ranks; d < given.dimensions; rest /= p->sizes[d++]) {
    p->sizes[d] = d == given.dimensions - 1 ? rest : draw_between(1, rest);
    while (rest % p->sizes[d] != 0) p->sizes[d]--;
    p->periods[d] = given.periodic && (d == 0 || draw_between(0, 1));
  }
  MPI_Cart_create(world, given.dimensions, p->sizes, p->periods, 0, &p->handle);
  for (int r = 0; r < given.ranks; r++) {
    p->ins[r] = p->outs[r] = 2 * given.dimensions;
    for (int i = 0; i < p->ins[r]; i++) {
      p->from[r][i] = p->to[r][i] = shifted_in_grid(p, r, i / 2, i % 2 ? 1 : -1);
      p->slot[r][i] = i ^ 1;
    }
  }
}

static void add_edge(struct peers* p, int source, int target) {
  p->from[target][p->ins[target]] = source;
  p->slot[target][p->ins[target]++] = p->outs[source];
  p->to[source][p->outs[source]++] = target;
}

/* Some ranks have no neighbour, some are their own, and some edges come twice. */
static void draw_edges(struct peers* p, int is_symmetric) {
  for (int edges = draw_between(1, lesser(2 * given.ranks, 30)); edges > 0; edges--) {
    const int source = draw_between(0, given.ranks - 1), target = draw_between(0, given.ranks - 1);
    add_edge(p, source, target);
    if (is_symmetric && source != target) add_edge(p, target, source);
  }
}

static void connect_graph(struct peers* p) {
  int ends[MOST_RANKS], edges[MOST_RANKS], total = 0;
  draw_edges(p, 1);
  for (int r = 0; r < given.ranks; r++) {
    for (int i = 0; i < p->outs[r]; i++) edges[total++] = p->to[r][i];
    ends[r] = total;
  }
  MPI_Graph_create(world, given.ranks, ends, edges, 0, &p->handle);
}

/* Each edge weighs as much as the rank that it leads to. */
static void connect_distributed_graph(struct peers* p) {
  int in_weights[MOST_RANKS];
  draw_edges(p, 0);
  for (int i = 0; i < MOST_RANKS; i++) in_weights[i] = rank;
  MPI_Dist_graph_create_adjacent(world, p->ins[rank], p->from[rank], in_weights, p->outs[rank], p->to[rank],
                                 p->to[rank], MPI_INFO_NULL, 0, &p->handle);
}

static struct peers* connect_peers(void) {
  struct peers* p = (struct peers*)scratch(sizeof(struct peers));
  if (given.comm == INTRA || given.comm == INTER) connect_all(p);
  if (given.comm == CARTESIAN) connect_grid(p);
  if (given.comm == GRAPH) connect_graph(p);
  if (given.comm == DISTRIBUTED_GRAPH) connect_distributed_graph(p);
  return p;
}

static int rank_or_null(int member) { return member < 0 ? MPI_PROC_NULL : member; }

static void check_grid(void) {
  struct peers* p = connect_peers();
  int coordinates[3], found = -1, source = -1, target = -1;
  MPI_Cart_coords(p->handle, rank, given.dimensions, coordinates);
  for (int d = 0; d < given.dimensions; d++) {
    expect_number("a coordinate", coordinates[d], coordinate_in_grid(p, rank, d));
    coordinates[d] = coordinate_in_grid(p, rank, d) + p->periods[d] * p->sizes[d] * draw_between(-2, 2);
    for (int by = -5; by <= 5; by++) {
      MPI_Cart_shift(p->handle, d, by, &source, &target);
      expect_number("the source of a shift", source, rank_or_null(shifted_in_grid(p, rank, d, -by)));
      expect_number("the target of a shift", target, rank_or_null(shifted_in_grid(p, rank, d, by)));
    }
  }
  MPI_Cart_rank(p->handle, coordinates, &found);
  expect_number("the rank at the coordinates", found, rank);
  MPI_Comm_free(&p->handle);
}

static void check_subgrid(void) {
  struct peers* p = connect_peers();
  struct communicator part = {MPI_COMM_NULL, 0, 0, no_members(), no_members()};
  int remains[3];
  for (int d = 0; d < given.dimensions; d++) remains[d] = draw_between(0, 1);
  remains[draw_between(0, given.dimensions - 1)] = 1;
  for (int r = 0; r < given.ranks; r++) {
    int is_in_part = 1;
    for (int d = 0; d < given.dimensions; d++)
      is_in_part &= remains[d] || coordinate_in_grid(p, r, d) == coordinate_in_grid(p, rank, d);
    if (is_in_part) append_member(&part.local, r);
  }
  part.remote = part.local;
  MPI_Cart_sub(p->handle, remains, &part.handle);
  MPI_Comm_free(&p->handle);
  expect_communicator(&part);
}

/* How even the factors are is left to the library. */
static void check_dimensions(void) {
  int sizes[3] = {0, 0, 0}, processes = draw_between(1, 5000), product = 1, last = INT32_MAX;
  const int fixed = draw_between(1, 2 * given.dimensions) - 1, fixed_size = draw_between(1, 6);
  if (fixed < given.dimensions && given.dimensions > 1) sizes[fixed] = fixed_size, processes *= fixed_size;
  MPI_Dims_create(processes, given.dimensions, sizes);
  for (int d = 0; d < given.dimensions; product *= sizes[d++]) {
    if (d == fixed && given.dimensions > 1) {
      expect_number("a size that was given", sizes[d], fixed_size);
      continue;
    }
    if (sizes[d] > last) complain("order", "the sizes for %d processes increase", processes);
    last = sizes[d];
  }
  expect_number("the product of the sizes", product, processes);
}

static void check_graph(void) {
  struct peers* p = connect_peers();
  for (int r = 0; r < given.ranks; r++) {
    int degree = -1, neighbours[MOST_RANKS];
    MPI_Graph_neighbors_count(p->handle, r, &degree);
    expect_number("the number of neighbours", degree, p->outs[r]);
    MPI_Graph_neighbors(p->handle, r, p->outs[r], neighbours);
    for (int i = 0; i < p->outs[r]; i++) expect_number("a neighbour", neighbours[i], p->to[r][i]);
  }
  MPI_Comm_free(&p->handle);
}

/* Any rank may declare an edge, and the neighbours then come in any order. */
static void check_distributed_graph(void) {
  struct peers* p = (struct peers*)scratch(sizeof(struct peers));
  int sources[MOST_RANKS], targets[MOST_RANKS], in_weights[MOST_RANKS], out_weights[MOST_RANKS];
  int ins = -1, outs = -1, is_weighted = 0, balance[2][MOST_RANKS] = {{0}, {0}};
  const int declared = (rank + given.root) % given.ranks;
  draw_edges(p, 0);
  MPI_Dist_graph_create(world, 1, &declared, &p->outs[declared], p->to[declared], p->to[declared],
                        MPI_INFO_NULL, 0, &p->handle);
  MPI_Dist_graph_neighbors_count(p->handle, &ins, &outs, &is_weighted);
  expect_number("the number of sources", ins, p->ins[rank]);
  expect_number("the number of targets", outs, p->outs[rank]);
  if (ins == p->ins[rank] && outs == p->outs[rank]) {
    MPI_Dist_graph_neighbors(p->handle, ins, sources, in_weights, outs, targets, out_weights);
    for (int i = 0; i < ins; i++) balance[0][sources[i] & (MOST_RANKS - 1)]++, balance[0][p->from[rank][i]]--;
    for (int i = 0; i < outs; i++) balance[1][targets[i] & (MOST_RANKS - 1)]++, balance[1][p->to[rank][i]]--;
    for (int i = 0; i < ins; i++) expect_number("a weight", in_weights[i], rank);
    for (int i = 0; i < outs; i++) expect_number("a weight", out_weights[i], targets[i]);
    for (int i = 0; i < MOST_RANKS; i++)
      expect_number("the surplus of edges to one rank", abs(balance[0][i]) + abs(balance[1][i]), 0);
  }
  MPI_Comm_free(&p->handle);
}
