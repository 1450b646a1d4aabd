#include "c/objects.hpp"

#include "c/variability.hpp"
#include "support/text.hpp"
#include "symbolic/delinearise.hpp"
#include "symbolic/spelling.hpp"

namespace polyloom::c {
namespace {

using Step = Place::Step;
using Reach = Array::Reach;

constexpr int highestRank = 16;

std::string zeroSubscripts(const Place& place) {
  return place.text([](int) { return ""; });
}

class Shaper {
public:
  Shaper(Evaluator& evaluator, const Drafts& drafts, Objects& objects, int number)
      : evaluator_(evaluator), symbols_(evaluator.symbols), objects_(objects),
        object_(objects.all[number]) {
    if (const auto found = drafts.locals.find(object_.place.root); found != drafts.locals.end())
      local_ = &found->second;
  }

  void run() {
    for (int k = 0; k < count(object_.place.steps); ++k)
      if (object_.place.steps[k].isIndexed()) addDimensions(k);
    if (count(object_.dimensions) > highestRank)
      refuse("an array may have at most " + counted(highestRank, "dimension"));
    if (object_.place.lastPointer() > 0) findWhereValid();
  }

private:
  [[noreturn]] void refuse(const std::string& cause, bool isQuiet = false) const {
    throw Refusal{object_.references.back()->offset, cause, isQuiet};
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
    if (step >= object_.place.lastPointer()) {
      Delinearised found = delinearise(symbols_, flat);
      if (local_ == nullptr || assumeRows(found)) shape = std::move(found);
    }
    if (count(shape.strides) > 1) preferOneShape(shape, flat);
    for (const Polynomial& stride : shape.strides) object_.dimensions.push_back({step, stride});
    if (count(shape.strides) == 1) object_.dimensions.back().extent = extentOf(step, flat);
    for (int k = 0; k < count(flat); ++k)
      append(objects_.subscripts[object_.references[k]].second, std::move(shape.subscripts[k]));
  }

  /// The guard does not test the strides of a variable that the region declares.
  bool assumeRows(const Delinearised& shape) {
    if (shape.strides.back() != Polynomial(Int(1))) return false;
    for (int k = 0; k < count(shape.subscripts); ++k)
      for (int d = 0; d < count(shape.strides); ++d) {
        const Polynomial& subscript = shape.subscripts[k][d];
        if (symbols_.levelOf(subscript) == Symbols::unknownLevel) return false;
        if (d == 0) continue;
        const auto extent = shape.strides[d - 1].exactQuotient(shape.strides[d]);
        if (!extent || !evaluator_.assumptions.assume({{subscript}, {*extent - subscript - 1}},
                                                      object_.references[k]->domain))
          return false;
      }
    return true;
  }

  /// Nests that see a written array in different shapes would never pass one guard together.
  void preferOneShape(const Delinearised& shape, const std::vector<FlatSubscript>& flat) const {
    if (!object_.isWritten() || evaluator_.excerpt.statements.size() == 1) return;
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
      if (differs) throw Refusal{object_.references[k]->offset, "", true};
    }
  }

  /// Only subscripts that are not affine need an extent.
  std::optional<Polynomial> extentOf(int step, const std::vector<FlatSubscript>& flat) {
    const auto isAffine = [this](const FlatSubscript& x) {
      return symbols_.levelOf(x.value) != Symbols::unknownLevel &&
             symbols_.piecesOf(x.value, x.domain);
    };
    if (std::ranges::all_of(flat, isAffine)) return std::nullopt;
    if (local_ != nullptr) {
      const Place& place = object_.place;
      const bool isOwn = step < count(local_->extents) && place.steps[0].isIndexed();
      if (!isOwn || !local_->extents[step] || !symbols_.piecesOf(*local_->extents[step]))
        refuse("an unknown subscript of " + shown(place.root->name) + ", whose size is unknown");
      return local_->extents[step];
    }
    const auto isConfined = [step](const Reference* reference) {
      return reference->isInCall || reference->place.steps[step].isConfined;
    };
    const Place row = object_.place.prefix(step);
    if (step == 0 || object_.place.steps[step].kind != Step::Kind::Subscript ||
        !row.steps.back().isIndexed() || row.lastPointer() > 0 ||
        step < object_.place.lastPointer() || !std::ranges::all_of(object_.references, isConfined))
      return std::nullopt;
    const std::string text = zeroSubscripts(row);
    // An element that is itself a variable-length array may be empty.
    const std::string each = "sizeof " + text + "[0]";
    const bool isLast = step + 1 == count(object_.place.steps);
    const std::string divisor = isLast ? each : "(" + each + " + !" + each + ")";
    return symbols_.computed(row.name() + "_extent",
                             "(long)(sizeof " + text + " / " + divisor + ")", {});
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
      refuse("the pointer " + shown(zeroSubscripts(holder)) + " is read only under a condition");
    object_.valid = *valid;
  }

