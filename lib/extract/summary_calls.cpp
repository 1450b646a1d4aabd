#include "extract/summary_calls.hpp"

#include "extract/arguments.hpp"
#include "extract/rewrite.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

constexpr int mostExpandedNodes = 120'000;
constexpr int deepestExpansion = 12;
/// gfortran makes a larger local array static, so that all threads would share it.
constexpr std::int64_t largestAutomaticArray = 32768;

bool endsProgram(FrontEnd& frontEnd, const Tree& statement, int depth) {
  if (statement.endsProgram) return true;
  if (statement.callee != nullptr) {
    const Procedure* callee =
        depth < deepestExpansion ? frontEnd.definitionOf(*statement.callee) : nullptr;
    return callee != nullptr && endsProgram(frontEnd, callee->body, depth + 1);
  }
  if (!statement.is(Kind::Block) && !statement.is(Op::Comma) && !statement.is(Kind::Convert))
    return false;
  const auto last = std::ranges::find_if(
      statement.operands.rbegin(), statement.operands.rend(), [](const Tree& part) {
        return !part.is(Kind::Empty) && !part.is(Kind::Return) && !part.is(Kind::Literal);
      });
  const auto mayLeave = [](const Tree& part) {
    return jumpsOut(part) || holds(part, Kind::Return) || holds(part, Kind::Goto);
  };
  return last != statement.operands.rend() &&
         std::none_of(last, statement.operands.rend(), mayLeave) &&
         endsProgram(frontEnd, *last, depth);
}

Tree unknownValue(const DataType& type, int begin) {
  return {.kind = Kind::Opaque, .type = type, .value = Int(0), .begin = begin};
}

Tree unknownEffects(const Refusal& refusal) {
  return {.kind = Kind::Opaque,
          .reason = refusal.reason,
          .text = refusal.cause,
          .begin = refusal.offset};
}

class CallExpander {
public:
  CallExpander(Excerpt& excerpt, const Procedure& procedure, const Tree& loop, Expansion& result)
      : excerpt_(excerpt), frontEnd_(excerpt.calls.frontEnd), language_(frontEnd_.language),
        result_(result), callers_{&procedure} {
    forEachTree(loop, [this](const Tree& node) { visible_.insert(node.variable); });
  }

  void statement(Tree& node) {
    if (node.directive) throw Refusal{node.begin, "", Reason::Quiet};
    if (onlyGroups(node)) node = blockTree(std::move(node.operands), node.begin);
    if (node.isConditional() && language_ == Language::C) node = asChoice(std::move(node));
    if (node.is(Kind::If)) return choice(node);
    if (node.is(Kind::Block) || node.is(Kind::Declarations) || node.is(Kind::Where))
      for (int k = 0; k < count(node.operands); ++k)
        node.isHead(k) ? refuseCalls(node[k]) : statement(node.operands[k]);
    else if (node.isLoop())
      loop(node);
    else if (node.is(Kind::Declare) && !node.variable->isAutomatic &&
             (callers_.size() > 1 || !node.type.scalar().isConst))
      node = callers_.size() > 1 ? Tree()
                                 : unknownEffects({node.begin, "a static or external declaration",
                                                   Reason::StaticDeclaration});
    else if (node.isExpression() || node.is(Kind::Declare))
      afterCalls(node, {&node});
    else if (node.kind > Kind::Return || node.is(Kind::Forall))
      node = node.value ? Tree() : unknownEffects({node.begin, node.text, node.reason});
  }

private:
  /// An If for the statement `c ? a : b`, `c && a` or `c || b`.
  static Tree asChoice(Tree node) {
    if (node.is(Op::Or)) node.operands.insert(node.operands.begin() + 1, Tree());
    return {.kind = Kind::If, .begin = node.begin, .operands = std::move(node.operands)};
  }

