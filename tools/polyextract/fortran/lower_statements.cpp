#include "fortran/lower.hpp"

#include "fortran/records.hpp"
#include "support/text.hpp"

#include <climits>

namespace polyloom::fortran {
namespace {

void checkAssignment(const Tree& target, const Tree& value) {
  if (rankOf(value) > 0 && rankOf(value) != rankOf(target))
    throw Fault{value.begin, "a value of rank " + std::to_string(rankOf(value)) +
                                 " is assigned to a variable of rank " +
                                 std::to_string(rankOf(target))};
  const Type& to = target.type.number;
  const Type& from = value.type.number;
  if (isNumber(to) == isNumber(from)) return;
  // Compilers take this as an extension.
  if (to.isInteger() || from.isInteger())
    throw Refusal{target.begin, "an assignment between an integer and a truth value"};
  throw Fault{target.begin, "a value of type " + from.spelling +
                                " is assigned to a variable of type " + to.spelling};
}

/// Throws unless the Block `body` can stand under a mask of this rank.
void checkMasked(const Tree& body, int rank) {
  for (const Tree& part : body.operands) {
    if (part.is(Kind::Opaque) || part.is(Kind::Construct)) continue;
    if ((!part.is(Kind::Assign) && !part.is(Kind::Where)) ||
        (!part[0].is(Kind::Opaque) && rankOf(part[0]) != rank))
      throw Fault{part.begin, "a WHERE may hold only assignments to arrays of its mask's rank"};
  }
}

/// For a number, or for an array of them whose subscripts are not negative.
std::optional<Tree> declarationOf(const Variable* variable, int offset) {
  if (variable->obstacle || variable->isMovable || variable->isAliased || !variable->isAutomatic ||
      !variable->type.scalar().isNumber())
    return std::nullopt;
  const Builder build{Language::Fortran};
  Tree node = declarationTree(variable, {}, offset);
  for (const DataType* type = &variable->type; type->isArray(); type = &type->target()) {
    const Shape& shape = *type->shape;
    if (!shape.lower || !shape.lower->is(Kind::Literal) || !shape.upper ||
        !shape.upper->type.isInteger())
      return std::nullopt;
    node.operands.push_back(build.arithmetic(*shape.upper, Op::Add, build.number(1)));
  }
  return node;
}

class StatementLowering {
public:
  StatementLowering(UnitFrontEnd& front, const Scope& unit)
      : front_(front), unit_(unit), expressions_(front, unit) {}

  Tree block(const Constructs& constructs, int begin) {
    return blockTree(listOf(constructs, [this](const Construct& x) { return statement(x); }),
                     begin);
  }

  /// What gives the records that a call creates their default values.
  Tree entry(const Construct& first) {
    return orOpaque(first, nullptr, [&] {
      std::vector<Tree> steps;
      for (const auto& [name, entity] : unit_.entities) {
        if (entity.role != Entity::Role::Variable || entity.isPointer ||
            entity.type.derived.empty())
          continue;
        const Variable* record = front_.variableOf(entity, name);
        if (entity.isDummy ? entity.isIntentOut : record->isAutomatic)
          expressions_.addDefaults(asSection(variableTree(record, first.offset)), steps);
      }
      return blockTree(std::move(steps), first.offset);
    });
  }

private:
  using Form = Construct::Kind;

  /// What `lower` makes of `construct`, or of its part `term`. If that fails, an Opaque.
  Tree orOpaque(const Construct& construct, const Term* term, const std::function<Tree()>& lower) {
    expressions_.scope = construct.scope;
    try {
      return lower();
    } catch (const Refusal& refusal) {
      return {.kind = Kind::Opaque,
              .reason = refusal.reason,
              .text = refusal.cause,
              .begin = refusal.offset,
              .origin = front_.provenance(construct, term)};
    }
  }

