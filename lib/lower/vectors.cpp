#include "lower/passes.hpp"
#include "model/cost.hpp"
#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

bool isWorthUnrolling(std::int64_t times) {
  return times > 1 && times <= cost::longestUnrolled;
}

int widestElement(const Code& code) {
  int bytes = 1;
  forEachExpr(code.action.body, [&bytes](const Expr& expr) {
    if (expr.kind == Expr::Kind::Element) bytes = std::max(bytes, expr.type.bytes);
  });
  for (const Code& child : code.children) bytes = std::max(bytes, widestElement(child));
  return bytes;
}

bool callsRoundedFunction(const Code& code) {
  return anyCode(code, [&](const Code& part) {
    return anyExpr(part.action.body, mayRoundOtherwiseInVectors);
  });
}

/// Signed and unsigned integers share vectors, since only operators that ignore the sign use them.
bool sharesVectors(const Type& a, const Type& b) {
  return a.bytes == b.bytes && (a.isInteger() ? b.isInteger() : a.kind == b.kind);
}

bool hasVectorForm(Op op, const Type& type) {
  return isOneOf(op, {Op::Add, Op::Subtract, Op::Multiply, Op::Negate, Op::Plus}) ||
         (type.isInteger() ? isOneOf(op, {Op::BitAnd, Op::BitOr, Op::BitXor}) : op == Op::Divide);
}

/// The first element outside the scalars that `body` stores, or null.
const Code* firstStoreIn(const Code& body) {
  if (body.kind == Code::Kind::Statement)
    return body.action.body.operands[0].operands.empty() ? nullptr : &body;
  for (const Code& child : body.children)
    if (const Code* store = firstStoreIn(child)) return store;
  return nullptr;
}

/// Whether `body` reads no array that it writes. It is assignments alone.
bool isRepeatable(const Code& body) {
  std::vector<int> written;
  std::vector<int> read;
  anyCode(body, [&](const Code& part) {
    if (part.kind != Code::Kind::Statement) return false;
    const Expr& store = part.action.body;
    if (!store.operands[0].operands.empty()) written.push_back(store.operands[0].access);
    forEachExpr(store.op == Op::Assign ? store.operands[1] : store, [&](const Expr& expr) {
      if (expr.kind == Expr::Kind::Element) read.push_back(expr.access);
    });
    return false;
  });
  return !written.empty() && std::ranges::find_first_of(written, read) == written.end();
}

/// A jammed loop needs no second body for rows that are shorter than a vector. It leaves those to
/// the loop over its remaining iterations.
///
///     for i step 4                         for i step 4, if the rows are long
///       if the rows are long: vectors  =>    vectors
///       else: four rows as scalars         for the other i: one row
///     for the other i: one row
void leaveShortRows(Code& jammed, int firstOfRow) {
  Code* first = jammed.children.data();
  while (first->kind == Code::Kind::Block && first->children.size() == 1 &&
         first->buffers.empty() && first->note.empty())
    first = first->children.data();
  if (first->variable != firstOfRow || first->children[0].children[0].kind != Code::Kind::If ||
      uses(jammed.children[1], firstOfRow) || uses(first->lower, jammed.variable) ||
      uses(first->children[0].upper, jammed.variable))
    return;
  Code names = std::move(*first);
  Code& choice = names.children[0].children[0];
  jammed.condition = std::move(choice.condition);
  jammed.children[0] = std::move(choice.children[0]);
  choice = std::move(jammed);
  jammed = std::move(names);
}

class Vectoriser {
public:
  Vectoriser(Kernel& kernel, const Region& region, const Plan& plan, Language language)
      : kernel_(kernel), region_(region), plan_(plan), language_(language),
        free_(firstFreeVariable(kernel.code)) {}

  void rewrite(Code& code) {
    for (Code& child : code.children) rewrite(child);
    if (code.kind != Code::Kind::Loop) return;
    if (code.children.size() > 1 && language_ == Language::C) return leaveShortRows(code, free_);
    LoopTraits& loop = code.loop;
    const std::int64_t length = code.fixedLength();
    if (loop.mode == Node::Mode::Unrolled) loop.isUnrolled = isWorthUnrolling(length);
    if (loop.mode != Node::Mode::Vector) return;
    if (language_ == Language::Fortran && (!plan_.reassociate || region_.hasScalarMath) &&
        callsRoundedFunction(code)) {
      loop.mode = Node::Mode::Serial;
      return;
    }
    if (language_ == Language::C && code.step == 1 && (length > 0 || loop.isHot) && inVectors(code))
      return;
    const int lanes = plan_.vectorBytes / widestElement(code);
    loop.isSimd = true;
    loop.lanes = lanes > 1 && (length == 0 || length >= lanes) ? lanes : 0;
    if (language_ == Language::Fortran && loop.isHot && loop.lanes > 0 && length == 0 &&
        code.step == 1 && loop.reductions.empty() &&
        !anyCode(code.children[0], [](const Code& part) { return part.variable >= 0; }))
      oneVectorAtATime(code);
  }

private:
  void oneVectorAtATime(Code& code) const {
    Code lanes{.kind = Code::Kind::Loop,
               .variable = free_,
               .loop = std::exchange(code.loop, {code.loop.name}),
               .lower = {{constant(0)}},
               .children = code.children};
    lanes.loop.name = "lane";
    lanes.upper = {{constant(lanes.loop.lanes - 1)}};
    substitute(lanes.children[0], code.variable,
               Affine::variable(code.variable) + Affine::variable(free_));
    code.step = lanes.loop.lanes;
    code.children.insert(code.children.begin(), std::move(lanes));
  }

