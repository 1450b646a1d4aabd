// What the C++ programs of the tests share.
#pragma once

#include <cstdio>
#include <cstring>

// A sequence of numbers between 1 and 2 that is the same in every run.
inline double nextNumber() {
  static unsigned state = 1;
  state = state * 1103515245U + 12345U;
  return 1 + (state >> 8U) / 16777216.0;
}

// Prints a checksum of the bits of these elements.
template <class T>
void show(const char* name, const T* first, std::size_t count) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(first);
  unsigned long sum = 0;
  for (std::size_t k = 0; k < count * sizeof(T); k++) sum = sum * 31 + bytes[k];
  std::printf("%s %lx\n", name, sum);
}

template <class T>
void fill(T* first, std::size_t count) {
  for (std::size_t k = 0; k < count; k++) first[k] = static_cast<T>(nextNumber() * 7);
}
