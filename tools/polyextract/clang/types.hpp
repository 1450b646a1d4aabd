#pragma once

#include "clang/text.hpp"

#include <deque>
#include <map>
#include <unordered_map>

namespace polyloom::c {

struct CursorHash {
  std::size_t operator()(CXCursor cursor) const { return clang_hashCursor(cursor); }
};

struct CursorEquality {
  bool operator()(CXCursor a, CXCursor b) const { return clang_equalCursors(a, b) != 0; }
};

template <class Value>
using CursorMap = std::unordered_map<CXCursor, Value, CursorHash, CursorEquality>;

/// The `origin` of a Variable, a Procedure or a written cast is a cursor. This gives it, or a null
/// cursor if there is none.
CXCursor cursorOf(const void* origin);

/// Lowers the types of C and C++, and owns their shapes and members. Types that two files spell and
/// lay out alike have one Shape, and one Variable for each member.
class Types {
public:
  explicit Types(bool isCxx) : isCxx_(isCxx) {}

  /// A reference and an iterator are pointers.
  DataType of(CXType type);
  /// Likewise, with the members of the records that a copy of it would copy.
  DataType whole(CXType type);
  DataType pointerTo(const DataType& target);
  const Variable* member(CXCursor field);
  /// Gives a detour to the members that fail `mayName`, and to those that are not public and are
  /// yet to be lowered.
  void hideMembers(const std::function<bool(CXCursor)>& mayName);
  /// A member that has a spelling. It is the same for all that are spelt alike in one record.
  const Variable* computed(const DataType& record, const Variable& model);
  /// The array that a `std::array` wraps; null if it has no elements.
  const Variable* elementsOfArray(CXType type);
  /// Whether the file of `cursor` has used `record` without seeing its members.
  [[nodiscard]] bool isIncompleteIn(CXCursor cursor, const Shape& record) const;

private:
  /// A Shape, and what tells it from others of its spelling.
  struct Spelt {
    /// Empty for a record whose members no file has shown so far.
    std::string layout;
    Shape shape;
  };

  Shape& shapeOf(CXType bare);
  std::string layoutOf(CXType bare);
  void describe(Shape& shape, CXType bare);

  bool isCxx_;
  bool hidesMembers_ = false;
  /// By libclang's canonical type.
  std::map<const void*, Shape*> shapes_;
  std::multimap<std::string, Spelt> spelt_;
  std::set<std::pair<const void*, const Shape*>> incomplete_;
  std::deque<Shape> pointers_;
  std::map<const Shape*, Shape> wrappedArrays_;
  CursorMap<const Variable*> members_;
  /// By the record and the member's place in it.
  std::map<std::pair<const Shape*, std::string>, Variable> fields_;
  std::map<std::pair<const Shape*, std::string>, Variable> computed_;
};

/// For a place or an address that starts from a variable, text like it with zero for each
/// subscript.
std::optional<std::string> textOfSameType(const Tree& node);

} // namespace polyloom::c
