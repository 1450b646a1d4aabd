#include "extract/directives.hpp"

#include "deps/reduction.hpp"
#include "extract/prune.hpp"
#include "extract/reductions.hpp"
#include "extract/rules.hpp"
#include "ir/liveness.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

[[noreturn]] void leaveParallel(int offset, const std::string& what) {
  throw Refusal{offset, "a loop that is parallel already, with " + what, Reason::Parallel};
}

[[noreturn]] void refuseUpdate(int offset, const Directive::Reduced& reduced) {
  leaveParallel(offset, "a use of " + shown(reduced.name) + " that is no plain update by " +
                            shown(reduced.op));
}

/// The loops that the directive of `construct` governs, outermost first. None unless they are all
/// there, and perfectly nested. `Node` is Tree or const Tree.
template <class Node>
std::vector<Node*> governedLoops(Node& construct) {
  const auto acts = [](const Tree& part) { return !part.is(Kind::Empty); };
  std::vector<Node*> loops;
  for (Node* node = &construct; count(loops) < construct.directive->loops;) {
    if (node->is(Kind::For) || node->is(Kind::Count)) {
      loops.push_back(node);
      node = &node->operands.back();
    } else if (node->is(Kind::Block) && (node == &construct || !node->directive) &&
               std::ranges::count_if(node->operands, acts) == 1) {
      node = &*std::ranges::find_if(node->operands, acts);
    } else {
      return {};
    }
  }
  return loops;
}

bool declaresVariable(const Tree& node, const Variable* variable) {
  return findTree(node, [variable](const Tree& part) {
           return part.is(Kind::Declare) && part.variable == variable;
         }) != nullptr;
}

bool takesAddress(const Tree& node, const Variable* variable) {
  return findTree(node, [variable](const Tree& part) {
           return part.is(Op::AddressOf) && ownerOf(part[0]) == variable;
         }) != nullptr;
}

int mentionsIn(const Tree& node, const Variable* variable) {
  int found = 0;
  forEachTree(node, [&](const Tree& part) { found += part.variable == variable ? 1 : 0; });
  return found;
}

/// Whether the expression `text` has no effect and cannot fail: it has only names, numbers,
/// comparisons, logical operators, sums and products.
bool isHarmlessText(std::string text) {
  std::erase(text, ' ');
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char before = at > 0 ? text[at - 1] : '(';
    const char c = text[at];
    const bool followsValue = isNameCharacter(before) || before == ')';
    const bool compares = contains(std::string_view("<>=!"), before) || text[at + 1] == '=';
    if ((!isNameCharacter(c) && !contains(std::string_view("<>=!&|+-*.()"), c)) ||
        (c == '(' && followsValue) || (c == '*' && !followsValue) || (c == '=' && !compares) ||
        (before == '-' && c == '>') || (before == c && (c == '+' || c == '-')))
      return false;
  }
  return true;
}

class TakeOver {
public:
  TakeOver(Excerpt& excerpt, const Procedure& procedure)
      : excerpt_(excerpt), procedure_(procedure),
        isObeyed_(excerpt.dialect.hasOpenMp.value_or(false)) {}

  /// Where a statement stands.
  struct Context {
    bool isInTeam = false;
    /// Within a team: whether one thread runs it, and not each.
    bool runsOnce = false;
    bool isConditional = false;
    /// Those of the team's own directive.
    std::vector<Directive::Reduced> reductions;
    std::vector<const Variable*> copied;
  };

