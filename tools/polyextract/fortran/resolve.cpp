#include "fortran/resolve.hpp"

#include "fortran/functions.hpp"
#include "fortran/intrinsics.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

class Resolver {
public:
  Resolver(Excerpt& excerpt, const Scope& scope) : excerpt_(excerpt), scope_(&scope) {}

  Block block(std::span<const Node> nodes) {
    Block result;
    for (const Node& node : nodes)
      if (!node.is(Node::Kind::Nothing)) result.push_back(statement(node));
    return result;
  }

  Term value(const Term& term) {
    Term result = anyValue(term);
    if (result.type.kind == Base::Void)
      throw Refusal{term.offset, shown(textOf(term)) + " is no number and no truth value"};
    return result;
  }

private:
  using Kind = Term::Kind;
  using Base = Type::Kind;
  using Role = Entity::Role;

  static constexpr int mostInlinedTerms = 20'000;
  static constexpr int deepestInlining = 8;

  [[nodiscard]] const Options& options() const { return scope_->library->options; }

  static Refusal vectorMathRefusal(int offset, const std::string& what) {
    return {offset, "gfortran may take " + what +
                        " from its vector library, whose bits depend on the loop"};
  }

  /// The compiler folds a call on constants, and only two real types have vector forms.
  void refuseVectorMath(const Term& call, const std::string& what) const {
    const auto isVariable = [](const Term& part) {
      return part.entity != nullptr && part.entity->role != Role::Constant;
    };
    if (scope_->library->dialect.hasVectorMath && call.type.kind == Base::Real &&
        call.type.bytes <= 8 && anyTerm(call, isVariable))
      throw vectorMathRefusal(call.offset, what);
  }

  Node statement(const Node& node) {
    if (node.is(Node::Kind::Invalid)) throw Fault{node.offset, node.text};
    if (node.is(Node::Kind::Call) && excerpt_.takesCalls) return callStatement(node);
    if (node.kind >= Node::Kind::Jump) throw Refusal{node.offset, node.text};
    if (node.directive) throw Refusal{*node.directive, "a loop that is parallel already"};
    Node result{.kind = node.kind,
                .offset = node.offset,
                .isConcurrent = node.isConcurrent,
                .original = &node};
    scope_ = node.scope;
    const std::map<std::string, Term> outer = locals_;
    if (node.is(Node::Kind::Assign)) {
      result.terms = {target(node.terms[0]), value(node.terms[1])};
      checkAssignment(result.terms[0], result.terms[1]);
      result.rank = result.terms[0].rank;
    } else if (node.is(Node::Kind::Do)) {
      result.terms = control(node);
    } else if (!node.terms.empty()) {
      result.terms = {value(node.terms[0])};
      if (result.terms[0].type.kind != Base::Bool || result.terms[0].rank > 0)
        throw Fault{node.terms[0].offset, "a condition must be one truth value"};
    }
    for (const Block& inner : node.blocks) result.blocks.push_back(block(inner));
    if (node.is(Node::Kind::Do)) counters_.pop_back();
    locals_ = outer;
    return result;
  }

  Node callStatement(const Node& node) try {
    scope_ = node.scope;
    const Term& callee = node.terms[0][0];
    Node result{.kind = node.kind, .offset = node.offset, .original = &node};
    result.terms = {termOf(Kind::Call, callee.spelt, node.offset, values(callee.operands))};
    for (const Term& argument : std::vector(result.terms[0].operands)) {
      if (!argument.keyword.empty() || (argument.rank > 0 && !isPlainSection(argument)))
        throw Refusal();
      const Entity* root = argument.is(Kind::Designator) ? argument[0].entity : nullptr;
      if (root != nullptr && root->role == Role::Variable && !root->isIntentIn &&
          !contains(counters_, root))
        result.terms.push_back(argument);
    }
    return result;
  } catch (const Refusal&) {
    throw Refusal{node.offset, node.text};
  } catch (const Fault&) {
    throw Refusal{node.offset, node.text};
  }

