#include "object_graph.hpp"

#include "support/ranges.hpp"

namespace polyloom::driver {
namespace {

/// An object is made with the sources of at most this many others that it calls, nearest first, so
/// that a link's time grows only with the number of its objects.
constexpr int mostCalledFiles = 48;

/// The name in the source of a Fortran procedure: `sweep` for `sweep_`, for gfortran's
/// `__grid_MOD_sweep`, and for flang's `_QMgridPsweep`.
std::string fortranNameOf(const std::string& symbol) {
  const std::size_t capital = symbol.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (capital != std::string::npos)
    return symbol.substr(symbol.find_first_not_of('_', capital + 1));
  return symbol.substr(0, symbol.size() - (symbol.ends_with('_') ? 1 : 0));
}

} // namespace

ObjectGraph::ObjectGraph(const std::vector<LinkedObject>& objects)
    : objects_(objects), modules_(objects.size()) {
  for (int k = 0; k < count(objects); ++k) {
    const Recipe& recipe = objects[k].recipe;
    if (recipe.isFortran && isFile(recipe.source())) modules_[k] = moduleNamesIn(recipe.source());
    for (const std::string& module : modules_[k].defined) definersOfModules_[module].insert(k);
    for (const std::string& symbol : objects[k].defined) {
      definers_.emplace(symbol, k);
      if (recipe.isFortran) definersInFortran_.emplace(fortranNameOf(symbol), k);
    }
  }
}

/// The other objects in the language of `caller` that define these names.
std::vector<int> ObjectGraph::definersOf(const Definers& definers, const Words& names,
                                         int caller) const {
  std::vector<int> found;
  for (const std::string& name : names)
    for (auto [entry, end] = definers.equal_range(name); entry != end; ++entry)
      if (const int k = entry->second;
          k != caller && !excluded_.contains(k) &&
          objects_[k].recipe.isFortran == objects_[caller].recipe.isFortran)
        addOnce(found, k);
  return found;
}

std::vector<int> ObjectGraph::calledByLoopsOf(int caller) const {
  const Recipe& recipe = objects_[caller].recipe;
  return definersOf(recipe.isFortran ? definersInFortran_ : definers_, recipe.calls, caller);
}

std::vector<int> ObjectGraph::callers() const {
  std::vector<int> all = consecutive(0, count(objects_));
  std::erase_if(all, [this](int k) {
    return !objects_[k].isLinked || excluded_.contains(k) || calledByLoopsOf(k).empty();
  });
  return all;
}

std::optional<int> ObjectGraph::definerOfModule(const std::string& module) const {
  const auto found = definersOfModules_.find(module);
  if (found == definersOfModules_.end() || count(found->second) > 1) return std::nullopt;
  const int k = *found->second.begin();
  return excluded_.contains(k) ? std::nullopt : std::optional(k);
}

std::vector<int> ObjectGraph::neededBy(int caller) const {
  std::vector<int> called = calledByLoopsOf(caller);
  for (int next = 0; next < count(called) && count(called) < mostCalledFiles; ++next)
    for (const int k : definersOf(definers_, objects_[called[next]].undefined, caller))
      addOnce(called, k);
  called.resize(std::min(count(called), mostCalledFiles));
  std::vector<int> needed;
  std::set<int> visited;
  const std::function<void(int)> visit = [&](int k) {
    if (!visited.insert(k).second) return;
    for (const std::string& module : modules_[k].used)
      if (const std::optional<int> definer = definerOfModule(module)) visit(*definer);
    if (k != caller) needed.push_back(k);
  };
  visit(caller);
  for (const int k : called) visit(k);
  return needed;
}

Words ObjectGraph::modulesLackedBy(int object) const {
  Words modules = modules_[object].used;
  std::erase_if(modules,
                [this](const std::string& name) { return definerOfModule(name).has_value(); });
  return modules;
}

} // namespace polyloom::driver
