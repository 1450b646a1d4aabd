// The intrinsic functions that take whole arrays, and array constructors.

#include "fortran/intrinsics.hpp"
#include "fortran/lower.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

struct Signature {
  ArrayFunction function;
  /// The names of the arguments in order, and how many of them must be given.
  std::vector<std::string> keywords;
  int required = 1;
};

const std::map<std::string, Signature>& signatures() {
  using enum ArrayFunction;
  static const std::vector<std::string> reducing = {"array", "dim", "mask"};
  static const std::vector<std::string> locating = {"array", "dim", "mask", "kind", "back"};
  static const std::map<std::string, Signature> all = {
      {"sum", {Sum, reducing}},
      {"product", {Product, reducing}},
      {"maxval", {Greatest, reducing}},
      {"minval", {Least, reducing}},
      {"maxloc", {PlaceOfGreatest, locating}},
      {"minloc", {PlaceOfLeast, locating}},
      {"count", {Count, {"mask", "dim", "kind"}}},
      {"any", {Any, {"mask", "dim"}}},
      {"all", {All, {"mask", "dim"}}},
      {"dot_product", {Sum, {"vector_a", "vector_b"}, 2}},
      {"transpose", {Transpose, {"matrix"}}},
      {"spread", {Spread, {"source", "dim", "ncopies"}, 3}},
      {"cshift", {Rotate, {"array", "shift", "dim"}, 2}},
      {"eoshift", {Shift, {"array", "shift", "boundary", "dim"}, 2}}};
  return all;
}

bool isTruth(const Tree& node) {
  return node.type.number.kind == Type::Kind::Bool;
}

class ArrayCallLowering {
public:
  ArrayCallLowering(ExpressionLowering& expressions, const Term& call)
      : expressions_(expressions), scope_(*expressions.scope), call_(call),
        signature_(signatures().at(call.text)) {
    std::size_t place = 0;
    for (const Term& argument : call.operands) {
      const std::vector<std::string>& names = signature_.keywords;
      // DIM may be left out before a MASK.
      if (place == 1 && argument.keyword.empty() && count(names) > 2 && names[2] == "mask" &&
          isTruth(expressions.value(argument)))
        ++place;
      const std::string& name =
          argument.keyword.empty() && place < names.size() ? names[place] : argument.keyword;
      require(contains(names, name) && arguments_.emplace(name, &argument).second);
      ++place;
    }
    for (int k = 0; k < signature_.required; ++k) require(has(signature_.keywords[k]));
  }

  Tree run() {
    node_ = {.kind = Kind::ArrayCall,
             .function = signature_.function,
             .text = call_.text,
             .begin = call_.offset,
             .operands = {argument(signature_.keywords[0])}};
    if (has("vector_b")) multiply();
    node_.type = {node_[0].type.number};
    const int rank = rankOf(node_[0]) + (node_.function == ArrayFunction::Spread ? 1 : 0);
    require(rank > 0 && (node_.function != ArrayFunction::Transpose || rank == 2));
    if (has("dim")) {
      node_.value = expressions_.constant(*arguments_.at("dim")) - 1;
      require(*node_.value >= 0 && *node_.value < rank);
    }
    isReduction(node_.function) ? finishReduction() : finishRearrangement();
    return std::move(node_);
  }

private:
  void require(bool isValid) const {
    if (!isValid) throw Fault{call_.offset, shown(call_.spelt) + " cannot take these arguments"};
  }

  [[nodiscard]] Refusal refusal(const std::string& detail) const {
    return {call_.offset, "a call of " + shown(call_.text) + " " + detail};
  }

  [[nodiscard]] bool has(const std::string& keyword) const { return arguments_.contains(keyword); }
  Tree argument(const std::string& keyword) { return expressions_.value(*arguments_.at(keyword)); }

  Tree scalar(const std::string& keyword) {
    Tree value = argument(keyword);
    if (rankOf(value) > 0) throw refusal("with an array as its " + shown(keyword));
    return value;
  }

  /// `dot_product(a, b)` is `sum(conjg(a) * b)`, or `any(a .and. b)`.
  void multiply() {
    Tree a = node_[0];
    Tree b = argument("vector_b");
    require(rankOf(a) == 1 && rankOf(b) == 1 && isTruth(a) == isTruth(b));
    if (a.type.number.kind == Type::Kind::Complex) {
      if (meaningOf(scope_, "conjg").entity != nullptr) throw refusal("where 'conjg' is hidden");
      a = treeOf(Kind::Call, Op::None, {a.type.number}, a);
      a.text = "conjg";
      a.intrinsic = intrinsicNamed(Language::Fortran, a.text);
      a.origin = &scope_;
    }
    const Type common = promoted(a.type.number, b.type.number);
    const auto factor = [&common](Tree value) {
      return Builder{Language::Fortran}.sealed(convertedTree(std::move(value), common, Op::None));
    };
    if (isTruth(a)) node_.function = ArrayFunction::Any;
    node_.operands = {treeOf(Kind::Binary, isTruth(a) ? Op::And : Op::Multiply, {common}, factor(a),
                             factor(std::move(b)))};
  }

