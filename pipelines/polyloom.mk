# Rules for GNU Make, from a source through each intermediate file to a parallel program:
#
#     k.c -> k.scop -> k.sched -> k.trafo, k.trc -> k.qual -> k.tile -> k.par.c -> k.par.o -> k.par
#
# C++ and Fortran go the same way, and `make k.view.html` draws the decisions. In a Makefile:
#
#     include $(shell polyloom --makefile)
#     POLYLOOMFLAGS = --strict
#     CFLAGS = -O3 -march=native -ffp-contract=off
#     LDFLAGS += -fopenmp
#     solver: solver.o k.par.o
#
# Edit any of these files, and only what follows it is made again. An edited file is never replaced
# or removed, not even by `make polyloom-clean`.
# polyloom reads the compiler's options as `polyloom cc` does.

polyloom_goal := $(.DEFAULT_GOAL)
polyloom_rules := $(filter %/share/polyloom/polyloom.mk,$(lastword $(MAKEFILE_LIST)))
POLYLOOM ?= $(or $(wildcard $(polyloom_rules:share/polyloom/polyloom.mk=bin/polyloom)),polyloom)
POLYVIEW ?= $(POLYLOOM:polyloom=polyview)
polyloom_update = $(POLYLOOM) $(POLYLOOMFLAGS) $^ --update $@
# Only line directives tell the new OpenMP directives from the user's, which are to stay asleep.
polyloom_wake = $(if $(filter --no-line-directives,$(POLYLOOMFLAGS)),-fopenmp)
polyloom_suffixes := scop sched trafo trc qual tile
# Beside each model are the rules that follow its headers.
polyloom_lists := $(shell find . -name '*.scop.d')

# The arguments are the suffix, that of Make's COMPILE and LINK, and the option with which a result
# finds the headers that lie beside its source.
define polyloom_language
%.scop: %.$1
	$$(POLYLOOM) cc $$(POLYLOOMFLAGS) --update $$@ $$(COMPILE.$2) $$(polyloom_wake) $$<

%.par.$1: %.$1 %.scop %.sched %.trc %.tile
	$$(POLYLOOM) $$(POLYLOOMFLAGS) $$(addprefix $$*.,scop sched trc tile) --update $$@

%.par.o: %.par.$1 %.$1
	$$(POLYLOOM) cc --translated $$(COMPILE.$2) $$(polyloom_wake) $3 $$(dir $$(word 2,$$^)) $$< -o $$@

%.par: %.par.o %.$1
	$$(LINK.$2) -fopenmp $$(filter-out %.$1,$$^) $$(LOADLIBES) $$(LDLIBS) -o $$@

.PRECIOUS: %.par.$1
endef
$(eval $(call polyloom_language,c,c,-iquote))
$(foreach suffix,cpp cc cxx C,$(eval $(call polyloom_language,$(suffix),cc,-iquote)))
$(foreach suffix,f for f90 f95 f03 f08,$(eval $(call polyloom_language,$(suffix),f,-I)))
$(foreach suffix,F F90 F95 F03 F08,$(eval $(call polyloom_language,$(suffix),F,-I)))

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

%.view.html: $(addprefix %.,$(polyloom_suffixes))
	$(POLYVIEW) $(filter --reassociate --assume-legal,$(POLYLOOMFLAGS)) $^ -o $@

.PRECIOUS: $(addprefix %.,$(polyloom_suffixes) par.o)

.PHONY: polyloom-clean
polyloom-clean:
	@for made in $(wildcard $(polyloom_lists:.scop.d=.*.made)); do \
	  file=$${made%.made}; \
	  if [ ! -f $$file ] || cksum <$$file | cmp -s - $$made; then rm -f $$file $$made; fi; \
	done
	$(RM) $(polyloom_lists)

-include $(polyloom_lists)
.DEFAULT_GOAL := $(polyloom_goal)
