/* Loads, calls and unloads the library that its argument names, three times. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

enum { n = 700 };
static double a[n * n] = {1}, b[n * n];

int main(int argc, char **argv) {
  for (int round = 0; round < 3 && argc > 1; round++) {
    void *library = dlopen(argv[1], RTLD_NOW);
    ((void (*)(int, double *, double *))dlsym(library, "divide"))(n, a, b);
    dlclose(library);
    usleep(20000);
    printf("%g, still loaded: %d\n", b[0], dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != 0);
  }
}
