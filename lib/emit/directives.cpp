#include "emit/spelling.hpp"

namespace polyloom {

std::string clausesOf(const LoopTraits& loop, const Variables& variables,
                      const ReductionSpeller& reduction) {
  std::string text;
  if (loop.isSimd && loop.lanes > 0) text += " simdlen(" + std::to_string(loop.lanes) + ")";
  if (loop.collapsed > 1) text += " collapse(" + std::to_string(loop.collapsed) + ")";
  if (loop.isDynamic)
    text += std::string(" schedule(") + (loop.mode == Node::Mode::Pipelined ? "monotonic: " : "") +
            "dynamic" + (loop.chunk ? ", " + variables.value(*loop.chunk).text : "") + ")";
  for (const Combined& combined : loop.reductions)
    text += " reduction(" + reduction(combined) + ")";
  return text;
}

// The pipes of `runtime/pipeline.c` have room for 255 stages.
std::string teamSize(const LoopTraits& loop, const std::string& threads,
                     const Variables& variables) {
  return loop.mode == Node::Mode::Pipelined ? variables.folded("min", {threads, "255"}) : threads;
}

std::vector<std::string> capturedWords(const std::string& directive, const Region& region) {
  std::vector<std::string> words;
  for (const char* word : {"collapse", "dynamic", "firstprivate", "lastprivate", "ordered",
                           "static", "max", "min", "monotonic", "nowait", "num_threads", "parallel",
                           "private", "reduction", "schedule", "simd", "simdlen"})
    if (directive.find(word) != std::string::npos && contains(region.reserved, word))
      words.emplace_back(word);
  return words;
}

} // namespace polyloom
