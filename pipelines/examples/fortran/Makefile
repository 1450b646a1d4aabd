# Builds a program of three sources as it is, and with polyloom on the one that holds the loops.
# `make check` compares the two, and `make rod.view.html` draws the loops. polyloom must be on the
# path. The plain program also shows the other way: make heat FC="polyloom cc gfortran"

FC = gfortran
FFLAGS = -O3 -march=native -ffp-contract=off
POLYLOOMFLAGS = --strict

all: heat heat.par

heat: heat.o rod.o kinds.o
	$(LINK.f) $^ -o $@

heat.par: heat.o rod.par.o kinds.o
	$(LINK.f) -fopenmp $^ -o $@

%.o: %.f90
	$(COMPILE.f) $< -o $@

# A module must be compiled before its users are compiled or modelled.
heat.o rod.o rod.scop: kinds.o

check: all
	original=$$(./heat) && result=$$(./heat.par) && test "$$original" = "$$result"

clean: polyloom-clean
	$(RM) heat heat.par *.o *.mod rod.view.html

.PHONY: all check clean
include $(shell polyloom --makefile)
