// Checks the set operations on groups.
#pragma once

static struct members all_members(void) {
  struct members list = no_members();
  while (list.size < given.ranks) append_member(&list, list.size);
  return list;
}

static struct members shuffled(struct members list) {
  for (int i = 1; i < list.size; i++) {
    const int other = draw_between(0, i), own = list.at[i];
    list.at[i] = list.at[other];
    list.at[other] = own;
  }
  return list;
}

static struct members draw_members(void) {
  struct members list = shuffled(all_members());
  list.size = draw_between(0, list.size);
  return list;
}

/* Those of `list` that are, or are not, among `others`. */
static struct members filtered(const struct members* list, const struct members* others, int are_among) {
  struct members kept = no_members();
  for (int i = 0; i < list->size; i++) {
    if ((place_among(others, list->at[i]) >= 0) == are_among) append_member(&kept, list->at[i]);
  }
  return kept;
}

/* Frees the group. */
static void expect_group(MPI_Group group, const struct members* right) {
  const struct members everyone = all_members();
  int size = -1, own = -1, places[MOST_RANKS];
  MPI_Group whole;
  MPI_Group_size(group, &size);
  expect_number("the group's size", size, right->size);
  MPI_Group_rank(group, &own);
  expect_number("the rank in the group", own,
                place_among(right, rank) < 0 ? MPI_UNDEFINED : place_among(right, rank));
  MPI_Comm_group(world, &whole);
  MPI_Group_translate_ranks(whole, given.ranks, everyone.at, group, places);
  for (int i = 0; i < given.ranks; i++)
    expect_number("a translated rank", places[i],
                  place_among(right, i) < 0 ? MPI_UNDEFINED : place_among(right, i));
  free_group(whole);
  free_group(group);
}

static void combine_groups(int keeps_shared, int adds_second) {
  const struct members first = draw_members(), second = draw_members(), added = filtered(&second, &first, 0);
  struct members right = adds_second ? first : filtered(&first, &second, keeps_shared);
  MPI_Group a = group_of(&first), b = group_of(&second), result;
  for (int i = 0; i < added.size && adds_second; i++) append_member(&right, added.at[i]);
  ROUTINE(a, b, &result);
  expect_group(result, &right);
  free_group(a);
  free_group(b);
}

static void check_union(void) { combine_groups(1, 1); }

static void check_intersection(void) { combine_groups(1, 0); }

static void check_difference(void) { combine_groups(0, 0); }

static void select_members(int by_range, int excludes) {
  const struct members parent = shuffled(all_members());
  struct members places = draw_members(), chosen = no_members();
  int range[1][3];
  range[0][0] = draw_between(0, given.ranks - 1);
  range[0][1] = draw_between(0, given.ranks - 1);
  range[0][2] = draw_between(1, 3) * (range[0][1] < range[0][0] ? -1 : 1);
  if (by_range) places.size = (range[0][1] - range[0][0]) / range[0][2] + 1;
  for (int i = 0; i < places.size; i++)
    append_member(&chosen, parent.at[by_range ? range[0][0] + i * range[0][2] : places.at[i]]);
  const struct members right = excludes ? filtered(&parent, &chosen, 0) : chosen;
  MPI_Group group = group_of(&parent), result;
  ROUTINE(group, by_range ? 1 : places.size, by_range ? (void*)range : (void*)places.at, &result);
  expect_group(result, &right);
  free_group(group);
}

static void check_inclusion(void) { select_members(0, 0); }

static void check_exclusion(void) { select_members(0, 1); }

static void check_range_inclusion(void) { select_members(1, 0); }

static void check_range_exclusion(void) { select_members(1, 1); }

static void check_group_comparison(void) {
  const struct members first = draw_members();
  const struct members second = draw_between(0, 1) ? shuffled(first) : draw_members();
  const int is_similar = first.size == second.size && filtered(&first, &second, 0).size == 0;
  const int is_same = is_similar && memcmp(first.at, second.at, sizeof(int) * (size_t)first.size) == 0;
  MPI_Group a = group_of(&first), b = group_of(&second);
  int result = -1;
  MPI_Group_compare(a, b, &result);
  expect_number("the comparison", result, is_same ? MPI_IDENT : is_similar ? MPI_SIMILAR : MPI_UNEQUAL);
  free_group(a);
  free_group(b);
}
