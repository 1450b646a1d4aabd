#include "extract/fusing.hpp"

#include "support/text.hpp"

#include <array>

namespace polyloom {
namespace {

bool isComplex(const Expr& expr) {
  return expr.type.kind == Type::Kind::Complex;
}

bool mayMultiplyComplex(const Expr& expr) {
  if (expr.kind == Expr::Kind::Call && expr.intrinsic == Intrinsic::None)
    return isComplex(expr) || std::ranges::any_of(expr.operands, isComplex);
  if (expr.op == Op::Power) return isComplex(expr);
  return isOneOf(expr.op, {Op::Multiply, Op::Divide}) &&
         std::ranges::all_of(expr.operands, isComplex);
}

bool isRealProduct(const Expr& expr) {
  if (expr.op == Op::Parentheses) return isRealProduct(expr.operands[0]);
  return expr.op == Op::Multiply && expr.type.kind == Type::Kind::Real;
}

bool subtractsFromProduct(const Expr& expr) {
  return expr.op == Op::Subtract && isRealProduct(expr.operands[0]);
}

bool addsToProduct(const Expr& expr) {
  return expr.op == Op::Add && std::ranges::any_of(expr.operands, isRealProduct);
}

/// Whether two stores go to members of one structure, or to neighbours in one array.
bool lieSideBySide(const Region& region, const Access& a, const Access& b) {
  const Array& first = region.arrays[a.array];
  const Array& second = region.arrays[b.array];
  if (a.array != b.array) {
    const std::size_t component = first.element.rfind('%');
    return component == std::string::npos
               ? !first.object.empty() && first.object == second.object
               : second.element.starts_with(first.element.substr(0, component + 1));
  }
  const auto x = affineSubscripts(region, a);
  const auto y = affineSubscripts(region, b);
  if (first.rank == 0 || &a == &b) return false;
  return !x || !y ||
         (std::equal(x->begin(), x->end() - 1, y->begin()) && x->back() + 1 == y->back());
}

bool storesSideBySide(const Region& region, const std::vector<const Statement*>& body) {
  std::vector<const Access*> stores;
  for (const Statement* statement : body)
    for (const Access& access : statement->accesses)
      if (access.writes() && region.arrays[access.array].type.kind == Type::Kind::Real)
        stores.push_back(&access);
  return std::ranges::any_of(stores, [&](const Access* a) {
    return std::ranges::any_of(stores,
                               [&](const Access* b) { return lieSideBySide(region, *a, *b); });
  });
}

const ir::Tree& bare(const ir::Tree& node) {
  return node.is(Op::Parentheses) ? bare(node[0]) : node;
}

/// Whether `a` subtracts from a product where `b`, which has the same form, adds to one.
bool alternate(const ir::Tree& a, const ir::Tree& b) {
  const auto isProduct = [](const ir::Tree& node) {
    return bare(node).is(Op::Multiply) && node.type.number.kind == Type::Kind::Real;
  };
  const ir::Tree& x = bare(a);
  const ir::Tree& y = bare(b);
  if (x.is(Op::Subtract) && y.is(Op::Add))
    return isProduct(x[0]) && std::ranges::any_of(std::array{0, 1}, [&](int k) {
             const bool isLeaf = bare(x[1]).op == Op::None || bare(y[1 - k]).op == Op::None;
             return isProduct(y[k]) && (isLeaf || bare(x[1]).op == bare(y[1 - k]).op);
           });
  if (x.kind != y.kind || x.op != y.op || x.isPlace() || x.operands.size() != y.operands.size())
    return false;
  return std::ranges::any_of(consecutive(0, count(x.operands)),
                             [&](int k) { return alternate(x[k], y[k]); });
}

/// Whether `second` may come right after `first` in memory, or both be scalars on their way there.
bool mayFollow(const ir::Tree& first, const ir::Tree& second) {
  if (first.kind != second.kind) return false;
  if (first.is(ir::Tree::Kind::Variable)) return first.variable != second.variable;
  if (!ir::isSameTree(first[0], second[0])) return false;
  if (first.is(ir::Tree::Kind::Member)) return first.member != second.member;
  const std::optional<Int>& x = first[1].value;
  const std::optional<Int>& y = second[1].value;
  return x && y ? *x + 1 == *y : !ir::isSameTree(first[1], second[1]);
}

} // namespace

const ir::Tree* mayBeFused(const ir::Tree& code) {
  using Kind = ir::Tree::Kind;
  const auto isComplex = [](const ir::Tree& node) {
    return node.type.number.kind == Type::Kind::Complex;
  };
  const auto storesPair = [](const ir::Tree& block) {
    const auto isStore = [](const ir::Tree& part) {
      return part.is(Op::Assign) && part[0].isPlace();
    };
    const auto anyPair = [&](const auto& test) {
      return std::ranges::any_of(block.operands, [&](const ir::Tree& a) {
        return isStore(a) && std::ranges::any_of(block.operands, [&](const ir::Tree& b) {
                 return isStore(b) && mayFollow(a[0], b[0]) && test(a, b);
               });
      });
    };
    return anyPair([](const auto& a, const auto& b) { return alternate(a[1], b[1]); }) &&
           anyPair([](const auto& a, const auto&) { return !a[0].is(Kind::Variable); });
  };
  return ir::findTree(code, [&](const ir::Tree& node) {
    if (node.is(Kind::Block)) return storesPair(node);
    if (node.callee != nullptr || node.op == Op::Power) return isComplex(node);
    return isOneOf(node.op, {Op::Multiply, Op::Divide}) &&
           std::ranges::all_of(node.operands, isComplex);
  });
}

const Statement* fusedByVectoriser(const Region& region) {
  for (const Statement& statement : region.statements) {
    if (anyExpr(statement.body, mayMultiplyComplex)) return &statement;
    if (!anyExpr(statement.body, subtractsFromProduct)) continue;
    std::vector<const Statement*> body;
    for (const Statement& other : region.statements)
      if (other.depth() == statement.depth() && commonDepth(other, statement) == other.depth())
        body.push_back(&other);
    const auto adds = [](const Statement* other) { return anyExpr(other->body, addsToProduct); };
    if (std::ranges::any_of(body, adds) && storesSideBySide(region, body)) return &statement;
  }
  return nullptr;
}

bool hasScalarMath(extract::Calls& calls, const ir::Tree& code) {
  using ir::Tree;
  const auto holdsMath = [](const Tree& node) {
    return findTree(node, [](const Tree& part) { return part.reason == Reason::VectorMath; }) !=
           nullptr;
  };
  bool isFound = holdsMath(code);
  forEachTree(code, [&](const Tree& call) {
    if (call.callee == nullptr) return;
    for (const ir::Procedure* callee : calls.effectsOf(call).procedures) {
      if (!holdsMath(callee->body)) continue;
      isFound = true;
      if (std::ranges::any_of(calls.effectsOf(call).procedures,
                              [](const ir::Procedure* x) { return loopDepth(x->body) > 0; }))
        throw Refusal{call.begin,
                      "gfortran may give the loops of " + shown(call.text) +
                          " calls of its vector library",
                      Reason::VectorMath};
    }
  });
  return isFound;
}

} // namespace polyloom
