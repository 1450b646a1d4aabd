#include "tile/machine.hpp"

#include <unistd.h>

namespace polyloom {

Machine Machine::host(const std::optional<Target>& target) {
  Machine machine;
  if (const long cores = sysconf(_SC_NPROCESSORS_ONLN); cores > 0)
    machine.cores = static_cast<int>(cores);
  if (const long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0) machine.level1Bytes = bytes;
  if (const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0) machine.level2Bytes = bytes;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") != 0) {
    machine.vectorBytes = 64;
    machine.vectorRegisters = 32;
  } else if (__builtin_cpu_supports("avx") == 0) {
    machine.vectorBytes = 16;
  }
#else
  machine.vectorBytes = 16;
  machine.vectorRegisters = 32;
#endif
  if (target) {
    machine.vectorBytes = target->vectorBytes;
    machine.vectorRegisters = target->vectorRegisters;
  }
  return machine;
}

} // namespace polyloom