  /// Whether it is a whole array, or one with only single subscripts and bare colons.
  static bool isPlainSection(const Term& array) {
    const auto isPlain = [](const Term& subscript) {
      return subscript.rank == 0 || textOf(subscript) == ":";
    };
    return array.is(Kind::Designator) &&
           std::none_of(array.operands.begin(), array.operands.end() - 1,
                        [](const Term& part) { return part.hasList; }) &&
           std::ranges::all_of(array.operands.back().operands, isPlain);
  }

  std::vector<Term> control(const Node& loop) {
    std::vector<Term> terms;
    for (const Term& term : loop.terms) {
      if (term.is(Kind::Missing) && terms.size() < 3)
        throw Fault{loop.offset, "this loop lacks a bound"};
      terms.push_back(term.is(Kind::Missing) ? integerTerm(1) : value(term));
      if (terms.back().rank > 0 || !isNumber(terms.back().type))
        throw Fault{term.offset, "the counter, bounds and step of a loop must be single numbers"};
      if (!terms.back().type.isInteger())
        throw Refusal{term.offset, "a loop that does not count in integers"};
    }
    if (!terms[0].isName()) throw Fault{terms[0].offset, "expected the name of a counter"};
    if (loop.isConcurrent)
      terms[0] = locals_[loop.terms[0][0].text] =
          excerpt_.newVariable(terms[0][0].spelt, terms[0].type, loop.offset);
    else
      target(loop.terms[0]);
    counters_.push_back(terms[0][0].entity);
    return terms;
  }

  Term target(const Term& term) {
    const Term& name = term[0];
    const Meaning meaning = meaningOf(*scope_, name.text);
    const bool isKnown = meaning.entity != nullptr;
    const bool isText = isKnown && specOf(*meaning.entity) != nullptr &&
                        specOf(*meaning.entity)->base == Base::Void;
    if (name.hasList && meaning.doubt.empty() && !isText &&
        (!isKnown || (meaning.entity->rank() == 0 && meaning.entity->role == Role::Variable &&
                      meaning.entity->obstacle.empty())))
      throw Fault{term.offset, shown(name.spelt) + " is not an array"};
    Term result = value(term);
    if (!result.is(Kind::Designator) || result[0].entity->role != Role::Variable)
      throw Fault{term.offset, shown(name.spelt) + " is not a variable"};
    if (contains(counters_, result[0].entity))
      throw Fault{term.offset, "the counter " + shown(name.spelt) + " is changed inside its loop"};
    if (result[0].entity->isIntentIn && std::ranges::none_of(pathOf(result), &Entity::isPointer))
      throw Fault{term.offset, shown(name.spelt) + " is changed, but has INTENT(IN)"};
    return result;
  }

  static void checkAssignment(const Term& target, const Term& value) {
    if (value.rank > 0 && value.rank != target.rank)
      throw Fault{value.offset, "a value of rank " + std::to_string(value.rank) +
                                    " is assigned to a variable of rank " +
                                    std::to_string(target.rank)};
    if (isNumber(target.type) == isNumber(value.type)) return;
    // Compilers take this as an extension.
    if (target.type.isInteger() || value.type.isInteger())
      throw Refusal{target.offset, "an assignment between an integer and a truth value"};
    throw Fault{target.offset, "a value of type " + value.type.spelling +
                                   " is assigned to a variable of type " + target.type.spelling};
  }

  Term anyValue(const Term& term) {
    if (inlining_ > 0 && ++inlined_ > mostInlinedTerms)
      throw Refusal{excerpt_.middle(), "the statement functions here expand to too much"};
    if (term.is(Kind::Other)) throw Refusal{term.offset, term.text};
    if (term.is(Kind::Designator)) return named(term);
    if (term.is(Kind::Unary) || term.is(Kind::Binary)) return operation(term);
    if (!term.is(Kind::Literal)) throw Fault{term.offset, "expected a value, but found a range"};
    Term result = term;
    result.type = typeOfLiteral(term, *scope_);
    result.operands.clear();
    return result;
  }