  void visit(Tree& node, Context context) {
    if (node.is(Kind::Block) && node.directive) return construct(node, std::move(context));
    if (context.isInTeam && !context.runsOnce) checkRunByAll(node);
    for (const Directive::Reduced& reduced : context.reductions)
      if (node.variable == reduced.variable)
        leaveParallel(node.begin, "a use of " + shown(reduced.name) + " outside its loops");
    context.isConditional = context.isConditional || node.is(Kind::If) || node.is(Kind::Switch);
    for (Tree& operand : node.operands) visit(operand, context);
  }

private:
  void construct(Tree& node, Context context) {
    Directive directive = *node.directive;
    checkPlace(directive, context);
    const std::vector<Tree*> loops = governedLoops(node);
    if (count(loops) != directive.loops)
      leaveParallel(directive.offset, "loops that are not perfectly nested");
    node.directive.reset();
    append(excerpt_.namesInClauses, directive.names);
    respectClauses(node, directive, context);
    for (Directive::Reduced& reduced : directive.reductions)
      reduced.variable = variableNamed(node, directive, reduced.name);
    std::erase_if(directive.reductions, [](const auto& x) { return x.variable == nullptr; });
    Frame frame = prepareReductions(node, directive);
    const std::vector<const Variable*> privates = privatesOf(node, directive, loops);

    if (directive.sharesLoop) append(directive.reductions, std::exchange(context.reductions, {}));
    if (loops.empty()) append(context.reductions, directive.reductions);
    context.isInTeam = context.isInTeam || directive.forks;
    if (directive.sharesLoop || (!directive.forks && !directive.isSimd)) context.runsOnce = true;
    if (isObeyed_) append(context.copied, privates);
    directive.copied = context.copied;
    for (Tree* loop : loops) loop->directive = std::make_shared<Directive>(directive);

    for (const Variable* variable : privates) {
      if (!isObeyed_) {
        checkDeadAfter(node, directive, variable);
        threadsOwn_.insert(variable);
        continue;
      }
      Tree* body =
          loops.empty() || directive.hasFixedChunks ? nullptr : &loops.back()->operands.back();
      const bool isInner =
          body != nullptr && mentionsIn(*body, variable) == mentionsIn(node, variable);
      Tree declaration = withOwnCopy(node, directive, variable);
      if (isInner)
        *body = blockTree({std::move(declaration), *body}, body->begin);
      else
        frame.before.push_back(std::move(declaration));
    }
    visit(node, std::move(context));
    node.operands.insert(node.operands.begin(), frame.before.begin(), frame.before.end());
    append(node.operands, frame.after);
  }

  /// Lets one statement update each variable of the `reduction` clauses, and by arithmetic.
  Frame prepareReductions(Tree& node, Directive& directive) {
    Frame frame;
    for (Directive::Reduced reduced : std::exchange(directive.reductions, {})) {
      const auto hasOwn = [&](const Tree& part) {
        return part.directive && contains(part.directive->privates, reduced.name);
      };
      if (findTree(node, hasOwn) != nullptr) refuseUpdate(directive.offset, reduced);
      if (isListed(" && || ", reduced.op)) {
        if (!isObeyed_)
          throw Refusal{directive.offset,
                        "what the reduction of " + shown(reduced.name) +
                            " evaluates depends on whether OpenMP is on",
                        Reason::DependsOnOpenMp};
        reduced.variable = countInsteadOfLogic(excerpt_, node, reduced.variable,
                                               operatorSpelt(reduced.op, 2), frame);
        if (reduced.variable == nullptr) refuseUpdate(directive.offset, reduced);
        reduced.op = "+";
      }
      directive.reductions.push_back(reduced);
      if (isObeyed_) append(directive.reductions, separateUpdates(excerpt_, node, reduced, frame));
    }
    // A count is used only when its parts have been added up.
    std::ranges::reverse(frame.after);
    return frame;
  }

  void checkPlace(const Directive& directive, const Context& context) const {
    const int offset = directive.offset;
    if (!directive.obstacle.empty()) leaveParallel(offset, directive.obstacle);
    if (directive.name == "simd") return;
    if (excerpt_.enclosure.isParallel) throw Refusal{offset, "", Reason::Quiet};
    if (context.runsOnce || (directive.forks && context.isInTeam))
      leaveParallel(offset, "nested directives");
    if (!directive.forks && !context.isInTeam)
      leaveParallel(offset, "a team of threads that starts elsewhere");
  }

  /// What all threads run must be the same as if one did.
  void checkRunByAll(const Tree& node) {
    if (node.is(Kind::Declare)) threadsOwn_.insert(node.variable);
    const Tree* target = targetOf(node);
    if ((target != nullptr && !threadsOwn_.contains(ownerOf(*target))) ||
        (node.callee != nullptr && !excerpt_.calls.effectsOf(node).isPure))
      leaveParallel(node.begin, "a statement that every thread runs");
  }

