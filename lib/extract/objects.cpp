#include "extract/objects.hpp"

#include "extract/rules.hpp"
#include "support/text.hpp"
#include "symbolic/delinearise.hpp"

namespace polyloom::extract {
namespace {

constexpr int highestRank = 16;

/// Gives an object its dimensions.
class Shaper {
public:
  Shaper(Evaluator& evaluator, const Drafts& drafts, Objects& objects, int number)
      : evaluator_(evaluator), rules_(evaluator.excerpt.rules), symbols_(evaluator.symbols),
        objects_(objects), object_(objects.all[number]) {
    if (const auto found = drafts.locals.find(object_.place.root); found != drafts.locals.end())
      local_ = &found->second;
  }

  void run() {
    for (int k = 0; k < count(object_.place.steps); ++k)
      if (object_.place.steps[k].isIndexed()) addDimensions(k);
    if (count(object_.dimensions) > highestRank)
      refuse("an array may have at most " + counted(highestRank, "dimension"), Reason::TooLarge);
    if (object_.place.lastPointer() > 0) findWhereValid();
  }

private:
  [[noreturn]] void refuse(const std::string& cause, Reason reason) const {
    throw Refusal{object_.references.back()->offset, cause, reason};
  }

  void addDimensions(int step) {
    std::vector<FlatSubscript> flat;
    flat.reserve(object_.references.size());
    for (const Reference* reference : object_.references)
      flat.push_back({symbols_.withPins(reference->place.steps[step].index), reference->domain});
    const auto isZero = [](const FlatSubscript& x) { return x.value.isZero(); };
    if (object_.place.steps[step].kind == Step::Kind::Follow && std::ranges::all_of(flat, isZero))
      return;
    Delinearised shape{{Polynomial(Int(1))}};
    for (const FlatSubscript& subscript : flat) shape.subscripts.push_back({subscript.value});
    Polynomial offset;
    if (step >= object_.place.lastPointer()) {
      std::vector<FlatSubscript> rest = flat;
      const Polynomial shared = isMeasured() ? Polynomial() : takeSharedOffset(rest);
      Delinearised found = delinearise(symbols_, rest);
      if (found.strides != shape.strides && (isMeasured() || isSound(step, found, shared))) {
        shape = std::move(found);
        offset = shared;
      }
    }
    if (count(shape.strides) > 1 && rules_.measuresArrays) preferOneShape(shape, flat);
    for (const Polynomial& stride : shape.strides)
      object_.dimensions.push_back({step, stride, {}, std::exchange(offset, {})});
    if (count(shape.strides) == 1) object_.dimensions.back().extent = extentOf(step, flat);
    for (int k = 0; k < count(flat); ++k)
      append(objects_.subscripts[object_.references[k]].second, std::move(shape.subscripts[k]));
  }

  /// Whether the guard tests the strides, and that the subscripts keep to their rows.
  [[nodiscard]] bool isMeasured() const { return rules_.measuresArrays && local_ == nullptr; }

  /// Takes away the terms that all subscripts have, and that no loop changes.
  Polynomial takeSharedOffset(std::vector<FlatSubscript>& flat) const {
    Polynomial offset;
    for (const auto& term : flat[0].value.terms()) {
      const auto hasIt = [&term](const FlatSubscript& x) {
        return contains(x.value.terms(), term);
      };
      const auto varies = [this](int v) { return symbols_[v].level > 0; };
      if (std::ranges::none_of(term.first, varies) && std::ranges::all_of(flat, hasIt))
        offset.add(term.first, term.second);
    }
    for (FlatSubscript& subscript : flat) subscript.value = subscript.value - offset;
    return offset;
  }

  /// Whether `shape` can be used without a guard that measures the array. If so, it assumes what
  /// keeps different subscripts on different elements.
  bool isSound(int step, const Delinearised& shape, const Polynomial& offset) {
    const Polynomial& last = shape.strides.back();
    if (local_ != nullptr) {
      // New storage needs the bounds of each dimension.
      const auto isKnown = [this](const std::vector<Polynomial>& subscripts) {
        return std::ranges::all_of(subscripts,
                                   [this](const Polynomial& x) { return symbols_.isKnown(x); });
      };
      return last.isConstant() && std::ranges::all_of(shape.subscripts, isKnown) &&
             assumeWindows(shape);
    }
    // The text of an element is evaluated within the loops.
    const auto changes = [this](const Polynomial& value) {
      return symbols_.anyPart(value, [this](int v) { return symbols_[v].changes; });
    };
    const bool isInColumn = step > 0 && object_.place.steps[step - 1].isIndexed();
    if (changes(offset) || std::ranges::any_of(shape.strides, changes) ||
        (isInColumn && count(shape.strides) > 1))
      return false;
    if (!object_.isWritten()) return true;
    if (!assumeWindows(shape)) return false;
    if (!last.isConstant()) evaluator_.assumptions.clauses.push_back({last - 1, -last - 1});
    return true;
  }