  std::vector<Term> values(const std::vector<Term>& terms) {
    std::vector<Term> result;
    for (const Term& term : terms) {
      result.push_back(value(term));
      result.back().keyword = term.keyword;
    }
    return result;
  }

  /// Sets the rank of an elemental operation.
  static void conform(Term& term) {
    for (const Term& operand : term.operands) {
      if (operand.rank > 0 && term.rank > 0 && operand.rank != term.rank)
        throw Fault{term.offset, "the operands have the ranks " + std::to_string(term.rank) +
                                     " and " + std::to_string(operand.rank)};
      term.rank = std::max(term.rank, operand.rank);
    }
  }

  Term operation(const Term& term) {
    Term result = termOf(term.kind, term.text, term.offset, values(term.operands));
    conform(result);
    const Type& last = result.operands.back().type;
    result.type = promoted(result[0].type, last);
    if (term.text == "()") return result;
    const bool isLogical =
        term.text == "!" || term.text == "&&" || term.text == "||" || !term.spelt.empty();
    if (term.text == "//" || isNumber(result[0].type) == isLogical || isNumber(last) == isLogical)
      throw Fault{term.offset, "this operator cannot take " +
                                   (term.is(Kind::Unary) ? "" : result[0].type.spelling + " and ") +
                                   last.spelling};
    if (!isLogical && term.text.find_first_of("<>=") != std::string::npos)
      result.type = defaultType(Base::Bool, options().kinds);
    if (term.text == "**" && mayCallPow(result[1])) refuseVectorMath(result, "this power");
    return result;
  }

  Term named(const Term& term) {
    const Term& name = term[0];
    if (const auto local = locals_.find(name.text); local != locals_.end() && term.isName()) {
      if (inlining_ > 0) forEachTerm(local->second, [this](const Term&) { ++inlined_; });
      return local->second;
    }
    const Meaning meaning = meaningOf(*scope_, name.text);
    if (!meaning.doubt.empty())
      throw Refusal{term.offset, shown(name.spelt) + " cannot be resolved: " + meaning.doubt};
    const Entity* entity = meaning.entity;
    if (inlining_ > 0 && meaningOf(*caller_, name.text).entity != entity)
      throw Refusal{excerpt_.middle(),
                    shown(name.spelt) + " means something else in a statement function"};
    if (entity != nullptr && !entity->obstacle.empty())
      throw Refusal{term.offset, shown(name.spelt) + " " + entity->obstacle};
    if (entity != nullptr && entity->role == Role::Associate) return associated(term, *entity);
    if (name.hasList && term.operands.size() == 1 && (entity == nullptr || entity->rank() == 0))
      return called(name, entity);
    if (entity == nullptr) entity = &implied(name);
    if (entity->role != Role::Variable && entity->role != Role::Constant)
      throw Refusal{term.offset, shown(name.spelt) + " is not a variable"};
    if (entity->common && entity->scope->threadPrivateBlocks.contains(*entity->common))
      throw Refusal{term.offset, shown(name.spelt) + " is private to each thread"};
    return designator(term, *entity);
  }

  /// `term` with the variable that its first name stands for in its place.
  Term associated(const Term& term, const Entity& name) {
    Term whole = name.value;
    const std::string& root = whole[0].text;
    const bool isHidden =
        meaningOf(*scope_, root).entity != meaningOf(*name.scope->host, root).entity ||
        locals_.contains(root);
    // A pointer may have moved since the construct began.
    if (isHidden || std::ranges::any_of(pathOf(named(whole)), &Entity::isPointer))
      throw Refusal{term.offset,
                    shown(term[0].spelt) +
                        " is associated with a pointer, or a name that is hidden here"};
    whole.offset = term.offset;
    for (Term& part : whole.operands) part.offset = term.offset;
    whole.operands.back().hasList = term[0].hasList;
    whole.operands.back().operands = term[0].operands;
    whole.operands.insert(whole.operands.end(), term.operands.begin() + 1, term.operands.end());
    return named(whole);
  }

