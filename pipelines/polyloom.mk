# Rules for GNU Make, from a source through each intermediate file to its parallel version:
#
#     k.c -> k.scop -> k.sched -> k.trafo, k.trc -> k.qual -> k.tile -> k.par.c -> k.par.o
#
# Fortran goes the same way. In a Makefile:
#
#     include polyloom.mk
#     POLYLOOMFLAGS = --strict
#     LDFLAGS += -fopenmp
#     solver: main.o k.par.o
#
# Edit any of these files, and only what follows it is made again. An edited file is never replaced
# or removed, not even by `make polyloom-clean`.
# polyloom gets the compiler's -I, -D, -U and -std= options, if each is written as one word.

POLYLOOM ?= polyloom
polyloom_goal := $(.DEFAULT_GOAL)
polyloom_front = $(if $(filter %.c,$<),$(filter -I% -D% -U% -std=%,$(CPPFLAGS) $(CFLAGS)),\
	$(filter -I% -D% -U%,$(CPPFLAGS) $(FFLAGS)))
polyloom_update = $(POLYLOOM) $(POLYLOOMFLAGS) $^ --update $@
polyloom_suffixes := scop sched trafo trc qual tile
polyloom_lists := $(shell find . -name '*.scop.d')

# k.scop.d lists the headers. It also names the other files, so that Make misses one that is removed.
define polyloom_language
%.scop: %.$1
	$$(POLYLOOM) $$(polyloom_front) $$(POLYLOOMFLAGS) $$< --update $$@
	@{ $(if $(filter c,$1),$$(CC) $$(polyloom_front) -MM -MG -MP -MT $$@ $$< &&) \
	  echo '$$*.par.$1: $$(addprefix $$*.,$$(polyloom_suffixes))'; } >$$@.d

%.par.$1: %.$1 %.scop %.sched %.trc %.tile
	$$(POLYLOOM) $$(POLYLOOMFLAGS) $$(addprefix $$*.,scop sched trc tile) -o $$@

%.par.o: %.par.$1
	$$(COMPILE.$2) -fopenmp $$< -o $$@

.PRECIOUS: %.par.$1
endef
$(eval $(call polyloom_language,c,c))
$(foreach suffix,f for f90,$(eval $(call polyloom_language,$(suffix),f)))
$(foreach suffix,F F90,$(eval $(call polyloom_language,$(suffix),F)))

%.sched: %.scop
	$(polyloom_update)

%.trafo: %.scop %.sched
	$(polyloom_update)

%.trc: %.scop %.sched
	$(polyloom_update)

%.qual: %.scop %.sched %.trafo %.trc
	$(polyloom_update)

%.tile: %.scop %.sched %.trafo %.trc %.qual
	$(polyloom_update)

.PRECIOUS: $(addprefix %.,$(polyloom_suffixes))

.PHONY: polyloom-clean
polyloom-clean:
	@for file in $(foreach stem,$(polyloom_lists:.scop.d=),$(addprefix $(stem).,$(polyloom_suffixes))); do \
	  if [ -f $$file ] && cksum <$$file | cmp -s - $$file.made; then rm $$file $$file.made; fi; \
	done
	$(RM) $(polyloom_lists)

-include $(polyloom_lists)
.DEFAULT_GOAL := $(polyloom_goal)
