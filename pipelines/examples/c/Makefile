# Builds layer.c as it is and with polyloom. `make check` compares the two, and
# `make layer.view.html` draws the loops. polyloom must be on the path.

POLYLOOMFLAGS = --strict
CFLAGS = -O3 -march=native -ffp-contract=off
LDLIBS = -lm

all: layer layer.par

check: all
	original=$$(./layer) && result=$$(./layer.par) && test "$$original" = "$$result"

clean: polyloom-clean
	$(RM) layer layer.par layer.par.o layer.view.html

.PHONY: all check clean
include $(shell polyloom --makefile)
