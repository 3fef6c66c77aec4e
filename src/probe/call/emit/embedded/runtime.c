// Loads the library, places the operands between guards, and checks them after the call.
#include "probe/call/embedded/half.h"
#include "types.c"

/* The rest is the same for every case. */

static void on_exit_by_library(void) {
  if (!finished) puts("the library called exit()"), _exit(1);
}

static void* find_in(void* handle, const char* symbol) {
  void* address = dlsym(handle, symbol);
  if (!address) fprintf(stderr, "%s\n", dlerror()), _exit(2);
  return address;
}

static void load(void) {
#ifdef LAPACK_PATH
  lapack = open_linked(LAPACK_PATH, library_path);
  library = lapack ? dlopen(library_path, RTLD_LAZY) : 0;
#else
  lapack = library = dlopen(library_path, RTLD_LAZY);
#endif
  if (!library) fprintf(stderr, "%s\n", dlerror()), _exit(2);
  routine = find_lapack(SYMBOL);
}

/* A number of 2 bytes is a bfloat16: the upper half of a float. */
static void set(const struct operand* o, char* at, long index, double value) {
  const float single = (float)value;
  const int64_t integer = o->is_integer ? (int64_t)value : 0;
  const uint16_t half = o->is_half ? half_from_double(value) : 0;
  const char* real = o->is_half     ? (const char*)&half
                     : o->size == 8 ? (const char*)&value
                                    : (const char*)&single + 4 - o->size;
  memcpy(at + index * o->size, o->is_integer ? (const char*)&integer : real, o->size);
}

static void protect(const struct operand* o, char* at, int access) {
  for (const struct window* w = o->windows; w < o->windows + o->window_count; w++) {
    char *first = at + w->first * o->size, *page = first - (uintptr_t)first % getpagesize();
    if (w->end > w->first) mprotect(page, at + w->end * o->size - page, access);
  }
}

static void fill(const struct operand* o, char* at) {
  for (const struct window* w = o->windows; w < o->windows + o->window_count; w++)
    for (long i = w->first; i < w->end; i++) set(o, at, i, o->poison);
  for (long i = 0; i < o->input_count; i++) set(o, at, o->inputs[i].index, o->inputs[i].value);
}

static struct memory* place(const struct problem* problem) {
  struct memory* memory = malloc(sizeof *memory);
  for (int n = 0; n < OPERANDS; n++) {
    const struct operand* o = &problem->operands[n];
    const long guard = 1 << 20, bytes = o->extent * o->size;
    const long room = (o->lead + bytes + o->trail + 65535) / 65536 * 65536;
    char* region = mmap(0, room + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED) perror("mmap"), _exit(2);
    char* at = memory->at[n] = region + guard + (o->at_end ? room - o->trail - bytes : o->lead);
    protect(o, at, PROT_READ | PROT_WRITE);
    fill(o, at);
    if (o->read_only) protect(o, at, PROT_READ);
  }
  return memory;
}

static int is_near(double got, double value, double tolerance) {
  return got - value <= tolerance && value - got <= tolerance;
}

static int is_right(const struct output* want, double got) {
  if (isnan(got)) return want->rules & NAN_OK;
  if (isinf(got)) return (want->rules & INF_OK) || got == want->value;
  if (want->rules & NOT_FINITE) return 0;
  return is_near(got, want->value, want->tolerance) ||
         ((want->rules & OTHER_OK) && is_near(got, want->other, want->tolerance));
}

static long count_wrong(const struct operand* o, char* at) {
  long errors = 0;
  for (const struct output* want = o->outputs; want < o->outputs + o->output_count; want++) {
    const double got = o->is_half ? half_to_double(((const uint16_t*)at)[want->index])
                                  : number_at(at, want->index, o->size, o->is_integer);
    if (!is_right(want, got) && ++errors <= 5)
      printf("%s[%ld] is %.17g, not %.17g\n", o->name, want->index, got, want->value);
  }
  if (o->gaps_may_change) return errors;
  for (long i = 0; i < o->output_count; i++) set(o, at, o->outputs[i].index, o->poison);
  char poison[8];
  set(o, poison, 0, o->poison);
  for (const struct window* w = o->windows; w < o->windows + o->window_count; w++)
    for (long i = w->first; i < w->end; i++)
      if (memcmp(at + i * o->size, poison, o->size) != 0 && ++errors <= 5)
        printf("%s[%ld] is no element of %s, but was overwritten\n", o->name, i, o->name);
  return errors;
}

static int run(const struct problem* problem, struct memory* memory) {
  xerbla_argument = 0;
  long errors = problem->call(memory->at);
  if (ILLEGAL_ARGUMENT < 0 ? xerbla_argument == 0 : xerbla_argument != ILLEGAL_ARGUMENT) {
    printf(xerbla_argument ? "xerbla was told of argument %d\n" : "xerbla was not called\n", xerbla_argument);
    errors++;
  }
  for (int n = 0; n < OPERANDS && ILLEGAL_ARGUMENT >= 0; n++) {
    if (problem->operands[n].read_only) continue;
    errors += count_wrong(&problem->operands[n], memory->at[n]);
    fill(&problem->operands[n], memory->at[n]);
  }
  return errors != 0;
}