  /// False, with nothing changed, if the loop's body does not fit.
  bool inVectors(Code& code) {
    const Code* first = code.children.data();
    while (first->kind == Code::Kind::Block) first = first->children.data();
    if (!isSimpleStore(first->action.body)) return false;
    type_ = first->action.body.operands[0].type;
    const bool isPlain =
        type_.isInteger() || type_.spelling == "float" || type_.spelling == "double";
    if (!isPlain || (type_.bytes != 4 && type_.bytes != 8)) return false;
    const int lanes = plan_.vectorBytes / type_.bytes;
    const std::int64_t length = code.fixedLength();
    const std::size_t buffers = kernel_.buffers.size();
    Code body = code.children[0];
    if (lanes < 2 || length % lanes != 0 || !widen(body, code.variable, lanes) ||
        (length == 0 && !isRepeatable(body))) {
      kernel_.buffers.resize(buffers);
      return false;
    }
    code.loop.lanes = lanes;
    if (length == 0) {
      code = covered(std::move(code), std::move(body));
      return true;
    }
    code.step = lanes;
    code.loop.isUnrolled = length == lanes || isWorthUnrolling(length / lanes);
    code.children = {std::move(body)};
    return true;
  }

  Code covered(Code loop, Code body) {
    const Quasi first = Affine::variable(free_);
    const Quasi last = Affine::variable(free_ + 1);
    const Quasi lastStart = last - (loop.loop.lanes - 1);
    const Action& store = firstStoreIn(body)->action;
    Code cover{.kind = Code::Kind::Cover,
               .note = "whole vectors, of which the first and the last overlap their neighbours",
               .variable = loop.variable,
               .loop = loop.loop,
               .lower = {{first}},
               .upper = {{lastStart}},
               .action = {store.body.operands[0], store.indices},
               .children = {body}};
    slideWindows(cover, kernel_);

    const std::string name = loop.loop.name;
    Limit lower = std::exchange(loop.lower, {{first}});
    // The second bound tells compilers that vectors are of no use here.
    Limit upper = std::exchange(loop.upper, {{last, first + (loop.loop.lanes - 2)}});
    loop.loop = {name};
    Code choice{.kind = Code::Kind::If, .condition = {{{lastStart - first}}}};
    choice.children = {std::move(cover), std::move(loop)};
    return withValue(free_, name + "_first", std::move(lower), 1,
                     withValue(free_ + 1, name + "_last", std::move(upper), -1, std::move(choice)));
  }

  /// Gives the actions and scalars of `code` their lanes. False unless it is straight arithmetic
  /// in one type, on elements that are adjacent or the same in consecutive iterations.
  bool widen(Code& code, int variable, int lanes) {
    if (code.kind == Code::Kind::Statement) {
      Action& action = code.action;
      action.lanes = lanes;
      action.laneVariable = variable;
      if (!isSimpleStore(action.body)) return false;
      const std::vector<Expr>& sides = action.body.operands;
      return (action.body.op == Op::Assign ? kernel_.isVector(sides[1], action)
                                           : hasVectorForm(action.body.op, type_)) &&
             kernel_.isVector(sides[0], action) && fits(sides[0], action) && fits(sides[1], action);
    }
    for (int k = 0; k < count(code.buffers); ++k) {
      Buffer vector = kernel_.buffers[code.buffers[k]];
      if (!vector.extents.empty()) return false;
      vector.lanes = lanes;
      vector.isFilled = true;
      kernel_.redeclare(code, k, std::move(vector));
    }
    return code.kind == Code::Kind::Block && std::ranges::all_of(code.children, [&](Code& child) {
             return widen(child, variable, lanes);
           });
  }

  [[nodiscard]] bool fits(const Expr& expr, const Action& action) const {
    const std::vector<Expr>& parts = expr.operands;
    const auto isVector = [&](const Expr& part) { return kernel_.isVector(part, action); };
    if (!sharesVectors(expr.type, type_)) return false;
    if (!isVector(expr))
      return !anyExpr(expr, [](const Expr& part) { return part.kind >= Expr::Kind::Call; });
    if (expr.kind == Expr::Kind::Element) {
      if (parts.empty()) return true;
      const int lane = action.laneVariable;
      return (expr.access >= kernel_.arrays || isDense(region_.arrays[expr.access])) &&
             std::none_of(parts.begin(), parts.end() - 1, isVector) &&
             parts.back().kind == Expr::Kind::Index &&
             !(action.indices[parts.back().access] - Affine::variable(lane)).uses(lane);
    }
    const bool isOperator = expr.kind == Expr::Kind::Binary || expr.kind == Expr::Kind::Unary;
    const bool isRoot = expr.intrinsic == Intrinsic::SquareRoot && !type_.isInteger();
    return (expr.kind == Expr::Kind::Convert || isRoot ||
            (isOperator && hasVectorForm(expr.op, type_))) &&
           std::ranges::all_of(parts, [&](const Expr& part) { return fits(part, action); });
  }

  Kernel& kernel_;
  const Region& region_;
  const Plan& plan_;
  Language language_;
  /// The first of two variables that no loop uses.
  int free_;
  /// Of the lanes of the loop at hand.
  Type type_;
};

} // namespace

void chooseVectors(Kernel& kernel, const Region& region, const Plan& plan, Language language) {
  Vectoriser(kernel, region, plan, language).rewrite(kernel.code);
}

} // namespace polyloom