  /// An undeclared name is the host's if the host uses it too.
  const Entity& implied(const Term& name) {
    const Scope* owner = scope_->unit;
    if (owner->host != nullptr && !owner->host->isModule && owner->host->mayMention(name.text) &&
        implicitType(*owner->host, name.text) != nullptr)
      owner = owner->host;
    if (implicitType(*owner, name.text) == nullptr)
      throw Fault{name.offset, shown(name.spelt) + " is not declared"};
    return owner->declare(name.text);
  }

  static const Entity& component(const Entity& parent, const Term& name) {
    const TypeSpec* spec = specOf(parent);
    if (spec != nullptr && spec->base == Base::Complex)
      throw Refusal{name.offset, "a part of the complex variable " + shown(parent.name)};
    if (spec == nullptr || spec->derived.empty())
      throw Fault{name.offset, shown(parent.name) + " has no components"};
    const Entity* type = meaningOf(*parent.scope, spec->derived).entity;
    for (int depth = 0; type != nullptr && type->components != nullptr && depth < deepestNest;
         ++depth) {
      const Scope& components = *type->components;
      const auto found = components.entities.find(name.text);
      if (found != components.entities.end() && found->second.role == Role::Variable &&
          found->second.obstacle.empty() && components.obstacle.empty())
        return found->second;
      if (type->type.derived.empty()) break;
      type = meaningOf(*type->scope, type->type.derived).entity;
    }
    throw Refusal{name.offset, shown(name.spelt) + " is no known data component of the type " +
                                   shown(spec->derived)};
  }

  Term designator(const Term& term, const Entity& root) {
    std::vector<Term> parts;
    int rank = 0;
    for (const Term& given : term.operands) {
      const Entity& entity = parts.empty() ? root : component(*parts.back().entity, given);
      if (given.hasList && entity.rank() == 0 && specOf(entity) != nullptr &&
          specOf(entity)->spelling == "character")
        throw Refusal{given.offset, "a substring"};
      if (given.hasList && count(given.operands) != entity.rank())
        throw Fault{given.offset, shown(given.spelt) + " has rank " +
                                      std::to_string(entity.rank()) + ", but " +
                                      counted(count(given.operands), "subscript")};
      std::vector<Term> subscripts;
      subscripts.reserve(given.operands.size());
      for (const Term& operand : given.operands) subscripts.push_back(subscript(operand));
      Term& part =
          parts.emplace_back(termOf(Kind::Part, given.text, given.offset, std::move(subscripts)));
      part.spelt = given.spelt;
      part.hasList = given.hasList;
      part.entity = &entity;
      part.rank = part.hasList ? 0 : entity.rank();
      for (const Term& operand : part.operands) part.rank += operand.rank;
      if (rank > 0 && part.rank > 0)
        throw Fault{given.offset, "only one part of a variable may be an array"};
      rank += part.rank;
    }
    Term result = termOf(Kind::Designator, "", term.offset, std::move(parts));
    result.type = typeOf(*result.operands.back().entity, term.offset);
    result.rank = rank;
    return result;
  }

  Term subscript(const Term& term) {
    if (term.is(Kind::Missing)) return term;
    if (term.is(Kind::Range)) {
      Term range = termOf(Kind::Range, "", term.offset,
                          {subscript(term[0]), subscript(term[1]), subscript(term[2])});
      if (std::ranges::any_of(range.operands, &Term::rank))
        throw Fault{term.offset, "the bounds of a section must be single numbers"};
      range.rank = 1;
      return range;
    }
    Term result = value(term);
    if (!isNumber(result.type) || result.rank > 1 || !term.keyword.empty())
      throw Fault{term.offset, "a subscript must be an integer, or a list of them"};
    if (!result.type.isInteger()) throw Refusal{term.offset, "a subscript that is not an integer"};
    return result;
  }

