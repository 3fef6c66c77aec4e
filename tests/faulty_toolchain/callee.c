/* With LD_PRELOAD, these replace functions of the callee module by those of a compiler with other
   conventions. There is a fault for each check. */
#include <dlfcn.h>
#include <stdint.h>

/* Returns a complex number in a general register. */
int64_t callee_swap_float(void) { return 0; }

/* Pads a struct's members. */
struct Padded {
  int16_t parts[3];
};
struct Padded callee_add_char3(void) {
  return (struct Padded){{11, 22, 23}};
}

/* Computes long doubles as doubles. */
long double callee_sum_long(int before, long double a, double between, long double b) {
  return before + (double)a + between + (double)b;
}

/* Expects each length straight after its string. */
int64_t callee_lsame_(const char* first, int64_t first_length, const char* second, int64_t second_length) {
  return first == second ? 0 : first_length * 256 + second_length;
}

/* Has no unwind tables. */
void callee_throw(int code, int* cleanups) {
  ((void (*)(int, int*))dlsym(RTLD_NEXT, "callee_throw"))(code, cleanups);
}

/* Has one copy for all threads. */
int* callee_thread_number_address(void) {
  static int number = 7;
  return &number;
}

/* Finds an empty string where the other kind has its text. */
void callee_append_old(void) {}
void callee_append_new(void) {}

/* Exports what is hidden. */
int whose_helper(void) { return 2; }

/* An OpenMP runtime in which nothing excludes, nothing is copied, and a team is smaller than it says. */
int GOMP_single_start(void) { return 1; }
void* GOMP_single_copy_start(void) {
  static long nothing[4];
  return nothing;
}
void GOMP_critical_start(void) {}
void GOMP_critical_end(void) {}
int omp_get_num_threads(void) { return 64; }
