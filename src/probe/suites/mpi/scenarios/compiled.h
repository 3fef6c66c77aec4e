// The scenarios as a part of the probe. It is included once for each width of handle.
#pragma once

static Runtime* runtime;

#include "probe/suites/mpi/scenarios/mpi_header.h"

// These have the meaning that embedded/runtime.c gives them.
static parameters given;
static int rank;
static MPI_Comm world;
static MPI_Request request;
static MPI_Status status;
static char context[1000];
static const char* file_name;

static void* scratch(long bytes) { return runtime->scratch(bytes); }

static unsigned char* guarded(const char* name, long bytes) { return runtime->guarded(name, bytes); }

static __attribute__((format(printf, 2, 3))) void complain(const char* signature, const char* format, ...) {
  char text[1000];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  runtime->complain(signature, std::string(text) + context);
}

// Libraries that claim the standard ABI disagree on the handle, so there an error ends the job.
static void catch_errors_of(MPI_Win window) {
  if (runtime->library.interface() != Interface::standard)
    call("MPI_Win_set_errhandler", window, handle_named("errors_return"));
}

static void cannot_go_on(const char* what) {
  throw std::system_error(errno, std::generic_category(), std::string("cannot write ") + what);
}

static void call_routine(std::vector<Word> arguments) {
  for (const char letter : runtime->tail)
    arguments.push_back(letter == 'i' ? Word(MPI_INFO_NULL) : letter == 'r' ? Word(&request) : Word(&status));
  runtime->call(runtime->routine, arguments);
}

#define ROUTINE(...) call_routine({__VA_ARGS__})

#include "probe/suites/mpi/scenarios/embedded/scenarios.h"

// NOLINTNEXTLINE(misc-definitions-in-headers): each includer has a namespace of its own
void run(Runtime& own, const std::string& entry) {
  static const std::map<std::string, void (*)()> entries = {
#include "probe/suites/mpi/scenarios/entries.inc"
  };
  runtime = &own;
  given = own.given;
  rank = own.rank;
  file_name = own.file_name.c_str();
  context[0] = '\0';
  status = MPI_Status();
  if (own.communicator == 0) return entries.at(entry)();
  // With a communicator of its own, a case cannot meet what an earlier one has left behind.
  call("MPI_Comm_dup", own.communicator, &world);
  entries.at(entry)();
  MPI_Barrier(world);
  MPI_Comm_free(&world);
}
