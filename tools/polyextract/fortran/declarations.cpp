#include "fortran/declarations.hpp"

#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

using Role = Entity::Role;

std::optional<TypeSpec> readTypeWord(Phrases& in) {
  using Base = Type::Kind;
  if (in.accept("integer")) return TypeSpec{Base::Signed, "integer"};
  if (in.accept("real")) return TypeSpec{Base::Real, "real"};
  if (in.accept("doubleprecision")) return TypeSpec{Base::Real, "double precision", true};
  if (in.accept("doublecomplex")) return TypeSpec{Base::Complex, "complex(8)", true};
  if (in.accept("complex")) return TypeSpec{Base::Complex, "complex"};
  if (in.accept("logical")) return TypeSpec{Base::Bool, "logical"};
  if (in.accept("byte"))
    return TypeSpec{Base::Signed, "integer(1)", false, {Term::Kind::Literal, "1"}};
  if (in.accept("character")) return TypeSpec{Base::Void, "character"};
  const std::string_view word = in.acceptAny({"type(", "class("});
  if (word.empty()) return std::nullopt;
  TypeSpec spec{.spelling = "type", .isPolymorphic = word == "class("};
  if (!in.accept("*")) spec.derived = in.name();
  in.skipList();
  in.expect(")");
  return spec;
}

/// `*8`, or a character's length.
void readLength(Phrases& in, TypeSpec& spec) {
  if (!in.accept("*") || in.skipList()) return;
  const int bytes = in.number();
  spec.kind = {Term::Kind::Literal,
               std::to_string(spec.base == Type::Kind::Complex ? bytes / 2 : bytes)};
}

void readKind(Phrases& in, TypeSpec& spec) {
  if (spec.base == Type::Kind::Void) {
    in.skipList();
  } else if (in.accept("(")) {
    in.keyword();
    spec.kind = in.expression();
    in.expect(")");
  }
}