  Term called(const Term& call, const Entity* entity) {
    if (entity != nullptr && entity->role == Role::StatementFunction) return inlined(call, *entity);
    if (entity != nullptr && entity->role == Role::Procedure) return pureCall(call, *entity);
    const TypeSpec* spec = entity == nullptr ? nullptr : specOf(*entity);
    if (spec != nullptr && spec->spelling == "character")
      throw Refusal{call.offset, shown(call.spelt) + " is no number and no truth value"};
    const bool mayBeIntrinsic =
        entity == nullptr || entity->role == Role::Intrinsic ||
        (entity->role == Role::Variable && !entity->isDummy && !entity->outlasts);
    if (mayBeIntrinsic && (call.text == "size" || call.text == "lbound" || call.text == "ubound"))
      return inquiry(call);
    if (!mayBeIntrinsic || !isIntrinsic(call.text, options()))
      throw Refusal{call.offset, "a call of the function " + shown(call.spelt)};
    const int kindAt = kindArgument(call.text, call.operands);
    Term result = termOf(Kind::Call, call.text, call.offset, values(call.operands));
    result.type = checkIntrinsic(
        result, kindAt < 0 ? std::nullopt : std::optional(constant(call[kindAt])), options().kinds);
    if (hasVectorForm(call.text)) refuseVectorMath(result, shown(call.spelt));
    if (kindAt >= 0) {
      Term& kind = result.operands[kindAt];
      kind = fixed(kind, (kind.keyword.empty() ? "" : "kind=") + textOf(kind));
    }
    if (isFixedInquiry(call.text)) return fixedInquiry(result);
    conform(result);
    return result;
  }

  Term pureCall(const Term& call, const Entity& function) {
    const std::optional<FunctionSummary> summary = summaryOf(function);
    const auto hasKeyword = [](const Term& argument) { return !argument.keyword.empty(); };
    if (!summary || call.operands.empty() || isElementalIntrinsic(call.text) ||
        std::ranges::any_of(call.operands, hasKeyword))
      throw Refusal{call.offset, "a call of the function " + shown(call.spelt)};
    const Dialect& dialect = scope_->library->dialect;
    if (dialect.hasStaticLocals)
      throw Refusal{call.offset,
                    "the compiler's options do not let two threads run " + shown(call.spelt)};
    const Line* heading = function.result->scope->lines.data();
    const bool mayBeInlined = dialect.optimisesAtLink ||
                              std::ranges::any_of(excerpt_.file.lines, [heading](const Line& line) {
                                return &line == heading;
                              });
    if (summary->usesVectorMath && mayBeInlined && dialect.hasVectorMath)
      throw vectorMathRefusal(call.offset, "a function in " + shown(call.spelt));
    for (const Entity* variable : summary->variables)
      excerpt_.readByFunctions.emplace_back(variable, call.offset);
    Term result = termOf(Kind::Call, call.text, call.offset, values(call.operands));
    result.type = typeOf(*function.result, call.offset);
    result.entity = &function;
    conform(result);
    return result;
  }

  /// A Literal for `text`, which has the type of `term`.
  static Term fixed(const Term& term, const std::string& text) {
    return {.kind = Kind::Literal, .offset = term.offset, .spelt = text, .type = term.type};
  }

  static Term fixedInquiry(const Term& call) {
    const auto varies = [](const Term& part) {
      return part.is(Kind::Part) && (part.hasList || part.entity->scope == nullptr);
    };
    if (anyTerm(call, varies) || (call.type.kind == Base::Bool && !call[0].isName()))
      throw Refusal{call.offset, "a call of " + shown(call.text) + " on a part of a variable"};
    return fixed(call, textOf(call));
  }

  [[nodiscard]] Int constant(const Term& term) const {
    const std::optional<Int> number = constantValue(term, *scope_);
    if (!number)
      throw Refusal{term.offset, "the value of " + shown(textOf(term)) + " is not known"};
    return *number;
  }

