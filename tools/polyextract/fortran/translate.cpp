#include "fortran/draft.hpp"

#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

class Translator {
public:
  Translator(Evaluator& evaluator, Drafts& drafts, Draft& draft)
      : evaluator_(evaluator), state_(evaluator.state), drafts_(drafts), draft_(draft) {}

  void run(const Node& node, const Term* guard) {
    const bool wasSure = state_.isSure;
    if (guard == nullptr)
      draft_.body = statement(node);
    else
      draft_.body = branches(*guard, {&node, 1}, {});
    state_.isSure = wasSure;
    for (const int k : written_) {
      draft_.references[k].write = Access::Write::Must;
      draft_.references[k].isSure = true;
    }
  }

private:
  using Kind = Expr::Kind;

  static Expr converted(Expr expr, const Type& type) {
    return isSameType(expr.type, type) ? expr
                                       : operation(Kind::Convert, "", type, {std::move(expr)});
  }

  Expr block(std::span<const Node> nodes) {
    Expr result;
    for (const Node& node : nodes) result.operands.push_back(statement(node));
    return result.operands.size() == 1 ? std::move(result.operands[0]) : result;
  }

  Expr statement(const Node& node) {
    switch (node.kind) {
    case Node::Kind::Assign:
      if (node.rank > 0)
        throw Refusal{node.offset, "an assignment to an array in a loop that is not affine"};
      return assignment(node.terms[0], node.terms[1]);
    case Node::Kind::If: return branches(node.terms[0], node.blocks[0], node.blocks[1]);
    case Node::Kind::Do: return countedLoop(node);
    case Node::Kind::While: return loop({}, node.terms[0], nullptr, node.blocks[0]);
    case Node::Kind::Call: return call(node);
    default: return {.kind = Kind::Break};
    }
  }

  Expr call(const Node& node) {
    draft_.calls = true;
    Expr result = operation(Kind::Call, node.terms[0].text, {}, {});
    const bool wasSure = doubt();
    for (const Term& argument : node.terms[0].operands) {
      const bool mayChange =
          argument.is(Term::Kind::Designator) && writtenIn(node).contains(pathOf(argument));
      result.operands.push_back(argument.rank > 0 ? section(argument)
                                : mayChange       ? passedVariable(argument)
                                                  : passedValue(argument));
    }
    isSure_ = wasSure;
    return result;
  }

  Expr passedVariable(const Term& variable) {
    Expr result = element(variable, false);
    draft_.references[result.access].write = Access::Write::May;
    return result;
  }

  /// Parentheses keep the subroutine from changing a variable.
  Expr passedValue(const Term& term) {
    Expr result = value(term);
    if (result.kind != Kind::Element || term.is(Term::Kind::Designator)) return result;
    return operation(Kind::Unary, "()", term.type, {std::move(result)});
  }

  /// It needs no reference, since a call may reach any array.
  Expr section(Term array) {
    Term& last = array.operands.back();
    const std::vector<Term> subscripts = std::exchange(last.operands, {});
    const Kind kind = std::exchange(last.hasList, false) ? Kind::Call : Kind::Constant;
    Expr result = operation(kind, textOf(array), array.type, {});
    for (const Term& subscript : subscripts)
      result.operands.push_back(subscript.rank > 0
                                    ? operation(Kind::Constant, ":", wideInteger(), {})
                                    : value(subscript));
    return result;
  }

  Expr assignment(const Term& target, const Term& source) {
    Expr right = converted(value(source), target.type);
    return operation(Kind::Assign, "=", target.type, {element(target, true), std::move(right)});
  }

  /// What runs from here on may be skipped.
  bool doubt() {
    state_.isSure = false;
    return std::exchange(isSure_, false);
  }

  Expr branches(const Term& test, std::span<const Node> first, std::span<const Node> second) {
    Expr result = operation(Kind::If, "", {}, {value(test)});
    const bool wasSure = doubt();
    std::set<int> other = written_;
    result.operands.push_back(block(first));
    std::swap(written_, other);
    if (!second.empty()) result.operands.push_back(block(second));
    std::erase_if(written_, [&](int k) { return !other.contains(k); });
    isSure_ = wasSure;
    return result;
  }

  Expr loop(Expr start, const Term& test, const Node* step, const Block& body) {
    Expr condition = value(test);
    const bool wasSure = doubt();
    const std::set<int> before = written_;
    Expr work = block(body);
    Expr next = step == nullptr ? Expr() : statement(*step);
    written_ = before;
    isSure_ = wasSure;
    return operation(Kind::For, "", {},
                     {std::move(start), std::move(condition), std::move(next), std::move(work)});
  }

  /// The end is evaluated once, before the counter is set.
  Expr countedLoop(const Node& node) {
    const Term& counter = node.terms[0];
    const std::optional<Polynomial> step = evaluator_.value(node.terms[3]);
    const Polynomial stride = evaluator_.symbols.pinned(step.value_or(Polynomial()));
    if (!stride.isConstant() || stride.isZero())
      throw Refusal{node.terms[3].offset, "the step of this loop is not a constant"};
    const Term last =
        evaluator_.excerpt.newVariable(counter[0].text + "_last", counter.type, node.offset);
    drafts_.locals[scalarOf(last)] = count(draft_.loops);
    if (node.isConcurrent) drafts_.locals[scalarOf(counter)] = count(draft_.loops);
    Expr result = operation(Kind::Block, "", {},
                            {assignment(last, node.terms[2]), assignment(counter, node.terms[1])});
    const bool isUp = stride.constant() > 0;
    const Node next = assignmentNode(
        counter, binaryTerm(isUp ? "+" : "-", counter, integerTerm(abs(stride.constant()))),
        node.offset);
    result.operands.push_back(
        loop({}, binaryTerm(isUp ? "<=" : ">=", counter, last), &next, node.blocks[0]));
    return result;
  }