  void choice(Tree& node) {
    for (int k = 1; k < count(node.operands); ++k) {
      if (!extract::endsProgram(frontEnd_, node[k])) {
        statement(node.operands[k]);
        continue;
      }
      result_.exits.push_back({node[k].original, callers_.back(), node.begin});
      node.operands[k] = {
          .kind = Kind::Goto, .value = Int(count(result_.exits) - 1), .begin = node[k].begin};
    }
    afterCalls(node, {node.operands.data()});
  }

  void loop(Tree& node) {
    statement(node.operands[node.is(Kind::DoWhile) ? 0 : count(node.operands) - 1]);
    if (node.is(Kind::Count))
      return afterCalls(node, {&node.operands[1], &node.operands[2], &node.operands[3]});
    for (int k = 0; k < count(node.operands); ++k)
      if (node.isHead(k)) refuseCalls(node[k]);
  }

  /// Whether the call `node` only computes a number from numbers, and so need not be expanded.
  bool staysCall(const Tree& node) {
    const Effects& effects = excerpt_.calls.effectsOf(node);
    const auto isNumber = [](const Tree& operand) { return passed(operand).type.isNumber(); };
    return callers_.size() == 1 && effects.isPure && effects.reads.empty() &&
           std::ranges::all_of(node.operands, isNumber);
  }

  const Tree* callIn(const Tree& node) {
    return findTree(
        node, [this](const Tree& part) { return part.callee != nullptr && !staysCall(part); });
  }

  void refuseCalls(const Tree& head) {
    if (const Tree* call = callIn(head)) throw excerpt_.calls.refusalOf(*call);
  }

  /// Puts the calls in `parts`, which are `node` or operands of it, in front of `node`.
  void afterCalls(Tree& node, const std::vector<Tree*>& parts) {
    std::vector<Tree> before;
    for (Tree* part : parts) {
      const Tree* call = callIn(*part);
      if (call == nullptr) continue;
      const auto assigns = [](const Tree& operand) { return holds(operand, Kind::Assign); };
      if (std::ranges::any_of(part->operands, assigns)) throw excerpt_.calls.refusalOf(*call);
      const bool isWhole = call == part || part->is(Kind::Declare) || part->is(Op::Assign);
      hoist(*part, before, isWhole ? &unconverted(call == part ? *part : valueOf(*part)) : nullptr);
    }
    if (before.empty()) return;
    const int begin = node.begin;
    before.push_back(std::move(node));
    node = blockTree(std::move(before), begin);
  }

  static const Tree& valueOf(const Tree& setting) {
    return setting[setting.is(Kind::Declare) ? 0 : 1];
  }

  /// The call `last` comes after all else that its statement reads. Any other may come before or
  /// after, so nothing may count on its stores.
  void hoist(Tree& node, std::vector<Tree>& before, const Tree* last) {
    if (node.is(Kind::Named) || callIn(node) == nullptr) return;
    const Tree unknown = unknownValue({truthType(language_)}, node.begin);
    if (node.isConditional()) {
      hoist(node.operands[0], before, nullptr);
      Tree choice = statementTree(Kind::If, language_ == Language::C ? node[0] : unknown);
      if (node.is(Op::Or)) choice.operands.emplace_back();
      for (Tree& operand : std::span(node.operands).subspan(1))
        hoist(operand, choice.operands.emplace_back(blockTree({}, node.begin)).operands, nullptr);
      return before.push_back(std::move(choice));
    }
    for (Tree& operand : node.operands) hoist(operand, before, last);
    if (node.callee == nullptr || staysCall(node)) return;
    const Procedure* callee = frontEnd_.definitionOf(*node.callee);
    const bool isOrdered = &node == last || (callee != nullptr && changesOnlyItsOwn(*callee) &&
                                             !setsThroughCalls(*callee));
    const Variable* value =
        node.type.isVoid() ? nullptr : excerpt_.newVariable(node.text + "_result", node.type);
    if (value != nullptr) before.push_back(declarationTree(value, {}, node.begin));
    Tree body = expanded(node, callee, value);
    before.push_back(isOrdered ? std::move(body)
                               : statementTree(Kind::If, unknown, std::move(body)));
    node = value != nullptr ? variableTree(value, node.begin) : Tree();
  }

