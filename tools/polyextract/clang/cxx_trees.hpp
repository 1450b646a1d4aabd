#pragma once

#include "clang/source.hpp"

/// Makes the trees that stand for C++'s references and temporaries. A reference is a pointer, and
/// each use of it follows that pointer.
namespace polyloom::c {

inline constexpr Builder build{Language::C};

/// `*pointer`.
Tree followed(Tree pointer);
/// The pointer that a reference to `place` holds; an Opaque unless that is memory with a name.
Tree boundTo(Source& source, Tree place);
/// Marks a place as standing for a copy of its value, which no reference may take for the place.
Tree asTemporary(Tree value);
bool isTemporary(const Tree& node);

/// What is not modelled, and may keep the addresses of its operands.
Tree opaqueTree(Source& source, const std::string& what, Reason reason, std::vector<Tree> operands);
/// `value` as a `type`, with a conversion that is written out.
Tree castTo(const DataType& type, Tree value);
/// `pointer + distance`.
Tree offsetBy(Tree pointer, Tree distance);

/// A Block that the source does not have, around the text in `span`. Its last statement may end in
/// a loop that becomes a region.
Tree impliedBlock(std::vector<Tree> statements, Span span);

/// Drops an implicit conversion to `bool`, which is what C does with any condition.
void asCondition(Tree& node);
/// Gives the parts of `node` that have no place in the file this one.
void placeAt(Tree& node, int begin);

/// Whether the tree of `node` may stand in several places, or in none, without other effects.
bool isRepeatable(const Tree& node);

} // namespace polyloom::c
