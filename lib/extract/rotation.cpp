#include "extract/rotation.hpp"

#include "extract/evaluator.hpp"
#include "extract/rewrite.hpp"
#include "extract/rules.hpp"

namespace polyloom::extract {
namespace {

/// The mentions of a C parameter that is declared as an array may have that type.
const DataType& heldBy(const Tree& place) {
  return place.variable != nullptr ? place.variable->type : place.type;
}

/// Without the casts that only add or drop `const`.
const Tree& bare(const Tree& node) {
  const bool isSame = node.is(Kind::Convert) && node.type.isPointerOrArray() &&
                      heldBy(node[0]).isPointer() &&
                      node.type.target().isSameAs(node[0].type.target());
  return isSame ? bare(node[0]) : node;
}

/// Whether it names memory without any subscript that could change.
bool isFixedPlace(const Tree& node) {
  if (!node.isPlace() || node.type.isVolatile) return false;
  if (node.is(Kind::Variable)) return true;
  const Tree& base = bare(node[0]);
  return (node.is(Kind::Member) || folded(node[1])) &&
         isFixedPlace(base.is(Op::AddressOf) ? base[0] : base);
}

bool isSamePlace(const Tree& a, const Tree& b) {
  return a.kind == b.kind && a.variable == b.variable && a.member == b.member && a.isPlace() &&
         (a.is(Kind::Variable) || isSamePlace(a[0], b[0])) &&
         (!a.is(Kind::Element) || (folded(a[1]) && folded(a[1]) == folded(b[1])));
}

const Variable* lastNameOf(const Tree& place) {
  return place.member != nullptr ? place.member : place.variable;
}

/// Whether two places of one type are surely not the same memory.
bool areApart(const Tree& a, const Tree& b) {
  if (a.is(Kind::Member) && b.is(Kind::Member)) return a.member != b.member || areApart(a[0], b[0]);
  if (a.is(Kind::Element) && b.is(Kind::Element) && isSamePlace(a[0], b[0]))
    return folded(a[1]) && folded(b[1]) && folded(a[1]) != folded(b[1]);
  const auto isBehindPointer = [](const Tree& x) {
    return x.is(Kind::Element) && !x[0].isArrayPlace();
  };
  const auto isOutOfReach = [](const Tree& x) {
    return (ownerOf(x) != nullptr && !ownerOf(x)->isAliased) ||
           (x.member != nullptr && x.member->origin == nullptr);
  };
  if (isBehindPointer(a) || isBehindPointer(b)) return isOutOfReach(a) || isOutOfReach(b);
  if (a.kind != b.kind) return true;
  if (a.is(Kind::Element)) return areApart(a[0], b[0]);
  return a.variable != b.variable && !a.variable->mayBeAlias && !b.variable->mayBeAlias;
}

/// `place` as the rules spell it. Nothing if its address takes more than one pointer to form.
std::optional<Place> plainPlace(const Tree& node) {
  if (node.is(Kind::Variable)) return Place{node.variable};
  std::optional<Place> place = node.isPlace() ? plainPlace(node[0]) : std::nullopt;
  if (!place) return place;
  if (node.is(Kind::Member)) {
    if (!node.member->spelling.empty()) return std::nullopt;
    place->steps.push_back(memberStep(node));
    return place;
  }
  const bool follows = !node[0].isArrayPlace();
  if (!folded(node[1]) || (follows && place->lastPointer() >= 0)) return std::nullopt;
  place->steps.push_back({.kind = follows ? Step::Kind::Follow : Step::Kind::Subscript,
                          .index = Polynomial(*folded(node[1]))});
  return place;
}

/// Calls `visit` on each assignment and initialised declaration, with its target and its value.
void forEachSetting(const Tree& node, const std::function<void(const Tree&, const Tree&)>& visit) {
  forEachTree(node, [&visit](const Tree& part) {
    if (part.is(Op::Assign)) visit(part[0], part[1]);
    if (part.is(Kind::Declare) && !part[0].is(Kind::Empty))
      visit(variableTree(part.variable, part.begin), part[0]);
  });
}

std::optional<Int> applied(Op op, std::int64_t a, std::int64_t b) {
  switch (op) {
  case Op::Add: return a + b;
  case Op::Subtract: return a - b;
  case Op::Multiply: return a * b;
  case Op::Remainder: return a >= 0 && b > 0 ? std::optional(Int(a % b)) : std::nullopt;
  case Op::BitAnd: return a & b;
  case Op::BitXor: return a ^ b;
  case Op::Equal: return static_cast<int>(a == b);
  case Op::NotEqual: return static_cast<int>(a != b);
  case Op::Less: return static_cast<int>(a < b);
  case Op::Greater: return static_cast<int>(a > b);
  default: return std::nullopt;
  }
}

std::optional<Int> computed(const Tree& node) {
  if (node.is(Kind::Literal)) return node.value;
  if (node.isPlace() || node.operands.empty() || node.is(Kind::Assign)) return std::nullopt;
  std::vector<std::int64_t> values;
  for (const Tree& operand : node.operands) {
    const std::optional<Int> value = folded(operand);
    if (!value) return value;
    values.push_back(value->small());
  }
  if (node.is(Kind::Convert) || node.is(Op::Parentheses))
    return node.type.isInteger() ? values[0] : static_cast<int>(values[0] != 0);
  if (node.is(Op::Not)) return static_cast<int>(values[0] == 0);
  if (node.is(Kind::Select)) return values[values[0] != 0 ? 1 : 2];
  if (node.intrinsic == Intrinsic::Merge) return values[values[2] != 0 ? 0 : 1];
  const Op op = node.intrinsic == Intrinsic::Modulo   ? Op::Remainder
                : node.intrinsic == Intrinsic::BitXor ? Op::BitXor
                                                      : operatorOf(node);
  return values.size() == 2 ? applied(op, values[0], values[1]) : std::nullopt;
}

} // namespace

// Such small values fit every integer type.
std::optional<Int> folded(const Tree& node) {
  constexpr int greatest = 127;
  if (!node.type.isNumber() || node.type.number.isFloating()) return std::nullopt;
  const std::optional<Int> value = computed(node);
  return value && value->sign() >= 0 && *value <= greatest ? value : std::nullopt;
}

Rotation::Rotation(Excerpt& excerpt, const Tree& loop, const Tree& step)
    : excerpt_(excerpt), loop_(loop) {
  forEachTree(step, [this](const Tree& node) {
    if (node.is(Kind::Declare)) declared_.insert(node.variable);
  });
  for (std::size_t known = SIZE_MAX; known != unsteady_.size();) {
    known = unsteady_.size();
    findUnsteady(step, false);
  }
  findPhases(step);
}

void Rotation::findUnsteady(const Tree& node, bool isInLoop) {
  const Tree* target = node.is(Kind::Reference) ? nullptr : targetOf(node);
  if (node.is(Kind::Declare) && !node[0].is(Kind::Empty) &&
      (!isCopy(variableTree(node.variable, node.begin), node[0]) ||
       (isInLoop && !node.type.isPointer())))
    unsteady_.insert(node.variable);
  if (target != nullptr && target->is(Kind::Variable) &&
      (isInLoop || !node.is(Op::Assign) || !isCopy(*target, node[1])))
    unsteady_.insert(target->variable);
  for (const Tree& part : node.operands) findUnsteady(part, isInLoop || node.isLoop());
}

/// The greatest set of integers that are computed from each other alone, and not by counting.
void Rotation::findPhases(const Tree& step) {
  std::vector<std::pair<const Variable*, Tree>> settings;
  std::set<const Variable*> excluded;
  const auto note = [&](const Tree& target, const Tree& value) {
    const bool isTruth =
        target.type.number.kind == Type::Kind::Bool && excerpt_.build.language != Language::Fortran;
    if ((target.type.isInteger() || isTruth) && isFixedPlace(target) && !target.is(Kind::Element))
      settings.emplace_back(lastNameOf(target), value);
  };
  forEachSetting(step, note);
  forEachTree(step, [&](const Tree& node) {
    if (node.is(Kind::Assign) && node.op == Op::BitXor) note(node[0], node);
    if (node.transfer == Transfer::Swap) note(node[0], node[1]), note(node[1], node[0]);
    if (node.is(Kind::Assign) && !isOneOf(node.op, {Op::Assign, Op::BitXor}))
      excluded.insert(lastNameOf(node[0]));
    if (node.isLoop())
      for (const Variable* variable : variablesWrittenIn(node)) excluded.insert(variable);
  });
  for (const auto& [name, value] : settings) {
    const bool counts = isOneOf(value.op, {Op::Add, Op::Subtract}) && lastNameOf(value[0]) == name;
    if (counts || !holds(value, Kind::Variable) || callsUsers(value)) excluded.insert(name);
  }
  for (const auto& [name, value] : settings)
    if (!excluded.contains(name)) phases_.insert(name);
  const std::function<bool(const Tree&)> readsOthers = [&](const Tree& node) {
    return node.isPlace() ? !isPhase(node) : std::ranges::any_of(node.operands, readsOthers);
  };
  for (std::size_t known = SIZE_MAX; known != phases_.size();) {
    known = phases_.size();
    for (const auto& [name, value] : settings)
      if (readsOthers(value)) phases_.erase(name);
  }
}

bool Rotation::isPhase(const Tree& place) const {
  return phases_.contains(lastNameOf(place)) && isFixedPlace(place);
}

/// Whether `target = value` only copies a pointer or a record from one handle to another.
bool Rotation::isCopy(const Tree& target, const Tree& value) const {
  const Tree& source = bare(value);
  const auto isUnsteady = [this](const Tree& node) { return unsteady_.contains(node.variable); };
  return (heldBy(target).isPointer() || target.type.isRecord()) && isFixedPlace(target) &&
         isFixedPlace(source.is(Op::AddressOf) ? source[0] : source) &&
         findTree(target, isUnsteady) == nullptr && findTree(source, isUnsteady) == nullptr;
}

bool Rotation::isOwn(const Handle& handle) const {
  return declared_.contains(ownerOf(handle.place));
}

bool Rotation::mayFollowIn(const Tree& node) const {
  return findTree(node, [this](const Tree& part) {
           return part.transfer != Transfer::None ||
                  (part.is(Kind::Assign) && !declared_.contains(part[0].variable) &&
                   (isPhase(part[0]) || (part.is(Op::Assign) && isCopy(part[0], part[1]))));
         }) != nullptr;
}

Rotation::Handle& Rotation::handleAt(Tree place) {
  renameAddress(place);
  for (Handle& handle : handles_)
    if (isSamePlace(handle.place, place)) return handle;
  return handles_.emplace_back(Handle{.place = std::move(place)});
}

Tree Rotation::read(Handle& handle) {
  if (!handle.isSet && handle.start.is(Kind::Empty))
    handle.value = handle.start = isPhase(handle.place) ? firstValueOf(handle.place) : handle.place;
  if (handle.value.is(Kind::Empty)) giveUp();
  return handle.value;
}

void Rotation::set(const Tree& place, Tree value) {
  Handle& handle = handleAt(place);
  if (!handle.isSet) handle.mayStayStale = hasSkipped_;
  handle.isSet = true;
  handle.value = std::move(value);
  if (place.type.isRecord()) records_.push_back(place.type);
}

/// The literal that the procedure last gives `place` before the loop. Without one, the planes are
/// taken to be numbered in the order of their first use.
Tree Rotation::firstValueOf(const Tree& place) const {
  const auto isPinned = [](const Handle& handle) { return folded(handle.start).has_value(); };
  Int value = std::ranges::count_if(handles_, isPinned) +
              static_cast<int>(excerpt_.build.language == Language::Fortran);
  forEachSetting(excerpt_.procedure.body, [&](const Tree& target, const Tree& given) {
    if (lastNameOf(target) == lastNameOf(place) && target.begin < loop_.begin)
      value = folded(given).value_or(value);
  });
  return convertedTree(excerpt_.build.number(value), place.type.number, Op::Cast);
}

bool Rotation::follows(const Tree& statement) {
  if (statement.transfer != Transfer::None) {
    const Tree& target = statement[0];
    const Tree& source = statement[1];
    if (!isFixedPlace(target) || !isFixedPlace(source) || unsteady_.contains(ownerOf(target)) ||
        unsteady_.contains(ownerOf(source)))
      if (!isPhase(target) || !isPhase(source)) giveUp();
    ++handleAt(target).uses;
    ++handleAt(source).uses;
    Tree value = read(handleAt(source));
    if (statement.transfer == Transfer::Swap) set(source, read(handleAt(target)));
    if (statement.transfer == Transfer::Move) set(source, {});
    set(target, std::move(value));
    return true;
  }
  const bool declares = statement.is(Kind::Declare) && !statement[0].is(Kind::Empty);
  if (!declares && !statement.is(Kind::Assign)) return false;
  const Tree target = declares ? variableTree(statement.variable, statement.begin) : statement[0];
  Tree value = bare(statement[declares || isIncrement(statement.op) ? 0 : 1]);
  if (isPhase(target)) {
    if (statement.op == Op::BitXor)
      value = treeOf(Kind::Binary, Op::BitXor, target.type, target, std::move(value));
    rename(value);
    const std::optional<Int> plane = folded(convertedTree(value, target.type.number, Op::Cast));
    if (!plane) giveUp();
    set(target, convertedTree(excerpt_.build.number(*plane), target.type.number, Op::Cast));
    return true;
  }
  if ((!declares && !statement.is(Op::Assign)) || !isCopy(target, value)) return false;
  value.isPlace() ? void(value = read(handleAt(value))) : rename(value);
  set(target, std::move(value));
  return true;
}

void Rotation::skip(const Tree& statement) {
  hasSkipped_ = hasSkipped_ || !statement.is(Kind::Empty);
}

void Rotation::renameAddress(Tree& place) {
  for (Tree& operand : place.operands) rename(operand);
  if (place.is(Kind::Element) && bare(place[0]).is(Op::AddressOf) && folded(place[1]) == Int(0))
    place = Tree(bare(place[0])[0]);
}

void Rotation::rename(Tree& node) {
  // In C the extents of rows belong to a pointer's type, and not to its value.
  const bool isOfType = node.isInquiry() && excerpt_.build.language == Language::C &&
                        node[0][0].is(Kind::Variable) && !declared_.contains(node[0][0].variable);
  if (node.is(Kind::Named) || isOfType) return;
  if (node.is(Kind::Declare) && node.type.isPointer() && follows(node)) {
    node = {};
    return;
  }
  if (node.is(Op::AddressOf)) return renameAddress(node.operands[0]);
  if (const Tree* target = targetOf(node); target != nullptr && isPhase(*target)) giveUp();
  if (node.is(Kind::Assign) && !node.type.isNumber()) {
    renameAddress(node.operands[0]);
    return node.operands.size() > 1 ? rename(node.operands[1]) : void();
  }
  renameAddress(node);
  const int begin = node.begin;
  if (node.is(Kind::Select) && folded(node[0]))
    node = Tree(node[folded(node[0])->isZero() ? 2 : 1]);
  if (!isFixedPlace(node) || (node.type.isNumber() && !isPhase(node))) return;
  auto handle =
      std::ranges::find_if(handles_, [&](Handle& x) { return isSamePlace(x.place, node); });
  node = read(handle != handles_.end() ? *handle : handles_.emplace_back(Handle{.place = node}));
  changeEachTree(node, [begin](Tree& part) { part.begin = begin; });
}

bool Rotation::hasTurned() const {
  return std::ranges::any_of(handles_, [this](const Handle& handle) {
    return handle.isSet && !handle.start.is(Kind::Empty) && !isOwn(handle);
  });
}

bool Rotation::isAtStart() const {
  return std::ranges::all_of(handles_, [](const Handle& handle) {
    return handle.start.is(Kind::Empty) || isSamePlace(handle.start, handle.value) ||
           isSameTree(handle.start, handle.value);
  });
}

/// A handle that each step sets before it reads it is left as it was. The step of the original that
/// follows sets it again, and nothing may look at it before that.
void Rotation::checkTemporary(const Handle& handle, int steps) const {
  const Variable* variable = handle.place.variable;
  const bool isUnseen =
      variable != nullptr &&
      (variable->isPrivate() ? !excerpt_.isLiveOut(variable)
                             : excerpt_.site.statementsNaming(*variable) * steps == handle.uses);
  if (handle.mayStayStale && !isUnseen) giveUp();
}

/// A store must leave the handles alone, and the records that stand for their copies.
void Rotation::checkStore(const Tree& target) const {
  for (const Handle& handle : handles_)
    if (handle.isSet && isSamePlace(handle.place, target) && !target.isArrayPlace()) giveUp();
  const Tree* part = &target;
  while (part->is(Kind::Member) || (part->is(Kind::Element) && (*part)[0].isArrayPlace())) {
    part = part->operands.data();
    for (const DataType& type : records_)
      if (type.isSameAs(part->type)) giveUp();
  }
  if (!records_.empty() && target.is(Kind::Element) && ownerOf(target) == nullptr &&
      folded(target[1]) == Int(0) && target[0].is(Kind::Variable) &&
      unsteady_.contains(target[0].variable))
    giveUp();
}

/// Has the guard compare their addresses, if nothing else keeps them apart.
void Rotation::keepApart(const Tree& handle, const Tree& other) {
  // An accessor may compute its value from the member that is passed round.
  if (other.member != nullptr && other.member->origin != nullptr &&
      !other.member->spelling.empty() && !handle.is(Kind::Variable))
    giveUp();
  if (!heldBy(handle).isSameAs(heldBy(other)) || isSamePlace(handle, other) ||
      areApart(handle, other))
    return;
  std::vector<std::string> texts;
  for (const Tree* node : {&handle, &other}) {
    const std::optional<Place> place = plainPlace(*node);
    if (!place || declared_.contains(place->root) || unsteady_.contains(place->root)) giveUp();
    const auto subscript = [&place](int k) { return place->steps[k].index.constant().str(); };
    texts.push_back("(const void*)&" + excerpt_.rules.textOf(*place, subscript));
  }
  addOnce(excerpt_.conditions,
          std::min(texts[0], texts[1]) + " != " + std::max(texts[0], texts[1]));
}

void Rotation::finish(std::vector<Tree>& code, int steps) {
  const Builder& build = excerpt_.build;
  const Tree all = blockTree(code, loop_.begin);
  forEachTree(all, [this](const Tree& node) {
    if (const Tree* target = targetOf(node)) checkStore(*target);
  });
  for (const Handle& handle : handles_) {
    if (!handle.isSet) continue;
    const Variable* owner = ownerOf(handle.place);
    if (callsUsers(all) && (owner == nullptr || owner->isShared || owner->isAliased)) giveUp();
    for (const Handle& other : handles_)
      if (!isOwn(other)) keepApart(handle.place, other.place);
    forEachTree(all, [&](const Tree& node) {
      if (node.isPlace()) keepApart(handle.place, node);
    });
    if (isOwn(handle)) continue;
    if (folded(handle.start)) {
      code.insert(code.begin(),
                  blockTree(assumedEqual(build, handle.place, handle.start), loop_.begin));
    } else if (isPhase(handle.place)) {
      code.push_back(assignmentTree(handle.place, handle.value));
    } else if (handle.start.is(Kind::Empty)) {
      checkTemporary(handle, steps);
    }
  }
}

} // namespace polyloom::extract