  Tree statement(const Construct& construct) {
    Tree node = unplaced(construct);
    if (!node.is(Kind::Opaque)) node.begin = construct.offset;
    node.end = construct.last->offsetOf(INT_MAX) + 1;
    node.directive = construct.directive;
    node.endsProgram = construct.stops;
    node.origin = front_.provenance(construct);
    // An EXIT or a CYCLE with the name of an outer construct is a Goto that has no label.
    const auto isTarget = [this](const Line* line) {
      return line->label != 0 && unit_.jumps.contains(line->label);
    };
    node.isJumpTarget = isTarget(construct.first) || isTarget(construct.last) ||
                        (!node.is(Kind::Goto) && holds(node, Kind::Goto));
    return node;
  }

  /// An Opaque for `p => q` or `call move_alloc(a, b)` between whole arrays.
  std::optional<Tree> transfer(const Construct& construct) try {
    const bool points = construct.is(Form::Other) && construct.reason == Reason::Pointer;
    const bool moves = construct.is(Form::Call) && construct.terms[0][0].text == "move_alloc" &&
                       meaningOf(*construct.scope, "move_alloc").entity == nullptr;
    if (!points && !moves) return std::nullopt;
    std::vector<Term> terms = points ? construct.terms : construct.terms[0][0].operands;
    if (terms.size() != 2) return std::nullopt;
    if (moves && terms[0].keyword != "to") std::swap(terms[0], terms[1]);
    Tree node{.kind = Kind::Opaque,
              .transfer = points ? Transfer::Point : Transfer::Move,
              .reason = construct.reason,
              .text = construct.text,
              .begin = construct.offset};
    expressions_.scope = construct.scope;
    for (const Term& term : terms) {
      if (!term.is(Term::Kind::Designator) || term.operands.back().hasList) return std::nullopt;
      const Tree value = expressions_.value(term);
      const Tree& whole = wholeArrayOf(value);
      if (!whole.isArrayPlace()) return std::nullopt;
      const Entity& entity = entityOf(whole.is(Kind::Member) ? *whole.member : *whole.variable);
      if (!(points ? entity.isPointer : entity.isAllocatable)) return std::nullopt;
      node.operands.push_back(whole);
    }
    return node;
  } catch (const Refusal&) {
    return std::nullopt;
  }

  Tree unplaced(const Construct& construct) {
    if (std::optional<Tree> node = transfer(construct)) return std::move(*node);
    switch (construct.kind) {
    case Form::Nothing: return {};
    case Form::Assign:
    case Form::Call: return action(construct);
    case Form::If: return choice(construct);
    case Form::Where: return where(construct);
    case Form::Forall:
      return statementTree(Kind::Forall, maskedBlock(construct.blocks[0], construct.offset));
    case Form::Scoped:
      if (std::optional<Tree> node = scoped(construct)) return std::move(*node);
      break;
    case Form::Do: return countedLoop(construct);
    case Form::While: return whileLoop(condition(construct), construct);
    case Form::Directed:
      return blockTree({block(construct.blocks[0], construct.offset)}, construct.offset);
    case Form::Exit: return {.kind = Kind::Break, .text = "an EXIT"};
    case Form::Cycle: return {.kind = Kind::Continue, .text = "a CYCLE"};
    default: break;
    }
    Tree node{.kind = construct.is(Form::Jump)     ? Kind::Goto
                      : construct.is(Form::Return) ? Kind::Return
                      : construct.blocks.empty()   ? Kind::Opaque
                                                   : Kind::Construct,
              .reason = construct.reason,
              .text = construct.text,
              .begin = construct.offset};
    for (const Constructs& inner : construct.blocks)
      node.operands.push_back(block(inner, construct.offset));
    return node;
  }

  /// The statements of a WHERE or a FORALL.
  Tree maskedBlock(const Constructs& constructs, int begin) {
    const bool wasMasked = std::exchange(isMasked_, true);
    Tree node = block(constructs, begin);
    isMasked_ = wasMasked;
    return node;
  }

