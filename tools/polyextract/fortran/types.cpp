#include "fortran/types.hpp"

#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

using Base = Type::Kind;

std::string wordOf(Base base) {
  if (base == Base::Signed) return "integer";
  if (base == Base::Real) return "real";
  return base == Base::Complex ? "complex" : "logical";
}

class Folder {
public:
  std::optional<Int> value(const Term& term, const Scope& scope) {
    if (++steps_ > mostSteps) return std::nullopt;
    if (term.is(Term::Kind::Literal)) return Int::parse(term.text.substr(0, term.text.find('_')));
    if (term.is(Term::Kind::Designator) && term.operands.size() == 1) {
      const Entity* entity = meaningOf(scope, term[0].text).entity;
      if (term[0].hasList)
        return entity == nullptr || entity->role == Entity::Role::Intrinsic ? called(term[0], scope)
                                                                            : std::nullopt;
      const TypeSpec* spec = entity == nullptr ? nullptr : specOf(*entity);
      if (spec == nullptr || spec->base != Base::Signed || entity->role != Entity::Role::Constant)
        return std::nullopt;
      return value(entity->value, *entity->scope);
    }
    if (!term.is(Term::Kind::Unary) && !term.is(Term::Kind::Binary)) return std::nullopt;
    std::optional<Int> a = value(term[0], scope);
    if (!a || term.is(Term::Kind::Unary)) return a && term.op == Op::Negate ? -*a : a;
    const std::optional<Int> b = value(term[1], scope);
    return b && a->isSmall() && b->isSmall() ? arithmetic(term.op, *a, *b) : std::nullopt;
  }

  Type ofEntity(const Entity& entity, int offset) {
    const TypeSpec* spec = specOf(entity);
    if (spec == nullptr) throw Fault{offset, shown(entity.name) + " has no type"};
    if (spec->base == Base::Void) return {};
    if (spec->kind.is(Term::Kind::Missing))
      return (spec->isDouble ? doubleType : defaultType)(
          spec->base, entity.scope->library->options.kinds, offset);
    return ofKind(spec->base, spec->kind, *entity.scope, offset);
  }

  Type ofLiteral(const Term& literal, const Scope& scope) {
    const Kinds& kinds = scope.library->options.kinds;
    if (!literal.operands.empty()) {
      const Type real = defaultType(Base::Real, kinds, literal.offset);
      Type part = defaultType(Base::Signed);
      for (const Term& operand : literal.operands) part = promoted(part, ofSimple(operand, scope));
      return part == real || part.isInteger()
                 ? defaultType(Base::Complex, kinds)
                 : typeOfKind(Base::Complex, part.bytes, literal.offset);
    }
    const std::size_t mark = literal.text.find('_');
    const std::string digits = literal.text.substr(0, mark);
    Base base = digits.find_first_of(".edq") == std::string::npos ? Base::Signed : Base::Real;
    if (digits == ".true." || digits == ".false.") base = Base::Bool;
    if (mark != std::string::npos) {
      const std::string kind = literal.text.substr(mark + 1);
      const Term name = termOf(Term::Kind::Designator, "", 0, {{Term::Kind::Part, kind}});
      return ofKind(base, isDigit(kind[0]) ? Term{Term::Kind::Literal, kind} : name, scope,
                    literal.offset);
    }
    if (base == Base::Real && contains(digits, 'd')) return doubleType(base, kinds, literal.offset);
    return base == Base::Real && contains(digits, 'q') ? typeOfKind(base, 16, 0)
                                                       : defaultType(base, kinds, literal.offset);
  }

private:
  static constexpr int mostSteps = 2000;

  static std::optional<Int> arithmetic(Op op, const Int& a, const Int& b) {
    if (op == Op::Add) return a + b;
    if (op == Op::Subtract) return a - b;
    if (op == Op::Multiply) return a * b;
    if (op == Op::Divide && b != 0) return Int(a.sign() * b.sign()) * floorDiv(abs(a), abs(b));
    if (op != Op::Power || b < 0 || b > 62) return std::nullopt;
    Int power = 1;
    for (int k = 0; k < b; ++k) power *= a;
    return power;
  }

  Type ofKind(Base base, const Term& kind, const Scope& scope, int offset) {
    if (const std::optional<Int> number = value(kind, scope))
      return typeOfKind(base, replacedKind(base, *number, scope.library->options.kinds), offset);
    std::string doubt;
    forEachTerm(kind, [&](const Term& part) {
      if (part.is(Term::Kind::Part) && doubt.empty()) doubt = meaningOf(scope, part.text).doubt;
    });
    const std::string name = kind.isName() ? kind[0].text : textOf(kind);
    throw Refusal{offset,
                  "the kind " + shown(name) + " is not known" + (doubt.empty() ? "" : ": " + doubt),
                  doubt.empty() ? Reason::Other : Reason::UnknownName};
  }

