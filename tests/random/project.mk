# Builds a random project in the way of an ordinary Makefile. `projects` sets the variables.

parts := part0.o part1.o part2.o data.o

program: main.o kernels.o $(if $(ARCHIVED),libparts.a,$(parts))
	$(WRAPPER) $(COMPILER) $^ -o $@

libparts.a: $(parts)
	ar rcs $@ $?

main.o: WRAPPER :=
%.o: %.f90
	$(WRAPPER) $(COMPILER) -c $<

# Each file has its own value of a macro.
%.o: %.c
	$(WRAPPER) $(COMPILER) -DSCALE=0.$(if $(filter part%,$*),$(*:part%=%)7,45) -c $<

ifneq ($(wildcard *.f90),)
main.o kernels.o part0.o part1.o part2.o: data.mod
kernels.o part1.o part2.o: part0.mod
data.mod part0.mod: %.mod: %.o ;
endif