  /// Whether a procedure that `callee` calls may set more than its own variables.
  bool setsThroughCalls(const Procedure& callee) {
    return findTree(callee.body, [this](const Tree& node) {
             const Procedure* inner =
                 node.callee != nullptr ? frontEnd_.definitionOf(*node.callee) : nullptr;
             return inner != nullptr && (!changesOnlyItsOwn(*inner) || callsUsers(inner->body));
           }) != nullptr;
  }

  /// Whether threads may run `callee` at once, as far as its own variables are concerned.
  [[nodiscard]] bool hasOwnFrame(const Procedure& callee) const {
    const Dialect& dialect = frontEnd_.dialect;
    const bool isFortran = language_ == Language::Fortran;
    if (isFortran &&
        (dialect.hasStaticLocals || !(dialect.isKnown || excerpt_.site.sharesNames(callee))))
      return false;
    return std::ranges::none_of(callee.variables, [&](const Variable* variable) {
      return variable->obstacle ||
             (isFortran && callee.owns(variable) && !variable->isParameter &&
              stackBytesOf(variable->type, language_) > largestAutomaticArray);
    });
  }

  Tree expanded(const Tree& call, const Procedure* callee, const Variable* value) {
    if (callee == nullptr || callee->parameters.size() != call.operands.size() ||
        call.returnsArray() || rankOf(call) > 0 || contains(callers_, callee) ||
        count(callers_) > deepestExpansion || holds(callee->body, Kind::Goto) ||
        !hasOwnFrame(*callee))
      return unknownEffects(excerpt_.calls.refusalOf(call));
    size_ += sizeOf(callee->body);
    if (size_ > mostExpandedNodes)
      throw Refusal{call.begin, "the calls in this loop lead to too much code", Reason::TooLarge};
    if (callers_.size() == 1) outermost_ = call.original;
    addOnce(excerpt_.inlined, callee);

    Frame frame{.callee = callee, .keepsNames = excerpt_.site.sharesNames(*callee)};
    Tree block = blockTree({}, call.begin);
    std::int64_t bytes = 0;
    for (const Variable* variable : callee->variables) {
      if (!callee->owns(variable) || variable->isReference) continue;
      bytes += stackBytesOf(variable->type, language_);
      declare(variable, frame, block);
    }
    if (!bindArguments(call, frame, block)) return unknownEffects(excerpt_.calls.refusalOf(call));
    Tree body = callee->body;
    adopt(body, frame, call.begin);
    storeResults(body, value);
    simplifyForms(excerpt_.build, body);

    callers_.push_back(callee);
    result_.stackBytes = std::max(result_.stackBytes, stackBytes_ += bytes);
    statement(body);
    stackBytes_ -= bytes;
    callers_.pop_back();
    noteWrittenArguments(block, body);
    block.operands.push_back(statementTree(Kind::Label, std::move(body)));
    return block;
  }

  /// What stands for the variables of one call.
  struct Frame {
    const Procedure* callee = nullptr;
    /// Whether the names of the callee's constants mean the same at the loop.
    bool keepsNames = false;
    std::map<const Variable*, Tree> names;
  };

  const Variable* declare(const Variable* variable, Frame& frame, Tree& block) {
    const Variable* copy = excerpt_.newVariable(*variable);
    frame.names[variable] = variableTree(copy, block.begin);
    block.operands.push_back(declarationTree(copy, {}, block.begin));
    return copy;
  }

  /// The arrays come last, since their bounds use the scalars.
  bool bindArguments(const Tree& call, Frame& frame, Tree& block) {
    for (const bool isArray : {false, true})
      for (int k = 0; k < count(call.operands); ++k) {
        const Variable* parameter = frame.callee->parameters[k];
        if ((parameter->isReference && parameter->type.isArray()) == isArray &&
            !bind(parameter, passed(call[k]), frame, block))
          return false;
      }
    return true;
  }

