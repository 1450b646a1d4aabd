#include "fortran/parser.hpp"

#include "fortran/blocks.hpp"
#include "fortran/declarations.hpp"
#include "fortran/records.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

using Lines = std::span<const Line>;

/// Whether it is a statement that starts with `word` and assigns nothing.
bool startsWith(const Line& line, std::string_view word) {
  return line.kind == Line::Kind::Statement && line.text.starts_with(word) &&
         std::ranges::none_of(line.text, [](char c) { return c == ':'; }) &&
         !Phrases(line).seesAssignment();
}

bool endsUnit(const Line& line) {
  static constexpr std::string_view words[] = {"endsubroutine", "endfunction",  "endprogram",
                                               "endmodule",     "endsubmodule", "endprocedure",
                                               "endblockdata"};
  return (line.kind == Line::Kind::Statement && line.text == "end") ||
         std::ranges::any_of(words, [&](std::string_view word) { return startsWith(line, word); });
}

bool opensInterface(const Line& line) {
  return startsWith(line, "interface") || startsWith(line, "abstractinterface");
}

bool opensType(const Line& line) {
  return line.kind == Line::Kind::Statement && line.text.starts_with("type") &&
         !line.text.starts_with("type(") && !line.text.starts_with("typeis(") &&
         !line.text.starts_with("type*") && !Phrases(line).seesAssignment();
}

/// The first statement of a subroutine or a function.
struct Heading {
  std::string name;
  std::vector<std::string> arguments;
  /// Of a function.
  std::string result;
  std::optional<TypeSpec> type;
  bool isPure = false;
  bool isElemental = false;
  bool isBound = false;
  /// Whether it has the prefix MODULE.
  bool isSeparate = false;
};

void readArguments(Phrases& in, Heading& heading) {
  if (!in.accept("(")) return;
  while (!in.accept(")")) {
    if (in.acceptAny({"*", "&"}).empty()) heading.arguments.push_back(in.name());
    in.accept(",");
  }
}

std::optional<Heading> headingOf(const Line& line) try {
  Phrases in(line);
  if (line.kind != Line::Kind::Statement || in.seesAssignment() || in.holds("::"))
    return std::nullopt;
  Heading heading;
  bool isImpure = false;
  for (;;) {
    const std::string_view word =
        in.acceptAny({"pure", "impure", "elemental", "recursive", "non_recursive", "module"});
    heading.isPure = heading.isPure || word == "pure" || word == "elemental";
    heading.isElemental = heading.isElemental || word == "elemental";
    heading.isSeparate = heading.isSeparate || word == "module";
    isImpure = isImpure || word == "impure";
    if (!word.empty()) continue;
    if (heading.type) break;
    heading.type = readTypeSpec(in);
    if (!heading.type) break;
  }
  heading.isPure = heading.isPure && !isImpure;
  const std::string_view kind = in.acceptAny({"subroutine", "function"});
  if (kind.empty() || (kind == "subroutine" && heading.type)) return std::nullopt;
  heading.name = in.name();
  if (in.accept("*")) in.number();
  if (kind == "function" && !in.sees("(")) return std::nullopt;
  if (kind == "function") heading.result = heading.name;
  readArguments(in, heading);
  heading.isBound = in.holds("bind(");
  if (in.accept("bind")) in.skipList();
  if (in.accept("result(")) heading.result = in.name();
  return heading;
} catch (const Refusal&) {
  return std::nullopt;
}

void declareArguments(const Heading& heading, Scope& scope) {
  scope.name = heading.name;
  scope.arguments = heading.arguments;
  scope.isElemental = heading.isElemental;
  scope.isExternal = scope.host == nullptr && !heading.isBound;
  for (const std::string& name : heading.arguments) scope.declare(name).isDummy = true;
  if (heading.result.empty()) return;
  Entity& result = scope.declare(heading.result);
  scope.result = &result;
  result.outlasts = true;
  if (heading.type) result.type = *heading.type;
}

void declareProcedure(const Heading& heading, const Scope& scope) {
  Entity& procedure = scope.host->declare(heading.name);
  procedure.role = Entity::Role::Procedure;
  procedure.definition = &scope;
}

