#include "extract/copies.hpp"

#include "deps/nest.hpp"

namespace polyloom::extract {
namespace {

/// The assignments and array elements, and the loops, of a region that copies other nests.
constexpr int mostCopiedUses = 500;
constexpr int mostCopiedLoops = 48;

} // namespace

void checkSizeOfCopies(const Excerpt& excerpt) {
  int uses = 0;
  int loops = 0;
  forEachTree(excerpt.code, [&](const Tree& node) {
    uses +=
        static_cast<int>(node.is(Kind::Assign) || (node.is(Kind::Element) && node.type.isNumber()));
    loops += static_cast<int>(node.isLoop() || (node.is(Kind::Assign) && rankOf(node) > 0));
  });
  if (uses > mostCopiedUses || loops > mostCopiedLoops)
    throw Refusal{excerpt.middle(), "", Reason::Quiet};
}

bool hasParallelOuterLoop(const Region& region) {
  std::vector<int> statements;
  Values counters;
  for (int s = 0; s < count(region.statements); ++s) {
    if (region.statements[s].depth() == 0) continue;
    statements.push_back(s);
    counters[s] = Affine::variable(region.parameterCount());
  }
  const Dependences dependences = analyseDependences(region);
  return Nest(region, dependences, false).only(statements).isParallel(counters);
}

bool passesArraysOn(const Region& region) {
  // By array, the line of the call that first sweeps over it with stores.
  std::map<int, int> writers;
  for (const Statement& statement : region.statements)
    for (const Access& access : statement.accesses) {
      if (statement.depth() < 2 || region.arrays[access.array].rank < 2) continue;
      const auto writer = writers.find(access.array);
      if (writer != writers.end() && writer->second != statement.line) return true;
      if (access.writes()) writers.try_emplace(access.array, statement.line);
    }
  return false;
}

} // namespace polyloom::extract
