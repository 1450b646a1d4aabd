#include "extract/horizon.hpp"

#include "symbolic/spelling.hpp"

namespace polyloom::extract {
namespace {

/// Steps that stand for no limit. If a loop has more, its region runs again.
constexpr int endless = 1 << 30;

/// Without parentheses, and the conversions that keep every value.
const Tree& plain(const Tree& node) {
  const Type& to = node.type.number;
  const Type from = node.is(Kind::Convert) ? node[0].type.number : Type();
  const bool keeps = from.isInteger() && to.isInteger() &&
                     (node.fits || (from.kind == to.kind && from.bytes <= to.bytes) ||
                      (to.kind == Type::Kind::Signed && (from.bytes < to.bytes || to.bytes == 8)));
  return keeps || node.is(Op::Parentheses) ? plain(node[0]) : node;
}

bool moves(const Tree& node, const Strides& strides) {
  return findTree(node, [&](const Tree& part) { return strides.contains(part.variable); }) !=
         nullptr;
}

bool isRemainder(const Tree& node) {
  return operatorOf(node) == Op::Remainder || node.intrinsic == Intrinsic::Modulo ||
         (operatorOf(node) == Op::BitAnd && node[1].is(Kind::Literal));
}

Op swapped(Op op) {
  switch (op) {
  case Op::Less: return Op::Greater;
  case Op::LessEqual: return Op::GreaterEqual;
  case Op::Greater: return Op::Less;
  case Op::GreaterEqual: return Op::LessEqual;
  default: return op;
  }
}

Op negated(Op op) {
  switch (op) {
  case Op::Less: return Op::GreaterEqual;
  case Op::LessEqual: return Op::Greater;
  case Op::Greater: return Op::LessEqual;
  case Op::GreaterEqual: return Op::Less;
  default: return op == Op::Equal ? Op::NotEqual : Op::Equal;
  }
}

/// A test of integers as `moving op limit`.
struct Relation {
  Tree moving;
  Op op = Op::None;
  Tree limit;
};

std::optional<Relation> relationOf(const Tree& test, const Strides& strides) {
  if (!moves(test, strides)) return std::nullopt;
  if (!isComparison(test.op)) {
    if (!test.type.isInteger()) return std::nullopt;
    return Relation{plain(test), Op::NotEqual, literalTree(0, test.type.number)};
  }
  if (!test[0].type.isInteger()) return std::nullopt;
  return moves(test[0], strides) ? Relation{plain(test[0]), test.op, test[1]}
                                 : Relation{plain(test[1]), swapped(test.op), test[0]};
}

/// Without what only turns a test into another type of truth value.
const Tree& bareTest(const Tree& test) {
  const auto isTruth = [](const Tree& node) {
    return node.type.number.kind == Type::Kind::Bool || isComparison(node.op) ||
           isShortCircuit(node.op) || node.is(Op::Not);
  };
  const bool wraps =
      test.is(Op::Parentheses) || (test.is(Kind::Convert) && (isTruth(test) || isTruth(test[0])));
  return wraps ? bareTest(test[0]) : test;
}

/// How many ticks fit between a moving time and its limit, up to 100,000. The operands of `call`
/// are the clock, its tick, that time and the limit. Rounding lets a step advance the clock by more
/// than its tick, but by at most a unit in the last place of the greatest time on the way. No
/// operation here overflows if the limit is huge, and a limit that is NaN gives 0.
std::optional<Value> ticksIn(Evaluator& evaluator, const Tree& call) {
  const bool isFortran = evaluator.excerpt.build.language == Language::Fortran;
  const Type real{Type::Kind::Real, 8, isFortran ? "real(8)" : "double"};
  std::vector<int> parts;
  std::vector<std::string> texts;
  for (const Tree& operand : call.operands) {
    const std::optional<Expr> value =
        evaluator.earlyExpr(evaluator.excerpt.keep(convertedTree(operand, real, Op::Cast)), parts);
    if (!value) return std::nullopt;
    texts.push_back(Spelling(evaluator.symbols).of(*value));
  }
  const Vocabulary& words = evaluator.symbols.vocabulary;
  const auto number = [isFortran](const std::string& text) {
    return isFortran ? text + "_8" : text;
  };
  const auto size = [&](const std::string& x) {
    return (isFortran ? words.intrinsic("abs") : "__builtin_fabs") + "(" + x + ")";
  };
  const auto choice = [&](const std::string& test, const std::string& a, const std::string& b) {
    return isFortran ? words.intrinsic("merge") + "(" + a + ", " + b + ", " + test + ")"
                     : "(" + test + " ? " + a + " : " + b + ")";
  };
  const std::string& time = texts[2];
  const std::string& limit = texts[3];
  const std::string most = number("1e5") + " * " + size(texts[1]);
  const std::string gap = choice(limit + " >= " + time + " + " + most, most,
                                 choice(limit + " > " + time, limit + " - " + time, number("0.0")));
  const bool isSingle = call[0].type.number.bytes < 8 || call[2].type.number.bytes < 8;
  const std::string longest = size(texts[1]) + " + " + number(isSingle ? "3e-7" : "5e-16") +
                              " * (" + size(texts[0]) + " + " + size(time) + " + " + most + ") + " +
                              number("1e-37");
  const std::string ratio = gap + " / (" + longest + ")";
  return Value{Polynomial::of(
      evaluator.symbols.add({.type = evaluator.symbols.wide,
                             .name = "ticks",
                             .text = isFortran ? words.intrinsic("int") + "(" + ratio + ", 8)"
                                               : "((long)(" + ratio + "))",
                             .parts = parts}))};
}

} // namespace

bool followsPointer(const Tree& node, const Tree& before) {
  return findTree(node, [&before](const Tree& part) {
           const auto isAlike = [&part](const Tree& other) { return isSameTree(other, part); };
           return part.is(Kind::Element) &&
                  (part[0].variable == nullptr || !part[0].variable->isBound) &&
                  findTree(before, isAlike) == nullptr;
         }) != nullptr;
}

std::optional<Int> strideOf(const Tree& given, const Strides& strides) {
  const Tree& node = plain(given);
  if (!moves(node, strides)) return 0;
  if (node.is(Kind::Variable)) return strides.at(node.variable);
  if (!node.is(Op::Add) && !node.is(Op::Subtract)) return std::nullopt;
  const std::optional<Int> a = strideOf(node[0], strides);
  const std::optional<Int> b = strideOf(node[1], strides);
  if (!a || !b) return std::nullopt;
  return node.is(Op::Add) ? *a + *b : *a - *b;
}

bool recurs(const Tree& test, const Strides& strides) {
  return findTree(test, [&](const Tree& node) {
           return isRemainder(node) && moves(node[0], strides);
         }) != nullptr;
}

std::optional<bool> usualOutcome(const Tree& given, const Strides& strides) {
  const Tree& test = bareTest(given);
  if (test.is(Op::Not)) {
    const std::optional<bool> inner = usualOutcome(test[0], strides);
    return inner ? std::optional(!*inner) : inner;
  }
  if (isShortCircuit(test.op)) {
    const std::optional<bool> a = usualOutcome(test[0], strides);
    const std::optional<bool> b = usualOutcome(test[1], strides);
    return a == (test.op == Op::Or) || !b ? a : b;
  }
  const std::optional<Relation> relation = relationOf(test, strides);
  if (!relation) return std::nullopt;
  if (!isOrdering(relation->op)) return relation->op == Op::NotEqual;
  const std::optional<Int> stride = strideOf(relation->moving, strides);
  if (!stride) return std::nullopt;
  return isOneOf(relation->op, {Op::Greater, Op::GreaterEqual}) == (stride->sign() > 0);
}

// The guard keeps stores through pointers away from whatever a parameter is computed from.
bool Horizon::isSteady(const Tree& node) const {
  const std::vector<const Variable*> written = variablesWrittenIn(code_);
  const auto mayChange = [&](const Tree& part) {
    if (part.is(Kind::Variable) && !part.type.isRecord())
      return strides_.contains(part.variable) || contains(written, part.variable);
    const auto storesIt = [&part](const Tree& statement) {
      return targetOf(statement) != nullptr && pathOf(statement[0]) == pathOf(part);
    };
    return part.is(Kind::Opaque) || (part.isPlace() && findTree(code_, storesIt) != nullptr);
  };
  return !mayHaveEffects(node) && findTree(node, mayChange) == nullptr;
}

Tree Horizon::flag(const Tree& test, bool outcome) const {
  const bool isTruth = isComparison(test.op) || test.is(Op::Not);
  Tree truth = outcome && isTruth ? test
               : outcome          ? build_.negation(build_.negation(test))
                                  : build_.negation(test);
  if (build_.language != Language::Fortran) return truth;
  Tree choice = treeOf(Kind::Call, Op::None, build_.number(0).type, build_.number(1),
                       build_.number(0), outcome ? test : build_.negation(test));
  choice.intrinsic = Intrinsic::Merge;
  choice.text = "merge";
  return choice;
}

Tree Horizon::foreverIf(const Tree& test, bool outcome) const {
  return build_.arithmetic(flag(test, outcome), Op::Multiply, build_.number(endless));
}

Tree Horizon::early(Intrinsic function, Tree a, Tree b) const {
  const Type wide = wideType(build_.language);
  Tree call = treeOf(Kind::Call, Op::None, {wide}, convertedTree(std::move(a), wide, Op::Cast),
                     convertedTree(std::move(b), wide, Op::Cast));
  call.intrinsic = function;
  return treeOf(Kind::Early, Op::None, {wide}, std::move(call));
}

Tree Horizon::lesser(Tree a, Tree b) const {
  return early(Intrinsic::Minimum, std::move(a), std::move(b));
}

Tree Horizon::greater(Tree a, Tree b) const {
  return early(Intrinsic::Maximum, std::move(a), std::move(b));
}

Tree Horizon::divided(Tree steps, const Int& length) const {
  return length == 1 ? steps
                     : build_.arithmetic(std::move(steps), Op::Divide, build_.number(length));
}

/// The stride of a sum whose other terms are steady. An unsigned one might wrap around on the way,
/// unless it is a counter, or one more.
std::optional<Int> Horizon::plainStrideOf(const Tree& given) const {
  const Tree& node = plain(given);
  const bool isSum = node.is(Op::Add) || node.is(Op::Subtract);
  if (isSum && node.type.number.kind == Type::Kind::Unsigned &&
      (!node.is(Op::Add) || unconverted(node[1]).value != Int(1)))
    return std::nullopt;
  if (isSum && (!plainStrideOf(node[0]) || !plainStrideOf(node[1]))) return std::nullopt;
  if (!isSum && !strides_.contains(node.variable) && !isSteady(node)) return std::nullopt;
  return strideOf(node, strides_);
}

std::optional<Tree> Horizon::whileRelated(const Tree& moving, Op op, const Tree& limit) const {
  const bool isPeriodic = isRemainder(moving);
  const std::optional<Int> stride = plainStrideOf(isPeriodic ? moving[0] : moving);
  if (!stride || stride->isZero() || !isSteady(limit) || op == Op::Equal) return std::nullopt;
  const auto distanceOf = [&](const Tree& value) {
    return stride->sign() > 0 ? build_.arithmetic(limit, Op::Subtract, value)
                              : build_.arithmetic(value, Op::Subtract, limit);
  };
  const auto inSteps = [&](const Tree& distance) { return divided(distance, abs(*stride)); };
  if (isPeriodic) {
    if (op != Op::NotEqual || !isSteady(moving[1])) return std::nullopt;
    Tree period = greater(moving[1], build_.number(1));
    if (operatorOf(moving) == Op::BitAnd) {
      const Int size = *moving[1].value + 1;
      if (!floorMod(Int(endless), size).isZero()) return std::nullopt;
      period = build_.number(size);
    }
    return inSteps(early(Intrinsic::Modulo, distanceOf(moving[0]), std::move(period)));
  }
  const Tree distance = distanceOf(moving);
  if (stride->sign() < 0) op = swapped(op);
  if (op == Op::Less || op == Op::LessEqual) {
    const Int more = abs(*stride) - (op == Op::Less ? 1 : 0);
    return inSteps(build_.arithmetic(distance, Op::Add, build_.number(more)));
  }
  const Tree isPast =
      build_.test(distance, op == Op::GreaterEqual ? Op::LessEqual : Op::Less, build_.number(0));
  if (op == Op::NotEqual) return greater(inSteps(distance), foreverIf(isPast, true));
  // As a signed number, a huge limit would seem to lie behind.
  if (limit.type.number.kind == Type::Kind::Unsigned && limit.type.number.bytes == 8 &&
      !unconverted(limit).is(Kind::Literal))
    return std::nullopt;
  return foreverIf(isPast, true);
}

/// For a clock, perhaps plus something steady, that must stay below a steady limit.
std::optional<Tree> Horizon::whileBefore(const Tree& test, bool outcome) const {
  const bool isLeft = isOneOf(test.op, {Op::Less, Op::LessEqual}) == outcome;
  const Tree& moving = test[isLeft ? 0 : 1];
  const Tree& limit = test[isLeft ? 1 : 0];
  const Tree& sum = unconverted(moving);
  const Tree& time = sum.is(Op::Add) ? unconverted(sum[0]) : sum;
  const auto clock = clocks_.find(time.variable);
  if (clock == clocks_.end() || moving.type.number.bytes > 8 || !isSteady(limit) ||
      !isSteady(clock->second) || (sum.is(Op::Add) && !isSteady(sum[1])))
    return std::nullopt;
  Tree ticks =
      treeOf(Kind::Call, Op::None, build_.number(0).type, time, clock->second, moving, limit);
  ticks.intrinsic = Intrinsic::Other;
  // One tick may come before the test, and two allow for the rounding of the test and the count.
  return build_.arithmetic(treeOf(Kind::Early, Op::None, build_.number(0).type, std::move(ticks)),
                           Op::Subtract, build_.number(3));
}

std::optional<Tree> Horizon::stepsWith(const Tree& given, bool outcome) const {
  const Tree& test = bareTest(given);
  if (isSteady(test)) return foreverIf(test, outcome);
  if (test.is(Op::Not)) return stepsWith(test[0], !outcome);
  if (isShortCircuit(test.op)) {
    // An operand whose value is not needed may still have to run.
    const auto acts = [](const Tree& node) {
      return node.is(Kind::Assign) || node.is(Kind::Opaque) || node.callee != nullptr ||
             node.type.isVolatile;
    };
    if (findTree(build_.language == Language::Fortran ? test : test[0], acts) != nullptr)
      return std::nullopt;
    const std::optional<Tree> a = stepsWith(test[0], outcome);
    // The second operand may be valid only where the first lets it be evaluated.
    const std::optional<Tree> b =
        followsPointer(test[1], test[0]) ? std::nullopt : stepsWith(test[1], outcome);
    if ((test.op == Op::And) == outcome)
      return a && b ? std::optional(lesser(*a, *b)) : std::nullopt;
    return a && b ? greater(*a, *b) : a ? a : b;
  }
  if (isOrdering(test.op) && test[0].type.number.isFloating()) return whileBefore(test, outcome);
  const std::optional<Relation> relation = relationOf(test, strides_);
  if (!relation) return std::nullopt;
  return whileRelated(relation->moving, outcome ? relation->op : negated(relation->op),
                      relation->limit);
}

std::optional<Value> earlyValue(Evaluator& evaluator, const Tree& node) {
  if (node.intrinsic == Intrinsic::Other) return ticksIn(evaluator, node);
  Symbols& symbols = evaluator.symbols;
  const Spelling spell(symbols);
  const bool isCall = node.is(Kind::Call);
  std::vector<Polynomial> values;
  for (const Tree& operand : isCall ? Run(node.operands) : Run(&node, 1)) {
    const std::optional<Polynomial> value = evaluator.assumed(operand);
    if (!value || symbols.levelOf(*value) > 0) return std::nullopt;
    values.push_back(*value);
  }
  const Polynomial& a = values.front();
  const Polynomial& b = values.back();
  const bool isModulo = node.intrinsic == Intrinsic::Modulo;
  const bool isMaximum = node.intrinsic == Intrinsic::Maximum;
  if (!isModulo && a.isConstant() && b.isConstant())
    return Value{symbols.extremum(isMaximum ? 1 : -1, a, b).value_or(a)};
  const std::string name = isModulo ? "modulo" : isMaximum ? "max" : "min";
  std::string text = spell.of(a).text;
  if (isCall && evaluator.excerpt.build.language == Language::Fortran) {
    text = symbols.vocabulary.intrinsic(name) + "(" + spell.of(symbols.expr(a)) + ", " +
           spell.of(symbols.expr(b)) + ")";
  } else if (isModulo) {
    const std::string period = spell.of(b).within(Precedence::Prefix);
    text = "(" + spell.of(a).within(Precedence::Product) + " % " + period + " + " + period +
           ") % " + period;
  } else if (isCall) {
    text = "polyloom_" + name + "(" + text + ", " + spell.of(b).text + ")";
  }
  return Value{symbols.computed("rounds", text, values)};
}

} // namespace polyloom::extract
