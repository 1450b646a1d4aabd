#include "lower/passes.hpp"

namespace polyloom {
namespace {

bool hasRightChildren(const Code& code) {
  const int children = count(code.children);
  switch (code.kind) {
  case Code::Kind::Block: return true;
  case Code::Kind::Loop: return children == 1 || (children == 2 && code.step > 1);
  case Code::Kind::Cover: return children == 1 || children == 3;
  case Code::Kind::Let: return children == 1;
  case Code::Kind::If: return children == 1 || children == 2;
  case Code::Kind::Test: return children == 2;
  case Code::Kind::Statement: return children == 0;
  }
  return false;
}

class Verifier {
public:
  Verifier(const Kernel& kernel, const Region& region, int parameters)
      : kernel_(kernel), region_(region), isBound_(parameters, true) {}

  void visit(const Code& code) {
    require(hasRightChildren(code), "a node has the wrong number of children");
    for (const Limit* lists : {&code.lower, &code.upper, &code.loop.work})
      for (const std::vector<Quasi>& list : *lists)
        for (const Quasi& value : list) visit(value);
    for (const Conjunction& conjunction : code.condition)
      for (const Constraint& constraint : conjunction) visit(constraint.value);
    const bool isLoop = code.kind == Code::Kind::Loop || code.kind == Code::Kind::Cover;
    require(!isLoop || (!code.lower.empty() && !code.upper.empty()), "a loop has no bound");
    require(!isLoop || code.loop.collapsed == 0 || !isInTeam_, "a team starts within another");

    const std::size_t outerBuffers = declared_.size();
    append(declared_, code.buffers);
    for (const Combined& combined : code.loop.reductions)
      require(contains(declared_, combined.memory - kernel_.arrays), "a reduction has no buffer");
    bind(code.variable, true);
    visit(code.action.body, code.action);
    const bool wasInTeam = std::exchange(isInTeam_, isInTeam_ || code.loop.collapsed > 0);
    for (const Code& child : code.children) visit(child);
    isInTeam_ = wasInTeam;
    bind(code.variable, false);
    declared_.resize(outerBuffers);
  }

  std::optional<std::string> flaw;

private:
  void require(bool holds, const char* otherwise) {
    if (!holds && !flaw) flaw = otherwise;
  }

  void bind(int variable, bool isBound) {
    if (variable < 0) return;
    isBound_.resize(std::max(count(isBound_), variable + 1));
    require(isBound_[variable] != isBound, "a variable gets a value where it has one");
    isBound_[variable] = isBound;
  }

  void visit(const Quasi& value) {
    for (int v = 0; v < value.affine.size(); ++v)
      require(!value.affine.uses(v) || (v < count(isBound_) && isBound_[v]),
              "a variable is used where it has no value");
    for (const Quasi::Floor& floor : value.floors) visit(floor.numerator);
  }

  void visit(const Expr& expr, const Action& action) {
    for (const Expr& operand : expr.operands) visit(operand, action);
    if (expr.kind == Expr::Kind::Index) {
      const bool exists = expr.access >= 0 && expr.access < count(action.indices);
      require(exists, "an index has no value");
      if (exists) visit(action.indices[expr.access]);
    }
    if (expr.kind != Expr::Kind::Element) return;
    const int buffer = expr.access - kernel_.arrays;
    require(expr.access >= 0 && (buffer < 0 || contains(declared_, buffer)),
            "a buffer is used where it is not declared");
    if (flaw) return;
    const int rank =
        buffer < 0 ? region_.arrays[expr.access].rank : count(kernel_.buffers[buffer].extents);
    require(count(expr.operands) == rank, "an element has the wrong number of subscripts");
    require(buffer < 0 || kernel_.buffers[buffer].lanes == 0 ||
                kernel_.buffers[buffer].lanes == action.lanes,
            "a vector is used with other lanes than it has");
  }

  const Kernel& kernel_;
  const Region& region_;
  std::vector<bool> isBound_;
  std::vector<int> declared_;
  bool isInTeam_ = false;
};

} // namespace

std::optional<std::string> flawIn(const Kernel& kernel, const Region& region, int parameters) {
  Verifier verifier(kernel, region, parameters);
  verifier.visit(kernel.code);
  return verifier.flaw;
}

} // namespace polyloom
