// Checks sessions, in a job that never calls MPI_Init.
#pragma once

static MPI_Comm communicator_of(MPI_Session session, const char* tag) {
  MPI_Group everyone;
  MPI_Comm made;
  MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
  MPI_Comm_create_from_group(everyone, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made);
  MPI_Group_free(&everyone);
  return made;
}

/* One call may complete requests of all the communicators of a session. */
static void use_session(MPI_Session session) {
  MPI_Comm both[2] = {communicator_of(session, "first"), communicator_of(session, "second")};
  MPI_Request requests[4];
  int sent[2], got[2] = {-1, -1}, sum = -1;
  MPI_Comm_rank(both[0], &rank);
  for (int i = 0; i < 2; i++) {
    sent[i] = 100 * i + rank;
    MPI_Irecv(&got[i], 1, MPI_INT, previous_rank(), 7, both[i], &requests[i]);
  }
  for (int i = 1; i >= 0; i--) MPI_Isend(&sent[i], 1, MPI_INT, next_rank(), 7, both[i], &requests[2 + i]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < 2; i++) {
    expect_number("value", got[i], 100L * i + previous_rank());
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, both[i]);
    expect_number("value", sum, given.ranks * (given.ranks - 1L) / 2);
    MPI_Comm_free(&both[i]);
  }
}

/* A session may outlive another, and a new one may start after the last has ended. */
static void check_sessions(void) {
  for (int turn = 1; turn <= given.rounds; turn++) {
    MPI_Session first, second;
    snprintf(context, sizeof context, "; in start number %d", turn);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &first);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &second);
    MPI_Session_finalize(&first);
    use_session(second);
    MPI_Session_finalize(&second);
  }
}
