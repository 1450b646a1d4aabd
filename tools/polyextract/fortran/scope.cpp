#include "fortran/scope.hpp"

#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// Modules that come with compilers and have no source, with how all their names start.
const std::map<std::string, std::vector<std::string_view>>& systemPrefixes() {
  static const std::map<std::string, std::vector<std::string_view>> prefixes = {
      {"iso_c_binding", {"c_"}},
      {"iso_fortran_env",
       {"atomic_", "character_", "compiler_", "error_unit", "file_", "input_unit", "integer_kinds",
        "iostat_", "lock_", "logical_kinds", "numeric_", "output_unit", "real_kinds", "stat_"}},
      {"ieee_arithmetic", {"ieee_"}},
      {"ieee_exceptions", {"ieee_"}},
      {"ieee_features", {"ieee_"}},
      {"omp_lib", {"omp_", "openmp_"}},
      {"omp_lib_kinds", {"omp_"}},
      {"openacc", {"acc_", "openacc_"}},
      {"mpi", {"mpi_", "pmpi_"}},
      {"mpi_f08", {"mpi_", "pmpi_"}}};
  return prefixes;
}

class Lookup {
public:
  Meaning inScope(const Scope& scope, const std::string& name) {
    if (!visited_.emplace(&scope, name).second) return {};
    const auto own = scope.entities.find(name);
    if (!scope.obstacle.empty()) return {nullptr, scope.obstacle};
    if (own != scope.entities.end() && all == nullptr) return {&own->second};
    if (own != scope.entities.end()) all->push_back({&own->second});
    Meaning result;
    for (const Use& use : scope.uses) {
      const auto renamed = use.names.find(name);
      const auto hides = [&](const Use& other) {
        return other.module == use.module &&
               std::ranges::any_of(other.names, [&](const auto& pair) {
                 return pair.second == name && pair.first != name;
               });
      };
      if (renamed == use.names.end() && (use.isOnly || std::ranges::any_of(scope.uses, hides)))
        continue;
      Meaning found =
          inModule(scope, use.module, renamed == use.names.end() ? name : renamed->second);
      if (found.entity != nullptr) return found;
      if (renamed != use.names.end() && found.doubt.empty() && all == nullptr)
        found.doubt = "it comes from the module " + shown(use.module);
      if (result.doubt.empty()) result = std::move(found);
    }
    return result;
  }

  /// If it is set, it gets the entities that are found, and the search goes on.
  std::vector<Meaning>* all = nullptr;

private:
  Meaning inModule(const Scope& user, const std::string& module, const std::string& name) {
    const auto system = systemPrefixes().find(module);
    if (const auto known = user.library->modules.find(module);
        known != user.library->modules.end()) {
      const Scope& scope = *known->second;
      const auto access = scope.isPrivate.find(name);
      if (access == scope.isPrivate.end() ? scope.isPrivateByDefault : access->second) return {};
      if (Meaning found = inScope(scope, name);
          found.entity != nullptr || system == systemPrefixes().end())
        return found;
    }
    if (system == systemPrefixes().end())
      return {nullptr,
              "it may come from the module " + shown(module) + "; name its source with --module"};
    if (std::ranges::none_of(system->second, [&](auto start) { return name.starts_with(start); }))
      return {};
    return {nullptr, "it may come from the module " + shown(module)};
  }

  std::set<std::pair<const Scope*, std::string>> visited_;
};

} // namespace

bool Entity::isAssumedSize() const {
  return !bounds.empty() && (bounds.back().is(Term::Kind::Range) ? bounds.back()[1] : bounds.back())
                                .is(Term::Kind::Other);
}

Entity& Scope::declare(const std::string& name) const {
  return entities.try_emplace(name, Entity{.name = name, .scope = this, .number = count(entities)})
      .first->second;
}

bool Scope::mayMention(const std::string& name) const {
  return std::ranges::any_of(lines, [&](const Line& line) { return line.mayMention(name); });
}

Meaning meaningOf(const Scope& scope, const std::string& name) {
  for (const Scope* around = &scope; around != nullptr; around = around->host)
    if (Meaning found = Lookup().inScope(*around, name);
        found.entity != nullptr || !found.doubt.empty())
      return found;
  return {};
}