  /// Of a literal or a name, perhaps with a sign.
  Type ofSimple(const Term& term, const Scope& scope) {
    if (term.is(Term::Kind::Unary)) return ofSimple(term[0], scope);
    if (term.is(Term::Kind::Literal)) return ofLiteral(term, scope);
    const Entity* entity = term.isName() ? meaningOf(scope, term[0].text).entity : nullptr;
    if (entity == nullptr)
      throw Refusal{term.offset, "the kind of " + shown(textOf(term)) + " is not known"};
    return ofEntity(*entity, term.offset);
  }

  std::optional<Int> called(const Term& call, const Scope& scope) {
    if (call.operands.empty()) return std::nullopt;
    if (call.text == "kind") return kindOf(ofSimple(call[0], scope));
    std::vector<Int> values;
    for (const Term& argument : call.operands) {
      const std::optional<Int> own = value(argument, scope);
      if (!own) return own;
      values.push_back(*own);
    }
    if (call.text == "max") return std::ranges::max(values);
    if (call.text == "min") return std::ranges::min(values);
    if (call.text == "selected_int_kind") {
      for (const auto& [kind, range] : {std::pair(1, 2), {2, 4}, {4, 9}, {8, 18}})
        if (values[0] <= range) return kind;
    }
    if (call.text != "selected_real_kind" || values.size() > 2) return std::nullopt;
    values.resize(2);
    if (call[0].keyword == "r") std::swap(values[0], values[1]);
    if (values[0] <= 6 && values[1] <= 37) return 4;
    if (values[0] <= 15 && values[1] <= 307) return 8;
    // Between these lies a kind that only some machines have.
    return values[0] > 18 && values[0] <= 33 ? std::optional<Int>(16) : std::nullopt;
  }

  int steps_ = 0;
};

} // namespace

Type typeOfKind(Base base, const Int& kind, int offset) {
  const bool isFloating = base == Base::Real || base == Base::Complex;
  if (kind != 4 && kind != 8 && (isFloating ? kind != 16 : kind != 1 && kind != 2))
    throw Refusal{offset, "the type " + wordOf(base) + "(" + kind.str() + ")"};
  return {base, static_cast<int>(kind.small()) * (base == Base::Complex ? 2 : 1),
          wordOf(base) + "(" + kind.str() + ")"};
}

Int replacedKind(Base base, const Int& kind, const Kinds& kinds) {
  for (const auto& [from, to] : kinds.replaced)
    if (from.first == base && kind == from.second) return to;
  return kind;
}

Type defaultType(Base base, const Kinds& kinds, int offset) {
  const int kind = base == Base::Real || base == Base::Complex ? kinds.real : kinds.integer;
  return {base, typeOfKind(base, replacedKind(base, kind, kinds), offset).bytes, wordOf(base)};
}

Type doubleType(Base base, const Kinds& kinds, int offset) {
  Type type = typeOfKind(base, replacedKind(base, kinds.doublePrecision, kinds), offset);
  if (base == Base::Real) type.spelling = "double precision";
  return type;
}

int kindOf(const Type& type) {
  return type.kind == Base::Complex ? type.bytes / 2 : type.bytes;
}

bool isNumber(const Type& type) {
  return type.kind != Base::Void && type.kind != Base::Bool;
}

Type promoted(const Type& a, const Type& b) {
  const Type& higher = std::pair(a.kind, a.bytes) < std::pair(b.kind, b.bytes) ? b : a;
  const Type& lower = &higher == &a ? b : a;
  const bool widens = lower.kind == Base::Real && lower.bytes > kindOf(higher);
  return widens ? typeOfKind(higher.kind, lower.bytes, 0) : higher;
}

const TypeSpec* specOf(const Entity& entity) {
  return entity.type.spelling.empty() ? implicitType(*entity.scope, entity.name) : &entity.type;
}

Type typeOf(const Entity& entity, int offset) {
  return Folder().ofEntity(entity, offset);
}

Type typeOfLiteral(const Term& literal, const Scope& scope) {
  return Folder().ofLiteral(literal, scope);
}

std::optional<Int> constantValue(const Term& term, const Scope& scope) try {
  return Folder().value(term, scope);
} catch (const Refusal&) {
  return std::nullopt;
}

} // namespace polyloom::fortran
