// Checks blocks of more than 2 GiB. A block is zero but for a mark in each MiB, so a sender touches few
// pages.
#pragma once

struct huge_block {
  long bytes, count;
  MPI_Datatype handle;
};

static struct huge_block huge_block_given(void) {
  struct huge_block h = {(1L << 31) + 128, (1L << 28) + 16, MPI_INT64_T};
  /* The count fits an int, but twice the count does not. */
  if (given.shape == ONE_GIB) h.bytes = (1L << 30) + 128;
  if (given.shape >= MANY_BYTES) h.count = h.bytes, h.handle = MPI_UNSIGNED_CHAR;
  if (given.shape != ONE_ITEM) return h;
  MPI_Type_contiguous((int)h.count, MPI_INT64_T, &h.handle);
  MPI_Type_commit(&h.handle);
  h.count = 1;
  return h;
}

/* The last is the block's last byte. */
static long next_mark(const struct huge_block* h, long at) {
  const long next = at + (1 << 20) + 1;
  return at == h->bytes - 1 ? h->bytes : next < h->bytes ? next : h->bytes - 1;
}

static unsigned char mark_at(int salt, long at) { return byte_at(salt, (int)(at >> 8)) | 1; }

/* Block i has the salt of this rank, this `number` and turn i. */
static unsigned char* marked_blocks(const struct huge_block* h, int blocks, int number) {
  unsigned char* memory = (unsigned char*)scratch(h->bytes * blocks);
  for (int i = 0; i < blocks; i++) {
    for (long at = 0; at < h->bytes; at = next_mark(h, at))
      memory[i * h->bytes + at] = mark_at(salt_for(rank, number, i), at);
  }
  return memory;
}

/* The block must hold the exclusive or of what ranks `first` to `last` had as their block `turn`. */
static void expect_marks(const struct huge_block* h, const unsigned char* block, int first, int last,
                         int turn) {
  for (long at = 0; at < h->bytes; at = next_mark(h, at)) {
    int right = 0;
    for (int member = first; member <= last; member++) right ^= mark_at(salt_for(member, 0, turn), at);
    if (block[at] == right) continue;
    complain("value", "byte %ld of %ld is 0x%02x, not 0x%02x", at, h->bytes, block[at], right);
    return;
  }
}

static void check_huge_type(void) {
  struct huge_block h = huge_block_given();
  MPI_Count size = -1, lb = -1, extent = -1;
  MPI_Datatype twice;
  int small = 0;
  MPI_Type_vector(2, (int)h.count, (int)h.count + 1, h.handle, &twice);
  MPI_Type_size_x(twice, &size);
  expect_number("the size", size, 2 * h.bytes);
  MPI_Type_size(twice, &small);
  expect_number("the size as an int", small, MPI_UNDEFINED);
  MPI_Type_get_extent_x(twice, &lb, &extent);
  expect_number("the extent", extent, 2 * h.bytes + h.bytes / h.count);
  MPI_Type_get_true_extent_x(twice, &lb, &extent);
  expect_number("the true extent", extent, 2 * h.bytes + h.bytes / h.count);
  MPI_Type_free(&twice);
}

static void expect_huge_status(const struct huge_block* h, const MPI_Status* of) {
  MPI_Count elements = -1;
  MPI_Get_elements_x(of, h->handle, &elements);
  expect_number("the number of elements", elements, given.shape == MANY_BYTES ? h->bytes : h->bytes / 8);
}

static void check_huge_send(void) {
  const struct huge_block h = huge_block_given();
  unsigned char* memory = marked_blocks(&h, 1, rank);
  if (rank == 0) ROUTINE(memory, h.count, h.handle, 1, 5, world), complete_routine();
  if (rank != 1) return;
  /* This side counts in longs where bytes would not fit an int. */
  MPI_Recv(memory, given.shape == MANY_BYTES ? (int)(h.bytes / 8) : (int)h.count,
           given.shape == MANY_BYTES ? MPI_INT64_T : h.handle, 0, 5, world, &status);
  expect_marks(&h, memory, 0, 0, 0);
  expect_huge_status(&h, &status);
}

static void check_huge_sendrecv(void) {
  const struct huge_block h = huge_block_given();
  unsigned char *sent = marked_blocks(&h, 1, 0), *received = marked_blocks(&h, 1, 1);
  ROUTINE(sent, h.count, h.handle, next_rank(), 5, received, h.count, h.handle, previous_rank(), 5, world);
  expect_marks(&h, received, previous_rank(), previous_rank(), 0);
  expect_huge_status(&h, &status);
}

static void check_huge_replace(void) {
  const struct huge_block h = huge_block_given();
  unsigned char* memory = marked_blocks(&h, 1, 0);
  ROUTINE(memory, h.count, h.handle, next_rank(), 5, previous_rank(), 5, world);
  expect_marks(&h, memory, previous_rank(), previous_rank(), 0);
}

static void check_huge_bcast(void) {
  const struct huge_block h = huge_block_given();
  unsigned char* memory = marked_blocks(&h, 1, 0);
  ROUTINE(memory, h.count, h.handle, given.ranks - 1, world);
  complete_routine();
  expect_marks(&h, memory, given.ranks - 1, given.ranks - 1, 0);
}

