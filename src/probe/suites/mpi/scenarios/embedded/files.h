// Checks MPI-IO against the file as the C library reads and writes it.
#pragma once

enum { FILE_SALT = 1000000 };

static void write_plain_file(int bytes) {
  if (rank == 0) {
    FILE* plain = fopen(file_name, "wb");
    for (int i = 0; plain != NULL && i < bytes; i++) putc(byte_at(FILE_SALT, i), plain);
    if (plain == NULL || fclose(plain) != 0) cannot_go_on(file_name);
  }
  MPI_Barrier(world);
}

static struct buffer image_of_file(int bytes) {
  return buffer_for("the file", base_type(BASE_CHAR), bytes, FILE_SALT);
}

/* By all ranks, once they have closed it. Removes the file. */
static void judge_file(struct buffer* image) {
  MPI_Barrier(world);
  if (rank != 0) return;
  FILE* plain = fopen(file_name, "rb");
  if (plain == NULL) {
    complain("value", "the file is missing");
    return;
  }
  long bytes = (long)fread(image->origin, 1, (size_t)image->high, plain);
  if (bytes == image->high && getc(plain) != EOF) bytes++;
  expect_number("the size of the file", bytes, image->high);
  judge_buffer(image);
  fclose(plain);
  remove(file_name);
}

static MPI_File open_file(int mode) {
  MPI_File file;
  MPI_File_open(world, file_name, mode, MPI_INFO_NULL, &file);
  return file;
}

/* What one rank sees of the file: items of `tile`, from `start` on. */
struct view {
  struct datatype* tile;
  int start, skipped, repeats; /* `skipped` counts ints, and `repeats` the signature in memory */
};

/* The model is in ints. The handle is made only for this rank's own view. */
static struct datatype* tile_of(int member, int length, int is_own) {
  struct datatype *ints = base_type(BASE_INT), *t = derived_from(ints);
  int lengths[MOST_BLOCKS], places[MOST_BLOCKS], blocks = 1 + number_for(600, 4), extent = 0;
  const int key = 700 + 8 * member;
  t->is_trial = !is_own;
  if (given.view == OVERLAPPING_VIEW) blocks = 1 + number_for(key, 4);
  for (int i = 0; i < blocks; i++) {
    if (given.view == OVERLAPPING_VIEW) {
      lengths[i] = 1 + number_for(key + 1, member == given.root % given.ranks ? 40 * length : length);
      places[i] = i * (lengths[i] + number_for(key + 2, 9));
      extent = places[i] + lengths[i];
    } else {
      /* Each row has a block for every rank. Scattered blocks leave holes, and the ranks' order turns. */
      const int is_scattered = given.view == SCATTERED_VIEW;
      lengths[i] = is_scattered ? 1 + number_for(key + i, length) : length;
      places[i] = (i * given.ranks + (member + is_scattered * number_for(601 + i, 7)) % given.ranks) * length;
      extent = blocks * given.ranks * length;
    }
    add_element(t, 4 * places[i], 4 * lengths[i]);
  }
  const int sizes[] = {blocks, given.ranks * length}, part[] = {blocks, length},
            corner[] = {0, member * length};
  MPI_Datatype row = MPI_INT;
  t->ub = 4 * extent;
  if (!is_own) return t;
  if (given.view == SUBARRAY_VIEW) {
    MPI_Type_create_subarray(2, sizes, part, corner, MPI_ORDER_C, MPI_INT, &t->handle);
  } else {
    MPI_Type_indexed(blocks, lengths, places, MPI_INT, &row);
    MPI_Type_create_resized(row, 0, t->ub, &t->handle);
    MPI_Type_free(&row);
  }
  return committed_type(t);
}

static struct view view_of(int member, const struct type_pair* pair, int is_own) {
  const int most = repeats_of(pair), ints = most * pair->bytes / 4;
  struct view v = {base_type(BASE_INT), 4 * number_for(610, 20), number_for(611 + member, 6), most};
  if (given.idle && number_for(900 + member, 2)) v.repeats = 0;
  if (given.view == NO_VIEW) v.skipped += member * (ints + 6);
  if (given.view == OVERLAPPING_VIEW) v.start = 4 * number_for(620 + member, 60);
  if (given.view != NO_VIEW) v.tile = tile_of(member, 1 + number_for(612, 8) + ints / 64, is_own);
  if (given.view != OVERLAPPING_VIEW || v.repeats == 0) return v;
  /* Mostly one whole tile, so that one rank's short blocks end within another's long one. */
  const int goes_on = number_for(613, 4) == 0;
  v.repeats = greater(1, v.tile->size / pair->bytes + goes_on * most);
  v.skipped *= goes_on;
  return v;
}

