#include "lower/passes.hpp"

namespace polyloom {
namespace {

void shiftToZero(Code& code) {
  const bool isShort =
      code.loop.mode == Node::Mode::Vector || code.loop.mode == Node::Mode::Unrolled;
  if (code.kind != Code::Kind::Loop || !isShort || code.lower.size() != 1 ||
      code.lower[0].size() != 1 || code.upper.size() != 1 || code.upper[0].size() != 1)
    return;
  const Quasi first = code.lower[0][0];
  const Quasi last = code.upper[0][0] - first;
  if (!last.isConstant()) return;
  substitute(code.children[0], code.variable, first + Affine::variable(code.variable));
  code.lower = {{constant(0)}};
  code.upper = {{last}};
}

void unmirror(Code& code) {
  if (code.kind != Code::Kind::Loop || !code.loop.isMirrored || code.children.size() > 1 ||
      code.loop.mode != Node::Mode::Serial)
    return;
  substitute(code.children[0], code.variable, Affine::variable(code.variable, -1));
  std::swap(code.lower, code.upper);
  for (Limit* limit : {&code.lower, &code.upper})
    for (std::vector<Quasi>& list : *limit)
      for (Quasi& bound : list) bound = -bound;
  code.step = -code.step;
}

} // namespace

void countFromZero(Kernel& kernel) {
  forEachCode(kernel.code, shiftToZero);
}

void countDown(Kernel& kernel) {
  forEachCode(kernel.code, unmirror);
}

} // namespace polyloom
