#include "extract/temporaries.hpp"

namespace polyloom {
namespace {

/// How many nodes the copies of a value may have together.
constexpr int mostCopiedNodes = 120;

int nodesIn(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  int found = 0;
  forEachExpr(expr, [&](const Expr& part) { found += test(part) ? 1 : 0; });
  return found;
}

bool onlyComputes(const Expr& expr) {
  return !anyExpr(expr, [](const Expr& part) { return part.kind >= Expr::Kind::Assign; });
}

/// Whether `body` makes at most one store, after all its reads.
bool storesLast(const Expr& body) {
  if (body.kind == Expr::Kind::Assign) return std::ranges::all_of(body.operands, onlyComputes);
  return body.kind == Expr::Kind::If && onlyComputes(body.operands[0]) &&
         storesLast(body.operands[1]) && storesLast(body.operands.back());
}

/// The access of `update` to the temporary that `definition` sets, if the value can take its place.
std::optional<int> replaceableUse(const Region& region, const Statement& definition,
                                  const Statement& update) {
  const Expr& body = definition.body;
  if (body.kind != Expr::Kind::Assign || body.op != Op::Assign || !storesLast(body) ||
      !storesLast(update.body) || update.depth() == 0 || definition.depth() != update.depth() ||
      commonDepth(definition, update) != update.depth() ||
      definition.domain.pieces() != update.domain.pieces())
    return std::nullopt;
  const Access& store = definition.accesses[body.operands[0].access];
  const Array& temporary = region.arrays[store.array];
  const auto isUpdate = [](const Access& access) { return access.reads && access.writes(); };
  const auto isCall = [&region](const Access& access) { return region.isOfUnknownCall(access); };
  const auto use = std::ranges::find(update.accesses, store.array, &Access::array);
  if (temporary.reach != Array::Reach::Local || temporary.rank > 0 || store.reads ||
      use == update.accesses.end() || use->writes() || !use->isCertain ||
      std::ranges::none_of(update.accesses, isUpdate) ||
      std::ranges::any_of(update.accesses, isCall) ||
      std::ranges::any_of(definition.accesses, isCall))
    return std::nullopt;
  for (const Statement& other : region.statements)
    if (&other != &definition && &other != &update &&
        std::ranges::count(other.accesses, store.array, &Access::array) > 0)
      return std::nullopt;
  const int number = static_cast<int>(use - update.accesses.begin());
  const int copies = nodesIn(update.body, [number](const Expr& x) { return x.access == number; });
  const Expr& value = body.operands[1];
  const bool calls = anyExpr(value, [](const Expr& x) { return x.kind == Expr::Kind::Call; });
  if ((calls && copies > 1) || value.kind == Expr::Kind::Index ||
      copies * nodesIn(value, [](const Expr&) { return true; }) > mostCopiedNodes)
    return std::nullopt;
  return number;
}

/// Renumbers the accesses of `expr`, and puts `value` in place of those that have no new number.
void replaceAccesses(Expr& expr, const std::vector<int>& numbers, const Expr& value = {}) {
  for (Expr& operand : expr.operands) replaceAccesses(operand, numbers, value);
  if (expr.kind != Expr::Kind::Element) return;
  expr.access = numbers[expr.access];
  if (expr.access < 0) expr = value;
}

void substitute(const Region& region, const Statement& definition, Statement& update, int use) {
  const int temporary = update.accesses[use].array;
  std::vector<int> own = consecutive(0, count(update.accesses) - 1);
  own.insert(own.begin() + use, -1);
  update.accesses.erase(update.accesses.begin() + use);
  std::vector<int> moved;
  for (const Access& access : definition.accesses) {
    if (access.array == temporary) {
      moved.push_back(-1);
      continue;
    }
    auto same = std::ranges::find_if(update.accesses, [&](const Access& other) {
      return other.array == access.array && other.relation.pieces() == access.relation.pieces() &&
             affineSubscripts(region, access);
    });
    if (same == update.accesses.end()) same = update.accesses.insert(same, access);
    same->reads = true;
    same->isReadInCall = same->isReadInCall || access.isReadInCall;
    same->isCertain = same->isCertain || access.isCertain;
    moved.push_back(static_cast<int>(same - update.accesses.begin()));
  }
  Expr value = definition.body.operands[1];
  replaceAccesses(value, moved);
  // No assignment implies the conversion any more.
  if (value.kind == Expr::Kind::Convert) value.op = Op::Cast;
  const Type& type = region.arrays[temporary].type;
  if (value.type != type) value = castExpr(type, value);
  replaceAccesses(update.body, own, value);
}

} // namespace

void substituteTemporaries(Region& region) {
  std::vector<Statement>& statements = region.statements;
  for (int k = count(statements) - 2; k >= 0; --k) {
    const std::optional<int> use = replaceableUse(region, statements[k], statements[k + 1]);
    if (!use) continue;
    const int temporary = statements[k + 1].accesses[*use].array;
    substitute(region, statements[k], statements[k + 1], *use);
    statements.erase(statements.begin() + k);
    eraseArray(region, temporary);
  }
}

void eraseArray(Region& region, int array) {
  region.arrays.erase(region.arrays.begin() + array);
  for (Statement& statement : region.statements)
    for (Access& access : statement.accesses) access.array -= access.array > array ? 1 : 0;
}

void composeIndices(Expr& expr, const std::vector<Affine>& values) {
  expr.index = expr.index.composed(values);
  for (Expr& operand : expr.operands) composeIndices(operand, values);
}

} // namespace polyloom
