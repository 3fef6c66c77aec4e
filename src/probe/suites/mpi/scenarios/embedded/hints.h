// Checks info objects, and the hints that other objects take and give back.
#pragma once

enum { KEYS = 6, INFO_TEXT = 1100 };

/* Returns whether it has the key. */
static int read_hint(MPI_Info info, const char* key, char* value) {
  int is_found = 0;
  value[0] = 0;
  MPI_Info_get(info, key, 250, value, &is_found);
  return is_found != 0;
}

static int keys_in(MPI_Info info) {
  int keys = -1;
  MPI_Info_get_nkeys(info, &keys);
  return keys;
}

/* Each key that it lists must have a value, and the same one in a duplicate's duplicate. Frees the original.
 */
static MPI_Info duplicate_hints(MPI_Info info) {
  char key[INFO_TEXT], value[INFO_TEXT], copied[INFO_TEXT];
  MPI_Info unread, copy;
  MPI_Info_dup(info, &unread);
  MPI_Info_dup(unread, &copy);
  MPI_Info_free(&unread);
  expect_number("the number of keys in a duplicate", keys_in(copy), keys_in(info));
  for (int i = keys_in(info) - 1; i >= 0; i--) {
    MPI_Info_get_nthkey(info, i, key);
    if (!read_hint(info, key, value)) complain("hint", "the key %.80s is listed but has no value", key);
    if (!read_hint(copy, key, copied) || strcmp(value, copied) != 0)
      complain("hint", "a duplicate loses the value of %.80s", key);
  }
  MPI_Info_free(&info);
  return copy;
}

/* Keys are set, replaced and deleted at random, and the object is replaced by its duplicate. */
static void check_info(void) {
  char keys[KEYS][16], model[KEYS][64] = {""}, got[INFO_TEXT];
  MPI_Info info;
  for (int i = 0; i < KEYS; i++) snprintf(keys[i], sizeof keys[i], "%s_%d", i % 2 ? "key" : "KEY", i / 2);
  MPI_Info_create(&info);
  for (int step = 0; step < 10 * given.rounds; step++) {
    const int action = draw_between(0, 3), chosen = draw_between(0, KEYS - 1);
    int present = 0;
    if (action == 0) info = duplicate_hints(info);
    if (action == 1 && model[chosen][0]) MPI_Info_delete(info, keys[chosen]), model[chosen][0] = 0;
    if (action >= 2) {
      snprintf(model[chosen], sizeof model[chosen], "%0*d", draw_between(1, 50), step);
      MPI_Info_set(info, keys[chosen], model[chosen]);
    }
    for (int i = 0; i < KEYS; i++) {
      present += model[i][0] != 0;
      expect_number("whether a key is present", read_hint(info, keys[i], got), model[i][0] != 0);
      if (strcmp(got, model[i]) != 0) complain("hint", "%s is '%.60s', not '%s'", keys[i], got, model[i]);
    }
    expect_number("the number of keys", keys_in(info), present);
  }
  MPI_Info_free(&info);
}

/* `pairs` ends with a null pointer. Any library must ignore the hint that this adds. */
static MPI_Info hints_of(const char* const* pairs) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "numport_unknown", "true");
  for (; *pairs != NULL; pairs += 2) MPI_Info_set(info, pairs[0], pairs[1]);
  return info;
}

/* What a library gives back it must also take. */
static void check_communicator_hints(void) {
  const char* const pairs[] = {"mpi_assert_no_any_source", "true", "mpi_assert_no_any_tag", "true", NULL};
  struct communicator c = make_parent();
  MPI_Info info = hints_of(pairs);
  for (int turn = 0; turn < given.rounds; turn++) {
    MPI_Comm parent = c.handle;
    const int keys = keys_in(info);
    if (turn % 2 == 0) MPI_Comm_dup_with_info(parent, info, &c.handle), MPI_Comm_free(&parent);
    if (turn % 2 == 1) MPI_Comm_set_info(c.handle, info);
    expect_number("the number of keys that were passed in", keys_in(info), keys);
    info = duplicate_hints(info);
    MPI_Info_free(&info);
    MPI_Comm_get_info(c.handle, &info);
    info = duplicate_hints(info);
  }
  MPI_Info_free(&info);
  expect_communicator(&c);
}

static void check_window_hints(void) {
  const char* const pairs[] = {"no_locks", "true", "accumulate_ordering", "none", "same_size", "true", NULL};
  MPI_Info info = hints_of(pairs);
  for (int turn = 0; turn < given.rounds; turn++) {
    int* memory = NULL;
    MPI_Win handle;
    MPI_Win_allocate(4, 4, info, world, (void*)&memory, &handle);
    catch_errors_of(handle);
    MPI_Info_free(&info);
    MPI_Win_get_info(handle, &info);
    info = duplicate_hints(info);
    *memory = -1;
    MPI_Win_fence(0, handle);
    MPI_Put(&rank, 1, MPI_INT, next_rank(), 0, 1, MPI_INT, handle);
    MPI_Win_fence(0, handle);
    expect_number("value", *memory, previous_rank());
    MPI_Win_free(&handle);
  }
  MPI_Info_free(&info);
}
