# Builds layer.c as it is and with polyloom. From a checkout:
#
#     make POLYLOOM=../../build/bin/polyloom
#
# Once polyloom is installed, the rules are in share/polyloom/polyloom.mk.

POLYLOOM_MK ?= ../polyloom.mk
POLYLOOMFLAGS = --strict
CFLAGS = -O3 -march=native -ffp-contract=off
LDLIBS = -lm

all: layer layer.par

layer.par: layer.par.o
	$(CC) -fopenmp $^ $(LDLIBS) -o $@

clean: polyloom-clean
	$(RM) layer layer.par layer.par.[co]

.PHONY: all clean
include $(POLYLOOM_MK)