/// Whether `read` gets through without a Refusal.
bool succeeds(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

/// What an attribute does to each entity that has it.
using Attribute = std::function<void(Entity&)>;

class Declaration {
public:
  Declaration(const Line& line, Scope& scope) : in_(line), scope_(scope) {}

  bool read() {
    static constexpr std::pair<std::string_view, void (Declaration::*)()> statements[] = {
        {"use", &Declaration::readUse},
        {"implicit", &Declaration::readImplicit},
        {"parameter(", &Declaration::readConstants},
        {"common", &Declaration::readCommon},
        {"equivalence", &Declaration::readEquivalence},
        {"pointer(", &Declaration::readCrayPointer},
        {"enumerator", &Declaration::readEnumerators},
        {"dimension", &Declaration::readEntities}};
    for (const auto& [word, reader] : statements) {
      if (!in_.accept(word)) continue;
      (this->*reader)();
      return true;
    }
    // The names in these are found by `mayMention`, when it matters.
    if (!in_.acceptAny({"data", "namelist/", "format(", "import", "sequence", "enum,", "endenum"})
             .empty())
      return true;
    type_ = readTypeSpec(in_);
    if (!type_ && in_.accept("procedure")) {
      in_.skipList();
      attributes_.emplace_back([](Entity& x) { x.role = Role::Procedure; });
    } else if (!type_) {
      return readAttributeStatement();
    }
    const bool hasAttributes = in_.holds("::");
    while (in_.accept(",") && hasAttributes)
      if (!readAttribute()) in_.expected("an attribute");
    readEntities();
    return true;
  }

private:
  bool readAttributeStatement() {
    const std::string_view word = in_.rest();
    if (!readAttribute()) return false;
    if (in_.atEnd()) {
      scope_.savesAll = scope_.savesAll || word == "save";
      scope_.isPrivateByDefault = scope_.isPrivateByDefault || word == "private";
    } else if (isPrivate_) {
      readAccessList();
    } else {
      readEntities();
    }
    return true;
  }

  void readAccessList() {
    in_.accept("::");
    do {
      scope_.isPrivate[in_.genericName()] = *isPrivate_;
    } while (in_.accept(","));
  }

  bool readAttribute() {
    static constexpr std::pair<std::string_view, bool Entity::*> flags[] = {
        {"intent(in)", &Entity::isIntentIn},  {"allocatable", &Entity::isAllocatable},
        {"pointer", &Entity::isPointer},      {"target", &Entity::isTarget},
        {"optional", &Entity::isOptional},    {"save", &Entity::outlasts},
        {"static", &Entity::outlasts},        {"value", &Entity::isValue},
        {"intent(out)", &Entity::isIntentOut}};
    static constexpr std::pair<std::string_view, Role> roles[] = {{"parameter", Role::Constant},
                                                                  {"external", Role::Procedure},
                                                                  {"intrinsic", Role::Intrinsic}};
    for (const auto& [word, flag] : flags)
      if (in_.accept(word)) return add([member = flag](Entity& x) { x.*member = true; });
    for (const auto& [word, role] : roles)
      if (in_.accept(word)) return add([given = role](Entity& x) { x.role = given; });
    if (in_.accept("bind")) return add([](Entity& x) { x.outlasts = x.isGenericOrBound = true; });
    if (in_.accept("dimension")) return add(readBounds());
    if (const std::string_view word = in_.acceptAny({"volatile", "asynchronous", "codimension"});
        !word.empty())
      return add([word](Entity& x) { x.obstacle = "has the attribute " + shown(word); });
    if (const std::string_view word = in_.acceptAny({"private", "public"}); !word.empty()) {
      isPrivate_ = word == "private";
      return true;
    }
    return !in_.acceptAny({"intent", "contiguous", "protected", "automatic", "nopass", "pass",
                           "kind", "len"})
                .empty() &&
           add([](Entity&) {});
  }

  bool add(Attribute attribute) {
    in_.skipList();
    attributes_.push_back(std::move(attribute));
    return true;
  }

  /// Bounds that cannot be read are of no use, but cost only their array.
  Attribute readBounds() {
    const int open = in_.offset();
    Phrases ahead = in_;
    in_.skipList();
    std::vector<Term> bounds = {termOf(Term::Kind::Other, "", 0)};
    succeeds([&] { bounds = ahead.list(); });
    const int close = count(in_.line().text) - count(in_.rest()) - 1;
    return [bounds, place = std::pair(open, in_.line().offsetOf(close))](Entity& x) {
      x.bounds = bounds;
      x.boundsPlace = place;
    };
  }

  Entity& readEntity() {
    Entity& entity = scope_.declare(in_.name());
    for (const Attribute& attribute : attributes_) attribute(entity);
    if (type_) entity.type = *type_;
    if (isPrivate_) scope_.isPrivate[entity.name] = *isPrivate_;
    if (type_) readLength(in_, entity.type);
    if (in_.sees("(")) readBounds()(entity);
    if (entity.rank() == 1 && entity.bounds[0].is(Term::Kind::Other, ""))
      entity.obstacle = "has bounds that are not understood";
    if (in_.skipList()) entity.obstacle = "is a coarray";
    if (type_) readLength(in_, entity.type);
    return entity;
  }

  void readEntities() {
    in_.accept("::");
    do {
      if (skipSlashes()) continue;
      Entity& entity = readEntity();
      if (skipSlashes() || in_.sees("=")) entity.outlasts = true;
      if (in_.accept("=")) readValue(entity);
    } while (in_.accept(","));
    in_.expectEnd();
  }

  /// The name of a COMMON block, or old-style initial values.
  bool skipSlashes() {
    if (!in_.accept("/")) return false;
    while (!in_.atEnd() && !in_.accept("/"))
      if (!in_.skipList()) in_.accept(in_.rest().substr(0, 1));
    return true;
  }

  /// A value that cannot be read stays Missing.
  void readValue(Entity& entity) {
    if (entity.role == Role::Constant || scope_.isType)
      succeeds([&] { entity.value = Phrases(in_).expression(); });
    in_.skipItem();
  }

  void readConstants() {
    do {
      Entity& entity = scope_.declare(in_.name());
      entity.role = Role::Constant;
      in_.expect("=");
      readValue(entity);
    } while (in_.accept(","));
  }

  void readEnumerators() {
    type_ = {Type::Kind::Signed, "integer", false, {Term::Kind::Literal, "4"}};
    attributes_.emplace_back([](Entity& x) { x.role = Role::Constant; });
    readEntities();
  }

  void readCommon() {
    std::string block;
    while (!in_.atEnd()) {
      if (in_.accept("/")) {
        block = in_.seesName() ? in_.name() : "";
        in_.expect("/");
      }
      Entity& member = readEntity();
      member.common = block;
      scope_.commonBlocks[block].push_back(&member);
      in_.accept(",");
    }
  }

  void readEquivalence() {
    do {
      for (const Term& item : in_.list())
        if (item.is(Term::Kind::Designator)) scope_.declare(item[0].text).isEquivalenced = true;
    } while (in_.accept(","));
  }

  void readCrayPointer() { scope_.obstacle = "a Cray pointer may reach it"; }

  void readUse() {
    if (in_.accept(",")) in_.name();
    in_.accept("::");
    Use& use = scope_.uses.emplace_back(Use{in_.name()});
    if (!in_.accept(",")) return in_.expectEnd();
    use.isOnly = in_.accept("only:");
    while (!in_.atEnd()) {
      const std::string name = in_.genericName();
      use.names[name] = in_.accept("=>") ? in_.genericName() : name;
      in_.accept(",");
    }
  }

  void readImplicit() {
    if (in_.accept("none")) {
      scope_.isImplicitNone = scope_.isImplicitNone || in_.rest() != "(external)";
      return;
    }
    do {
      std::optional<TypeSpec> spec = readTypeWord(in_);
      if (!spec) in_.expected("a type");
      readLength(in_, *spec);
      if (Phrases ahead = in_; ahead.skipList() && ahead.sees("(")) readKind(in_, *spec);
      in_.expect("(");
      do {
        const char first = in_.name()[0];
        const char last = in_.accept("-") ? in_.name()[0] : first;
        for (char letter = first; letter <= last; ++letter) scope_.implicit[letter] = *spec;
      } while (in_.accept(","));
      in_.expect(")");
    } while (in_.accept(","));
  }

  Phrases in_;
  Scope& scope_;
  std::optional<TypeSpec> type_;
  std::optional<bool> isPrivate_;
  std::vector<Attribute> attributes_;
};

} // namespace