  Evaluator& evaluator_;
  Symbols& symbols_;
  Objects& objects_;
  Object& object_;
  const Local* local_ = nullptr;
};

/// The flat subscript of one step from `$k`: `($0 * ny + $1) * nx + $2`.
std::string subscriptText(const Object& object, int step, const Spelling& spell) {
  std::vector<int> own;
  for (int d = 0; d < count(object.dimensions); ++d)
    if (object.dimensions[d].step == step) own.push_back(d);
  const auto times = [&](const Phrase& left, const Polynomial& factor) {
    if (factor == Polynomial(Int(1))) return left.text;
    return left.within(Precedence::Product) + " * " + spell.of(factor).within(Precedence::Prefix);
  };
  std::vector<std::string> sums;
  Phrase row;
  for (const int d : own) {
    const Polynomial& stride = object.dimensions[d].stride;
    const std::string name = "$" + std::to_string(d);
    row = row.text.empty() ? Phrase{name} : Phrase{row.text + " + " + name, Precedence::Sum};
    const std::optional<Polynomial> extent =
        d == own.back() ? std::nullopt : stride.exactQuotient(object.dimensions[d + 1].stride);
    if (extent)
      row = {times(row, *extent), Precedence::Product};
    else
      sums.push_back(times(std::exchange(row, {}), stride));
  }
  return join(sums, " + ");
}

Reach reachOf(const Evaluator& evaluator, const Object& object) {
  const Variable& root = *object.place.root;
  if (root.mayBeAlias) return Reach::Shared;
  if (object.place.lastPointer() < 0)
    return root.isHidden() && !object.isDelinearised() ? Reach::Hidden : Reach::Exclusive;
  const bool isRestricted =
      object.place.lastPointer() == 0 && root.isParameter && root.isHidden() && !root.isAssigned &&
      clang_isRestrictQualifiedType(clang_getCursorType(root.declaration)) != 0 &&
      !typeMayVary(evaluator.excerpt, root.declaration);
  return isRestricted ? Reach::Exclusive : Reach::Shared;
}

std::vector<std::int64_t> extentHints(const Symbols& symbols, const Object& object) {
  std::vector<std::int64_t> hints;
  for (int d = 0; d < count(object.dimensions); ++d) {
    const Object::Dimension& dimension = object.dimensions[d];
    std::optional<Polynomial> extent;
    if (d > 0 && object.dimensions[d - 1].step == dimension.step)
      extent = object.dimensions[d - 1].stride.exactQuotient(dimension.stride);
    else if (dimension.stride == Polynomial(Int(1)))
      extent = Polynomial(Int(object.place.steps[dimension.step].extent));
    for (const int v : extent.value_or(Polynomial()).symbols())
      if (symbols[v].hint) extent = extent->substituted(v, Polynomial(*symbols[v].hint));
    const bool isKnown = extent && extent->isConstant() && extent->constant().isSmall();
    hints.push_back(isKnown ? std::max<std::int64_t>(extent->constant().small(), 0) : 0);
  }
  return hints;
}

/// `&a[0]`, or `a` alone where that means the same.
std::string addressText(const Object& object, const Spelling& spell) {
  const Place& place = object.place;
  const int pointer = place.lastPointer();
  const auto subscript = [&](int k) { return k < pointer ? subscriptText(object, k, spell) : ""; };
  const bool isElement = !place.steps.empty() && place.steps.back().isIndexed();
  int length = count(place.steps);
  while (length > std::max(pointer, 0) && place.steps[length - 1].isIndexed()) --length;
  const std::string text = (isElement ? "" : "&") + place.prefix(length).text(subscript);
  return object.valid == always() ? text : "(" + spell.of(object.valid) + " ? " + text + " : 0)";
}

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

Array describeObject(const Evaluator& evaluator, const Drafts& drafts, const Object& object,
                     const std::map<int, std::string>& names) {
  const Place& place = object.place;
  Array array{.type = object.type, .rank = count(object.dimensions)};
  array.strides.resize(array.rank);
  array.extentHints = extentHints(evaluator.symbols, object);
  if (place.root == nullptr) {
    array.reach = Reach::Everything;
    return array;
  }
  if (const auto local = drafts.locals.find(place.root); local != drafts.locals.end()) {
    array.reach = Reach::Local;
    array.scopeDepth = local->second.depth;
    array.isLiveOut = false;
    return array;
  }
  const Spelling spell(evaluator.symbols, names);
  array.reach = reachOf(evaluator, object);
  array.isLiveOut = place.lastPointer() >= 0 || evaluator.excerpt.isLiveOut(place.root);
  array.element = place.text([&](int k) { return subscriptText(object, k, spell); });
  array.tableDims = object.tableDims();
  if (array.reach != Reach::Hidden) array.address = addressText(object, spell);
  const int start = std::max(place.lastPointer(), 0);
  for (int d = array.tableDims; d < array.rank; ++d) {
    const auto& [step, stride, extent] = object.dimensions[d];
    array.strides[d] = "sizeof " + zeroSubscripts(place.prefix(step + 1));
    if (stride != Polynomial(Int(1)))
      array.strides[d] =
          spell.of(stride, "double").within(Precedence::Product) + " * " + array.strides[d];
  }
  const auto member = std::find_if_not(place.steps.begin() + start, place.steps.end(),
                                       std::mem_fn(&Step::isIndexed));
  const int whole = static_cast<int>(member - place.steps.begin());
  if (member != place.steps.end()) array.object = zeroSubscripts(place.prefix(whole));
  // A subscript that is not known may leave a delinearised row, though not the object.
  const CXType declared = clang_getCursorType(place.root->declaration);
  if (place.lastPointer() < 0 && array.rank > 0 && !object.isDelinearised() &&
      (hasExtent(declared) || isRecord(declared))) {
    int outermost = 0;
    while (!place.steps[outermost].isIndexed()) ++outermost;
    const bool isPlain = std::all_of(place.steps.begin() + outermost, place.steps.end(),
                                     std::mem_fn(&Step::isIndexed));
    if (isPlain && (outermost == 0 || place.steps[outermost].extent > 0))
      array.size = "sizeof " + zeroSubscripts(place.prefix(outermost));
  }
  return array;
}

} // namespace polyloom::c