  /// The guard tests `if`, so the original construct runs where that asks for one thread.
  void respectClauses(const Tree& node, const Directive& directive, const Context& context) {
    // Without OpenMP, a name that only a clause uses need not be declared.
    const auto isDeclared = [&](const std::string& name) {
      return isObeyed_ || variableNamed(node, directive, name) != nullptr;
    };
    for (const std::string& text : {directive.condition, directive.threads})
      if (!text.empty() && (context.isConditional || !isHarmlessText(text) ||
                            !std::ranges::all_of(excerpt_.site.namesIn(text), isDeclared)))
        leaveParallel(directive.offset, shown(text) + " in a clause, which no guard can evaluate");
    if (!directive.condition.empty()) addOnce(excerpt_.conditions, directive.condition);
    if (!directive.forks) return;
    if (excerpt_.threads.value_or(directive.threads) != directive.threads)
      leaveParallel(directive.offset, "another number of threads than the loop before it");
    excerpt_.threads = directive.threads;
  }

  [[nodiscard]] bool isSpelt(const std::string& text, const std::string& name) const {
    return (excerpt_.rules.ignoresCase ? lowerCase(text) : text) == name;
  }

  /// The variable of that name from outside `node`, or null if `node` does not use it.
  const Variable* variableNamed(const Tree& node, const Directive& directive,
                                const std::string& name) const {
    const Tree* use = findTree(node, [&](const Tree& part) {
      return part.is(Kind::Variable) && isSpelt(part.text, name) &&
             !declaresVariable(node, part.variable);
    });
    if (use != nullptr) return use->variable;
    const auto isMember = [&](const Tree& part) {
      return part.is(Kind::Member) && isSpelt(part.member->name, name) &&
             std::ranges::count(procedure_.variables, name, &Variable::name) == 0;
    };
    if (excerpt_.site.isMacro(name) || findTree(node, isMember) != nullptr)
      leaveParallel(directive.offset, shown(name) + " in a clause, which is no plain variable");
    return nullptr;
  }

  /// The variables that the construct changes only in copies. A `lastprivate` one, and the counter
  /// of a `simd` loop, end with their serial values.
  [[nodiscard]] std::vector<const Variable*>
  privatesOf(const Tree& node, const Directive& directive, const std::vector<Tree*>& loops) const {
    std::vector<const Variable*> privates;
    for (const std::string& name : directive.privates)
      if (const Variable* variable = variableNamed(node, directive, name))
        addOnce(privates, variable);
    for (const Tree* loop : loops)
      if (loop->is(Kind::For) && !directive.isSimd)
        for (const Variable* counter : variablesWrittenIn((*loop)[2])) addOnce(privates, counter);
    // In Fortran the counters of all loops in a team are private.
    forEachTree(node, [&](const Tree& part) {
      if (part.is(Kind::Count) && directive.forks && !(directive.isSimd && contains(loops, &part)))
        addOnce(privates, part[0].variable);
    });
    for (const std::string& name : directive.firstPrivates) {
      const Variable* variable = variableNamed(node, directive, name);
      if (variable == nullptr || !mayChangeIn(node, variable)) continue;
      if (loops.empty() || !isSetByEachIteration(node, loops.back()->body(), variable))
        leaveParallel(directive.offset,
                      "the firstprivate " + shown(name) + ", which it may change");
      addOnce(privates, variable);
    }
    forEachTree(node, [&](const Tree& part) {
      for (const std::string& name : (part.directive ? *part.directive : directive).lastPrivates) {
        const Variable* variable = variableNamed(node, directive, name);
        if (variable != nullptr && !variable->type.isNumber())
          leaveParallel(directive.offset,
                        "the lastprivate " + shown(name) + ", which is no number");
        std::erase(privates, variable);
      }
    });
    std::erase_if(privates, [&](const Variable* x) { return declaresVariable(node, x); });
    return privates;
  }

  /// Whether no iteration of the loop with this `body` reads a value that another has left.
  static bool isSetByEachIteration(const Tree& node, Tree body, const Variable* variable) {
    link(body);
    return variable->type.isNumber() && !variable->isAliased &&
           mentionsIn(body, variable) == mentionsIn(node, variable) &&
           !Liveness(variable, false).before(body);
  }