  /// Each subscript but the first must keep to a window as wide as its dimension.
  bool assumeWindows(const Delinearised& shape) {
    const std::vector<Assumptions::Clause> before = evaluator_.assumptions.clauses;
    for (int d = 1; d < count(shape.strides); ++d) {
      const std::optional<Polynomial> extent = shape.strides[d - 1].exactQuotient(shape.strides[d]);
      if (extent && assumeWindow(shape, d, *extent)) continue;
      evaluator_.assumptions.clauses = before;
      return false;
    }
    return true;
  }

  /// The window starts at the least subscript, or ends at the greatest, if a number bounds that.
  /// Otherwise it starts at 0.
  bool assumeWindow(const Delinearised& shape, int d, const Polynomial& extent) {
    const std::vector<int> all = consecutive(0, count(object_.references));
    const auto leastOf = [&](const Int& sign) -> std::optional<Int> {
      std::optional<Int> start;
      for (const int k : all) {
        const std::optional<Int> least =
            symbols_.leastOver(sign * shape.subscripts[k][d], object_.references[k]->domain);
        if (!least) return least;
        start = std::min(start.value_or(*least), *least);
      }
      return start;
    };
    const Int sign = leastOf(1) || !leastOf(-1) ? 1 : -1;
    const std::optional<Int> start = leastOf(sign);
    if (!start && local_ == nullptr) return false;
    return std::ranges::all_of(all, [&](int k) {
      const Polynomial place = sign * shape.subscripts[k][d] - start.value_or(0);
      return evaluator_.assumptions.assume({{place}, {extent - place - 1}},
                                           object_.references[k]->domain);
    });
  }

  /// Nests that see a written array in different shapes would never pass one guard together.
  void preferOneShape(const Delinearised& shape, const std::vector<FlatSubscript>& flat) const {
    if (!object_.isWritten() || evaluator_.excerpt.statements().size() == 1) return;
    const auto varies = [&](int k, int d) { return symbols_.levelOf(shape.subscripts[k][d]) > 0; };
    const auto isProduct = [this](int v) {
      return symbols_[v].kind == Symbol::Kind::Parameter && count(symbols_[v].parts) > 1;
    };
    const int last = count(shape.strides) - 1;
    for (int k = 0; k < count(flat); ++k) {
      bool differs = varies(k, last) && shape.subscripts[k][0].isZero() &&
                     std::ranges::any_of(symbolsIn(flat[k].domain), isProduct);
      for (int d = 1; d < last; ++d)
        differs = differs || (varies(k, d) && !varies(k, d - 1) &&
                              !shape.strides[d - 1].exactQuotient(shape.strides[d]));
      if (differs) throw Refusal{object_.references[k]->offset, "", Reason::Quiet};
    }
  }

  /// Only subscripts that are not affine need an extent.
  std::optional<Polynomial> extentOf(int step, const std::vector<FlatSubscript>& flat) {
    const auto isAffine = [this](const FlatSubscript& x) {
      return symbols_.isKnown(x.value) && symbols_.piecesOf(x.value, x.domain);
    };
    if (std::ranges::all_of(flat, isAffine)) return std::nullopt;
    if (local_ != nullptr) {
      const Place& place = object_.place;
      const bool isOwn = step < count(local_->extents) && place.steps[0].isIndexed();
      if (!isOwn || !local_->extents[step] || !symbols_.piecesOf(*local_->extents[step]))
        refuse("an unknown subscript of " + shown(place.root->name) + ", whose size is unknown",
               Reason::UnknownSize);
      return local_->extents[step];
    }
    return rules_.rowExtent(symbols_, object_, step);
  }

