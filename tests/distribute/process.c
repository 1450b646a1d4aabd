// Usage: process MODE. Distributed regions in a process whose state the ranks must respect. Its own
// functions have names of the C library, and `n` comes from -D.
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

static double a[n], b[n], offset;
static int status;

static int usleep_calls;
__attribute__((used)) static int usleep(unsigned time) { return usleep_calls += (int)time; }
int feenableexcept(int);
#define rank 3

static void divide(int steps) {
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n; i++) b[i] = a[i] / (a[i - 1] * 0 + 3);
    for (int i = 1; i < n; i++) a[i] = b[i] + b[i - 1] * 0;
  }
#pragma endscop
}

static void logarithms(void) {
#pragma scop
  for (int i = 0; i < n; i++) b[i] = log(a[i]);
#pragma endscop
}

static double shifted(double x) { return x > offset ? x - offset : sqrt(offset); }

static void shift(void) {
#pragma scop
  for (int i = 0; i < n; i++) b[i] = shifted(a[i]);
#pragma endscop
}

static void fill(double value) {
  for (volatile int i = 0; i < n; i++) a[i] = value;
  feclearexcept(FE_ALL_EXCEPT);
  errno = EILSEQ;
}

static void report(const char* what) {
  const int error = errno, raised = fetestexcept(FE_ALL_EXCEPT);
  printf("%s: %a %a, flags %#x, errno %d\n", what, b[1], b[n - 1], raised, error);
}

static void leave(int number) {
  printf("signal %d\n", number);
  exit(status);
}

static void arithmetic(void) {
  fill(3), divide(1), report("exact");
  fesetround(FE_UPWARD), fill(1), divide(1), report("upward");
  fesetround(FE_TONEAREST), fill(1), divide(1), report("nearest");
  // Only the last rank meets these, and then two ranks in either order.
  fill(1), a[n - 1] = 0, logarithms(), report("pole");
  fill(1), a[n - 1] = -1, a[0] = 0, logarithms(), b[n - 1] = 0, report("domain last");
  fill(1), a[n / 2] = -1, a[n - 1] = 0, logarithms(), report("pole last");
  offset = 0.25, fill(1), shift(), report("global");
#ifdef __SSE__
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  fill(0x1p-1022), divide(1), report("flushed");
#endif
}

static void signals(const char* program) {
  char command[1000];
  struct sigaction action;
  sigset_t set;
  fill(1), divide(1);
  sigaction(SIGSEGV, NULL, &action);
  sigemptyset(&set), sigaddset(&set, SIGTERM), sigprocmask(SIG_BLOCK, &set, NULL);
  // The shell's parent is this process, and any of its threads could take the signal.
  snprintf(command, sizeof command, "kill $PPID && %s alone", program);
  fflush(stdout);
  printf("system %d\n", system(command));
  sigpending(&set), divide(1);
  printf("pending %d, default %d, slept %d\n", sigismember(&set, SIGTERM),
         action.sa_handler == SIG_DFL, usleep_calls + rank);
}

int main(int argc, char** argv) {
  const int first_error = errno;
  status = argc > 2 ? atoi(argv[2]) : 0;
  if (!strcmp(argv[1], "all")) printf("errno %d\n", first_error), signals(argv[0]), arithmetic();
  if (!strcmp(argv[1], "alone")) fill(1), divide(2), report("alone");
  if (!strcmp(argv[1], "trap")) {
    signal(SIGFPE, leave), fill(1), a[n - 1] = 0;
    feenableexcept(FE_DIVBYZERO), logarithms();
  }
  if (!strcmp(argv[1], "exit")) {
    signal(SIGALRM, leave), fill(0);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100000}}, NULL);
    divide(2000000000);
  }
  return 0;
}
