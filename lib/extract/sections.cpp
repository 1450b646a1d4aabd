#include "extract/sections.hpp"

#include "extract/scalariser.hpp"

namespace polyloom::extract {
namespace {

/// The subscripts of a place, also those before a member.
std::vector<const Tree*> allSubscriptsOf(const Tree& place) {
  if (place.is(Kind::Variable)) return {};
  std::vector<const Tree*> subscripts = allSubscriptsOf(place[0]);
  if (place.is(Kind::Element)) subscripts.push_back(&place[1]);
  return subscripts;
}

std::vector<const Tree*> assignmentsOf(const Tree& node) {
  std::vector<const Tree*> found;
  forEachTree(node, [&found](const Tree& part) {
    if (part.is(Kind::Assign)) found.push_back(&part);
  });
  return found;
}

/// Whether a statement in a Where or a Forall is a Block that the inliner has made: first come the
/// statements of the functions that it calls, and last the statement itself.
bool isInlined(const Tree& statement) {
  return statement.is(Kind::Block) && holds(statement, Kind::Declare);
}

bool holdsInlined(const Tree& node) {
  return findTree(node, [](const Tree& part) {
           return part.is(Kind::Block) && std::ranges::any_of(part.operands, isInlined);
         }) != nullptr;
}

/// The reads of an assignment's target that a test is to pass over.
enum class Harmless : std::uint8_t {
  None,
  /// Those of the element that is being set.
  SameElement,
  /// Those with the target's subscripts, also as the argument of an ArrayCall.
  SameSection,
};

class StatementLoops : private Scalariser {
public:
  using Scalariser::Scalariser;

  Tree run(const Tree& statement) {
    if (statement.is(Kind::Assign)) {
      addAssignment(statement, nullptr);
    } else if (statement.is(Kind::If)) {
      Tree rest = statement;
      rest.operands[0] = prepared(statement[0], result_);
      result_.push_back(std::move(rest));
    } else {
      // The later statements must not count on values that the earlier ones change.
      evaluator.forget(statement);
      if (const Tree* product = findTree(statement, isMatrixProduct)) withBounds(*product);
      if (statement.is(Kind::Forall)) requireMasksOverBoxes(statement);
      statement.is(Kind::Where) ? addWhere(statement) : addForall(statement[0], {});
    }
    return blockTree(std::move(result_), offset);
  }

private:
  /// Whether all that the subscript `a` selects is below all that `b` does.
  bool isBelow(const Tree& a, const Tree& b) {
    const auto end = [this](const Tree& subscript, int side) {
      const bool isDense = subscript.is(Kind::Range) && subscript[2].is(Kind::Empty);
      const Tree& value = isDense ? subscript[side] : subscript;
      return rankOf(value) > 0 ? std::nullopt : evaluator.assumed(value);
    };
    const std::optional<Polynomial> high = end(a, 1);
    const std::optional<Polynomial> low = end(b, 0);
    return high && low &&
           evaluator.symbols.provesNonNegative(*low - *high - 1, evaluator.state.domain);
  }

  /// Whether `node` may use an element of `target` in a way that is not `harmless`.
  bool mayUse(const Tree& node, const Tree& target, Harmless harmless) {
    if (node.isInquiry()) return false;
    const auto isTarget = [&target](const Tree* place) { return pathOf(*place) == pathOf(target); };
    const bool reorders = node.is(Kind::ArrayCall) && harmless == Harmless::SameElement;
    const auto uses = [&](const Tree& operand) {
      return mayUse(operand, target, reorders ? Harmless::None : harmless);
    };
    if (std::ranges::any_of(node.operands, uses) ||
        (node.callee != nullptr &&
         std::ranges::any_of(excerpt.calls.effectsOf(node).reads, isTarget)))
      return true;
    if (!node.isPlace() || !node.type.isNumber() || !isTarget(&node)) return false;
    const std::vector<const Tree*> read = allSubscriptsOf(node);
    const std::vector<const Tree*> set = allSubscriptsOf(target);
    bool isSame = harmless != Harmless::None;
    for (int d = 0; d < count(set); ++d) {
      if (isBelow(*read[d], *set[d]) || isBelow(*set[d], *read[d])) return false;
      // Two rows of one array are either the same or apart.
      const bool picksRow =
          harmless == Harmless::SameElement && rankOf(*read[d]) == 0 && rankOf(*set[d]) == 0;
      isSame = isSame && (picksRow || isSameTree(*read[d], *set[d]));
    }
    return !isSame;
  }