  /// An assignment or a call. If it computes values of derived types, a Block that does that first.
  Tree action(const Construct& construct) {
    std::vector<Tree> steps;
    expressions_.before = isMasked_ ? nullptr : &steps;
    Tree node = orOpaque(construct, nullptr, [&] {
      Tree last;
      if (construct.is(Form::Call))
        last = call(construct);
      else if (!isMasked_ && expressions_.namesRecord(construct.terms[0]))
        expressions_.assignRecord(construct.terms[0], construct.terms[1]);
      else
        last = assignment(construct);
      if (steps.empty() || holds(last, Kind::Opaque)) return last;
      steps.push_back(std::move(last));
      Tree all = blockTree(std::move(steps), construct.offset);
      const auto maySkip = [](const Tree& x) {
        return x.isConditional() || x.intrinsic == Intrinsic::Merge;
      };
      if (findTree(all, maySkip) != nullptr)
        throw Refusal{construct.offset,
                      "a value of a derived type in an operand that may be skipped"};
      for (Tree& step : all.operands) step.origin = front_.provenance(construct);
      return all;
    });
    expressions_.before = nullptr;
    return node;
  }

  Tree assignment(const Construct& construct) {
    const Term& left = construct.terms[0];
    Tree target = expressions_.target(left);
    Tree value = orOpaque(construct, &construct.terms[1], [&] {
      Tree given = expressions_.value(construct.terms[1]);
      checkAssignment(target, given);
      return given;
    });
    const Tree& whole = wholeArrayOf(target);
    const bool mayAllocate =
        !left.operands.back().hasList &&
        entityOf(whole.is(Kind::Member) ? *whole.member : *whole.variable).isAllocatable;
    Tree node = assignmentTree(std::move(target), std::move(value));
    node.mayAllocate = mayAllocate;
    // A value that does not fit is invalid, but is common for the short kinds.
    if (node[1].is(Kind::Convert) && node[1].op == Op::None)
      node.operands[1].fits = node.type.number.bytes >= 4;
    return node;
  }

  /// An argument that is not understood may be valid all the same, such as a procedure's name.
  Tree call(const Construct& construct) try {
    return expressions_.subroutineCall(construct.terms[0]);
  } catch (const Refusal& refusal) {
    if (count(construct.terms[0].operands) > 1 && refusal.reason != Reason::Invalid) throw;
    throw Refusal{construct.offset, construct.text, Reason::Call};
  }

  Tree condition(const Construct& construct) {
    const Term& term = construct.terms[0];
    return orOpaque(construct, &term, [&] {
      Tree test = expressions_.value(term);
      if (test.type.number.kind != Type::Kind::Bool || rankOf(test) > 0)
        throw Fault{term.offset, "a condition must be one truth value"};
      return test;
    });
  }

  Tree choice(const Construct& construct) {
    Tree node = statementTree(Kind::If, condition(construct));
    for (const Constructs& branch : construct.blocks)
      if (node.operands.size() == 1 || !branch.empty())
        node.operands.push_back(block(branch, construct.offset));
    return node;
  }

  Tree where(const Construct& construct) {
    const Term& term = construct.terms[0];
    Tree node =
        statementTree(Kind::Where, Tree(), maskedBlock(construct.blocks[0], construct.offset),
                      maskedBlock(construct.blocks[1], construct.offset));
    node.operands[0] = orOpaque(construct, &term, [&] {
      Tree mask = expressions_.value(term);
      if (mask.type.number.kind != Type::Kind::Bool || rankOf(mask) == 0)
        throw Fault{term.offset, "a mask must be an array of truth values"};
      checkMasked(node[1], rankOf(mask));
      checkMasked(node[2], rankOf(mask));
      return mask;
    });
    // An assignment under a mask never allocates.
    changeEachTree(node, [](Tree& part) { part.mayAllocate = false; });
    return node;
  }