/* At the byte of the file that follows so many ints of the view. */
static struct cursor cursor_in(const struct view* v, int ints) {
  struct cursor c = cursor_at(v->tile, 4 * ints / v->tile->size);
  c.start += v->start;
  for (int i = 0; i < 4 * ints % v->tile->size; i++) next_offset(&c);
  return c;
}

static int offset_in(const struct view* v, int ints) {
  struct cursor c = cursor_in(v, ints);
  return next_offset(&c);
}

/* One access by this rank. */
struct file_access {
  MPI_File file;
  int offset, items;
  void* address;
  MPI_Datatype handle;
};

static void access_at_offset(const struct file_access* a) {
  ROUTINE(a->file, (MPI_Offset)a->offset, a->address, a->items, a->handle);
  complete_routine();
}

static void access_at_pointer(const struct file_access* a) {
  MPI_Offset position = -1;
  int size = 0;
  MPI_File_seek(a->file, a->offset, MPI_SEEK_SET);
  ROUTINE(a->file, a->address, a->items, a->handle);
  complete_routine();
  MPI_Type_size(a->handle, &size);
  MPI_File_get_position(a->file, &position);
  expect_number("the position afterwards", position, a->offset + (long)a->items * size / 4);
}

static void access_file(int writes, MPI_File (*open_it)(int mode),
                        void (*access_it)(const struct file_access*)) {
  given.derived = !given.derived ? NEITHER_SIDE : writes ? SEND_SIDE : RECEIVE_SIDE;
  const struct type_pair pair = draw_pair(0);
  const struct datatype* in_memory = writes ? pair.sent : pair.received;
  struct view own = view_of(rank, &pair, 1);
  int bytes = 0;
  for (int member = 0; member < given.ranks; member++) {
    const struct view v = view_of(member, &pair, 0);
    bytes = greater(bytes, offset_in(&v, v.skipped + v.repeats * pair.bytes / 4) + 8);
  }
  write_plain_file(bytes);
  const int items = own.repeats * pair.bytes / in_memory->size;
  struct buffer data = buffer_for("the buffer", in_memory, items, salt_for(rank, 0, 0)),
                image = image_of_file(bytes);
  struct file_access a = {open_it(writes ? MPI_MODE_RDWR : MPI_MODE_RDONLY), own.skipped, items, data.origin,
                          in_memory->handle};
  MPI_File_set_view(a.file, own.start, MPI_INT, own.tile->handle, "native", MPI_INFO_NULL);
  access_it(&a);
  if (items > 0) expect_count(&status, a.handle, items);
  MPI_File_close(&a.file);
  if (!writes)
    expect_bytes(&data, cursor_at(in_memory, 0), FILE_SALT, cursor_in(&own, own.skipped),
                 own.repeats * pair.bytes, OP_REPLACE);
  for (int member = 0; member < given.ranks && writes && rank == 0; member++) {
    const struct view v = view_of(member, &pair, 0);
    expect_bytes(&image, cursor_in(&v, v.skipped), salt_for(member, 0, 0), cursor_at(in_memory, 0),
                 v.repeats * pair.bytes, OP_REPLACE);
  }
  judge_buffer(&data);
  judge_file(&image);
  free_type(own.tile);
  free_pair(&pair);
}

static void check_read_at(void) { access_file(0, open_file, access_at_offset); }

static void check_write_at(void) { access_file(1, open_file, access_at_offset); }

static void check_read(void) { access_file(0, open_file, access_at_pointer); }

static void check_write(void) { access_file(1, open_file, access_at_pointer); }

static int ints_of_rank(int member) {
  return given.idle && member % 2 ? 0 : given.count + given.bytes / 4 + member;
}