/// Declares the procedures of the interface block that starts `lines`, and returns what follows.
Lines readInterface(Lines lines, Scope& scope) {
  Phrases in(lines[0]);
  const auto declare = [&scope](const std::string& name, bool isGenericOrBound) {
    Entity& procedure = scope.declare(name);
    procedure.role = Entity::Role::Procedure;
    procedure.isGenericOrBound = procedure.isGenericOrBound || isGenericOrBound;
  };
  const std::string generic = in.accept("interface") && in.seesName() ? in.genericName() : "";
  if (!generic.empty()) declare(generic, true);
  const auto addSpecifics = [&](const std::vector<std::string>& names) {
    if (!generic.empty()) append(scope.declare(generic).specifics, names);
  };
  bool isInBody = false;
  for (int depth = 0; !lines.empty();) {
    const Line& line = lines.front();
    lines = lines.subspan(1);
    depth +=
        static_cast<int>(opensInterface(line)) - static_cast<int>(startsWith(line, "endinterface"));
    if (depth == 0) break;
    if (depth > 1) continue;
    isInBody = isInBody && !endsUnit(line);
    if (const std::optional<Heading> heading = isInBody ? std::nullopt : headingOf(line)) {
      declare(heading->name, heading->isBound);
      scope.declare(heading->name).isSeparate = heading->isSeparate;
      scope.declare(heading->name).interface = {&line, lines.size() + 1};
      addSpecifics({heading->name});
      isInBody = true;
    } else if (Phrases list(line);
               !isInBody && !list.acceptAny({"moduleprocedure", "procedure"}).empty()) {
      addSpecifics(namesIn(std::string(list.rest())));
    }
  }
  return lines;
}

/// Likewise for the definition of a derived type.
Lines readDerivedType(Lines lines, Scope& scope) {
  Scope& components = scope.library->newScope(&scope, false);
  components.isType = true;
  const std::string& text = lines[0].text;
  const std::size_t colons = text.find("::");
  const std::vector<std::string> names =
      namesIn(text.substr(colons == std::string::npos ? 4 : colons));
  Entity& type = scope.declare(names.empty() ? "" : names[0]);
  type.components = &components;
  if (type.role != Entity::Role::Procedure) type.role = Entity::Role::Type;
  const std::vector<std::string> attributes = namesIn(text.substr(0, colons));
  if (const auto word = std::ranges::find(attributes, "extends"); attributes.end() - word > 1)
    type.type.derived = word[1];
  for (const bool isPrivate : {false, true})
    if (contains(attributes, isPrivate ? "private" : "public"))
      scope.isPrivate[type.name] = isPrivate;
  bool hasBindings = false;
  for (lines = lines.subspan(1); !lines.empty(); lines = lines.subspan(1)) {
    if (startsWith(lines[0], "endtype")) break;
    hasBindings = hasBindings || lines[0].text == "contains";
    if (lines[0].kind != Line::Kind::Statement) continue;
    hasBindings ? readBinding(lines[0], components)
                : static_cast<void>(readDeclaration(lines[0], components));
  }
  for (const auto& [name, member] : components.entities)
    if (member.role == Entity::Role::Procedure) scope.library->boundNames.insert(name);
  return lines.subspan(lines.empty() ? 0 : 1);
}

bool hasImplicitRules(const Scope* scope) {
  return scope != nullptr && (!scope->implicit.empty() || hasImplicitRules(scope->host));
}

class UnitParser {
public:
  UnitParser(const File& file, Library& library)
      : file_(file), lines_(file.lines), library_(library) {}

  std::vector<const Scope*> run() {
    while (skipDirectives()) readUnit(nullptr, 0);
    return std::move(units_);
  }

private:
  bool skipDirectives() {
    while (!lines_.empty() && (lines_[0].kind != Line::Kind::Statement || lines_[0].text.empty()))
      lines_ = lines_.subspan(1);
    return !lines_.empty();
  }

  void readUnit(Scope* host, int depth) {
    constexpr int deepestProcedure = 2;
    Scope& scope = library_.newScope(host, true);
    units_.push_back(&scope);
    if (host != nullptr) host->contained.push_back(&scope);
    const Lines all = lines_;
    const bool hasHeading = readHeading(scope);
    if (hasHeading) lines_ = lines_.subspan(1);
    const Lines rest = parseSpecification(lines_, scope);
    for (const Line& line : file_.threadPrivates) readThreadPrivate(line, scope);
    if (scope.startsImplicitRules && !scope.isImplicitNone && hasImplicitRules(scope.host))
      scope.obstacle = "compilers disagree whether a parent's IMPLICIT rules hold in a submodule";
    scope.savesAll = scope.savesAll || library_.options.savesAll;
    scope.isMain = host == nullptr && (!hasHeading || startsWith(all[0], "program"));
    scope.executableLines = rest;
    const auto end = std::ranges::find_if(rest, [](const Line& line) {
      return endsUnit(line) || (line.kind == Line::Kind::Statement && line.text == "contains");
    });
    lines_ = {end == rest.end() ? end : end + 1, rest.end()};
    scope.lines = all.first(all.size() - lines_.size());
    try {
      scope.body = parseBlock(Lines(rest.begin(), end), scope);
    } catch (const Fault& fault) {
      scope.fault = fault;
    }
    for (const Line& line : scope.lines)
      if (startsWith(line, "entry")) readEntry(line, scope);
    if (end == rest.end() || endsUnit(*end) || depth == deepestProcedure) return;
    while (skipDirectives() && !endsUnit(lines_[0])) readUnit(&scope, depth + 1);
    if (!lines_.empty()) lines_ = lines_.subspan(1);
  }

