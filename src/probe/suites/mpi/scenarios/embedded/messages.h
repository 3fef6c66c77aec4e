// Checks what point-to-point calls promise: modes, matching and order.
#pragma once

enum { STANDARD_MODE, BUFFERED_MODE, SYNCHRONOUS_MODE, READY_MODE };

static int source_to_match(void) { return given.wildcard ? MPI_ANY_SOURCE : previous_rank(); }

static int tag_to_match(int tag) { return given.wildcard ? MPI_ANY_TAG : tag; }

static void expect_envelope(const MPI_Status* of, int source, int tag) {
  expect_number("the status's source", of->MPI_SOURCE, source);
  expect_number("the status's tag", of->MPI_TAG, tag);
}

static void renew_transfer(struct transfer* t, int turn) {
  fill_buffer(&t->from, salt_for(rank, 0, turn));
  fill_buffer(&t->to, salt_for(rank, 1, turn));
}

/* With no receive posted, a buffered send must complete and a synchronous one must not. */
static void send_before_receive(int mode) {
  int is_done = 0;
  if (given.form == BLOCKING) return;
  if (mode == BUFFERED_MODE) MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < 20 && mode == SYNCHRONOUS_MODE && !is_done; i++)
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  if (is_done) complain("early", "a synchronous send completes before its receive is posted");
}

static void send_in_mode(int mode) {
  struct transfer t = draw_transfer(0);
  const int is_late = given.late && mode != READY_MODE && (given.form != BLOCKING || mode == BUFFERED_MODE);
  int room = given.rounds * (t.bytes + 1024);
  void* attached = guarded("the attached buffer", room);
  MPI_Request receive;
  MPI_Status received;
  if (mode == BUFFERED_MODE) MPI_Buffer_attach(attached, room);
  MPI_Recv_init(t.to.origin, t.received, t.pair.received->handle, source_to_match(), tag_to_match(7), world,
                &receive);
  if (given.form == PERSISTENT) ROUTINE(t.from.origin, t.sent, t.pair.sent->handle, next_rank(), 7, world);
  if (given.form == PERSISTENT && given.freed) free_pair(&t.pair);
  for (int turn = 1; turn <= given.rounds; turn++) {
    renew_transfer(&t, turn);
    if (!is_late) MPI_Start(&receive), MPI_Barrier(world);
    if (given.form == PERSISTENT) MPI_Start(&request);
    if (given.form != PERSISTENT) ROUTINE(t.from.origin, t.sent, t.pair.sent->handle, next_rank(), 7, world);
    if (is_late) send_before_receive(mode), MPI_Barrier(world), MPI_Start(&receive);
    MPI_Wait(&receive, &received);
    if (given.form != BLOCKING) MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_transfer(&t, salt_for(previous_rank(), 0, turn));
    expect_envelope(&received, previous_rank(), 7);
  }
  MPI_Request_free(&receive);
  if (given.form == PERSISTENT) MPI_Request_free(&request);
  if (mode == BUFFERED_MODE) MPI_Buffer_detach((void*)&attached, &room);
  free_pair(&t.pair);
}

static void check_standard_send(void) { send_in_mode(STANDARD_MODE); }

static void check_buffered_send(void) { send_in_mode(BUFFERED_MODE); }

static void check_synchronous_send(void) { send_in_mode(SYNCHRONOUS_MODE); }

static void check_ready_send(void) { send_in_mode(READY_MODE); }

enum { MESSAGES = 12 };

/* Long and short messages alternate at random, since they take different paths. */
static int length_of_message(int number) {
  return number_for(number, 3) == 0 ? given.bytes + number : number;
}

static int tag_of_message(int number) { return number_for(100 + number, 2); }

static void send_messages(MPI_Request* sends) {
  for (int i = 0; i < MESSAGES; i++) {
    const struct buffer b =
        buffer_for("the source", base_type(BASE_CHAR), length_of_message(i), salt_for(rank, 0, i));
    MPI_Isend(b.origin, length_of_message(i), MPI_SIGNED_CHAR, next_rank(), tag_of_message(i), world,
              &sends[i]);
  }
}

