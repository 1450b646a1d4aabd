#include "extract/summary_views.hpp"

#include "support/ranges.hpp"

namespace polyloom::extract {
namespace {

/// Whether an array of this type takes its shape from its argument.
bool takesShape(const DataType& type) {
  return type.isArray() && !type.shape->upper && !type.shape->isOpen;
}

} // namespace

std::optional<Polynomial> Extent::length() const {
  return lower && upper ? std::optional(*upper - *lower + 1) : std::nullopt;
}

Extent declaredExtent(Evaluator& evaluator, const Tree& array, int dimension) {
  const auto [lower, upper] = evaluator.excerpt.boundsOf(array, dimension);
  const auto valueOf = [&evaluator](const Tree& bound) {
    const std::optional<Polynomial> value = evaluator.assumed(bound);
    return value ? std::optional(evaluator.symbols.withPins(*value)) : value;
  };
  return {valueOf(lower), dimensionOf(array, dimension).isOpen ? std::nullopt : valueOf(upper)};
}

std::optional<Polynomial> Views::valueOf(const Tree& node) {
  const std::optional<Polynomial> value = evaluator_.assumed(node);
  return value ? std::optional(evaluator_.symbols.withPins(*value)) : value;
}

Extent Views::extentOf(const Tree& array, int dimension) {
  if (const auto view = views_.find(array.variable); view != views_.end())
    return view->second.dimensions[dimension].extent;
  if (evaluator_.excerpt.declares(ownerOf(array))) return {};
  return declaredExtent(evaluator_, array, dimension);
}

std::vector<Views::Span> Views::findOrigin(const Tree& argument, View& view) {
  const Tree& array = *view.whole;
  if (rankOf(array) > 0) throw Refusal{argument.begin, "", Reason::Quiet};
  std::vector<Tree> subscripts = subscriptsOf(argument);
  subscripts.resize(array.type.rank(), rangeTree());
  std::vector<Span> spans;
  view.origin = evaluator_.place(array);
  const DataType* type = &array.type;
  for (int d = count(subscripts) - 1; d >= 0; --d, type = &type->target()) {
    const Tree& subscript = subscripts[d];
    std::optional<Polynomial> first;
    if (subscript.is(Kind::Range)) {
      const Extent all = extentOf(array, d);
      const auto part = [&](int k, const std::optional<Polynomial>& usual) {
        return subscript[k].is(Kind::Empty) ? usual : valueOf(subscript[k]);
      };
      const Extent own{first = part(0, all.lower), part(1, all.upper)};
      const std::optional<Polynomial> stride = part(2, Polynomial(Int(1)));
      const bool isDense = stride == Polynomial(Int(1));
      spans.insert(spans.begin(),
                   {d, stride, isDense ? own.length() : std::nullopt,
                    isDense && subscript[0].is(Kind::Empty) && subscript[1].is(Kind::Empty)});
    } else if (rankOf(subscript) > 0) {
      spans.insert(spans.begin(), {d});
    } else {
      first = valueOf(subscript);
    }
    view.origin.steps.push_back({.kind = Step::Kind::Subscript,
                                 .index = first.value_or(Polynomial::of(evaluator_.unknown({}))),
                                 .array = type->shape});
  }
  return spans;
}

bool Views::isContiguous(const View& view, const std::vector<Span>& spans) {
  for (int k = 0; k < count(spans); ++k)
    if (spans[k].dimension != k || spans[k].stride != Polynomial(Int(1)) ||
        (k + 1 < count(spans) && !spans[k].isWhole))
      return false;
  const Tree& array = *view.whole;
  if (const auto outer = views_.find(array.variable); outer != views_.end()) {
    const View& own = outer->second;
    return own.isSequence || (own.dimensions[0].step == count(own.origin.steps) - 1 &&
                              own.dimensions[0].factor == Polynomial(Int(1)) && count(spans) <= 1 &&
                              isContiguous(own, {}));
  }
  if (takesShape(array.type) && !evaluator_.excerpt.declares(ownerOf(array))) {
    if (holds(array, Kind::Element)) return false;
    contiguous_.push_back(&array);
  }
  return true;
}

/// How many dimensions of `array`, from `first` on, hold `stride` elements together. The guard
/// tests that if it is only likely.
int Views::dimensionsFilled(const Polynomial& stride, const Tree& array, int first) {
  Symbols& symbols = evaluator_.symbols;
  const auto varies = [&symbols](const Polynomial& value) {
    return symbols.anyPart(value, [&symbols](int v) {
      return symbols[v].kind != Symbol::Kind::Derived && !symbols[v].hint;
    });
  };
  Polynomial product(Int(1));
  for (int d = first; d + 1 < array.type.rank(); ++d) {
    const std::optional<Polynomial> length = extentOf(array, d).length();
    if (!length) break;
    product = product * *length;
    const Polynomial gap = stride - product;
    if (gap.isZero()) return d - first + 1;
    if (gap.isConstant() || symbols.levelOf(gap) > 0) continue;
    const bool matches = varies(gap) ? d - first + 1 >= stride.degree() && !stride.isConstant()
                                     : corners_.typical(gap).isZero();
    const bool fillsColumn = stride.isConstant() && varies(product) && d == first;
    if (!matches && !fillsColumn) continue;
    corners_.assume({gap, -gap});
    return d - first + 1;
  }
  return 0;
}

void Views::matchStrides(View& view) {
  const int last = count(view.origin.steps) - 1;
  int target = 0;
  Polynomial factor(Int(1));
  for (Dimension& dimension : view.dimensions) {
    dimension.step = last - target;
    dimension.factor = factor;
    const std::optional<Polynomial> length = dimension.extent.length();
    if (!length || &dimension == &view.dimensions.back()) return;
    factor = factor * *length;
    if (const int filled = dimensionsFilled(factor, *view.whole, target); filled > 0) {
      target += filled;
      factor = Polynomial(Int(1));
    }
  }
}

bool Views::bind(const Tree& declaration) {
  const Tree& argument = declaration[0][0];
  const DataType& type = declaration.variable->type;
  View view{.whole = &wholeArrayOf(argument), .isSequence = type.isArray() && !takesShape(type)};
  if (type.isArray() && !view.whole->type.isArray())
    throw Refusal{argument.begin, "", Reason::Quiet};
  const std::vector<Span> spans = findOrigin(argument, view);
  if (!view.isSequence && count(spans) != type.rank())
    throw Refusal{argument.begin, "", Reason::Quiet};
  for (int d = 0; d < type.rank(); ++d) {
    const Tree* bounds = &declaration[count(declaration.operands) - 2 * (d + 1)];
    Dimension& dimension = view.dimensions.emplace_back();
    Extent& extent = dimension.extent = {valueOf(bounds[0]), valueOf(bounds[1])};
    if (view.isSequence) continue;
    if (extent.lower && spans[d].length) {
      extent.upper = *extent.lower + *spans[d].length - 1;
      evaluator_.state.bindings[bounds[1].variable] = Value{*extent.upper};
    }
    if (spans[d].stride) dimension.step = count(view.origin.steps) - 1 - spans[d].dimension;
    dimension.factor = spans[d].stride.value_or(Polynomial());
  }
  // A parameter that takes its shape may be declared CONTIGUOUS, and then gets a copy too.
  const bool mayCopy = !spans.empty() && !isContiguous(view, spans);
  view.isCopy = view.isSequence && mayCopy;
  if (view.isSequence && !view.isCopy) matchStrides(view);
  views_[declaration.variable] = std::move(view);
  return mayCopy;
}

Place Views::mapped(const View& view, const Place& place, bool keepsToBounds) {
  Symbols& symbols = evaluator_.symbols;
  Place result = view.origin;
  for (int d = 0; d < count(view.dimensions); ++d) {
    const auto& [extent, step, factor] = view.dimensions[d];
    Polynomial subscript = place.steps.rbegin()[d].index;
    // Old code declares `x(1)` for `x(*)`.
    const std::optional<Polynomial> length = extent.length();
    if (Corners::Conditions unused;
        keepsToBounds && length && length != Polynomial(Int(1)) &&
        (!corners_.bound(subscript, -1, 0, unused) || !corners_.bound(subscript, 1, 0, unused)))
      subscript = Polynomial::of(symbols.add({.kind = Symbol::Kind::Counter,
                                              .type = symbols.wide,
                                              .level = count(evaluator_.state.counters) + 1,
                                              .least = extent.lower,
                                              .greatest = extent.upper}));
    if (step >= 0 && extent.lower) {
      result.steps[step].index = result.steps[step].index + factor * (subscript - *extent.lower);
      continue;
    }
    for (Step& any : std::span(result.steps).last(view.whole->type.rank()))
      any.index = Polynomial::of(evaluator_.unknown({}));
  }
  return result;
}

bool Views::resolve(Touch& touch) {
  const Symbols& symbols = evaluator_.symbols;
  const auto varies = [&symbols](int v) { return symbols[v].level > 0; };
  const auto isSteady = [&symbols](const Dimension& x) {
    return x.step >= 0 && x.extent.lower && symbols.levelOf(x.factor) == 0 &&
           symbols.levelOf(*x.extent.lower) == 0;
  };
  if (has(touch.place.root)) touch.viewed = touch.place;
  for (auto found = views_.find(touch.place.root); found != views_.end();
       found = views_.find(touch.place.root)) {
    const View& view = found->second;
    if (view.isCopy) return false;
    touch.place = mapped(view, touch.place, false);
    touch.reach = mapped(view, touch.reach, view.isSequence);
    if (std::ranges::any_of(view.origin.symbols(), varies) ||
        !std::ranges::all_of(view.dimensions, isSteady))
      touch.viewed = {};
    touch.whole = view.whole;
    touch.mayOverrun = touch.mayOverrun || view.isSequence;
  }
  return true;
}

} // namespace polyloom::extract
