/* What a random program may ask of the harness. Both versions of a program get the same answers. */
#ifndef HARNESS_H
#define HARNESS_H

/* A batch lists its programs, and ends with one that has no function. */
struct program {
  int seed;
  void (*call)(void);
};

/* What an array holds. An INDEX is an int from 0 to 6. */
enum contents { REAL, COMPLEX, SIGNED, UNSIGNED, BOOLEAN, INDEX };

/* The run's size number 0, 1 or 2. */
long pick_size(int which, long least, long largest);
/* A leading dimension for rows of this length: the same, longer, or, if allowed, too short. */
long pick_leading(long length, int may_overlap);
/* From a0 x a1 x a2 elements at leading dimensions l1 and l2, the number that the array spans. */
long span_of(long a0, long a1, long a2, long l1, long l2);

/* Filled memory, which is compared after the run. Some runs overlap all that may overlap. */
void* take_array(enum contents contents, int bytes, int may_overlap, long elements);
void* take_rows(enum contents contents, int bytes, int may_overlap, long rows, long columns);
/* Fills and compares memory that the program owns. */
void lend_array(enum contents contents, int bytes, void* memory, long elements);

/* Stand around the call of a kernel. The first sets the run's floating-point environment and errno;
 * the second notes what the kernel left of them, and restores the defaults. */
void enter_kernel(void);
void leave_kernel(void);

/* Adds the value to what is compared. */
void record(double value);
/* Also records an element of an array that may overlap, so it has to run in its original order. */
void observe(double value);

/* The same for Fortran, and its way to count a use of the original code. */
void record_(const double* value);
void lend_array_(const int* contents, const int* bytes, void* const* memory, const long* elements);
void fell_back_(void);

#endif
