// In C any pointer may reach any memory whose address is taken, so the guard compares addresses.

#include "deps/aliasing.hpp"
#include "extract/accessors.hpp"
#include "extract/rules.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

/// An empty subscript stands for `*` or `->`.
std::string textInC(const Place& place, const std::function<std::string(int)>& subscript) {
  const std::vector<Step>& steps = place.steps;
  std::string text = place.root->text();
  bool isPointer = false;
  for (int k = 0; k < count(steps); ++k) {
    const Variable* last = k > 0 ? steps[k - 1].member : place.root;
    if (const Variable* member = steps[k].member) {
      const bool hasArrow = isPointer && member->text("$").starts_with("$.");
      text = hasArrow ? text + "->" + member->text("$").substr(2)
                      : member->text(isPointer ? "(*" + text + ")" : text);
      isPointer = false;
    } else if (const std::string index = subscript(k); !index.empty() && index != "0") {
      text += "[" + index + "]";
    } else if (last != nullptr && last->isBound && text.starts_with("(&")) {
      text = text.substr(2, text.size() - 3);
    } else if (k + 1 < count(steps) && !steps[k + 1].isIndexed() &&
               (last == nullptr || last->spelling != "$")) {
      isPointer = true;
    } else {
      text += "[0]";
    }
  }
  return text;
}

/// The member that `place` ends in, if the source computes its value. See Variable::spelling.
const Variable* computedMemberOf(const Place& place) {
  const Variable* member = place.steps.empty() ? nullptr : place.steps.back().member;
  return member != nullptr && !member->spelling.empty() ? member : nullptr;
}

/// Lets `array`, which is the computed member `place`, stand for the whole record.
void coverRecord(const Place& place, const std::string& record, Array& array) {
  const bool isSteady = computedMemberOf(place)->type.isConst;
  array.reach = isSteady ? Reach::Hidden : Reach::Shared;
  array.address = isSteady ? "" : "&" + record;
  array.size = isSteady ? "" : "sizeof " + record;
  array.object.clear();
}

std::string sizeText(const Place& place) {
  return "sizeof " + textInC(place, [](int) { return ""; });
}

std::optional<Polynomial> rowExtentInC(Symbols& symbols, const Object& object, int step) {
  const auto isConfined = [step](const Reference* reference) {
    return reference->isInCall || reference->place.steps[step].isConfined;
  };
  const Place row = object.place.prefix(step);
  if (step == 0 || object.place.steps[step].kind != Step::Kind::Subscript ||
      !row.steps.back().isIndexed() || row.lastPointer() > 0 || step < object.place.lastPointer() ||
      !std::ranges::all_of(object.references, isConfined))
    return std::nullopt;
  // An element that is itself a variable-length array may be empty.
  const std::string each = sizeText(row) + "[0]";
  const bool isLast = step + 1 == count(object.place.steps);
  const std::string divisor = isLast ? each : "(" + each + " + !" + each + ")";
  return symbols.computed(row.name() + "_extent", "(long)(" + sizeText(row) + " / " + divisor + ")",
                          {});
}

Reach reachOf(const Site& site, const Object& object) {
  const Variable& root = *object.place.root;
  if (root.mayBeAlias) return Reach::Shared;
  if (object.place.lastPointer() < 0)
    return !root.isAliased && !object.isDelinearised() ? Reach::Hidden : Reach::Exclusive;
  const bool isRestricted = object.place.lastPointer() == 0 && root.isRestrict && !root.isAliased &&
                            !site.typeMayVary(root);
  return isRestricted ? Reach::Exclusive : Reach::Shared;
}

std::string addressWhere(const Cases& valid, const std::string& address, const Spelling& spell) {
  return valid == always() ? address : "(" + spell.of(valid) + " ? " + address + " : 0)";
}

/// `&a[0]`, or `a` alone where that means the same.
std::string addressText(const Object& object, const Spelling& spell) {
  const Place& place = object.place;
  const int pointer = place.lastPointer();
  const auto subscript = [&](int k) { return k < pointer ? object.subscriptText(k, spell) : ""; };
  const bool isElement = !place.steps.empty() && place.steps.back().isIndexed();
  int length = count(place.steps);
  while (length > std::max(pointer, 0) && place.steps[length - 1].isIndexed()) --length;
  // A std::array does not decay to a pointer.
  if (length > pointer && computedMemberOf(place.prefix(length)) != nullptr && isElement)
    return addressWhere(object.valid, "&" + textInC(place, subscript), spell);
  return addressWhere(object.valid,
                      (isElement ? "" : "&") + textInC(place.prefix(length), subscript), spell);
}

