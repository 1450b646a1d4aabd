#!/usr/bin/env bats
# C++, through each interface. The programs are in tests/cxx.

load helpers
load comm/mpi

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$ROOT"/tests/cxx/* .
}

# assert_marked_loops SOURCE [OPTION...]: a region starts on each line that ends in `// taken`, or
# one for each instance if their number follows; and on none that ends in `// left`.
assert_marked_loops() {
  local line
  polyextract --verbose "$@" >model 2>notes || fail "$(<notes)" || return
  while read -r line instances; do
    (($(grep -c "^region [0-9]* at $line:" model) >= ${instances:-1})) ||
      fail "line $line is not taken" "$(<notes)" || return
  done < <(awk -F '// taken' '/\/\/ taken( [0-9])?$/ { print NR, $2 }' "$1")
  while read -r line; do
    ! grep -q "^region [0-9]* at $line:" model || fail "line $line is taken" || return
  done < <(sed -n '\|// left$|=' "$1")
}

# assert_translated SOURCE COMPILER STANDARD [OPTION...]: by hand. The result prints the same,
# and has no new warnings.
assert_translated() {
  assert_marked_loops "$1" "-std=$3" "${@:4}"
  polyloom "-std=$3" "${@:4}" "$1" -o result.cc
  grep -q nowait result.cc
  CC=$2 build_noting_warnings "$1" original "-std=$3" -O0
  CC=$2 build_noting_warnings result.cc result "-std=$3"
  assert_no_new_warnings original result
  ./original >expected
  assert_prints expected ./result
}

@test "C++ that is close to C" {
  assert_translated plain.cc g++ c++11
}

@test "containers, range-for and iterators" {
  assert_translated containers.cc g++ c++20
}

@test "accessor classes with private members" {
  assert_translated accessors.cc clang++-19 c++14
}

@test "a known compiler lets new code reach private members, and an unknown one does not" {
  assert_translated private.cc g++ c++11 --compiler g++
  polyloom private.cc -o result.cc
  CC=clang++-19 build_exactly result.cc result -O0
  assert_prints expected ./result
}

@test "the guard takes over the tests of accessors, and the original throws where one fails" {
  assert_translated checked.cc g++ c++17 --compiler 'g++ -std=c++17'
}

@test "exceptions, destructors and hidden references keep their effects" {
  assert_translated effects.cc clang++-19 c++17
}

@test "templates, lambdas and small value types" {
  assert_translated templates.cc g++ c++11
}

@test "each instance of a template, member templates, and the loops of lambdas" {
  assert_translated instances.cc g++ c++11
  CC=clang++-19 build_exactly result.cc result -O0 -Wall -Wextra -Wshadow -Werror
  assert_prints expected ./result
}

@test "std::complex has the bits of the library's operators" {
  assert_translated complex.cc clang++-19 c++11 --compiler clang++-19
  polyloom --always --reassociate --compiler 'g++ -O1' complex.cc -o result.cc
  CC=g++ build_exactly result.cc result -Wall -Wextra -Werror
}

@test "enumerations, default arguments and structured bindings" {
  assert_translated modern.cc g++ c++17
  CC=clang++-19 build_exactly result.cc result -std=c++17 -O0 -Wall -Wextra -Werror
  assert_prints expected ./result
}

@test "the guard calls no accessor of an empty object" {
  cat >k.cpp <<'END'
#include "matrix.h"
#include <valarray>
void add(Matrix<double>& a, const Matrix<double>& b, std::valarray<double>& v) {
  for (std::size_t i = 0; i < a.rows(); i++)
    for (std::size_t j = 0; j < a.columns(); j++) a(i, j) += b(i, j);
  for (std::size_t i = 0; i < v.size(); i++) v[i] += 1;
}
int main() {
  for (int rows : {0, 1, 9})
    for (int columns : {0, 9}) {
      Matrix<double> a(rows, columns), b(rows, columns);
      std::valarray<double> v(rows);
      add(a, b, v);
    }
}
END
  polyloom --always k.cpp -o result.cpp
  grep -q '(1UL, 0UL)' result.cpp
  for flag in -fsanitize=undefined -D_GLIBCXX_ASSERTIONS; do
    CC=g++ build_exactly result.cpp result -O0 "$flag" -fno-sanitize-recover=all
    ./result
  done
}