std::optional<TypeSpec> readTypeSpec(Phrases& in) {
  std::optional<TypeSpec> spec = readTypeWord(in);
  if (!spec) return spec;
  spec->offset = in.offset();
  in.sees("*") ? readLength(in, *spec) : readKind(in, *spec);
  return spec;
}

bool readDeclaration(const Line& line, Scope& scope) {
  if (Phrases(line).seesAssignment()) return false;
  bool isDeclaration = true;
  if (!succeeds([&] { isDeclaration = Declaration(line, scope).read(); }))
    scope.obstacle = "the declaration " + shown(line.spelt) + " is not understood";
  return isDeclaration;
}

bool readStatementFunction(const Line& line, Scope& scope) {
  Phrases in(line);
  if (!in.seesAssignment()) return false;
  const std::string name = in.name();
  const Meaning meaning = meaningOf(scope, name);
  if (!in.accept("(") || !meaning.doubt.empty() ||
      (meaning.entity != nullptr && meaning.entity->rank() > 0))
    return false;
  std::vector<std::string> arguments;
  while (in.seesName()) {
    arguments.push_back(in.name());
    in.accept(",");
  }
  if (!in.accept(")=")) return false;
  Entity& entity = scope.declare(name);
  entity.role = Role::StatementFunction;
  entity.arguments = std::move(arguments);
  if (!succeeds([&] { entity.value = in.expression(); }) || !in.atEnd() || !line.macros.empty())
    entity.obstacle = "has a definition that is not understood";
  return true;
}

void readThreadPrivate(const Line& line, Scope& scope) {
  const std::string list = line.text.substr(std::min(line.text.find('('), line.text.size()));
  for (const std::string& name : namesIn(list))
    if (list.find("/" + name + "/") != std::string::npos)
      scope.threadPrivateBlocks.insert(name);
    else if (scope.entities.contains(name) || scope.isModule || scope.savesAll)
      scope.declare(name).obstacle = "is private to each thread";
}

void readConditionalDeclaration(const Line& line, Scope& scope) {
  Scope own;
  readDeclaration(line, own);
  append(scope.uses, std::move(own.uses));
  for (const auto& [name, entity] : own.entities)
    scope.declare(name).obstacle = "is declared in a line that only some builds compile";
}

} // namespace polyloom::fortran