/// A row of a vector that only a condition on data uses need not exist. It then has no address.
std::string addressOfAnyRow(const Object& object, const Spelling& spell) {
  const auto subscript = [&](int k) { return object.subscriptText(k, spell); };
  std::vector<std::string> tests;
  if (object.tableDims() > 0 && !std::ranges::all_of(object.references, &Reference::isSure))
    for (const int k : sizedTablesIn(object.place))
      tests.push_back(join({"(unsigned long)(", subscript(k).empty() ? "0" : subscript(k), ") < ",
                            textInC(object.place.prefix(k - 1), subscript), ".size()"},
                           ""));
  const std::string address = addressText(object, spell);
  return tests.empty() ? address : join({"(", join(tests, " && "), " ? ", address, " : 0)"}, "");
}

/// The size of the declared array that holds all of `object`, if there is one. A subscript that is
/// not known may leave a delinearised row, though not such an array.
std::string wholeSizeText(const Object& object) {
  const std::vector<Step>& steps = object.place.steps;
  const auto first = std::ranges::find_if(steps, &Step::isIndexed);
  if (object.place.lastPointer() >= 0 || first == steps.end() || object.isDelinearised() ||
      !std::all_of(first, steps.end(), std::mem_fn(&Step::isIndexed)) ||
      (first == steps.begin() ? first->array->isOpen : first->array->extent == 0))
    return "";
  return sizeText(object.place.prefix(static_cast<int>(first - steps.begin())));
}

void describeInC(const Assembly& assembly, const Object& object, Array& array) {
  const Place& place = object.place;
  const Spelling spell(assembly.evaluator.symbols, assembly.parameterNames);
  array.reach = reachOf(assembly.evaluator.excerpt.site, object);
  array.element = textInC(place, [&](int k) { return object.subscriptText(k, spell); });
  array.tableDims = object.tableDims();
  array.hasConditionalRows = object.hasConditionalRows;
  if (array.reach != Reach::Hidden) array.address = addressOfAnyRow(object, spell);
  for (int d = array.tableDims; d < array.rank; ++d) {
    const Object::Dimension& dimension = object.dimensions[d];
    if (dimension.stride != Polynomial(Int(1)))
      array.strides[d] = spell.of(dimension.stride, true).within(Precedence::Product) + " * ";
    array.strides[d] += sizeText(place.prefix(dimension.step + 1));
  }
  const auto member = std::find_if_not(place.steps.begin() + std::max(place.lastPointer(), 0),
                                       place.steps.end(), std::mem_fn(&Step::isIndexed));
  if (member != place.steps.end())
    array.object = textInC(place.prefix(static_cast<int>(member - place.steps.begin())),
                           [](int) { return ""; });
  array.size = wholeSizeText(object);
  const Variable* computed = computedMemberOf(place);
  if (computed == nullptr) return;
  if (!computed->type.isConst && (array.rank > 0 || object.valid != always()))
    throw Refusal{object.references[0]->offset,
                  shown(computed->name) + " gives a copy of a private member", Reason::CallOfCxx};
  coverRecord(place, textInC(place.prefix(count(place.steps) - 1), [](int) { return ""; }), array);
}

/// Adds an array without accesses for each constant that a store might reach, so that the guard
/// tests it.
class Protector {
public:
  explicit Protector(Assembly& assembly)
      : assembly_(assembly), evaluator_(assembly.evaluator), objects_(assembly.objects.all),
        region_(assembly.region), firstConstant_(count(region_.arrays)) {}

  void run() {
    for (const int v : assembly_.evaluated)
      if (const auto constant = evaluator_.constants.find(v);
          constant != evaluator_.constants.end())
        protect(constant->second);
    // C lets only stores of characters change a pointer.
    const auto storesBytes = [this](const Object& x) {
      return x.isWritten() && (x.type.bytes == 1 || region_.aliasesAnyType);
    };
    const bool hasByteStores = std::ranges::any_of(objects_, storesBytes);
    for (const Object& object : objects_)
      if (const int pointer = object.place.lastPointer(); pointer >= 0) {
        const Place holder = object.place.prefix(pointer);
        const Variable* computed = computedMemberOf(holder);
        const bool isDerived = computed != nullptr && !computed->type.isConst;
        if (isDerived && object.tableDims() > 0) checkNoIntegerStores(*computed);
        if ((hasByteStores || isDerived) && object.tableDims() == 0)
          protect({holder, {Type::Kind::Unsigned, 8, "unsigned long"}, object.valid});
      }
    if (firstConstant_ < count(region_.arrays)) checkUnknownStores();
    for (const Tree* counter : assembly_.drafts.aliasedCounters) checkCounter(*counter);
    checkBounds();
  }

private:
  [[nodiscard]] bool isStored(int k) const {
    return objects_[k].isWritten() && objects_[k].place.root != nullptr;
  }

