#include "clang/cxx_accessors.hpp"

#include "clang/cxx_checks.hpp"
#include "clang/cxx_names.hpp"
#include "clang/cxx_values.hpp"
#include "clang/escapes.hpp"

namespace polyloom::c {
namespace {

/// Whether `node` is a use of `parameter`, or of what it refers to.
bool standsFor(const Tree& node, const Variable* parameter) {
  return parameter->isBound ? node.is(Kind::Element) && node[0].variable == parameter &&
                                  node[1].is(Kind::Literal) && node[1].value == Int(0)
                            : node.variable == parameter;
}

/// False if the address of a parameter is used.
bool substitute(Tree& node, const Procedure& function, const CxxCall& call) {
  for (int k = 0; k < count(function.parameters); ++k) {
    const Variable* parameter = function.parameters[k];
    if (!standsFor(node, parameter)) {
      if (node.variable == parameter) return false;
      continue;
    }
    const bool isCopy = !parameter->isBound || isTemporary(node);
    node = castTo(node.type, call.operands[k]);
    if (isCopy) node = asTemporary(std::move(node));
    return true;
  }
  for (Tree& operand : node.operands)
    if (!substitute(operand, function, call)) return false;
  if (node.is(Kind::Element) && node[0].is(Op::AddressOf) && node[1].is(Kind::Literal) &&
      node[1].value == Int(0))
    node = followed(std::move(node.operands[0]));
  if (node.is(Kind::Member) && node[0].is(Kind::List))
    node = memberOf(std::move(node.operands[0]), node.member);
  return !node.is(Op::AddressOf) || (node[0].isPlace() && !isTemporary(node[0]));
}

/// False unless `statement` is a check, the declaration of an integer, or the last `return`.
bool addStatement(const Tree& statement, Formula& formula,
                  std::map<const Variable*, Tree>& constants) {
  const auto resolved = [&constants](Tree node) {
    changeEachTree(node, [&](Tree& part) {
      if (const auto known = constants.find(part.variable); known != constants.end())
        part = known->second;
    });
    return node;
  };
  if (statement.is(Kind::Block) || statement.is(Kind::Declarations))
    return std::ranges::all_of(statement.operands,
                               [&](const Tree& x) { return addStatement(x, formula, constants); });
  // This is what NDEBUG leaves of an `assert`.
  if (statement.is(Op::Cast) && statement.type.isVoid() && statement[0].is(Kind::Literal))
    return true;
  if (formula.value.isExpression()) return false;
  if (const std::optional<Tree> fails = failureOf(statement)) {
    formula.failures.push_back(resolved(*fails));
    return true;
  }
  if (statement.operands.empty() || !isRepeatable(statement[0])) return false;
  const Tree value = resolved(statement[0]);
  if (statement.is(Kind::Return)) return isRepeatable(formula.value = value);
  if (!statement.is(Kind::Declare) || !statement.type.isInteger() || statement.type.isVolatile ||
      callsUsers(value) || statement.variable->isAliased || !statement.variable->isAutomatic)
    return false;
  constants[statement.variable] = asTemporary(castTo(statement.type, value));
  return true;
}

/// How an address moves with one argument: not at all, by one element, or by some fixed distance.
enum class Slope : std::uint8_t { None, Unit, Other };

/// Reads the expression that a member function returns.
class Accessor {
public:
  Accessor(const Source& source, const Procedure& function)
      : slopes(function.parameters.size()), source_(&source), function_(&function) {}

  /// Whether it reads only the object itself, and cannot trap.
  bool isState(const Tree& node) {
    if (node.is(Kind::Literal) || node.is(Kind::Named)) return true;
    if (node.isPlace()) {
      readsMembers = readsMembers || !node.is(Kind::Member) || !node.member->type.isConst;
      readsReals = readsReals || node.type.number.isFloating();
      return isInObject(node);
    }
    const bool divides = isDivision(node.op) && !node[1].is(Kind::Literal);
    return (node.is(Kind::Unary) || node.is(Kind::Binary) || node.is(Kind::Convert)) && !divides &&
           !node.type.number.isFloating() &&
           std::ranges::all_of(node.operands, [this](const Tree& x) { return isState(x); });
  }

