#pragma once

#include "linked_objects.hpp"
#include "modules.hpp"

namespace polyloom::driver {

/// Which objects of a link call which, and whose Fortran modules they use. An object is known by
/// its place in the list.
class ObjectGraph {
public:
  explicit ObjectGraph(const std::vector<LinkedObject>& objects);

  /// From now on the object counts as one without a recipe.
  void exclude(int object) { excluded_.insert(object); }

  /// The linked objects whose loops call another.
  [[nodiscard]] std::vector<int> callers() const;
  /// The objects whose sources `caller` is read with, each after those whose modules it uses.
  [[nodiscard]] std::vector<int> neededBy(int caller) const;
  /// The modules that `object` uses, and that not just one object defines.
  [[nodiscard]] Words modulesLackedBy(int object) const;

private:
  using Definers = std::multimap<std::string, int>;

  [[nodiscard]] std::vector<int> definersOf(const Definers& definers, const Words& names,
                                            int caller) const;
  [[nodiscard]] std::vector<int> calledByLoopsOf(int caller) const;
  [[nodiscard]] std::optional<int> definerOfModule(const std::string& module) const;

  const std::vector<LinkedObject>& objects_;
  std::vector<ModuleNames> modules_;
  /// By the linker's name, and by that in a Fortran source.
  Definers definers_;
  Definers definersInFortran_;
  std::map<std::string, std::set<int>> definersOfModules_;
  std::set<int> excluded_;
};

} // namespace polyloom::driver