/* The ranks use the shared pointer in order: by the routine's own promise, or else by taking turns. */
static void access_in_order(int writes, int takes_turns) {
  const struct datatype* ints = base_type(BASE_INT);
  int before[MOST_RANKS + 1] = {0};
  MPI_Offset position = -1;
  for (int member = 0; member < given.ranks; member++)
    before[member + 1] = before[member] + ints_of_rank(member);
  const int total = before[given.ranks];
  struct buffer data = buffer_for("the buffer", ints, ints_of_rank(rank), salt_for(rank, 0, 0));
  struct buffer image = image_of_file(4 * (total + 3));
  write_plain_file(image.high);
  MPI_File file = open_file(MPI_MODE_RDWR);
  MPI_File_set_view(file, 4, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_seek_shared(file, 1, MPI_SEEK_SET);
  for (int turn = 0; turn < given.ranks; turn++) {
    if (turn == (takes_turns ? rank : 0))
      ROUTINE(file, data.origin, ints_of_rank(rank), MPI_INT), complete_routine();
    MPI_Barrier(world);
  }
  MPI_File_get_position_shared(file, &position);
  expect_number("the shared position afterwards", position, total + 1);
  MPI_File_close(&file);
  if (!writes)
    expect_bytes(&data, cursor_at(ints, 0), FILE_SALT, cursor_at(ints, 2 + before[rank]),
                 4 * ints_of_rank(rank), OP_REPLACE);
  for (int member = 0; member < given.ranks && writes; member++)
    expect_bytes(&image, cursor_at(ints, 2 + before[member]), salt_for(member, 0, 0), cursor_at(ints, 0),
                 4 * ints_of_rank(member), OP_REPLACE);
  judge_buffer(&data);
  judge_file(&image);
}

static void check_read_ordered(void) { access_in_order(0, 0); }

static void check_write_ordered(void) { access_in_order(1, 0); }

static void check_read_shared(void) { access_in_order(0, 1); }

static void check_write_shared(void) { access_in_order(1, 1); }

static void expect_position(MPI_File file, const struct view* v, int right) {
  MPI_Offset got = -1;
  MPI_File_get_position(file, &got);
  expect_number("the position", got, right);
  MPI_File_get_byte_offset(file, right, &got);
  expect_number("the byte offset", got, offset_in(v, right));
}

/* The file ends just after an int of rank 0's view. A read stops there. */
static void check_seek(void) {
  const struct type_pair pair = draw_pair(0);
  const struct view first = view_of(0, &pair, 0);
  struct view own = view_of(rank, &pair, 1);
  const int bytes = offset_in(&first, given.count + 20) + 4;
  int end = 0;
  while (offset_in(&own, end) < bytes) end++;
  struct buffer image = image_of_file(bytes),
                data = buffer_for("the buffer", pair.sent, 9, salt_for(rank, 0, 0));
  write_plain_file(bytes);
  MPI_File file = open_file(MPI_MODE_RDONLY);
  MPI_File_set_view(file, own.start, MPI_INT, own.tile->handle, "native", MPI_INFO_NULL);
  expect_position(file, &own, 0);
  MPI_File_seek(file, given.count + 7, MPI_SEEK_SET);
  expect_position(file, &own, given.count + 7);
  MPI_File_seek(file, -5, MPI_SEEK_CUR);
  expect_position(file, &own, given.count + 2);
  MPI_File_seek(file, -2, MPI_SEEK_END);
  expect_position(file, &own, end - 2);
  MPI_File_read_at(file, end - 2, data.origin, 2, MPI_INT, &status);
  expect_bytes(&data, cursor_at(pair.sent, 0), FILE_SALT, cursor_in(&own, end - 2), 8, OP_REPLACE);
  judge_buffer(&data);
  if (given.view == NO_VIEW)
    MPI_File_read_at(file, end - 2, data.origin, 9, MPI_INT, &status), expect_count(&status, MPI_INT, 2);
  MPI_File_close(&file);
  judge_file(&image);
  free_type(own.tile);
}

static void expect_file_size(MPI_File file, int right) {
  MPI_Offset got = -1;
  MPI_File_get_size(file, &got);
  expect_number("the size", got, right);
  MPI_Barrier(world);
}

static void check_file_size(void) {
  const int kept = given.count + given.bytes;
  struct buffer image = image_of_file(kept);
  MPI_Offset position = -1;
  write_plain_file(kept + 9);
  MPI_File file = open_file(MPI_MODE_RDWR | MPI_MODE_APPEND);
  MPI_File_get_position(file, &position);
  expect_number("the position for appending", position, kept + 9);
  expect_file_size(file, kept + 9);
  MPI_File_preallocate(file, kept);
  expect_file_size(file, kept + 9);
  MPI_File_preallocate(file, kept + 30);
  expect_file_size(file, kept + 30);
  MPI_File_set_size(file, kept + 5000);
  expect_file_size(file, kept + 5000);
  MPI_File_set_size(file, kept);
  expect_file_size(file, kept);
  MPI_File_close(&file);
  judge_file(&image);
  MPI_Barrier(world);
  file = open_file(MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE);
  expect_file_size(file, 0);
  MPI_File_close(&file);
  MPI_Barrier(world);
  expect_number("whether the file outlives MPI_MODE_DELETE_ON_CLOSE", access(file_name, F_OK) == 0, 0);
}
