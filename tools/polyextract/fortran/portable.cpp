#include "fortran/portable.hpp"

#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

std::string kindSuffix(const Type& type) {
  return "_" + std::to_string(kindOf(type));
}

class Porter {
public:
  explicit Porter(UnitFrontEnd& front) : front_(front), unit_(front.unit) {}

  void port(Tree& node) {
    for (Tree& operand : node.operands) port(operand);
    if (node.is(Kind::Call) && node.intrinsic != Intrinsic::None) portKindArgument(node);
    if (node.origin == nullptr) return;
    if (node.is(Kind::Named)) portConstant(node);
    if (node.is(Kind::Literal) && isDigit(node.text[node.text[0] == '.' ? 1 : 0])) portKind(node);
  }

private:
  static const Scope& scopeOf(const Tree& node) { return *static_cast<const Scope*>(node.origin); }

  [[nodiscard]] bool isShared(const Tree& node, const std::string& name) const {
    const Entity* entity = meaningOf(scopeOf(node), lowerCase(name)).entity;
    return entity != nullptr && entity == meaningOf(unit_, lowerCase(name)).entity;
  }

  void portKind(Tree& literal) const {
    const std::size_t mark = literal.text.find('_');
    if (mark != std::string::npos && !isShared(literal, literal.text.substr(mark + 1)))
      literal.text = literal.text.substr(0, mark) + kindSuffix(literal.type.number);
  }

  /// The kind argument of a conversion such as `real(i, dp)` is a Literal without a value.
  void portKindArgument(Tree& call) const {
    if (call.operands.size() < 2) return;
    Tree& last = call.operands.back();
    if (!last.is(Kind::Literal) || !last.type.isInteger() || last.value || last.origin == nullptr ||
        isShared(last, last.text))
      return;
    last.text =
        (last.text.starts_with("kind=") ? "kind=" : "") + std::to_string(kindOf(call.type.number));
  }

  void portConstant(Tree& constant) {
    if (isShared(constant, constant.text)) return;
    if (constant.value) return portInteger(constant);
    const std::string name = lowerCase(constant.text.substr(0, constant.text.find('(')));
    if (name.size() < constant.text.size()) {
      // These have the type of their argument, and depend on nothing else.
      if (isListed(" huge tiny epsilon ", name))
        constant.text = name + (constant.type.isInteger() ? "(0" : "(0.0") +
                        kindSuffix(constant.type.number) + ")";
    } else if (const Entity* entity = meaningOf(scopeOf(constant), name).entity) {
      expand(constant, *entity);
    }
  }

  void portInteger(Tree& constant) const {
    const Type type = constant.type.number;
    const Entity* own = meaningOf(unit_, lowerCase(constant.text)).entity;
    if (own != nullptr && own->role == Entity::Role::Constant && own->rank() == 0 &&
        constantValue(own->value, *own->scope) == constant.value && hasType(*own, type)) {
      constant.origin = &unit_;
      return;
    }
    Tree literal = literalTree(abs(*constant.value), type);
    literal.begin = constant.begin;
    if (!type.isLike(defaultType(Type::Kind::Signed, unit_.library->options.kinds)))
      literal.text += kindSuffix(type);
    constant = *constant.value < 0 ? treeOf(Kind::Unary, Op::Negate, {type}, literal) : literal;
  }

  static bool hasType(const Entity& entity, const Type& type) try {
    return typeOf(entity, 0).isLike(type);
  } catch (const Refusal&) {
    return false;
  }

  /// Puts the expression of a PARAMETER in the place of its name, if that is plain arithmetic. A
  /// compiler rounds each of its operations as the processor does, unlike a call such as `atan`.
  void expand(Tree& constant, const Entity& entity) try {
    constexpr int mostExpansions = 200;
    if (++expansions_ > mostExpansions) return;
    Tree value = ExpressionLowering(front_, *entity.scope).value(entity.value);
    const auto isInexact = [](const Tree& node) {
      return node.is(Kind::Call) || node.is(Op::Power) ||
             node.type.number.kind == Type::Kind::Complex;
    };
    if (rankOf(value) > 0 || findTree(value, isInexact) != nullptr) return;
    port(value);
    changeEachTree(value, [&constant](Tree& part) { part.begin = constant.begin; });
    constant = parenthesised(convertedTree(std::move(value), constant.type.number, Op::Cast));
  } catch (const Refusal&) {
    return;
  }

  UnitFrontEnd& front_;
  const Scope& unit_;
  int expansions_ = 0;
};

} // namespace

std::optional<std::string> useStatementFor(const Scope& scope, const Entity& entity,
                                           const std::string& name) {
  const Scope& module = *entity.scope;
  const Library& library = *scope.library;
  const auto access = module.isPrivate.find(entity.name);
  if (!module.isModule || module.host != nullptr || name != entity.name ||
      (access == module.isPrivate.end() ? module.isPrivateByDefault : access->second))
    return std::nullopt;
  const auto named = std::ranges::find_if(
      library.modules, [&module](const auto& entry) { return entry.second == &module; });
  if (named == library.modules.end()) return std::nullopt;
  const auto holdsCompiled = [&named](const std::filesystem::path& folder) {
    return std::filesystem::exists(folder / (named->first + ".mod"));
  };
  // The compiler must have met the module in this file, or find it on its path.
  const bool isFound =
      library.others.contains(&module)
          ? holdsCompiled(".") || std::ranges::any_of(library.options.includeFolders, holdsCompiled)
          : module.lines.front().begin < scope.unit->lines.front().begin;
  return isFound ? std::optional("use " + named->first + ", only: " + name) : std::nullopt;
}

void makePortable(UnitFrontEnd& front, Tree& tree) {
  Porter(front).port(tree);
}

} // namespace polyloom::fortran