  Term inquiry(const Term& call) {
    if (call.operands.empty()) throw Fault{call.offset, shown(call.text) + " needs an array"};
    const Term array = anyValue(call[0]);
    if (!array.is(Kind::Designator) || array.operands.back().hasList ||
        array.operands.back().rank == 0)
      throw Refusal{call.offset, "a call of " + shown(call.text) + " on other than a whole array"};
    Type type = defaultType(Base::Signed, options().kinds);
    std::optional<Int> dimension;
    for (int k = 1; k < count(call.operands); ++k) {
      if (call[k].keyword == "kind" || (k == 2 && call[k].keyword.empty()))
        type = typeOfKind(Base::Signed, constant(call[k]), call.offset);
      else
        dimension = constant(call[k]);
    }
    if (dimension && (*dimension < 1 || *dimension > array.rank))
      throw Fault{call.offset, shown(textOf(array)) + " has no dimension " + dimension->str()};
    if (!dimension && call.text != "size")
      throw Refusal{call.offset, "a call of " + shown(call.text) + " without a dimension"};
    const auto along = [&](std::int64_t d) {
      Term term = inquiryTerm(call.text, array, static_cast<int>(d));
      term.type = type;
      return term;
    };
    Term result = along(dimension.value_or(1).small() - 1);
    if (dimension || array.rank == 1) return result;
    for (int d = 1; d < array.rank; ++d) result = binaryTerm("*", std::move(result), along(d));
    return unaryTerm("()", std::move(result));
  }

  Term inlined(const Term& call, const Entity& function) {
    if (call.operands.size() != function.arguments.size())
      throw Fault{call.offset,
                  shown(call.spelt) + " takes " + counted(count(function.arguments), "argument")};
    if (inlining_ == deepestInlining)
      throw Refusal{call.offset, "statement functions may call others " +
                                     std::to_string(deepestInlining) + " deep"};
    std::map<std::string, Term> arguments;
    for (int k = 0; k < count(call.operands); ++k) {
      Term argument = value(call[k]);
      if (argument.rank > 0) throw Fault{argument.offset, "a statement function takes no arrays"};
      const bool isLeaf = !argument.is(Kind::Binary) && !argument.is(Kind::Unary);
      arguments[function.arguments[k]] =
          isLeaf ? std::move(argument) : unaryTerm("()", std::move(argument));
    }
    if (inlining_++ == 0) caller_ = scope_;
    std::swap(locals_, arguments);
    const Scope* const outer = std::exchange(scope_, function.scope);
    Term result = value(function.value);
    scope_ = outer;
    std::swap(locals_, arguments);
    --inlining_;
    return converted(std::move(result), typeOf(function, call.offset));
  }

  [[nodiscard]] Term converted(Term term, const Type& type) const {
    if (isSameType(term.type, type)) return unaryTerm("()", std::move(term));
    const int offset = term.offset;
    const std::string name = type.isInteger()          ? "int"
                             : type.kind == Base::Real ? "real"
                             : type.kind == Base::Bool ? "logical"
                                                       : "cmplx";
    const Term kind =
        fixed(integerTerm(0), (name == "cmplx" ? "kind=" : "") + std::to_string(kindOf(type)));
    Term result = termOf(Kind::Call, excerpt_.intrinsic(name), offset, {std::move(term), kind});
    result.type = type;
    return result;
  }

  Excerpt& excerpt_;
  const Scope* scope_;
  /// The counters of DO CONCURRENT, or the arguments of a statement function.
  std::map<std::string, Term> locals_;
  std::vector<const Entity*> counters_;
  /// Where the outermost statement function that is being read was called.
  const Scope* caller_ = nullptr;
  int inlining_ = 0;
  int inlined_ = 0;
};

} // namespace

Block resolved(std::span<const Node> run, Excerpt& excerpt) {
  return Resolver(excerpt, *run.front().scope).block(run);
}

Term resolved(const Term& term, const Scope& scope, Excerpt& excerpt) {
  return Resolver(excerpt, scope).value(term);
}

} // namespace polyloom::fortran