  /// What a C++ reference names, or a record with an address, may change in ways that the tree
  /// hides.
  static bool mayChangeIn(const Tree& node, const Variable* variable) {
    const DataType& type = variable->type;
    if (variable->isBound ||
        (type.scalar().isRecord() && (variable->isAliased || variable->isMovable)))
      return true;
    return contains(variablesWrittenIn(node), variable) || takesAddress(node, variable) ||
           (variable->isAliased && type.isArray() && !type.isConst);
  }

  /// Whether C++ gives a private copy a value. That of a std::complex is zero.
  [[nodiscard]] bool isConstructed(const DataType& type) const {
    const DataType& own = type.scalar();
    return own.isRecord() ? own.shape->hasConstructor
                          : excerpt_.dialect.isCxx && own.number.kind == Type::Kind::Complex;
  }

  /// If OpenMP may be on or off, nothing may show whether the variable itself was changed.
  void checkDeadAfter(const Tree& node, const Directive& directive,
                      const Variable* variable) const {
    if (!variable->isPrivate() || !variable->unseenUses.empty() || isConstructed(variable->type) ||
        Liveness(variable, procedure_).after(*node.original))
      throw Refusal{directive.offset,
                    "the value of the private " + shown(variable->name) +
                        " depends on whether OpenMP is on",
                    Reason::DependsOnOpenMp};
  }

  /// Makes `node` use a new variable in the place of `variable`, and returns its declaration.
  Tree withOwnCopy(Tree& node, const Directive& directive, const Variable* variable) {
    const DataType& type = variable->type;
    const bool hasBounds = type.isArray() && excerpt_.build.language == Language::Fortran;
    const bool isPlainRecord = type.scalar().isRecord() && excerpt_.build.language == Language::C;
    if (variable->obstacle || variable->isBound || (variable->isMovable && variable->isAliased) ||
        (!type.scalar().isNumber() && !type.isPointer() && !isPlainRecord) ||
        (isConstructed(type) && !type.isNumber()))
      leaveParallel(directive.offset,
                    "the private " + shown(variable->name) + ", which cannot be copied");
    const Variable* copy = excerpt_.newVariable(
        {.name = variable->name,
         .type = hasBounds ? excerpt_.withoutExtents(type) : type,
         .isAutomatic = true,
         .isAliased = variable->isAliased && (!type.isNumber() || takesAddress(node, variable)),
         .origin = variable->origin});
    changeEachTree(node, [&](Tree& part) {
      if (part.variable == variable) part.variable = copy;
    });
    threadsOwn_.insert(copy);
    return declarationTree(copy,
                           isConstructed(type)
                               ? convertedTree(excerpt_.build.number(0), type.number, Op::Cast)
                               : Tree(),
                           directive.offset);
  }

  Excerpt& excerpt_;
  const Procedure& procedure_;
  /// Whether the compiler is known to obey the directives.
  const bool isObeyed_;
  /// The variables of which each thread has its own.
  std::set<const Variable*> threadsOwn_;
};

/// Whether a call in `loop`, inlined or not, names `variable`. The loop itself names only its copy.
bool isUsedByCall(const Excerpt& excerpt, const Tree& loop, const Variable* variable) {
  const auto isPart = [variable](const Tree* place) { return mentions(*place, variable); };
  return findTree(loop, [&](const Tree& part) {
           return part.variable == variable ||
                  (part.callee != nullptr &&
                   std::ranges::any_of(excerpt.calls.effectsOf(part).reads, isPart));
         }) != nullptr;
}

std::string symbolOf(Reduction::Operator op) {
  static constexpr const char* symbols[] = {"+", "*", "&", "|", "^", "min", "max"};
  return symbols[static_cast<int>(op)];
}

} // namespace

Run openPartOf(const FrontEnd& frontEnd, const Tree& construct) {
  if (construct.directive->isSealed ||
      (frontEnd.language == Language::Fortran && !frontEnd.dialect.hasBlocksInTeams))
    return {};
  if (construct.directive->loops == 0) return construct.operands;
  const std::vector<const Tree*> loops = governedLoops(construct);
  return loops.empty() ? Run() : Run(&loops.back()->body(), 1);
}

