#include "extract/sweep_shapes.hpp"

#include "extract/loops.hpp"
#include "model/cost_constants.hpp"
#include "symbolic/spelling.hpp"

namespace polyloom::extract {
namespace {

/// The furthest from the end of a line that such a read may be.
constexpr int widestEnd = 4;

/// The subscripts from `first` to `last` in one step of a place.
struct Filling {
  const Place* place = nullptr;
  int nest = 0;
  int step = 0;
  Polynomial first;
  Polynomial last;
};

/// What `store` fills anew in each iteration of the outermost loop around it.
void addFillings(const Symbols& symbols, const Draft& draft, const Reference& store,
                 std::vector<Filling>& fillings) {
  if (store.write != Access::Write::Must || draft.loops.size() < 2 ||
      contains(store.place.symbols(), draft.loops[0].counter))
    return;
  for (int step = 0; step < count(store.place.steps); ++step)
    for (const Draft::Loop& loop : draft.loops) {
      const Symbol& counter = symbols[loop.counter];
      const Polynomial offset = store.place.steps[step].index - Polynomial::of(loop.counter);
      if (offset.isConstant() && counter.least && counter.greatest)
        fillings.push_back({&store.place, draft.position[0], step, *counter.least + offset,
                            *counter.greatest + offset});
    }
}

/// Whether the outermost loop of the nest `nest` moves through an array, unlike a time loop.
bool storesAlongOutermost(const Drafts& drafts, int nest) {
  return std::ranges::any_of(drafts.statements, [nest](const Draft& draft) {
    const auto moves = [&draft](const Reference& store) {
      return store.write != Access::Write::None &&
             contains(store.place.symbols(), draft.loops[0].counter);
    };
    return draft.position[0] == nest && !draft.loops.empty() &&
           std::ranges::any_of(draft.references, moves);
  });
}

/// The first value and the size of a loop that steps by 1, and uses its counter only as a
/// subscript.
std::optional<std::pair<Polynomial, Polynomial>> flatRangeOf(Evaluator& evaluator, const Tree& node,
                                                             const CountedLoop& loop) {
  const Variable* counter = loop.variable->variable;
  const bool isCount = loop.last != nullptr;
  int otherUses = 0;
  forEachTree(*loop.body, [&](const Tree& part) {
    otherUses +=
        static_cast<int>(part.variable == counter) -
        static_cast<int>(part.is(Kind::Element) && unconverted(part[1]).variable == counter);
  });
  const bool stepsByOne = isCount ? loop.stride->value == Int(1)
                                  : isIncrement(loop.step->op) &&
                                        arithmeticOf(loop.step->op) == Op::Add &&
                                        loop.condition->is(Op::Less) &&
                                        unconverted((*loop.condition)[0]).variable == counter;
  if (otherUses > 0 || !stepsByOne || !loop.before.empty() || counter->isAliased ||
      callsUsers(node) || (!loop.ownsCounter && evaluator.excerpt.isReadAfter(node, counter)))
    return std::nullopt;
  const Tree& bound = isCount ? *loop.last : (*loop.condition)[1];
  const State before = evaluator.state;
  const std::optional<Value> first = evaluator.exact(*loop.start);
  evaluator.forget(node);
  const std::optional<Polynomial> end =
      first && first->polynomial.isConstant() ? evaluator.assumed(bound) : std::nullopt;
  evaluator.state = before;
  if (!end || first->polynomial.constant() < 0 || evaluator.symbols.levelOf(*end) > 0 ||
      counter->type.number.bytes < 4)
    return std::nullopt;
  return std::pair(first->polynomial, *end - first->polynomial + (isCount ? 1 : 0));
}

} // namespace

void assumeLinesFilled(Evaluator& evaluator, const Drafts& drafts) {
  const Symbols& symbols = evaluator.symbols;
  std::vector<Filling> fillings;
  for (const Draft& draft : drafts.statements)
    for (const Reference& store : draft.references) addFillings(symbols, draft, store, fillings);
  std::erase_if(fillings,
                [&drafts](const Filling& x) { return !storesAlongOutermost(drafts, x.nest); });
  for (const Draft& draft : drafts.statements)
    for (const Reference& read : draft.references)
      for (const Filling& filling : fillings) {
        const Polynomial span = filling.last - filling.first;
        if (!read.reads || draft.position[0] != filling.nest || span.degree() != 1 ||
            symbols.levelOf(span) > 0 || !read.place.isInSameArray(*filling.place))
          continue;
        const Polynomial& index = read.place.steps[filling.step].index;
        for (const Polynomial& distance : {index - filling.first, filling.last - index})
          if (distance.isConstant() && distance.constant() >= 0 && distance.constant() <= widestEnd)
            evaluator.assumptions.assume({{span - distance}}, always());
      }
}

void nameFixedPoints(Symbols& symbols, Drafts& drafts) {
  std::vector<int> inBounds;
  for (const Draft& draft : drafts.statements) append(inBounds, symbolsIn(draft.domain));
  const auto nameIn = [&](Polynomial& index) {
    for (const int v : index.symbols())
      if (symbols[v].kind == Symbol::Kind::Derived && symbols[v].level == 0 &&
          !contains(inBounds, v))
        index = index.substituted(
            v, symbols.computed("point", Spelling(symbols).of(v), {Polynomial::of(v)}));
  };
  for (Draft& draft : drafts.statements) {
    const auto isDeeper = [&draft](const Draft& other) {
      return other.position[0] == draft.position[0] && other.loops.size() > draft.loops.size();
    };
    if (draft.loops.empty() || std::ranges::none_of(drafts.statements, isDeeper) ||
        storesAlongOutermost(drafts, draft.position[0]))
      continue;
    for (Reference& reference : draft.references)
      for (Step& step : reference.place.steps) nameIn(step.index);
  }
}

std::vector<Polynomial> FlatLoops::lengthsFor(Polynomial size, int nest) const {
  const auto known = strides_.find(nest);
  if (known == strides_.end()) return {};
  std::vector<Polynomial> lengths;
  for (const Polynomial& stride : known->second) {
    const std::optional<Polynomial> length = size.exactQuotient(stride);
    if (!length || (length->isConstant() && length->constant() < cost::shortestSweep)) continue;
    lengths.push_back(*length);
    size = stride;
  }
  lengths.push_back(size);
  const auto isAffine = [](const Polynomial& length) { return length.degree() <= 1; };
  return lengths.size() > 1 && std::ranges::all_of(lengths, isAffine) ? lengths
                                                                      : std::vector<Polynomial>();
}

bool FlatLoops::findRows(const Drafts& drafts) {
  if (sizes_.empty()) return false;
  for (const Draft& draft : drafts.statements) {
    if (draft.loops.size() < 3 || storesAlongOutermost(drafts, draft.position[0])) continue;
    for (const Reference& reference : draft.references)
      for (const Step& step : reference.place.steps)
        for (const Draft::Loop& loop : draft.loops) {
          const Polynomial stride = step.index.coefficientOf(loop.counter);
          if (evaluator_.symbols.levelOf(stride) == 0 &&
              (!stride.isConstant() || stride.constant() >= cost::shortestSweep))
            addOnce(strides_[draft.position[0]], stride);
        }
  }
  for (auto& [nest, strides] : strides_)
    std::ranges::stable_sort(strides, std::greater(), [](const Polynomial& stride) {
      return std::pair(stride.degree(), stride.constant());
    });
  return std::ranges::any_of(
      sizes_, [this](const auto& flat) { return !lengthsFor(flat.second, flat.first).empty(); });
}

std::optional<Tree> FlatLoops::inRows(const Tree& loop, int nest) try {
  Excerpt& excerpt = evaluator_.excerpt;
  const Builder& build = excerpt.build;
  if (loopDepth(loop) > 1 || loop.original == nullptr) return std::nullopt;
  const CountedLoop counted = countedLoop(excerpt, loop);
  const std::size_t assumed = evaluator_.assumptions.clauses.size();
  const auto range = flatRangeOf(evaluator_, loop, counted);
  if (!strides_.contains(nest)) evaluator_.assumptions.clauses.resize(assumed);
  if (!range) return std::nullopt;
  sizes_.emplace_back(nest, range->second);
  const std::vector<Polynomial> lengths = lengthsFor(range->second, nest);
  if (lengths.empty()) return std::nullopt;

  const DataType wide = build.number(0).type;
  Tree index = build.number(0);
  std::vector<Tree> heads;
  for (const Polynomial& length : lengths) {
    if (!evaluator_.assumptions.assume({{length}}, evaluator_.state.domain)) return std::nullopt;
    const Tree size = variableTree(excerpt.newVariable("length", wide), loop.begin);
    evaluator_.state.bindings[size.variable] = Value{length};
    const Variable* counter = excerpt.newVariable(counted.variable->text, wide);
    index = build.arithmetic(build.arithmetic(std::move(index), Op::Multiply, size), Op::Add,
                             variableTree(counter, loop.begin));
    heads.push_back(
        statementTree(Kind::Count, declarationTree(counter, {}, loop.begin), build.number(0),
                      build.arithmetic(size, Op::Subtract, build.number(1)), build.number(1)));
  }
  index = build.arithmetic(std::move(index), Op::Add, build.number(range->first.constant()));
  Tree nested = *counted.body;
  changeEachTree(nested, [&](Tree& part) {
    if (part.is(Kind::Element) && unconverted(part[1]).variable == counted.variable->variable)
      part.operands[1] = index;
  });
  for (; !heads.empty(); heads.pop_back()) {
    heads.back().operands.push_back(std::move(nested));
    nested = std::move(heads.back());
  }
  nested.original = loop.original;
  return nested;
} catch (const Refusal&) {
  return std::nullopt;
}

} // namespace polyloom::extract
