/* Loads, calls and unloads the library that its argument names, three times. The last is in the
   child of a fork. */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { n = 700 };
static double a[n * n] = {1}, b[n * n];

int main(int argc, char **argv) {
  for (int round = 0; round < 3 && argc > 1; round++) {
    int status = 0;
    fflush(stdout);
    if (round == 2 && fork() != 0) return wait(&status) < 0 || status != 0;
    alarm(20);
    void *library = dlopen(argv[1], RTLD_NOW);
    ((void (*)(int, double *, double *))dlsym(library, "divide"))(n, a, b);
    dlclose(library);
    usleep(20000);
    printf("%g, still loaded: %d\n", b[0], dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != 0);
  }
}