  /// Whether `node` may use, in such a way, what an assignment in `statement` sets.
  bool mayUseResults(const Tree& node, const Tree& statement, Harmless harmless) {
    return std::ranges::any_of(assignmentsOf(statement), [&](const Tree* assignment) {
      return mayUse(node, (*assignment)[0], harmless);
    });
  }

  /// Loops compute the subscripts of the sections in `node` again in each iteration.
  void requireSteadySubscripts(const Tree& node, const Tree& statement) {
    const auto changes = [&](const Tree* part) {
      return mayUseResults(*part, statement, Harmless::None);
    };
    const auto isUnsteady = [&](const Tree& part) {
      return part.is(Kind::Assign) ? std::ranges::any_of(allSubscriptsOf(part[0]), changes)
                                   : part.is(Kind::Range) && changes(&part);
    };
    if (findTree(node, isUnsteady) != nullptr)
      throw Refusal{offset, "the subscripts of this section depend on the array itself"};
  }

  /// Otherwise the assignment would allocate its target anew.
  void assumeSameShape(const Tree& target, const Tree& value) {
    const std::vector<Tree> own = rangesOf(target);
    const std::vector<Tree> given = rangesOf(value);
    for (int d = 0; d < count(given); ++d) {
      assumeAtMost(build.lengthOf(given[d]), build.lengthOf(own[d]));
      assumeAtMost(build.lengthOf(own[d]), build.lengthOf(given[d]));
    }
  }

  /// The language demands it, and the ends of the shifted arrays are then those of the loops.
  void assumeShiftsConform(const Tree& target, const Tree& value) {
    if (value.function == ArrayFunction::Rotate || value.function == ArrayFunction::Shift)
      assumeSameShape(target, value);
    else if (!value.is(Kind::ArrayCall) && !value.isPlace())
      for (const Tree& operand : value.operands) assumeShiftsConform(target, operand);
  }

  /// A statement on prepared sections, for one element. It may be a Where, or a Block of them. What
  /// its ArrayCalls need goes to `before`, since no mask applies to their arguments.
  Tree forElement(const Tree& node, Run steps, std::vector<Tree>& before) {
    if (node.is(Kind::Assign)) {
      Tree value = elementOf(node[1], steps, before);
      return assignment(elementOf(node[0], steps, before), std::move(value));
    }
    Tree result{.kind = node.is(Kind::Where) ? Kind::If : Kind::Block, .begin = node.begin};
    for (int k = 0; k < count(node.operands); ++k)
      result.operands.push_back(node.isHead(k) ? elementOf(node[k], steps, before)
                                               : forElement(node[k], steps, before));
    return result;
  }

  /// One nest for such a statement, or for its elements where `mask` holds, if that is not null.
  void addNest(Tree node, const Tree* mask) {
    const ElementLoops loops = loopsOver(rangesOf(node[0]));
    for (const Tree& operand : node.operands) assumeConformance(operand, rangesOf(node[0]));
    if (mask != nullptr) node = statementTree(Kind::Where, *mask, std::move(node), Tree());
    node.begin = offset;
    std::vector<Tree> body;
    body.push_back(forElement(node, loops.steps, body));
    result_.push_back(loops.around(std::move(body)));
  }