  /// An integer or a pointer that an accessor computes depends on integers and pointers alone.
  [[nodiscard]] bool mayChangeAccessor(int k) const {
    return !objects_[k].type.isFloating() || region_.aliasesAnyType;
  }

  void checkNoIntegerStores(const Variable& computed) const {
    for (int k = 0; k < count(objects_); ++k)
      if (isStored(k) && mayChangeAccessor(k) &&
          region_.arrays[assembly_.arrayOf[k]].reach > Reach::Hidden)
        throw Refusal{objects_[k].references[0]->offset,
                      "this store may change what " + shown(computed.name) + " gives",
                      Reason::ChangedValue};
  }

  void protect(const Evaluator::Constant& constant) {
    const Place& place = constant.place;
    const Variable* computed = computedMemberOf(place);
    if (place.steps.empty() ? place.root->isBound : computed != nullptr && computed->type.isConst)
      return;
    const bool isNamed = place.lastPointer() < 0;
    if (isNamed && (!place.root->isAliased || place.root->type.isConst)) return;
    Array array{.type = constant.type,
                .reach = isNamed && !place.root->mayBeAlias ? Reach::Exclusive : Reach::Shared,
                .element = evaluator_.textOf(place)};
    array.address = "&" + array.element;
    if (computed != nullptr)
      coverRecord(place, evaluator_.textOf(place.prefix(count(place.steps) - 1)), array);
    array.address = addressWhere(constant.valid, array.address, Spelling(evaluator_.symbols));
    bool isReached = false;
    for (int k = 0; k < count(objects_); ++k) {
      if (!isStored(k) ||
          (computed != nullptr && !constant.type.isFloating() && !mayChangeAccessor(k)))
        continue;
      if (objects_[k].place.isInSameArray(place))
        throw Refusal{objects_[k].references[0]->offset,
                      "the loop may change " + shown(array.element) + ", which it relies on",
                      Reason::ChangedValue};
      isReached = isReached || mayOverlap(region_.arrays[assembly_.arrayOf[k]], array);
    }
    if (!isReached || std::ranges::count(region_.arrays.begin() + firstConstant_,
                                         region_.arrays.end(), array.address, &Array::address) > 0)
      return;
    array.name = assembly_.names.forNewVariable(place.name() + "_memory");
    region_.arrays.push_back(std::move(array));
  }

  /// The guard cannot keep a store with unknown subscripts away from anything.
  void checkUnknownStores() const {
    const Aliasing aliasing(region_);
    for (int k = 0; k < count(objects_); ++k)
      for (int a = firstConstant_; a < count(region_.arrays); ++a)
        if (isStored(k) && aliasing.mixes(assembly_.arrayOf[k], a))
          throw Refusal{objects_[k].references[0]->offset,
                        "a store with unknown subscripts may change " +
                            shown(region_.arrays[a].element),
                        Reason::ChangedValue};
  }

  /// Where an array's memory stays unknown, a smaller region may do better.
  void checkBounds() const {
    if (shouldWatchApart(region_)) throw Refusal{evaluator_.excerpt.middle(), "", Reason::Quiet};
    for (int k = 0; k < count(objects_); ++k)
      if (const Object& object = objects_[k];
          object.hasConditionalRows && Aliasing(region_).isMixed(assembly_.arrayOf[k]))
        throw Refusal{(*std::ranges::find(object.references, false, &Reference::isSure))->offset,
                      "some rows of " + shown(object.place.name()) +
                          " are used only under a condition on data",
                      Reason::ConditionalPointer};
  }

  /// The memory of a counter is not kept up to date.
  void checkCounter(const Tree& counter) const {
    for (const Array& array : region_.arrays) {
      const bool isAlike = array.type.isInteger() &&
                           (array.type.bytes == 1 || array.type.bytes == counter.type.number.bytes);
      if (array.reach == Reach::Shared && (isAlike || region_.aliasesAnyType))
        throw Refusal{counter.begin,
                      "a pointer may reach the counter " + shown(counter.variable->name),
                      Reason::Counter};
    }
  }

  Assembly& assembly_;
  Evaluator& evaluator_;
  const std::vector<Object>& objects_;
  Region& region_;
  /// The arrays from here on have no accesses.
  const int firstConstant_;
};

} // namespace

const Rules& rulesOfC() {
  static const Rules rules{
      .skipsOperands = true,
      .measuresArrays = true,
      .hasContinue = true,
      .takesLoopsBesideCalls = true,
      .textOf = textInC,
      .rowExtent = rowExtentInC,
      .assumeLayout = [](Assembly&) {},
      .describe = describeInC,
      .protectConstants = [](Assembly& assembly) { Protector(assembly).run(); }};
  return rules;
}

} // namespace polyloom::extract
