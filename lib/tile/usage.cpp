#include "tile/usage.hpp"

#include "deps/staging.hpp"
#include "model/cost.hpp"

#include <limits>
#include <span>

namespace polyloom {
namespace {

using Kind = Expr::Kind;

/// Whether a subscript is the counter plus something that does not depend on it, or is so away from
/// the ends of the loop, where it may be clamped or wrap around.
bool followsCounter(const Site& site, int s, const Expr& subscript, int counter) {
  if (subscript.kind == Kind::Index) return subscript.index[counter].isUnit();
  const bool isSum = subscript.kind == Kind::Convert ||
                     (subscript.kind != Kind::Assign &&
                      isOneOf(subscript.op, {Op::Add, Op::Subtract, Op::Plus, Op::Negate}));
  const bool wraps = subscript.op == Op::Remainder && !subscript.operands[1].index.isConstant();
  const bool hasWalls =
      (wraps || subscript.kind == Kind::Select || subscript.intrinsic == Intrinsic::Minimum ||
       subscript.intrinsic == Intrinsic::Maximum) &&
      !anyExpr(subscript, [](const Expr& part) { return part.kind == Kind::Element; });
  const auto follows = [&](const Expr& part) {
    return !variesWith(site, s, part, counter) || followsCounter(site, s, part, counter);
  };
  return (isSum || hasWalls) &&
         std::ranges::all_of(
             std::span(subscript.operands).subspan(subscript.kind == Kind::Select ? 1 : 0),
             follows);
}

/// Whether two references differ, and only by a few iterations of `counter`.
bool isNear(const Expr& a, const Expr& b, int counter) {
  if (a.operands.size() != b.operands.size()) return false;
  bool differs = false;
  for (int d = 0; d < count(a.operands); ++d) {
    const Affine& index = a.operands[d].index;
    const Affine gap = index - b.operands[d].index;
    if (!gap.isConstant() || abs(gap.constant()) > (index.uses(counter) ? cost::stencilRadius : 0))
      return false;
    differs = differs || !gap.isZero();
  }
  return differs;
}

/// The loops around statement `s` among `nodes`, outermost first.
std::vector<const Node*> loopsAround(const Nodes& nodes, int s) {
  for (const Node& node : nodes) {
    if (node.kind == Node::Kind::Part && !node.members.contains(s)) continue;
    std::vector<const Node*> loops = loopsAround(node.children, s);
    if (node.kind == Node::Kind::Loop) loops.insert(loops.begin(), &node);
    return loops;
  }
  return {};
}

} // namespace

std::vector<const Expr*> elementsOf(const Statement& statement) {
  std::vector<const Expr*> elements;
  forEachExpr(statement.body, [&](const Expr& part) {
    if (part.kind == Kind::Element &&
        std::ranges::none_of(elements, [&](const Expr* known) { return *known == part; }))
      elements.push_back(&part);
  });
  return elements;
}

const Temporary* temporaryOf(const Site& site, int s, const Expr& element) {
  const int array = site.statement(s).accesses[element.access].array;
  for (const Temporary& temporary : site.job().dependences.temporaries)
    if (temporary.array == array && contains(temporary.statements, s)) return &temporary;
  return nullptr;
}

bool variesWith(const Site& site, int s, const Expr& expr, int counter) {
  return counter >= 0 && anyExpr(expr, [&](const Expr& part) {
           if (part.kind == Kind::Index) return part.index.uses(counter);
           const Temporary* temporary =
               part.kind == Kind::Element ? temporaryOf(site, s, part) : nullptr;
           return temporary != nullptr &&
                  counter < site.region().parameterCount() + temporary->depth;
         });
}

Stride strideOf(const Site& site, int s, const Expr& element, int counter) {
  if (!variesWith(site, s, element, counter)) return Stride::None;
  if (temporaryOf(site, s, element) != nullptr) return Stride::Unit;
  const std::vector<Expr>& subscripts = element.operands;
  const auto moves = [&](const Expr& subscript) { return variesWith(site, s, subscript, counter); };
  const Array& array = site.region().arrays[site.statement(s).accesses[element.access].array];
  const bool isUnit = isDense(array) &&
                      std::none_of(subscripts.begin(), subscripts.end() - 1, moves) &&
                      followsCounter(site, s, subscripts.back(), counter);
  return isUnit ? Stride::Unit : Stride::Far;
}

Strides stridesOf(const Site& site, int s, int counter) {
  Strides strides;
  for (const Expr* element : elementsOf(site.statement(s))) {
    if (temporaryOf(site, s, *element) != nullptr) continue;
    const Stride stride = strideOf(site, s, *element, counter);
    strides.unit += static_cast<int>(stride == Stride::Unit);
    strides.far += static_cast<int>(stride == Stride::Far);
  }
  return strides;
}

std::int64_t likelyLength(const Site& site, int s, int counter) {
  const Statement& statement = site.statement(s);
  std::int64_t length = 0;
  for (const Expr* element : elementsOf(statement)) {
    const Array& array = site.region().arrays[statement.accesses[element->access].array];
    for (int d = 0; d < std::min(count(element->operands), count(array.extentHints)); ++d)
      if (element->operands[d].index[counter].isUnit() && array.extentHints[d] > 0)
        length = length == 0 ? array.extentHints[d] : std::min(length, array.extentHints[d]);
  }
  return std::min<std::int64_t>(length, std::numeric_limits<int>::max());
}

bool starvesCores(const Site& site, const Values& row, std::int64_t size) {
  const int s = site.deepest()[0];
  const int counter = site.counterOf(s, row);
  if (!site.hasThreads() || counter < 0) return false;
  const std::int64_t usual =
      site.freeCounters(s).size() > 3 ? cost::usualLengthInDeepNest : cost::usualLength;
  const std::int64_t length = likelyLength(site, s, counter);
  return (length > 0 ? length : usual) < size * site.machine().cores;
}

std::int64_t sizeForCores(const Site& site, const Values& row, std::int64_t size,
                          std::int64_t unit) {
  while (size % (2 * unit) == 0 && starvesCores(site, row, size)) size /= 2;
  return size;
}

const Expr* updatedElement(const Statement& statement) {
  if (!storesLast(statement)) return nullptr;
  for (const Expr* element : elementsOf(statement))
    if (const Access& access = statement.accesses[element->access]; access.writes())
      return access.reads ? element : nullptr;
  return nullptr;
}

int elementBytes(const Site& site) {
  int bytes = 1;
  for (const int s : site.deepest())
    for (const Expr* element : elementsOf(site.statement(s)))
      bytes = std::max(bytes, element->type.bytes);
  return bytes;
}

int operationsOf(const Site& site) {
  int operations = 0;
  for (const int s : site.deepest()) operations += operationsIn(site.statement(s).body);
  return operations;
}

bool sharesReads(const Site& site, int s, int counter) {
  if (counter < 0) return false;
  const Statement& statement = site.statement(s);
  const std::vector<const Expr*> elements = elementsOf(statement);
  for (const Expr* a : elements)
    for (const Expr* b : elements)
      if (statement.accesses[a->access].array == statement.accesses[b->access].array &&
          isNear(*a, *b, counter))
        return true;
  return false;
}

void packAlong(Site& site, int s, const Expr& element, const Nodes& below) {
  std::vector<int> moving = site.freeCounters(s);
  std::erase_if(moving, [&](int counter) { return !variesWith(site, s, element, counter); });
  std::vector<std::string> names;
  for (const Node* loop : loopsAround(below, s)) {
    const Affine& value = loop->values.at(s).affine;
    const int counter = site.counterOf(s, loop->values);
    if (counter >= 0 && value.uses(counter) && site.variesOnlyWith(s, value, counter) &&
        std::erase(moving, counter) > 0)
      names.push_back(loop->name);
  }
  if (!moving.empty()) return;
  if (std::optional<Node> pack = buffered(site, Node::Kind::Pack, s, element, names))
    site.add(std::move(*pack));
}

std::optional<Node> buffered(const Site& site, Node::Kind kind, int s, const Expr& expr,
                             std::vector<std::string> loops) {
  const Statement& statement = site.statement(s);
  const bool holds = kind == Node::Kind::Hold;
  const std::string text = describe(site.region(), statement, expr);
  const Expr* named = findExpression(site.region(), statement, text, holds);
  if (named == nullptr || (holds ? named->access != expr.access : *named != expr))
    return std::nullopt;
  if (expr.type.spelling.empty()) return std::nullopt;
  if (!(holds ? obstacleToHolding : obstacleToPacking)(site.nest(), s, *named).empty())
    return std::nullopt;
  std::string stem = "value";
  int rank = -1;
  forEachExpr(expr, [&](const Expr& part) {
    if (part.kind != Kind::Element || count(part.operands) <= rank) return;
    rank = count(part.operands);
    stem = site.region().arrays[statement.accesses[part.access].array].name;
  });
  return Node{.kind = kind,
              .name = stem + (holds ? "_held" : "_packed"),
              .statement = s,
              .expression = text,
              .loops = std::move(loops)};
}

} // namespace polyloom
