// Checks attributes, and the error codes that a program adds.
#pragma once

enum { ATTRIBUTES = 5 };

/* An attribute's value points to one of these. */
struct attribute {
  int key, is_copied, deletions;
  int also_deletes; /* the key of another, or 0 */
  struct attribute* copy;
};

static int copy_attribute(MPI_Comm from, int key, void* state, void* value, void* copied, int* is_copied) {
  const struct attribute* a = (const struct attribute*)value;
  (void)from, (void)state;
  expect_number("the key that the copy function gets", key, a->key);
  *(void**)copied = a->copy;
  *is_copied = a->is_copied;
  return 0;
}

static int delete_attribute(MPI_Comm from, int key, void* value, void* state) {
  struct attribute* a = (struct attribute*)value;
  (void)state;
  expect_number("the key that the delete function gets", key, a->key);
  a->deletions++;
  if (a->also_deletes != 0) MPI_Comm_delete_attr(from, a->also_deletes);
  return 0;
}

static void expect_attribute(MPI_Comm of, const struct attribute* a, int is_present) {
  void* got = NULL;
  int is_found = 0;
  MPI_Comm_get_attr(of, a->key, (void*)&got, &is_found);
  expect_number("whether an attribute is present", is_found != 0, is_present);
  if (is_found && got != a) complain("attribute", "an attribute has another's value");
}

/* One is deleted by hand, and its delete function deletes another. The rest go with their communicator. */
static void check_attributes(void) {
  struct attribute* own = (struct attribute*)scratch(2L * ATTRIBUTES * (long)sizeof(struct attribute));
  struct attribute* copies = own + ATTRIBUTES;
  const int first = draw_between(0, ATTRIBUTES - 1);
  const int second = (first + draw_between(1, ATTRIBUTES - 1)) % ATTRIBUTES;
  MPI_Comm parent = make_parent().handle, child;
  for (int i = 0; i < ATTRIBUTES; i++) {
    MPI_Comm_create_keyval(copy_attribute, delete_attribute, &own[i].key, (void*)own);
    copies[i].key = own[i].key;
    own[i].copy = &copies[i];
    own[i].is_copied = draw_between(0, 2) != 0;
    MPI_Comm_set_attr(parent, own[i].key, (void*)&own[i]);
  }
  ROUTINE(parent, &child);
  complete_routine();
  own[first].also_deletes = own[second].key;
  MPI_Comm_delete_attr(parent, own[first].key);
  for (int i = 0; i < ATTRIBUTES; i++) {
    int key = own[i].key;
    expect_attribute(parent, &own[i], i != first && i != second);
    expect_attribute(child, &copies[i], own[i].is_copied);
    MPI_Comm_free_keyval(&key);
  }
  MPI_Comm_free(&parent);
  MPI_Comm_free(&child);
  for (int i = 0; i < ATTRIBUTES; i++) {
    expect_number("the number of an attribute's deletions", own[i].deletions, 1);
    expect_number("the number of its copy's deletions", copies[i].deletions, own[i].is_copied);
  }
}

/* The largest tag must work. */
static void check_largest_tag(void) {
  const int* largest = NULL;
  int is_found = 0, got = -1;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void*)&largest, &is_found);
  expect_number("whether MPI_TAG_UB is at least 32767", is_found && *largest >= 32767, 1);
  if (!is_found) return;
  MPI_Sendrecv(&rank, 1, MPI_INT, next_rank(), *largest, &got, 1, MPI_INT, source_to_match(),
               tag_to_match(*largest), world, &status);
  expect_envelope(&status, previous_rank(), *largest);
  expect_number("value", got, previous_rank());
}

static void check_window_attributes(void) {
  const int unit = 1 << number_for(0, 4);
  struct window w = make_window(8 * (given.count + 1), unit);
  const void* base = NULL;
  const MPI_Aint* size = NULL;
  const int* own_unit = NULL;
  int found[3] = {0, 0, 0};
  MPI_Win_get_attr(w.handle, MPI_WIN_BASE, (void*)&base, &found[0]);
  MPI_Win_get_attr(w.handle, MPI_WIN_SIZE, (void*)&size, &found[1]);
  MPI_Win_get_attr(w.handle, MPI_WIN_DISP_UNIT, (void*)&own_unit, &found[2]);
  expect_number("whether the window has its attributes", found[0] && found[1] && found[2], 1);
  expect_number("whether MPI_WIN_BASE is the window's memory", base == w.memory, 1);
  if (found[1]) expect_number("MPI_WIN_SIZE", *size, w.bytes);
  if (found[2]) expect_number("MPI_WIN_DISP_UNIT", *own_unit, unit);
  free_window(&w);
}

static void check_error_codes(void) {
  enum { CODES = 4 };
  int classes[2], codes[CODES], got = -1;
  char texts[CODES][32], text[INFO_TEXT];
  for (int i = 0; i < 2; i++) MPI_Add_error_class(&classes[i]);
  for (int i = 0; i < CODES; i++) {
    snprintf(texts[i], sizeof texts[i], "error number %d", i);
    MPI_Add_error_code(classes[i % 2], &codes[i]);
    MPI_Add_error_string(codes[i], "to be replaced");
    MPI_Add_error_string(codes[i], texts[i]);
  }
  for (int i = 0; i < CODES; i++) {
    MPI_Error_class(codes[i], &got);
    expect_number("the class of a code", got, classes[i % 2]);
    MPI_Error_string(codes[i], text, &got);
    if (strcmp(text, texts[i]) != 0) complain("text", "a code reads '%.60s', not '%s'", text, texts[i]);
  }
}
