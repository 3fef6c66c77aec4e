// Checks how requests start, end and are cancelled.
#pragma once

static void expect_cancelled(const MPI_Status* of, int right) {
  int is_cancelled = -1;
  MPI_Test_cancelled(of, &is_cancelled);
  expect_number("the flag of MPI_Test_cancelled", is_cancelled != 0, right);
}

/* A receive that is cancelled takes no message, and a persistent one can be started again. */
static void check_cancel(void) {
  struct transfer t = draw_transfer(0);
  MPI_Request receive, send_request;
  MPI_Recv_init(t.to.origin, t.received, MPI_INT, source_to_match(), tag_to_match(7), world, &receive);
  for (int turn = 1; turn <= given.rounds; turn++) {
    MPI_Request other;
    renew_transfer(&t, turn);
    MPI_Irecv(t.to.origin, t.received, MPI_INT, source_to_match(), tag_to_match(7), world, &other);
    MPI_Cancel(&other);
    MPI_Wait(&other, &status);
    expect_cancelled(&status, 1);
    MPI_Start(&receive);
    MPI_Cancel(&receive);
    MPI_Wait(&receive, &status);
    expect_cancelled(&status, 1);
    judge_buffer(&t.to);
    MPI_Barrier(world);
    MPI_Isend(t.from.origin, t.sent, MPI_INT, next_rank(), 7, world, &send_request);
    MPI_Start(&receive);
    MPI_Wait(&receive, &status);
    MPI_Wait(&send_request, MPI_STATUS_IGNORE);
    expect_cancelled(&status, 0);
    expect_transfer(&t, salt_for(previous_rank(), 0, turn));
    MPI_Barrier(world);
  }
  MPI_Request_free(&receive);
}

/* A receive from each rank, a send to each, and perhaps both with MPI_PROC_NULL. Two more never start. */
enum { MOST_REQUESTS = 2 * MOST_RANKS + 4 };

/* `complete` waits for some requests, counts them in `times`, and returns 0 once none is active. */
static void complete_with(int (*complete)(int length, MPI_Request* list, int* times)) {
  const int peers = given.ranks + given.proc_null, started = 2 * peers;
  int sent[MOST_RANKS + 1], got[MOST_RANKS + 1], unused = 0;
  MPI_Request list[MOST_REQUESTS];
  for (int i = 0; i < peers; i++) {
    const int peer = i < given.ranks ? i : MPI_PROC_NULL;
    MPI_Recv_init(&got[i], 1, MPI_INT, peer, 7, world, &list[i]);
    MPI_Send_init(&sent[i], 1, MPI_INT, peer, 7, world, &list[peers + i]);
  }
  MPI_Recv_init(&unused, 1, MPI_INT, rank, 8, world, &list[started]);
  list[started + 1] = MPI_REQUEST_NULL;
  for (int turn = 1; turn <= given.rounds; turn++) {
    int times[MOST_REQUESTS] = {0};
    for (int i = 0; i < peers; i++) sent[i] = 10000 * turn + 100 * rank + i, got[i] = -1;
    MPI_Startall(started, list);
    while (complete(started + 2, list, times)) continue;
    for (int i = 0; i < started + 2; i++) expect_number("the number of completions", times[i], i < started);
    for (int i = 0; i < peers; i++)
      expect_number("value", got[i], i < given.ranks ? 10000 * turn + 100 * i + rank : -1);
  }
  for (int i = 0; i <= started; i++) MPI_Request_free(&list[i]);
}

static int count_completions(int* times, const int* indices, int done) {
  for (int i = 0; i < done; i++) {
    if (indices[i] >= 0 && indices[i] < MOST_REQUESTS) times[indices[i]]++;
  }
  return done != MPI_UNDEFINED;
}

static int wait_for_any(int length, MPI_Request* list, int* times) {
  int which = 0;
  MPI_Waitany(length, list, &which, MPI_STATUS_IGNORE);
  return which != MPI_UNDEFINED && count_completions(times, &which, 1);
}

static int test_for_any(int length, MPI_Request* list, int* times) {
  int which = 0, is_done = 0;
  MPI_Testany(length, list, &which, &is_done, MPI_STATUS_IGNORE);
  return !is_done || (which != MPI_UNDEFINED && count_completions(times, &which, 1));
}

static int complete_some(int length, MPI_Request* list, int* times) {
  int indices[MOST_REQUESTS] = {0}, done = 0;
  ROUTINE(length, list, &done, indices, MPI_STATUSES_IGNORE);
  return count_completions(times, indices, done);
}

static int test_for_all(int length, MPI_Request* list, int* times) {
  int is_done = 0;
  MPI_Testall(length, list, &is_done, MPI_STATUSES_IGNORE);
  for (int i = 0; i < length - 2; i++) times[i] = is_done != 0;
  return !is_done;
}

static void check_waitany(void) { complete_with(wait_for_any); }

static void check_testany(void) { complete_with(test_for_any); }

static void check_some(void) { complete_with(complete_some); }

static void check_testall(void) { complete_with(test_for_all); }

/* The two ends may cut a message into different partitions, and these become ready in any order. */
static void check_partitions(void) {
  const int parts_sent = 1 + number_for(0, 6), parts_received = 1 + number_for(1, 6);
  given.count = (given.count + given.bytes / 100) * parts_sent * parts_received;
  given.bytes = 0;
  struct transfer t = draw_transfer(0);
  MPI_Request receive;
  MPI_Precv_init(t.to.origin, parts_received, t.received / parts_received, MPI_INT, previous_rank(), 7, world,
                 MPI_INFO_NULL, &receive);
  MPI_Psend_init(t.from.origin, parts_sent, t.sent / parts_sent, MPI_INT, next_rank(), 7, world,
                 MPI_INFO_NULL, &request);
  for (int turn = 1; turn <= given.rounds; turn++) {
    renew_transfer(&t, turn);
    MPI_Start(&receive);
    MPI_Start(&request);
    for (int part = 0; part < parts_sent; part++) MPI_Pready((part + turn) % parts_sent, request);
    for (int has_arrived = !given.late; !has_arrived;)
      MPI_Parrived(receive, parts_received - 1, &has_arrived);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_transfer(&t, salt_for(previous_rank(), 0, turn));
  }
  MPI_Request_free(&receive);
  MPI_Request_free(&request);
}

/* These calls are not collective, so the last rank need not make any. */
static void check_partitions_of_some(void) {
  if (rank < --given.ranks) check_partitions();
}