/* With a wildcard they match in the order of sending. Otherwise those with tag 1 are asked for first. */
static int message_asked_for(int turn) {
  for (int tag = 1; tag >= 0 && !given.wildcard; tag--) {
    for (int i = 0; i < MESSAGES; i++) {
      if (tag_of_message(i) == tag && turn-- == 0) return i;
    }
  }
  return turn;
}

static struct buffer room_for_message(void) {
  return buffer_for("the destination", base_type(BASE_CHAR), given.bytes + MESSAGES, salt_for(rank, 1, 0));
}

static void expect_status_of(int number, const MPI_Status* of) {
  expect_envelope(of, previous_rank(), tag_of_message(number));
  expect_count(of, MPI_SIGNED_CHAR, length_of_message(number));
}

static void expect_message(int number, struct buffer* b, const MPI_Status* of) {
  const struct cursor start = cursor_at(base_type(BASE_CHAR), 0);
  expect_bytes(b, start, salt_for(previous_rank(), 0, number), start, length_of_message(number), OP_REPLACE);
  judge_buffer(b);
  expect_status_of(number, of);
}

static void check_message_order(void) {
  MPI_Request sends[MESSAGES], receives[MESSAGES];
  struct buffer rooms[MESSAGES];
  if (given.late) send_messages(sends), MPI_Barrier(world);
  for (int turn = 0; turn < MESSAGES; turn++) {
    rooms[turn] = room_for_message();
    MPI_Irecv(rooms[turn].origin, given.bytes + MESSAGES, MPI_SIGNED_CHAR, source_to_match(),
              tag_to_match(tag_of_message(message_asked_for(turn))), world, &receives[turn]);
  }
  if (!given.late) MPI_Barrier(world), send_messages(sends);
  for (int turn = MESSAGES - 1; turn >= 0; turn--) {
    MPI_Wait(&receives[turn], &status);
    expect_message(message_asked_for(turn), &rooms[turn], &status);
  }
  MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
}

/* A plain probe leaves the message for the next receive. A matching one takes it from all others. */
static void probe_messages(int is_matching, int is_polling) {
  MPI_Request sends[MESSAGES];
  MPI_Message matched[MESSAGES];
  int is_found = 0;
  send_messages(sends);
  for (int turn = 0; turn < MESSAGES; turn++) {
    const int number = message_asked_for(turn), tag = tag_to_match(tag_of_message(number));
    struct buffer room = room_for_message();
    for (is_found = 0; is_polling && !is_found;) {
      if (is_matching) MPI_Improbe(source_to_match(), tag, world, &is_found, &matched[turn], &status);
      if (!is_matching) MPI_Iprobe(source_to_match(), tag, world, &is_found, &status);
    }
    if (!is_polling && is_matching) MPI_Mprobe(source_to_match(), tag, world, &matched[turn], &status);
    if (!is_polling && !is_matching) MPI_Probe(source_to_match(), tag, world, &status);
    expect_status_of(number, &status);
    if (is_matching) continue;
    MPI_Recv(room.origin, given.bytes + MESSAGES, MPI_SIGNED_CHAR, source_to_match(), tag, world, &status);
    expect_message(number, &room, &status);
  }
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &is_found, MPI_STATUS_IGNORE);
  if (is_found) complain("extra", "finds a message after all have been matched");
  for (int turn = MESSAGES - 1; turn >= 0 && is_matching; turn--) {
    struct buffer room = room_for_message();
    MPI_Request receive;
    if (!is_polling) MPI_Mrecv(room.origin, given.bytes + MESSAGES, MPI_SIGNED_CHAR, &matched[turn], &status);
    if (is_polling)
      MPI_Imrecv(room.origin, given.bytes + MESSAGES, MPI_SIGNED_CHAR, &matched[turn], &receive);
    if (is_polling) MPI_Wait(&receive, &status);
    expect_message(message_asked_for(turn), &room, &status);
  }
  MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
}

static void check_probe(void) { probe_messages(0, 0); }

static void check_iprobe(void) { probe_messages(0, 1); }

static void check_mprobe(void) { probe_messages(1, 0); }

static void check_improbe(void) { probe_messages(1, 1); }