  /// A Block with the Declares of a BLOCK, and then its statements. Nothing if it has names that
  /// the code around it could not do without, such as constants.
  std::optional<Tree> scoped(const Construct& construct) {
    const Scope& scope = *construct.inner;
    const auto isPlain = [](const Construct& line) {
      return line.first->kind == Line::Kind::Statement;
    };
    if (!scope.uses.empty() || !scope.obstacle.empty() ||
        (count(construct.blocks) > 1 && !std::ranges::all_of(construct.blocks[0], isPlain)))
      return std::nullopt;
    std::vector<Tree> parts;
    for (const auto& [name, entity] : scope.entities) {
      if (!entity.obstacle.empty()) return std::nullopt;
      if (entity.role == Entity::Role::Associate) continue;
      if (entity.role != Entity::Role::Variable) return std::nullopt;
      std::optional<Tree> node = declarationOf(front_.variableOf(entity, name), construct.offset);
      if (!node) return std::nullopt;
      node->origin = front_.provenance(construct);
      parts.push_back(std::move(*node));
    }
    parts.push_back(block(construct.blocks.back(), construct.offset));
    return blockTree(std::move(parts), construct.offset);
  }

  Tree whileLoop(Tree test, const Construct& construct) {
    return statementTree(Kind::For, Tree(), std::move(test), Tree(),
                         block(construct.blocks[0], construct.offset));
  }

  /// A Count without its body.
  Tree control(const Construct& loop) {
    Tree node{.kind = Kind::Count};
    for (const Term& term : loop.terms) {
      if (term.is(Term::Kind::Missing) && node.operands.size() < 3)
        throw Fault{loop.offset, "this loop lacks a bound"};
      const Tree& part = node.operands.emplace_back(
          term.is(Term::Kind::Missing) ? literalTree(1, defaultType(Type::Kind::Signed))
                                       : expressions_.value(term));
      if (rankOf(part) > 0 || !isNumber(part.type.number))
        throw Fault{term.offset, "the counter, bounds and step of a loop must be single numbers"};
      if (!part.type.isInteger())
        throw Refusal{term.offset, "a loop that does not count in integers", Reason::Bounds};
    }
    const Term& counter = loop.terms[0];
    if (!counter.isName() || !node[0].is(Kind::Variable))
      throw Fault{counter.offset, "expected the name of a counter"};
    if (!loop.isConcurrent) {
      expressions_.target(counter);
      return node;
    }
    const Variable* own = front_.newVariable(counter[0].spelt, {node[0].type.number});
    expressions_.locals[counter[0].text] = variableTree(own, loop.offset);
    node.operands[0] = declarationTree(own, {}, loop.offset);
    return node;
  }

  Tree countedLoop(const Construct& loop) {
    const std::map<std::string, Tree> outer = expressions_.locals;
    Tree node = orOpaque(loop, nullptr, [&] { return control(loop); });
    if (node.is(Kind::Opaque)) return whileLoop(std::move(node), loop);
    expressions_.counters.push_back(node[0].variable);
    node.operands.push_back(block(loop.blocks[0], loop.offset));
    expressions_.counters.pop_back();
    expressions_.locals = outer;
    return node;
  }

  UnitFrontEnd& front_;
  const Scope& unit_;
  ExpressionLowering expressions_;
  bool isMasked_ = false;
};

} // namespace

Tree lowerBody(UnitFrontEnd& front, const Scope& unit, bool isCallee) {
  StatementLowering lowering(front, unit);
  Tree body = lowering.block(unit.body, unit.lines.empty() ? 0 : unit.lines[0].begin);
  if (!isCallee || unit.body.empty()) return body;
  if (Tree entry = lowering.entry(unit.body[0]); entry.is(Kind::Opaque) || !entry.operands.empty())
    body.operands.insert(body.operands.begin(), std::move(entry));
  return body;
}

} // namespace polyloom::fortran