@test "polyloom cc reads C++ as the compiler does" {
  g++ -std=c++20 accessors.cc -o original
  ./original >expected
  polyloom cc --strict g++ -std=c++20 -O1 accessors.cc -o result
  nm result | grep -q GOMP_parallel
  assert_prints expected ./result
}

@test "polyloom cc takes the loops of the project's headers" {
  mkdir -p include/grid
  printf '\xEF\xBB\xBF#pragma once\r\nconstexpr int side = 300;' >include/grid/side.h
  cat >include/grid/sweeps.h <<'END'
#ifndef SWEEPS_H
#define SWEEPS_H
#include "side.h"
#include <grid/side.h>
#include <vector>
template <class T> void scale(std::vector<T>& a) {
  for (int i = 0; i < side * side; i++) a[i] = a[i] / 3 + 1;
}
inline const char* shift(double* a) {
  for (int i = 0; i < side * side; i++) a[i] += i;
  return __FILE__;
}
inline void unused(double* a) {
  for (int i = 0; i < side * side; i++) a[i] = 0;
}
#endif
END
  cat >other.cpp <<'END'
#include <grid/sweeps.h>
void other(std::vector<double>& a) { shift(a.data()), scale(a); }
END
  cat >main.cpp <<'END'
#include "common.h"
#include "grid/sweeps.h"
#include "grid/sweeps.h"
void other(std::vector<double>&);
int main() {
  std::vector<double> a(side * side, 1);
  for (int i = 0; i < side * side; i++) a[i] = i / 7.0;
  other(a), scale(a);
  std::printf("%s %s %d\n", shift(a.data()), __FILE__, __LINE__);
  show("a", a.data(), a.size());
}
END
  for compiler in g++ clang++-19; do
    "$compiler" -Iinclude main.cpp other.cpp -o original && ./original >expected
    run -0 polyloom cc --explain "$compiler" -Iinclude -c main.cpp
    assert_contains "$output" $'include/grid/sweeps.h:7:3: note: new loops for 1 statement\n  the nest of loop i (line 7)'
    assert_contains "$output" 'include/grid/sweeps.h:10:3: note: new loops'
    assert_contains "$output" 'main.cpp:7:3: note: new loops'
    [[ $output != *sweeps.h:14* ]]
    # Each object has the inline functions, and either may be the one whose copies are kept.
    "$compiler" -Iinclude -c other.cpp -o plain.o
    for objects in 'main.o plain.o' 'plain.o main.o'; do
      # shellcheck disable=SC2086
      polyloom cc "$compiler" $objects -o result
      assert_prints expected ./result
    done
  done
  polyloom cc g++ -Iinclude -c other.cpp
  nm other.o | grep -q GOMP_parallel
  # Written out in the source, this header would no longer find its neighbour.
  printf '#if __has_include("side.h")\nint found;\n#endif\n' >>include/grid/sweeps.h
  polyloom cc g++ -Iinclude -c other.cpp
  nm other.o | grep -q found
}

# Writes k.cpp, whose loop runs past the end of its vector if it gets an argument.
write_kernel() {
  cat >k.cpp <<'END'
#include <cstdio>
#include <vector>
#ifndef REAL
#define REAL double
#endif
using real = REAL;
int main(int arguments, char**) {
  const int n = 400;
  std::vector<real> a(n * n, 1.1), c(n * n);
  c.reserve(2 * n * n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j + arguments - 1] += a[i * n + k] * a[k * n + j] / 7;
  std::printf("%a\n", double(c[n + 3]));
}
END
}

@test "other builds of a result keep their types and the library's assertions" {
  write_kernel
  polyloom k.cpp -o result.cpp
  grep -q nowait result.cpp
  CC=g++ assert_same_output k.cpp result.cpp -DREAL=float
  CC=g++ build_exactly result.cpp checked -D_GLIBCXX_ASSERTIONS
  run -134 ./checked beyond
  run -0 polyextract --verbose --compiler 'g++ -D_GLIBCXX_ASSERTIONS' k.cpp
  assert_contains "$output" '_GLIBCXX_ASSERTIONS has the library test each subscript'
}