  bool bind(const Variable* parameter, const Tree& argument, Frame& frame, Tree& block) {
    const DataType& type = parameter->type;
    if (parameter->isReference && !type.scalar().number.isLike(argument.type.scalar().number))
      return false;
    if (type.isPointer() &&
        !(argument.type.isPointerOrArray() && argument.type.target().isSameAs(type.target())))
      return false;
    if (!parameter->isReference || (!argument.isPlace() && !type.isArray())) {
      if (parameter->isReference) declare(parameter, frame, block);
      Tree setting = assignmentTree(frame.names.at(parameter), argument);
      simplifyForms(excerpt_.build, setting);
      block.operands.push_back(std::move(setting));
      return true;
    }
    if (!holds(argument, Kind::Element) && argument.isPlace() &&
        (parameter->isMovable || (!type.isArray() && !argument.isArrayPlace()))) {
      frame.names[parameter] = argument;
      return true;
    }
    if (!argument.isPlace() || parameter->isMovable || !type.scalar().isNumber()) return false;
    const Variable* view = excerpt_.newVariable(*parameter);
    frame.names[parameter] = variableTree(view, block.begin);
    Tree declaration = declarationTree(
        view, treeOf(Kind::Reference, Op::None, argument.type, argument), block.begin);
    for (const DataType* part = &type; part->isArray(); part = &part->target())
      for (std::optional<Tree> bound : {part->shape->lower, part->shape->upper}) {
        if (bound) adopt(*bound, frame, block.begin);
        const DataType wide{wideType(language_)};
        const Variable* holder = excerpt_.newVariable(parameter->name + "_bound", wide);
        const bool isKnown = bound && callIn(*bound) == nullptr && !holds(*bound, Kind::Opaque);
        block.operands.push_back(declarationTree(
            holder, isKnown ? convertedTree(*bound, wide.number, Op::None) : Tree(), block.begin));
        declaration.operands.push_back(variableTree(holder, block.begin));
      }
    bounds_[view].assign(declaration.operands.begin() + 1, declaration.operands.end());
    block.operands.push_back(std::move(declaration));
    return true;
  }

  /// Makes a part of a callee's tree fit to stand at the loop.
  void adopt(Tree& part, const Frame& frame, int begin) {
    changeEachTree(part, [&](Tree& node) {
      node.begin = begin;
      if (node.is(Kind::Named) && !frame.keepsNames) {
        const bool isFixed = node.isFixed || frontEnd_.dialect.isKnown;
        node = isFixed && node.value ? literalTree(*node.value, node.type.number)
                                     : unknownValue(node.type, begin);
      } else if (node.isInquiry() && bounds_.contains(node[0].variable)) {
        node = boundAskedFor(node);
      } else if (node.variable != nullptr) {
        const auto own = frame.names.find(node.variable);
        if (node.is(Kind::Variable))
          node = own != frame.names.end() ? own->second : variableTree(outer(node), begin);
        else if (own != frame.names.end())
          node.variable = own->second.variable;
        else if (node.variable->isAutomatic)
          throw Refusal{begin, "", Reason::Quiet};
      }
    });
  }

  [[nodiscard]] Tree boundAskedFor(const Tree& inquiry) const {
    const std::vector<Tree>& bounds = bounds_.at(inquiry[0].variable);
    const std::size_t lower = bounds.size() - 2 * (inquiry.value->small() + 1);
    Tree value = inquiry.is(Kind::Size)
                     ? excerpt_.build.lengthOf(rangeTree(bounds[lower], bounds[lower + 1]))
                     : bounds[inquiry.is(Kind::LowerBound) ? lower : lower + 1];
    value = convertedTree(std::move(value), inquiry.type.number, Op::None);
    value.fits = true;
    return value;
  }

