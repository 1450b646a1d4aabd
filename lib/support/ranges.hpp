#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <string>
#include <vector>

namespace polyloom {

/// A container's size in the type that numbers variables, statements and loops.
template <class Container>
int count(const Container& items) {
  return static_cast<int>(std::size(items));
}

template <class Container, class Value>
bool contains(const Container& items, const Value& value) {
  return std::find(std::begin(items), std::end(items), value) != std::end(items);
}

template <class Value>
void addOnce(std::vector<Value>& items, const Value& value) {
  if (!contains(items, value)) items.push_back(value);
}

template <class Value>
void append(std::vector<Value>& items, std::vector<Value> more) {
  items.insert(items.end(), std::make_move_iterator(more.begin()),
               std::make_move_iterator(more.end()));
}

/// The results of `make` for each of `items`, in order.
template <class Items, class Make>
auto listOf(Items&& items, Make make) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(make, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (auto&& item : items) results.push_back(std::invoke(make, item));
  return results;
}

/// Those of `items` that pass `test`.
template <class Value, class Test>
std::vector<Value> filtered(std::vector<Value> items, Test test) {
  std::erase_if(items, [&](const Value& item) { return !std::invoke(test, item); });
  return items;
}

template <class Map>
auto keysIn(const Map& map) {
  return listOf(map, &Map::value_type::first);
}

template <class Map>
auto valuesIn(Map map) {
  return listOf(map, [](auto& entry) { return std::move(entry.second); });
}

/// `a`, and then `b`.
template <class Value>
std::vector<Value> concatenated(std::vector<Value> a, std::vector<Value> b) {
  append(a, std::move(b));
  return a;
}

/// `first`, `first + 1`, ..., `length` numbers in all.
inline std::vector<int> consecutive(int first, int length) {
  std::vector<int> numbers(length);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

inline std::string join(const std::vector<std::string>& words, const std::string& separator) {
  std::string text;
  for (int k = 0; k < count(words); ++k) text += (k > 0 ? separator : "") + words[k];
  return text;
}

} // namespace polyloom
