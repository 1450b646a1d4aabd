#include "extract/invariants.hpp"

#include "deps/aliasing.hpp"
#include "extract/rewrite.hpp"

namespace polyloom::extract {
namespace {

/// The variable that the statement `node` gives a value, or null.
const Variable* variableSetBy(const Tree& node) {
  if (node.is(Kind::Declare)) return node[0].is(Kind::Empty) ? nullptr : node.variable;
  return node.is(Op::Assign) ? node[0].variable : nullptr;
}

/// The statements of `node` that run whenever it does, unless it jumps.
void addUnconditional(Tree& node, std::vector<Tree*>& statements) {
  if (!node.is(Kind::Block) && !node.is(Kind::Declarations)) return statements.push_back(&node);
  for (Tree& part : node.operands) addUnconditional(part, statements);
}

int callsThatMayFail(const Tree& node) {
  int calls = 0;
  forEachTree(node, [&calls](const Tree& part) {
    calls += static_cast<int>(part.intrinsic > Intrinsic::Absolute);
  });
  return calls;
}

/// A loop's counter, and a value that is not negative if the loop runs at least once.
struct Entry {
  const Variable* counter = nullptr;
  Tree slack;
};

std::optional<Entry> entryOf(const Builder& build, const Tree& loop) {
  if (loop.is(Kind::Count)) {
    if (!loop[3].is(Kind::Literal)) return std::nullopt;
    return Entry{loop[0].variable, build.arithmetic(loop[2], Op::Subtract, loop[1])};
  }
  const std::vector<const Tree*> start = commaParts(loop[0]);
  const Tree& test = loop[1];
  if (start.size() != 1 || !isOrdering(test.op) || !test[1].type.isInteger()) return std::nullopt;
  const Variable* counter = variableSetBy(*start[0]);
  if (counter == nullptr || unconverted(test[0]).variable != counter) return std::nullopt;
  const Tree& first = (*start[0])[start[0]->is(Kind::Declare) ? 0 : 1];
  Tree slack = isOneOf(test.op, {Op::Less, Op::LessEqual})
                   ? build.arithmetic(test[1], Op::Subtract, first)
                   : build.arithmetic(first, Op::Subtract, test[1]);
  if (isOneOf(test.op, {Op::Less, Op::Greater}))
    slack = build.arithmetic(std::move(slack), Op::Subtract, build.number(1));
  return Entry{counter, std::move(slack)};
}

class Hoister {
public:
  Hoister(const Excerpt& excerpt, Tree& loop)
      : excerpt_(excerpt), loop_(loop), changing_(variablesWrittenIn(loop)) {
    addUnconditional(loop.operands.back(), statements_);
  }

  std::vector<Tree> run() {
    for (int k = 0; k < count(statements_); ++k)
      if (const Variable* variable = variableSetBy(*statements_[k]);
          variable != nullptr && isInvariant(k, *variable))
        hoist(k, variable);
    return std::move(hoisted_);
  }

private:
  [[nodiscard]] bool isInvariant(int k, const Variable& variable) const {
    const Tree& statement = *statements_[k];
    const Tree& value = statement[statement.is(Kind::Declare) ? 0 : 1];
    // The last call that fails decides on `errno`.
    const int failing = excerpt_.build.language == Language::C ? callsThatMayFail(value) : 0;
    if ((!variable.type.isNumber() && !variable.type.isPointer()) || variable.isAliased ||
        (variable.isShared && callsUsers(loop_)) || !isSteady(value) ||
        (failing > 0 && callsThatMayFail(loop_) > failing))
      return false;
    for (int head = 0; head + 1 < count(loop_.operands); ++head)
      if (mentions(loop_[head], &variable)) return false;
    for (int other = 0; other < count(statements_); ++other) {
      const Tree& part = *statements_[other];
      const bool onlyDeclares = part.is(Kind::Declare) && part[0].is(Kind::Empty);
      if (other < k ? mentions(part, &variable) && !onlyDeclares
                    : contains(variablesWrittenIn(part), &variable) && !isSameTree(part, statement))
        return false;
    }
    return true;
  }

  /// Of memory it takes only members and what C++ references name, which are seldom stored to.
  [[nodiscard]] bool isSteady(const Tree& value) const {
    if (value.is(Op::AddressOf)) return hasSteadyAddress(value[0]);
    if (value.isArrayPlace()) return hasSteadyAddress(value);
    if (value.type.isVolatile || value.is(Kind::Assign) || value.callee != nullptr ||
        !value.isExpression())
      return false;
    if (value.is(Kind::Variable)) return !contains(changing_, value.variable);
    if (value.is(Kind::Element))
      return value[0].is(Kind::Variable) && value[0].variable->isBound && isSteady(value[0]) &&
             !storesTo(value);
    if (value.is(Kind::Member)) return hasSteadyAddress(value) && !storesTo(value);
    return std::ranges::all_of(value.operands, [this](const Tree& x) { return isSteady(x); });
  }

