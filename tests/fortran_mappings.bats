#!/usr/bin/env bats
# Schedulers, users' mappings, pieces and named steps on Fortran.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

F_WAVE='DO I = 1, N; DO J = 1, N; a(i, j) = mod(3 * a(i - 1, j) + a(i, j - 1), 997); END DO; END DO'
F_FREE='do i = 0, n; do j = 0, n; a(i, j) = mod(3 * a(i, j) + b(j, i), 997); end do; end do'
F_MIRROR='do i = 0, 2 * n; x(i) = mod(3 * x(2 * n - i) + 1, 997); end do'

# assert_mapping_runs SCHEDULE [OPTION...]: as bare matrices, and tiled.
assert_mapping_runs() {
  echo "$1" >k.sched
  for name in trafo qual trc; do trafo --emit "$name" "${@:2}" k.scop k.sched >"k.$name"; done
  trafo --emit trc "${@:2}" k.scop k.trafo k.qual k.trc | diff - k.trc
  tile --always --sizes 3 "${@:2}" k.scop k.sched >tiled
  assert_fortran_scans "${@:2}" tiled
  assert_fortran_scans "${@:2}" k.trafo k.qual k.trc
}

@test "each scheduler gives a right program, with time or space outermost" {
  write_fortran_nest "$F_WAVE"
  for options in 'feautrier --sync' 'feautrier --async' 'lamport --sync' 'lamport --async'; do
    # shellcheck disable=SC2086 # two words
    schedule --algorithm $options k.scop | trafo | tile --always --sizes 4 >tiled
    assert_fortran_scans tiled
    grep -q 'omp parallel' result.f90
  done
}

@test "non-unimodular, fractional, singular and short mappings" {
  write_fortran_nest "$F_WAVE"
  assert_mapping_runs 'S1[i, j] -> [(2i + j)/3, i + j, 2i]'
  assert_mapping_runs 'S1[i, j] -> [j]'
  assert_mapping_runs 'S1[i, j] -> [time i + j - 2, space i - j + N]'
  grep -qE '^ *do .*, 2$' result.f90
}

@test "an illegal mapping is refused in the user's names" {
  write_fortran_nest "$F_WAVE"
  echo 'S1[i, j] -> [-i, j]' >k.sched
  assert_refused 'the flow dependence on a from S1[I = 1, J = 1] to S1[I = 2, J = 1] when N = 2' scan k.scop k.sched
}

@test "modular pieces are scanned with strides" {
  write_fortran_nest "$F_FREE"
  assert_mapping_runs $'S1[i, j] -> [0, i, j] if (i + j) mod 2 = 0\nS1[i, j] -> [1, j, i]'
  (($(grep -cE '^ *do .*, 2$' result.f90) == 2))
}

@test "a mirrored loop is split without help" {
  write_fortran_nest "$F_MIRROR"
  schedule k.scop | trafo >mapped
  assert_fortran_scans mapped
  (($(grep -c nowait result.f90) == 2))
}

@test "opaque conditions are Fortran, in any case" {
  write_fortran_nest "$F_FREE"
  assert_mapping_runs 'S1[i, j] -> [0, i, j] if { I**2 + j**2 .LE. N**2/2 .and. .not. mod(i*j, 3) == 1 }
S1[i, j] -> [1, j, i] if { is_square(i * j) .or. 1.lt.i.and.b(i, j) > 500 }
S1[i, j] -> [2, -i, j] if { real(i) / (j + 1) > 1.5d-1 .neqv. btest(max(i, 3), 1) }
S1[i, j] -> [3] if { iand(i, j) /= 0 }
S1[i, j] -> [4]'
  FC=flang-new-19 assert_same_output k.f90 result.f90
}

@test "an opaque condition in Fortran is refuted, and may not read what changes" {
  write_fortran_nest "$F_MIRROR"
  printf '%s\n' 'S1[i] -> [0, i] if { mod(i**2, 3) .eq. 1 }' 'S1[i] -> [1, i]' >k.sched
  assert_refused 'the flow dependence on x from S1_2[i = 0] to S1_1[i = 2] when n = 1' trafo --assume-legal k.scop k.sched
  printf '%s\n' 'S1[i] -> [0, i] if { X(i) > 0 }' 'S1[i] -> [1, i]' >k.sched
  assert_refused "k.sched:1:22: error: expected a pure expression, but the region changes 'X'" trafo k.scop k.sched
}

@test "named steps take a loop's name in either case" {
  write_fortran_nest "$F_WAVE"
  schedule --emit sched --step 'skew j i 2; interchange J I; reverse i' k.scop >k.sched
  assert_contains "$(<k.sched)" 'S1[I, J] -> [time 2I + J, space -I]'
  assert_fortran_scans k.sched
  write_fortran_nest 'do i = 0, n; x(i) = y(i) / 3; b(i, 0) = i; end do; do j = 0, n; y(j) = 900 - x(j + 1) / 2; end do'
  schedule --step 'shift j 1; fuse i j' k.scop >stepped
  assert_fortran_scans stepped
  schedule --step 'distribute i' k.scop >stepped
  assert_fortran_scans stepped
}

@test "MIN and MAX of reals go on threads and into lanes" {
  cat >limits.f90 <<'END'
program limits
  real(8) :: u(300, 300), least, most, speed
  u = reshape([(1 + mod(i * 37, 1009) / 7d0, i = 1, 90000)], shape(u))
  least = 1d20; most = 0
  !$pragma scop
  do j = 1, 300
    do i = 1, 299
      speed = u(i + 1, j) - u(i, j)
      least = min(least, speed, 1 / u(i, j))
      most = max(speed / 3, max(u(i, j), most))
    end do
  end do
  !$pragma endscop
  print '(2z17)', least, most
end
END
  assert_preserved limits.f90 --strict --always
  grep -qE 'omp do.* reduction\(min: .* reduction\(max: ' result.f90
  grep -qE 'omp simd.* reduction\(min: ' result.f90
}