void checkNotGoverned(const FrontEnd& frontEnd, const Tree& statement) {
  std::vector<const Tree*> around;
  const auto isAround = [&around](const Tree& part) { return contains(around, &part); };
  for (const Tree* outer = &statement; outer != nullptr; outer = outer->parent) {
    if (outer != &statement && outer->directive &&
        std::ranges::none_of(openPartOf(frontEnd, *outer), isAround))
      throw Refusal{outer->directive->offset, "a loop that is parallel already", Reason::Parallel};
    around.push_back(outer);
  }
}

Enclosure enclosureOf(const Tree& statement) {
  Enclosure enclosure;
  for (const Tree* outer = statement.parent; outer != nullptr; outer = outer->parent)
    if (outer->directive)
      enclosure = {true, enclosure.restrictsNames || outer->directive->restrictsNames};
  return enclosure;
}

void takeOverDirectives(Excerpt& excerpt, const Procedure& procedure, Tree& statement) {
  if (holdsDirective(statement)) TakeOver(excerpt, procedure).visit(statement, {});
}

void checkTakenOver(const Excerpt& excerpt, const Drafts& drafts) {
  std::set<const Tree*> modelled;
  for (const Draft& draft : drafts.statements)
    for (const Draft::Loop& loop : draft.loops) modelled.insert(loop.node);
  forEachTree(excerpt.code, [&](const Tree& node) {
    if (!node.directive) return;
    const int offset = node.directive->offset;
    // The function might ask for the number of its thread.
    if (excerpt.hasUnknownCall) leaveParallel(offset, "a call that may have effects");
    for (const Variable* variable : node.directive->copied)
      if (isUsedByCall(excerpt, node, variable))
        leaveParallel(offset, "a call that uses the private " + shown(variable->name));
    if (!modelled.contains(&node)) leaveParallel(offset, "bounds or a step that are not affine");
  });
  std::vector<std::string> texts = excerpt.conditions;
  texts.push_back(excerpt.threads.value_or(""));
  for (const std::string& text : texts)
    for (const std::string& name : excerpt.site.namesIn(text))
      for (const Variable* variable : excerpt.variables)
        if (lowerCase(variable->name) == lowerCase(name) && excerpt.assigns(variable))
          leaveParallel(excerpt.site.start, shown(name) + " in a clause, which the loops change");
}

void noteDirective(const Dialect& dialect, const Draft::Loop& loop, Counter& counter) {
  if (loop.node == nullptr || !loop.node->directive) return;
  const Directive& directive = *loop.node->directive;
  counter.sharing = directive.sharesLoop ? Counter::Sharing::Threads : Counter::Sharing::Lanes;
  counter.isPromised =
      dialect.hasOpenMp.value_or(false) && !directive.hasSafeLength && !directive.hasFixedChunks;
}

void markReductions(const Dialect& dialect, const Region& region, const Draft& draft,
                    Statement& statement) {
  for (const Draft::Loop& loop : draft.loops) {
    if (loop.node == nullptr || !loop.node->directive) continue;
    for (const Directive::Reduced& reduced : loop.node->directive->reductions) {
      const auto isUse = [&reduced](const Reference* reference) {
        return reference->place.root == reduced.variable ||
               (reference->node != nullptr && ownerOf(*reference->node) == reduced.variable);
      };
      const std::vector<const Reference*> references = referencesOf(draft);
      if (std::ranges::none_of(references, isUse)) continue;
      const auto written = std::ranges::find_if(statement.accesses, &Access::writes);
      if (written != statement.accesses.end()) written->isAnyOrder = true;
      const std::optional<Reduction> update = reductionOf(region, statement, true);
      const auto store = std::ranges::find_if(
          references, [](const Reference* x) { return x->write != Access::Write::None; });
      if (!update || !isUse(*store) || symbolOf(update->op) != reduced.op)
        refuseUpdate(draft.offset, reduced);
      written->isAnyOrder = dialect.hasOpenMp.value_or(false);
    }
  }
}

} // namespace polyloom::extract
