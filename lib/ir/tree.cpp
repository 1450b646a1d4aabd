#include "ir/tree.hpp"

#include "support/ranges.hpp"

namespace polyloom::ir {

using Kind = Tree::Kind;

bool DataType::isPointer() const {
  return shape != nullptr && shape->kind == Shape::Kind::Pointer;
}

bool DataType::isArray() const {
  return shape != nullptr && shape->kind == Shape::Kind::Array;
}

bool DataType::isRecord() const {
  return shape != nullptr && shape->kind == Shape::Kind::Record;
}

const DataType& DataType::target() const {
  return shape->target;
}

int DataType::rank() const {
  return isArray() ? target().rank() + 1 : 0;
}

const DataType& DataType::scalar() const {
  return isArray() ? target().scalar() : *this;
}

bool DataType::isSameAs(const DataType& other) const {
  if (isPointer() && other.isPointer()) return target().isSameAs(other.target());
  return number == other.number && shape == other.shape;
}

bool Tree::isArrayPlace() const {
  return isPlace() && (variable != nullptr ? variable->type : type).isArray();
}

bool Tree::isHead(int k) const {
  if (kind == Kind::DoWhile) return k == 1;
  if (isLoop() || isLabel()) return k + 1 < count(operands);
  return kind == Kind::Declare ||
         (k == 0 && (kind == Kind::If || kind == Kind::Where || kind == Kind::Switch));
}

bool Tree::hasElse() const {
  const auto acts = [](const Tree& part) { return !part.is(Kind::Block) && !part.is(Kind::Empty); };
  return count(operands) > 2 && findTree(operands[2], acts) != nullptr;
}

std::string Variable::text(const std::string& record) const {
  const std::string& pattern = detour.empty() ? spelling : detour;
  if (pattern.empty()) return record.empty() ? name : record + "." + name;
  std::string text;
  for (const char letter : pattern)
    text += letter == '$' && !record.empty() ? record : std::string(1, letter);
  return text;
}

bool Procedure::owns(const Variable* variable) const {
  return variable != nullptr && variable->isAutomatic && contains(variables, variable);
}

void link(Tree& node, const Tree* parent) {
  node.original = &node;
  node.parent = parent;
  for (Tree& operand : node.operands) link(operand, &node);
}

void forEachTree(const Tree& node, const std::function<void(const Tree&)>& visit) {
  visit(node);
  for (const Tree& operand : node.operands) forEachTree(operand, visit);
}

void changeEachTree(Tree& node, const std::function<void(Tree&)>& change) {
  for (Tree& operand : node.operands) changeEachTree(operand, change);
  change(node);
}

const Tree* findTree(const Tree& node, const std::function<bool(const Tree&)>& test) {
  if (test(node)) return &node;
  for (const Tree& operand : node.operands)
    if (const Tree* found = findTree(operand, test)) return found;
  return nullptr;
}

bool holds(const Tree& node, Kind kind) {
  return findTree(node, [kind](const Tree& part) { return part.is(kind); }) != nullptr;
}

bool holdsDirective(const Tree& node) {
  return findTree(node, [](const Tree& part) { return part.directive != nullptr; }) != nullptr;
}

bool mentions(const Tree& node, const Variable* variable) {
  return findTree(node, [=](const Tree& part) { return part.variable == variable; }) != nullptr;
}

bool isSameTree(const Tree& a, const Tree& b) {
  return a.kind == b.kind && a.op == b.op && a.variable == b.variable && a.member == b.member &&
         (a.variable != nullptr || a.text == b.text) && a.value == b.value &&
         a.type.number == b.type.number && std::ranges::equal(a.operands, b.operands, isSameTree);
}

int sizeOf(const Tree& node) {
  int size = 1;
  for (const Tree& operand : node.operands) size += sizeOf(operand);
  return size;
}

bool callsUsers(const Tree& node) {
  return findTree(node, [](const Tree& part) { return part.callee != nullptr; }) != nullptr;
}

bool mayHaveEffects(const Tree& node) {
  return holds(node, Kind::Assign) || callsUsers(node);
}

const Tree* targetOf(const Tree& node) {
  const bool sets = node.is(Kind::Assign) || (node.is(Kind::Reference) && !node.type.isConst) ||
                    node.is(Kind::Count);
  return sets && node[0].isPlace() ? node.operands.data() : nullptr;
}

std::vector<const Variable*> variablesWrittenIn(const Tree& node) {
  std::vector<const Variable*> written;
  forEachTree(node, [&written](const Tree& part) {
    if (part.is(Kind::Declare)) addOnce(written, part.variable);
    const Tree* target = targetOf(part);
    if (const Variable* owner = target != nullptr ? ownerOf(*target) : nullptr)
      addOnce(written, owner);
  });
  return written;
}

const Tree& baseOf(const Tree& node) {
  const Tree* base = node.operands.data();
  while (base->is(Op::Add) || base->is(Op::Subtract)) base = base->operands.data();
  return *base;
}

const Variable* ownerOf(const Tree& node) {
  if (node.is(Kind::Member)) return ownerOf(node[0]);
  if (!node.is(Kind::Element)) return node.variable;
  return baseOf(node).isArrayPlace() ? ownerOf(baseOf(node)) : nullptr;
}

const Tree& unconverted(const Tree& node) {
  return node.is(Kind::Convert) && node.op != Op::Cast ? unconverted(node[0]) : node;
}

std::vector<const Tree*> commaParts(const Tree& node) {
  if (node.is(Kind::Empty)) return {};
  if (!node.is(Op::Comma) && !node.is(Kind::Declarations)) return {&node};
  std::vector<const Tree*> parts;
  for (const Tree& operand : node.operands) append(parts, commaParts(operand));
  return parts;
}

static int rankOfResult(const Tree& call) {
  using enum ArrayFunction;
  if (call.function == Construct) return 1;
  if (!isReduction(call.function)) return rankOf(call[0]) + (call.function == Spread ? 1 : 0);
  if (call.value) return rankOf(call[0]) - 1;
  return call.function == PlaceOfGreatest || call.function == PlaceOfLeast ? 1 : 0;
}

int rankOf(const Tree& node) {
  if (node.is(Kind::Range)) return 1;
  if (node.is(Kind::Element)) return rankOf(node[0]) + rankOf(node[1]);
  if (node.returnsArray()) return static_cast<int>(node.value->small());
  if (node.is(Kind::ArrayCall)) return rankOfResult(node);
  int rank = 0;
  if (node.isExpression() && !node.isInquiry() && !node.is(Kind::Reference))
    for (const Tree& operand : node.operands) rank = std::max(rank, rankOf(operand));
  return rank;
}

const Tree& wholeArrayOf(const Tree& node) {
  return node.is(Kind::Element) ? wholeArrayOf(node[0]) : node;
}

std::vector<Tree> subscriptsOf(const Tree& node) {
  std::vector<Tree> subscripts;
  for (const Tree* part = &node; part->is(Kind::Element); part = part->operands.data())
    subscripts.push_back((*part)[1]);
  return subscripts;
}

const Shape& dimensionOf(const Tree& array, int dimension) {
  const DataType* type = &array.type;
  while (type->rank() > dimension + 1) type = &type->target();
  return *type->shape;
}

int loopDepth(const Tree& node) {
  int depth = node.is(Kind::Assign) || node.is(Kind::Where) ? rankOf(node[0]) : 0;
  if (node.is(Kind::ArrayCall)) depth = std::max(rankOf(node), rankOf(node[0]));
  for (const Tree& part : node.operands) depth = std::max(depth, loopDepth(part));
  return depth + static_cast<int>(node.is(Kind::For) || node.is(Kind::Count));
}

const Tree* jumpOutOf(const Tree& statement, Kind kind) {
  if (statement.is(kind)) return &statement;
  if (statement.isLoop() || (statement.is(Kind::Switch) && kind == Kind::Break)) return nullptr;
  for (const Tree& part : statement.operands)
    if (const Tree* jump = jumpOutOf(part, kind)) return jump;
  return nullptr;
}

bool jumpsOut(const Tree& statement) {
  return jumpOutOf(statement, Kind::Break) != nullptr ||
         jumpOutOf(statement, Kind::Continue) != nullptr;
}

} // namespace polyloom::ir