  /// A new array with the shape of the section `like`, and with the subscripts `outer` besides.
  Tree newSection(const std::string& name, const Tree& like, Run outer = {}) {
    std::vector<Tree> subscripts = denseRanges(rangesOf(like));
    subscripts.insert(subscripts.end(), outer.begin(), outer.end());
    const int rank = count(subscripts);
    return elementTree(newVariable(name, {like.type.number}, rank, result_), std::move(subscripts));
  }

  static std::string bufferName(const Tree& target) { return pathOf(target).back()->name + "_new"; }

  void addAssignment(const Tree& node, const Tree* mask) {
    const Tree target = prepared(node[0], result_);
    const Tree value = prepared(node[1], result_);
    const Tree whole = assignment(target, value);
    if (rankOf(target) == 0) return result_.push_back(whole);
    if (node.mayAllocate) assumeSameShape(target, value);
    assumeShiftsConform(target, value);
    requireSteadySubscripts(assignment(target, target), whole);
    if (!mayUse(value, target, Harmless::SameElement)) return addNest(whole, mask);
    const Tree buffer = newSection(bufferName(target), target);
    addNest(assignment(buffer, value), mask);
    addNest(assignment(target, buffer), mask);
  }

  /// One nest serves if each element of the results depends on that element alone.
  void addWhere(const Tree& node) {
    if (holdsInlined(node)) return addMasked(node, nullptr);
    Tree where = withBounds(node);
    requireSteadySubscripts(where, where);
    if (mayUseResults(where, where, Harmless::SameElement)) return addMasked(where, nullptr);
    addNest(prepared(std::move(where), result_), nullptr);
  }

  /// Runs the statements of `node` one after another, where `control` holds if that is not null.
  void addMasked(const Tree& node, const Tree* control) {
    if (node.is(Kind::Assign)) return addAssignment(node, control);
    if (!node.is(Kind::Where)) {
      for (const Tree& part : node.operands) {
        // No mask applies to a function that is not elemental.
        if (isInlined(part))
          result_.insert(result_.end(), part.operands.begin(), part.operands.end() - 1);
        addMasked(isInlined(part) ? part.operands.back() : part, control);
      }
      return;
    }
    const Tree condition = prepared(node[0], result_);
    const Tree mask = newSection("mask", condition);
    if (control != nullptr) addNest(assignment(mask, build.falsehood()), nullptr);
    addNest(assignment(mask, condition), control);
    addMasked(node[1], &mask);
    Tree rest = build.negation(mask);
    if (control != nullptr) rest = build.test(*control, Op::And, std::move(rest));
    addMasked(node[2], &rest);
  }

  /// gfortran mixes up the elements of a mask if the inner loops differ in length.
  void requireMasksOverBoxes(const Tree& forall) const {
    const std::vector<const Variable*> written = variablesWrittenIn(forall);
    const auto isUneven = [&written](const Tree& loop) {
      return loop.is(Kind::Count) && std::ranges::any_of(written, [&loop](const Variable* counter) {
               return counter->type.isInteger() &&
                      (mentions(loop[1], counter) || mentions(loop[2], counter));
             });
    };
    if (holds(forall, Kind::If) && findTree(forall, isUneven) != nullptr)
      throw Refusal{offset, "a FORALL with a mask and with bounds that depend on a counter",
                    Reason::Construct};
  }

  /// Gives each assignment in `node` a nest of its own. `around` has the heads of the loops and the
  /// masks that lead to `node`.
  void addForall(const Tree& node, ElementLoops around) {
    if (node.is(Kind::Assign) || node.is(Kind::Where)) return addInForall(node, around, nullptr);
    if (!node.is(Kind::Count) && !node.is(Kind::If)) {
      for (const Tree& part : node.operands)
        node.is(Kind::Block) && isInlined(part) ? addCallInForall(part, around)
                                                : addForall(part, around);
      return;
    }
    Tree head = node;
    head.operands.pop_back();
    head.original = nullptr;
    const Tree& body = node.operands.back();
    const std::vector<const Tree*> all = assignmentsOf(body);
    const bool isOnePass = node.is(Kind::If) && count(all) == 1 &&
                           !mayUseResults(*all[0], body, Harmless::SameSection);
    if (mayUseResults(head, body, isOnePass ? Harmless::SameSection : Harmless::None)) {
      if (node.is(Kind::Count))
        throw Refusal{node.begin, "a FORALL that changes its own bounds", Reason::Bounds};
      head.operands[0] = newSection("mask", node[0], around.counters);
      result_.push_back(around.around({assignment(head[0], node[0])}));
    }
    if (node.is(Kind::Count))
      around.counters.insert(around.counters.begin(), variableTree(node[0].variable, offset));
    around.heads.insert(around.heads.begin(), std::move(head));
    addForall(body, std::move(around));
  }

