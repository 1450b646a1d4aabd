#include "extract/rewrite.hpp"

namespace polyloom::extract {
namespace {

bool isComputed(const Tree& node, std::string_view spelling) {
  return node.is(Kind::Member) && node.member->spelling == spelling && node.member->type.isConst;
}

/// What a reference or `this` names, if `node` is that.
const Variable* referenceIn(const Tree& node) {
  const bool isFollowed =
      node.is(Kind::Element) && node[0].is(Kind::Variable) && node[1].value == Int(0);
  return isFollowed && node[0].type.isPointer() ? node[0].variable : nullptr;
}

/// Source text for a place that needs no subscript and surely exists.
std::optional<std::string> textOfPlain(const Tree& place) {
  if (place.is(Kind::Variable)) return place.variable->text();
  if (place.is(Kind::Member)) {
    const std::optional<std::string> record = textOfPlain(place[0]);
    return record ? std::optional(place.member->text(*record)) : record;
  }
  if (!place.is(Kind::Element) || place[1].value != Int(0)) return std::nullopt;
  const Variable* holder = place[0].is(Kind::Member) ? place[0].member : place[0].variable;
  const std::optional<std::string> pointer =
      holder != nullptr && holder->isBound ? textOfPlain(place[0]) : std::nullopt;
  return pointer ? std::optional(*pointer + "[0]") : pointer;
}

/// Whether a subscript is read from memory, as in a sparse matrix, whose rows differ in length.
bool hasSubscriptFromData(const Tree& nest) {
  const auto isLoad = [](const Tree& x) {
    return x.is(Kind::Element) && x.type.isInteger() && referenceIn(x) == nullptr;
  };
  std::set<const Variable*> loaded;
  forEachTree(nest, [&](const Tree& node) {
    if (node.is(Kind::Declare) && (node.type.isPointer() ? node.type.target().isInteger()
                                                         : findTree(node, isLoad) != nullptr))
      loaded.insert(node.variable);
  });
  const auto isData = [&](const Tree& x) { return isLoad(x) || loaded.contains(x.variable); };
  return findTree(nest, [&](const Tree& x) {
           return x.is(Kind::Element) && findTree(x[1], isData) != nullptr;
         }) != nullptr;
}

} // namespace

void assumeEvenRows(Excerpt& excerpt, Tree& nest) {
  if (!excerpt.dialect.isCxx || loopDepth(nest) < 2 || hasSubscriptFromData(nest)) return;
  const std::vector<const Variable*> changed = variablesWrittenIn(nest);
  const auto varies = [&](const Tree& node) {
    return findTree(node, [&](const Tree& x) { return contains(changed, x.variable); }) != nullptr;
  };
  const auto isAssigned = [&nest](const Variable* pointer) {
    return pointer->isAliased || findTree(nest, [pointer](const Tree& x) {
                                   return x.is(Kind::Assign) && x[0].variable == pointer;
                                 }) != nullptr;
  };
  std::map<const Variable*, Tree> targets;
  changeEachTree(nest, [&](Tree& node) {
    if (node.is(Kind::Declare) && node[0].is(Op::AddressOf) && !isAssigned(node.variable))
      targets.emplace(node.variable, node[0][0]);
    if (!isComputed(node, "$.size()")) return;
    const auto target = targets.find(referenceIn(node[0]));
    Tree row = target != targets.end() ? target->second : node[0];
    if (!row.is(Kind::Element) || !isComputed(row[0], "$.data()") || varies(row[0]) ||
        !varies(row[1]) || mayHaveEffects(row[1]))
      return;
    const std::optional<std::string> table = textOfPlain(row[0][0]);
    if (!table) return;
    row.operands[1] = excerpt.build.number(0);
    changeEachTree(row, [&node](Tree& part) { part.begin = node.begin; });
    node.operands[0] = std::move(row);
    addOnce(excerpt.conditions,
            join({"__extension__({ bool polyloom_even = true; for (auto& polyloom_row : ", *table,
                  ") polyloom_even &= polyloom_row.size() == ", *table,
                  "[0].size(); polyloom_even; })"},
                 ""));
  });
}

} // namespace polyloom::extract