  /// The variable for a callee's mention of one that is not its own.
  const Variable* outer(const Tree& mention) {
    const Variable* variable = mention.variable;
    if (visible_.contains(variable) ||
        excerpt_.site.sees(variableTree(variable, excerpt_.site.start))) {
      visible_.insert(variable);
      if (named_.emplace(variable, outermost_).second)
        result_.namedInCalls.emplace(variable, outermost_);
      return variable;
    }
    const auto [entry, isNew] = standIns_.try_emplace(variable);
    if (isNew) result_.hidden[entry->second = excerpt_.newVariable(*variable)] = variable;
    return entry->second;
  }

  /// Lets each Return store its value first. The last statement need not jump.
  static void storeResults(Tree& body, const Variable* value) {
    const bool endsInReturn = !body.operands.empty() && body.operands.back().is(Kind::Return);
    changeEachTree(body, [value](Tree& node) {
      if (!node.is(Kind::Return)) return;
      Tree given = node.operands.empty() ? Tree() : node[0];
      if (value != nullptr && !node.operands.empty())
        given = assignmentTree(variableTree(value, node.begin), std::move(given));
      node = blockTree({std::move(given), {.kind = Kind::Return, .begin = node.begin}}, node.begin);
    });
    if (endsInReturn) body.operands.back().operands.pop_back();
  }

  /// An argument is changed only if its parameter is.
  static void noteWrittenArguments(Tree& block, const Tree& body) {
    const std::vector<const Variable*> written = variablesWrittenIn(body);
    for (Tree& declaration : block.operands)
      if (declaration.is(Kind::Declare) && declaration[0].is(Kind::Reference))
        declaration.operands[0].type.isConst = !contains(written, declaration.variable);
  }

  Excerpt& excerpt_;
  FrontEnd& frontEnd_;
  const Language language_;
  Expansion& result_;
  /// The procedure of the loop, and those whose calls are being expanded.
  std::vector<const Procedure*> callers_;
  const Tree* outermost_ = nullptr;
  std::set<std::pair<const Variable*, const Tree*>> named_;
  std::set<const Variable*> visible_;
  std::map<const Variable*, const Variable*> standIns_;
  /// For each array parameter, the variables that hold its bounds.
  std::map<const Variable*, std::vector<Tree>> bounds_;
  int size_ = 0;
  std::int64_t stackBytes_ = 0;
};

} // namespace

void expandCalls(Excerpt& excerpt, const Procedure& procedure, Tree& loop, Expansion& expansion) {
  simplifyForms(excerpt.build, loop);
  CallExpander(excerpt, procedure, loop, expansion).statement(loop);
}

bool onlyGroups(const Tree& node) {
  return node.is(Op::Comma) || (node.is(Kind::Convert) && node.type.isVoid()) ||
         (node.is(Kind::Opaque) && node.type.isVoid() && count(node.operands) == 1 &&
          node[0].is(Kind::Block));
}

bool endsProgram(FrontEnd& frontEnd, const Tree& statement) {
  return endsProgram(frontEnd, statement, 0);
}

std::int64_t stackBytesOf(const DataType& type, Language language) {
  // Nearly all of the usual stack. Fortran keeps arrays of variable size on the heap.
  constexpr std::int64_t variableBytes = std::int64_t{7} << 20;
  constexpr std::int64_t usualRecord = 1024;
  constexpr std::int64_t most = std::int64_t{1} << 40;
  if (type.isRecord()) return usualRecord;
  if (!type.isArray()) return std::max(type.number.bytes, 8);
  if (type.shape->extent == 0) return language == Language::C ? variableBytes : 0;
  const std::int64_t each =
      type.target().isNumber() ? type.target().number.bytes : stackBytesOf(type.target(), language);
  return each > most / type.shape->extent ? most : each * type.shape->extent;
}

} // namespace polyloom::extract