  /// False for a main program without one.
  bool readHeading(Scope& scope) {
    const Line& line = lines_[0];
    const bool isModule = scope.host == nullptr && startsWith(line, "module");
    if (const std::optional<Heading> heading = isModule ? std::nullopt : headingOf(line)) {
      declareArguments(*heading, scope);
      if (scope.host != nullptr) declareProcedure(*heading, scope);
      scope.isPure = heading->isPure;
    } else if (isModule) {
      scope.isModule = true;
      library_.modules[line.text.substr(std::string_view("module").size())] = &scope;
    } else if (line.text.starts_with("submodule(") && !Phrases(line).seesAssignment()) {
      readSubmodule(line, scope);
    } else if (scope.host != nullptr && startsWith(line, "moduleprocedure")) {
      readSeparateProcedure(line.text.substr(std::string_view("moduleprocedure").size()), scope);
    } else {
      return startsWith(line, "program") || startsWith(line, "blockdata");
    }
    return true;
  }

  /// `submodule (module) name` or `submodule (module:parent) name`. Its parent is its host.
  void readSubmodule(const Line& line, Scope& scope) {
    const std::vector<std::string> names = namesIn(line.text.substr(line.text.find('(')));
    scope.isModule = scope.startsImplicitRules = true;
    const std::string parent = count(names) < 2    ? ""
                               : count(names) == 2 ? names[0]
                                                   : names[0] + ":" + names[1];
    if (const auto known = library_.modules.find(parent); known != library_.modules.end()) {
      scope.host = known->second;
      library_.modules[names[0] + ":" + names.back()] = &scope;
    } else {
      scope.obstacle = "it may be declared in " + shown(parent) +
                       ", the parent of this submodule; name its source with --module";
    }
  }

  /// MODULE PROCEDURE takes its arguments from the interface, whose names keep their meanings.
  void readSeparateProcedure(const std::string& name, Scope& scope) {
    const Entity* declared = meaningOf(*scope.host, name).entity;
    if (declared == nullptr || declared->interface.empty()) {
      scope.obstacle = "it may be declared in the interface of " + shown(name);
      return;
    }
    const Heading heading = *headingOf(declared->interface[0]);
    Scope& interface = library_.newScope(declared->scope, false);
    interface.unit = &scope;
    interface.startsImplicitRules = true;
    declareArguments(heading, interface);
    parseSpecification(declared->interface.subspan(1), interface);
    declareArguments(heading, scope);
    for (auto& [own, entity] : scope.entities) entity = interface.declare(own);
    scope.obstacle = interface.obstacle;
    scope.isPure = heading.isPure;
  }

  /// The results of a function's entries share their storage.
  static void readEntry(const Line& line, Scope& scope) {
    const std::vector<std::string> names =
        namesIn(line.text.substr(std::string_view("entry").size()));
    for (const std::string& name : names) scope.declare(name).isDummy = true;
    if (!names.empty()) scope.declare(names[0]).obstacle = "is the result of an ENTRY";
  }

  const File& file_;
  Lines lines_;
  Library& library_;
  std::vector<const Scope*> units_;
};

} // namespace

Lines parseSpecification(Lines lines, Scope& scope) {
  // Directives before the first executable statement belong to that.
  Lines rest = lines;
  while (!lines.empty()) {
    const Line& line = lines[0];
    Lines next = lines.subspan(1);
    if (line.kind == Line::Kind::MissingFile) {
      const bool isSystems = line.text == "mpif.h" || line.text == "omp_lib.h";
      if (isSystems)
        scope.uses.push_back({line.text == "mpif.h" ? "mpi" : "omp_lib"});
      else
        scope.obstacle =
            "the included file " + shown(line.text) + " was not found; name its folder with -I";
    } else if (line.isThreadPrivate()) {
      readThreadPrivate(line, scope);
    } else if (line.kind != Line::Kind::Statement || line.text.empty()) {
      if (line.kind == Line::Kind::Conditional) readConditionalDeclaration(line, scope);
      lines = next;
      continue;
    } else if (opensInterface(line)) {
      next = readInterface(lines, scope);
    } else if (opensType(line)) {
      next = readDerivedType(lines, scope);
    } else if (!Phrases(line).constructName().empty() ||
               (!startsWith(line, "entry") && !readDeclaration(line, scope) &&
                !readStatementFunction(line, scope))) {
      break;
    }
    rest = lines = next;
  }
  return rest;
}

std::vector<const Scope*> parseUnits(const File& file, Library& library) {
  return UnitParser(file, library).run();
}

} // namespace polyloom::fortran
