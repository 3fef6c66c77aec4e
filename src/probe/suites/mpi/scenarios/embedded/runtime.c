// What an emitted program has in place of the probe's runtime.h.
#include "stand_ins.h"

static MPI_Comm world;

static MPI_Request request;

static MPI_Status status;

/* Added to each complaint. */
static char context[1000];

static const char* const file_name = "numport-test.dat";

static void* scratch(long bytes) { return calloc((size_t)bytes + 1, 1); }

/* Memory that ends at a guard page. */
static unsigned char* guarded(const char* name, long bytes) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE), size = ((size_t)bytes / page + 1) * page;
  unsigned char* memory = mmap(0, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) perror(name), exit(2);
  mprotect(memory + size, page, PROT_NONE);
  return memory + size - bytes;
}

static void complain(const char* signature, const char* format, ...) {
  char text[1000];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  if (wrong++ < 3) printf("rank %d, %s: %s%s\n", rank, signature, text, context);
  fflush(stdout);
}

static void catch_errors_of(MPI_Win window) { (void)window; }

static void cannot_go_on(const char* what) {
  perror(what);
  exit(2);
}

static int run_in_job(void (*scenario)(void)) {
  set_variables();
  rank = start();
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_dup(MPI_COMM_WORLD, &world);
  scenario();
  MPI_Barrier(world);
  MPI_Comm_free(&world);
  return finish(wrong != 0);
}

static int run_without_init(void (*scenario)(void)) {
  set_variables();
  scenario();
  printf("rank %d: %s\n", rank, wrong ? "wrong" : "right");
  return wrong != 0;
}
