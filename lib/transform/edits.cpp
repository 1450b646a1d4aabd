#include "transform/edits.hpp"

#include "model/naming.hpp"
#include "transform/spacetime.hpp"

namespace polyloom {
namespace {

using Kind = LoopEdit::Kind;

/// A loop, or a statement if it has no names.
struct Item {
  std::vector<std::string> names;
  /// For each statement within it, the loop's value.
  std::map<int, Affine> values;
  std::vector<Item> body;
};

using Items = std::vector<Item>;

Items originalOrder(const Region& region) {
  Items top;
  for (int s = 0; s < count(region.statements); ++s) {
    const Statement& statement = region.statements[s];
    const int shared = s == 0 ? 0 : commonDepth(region.statements[s - 1], statement);
    Items* items = &top;
    for (int d = 0; d < statement.depth(); ++d) {
      const Counter& counter = statement.counters[d];
      if (d >= shared)
        items->push_back({.names = {counter.name, sourceName(region, counter.name)}});
      items->back().values[s] = Affine::variable(region.parameterCount() + d, counter.direction);
      items = &items->back().body;
    }
    items->emplace_back().values[s] = Affine();
  }
  return top;
}

void appendRows(const Items& items, Mapping& mapping) {
  for (int k = 0; k < count(items); ++k) {
    for (const auto& [s, value] : items[k].values) {
      if (count(items) > 1) appendRow(mapping.statements[s], Affine(k), 1, Quality::Unknown);
      if (!items[k].names.empty()) appendRow(mapping.statements[s], value, 1, Quality::Unknown);
    }
    appendRows(items[k].body, mapping);
  }
}

/// Applies one step to one region.
class Editor {
public:
  Editor(const Region& region, const LoopEdit& edit) : region_(region), edit_(edit) {}

  /// Whether it fitted anywhere.
  bool apply(Items& items) {
    visit(items);
    return hasFitted_;
  }

private:
  [[nodiscard]] bool isChosen(int s) const {
    return edit_.statements.empty() || contains(edit_.statements, region_.statements[s].number);
  }

  [[nodiscard]] bool matches(const Item& item, const std::string& name) const {
    return contains(item.names, name) && std::ranges::any_of(item.values, [&](const auto& entry) {
             return isChosen(entry.first);
           });
  }

  void visit(Items& items) {
    if (edit_.kind == Kind::Fuse) fuse(items);
    for (Item& item : items) {
      const bool isPaired = edit_.kind == Kind::Interchange || edit_.kind == Kind::Skew;
      around_.push_back(&item);
      if (isPaired) combineWithOuter(item);
      if (edit_.kind == Kind::Reverse && matches(item, edit_.loop)) reverse(item);
      if (edit_.kind == Kind::Shift && matches(item, edit_.loop)) shift(item);
      visit(item.body);
      around_.pop_back();
    }
    if (edit_.kind == Kind::Distribute) distribute(items);
  }

  /// The nearest loop around the current one with that name, or null.
  [[nodiscard]] Item* outer(const std::string& name) const {
    const auto found = std::find_if(around_.rbegin() + 1, around_.rend(),
                                    [&](const Item* item) { return contains(item->names, name); });
    return found == around_.rend() ? nullptr : *found;
  }

  void combineWithOuter(Item& inner) {
    Item* const loop = matches(inner, edit_.other) ? outer(edit_.loop) : nullptr;
    Item* const other = matches(inner, edit_.loop) ? outer(edit_.other) : nullptr;
    if (loop != nullptr)
      combine(*loop, inner);
    else if (other != nullptr)
      combine(inner, *other);
  }

  void combine(Item& loop, Item& other) {
    hasFitted_ = true;
    requireWithin(loop, edit_.loop, other, edit_.other);
    if (edit_.kind == Kind::Skew) {
      for (auto& [s, value] : loop.values) value.addMultiple(edit_.factor, other.values.at(s));
      return;
    }
    requireWithin(other, edit_.other, loop, edit_.loop);
    std::swap(loop.names, other.names);
    std::swap(loop.values, other.values);
  }

  void requireWithin(const Item& a, const std::string& nameOfA, const Item& b,
                     const std::string& nameOfB) const {
    for (const auto& [s, value] : a.values)
      if (!b.values.contains(s))
        throw Error(edit_.location, "expected perfectly nested loops, but " +
                                        region_.statements[s].name() + " is in " + nameOfA +
                                        " and not in " + nameOfB + "; distribute " + nameOfA +
                                        " first");
  }

  void reverse(Item& loop) {
    hasFitted_ = true;
    for (auto& [s, value] : loop.values) value *= -1;
  }

  void shift(Item& loop) {
    hasFitted_ = true;
    Affine amount(edit_.offset);
    for (const auto& [name, factor] : edit_.parameterOffsets) {
      const auto found = std::ranges::find(region_.parameters, name, &Parameter::name);
      if (found == region_.parameters.end())
        throw Error(edit_.location, name + " is not a parameter of the region at line " +
                                        std::to_string(region_.location.line));
      amount.set(static_cast<int>(found - region_.parameters.begin()), factor);
    }
    for (auto& [s, value] : loop.values)
      if (isChosen(s)) value += amount;
  }

  void fuse(Items& items) {
    for (Item& item : std::exchange(items, {})) {
      if (items.empty() || !matches(items.back(), edit_.loop) || !matches(item, edit_.other)) {
        items.push_back(std::move(item));
        continue;
      }
      hasFitted_ = true;
      for (const std::string& name : item.names) addOnce(items.back().names, name);
      items.back().values.merge(item.values);
      append(items.back().body, std::move(item.body));
    }
  }

  void distribute(Items& items) {
    for (Item& item : std::exchange(items, {})) {
      if (!matches(item, edit_.loop) || count(item.body) < 2) {
        items.push_back(std::move(item));
        continue;
      }
      hasFitted_ = true;
      for (Item& part : item.body) {
        Item& copy = items.emplace_back(Item{item.names});
        for (const auto& [s, value] : part.values) copy.values[s] = item.values.at(s);
        copy.body.push_back(std::move(part));
      }
    }
  }

  const Region& region_;
  const LoopEdit& edit_;
  /// The current item, after the loops around it.
  std::vector<Item*> around_;
  bool hasFitted_ = false;
};

std::string misfit(const LoopEdit& edit) {
  std::string text = "there is no loop " + edit.loop;
  if (edit.kind == Kind::Interchange || edit.kind == Kind::Skew)
    text += " around or within a loop " + edit.other;
  if (edit.kind == Kind::Fuse) text += " that a loop " + edit.other + " follows directly";
  if (edit.kind == Kind::Distribute) text += " whose body has several parts";
  return edit.statements.empty() ? text : text + " for these statements";
}

} // namespace

std::vector<Mapping> editedOrder(const Program& program, const std::vector<LoopEdit>& edits) {
  auto orders =
      listOf(program.regions, [&](const Region& region) { return originalOrder(region); });
  for (const LoopEdit& edit : edits) {
    bool hasFitted = false;
    for (int r = 0; r < count(orders); ++r)
      hasFitted = Editor(program.regions[r], edit).apply(orders[r]) || hasFitted;
    if (!hasFitted) throw Error(edit.location, misfit(edit));
  }
  std::vector<Mapping> mappings(orders.size());
  for (int r = 0; r < count(orders); ++r) {
    mappings[r].statements.resize(program.regions[r].statements.size());
    appendRows(orders[r], mappings[r]);
  }
  return mappings;
}

} // namespace polyloom
