// Checks the calls that name no process, or a request that is null or not started.
#pragma once

static void expect_no_message(int source) {
  expect_envelope(&status, source, MPI_ANY_TAG);
  expect_count(&status, MPI_INT, 0);
  memset(&status, 1, sizeof status);
}

static void check_null_receive(void) {
  struct transfer t = draw_transfer(0);
  memset(&status, 1, sizeof status);
  ROUTINE(t.to.origin, t.received, MPI_INT, MPI_PROC_NULL, 7, world);
  for (int turn = 0; turn < given.rounds; turn++) complete_routine(), expect_no_message(MPI_PROC_NULL);
  if (given.form == PERSISTENT) MPI_Request_free(&request);
  judge_buffer(&t.to);
}

static void check_null_sendrecv(void) {
  struct transfer t = draw_transfer(0);
  memset(&status, 1, sizeof status);
  MPI_Sendrecv(t.from.origin, t.sent, MPI_INT, MPI_PROC_NULL, 7, t.to.origin, t.received, MPI_INT,
               MPI_PROC_NULL, 7, world, &status);
  expect_no_message(MPI_PROC_NULL);
  judge_buffer(&t.to);
}

static void check_null_probe(void) {
  int is_found = 0, unused = 0;
  MPI_Message matched;
  memset(&status, 1, sizeof status);
  MPI_Probe(MPI_PROC_NULL, 7, world, &status);
  expect_no_message(MPI_PROC_NULL);
  MPI_Iprobe(MPI_PROC_NULL, 7, world, &is_found, &status);
  expect_number("the flag of MPI_Iprobe", is_found != 0, 1);
  expect_no_message(MPI_PROC_NULL);
  MPI_Mprobe(MPI_PROC_NULL, 7, world, &matched, &status);
  expect_no_message(MPI_PROC_NULL);
  MPI_Mrecv(&unused, 1, MPI_INT, &matched, &status);
  expect_no_message(MPI_PROC_NULL);
}

/* Such a request is complete at once, with an empty status. */
static void expect_idle(MPI_Request idle) {
  int is_done = 0;
  memset(&status, 1, sizeof status);
  MPI_Request_get_status(idle, &is_done, &status);
  expect_number("the flag of MPI_Request_get_status", is_done != 0, 1);
  expect_no_message(MPI_ANY_SOURCE);
  is_done = 0;
  MPI_Test(&idle, &is_done, &status);
  expect_number("the flag of MPI_Test", is_done != 0, 1);
  expect_no_message(MPI_ANY_SOURCE);
  MPI_Wait(&idle, &status);
  expect_no_message(MPI_ANY_SOURCE);
}

static void check_idle_requests(void) {
  int got = 0;
  expect_idle(MPI_REQUEST_NULL);
  MPI_Recv_init(&got, 1, MPI_INT, rank, 7, world, &request);
  expect_idle(request);
  MPI_Start(&request);
  MPI_Send(&rank, 1, MPI_INT, rank, 7, world);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect_idle(request);
  MPI_Request_free(&request);
}

static void expect_arrived(MPI_Request idle) {
  int has_arrived = 0;
  MPI_Parrived(idle, 0, &has_arrived);
  expect_number("the flag of MPI_Parrived", has_arrived != 0, 1);
}

static void check_idle_partitions(void) {
  int got = 0;
  MPI_Request both[2];
  MPI_Precv_init(&got, 1, 1, MPI_INT, previous_rank(), 7, world, MPI_INFO_NULL, &both[0]);
  MPI_Psend_init(&rank, 1, 1, MPI_INT, next_rank(), 7, world, MPI_INFO_NULL, &both[1]);
  MPI_Startall(2, both);
  MPI_Pready(0, both[1]);
  MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
  expect_arrived(both[0]);
  expect_arrived(MPI_REQUEST_NULL);
  MPI_Request_free(&both[0]);
  MPI_Request_free(&both[1]);
}
