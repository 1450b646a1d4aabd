# Builds a program from two files, as it is and for MPI. `make check` compares what the two write,
# and `make relax.comm` shows who sends what. polyloom must be on the path.

POLYLOOMFLAGS = --strict --mpi
CC = mpicc
CFLAGS = -O3 -march=native -ffp-contract=off
MPIRUN = mpirun -np 2

all: plate plate.mpi

plate: plate.o relax.o

# In C, one file from polyloom is enough to start the ranks.
plate.mpi: plate.o relax.par.o
	$(LINK.c) -fopenmp $^ -o $@

relax.comm: relax.scop relax.sched relax.trc relax.tile
	commgen --emit comm $^ -o $@

check: all
	echo 600 200 | ./plate expected.pgm
	echo 600 200 | $(MPIRUN) ./plate.mpi plate.pgm
	cmp expected.pgm plate.pgm

clean: polyloom-clean
	$(RM) plate plate.mpi plate.o relax.o relax.par.o relax.comm expected.pgm plate.pgm

.PHONY: all check clean
include $(shell polyloom --makefile)