static void check_huge_reduce(void) {
  const struct huge_block h = huge_block_given();
  unsigned char *sent = marked_blocks(&h, 1, 0), *received = marked_blocks(&h, 1, 1);
  ROUTINE(sent, received, h.count, h.handle, MPI_BXOR, 0, world);
  complete_routine();
  if (rank == 0) expect_marks(&h, received, 0, given.ranks - 1, 0);
}

static void check_huge_allreduce(void) {
  const struct huge_block h = huge_block_given();
  unsigned char* memory = marked_blocks(&h, 1, 0);
  ROUTINE(MPI_IN_PLACE, memory, h.count, h.handle, MPI_BXOR, world);
  complete_routine();
  expect_marks(&h, memory, 0, given.ranks - 1, 0);
}

static void check_huge_gather(void) {
  const struct huge_block h = huge_block_given();
  unsigned char *sent = marked_blocks(&h, 1, 0), *received = marked_blocks(&h, given.ranks, 1);
  ROUTINE(sent, h.count, h.handle, received, h.count, h.handle, 0, world);
  complete_routine();
  for (int i = 0; i < given.ranks && rank == 0; i++) expect_marks(&h, received + i * h.bytes, i, i, 0);
}

static void check_huge_scatter(void) {
  const struct huge_block h = huge_block_given();
  unsigned char *sent = marked_blocks(&h, given.ranks, 0), *received = marked_blocks(&h, 1, 1);
  ROUTINE(sent, h.count, h.handle, received, h.count, h.handle, 0, world);
  complete_routine();
  expect_marks(&h, received, 0, 0, rank);
}

static void exchange_huge(int sends_each) {
  const struct huge_block h = huge_block_given();
  unsigned char *sent = marked_blocks(&h, given.ranks, 0), *received = marked_blocks(&h, given.ranks, 1);
  ROUTINE(sent, h.count, h.handle, received, h.count, h.handle, world);
  complete_routine();
  for (int i = 0; i < given.ranks; i++) expect_marks(&h, received + i * h.bytes, i, i, sends_each ? rank : 0);
}

static void check_huge_allgather(void) { exchange_huge(0); }

static void check_huge_alltoall(void) { exchange_huge(1); }

static void check_huge_allgatherv(void) {
  const struct huge_block h = huge_block_given();
  const int counts[] = {(int)h.count, (int)h.count}, places[] = {0, (int)h.count};
  unsigned char *sent = marked_blocks(&h, 1, 0), *received = marked_blocks(&h, 2, 1);
  ROUTINE(sent, h.count, h.handle, received, counts, places, h.handle, world);
  complete_routine();
  for (int i = 0; i < given.ranks; i++) expect_marks(&h, received + i * h.bytes, i, i, 0);
}

static void check_huge_reduce_scatter(void) {
  const struct huge_block h = huge_block_given();
  unsigned char *sent = marked_blocks(&h, given.ranks, 0), *received = marked_blocks(&h, 1, 1);
  ROUTINE(sent, received, h.count, h.handle, MPI_BXOR, world);
  complete_routine();
  expect_marks(&h, received, 0, given.ranks - 1, rank);
}

static void move_huge(int puts) {
  const struct huge_block h = huge_block_given();
  const int source = puts ? 0 : 1;
  unsigned char* memory = marked_blocks(&h, 1, rank != source);
  MPI_Win handle;
  MPI_Win_create(memory, rank == 1 ? h.bytes : 0, 1, MPI_INFO_NULL, world, &handle);
  catch_errors_of(handle);
  MPI_Win_fence(0, handle);
  if (rank == 0) ROUTINE(memory, h.count, h.handle, 1, (MPI_Aint)0, h.count, h.handle, handle);
  MPI_Win_fence(0, handle);
  expect_marks(&h, memory, source, source, 0);
  MPI_Win_free(&handle);
}

static void check_huge_put(void) { move_huge(1); }

static void check_huge_get(void) { move_huge(0); }

/* A gap follows the block, so the library takes its path for strided files. */
static void view_huge_block(const struct huge_block* h, MPI_File file) {
  MPI_Datatype block, tile;
  MPI_Type_contiguous((int)(h->bytes / 8), MPI_INT64_T, &block);
  MPI_Type_create_resized(block, 0, h->bytes + 4096, &tile);
  MPI_Type_commit(&tile);
  MPI_File_set_view(file, h->bytes, MPI_INT64_T, tile, "native", MPI_INFO_NULL);
  MPI_Type_free(&tile);
  MPI_Type_free(&block);
}

/* The file is sparse, so reading it takes no room on the disk. */
static void check_huge_read(void) {
  const struct huge_block h = huge_block_given();
  if (rank == 0) {
    FILE* plain = fopen(file_name, "wb");
    for (long at = 0; plain != NULL && at < h.bytes; at = next_mark(&h, at)) {
      if (fseek(plain, h.bytes + at, SEEK_SET) != 0) cannot_go_on(file_name);
      putc(mark_at(salt_for(0, 0, 0), at), plain);
    }
    if (plain == NULL || fclose(plain) != 0) cannot_go_on(file_name);
  }
  MPI_Barrier(world);
  unsigned char* memory = marked_blocks(&h, 1, 1);
  MPI_File file = open_file(MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
  if (given.view != NO_VIEW) view_huge_block(&h, file);
  ROUTINE(file, (MPI_Offset)(given.view == NO_VIEW ? h.bytes : 0), memory, h.count, h.handle);
  expect_marks(&h, memory, 0, 0, 0);
  expect_huge_status(&h, &status);
  MPI_File_close(&file);
}