  Expr value(const Term& term) {
    switch (term.kind) {
    case Term::Kind::Designator: return variable(term);
    case Term::Kind::Inquiry:
      if (const std::optional<Affine> number = affine(evaluator_.value(term)))
        return indexExpr(*number, term.type);
      throw Refusal{term.offset, "the shape of " + shown(textOf(term[0])) +
                                     " is not the same in all iterations"};
    case Term::Kind::Literal: return operation(Kind::Constant, term.spelt, term.type, {});
    case Term::Kind::Binary: return binary(term);
    default: break;
    }
    Expr result =
        operation(term.is(Term::Kind::Call) ? Kind::Call : Kind::Unary, term.text, term.type, {});
    if (term.is(Term::Kind::Call) && term.entity == nullptr)
      result.intrinsic = intrinsicNamed(Language::Fortran, term.text);
    const bool wasSure = term.text == "merge" ? doubt() : isSure_;
    for (const Term& operand : term.operands) result.operands.push_back(value(operand));
    isSure_ = wasSure;
    // Parentheses around integers and truth values change no result.
    const bool isExact = term.type.isInteger() || term.type.kind == Type::Kind::Bool;
    return term.text == "()" && isExact ? std::move(result.operands[0]) : result;
  }

  Expr binary(const Term& term) {
    const bool wasSure = term.text == "&&" || term.text == "||" ? doubt() : isSure_;
    const Type common = promoted(term[0].type, term[1].type);
    Expr left = converted(value(term[0]), common);
    Expr right = value(term[1]);
    isSure_ = wasSure;
    if (term.text != "**" || !right.type.isInteger()) right = converted(std::move(right), common);
    return operation(Kind::Binary, term.text, term.type, {std::move(left), std::move(right)});
  }

  std::optional<Affine> affine(const std::optional<Polynomial>& value) {
    return value ? evaluator_.affine(*value, state_.domain) : std::nullopt;
  }

  Expr variable(const Term& term) {
    const Entity* scalar = scalarOf(term);
    if (scalar != nullptr && scalar->role == Entity::Role::Constant)
      return operation(Kind::Constant, term[0].spelt, term.type, {});
    if (const auto copy = state_.copies.find(scalar);
        copy != state_.copies.end() && copy->second.depth < count(draft_.loops))
      return value(copy->second.value);
    // A constant in place of a variable could make the compiler object to code that never runs.
    // The guard limits the size of parameters, which would not suit a hash or a seed.
    if (state_.bindings.contains(scalar) || (scalar != nullptr && term.type.bytes <= 4))
      if (const std::optional<Affine> number = affine(evaluator_.value(term));
          number && !number->isConstant())
        return indexExpr(*number, term.type);
    return element(term, false);
  }

  Expr element(const Term& designator, bool isWritten) {
    Reference own{pathOf(designator), designator};
    Expr result = operation(Kind::Element, "", designator.type, {});
    for (const Term* subscript : subscriptsOf(designator)) {
      const std::optional<Polynomial>& known =
          own.subscripts.emplace_back(evaluator_.value(*subscript));
      const std::optional<Affine> number = affine(known);
      result.operands.push_back(number ? indexExpr(*number, wideInteger()) : value(*subscript));
    }
    const bool isKnown = !contains(own.subscripts, std::nullopt);
    std::vector<Reference>& all = draft_.references;
    auto found = std::ranges::find_if(all, [&](const Reference& x) {
      return x.path == own.path && x.subscripts == own.subscripts &&
             (isKnown || lowerCase(textOf(x.designator)) == lowerCase(textOf(designator)));
    });
    if (found == all.end()) found = all.insert(found, std::move(own));
    result.access = static_cast<int>(found - all.begin());
    found->isSure = found->isSure || isSure_;
    found->reads = found->reads || (!isWritten && !written_.contains(result.access));
    if (isWritten) found->write = Access::Write::May;
    if (isWritten && isKnown) written_.insert(result.access);
    return result;
  }

  Evaluator& evaluator_;
  State& state_;
  Drafts& drafts_;
  Draft& draft_;
  /// Whether every instance of the statement gets here.
  bool isSure_ = true;
  /// The references that have been written on every way here.
  std::set<int> written_;
};

} // namespace

std::vector<const Term*> subscriptsOf(const Term& designator) {
  std::vector<const Term*> subscripts;
  for (const Term& part : designator.operands)
    for (int d = count(part.operands) - 1; d >= 0; --d) subscripts.push_back(&part[d]);
  return subscripts;
}

void translate(Evaluator& evaluator, Drafts& drafts, Draft& draft, const Node& node,
               const Term* guard) {
  Translator(evaluator, drafts, draft).run(node, guard);
}

} // namespace polyloom::fortran