  /// The guard reads the pointers that lead to the array, so the original code must do so too.
  void findWhereValid() {
    if (object_.tableDims() > 0) return;
    const Place holder = object_.place.prefix(object_.place.lastPointer());
    Cases all;
    Cases sure;
    for (const Reference* reference : object_.references) {
      for (const Conjunction& part : reference->domain) addOnce(all, part);
      if (reference->isSure)
        for (const Conjunction& part : reference->domain) addOnce(sure, part);
    }
    std::optional<Cases> valid = evaluator_.whereValid(holder, all);
    if (!valid) {
      // Any member that is surely touched shows that the structure exists.
      for (const Object& other : objects_.all)
        for (const Reference* reference : other.references)
          if (reference->isSure && count(holder.steps) <= count(reference->place.steps) &&
              elementAround(reference->place.prefix(count(holder.steps))) == elementAround(holder))
            for (const Conjunction& part : reference->domain) addOnce(sure, part);
      valid = symbols_.onParameters(sure);
    }
    if (!valid || !symbols_.isSubset(all, *valid))
      refuse("the pointer " + shown(rules_.textOf(holder, [](int) { return ""; })) +
                 " is read only under a condition",
             Reason::ConditionalPointer);
    object_.valid = *valid;
  }

  Evaluator& evaluator_;
  const Rules& rules_;
  Symbols& symbols_;
  Objects& objects_;
  Object& object_;
  const Local* local_ = nullptr;
};

} // namespace

bool Object::isWritten() const {
  return std::ranges::any_of(references,
                             [](const Reference* x) { return x->write != Access::Write::None; });
}

int Object::tableDims() const {
  return static_cast<int>(std::ranges::count_if(
      dimensions, [this](const Dimension& x) { return x.step < place.lastPointer(); }));
}

bool Object::isDelinearised() const {
  return std::ranges::any_of(dimensions,
                             [](const Dimension& x) { return x.stride != Polynomial(Int(1)); });
}

std::string Object::subscriptText(int step, const Spelling& spell) const {
  std::vector<int> own;
  for (int d = 0; d < count(dimensions); ++d)
    if (dimensions[d].step == step) own.push_back(d);
  const auto times = [&](const Phrase& left, const Polynomial& factor) {
    if (factor == Polynomial(Int(1))) return left.text;
    return left.within(Precedence::Product) + " * " + spell.of(factor).within(Precedence::Prefix);
  };
  std::vector<std::string> sums;
  if (!own.empty() && !dimensions[own[0]].offset.isZero())
    sums.push_back(spell.of(dimensions[own[0]].offset).text);
  Phrase row;
  for (const int d : own) {
    const Polynomial& stride = dimensions[d].stride;
    const std::string name = "$" + std::to_string(d);
    row = row.text.empty() ? Phrase{name} : Phrase{row.text + " + " + name, Precedence::Sum};
    const std::optional<Polynomial> extent =
        d == own.back() ? std::nullopt : stride.exactQuotient(dimensions[d + 1].stride);
    if (extent)
      row = {times(row, *extent), Precedence::Product};
    else
      sums.push_back(times(std::exchange(row, {}), stride));
  }
  return join(sums, " + ");
}

std::vector<std::int64_t> Object::extentHints(const Symbols& symbols) const {
  std::vector<std::int64_t> hints;
  for (int d = 0; d < count(dimensions); ++d) {
    const Dimension& dimension = dimensions[d];
    std::optional<Polynomial> extent;
    if (d > 0 && dimensions[d - 1].step == dimension.step)
      extent = dimensions[d - 1].stride.exactQuotient(dimension.stride);
    else if (const Shape* array = place.steps[dimension.step].array;
             array != nullptr && dimension.stride == Polynomial(Int(1)))
      extent = Polynomial(Int(array->extent));
    for (const int v : extent.value_or(Polynomial()).symbols())
      if (symbols[v].hint) extent = extent->substituted(v, Polynomial(*symbols[v].hint));
    const bool isKnown = extent && extent->isConstant() && extent->constant().isSmall();
    hints.push_back(isKnown ? std::max<std::int64_t>(extent->constant().small(), 0) : 0);
  }
  return hints;
}

Objects findObjects(Evaluator& evaluator, const Drafts& drafts,
                    const std::vector<const Reference*>& references) {
  Objects objects;
  for (const Reference* reference : references) {
    auto object = std::ranges::find_if(
        objects.all, [&](const Object& x) { return x.place.isInSameArray(reference->place); });
    if (object == objects.all.end())
      object = objects.all.insert(object, {reference->place, reference->type});
    object->references.push_back(reference);
    objects.subscripts[reference].first = static_cast<int>(object - objects.all.begin());
  }
  for (int k = 0; k < count(objects.all); ++k) Shaper(evaluator, drafts, objects, k).run();
  return objects;
}

} // namespace polyloom::extract
