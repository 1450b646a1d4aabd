/* Calls the kernels from a process in the state that its argument names, and prints what it sees.
   The number of its threads goes to standard error. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void divide(int n, const double *a, double *b);
void quotients(int n, const double *a, const double *b, double *c);
void improve(int n, const double *a, const double *b, double *c);

enum { wide = 700, narrow = 101 };
static double a[wide * wide], b[wide * wide], c[wide * wide];

static void fill(double *x, double value) {
  for (int k = 0; k < wide * wide; k++) x[k] = value;
}

static void show(const char *label, const double *x) {
  const int flags = fetestexcept(FE_ALL_EXCEPT);
  unsigned long hash = 0, bits;
  for (int k = 0; k < wide * wide; k++) memcpy(&bits, &x[k], 8), hash = hash * 31 + bits;
  printf("%s: %lx, flags %x, rounding %x\n", label, hash, flags, fegetround());
  fflush(stdout);
  feclearexcept(FE_ALL_EXCEPT);
}

static void modes(void) {
  fill(a, 1);
  for (int k = 0; k < 3; k++) {
    fesetround((int[]){FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO}[k]);
    divide(wide, a, b);
    show("rounded", b);
  }
#ifdef __SSE__
  fill(a, DBL_MIN);
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8000);
  divide(wide, a, b);
  show("flushed to zero", b);
#endif
}

/* Each flag arises in one element, and so on any one thread; none stays with a thread. */
static void flags(void) {
  for (int k = 0; k < 8; k++) {
    fill(a, 3);
    a[wide * wide / 8 * k + wide / 8 * k] = k % 2 ? DBL_MIN : 3;
    divide(wide, a, b);
    show("one element", b);
  }
}

/* Only pairs that the original leaves out would divide by zero. */
static void padding(void) {
  for (int i = 0; i < narrow; i++)
    for (int k = 0; k < narrow; k++) a[i * narrow + k] = i, b[k * narrow + i] = i - 1;
  quotients(narrow, a, b, c);
  show("no division by zero", c);
  b[narrow * narrow - 1] = narrow - 1;
  quotients(narrow, a, b, c);
  show("one in the last corner", c);
}

static sigjmp_buf trapped;
static void on_trap(int number) { siglongjmp(trapped, number); }

static void traps(void) {
  fill(a, 3), fill(b, 4);
  b[narrow * narrow / 2] = 3;
  signal(SIGFPE, on_trap);
  feenableexcept(FE_DIVBYZERO);
  if (sigsetjmp(trapped, 1)) puts("trapped"); else quotients(narrow, a, b, c);
  fedisableexcept(FE_ALL_EXCEPT);
  feclearexcept(FE_ALL_EXCEPT);
  show("up to the trap", c);
  divide(wide, a, b);
}

static void read_only(void) {
  double *page = mmap(0, sizeof c, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  page[7] = NAN;
  mprotect(page, sizeof c, PROT_READ);
  improve(narrow, a, b, page);
  fill(c, -0.0), fill(a, -1), a[0] = 1;
  improve(narrow, a, b, c);
  feclearexcept(FE_ALL_EXCEPT);
  show("improved", c);
}

static void forks(void) {
  fill(a, 1);
  for (int k = 0; k < 2; k++) {
    int status;
    if (fork() == 0) alarm(20), divide(wide, a, b), show("child", b), _exit(0);
    wait(&status);
    printf("status %d\n", status);
    divide(wide, a, b);
    show("parent", b);
  }
}

static void signals(void) {
  sigset_t set;
  divide(wide, a, b);
  sigemptyset(&set), sigaddset(&set, SIGTERM);
  sigprocmask(SIG_BLOCK, &set, 0);
  kill(getpid(), SIGTERM);
  divide(wide, a, b);
  sigpending(&set);
  printf("pending %d\n", sigismember(&set, SIGTERM));
  sigprocmask(SIG_BLOCK, 0, &set);
  printf("others blocked %d\n", sigismember(&set, SIGINT));
}

int main(int argc, char **argv) {
  static const struct { const char *name; void (*run)(void); } states[] = {
      {"modes", modes}, {"flags", flags},         {"padding", padding}, {"traps", traps},
      {"forks", forks}, {"read-only", read_only}, {"signals", signals}};
  for (unsigned k = 0; k < sizeof states / sizeof *states; k++)
    if (argc > 1 && strcmp(argv[1], states[k].name) == 0) states[k].run();
  int entries = 0;
  for (DIR *tasks = opendir("/proc/self/task"); readdir(tasks);) entries++;
  fprintf(stderr, "%d threads\n", entries - 2);
}