@test "another build may take a header's function from another branch" {
  echo 'inline double scaled(double x) { return 2 * x; }' >twice.h
  echo 'inline double scaled(double x) { return 3 * x; }' >thrice.h
  cat >k.cpp <<'END'
#include "either.h"
#include <cstdio>
double a[900][900], b[900][900];
int main() {
  a[5][5] = 5;
  for (int i = 0; i < 900; i++)
    for (int j = 0; j < 900; j++) b[j][i] = scaled(a[j][i]);
  std::printf("%g\n", b[5][5]);
}
END
  local branches='#ifdef OTHER\n%s\n#else\n%s\n#endif\n' header
  # shellcheck disable=SC2059 # The format is the constant above.
  for header in "$(printf "$branches" "$(<thrice.h)" "$(<twice.h)")" \
    "$(printf "$branches" '#include "thrice.h"' '#include "twice.h"')"; do
    echo "$header" >either.h
    polyloom k.cpp -o result.cpp
    CC=g++ assert_same_output k.cpp result.cpp -DOTHER
    assert_contains "$(polyloom --compiler g++ k.cpp)" nowait
  done
  cp twice.h either.h
  assert_contains "$(polyloom k.cpp)" nowait
}

@test "loops that stay get their causes" {
  cat >k.cpp <<'END'
template <class T> void clear(T* a) { for (int i = 0; i < 99; i++) a[i] = 0; }
void later(double* a) { [](auto b) { for (int i = 0; i < 99; i++) b[i] = 0; }(a); }
int early() { return [] { int s = 0; for (int i = 0; i < 99; i++) s += i; return s; }(); }
constexpr void fixed(int* a) { for (int i = 0; i < 99; i++) a[i] = 0; }
END
  run -0 polyextract --verbose k.cpp
  assert_contains "$output" 'k.cpp:1:1: note: left as it is: a template that the file does not use'
  assert_contains "$output" "left as it is: the loops of a lambda with 'auto' parameters"
  assert_contains "$output" 'left as it is: the loops of a lambda that may compute a constant'
  assert_contains "$output" 'k.cpp:4:1: note: left as it is: the loops of a constexpr function'
}

@test "a template gets no new code for a type that is declared after it" {
  cat >k.cpp <<'END'
template <class A> void clear(A& a, int n) { for (int i = 0; i < n; i++) a[i] = 0; }
#include <vector>
void use(std::vector<double>& a, double* b) { clear(a, 9), clear(b, 9); }
END
  polyloom k.cpp -o result.cpp
  [[ $(grep -c 'polyloom_in_instance (' result.cpp) == 1 ]]
  g++ -fsyntax-only result.cpp
}

@test "a nest whose loops are always short gets no new code" {
  echo 'void f(double* a, double* b) { for (int i = 0; i < 8; i++) for (int j = 0; j < 4; j++) a[i] += b[j]; }' >k.cpp
  run -0 polyloom --explain k.cpp -o result.cpp
  assert_contains "$output" 'kept as it was: its loops are always short'
  cmp k.cpp result.cpp
}

@test "check and polyloom.mk take C++" {
  write_kernel
  CXXFLAGS=-O1 run -0 polyloom check k.cpp </dev/null
  assert_contains "$output" 'The output is the same'
  make -s -f "$(polyloom --makefile)" CXXFLAGS=-O1 k.par
  grep -q nowait k.par.cpp
  g++ -O1 k.cpp -o original
  ./original >expected
  assert_prints expected ./k.par
}

@test "tune takes C++" {
  write_kernel
  CXX=clang++-19 CXXFLAGS=-O1 run -0 polyloom tune --seconds 1 k.cpp -o k.tile
  grep -q '^region 1' k.tile
}

@test "C++ runs on several ranks" {
  write_kernel
  polyloom cc --strict --mpi --always --explain mpicxx -O1 k.cpp -o result 2>report
  grep -q 'note: distributed in' report
  g++ k.cpp -o original
  ./original >expected
  OMP_NUM_THREADS=1 timeout 120 mpirun --stdin none -np 2 ./result | diff expected -
}