  /// An assignment, a Where or a Block of them, for the elements at which `control` holds if that
  /// is not null. One nest serves if each iteration reads only the results that it sets itself.
  void addInForall(const Tree& node, const ElementLoops& around, const Tree* control) {
    const auto add = [&](Tree statement, const Tree* mask) {
      if (mask != nullptr)
        statement = statementTree(Kind::Where, *mask, blockTree({std::move(statement)}, offset),
                                  blockTree({}, offset));
      statement.begin = offset;
      result_.push_back(around.around({std::move(statement)}));
    };
    if (holdsInlined(node)) refuseCall();
    if (!node.is(Kind::Assign) && !node.is(Kind::Where)) {
      for (const Tree& part : node.operands) addInForall(part, around, control);
      return;
    }
    requireSteadySubscripts(node, node);
    if (!mayUseResults(node, node, Harmless::SameSection)) return add(node, control);
    const Tree saved = newSection(node.is(Kind::Where) ? "mask" : bufferName(node[0]),
                                  withBounds(node[0]), around.counters);
    if (node.is(Kind::Assign)) {
      add(assignment(saved, node[1]), control);
      return add(assignment(node[0], saved), control);
    }
    if (control != nullptr) add(assignment(saved, build.falsehood()), nullptr);
    add(assignment(saved, node[0]), control);
    addInForall(node[1], around, &saved);
    Tree rest = build.negation(saved);
    if (control != nullptr) rest = build.test(*control, Op::And, std::move(rest));
    addInForall(node[2], around, &rest);
  }

  [[noreturn]] void refuseCall() const {
    throw Refusal{offset, "a call in a mask, or in a WHERE, inside a FORALL", Reason::Call};
  }

  /// An assignment with the statements of the functions that it calls.
  void addCallInForall(Tree node, const ElementLoops& around) {
    const Tree last = node.operands.back();
    if (!last.is(Kind::Assign)) refuseCall();
    requireSteadySubscripts(node, last);
    if (!mayUse(node, last[0], Harmless::SameSection))
      return result_.push_back(around.around({std::move(node)}));
    const Tree buffer = newSection(bufferName(last[0]), withBounds(last[0]), around.counters);
    node.operands.back() = assignment(buffer, last[1]);
    result_.push_back(around.around({std::move(node)}));
    result_.push_back(around.around({assignment(last[0], buffer)}));
  }

  std::vector<Tree> result_;
};

} // namespace

bool multipliesMatrices(const Tree& statement) {
  return statement.is(Kind::Assign) && rankOf(statement[0]) > 0 &&
         findTree(statement, isMatrixProduct) != nullptr;
}

bool worksOnArrays(const Tree& statement) {
  if (multipliesMatrices(statement)) return false;
  if (statement.is(Kind::Assign))
    return rankOf(statement[0]) > 0 || holds(statement, Kind::ArrayCall);
  return statement.is(Kind::If) ? holds(statement[0], Kind::ArrayCall)
                                : statement.is(Kind::Where) || statement.is(Kind::Forall);
}

Tree loopsFor(Evaluator& evaluator, const Tree& statement) {
  return StatementLoops(evaluator, statement.begin).run(statement);
}

} // namespace polyloom::extract
