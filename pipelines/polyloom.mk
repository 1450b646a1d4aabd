# Rules for GNU Make that make NAME.par.c from NAME.c. In a Makefile:
#
#     include polyloom.mk
#     POLYLOOMFLAGS = --strict
#     LDFLAGS += -fopenmp
#     solver: main.o kernel.par.o
#
# A NAME.sched or NAME.tile beside NAME.c is used in place of polyloom's own decision.
# polyloom gets the -I, -D, -U and -std= options of the compiler, if each is written as one word.

POLYLOOM ?= polyloom
POLYLOOM_RUN = $(POLYLOOM) $(filter -I% -D% -U% -std=%,$(CPPFLAGS) $(CFLAGS)) $(POLYLOOMFLAGS) \
	$(filter $*.c $*.sched $*.tile,$^) -o $@

%.par.c: %.c %.tile
	$(POLYLOOM_RUN)

%.par.c: %.c %.sched
	$(POLYLOOM_RUN)

%.par.c: %.c
	$(POLYLOOM_RUN)

%.par.o: %.par.c
	$(COMPILE.c) -fopenmp $< -o $@

# The generated source is there to be read and debugged.
.PRECIOUS: %.par.c