  /// Whether the address of `place` is linear in the arguments. `scale` is Unit if a step to the
  /// next such place is a step to the next of the elements that the function returns.
  bool addPlace(const Tree& place, Slope scale) {
    if (isInObject(place)) return true;
    if (place.is(Kind::Member)) return place.type.isArray() && addPlace(place[0], Slope::Other);
    return place.is(Kind::Element) && addPointer(place[0], scale) && addInteger(place[1], scale);
  }

  bool addPointer(const Tree& node, Slope scale) {
    if (node.is(Op::AddressOf)) return addPlace(node[0], scale);
    if (node.isArrayPlace()) return addPlace(node, Slope::Other);
    if (node.is(Op::Add)) return addPointer(node[0], scale) && addInteger(node[1], scale);
    return node.type.isPointer() && node.isPlace() && isState(node);
  }

  /// By the number of the parameter. The first is the object.
  std::vector<Slope> slopes;
  bool readsMembers = false;
  bool readsReals = false;

private:
  [[nodiscard]] bool isInObject(const Tree& place) const {
    if (place.is(Kind::Member)) return isInObject(place[0]);
    return standsFor(place, function_->parameters[0]) ||
           (place.is(Kind::Element) && place[0].isArrayPlace() && isInObject(place[0]) &&
            unconverted(place[1]).is(Kind::Literal));
  }

  bool addInteger(const Tree& node, Slope scale) {
    for (int k = 1; k < count(slopes); ++k)
      if (standsFor(node, function_->parameters[k])) {
        slopes[k] = slopes[k] == Slope::None ? scale : Slope::Other;
        return node.type.isInteger();
      }
    if (isState(node)) return true;
    const Type& type = node.type.number;
    // Addresses wrap around only as 64-bit integers do.
    if (!type.isInteger() ||
        (type.bytes < 8 && (type.kind == Type::Kind::Unsigned || source_->dialect.definesOverflow)))
      return false;
    if (node.is(Kind::Convert))
      return (node[0].type.number.bytes < type.bytes || type.bytes == 8 ||
              node[0].type.number.isLike(type)) &&
             addInteger(node[0], scale);
    if (node.is(Op::Add) || node.is(Op::Subtract))
      return addInteger(node[0], scale) &&
             addInteger(node[1], node.is(Op::Add) ? scale : Slope::Other);
    if (!node.is(Op::Multiply)) return false;
    return isState(node[0]) ? addInteger(node[1], Slope::Other)
                            : isState(node[1]) && addInteger(node[0], Slope::Other);
  }

