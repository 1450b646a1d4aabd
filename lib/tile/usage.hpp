#pragma once

#include "tile/site.hpp"

namespace polyloom {

/// How an element moves through memory as one counter grows.
enum class Stride : std::uint8_t { None, Unit, Far };

/// The distinct Elements of a statement's body.
std::vector<const Expr*> elementsOf(const Statement& statement);
/// The temporary that an Element of statement `s` belongs to, or null.
const Temporary* temporaryOf(const Site& site, int s, const Expr& element);
/// Whether `expr` has a different value or place, or reads another copy, as `counter` changes.
bool variesWith(const Site& site, int s, const Expr& expr, int counter);
/// A temporary's copies are laid out to suit, so they count as Unit.
Stride strideOf(const Site& site, int s, const Expr& element, int counter);

/// The numbers of elements outside temporaries that a counter moves by one, and further.
struct Strides {
  int unit = 0;
  int far = 0;
};
Strides stridesOf(const Site& site, int s, int counter);

/// A part of a cache, in bytes.
inline std::int64_t shareOf(std::int64_t bytes, double share) {
  return static_cast<std::int64_t>(static_cast<double>(bytes) * share);
}

/// The declared extent of a dimension that `counter` runs along, or 0.
std::int64_t likelyLength(const Site& site, int s, int counter);
/// Whether tiles of `row` of this size are likely to be fewer than the cores.
bool starvesCores(const Site& site, const Values& row, std::int64_t size);
/// `size`, halved while it would starve the cores and the half is a multiple of `unit`.
std::int64_t sizeForCores(const Site& site, const Values& row, std::int64_t size,
                          std::int64_t unit);

/// The Element that a statement of one assignment both reads and writes, or null.
const Expr* updatedElement(const Statement& statement);
/// The size of the widest element that the statements here touch.
int elementBytes(const Site& site);
/// The operations in one instance of each of the deepest statements.
int operationsOf(const Site& site);
/// Whether an instance reads what one a few steps of `counter` away reads too.
bool sharesReads(const Site& site, int s, int counter);

/// Packs an element of statement `s`, indexed by those of the loops `below` that it depends on.
void packAlong(Site& site, int s, const Expr& element, const Nodes& below);

/// A Hold or Pack of `expr`, if the tree can name it and nothing here is in its way.
std::optional<Node> buffered(const Site& site, Node::Kind kind, int s, const Expr& expr,
                             std::vector<std::string> loops);

} // namespace polyloom