  [[nodiscard]] bool hasSteadyAddress(const Tree& place) const {
    if (place.is(Kind::Member)) return hasSteadyAddress(place[0]);
    if (place.is(Kind::Element)) return isSteady(place[0]) && isSteady(place[1]);
    const auto declaresIt = [&place](const Tree& node) {
      return node.is(Kind::Declare) && node.variable == place.variable;
    };
    return place.is(Kind::Variable) && findTree(loop_, declaresIt) == nullptr;
  }

  /// Whether the loop sets that member of any record, or stores through that reference.
  [[nodiscard]] bool storesTo(const Tree& place) const {
    return findTree(loop_, [&place](const Tree& node) {
             const Tree* target = targetOf(node);
             return target != nullptr && (place.member != nullptr ? target->member == place.member
                                                                  : isSameTree(*target, place));
           }) != nullptr;
  }

  void hoist(int k, const Variable* variable) {
    for (int other = 0; other < count(statements_); ++other) {
      Tree& part = *statements_[other];
      if (!contains(variablesWrittenIn(part), variable)) continue;
      if (other <= k) hoisted_.push_back(std::move(part));
      part = {};
    }
    std::erase(changing_, variable);
  }

  const Excerpt& excerpt_;
  Tree& loop_;
  std::vector<const Variable*> changing_;
  std::vector<Tree*> statements_;
  std::vector<Tree> hoisted_;
};

/// Whether a store in a loop of `node` has one of `moving` in its subscripts. Adds the variables
/// that are computed from those.
bool storesAlong(const Tree& node, bool isInLoop, std::vector<const Variable*>& moving) {
  const auto moves = [&moving](const Tree& part) {
    return std::ranges::any_of(moving, [&part](const Variable* x) { return mentions(part, x); });
  };
  const Tree* target = targetOf(node);
  const Variable* scalar = target != nullptr ? target->variable : variableSetBy(node);
  if (scalar != nullptr && !scalar->type.number.isFloating() &&
      moves(node.is(Kind::Count) ? node[1] : node))
    addOnce(moving, scalar);
  if (target != nullptr && scalar == nullptr && (isInLoop || rankOf(*target) > 0) && moves(*target))
    return true;
  return std::ranges::any_of(node.operands, [&](const Tree& part) {
    return storesAlong(part, isInLoop || node.isLoop(), moving);
  });
}

} // namespace

bool repeatsSweeps(const Tree& body, const Variable* counter) {
  std::vector<const Variable*> moving = {counter};
  return loopDepth(body) > 0 && !storesAlong(body, false, moving);
}

bool hoistInvariants(Excerpt& excerpt, Tree& loop) {
  if ((!loop.is(Kind::For) && !loop.is(Kind::Count)) || loop.directive) return false;
  const std::optional<Entry> entry = entryOf(excerpt.build, loop);
  const auto mayInterfere = [&excerpt](const Tree& node) {
    return (node.kind >= Kind::Return && !node.is(Kind::Assume)) ||
           (node.callee != nullptr && !excerpt.calls.effectsOf(node).isPure);
  };
  if (!entry || mayHaveEffects(entry->slack) || !repeatsSweeps(loop.body(), entry->counter) ||
      jumpsOut(loop.body()) || findTree(loop, mayInterfere) != nullptr)
    return false;
  Tree rest = loop;
  std::vector<Tree> statements = Hoister(excerpt, rest).run();
  // The values of the others take their places in the model anyway.
  const auto setsReal = [](const Tree& node) { return node.type.number.isFloating(); };
  if (std::ranges::none_of(statements, setsReal)) return false;
  statements.push_back(std::move(rest));
  loop = onlyWhere(excerpt.build, entry->slack, blockTree(std::move(statements), loop.begin));
  return true;
}

void checkInvariants(const Excerpt& excerpt, const Region& region) {
  const Aliasing aliasing(region);
  const std::vector<bool> isWritten = writtenArrays(region);
  for (const Statement& statement : region.statements)
    for (const Access& access : statement.accesses)
      if (statement.depth() == 0 && access.reads && !access.writes() &&
          region.arrays[access.array].reach > Array::Reach::Hidden &&
          (isWritten[access.array] || aliasing.isMixed(access.array)))
        throw Refusal{excerpt.middle(), "", Reason::Quiet};
}

} // namespace polyloom::extract
