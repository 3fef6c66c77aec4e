// Checks MPI-IO under hints, and with ranks that write between one another's bytes.
#pragma once

static MPI_Info file_hints_given(void) {
  const char* const choices[][7] = {
      {NULL},
      {"romio_no_indep_rw", "true", "collective_buffering", "true", "cb_nodes", "1", NULL},
      {"cb_buffer_size", "256", "cb_nodes", "2", "cb_config_list", "*:*", NULL},
      {"romio_cb_write", "disable", "romio_cb_read", "disable", "collective_buffering", "false", NULL}};
  return hints_of(choices[given.hints]);
}

/* The hints that an open file gives back must do for opening it again. */
static MPI_File open_with_hints(int mode) {
  MPI_Info info = file_hints_given();
  MPI_File file;
  MPI_File_open(world, file_name, mode, info, &file);
  MPI_Info_free(&info);
  MPI_File_get_info(file, &info);
  MPI_File_set_info(file, info);
  MPI_File_close(&file);
  MPI_File_open(world, file_name, mode, info, &file);
  MPI_Info_free(&info);
  return file;
}

static void check_hinted_read(void) { access_file(0, open_with_hints, access_at_offset); }

static void check_hinted_write(void) { access_file(1, open_with_hints, access_at_offset); }

/* This rank sees one int in every `stride`, from int number `first` on. */
static MPI_File open_column(long first, long stride) {
  MPI_Datatype column;
  MPI_Type_create_resized(MPI_INT, 0, 4 * stride, &column);
  MPI_Type_commit(&column);
  MPI_File file = open_with_hints(MPI_MODE_RDWR);
  MPI_File_set_view(file, 4 * first, MPI_INT, column, "native", MPI_INFO_NULL);
  MPI_Type_free(&column);
  return file;
}

enum { FILE_ROWS = 400 };

/* The ranks own the ints of the file in turn. Rank 0 writes all of its own again and again through a view,
   which a library may do by rewriting the gaps too. Meanwhile the others write theirs one by one. */
static void interleave_writes(void (*write_them)(MPI_File file, const unsigned char* own)) {
  const struct datatype* ints = base_type(BASE_INT);
  const struct buffer data = buffer_for("the buffer", ints, FILE_ROWS, salt_for(rank, 0, 0));
  struct buffer image = image_of_file(4 * FILE_ROWS * given.ranks);
  write_plain_file(image.high);
  MPI_File file = open_column(0, rank == 0 ? given.ranks : 1);
  MPI_Barrier(world);
  write_them(file, data.origin);
  MPI_File_close(&file);
  for (int i = 0; i < FILE_ROWS * given.ranks; i++)
    expect_bytes(&image, cursor_at(ints, i), salt_for(i % given.ranks, 0, 0),
                 cursor_at(ints, i / given.ranks), 4, OP_REPLACE);
  judge_file(&image);
}

static void write_row(MPI_File file, const unsigned char* own, long row) {
  if (rank == 0) ROUTINE(file, 0, own, FILE_ROWS, MPI_INT);
  if (rank != 0) ROUTINE(file, row * given.ranks + rank, own + 4 * row, 1, MPI_INT);
}

static void write_rows_apart(MPI_File file, const unsigned char* own) {
  MPI_Request others;
  int have_ended = 0;
  for (long row = 0; row < FILE_ROWS && rank != 0; row++) write_row(file, own, row), usleep(50);
  for (MPI_Ibarrier(world, &others); !have_ended; MPI_Test(&others, &have_ended, MPI_STATUS_IGNORE)) {
    if (rank == 0) write_row(file, own, 0);
  }
}

static void write_rows_together(MPI_File file, const unsigned char* own) {
  for (long row = 0; row < FILE_ROWS; row++) write_row(file, own, row);
}

static void check_interleaved_writes(void) { interleave_writes(write_rows_apart); }

static void check_interleaved_collectives(void) { interleave_writes(write_rows_together); }

enum { PATCHES = 1000, PATCH_ROWS = 10 };

/* Each call writes a new patch of the file, in which the ranks own the ints in turn and one column stays as
   it is. The holes invite the ranks that write for all to rewrite one another's parts, which is a race. */
static void check_interleaved_patches(void) {
  const int rows = PATCHES * PATCH_ROWS, columns = given.ranks + 1;
  const struct datatype* ints = base_type(BASE_INT);
  const struct buffer data = buffer_for("the buffer", ints, rows, salt_for(rank, 0, 0));
  struct buffer image = image_of_file(4 * rows * columns);
  write_plain_file(image.high);
  MPI_File file = open_column(rank, columns);
  for (long row = 0; row < rows; row += PATCH_ROWS) ROUTINE(file, data.origin + 4 * row, PATCH_ROWS, MPI_INT);
  MPI_File_close(&file);
  for (int i = 0; i < rows * columns; i++) {
    if (i % columns < given.ranks)
      expect_bytes(&image, cursor_at(ints, i), salt_for(i % columns, 0, 0), cursor_at(ints, i / columns), 4,
                   OP_REPLACE);
  }
  judge_file(&image);
}