  const Source* source_;
  const Procedure* function_;
};

/// The parameters and the body of a member function.
std::string wordsOf(const Unit& unit, CXCursor function) {
  std::string words;
  for (const CXCursor& part : childrenOf(clang_getCursorDefinition(function)))
    if (part.kind == CXCursor_ParmDecl || part.kind == CXCursor_CompoundStmt)
      for (const Token& token : unit.tokensIn(clang_getCursorExtent(part)))
        if (token.kind != CXToken_Comment) words += token.text + " ";
  return words;
}

/// The overloads of a member function that take as many arguments. Generated code may reach the
/// object by a name that is not const, and so call another one.
struct Overloads {
  bool areAlike = true;
  bool someReturnValues = false;
  bool someReturnReferences = false;
};

Overloads overloadsOf(const Unit& unit, CXCursor function) {
  if (const CXCursor pattern = clang_getSpecializedCursorTemplate(function);
      clang_Cursor_isNull(pattern) == 0)
    function = pattern;
  Overloads all{.areAlike = function.kind != CXCursor_FunctionTemplate};
  for (const CXCursor& other : childrenOf(clang_getCursorSemanticParent(function))) {
    if (nameOf(other) != nameOf(function) ||
        (isFunction(other) &&
         clang_Cursor_getNumArguments(other) != clang_Cursor_getNumArguments(function)))
      continue;
    all.areAlike = all.areAlike && wordsOf(unit, other) == wordsOf(unit, function);
    (isReference(clang_getCursorResultType(other)) ? all.someReturnReferences
                                                   : all.someReturnValues) = true;
  }
  return all;
}

/// A call with 1 as the argument number `raised`, and 0 as the others.
std::string sampleCall(const std::string& object, const Procedure& function, int raised) {
  std::vector<std::string> arguments;
  for (int k = 1; k < count(function.parameters); ++k) {
    const Variable& parameter = *function.parameters[k];
    const std::string& type =
        (parameter.isBound ? parameter.type.target() : parameter.type).number.spelling;
    const std::string digit = k == raised ? "1" : "0";
    arguments.push_back(type == "int"             ? digit
                        : type == "unsigned long" ? digit + "UL"
                                                  : join({"(", type, ")", digit}, ""));
  }
  const std::string list = join(arguments, ", ");
  if (function.name == "operator[]") return object + "[" + list + "]";
  return object + (function.name == "operator()" ? "" : "." + function.name) + "(" + list + ")";
}

} // namespace

std::optional<Formula> formulaOf(const Procedure& function) {
  Formula formula;
  std::map<const Variable*, Tree> constants;
  return addStatement(function.body, formula, constants) && formula.value.isExpression()
             ? std::optional(formula)
             : std::nullopt;
}

std::optional<Formula> expanded(const Procedure& function, Formula formula, const CxxCall& call) {
  if (!substitute(formula.value, function, call) ||
      !std::ranges::all_of(formula.failures,
                           [&](Tree& test) { return substitute(test, function, call); }))
    return std::nullopt;
  if (!isReference(clang_getCursorResultType(call.callee)))
    formula.value = asTemporary(castTo(call.type, std::move(formula.value)));
  return formula;
}

std::optional<Tree> throughAccessor(Source& source, const Procedure& function, const Tree& value,
                                    const CxxCall& call) {
  const Tree& object = call.operands[0];
  const Overloads overloads = overloadsOf(source.unit, call.callee);
  if (!object.isPlace() || !overloads.areAlike) return std::nullopt;
  const bool isValue = !isReference(clang_getCursorResultType(call.callee));
  const bool isNamed = !function.name.starts_with("operator");
  letEscape(source, object);
  Accessor accessor(source, function);
  const auto member = [&](const std::string& name, const std::string& spelling, DataType type) {
    type.isConst = !accessor.readsMembers;
    return asTemporary(memberTree(
        object,
        source.types.computed(object.type, {.name = name, .spelling = spelling, .type = type})));
  };
  if (count(call.operands) == 1 && isValue && call.type.isNumber() && isNamed &&
      accessor.isState(value) && (value.isPlace() || !accessor.readsReals))
    return member(function.name, sampleCall("$", function, 0), call.type);

  accessor = Accessor(source, function);
  const bool isPointer = isValue && call.type.isPointer();
  if (isPointer ? !accessor.addPointer(value, Slope::Unit)
                : !overloads.someReturnReferences || !value.type.isSameAs(call.type) ||
                      !accessor.addPlace(value, Slope::Unit))
    return std::nullopt;
  if (accessor.readsReals) return std::nullopt;
  const std::string holder = !isPointer && overloads.someReturnValues
                                 ? "const_cast<" + typeName(object.type.shape->spelling) + "&>($)"
                                 : "$";
  const auto address = [&](int raised) {
    return (isPointer ? "" : "&") + sampleCall(holder, function, raised);
  };
  DataType element = isPointer ? call.type.target() : call.type;
  element.isConst = false;
  const Type wide = wideType(Language::C);
  std::optional<Tree> offset;
  for (int k = 1; k < count(call.operands); ++k) {
    if (accessor.slopes[k] == Slope::None) continue;
    Tree term = castTo({wide}, castTo(call.operands[k].type, call.operands[k]));
    if (accessor.slopes[k] == Slope::Other)
      term =
          build.arithmetic(std::move(term), Op::Multiply,
                           member("stride", "(" + address(k) + " - " + address(0) + ")", {wide}));
    offset = offset ? build.arithmetic(std::move(*offset), Op::Add, std::move(term)) : term;
  }
  Tree origin = member(isNamed ? function.name : "data", "(" + address(0) + ")",
                       source.types.pointerTo(element));
  if (isPointer) return offset ? offsetBy(std::move(origin), std::move(*offset)) : origin;
  Tree place = offset ? elementTree(std::move(origin), std::move(*offset)) : followed(origin);
  return isValue ? asTemporary(std::move(place)) : place;
}

} // namespace polyloom::c
