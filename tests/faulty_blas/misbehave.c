/* Faults that have nothing to do with arithmetic. */
#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "faulty.h"

static const char* fault = "";
static int* volatile nowhere;
static void (*volatile no_function)(void);

bool planted(const char* name) { return fault[0] == name[0] && strcmp(fault, name) == 0; }

void faulty_store_to_null(void) { *nowhere = 1; }

void block_all_signals(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
}

__attribute__((constructor)) static void on_load(void) {
  if (getenv("FAULT") != NULL) fault = getenv("FAULT");
  /* A probe's name holds its architecture and toolchain. */
  const char* only_on = getenv("FAULTY_ONLY_ON");
  if (only_on != NULL && strstr(program_invocation_short_name, only_on) == NULL) fault = "";
  if (planted("crash-on-load")) faulty_store_to_null();
  if (planted("rounds-down")) fesetround(FE_DOWNWARD);
  if (planted("slow-load")) usleep(700000);
  while (planted("endless-load")) pause();
}

static void run_illegal_instruction(void) {
#ifdef __x86_64__
  __asm__ volatile("ud2");
#else
  __asm__ volatile(".long 0");
#endif
}

static void overrun_own_buffer(void) {
  volatile size_t size = 40;
  volatile char* buffer = malloc(size);
  buffer[size + 7] = 0;
  free((char*)buffer);
}

/* As a scheduler would do it: from another process. */
static void be_suspended(void) {
  const pid_t probe = getpid();
  const pid_t scheduler = fork();
  if (scheduler == 0) {
    kill(probe, SIGSTOP);
    sleep(2);
    kill(probe, SIGCONT);
    _exit(0);
  }
  waitpid(scheduler, NULL, 0);
}

/* Only m >= 7 crashes in a new process. Each fault leaves another trap for the calls that follow. */
void crash_with_aftermath(blas_int m) {
  static bool has_crashed;
  while (has_crashed && planted("crash-then-deadlock")) pause();
  const bool crashes = planted("crash-then-crash")  ? m >= 7 || has_crashed
                       : planted("crash-then-pass") ? m >= 7 && !has_crashed
                                                    : planted("crash-then-deadlock") && m >= 7;
  if (!crashes) return;
  *(volatile bool*)&has_crashed = true;
  faulty_store_to_null();
}

void misbehave(void) {
  if (planted("suspended")) be_suspended();
  if (planted("stop")) raise(SIGSTOP);
  if (planted("crash")) faulty_store_to_null();
  if (planted("bad-jump")) no_function();
  if (planted("illegal-instruction")) run_illegal_instruction();
  if (planted("overrun-heap")) overrun_own_buffer();
  if (planted("exit")) {
    fputs("giving <up> & \033[31mleaving\xff\n", stderr);
    exit(0);
  }
  if (planted("close-descriptors")) {
    for (int file = 0; file < 64; ++file) close(file);
  }
  if (planted("block-signals")) {
    block_all_signals();
    faulty_store_to_null();
  }
  while (planted("sleep")) pause();
  while (planted("flood")) puts("a line that a call prints over and over, without ever returning");
  for (volatile bool forever = planted("spin"); forever;) forever = true;
}