  void finishReduction() {
    using enum ArrayFunction;
    const ArrayFunction function = node_.function;
    const Type type = node_.type.number;
    const bool takesTruth = function == Count || function == Any || function == All;
    const bool compares = !takesTruth && function != Sum && function != Product;
    require(isTruth(node_[0]) == takesTruth && (!compares || type.kind != Type::Kind::Complex));
    if (has("back")) throw refusal("with 'back'");
    if (compares && type.bytes > 8) throw refusal("on " + type.spelling);
    if (!takesTruth && has("mask")) {
      node_.operands.push_back(argument("mask"));
      require(isTruth(node_[1]) && (rankOf(node_[1]) == 0 || rankOf(node_[1]) == rankOf(node_[0])));
    }
    if (contains(signature_.keywords, std::string("kind")))
      node_.type = {has("kind")
                        ? typeOfKind(Type::Kind::Signed,
                                     expressions_.constant(*arguments_.at("kind")), call_.offset)
                        : defaultType(Type::Kind::Signed, scope_.library->options.kinds)};
    if (!type.isFloating()) return;
    if (!scope_.library->dialect.reducesInOrder)
      throw Refusal{call_.offset,
                    "this compiler's " + shown(call_.text) + " has bits that depend on its options",
                    Reason::Construct};
    // With optimisation, gfortran adds the items of a constructor without starting from 0.
    const auto isList = [](const Tree& part) { return part.function == Construct; };
    if (!has("vector_b") && findTree(node_[0], isList) != nullptr)
      throw refusal("on an array constructor");
  }

  void finishRearrangement() {
    if (node_.function == ArrayFunction::Transpose) return;
    node_.operands.push_back(scalar(has("ncopies") ? "ncopies" : "shift"));
    require(node_[1].type.isInteger());
    if (node_.function != ArrayFunction::Shift) return;
    node_.operands.push_back(has("boundary")  ? scalar("boundary")
                             : isTruth(node_) ? Builder{Language::Fortran}.falsehood()
                                              : literalTree(0, defaultType(Type::Kind::Signed)));
    require(isTruth(node_[2]) == isTruth(node_));
  }

  ExpressionLowering& expressions_;
  const Scope& scope_;
  const Term& call_;
  const Signature& signature_;
  std::map<std::string, const Term*> arguments_;
  Tree node_;
};

} // namespace

bool isArrayIntrinsic(const std::string& name) {
  return signatures().contains(name);
}

Tree ExpressionLowering::arrayCall(const Term& call) {
  // It lowers some arguments twice, which must not add statements.
  std::vector<Tree>* const statements = std::exchange(before, nullptr);
  Tree node = ArrayCallLowering(*this, call).run();
  before = statements;
  return node;
}

/// The compiler chooses between loops of its own and its library by the form of the statement and
/// by the strides of the arguments. Neither may change, so nothing may stand for an argument.
Tree ExpressionLowering::matrixProduct(const Term& call) {
  const auto isStandIn = [this](const Term& part) {
    const Entity* entity = meaningOf(*scope, part.text).entity;
    return !part.keyword.empty() || (entity != nullptr && entity->role == Entity::Role::Associate);
  };
  if (scope->library->options.callsBlas)
    throw Refusal{call.offset, "a call of 'matmul', which -fexternal-blas hands to a library"};
  if (anyTerm(call, isStandIn) || scope->unit != &front_.unit)
    throw Refusal{call.offset,
                  "a call of 'matmul' with keywords or ASSOCIATE names, or in a callee"};
  Tree node{.kind = Kind::Call,
            .intrinsic = Intrinsic::Other,
            .text = call.text,
            .begin = call.offset,
            .origin = scope};
  for (const Term& argument : call.operands) node.operands.push_back(value(argument));
  const auto isOperand = [](const Tree& x) { return rankOf(x) == 1 || rankOf(x) == 2; };
  if (count(node.operands) != 2 || !std::ranges::all_of(node.operands, isOperand) ||
      rankOf(node[0]) + rankOf(node[1]) == 2 || isTruth(node[0]) != isTruth(node[1]))
    throw Fault{call.offset, shown(call.spelt) + " cannot take these arguments"};
  node.type = {promoted(node[0].type.number, node[1].type.number)};
  node.value = rankOf(node[0]) + rankOf(node[1]) - 2;
  return node;
}

Tree ExpressionLowering::constructor(const Term& term) {
  constexpr int mostItems = 16;
  if (count(term.operands) > mostItems)
    throw Refusal{term.offset, "an array constructor of more than " + counted(mostItems, "item")};
  Tree node{.kind = Kind::ArrayCall,
            .function = ArrayFunction::Construct,
            .text = "[]",
            .begin = term.offset};
  for (const Term& item : term.operands) {
    const Tree& part = node.operands.emplace_back(value(item));
    if (rankOf(part) > 0) throw Refusal{item.offset, "an array constructor that joins arrays"};
    if (!part.type.number.isLike(node[0].type.number))
      throw Fault{item.offset, "the items of an array constructor must have one type"};
  }
  node.type = {node[0].type.number};
  return node;
}

} // namespace polyloom::fortran