std::vector<Meaning> meaningsOf(const Scope& scope, const std::string& name) {
  std::vector<Meaning> all;
  for (const Scope* around = &scope; around != nullptr; around = around->host) {
    Lookup lookup;
    lookup.all = &all;
    if (Meaning rest = lookup.inScope(*around, name); !rest.doubt.empty())
      all.push_back(std::move(rest));
  }
  return all;
}

const TypeSpec* implicitType(const Scope& scope, const std::string& name) {
  static const TypeSpec integer{Type::Kind::Signed, "integer"};
  static const TypeSpec real{Type::Kind::Real, "real"};
  for (const Scope* around = &scope; around != nullptr; around = around->host) {
    if (const auto rule = around->implicit.find(name[0]); rule != around->implicit.end())
      return &rule->second;
    if (around->isImplicitNone) return nullptr;
    if (around->startsImplicitRules) break;
  }
  return name[0] >= 'i' && name[0] <= 'n' ? &integer : &real;
}

bool isSeenElsewhere(const Entity& variable) {
  const Scope& unit = *variable.scope->unit;
  const bool mayReenter =
      !unit.lines.empty() && unit.lines.front().text.find("recursive") != std::string::npos;
  return unit.isModule || variable.common || (mayReenter && (variable.outlasts || unit.savesAll)) ||
         std::ranges::any_of(unit.contained, [&](const Scope* inner) {
           return !inner->entities.contains(variable.name) && inner->mayMention(variable.name);
         });
}

Library::Library(const Options& options, const Dialect& dialect)
    : options(options), dialect(dialect) {
  using NamedKinds = std::vector<std::pair<std::string, int>>;
  const auto add = [this](const std::string& module, const NamedKinds& kinds) {
    Scope& scope = newScope(nullptr, true);
    modules[module] = &scope;
    for (const auto& [name, kind] : kinds) {
      Entity& entity = scope.declare(name);
      entity.role = Entity::Role::Constant;
      entity.type = {Type::Kind::Signed, "integer"};
      entity.value = {Term::Kind::Literal, std::to_string(kind)};
    }
  };
  add("iso_fortran_env", {{"int8", 1},
                          {"int16", 2},
                          {"int32", 4},
                          {"int64", 8},
                          {"real32", 4},
                          {"real64", 8},
                          {"real128", 16}});
  add("iso_c_binding", {{"c_bool", 1},
                        {"c_signed_char", 1},
                        {"c_short", 2},
                        {"c_int", 4},
                        {"c_long", 8},
                        {"c_long_long", 8},
                        {"c_size_t", 8},
                        {"c_ptrdiff_t", 8},
                        {"c_intptr_t", 8},
                        {"c_int8_t", 1},
                        {"c_int16_t", 2},
                        {"c_int32_t", 4},
                        {"c_int64_t", 8},
                        {"c_float", 4},
                        {"c_double", 8},
                        {"c_float_complex", 4},
                        {"c_double_complex", 8}});
}

void Library::link(const Scope& unit) {
  const Scope* module = unit.host;
  const bool isInSubmodule = module != nullptr && module->isModule && module->host != nullptr;
  while (module != nullptr && module->host != nullptr) module = module->host;
  if (unit.isExternal || (isInSubmodule && !unit.isModule))
    linked_.insert({{module, unit.name}, &unit});
}

const Scope* Library::definitionOf(const std::string& name, const Entity* declared) const {
  const Scope* module = declared != nullptr && declared->isSeparate ? declared->scope : nullptr;
  return linked_.count({module, name}) == 1 ? linked_.find({module, name})->second : nullptr;
}

Scope& Library::newScope(const Scope* host, bool isUnit) {
  Scope& scope = scopes_.emplace_back(Scope{this, host});
  scope.unit = isUnit ? &scope : host->unit;
  scope.isPure = host != nullptr && host->isPure;
  scope.isConcurrent = host != nullptr && host->isConcurrent;
  return scope;
}

} // namespace polyloom::fortran
