#!/usr/bin/env bats
# What is installed, and the Debian package.

load helpers
load streams

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  write_nest "$WAVE"
}

@test "the installed tools run from wherever they are moved, also through a link" {
  cmake --install "$POLYLOOM_BUILD" --prefix "$PWD/first" >/dev/null
  mv first 'moved here'
  ln -s "$PWD/moved here/bin/polyloom" link
  PATH=/usr/bin:/bin ./link k.c | diff - <(polyloom k.c)
  [[ $(./link --makefile) == "$PWD/moved here/share/polyloom/polyloom.mk" && -s 'moved here/include/polyloom.mk' ]]
  PATH=/usr/bin:/bin POLYLOOMFLAGS=--always 'moved here/bin/polyloom-gcc' -c k.c
  nm k.o | grep -q GOMP_parallel
  polyextract k.c | 'moved here/bin/polyview' | diff - <(polyextract k.c | polyview)
  assert_contains "$(ldd 'moved here/bin/scan')" 'moved here'
  [[ -s 'moved here/share/man/man1/scan.1' && -s 'moved here/share/doc/polyloom/formats/sched.md' ]]
}

@test "a CMake project finds the library" {
  cmake --install "$POLYLOOM_BUILD" --prefix "$PWD/prefix" >/dev/null
  printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(user CXX)' "find_package(polyloom $(polyloom --version | cut -d ' ' -f 2) REQUIRED)" \
    'add_executable(user user.cpp)' 'target_link_libraries(user polyloom::polyloom)' >CMakeLists.txt
  printf '%s\n' '#include "arith/int.hpp"' '#include <cstdio>' \
    'int main() { std::puts(polyloom::Int::powerOfTwo(70).str().c_str()); }' >user.cpp
  cmake -B made -G Ninja -DCMAKE_PREFIX_PATH="$PWD/prefix"
  cmake --build made
  [[ $(made/user) == 1180591620717411303424 ]]
}

@test "the package names its dependencies, and its tools run" {
  command -v dpkg-shlibdeps || skip 'needs dpkg-dev'
  cpack --config "$POLYLOOM_BUILD/CPackConfig.cmake" -B packages
  for package in libc6-dev libclang-common- libclang1- libgmp libppl libboost-program-options; do
    assert_contains "$(dpkg-deb --field packages/*.deb Depends)" "$package"
  done
  dpkg-deb --extract packages/*.deb root
  PATH=/usr/bin:/bin root/usr/bin/polyloom k.c | diff - <(polyloom k.c)
}

@test "completion offers a tool's options and their values" {
  # shellcheck source=../pipelines/completion.bash
  source "$ROOT/pipelines/completion.bash"
  _polyloom tile --vec tile
  [[ ${COMPREPLY[*]} == '--vector-bits --vector-registers' ]]
  _polyloom polyloom f --algorithm
  [[ ${COMPREPLY[*]} == feautrier ]]
  _polyloom polyloom c polyloom
  [[ ${COMPREPLY[*]} == 'cc check' ]]
  _polyloom polyview --co polyview
  [[ ${COMPREPLY[*]} == --colour ]]
}
