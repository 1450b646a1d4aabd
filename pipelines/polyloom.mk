# Rules for GNU Make that make NAME.par.c from NAME.c, and likewise for Fortran. In a Makefile:
#
#     include polyloom.mk
#     POLYLOOMFLAGS = --strict
#     LDFLAGS += -fopenmp
#     solver: main.o kernel.par.o
#
# A NAME.sched or NAME.tile beside the source is used in place of polyloom's own decision.
# polyloom gets the -I, -D, -U and -std= options of the compiler, if each is written as one word.

POLYLOOM ?= polyloom
POLYLOOM_FLAGS.c = $(filter -I% -D% -U% -std=%,$(CPPFLAGS) $(CFLAGS))
POLYLOOM_FLAGS.f = $(filter -I% -D% -U%,$(CPPFLAGS) $(FFLAGS))
POLYLOOM_RUN = $(POLYLOOM) $(POLYLOOM_FLAGS$(if $(filter %.c,$<),.c,.f)) $(POLYLOOMFLAGS) \
	$(filter $< $*.sched $*.tile,$^) -o $@

# For a suffix, and the variable that holds its compiler's command.
define POLYLOOM_RULES
%.par.$1: %.$1 %.tile
	$$(POLYLOOM_RUN)

%.par.$1: %.$1 %.sched
	$$(POLYLOOM_RUN)

%.par.$1: %.$1
	$$(POLYLOOM_RUN)

%.par.o: %.par.$1
	$$($2) -fopenmp $$< -o $$@

# The generated source is there to be read and debugged.
.PRECIOUS: %.par.$1
endef

$(eval $(call POLYLOOM_RULES,c,COMPILE.c))
$(foreach suffix,f for f90,$(eval $(call POLYLOOM_RULES,$(suffix),COMPILE.f)))
$(foreach suffix,F F90,$(eval $(call POLYLOOM_RULES,$(suffix),COMPILE.F)))
