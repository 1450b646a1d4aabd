#pragma once

#include "extract/excerpt.hpp"

namespace polyloom::extract {

/// The value of an integer expression of literals.
std::optional<Int> folded(const Tree& node);

/// Follows the statements by which a time loop passes its buffers round, so that they can be left
/// out and the other statements name each buffer as the first step does.
///
///     b = f(a); tmp = a; a = b; b = tmp;            b = f(a);
///     b = f(a); tmp = a; a = b; b = tmp;      =>    a = f(b);
///
/// What is passed round is a *handle*: a pointer, a container, an allocatable, or an integer that
/// picks a plane as in `cur = 1 - cur`. Such an integer is *pinned*: it is taken to start with a
/// certain value, which the guard must test. All functions throw a quiet Refusal if they give up.
class Rotation {
public:
  /// `step` holds the statements of one step of `loop`, with its calls inlined.
  Rotation(Excerpt& excerpt, const Tree& loop, const Tree& step);

  /// Follows `statement` if all it does is give handles other values, and says whether it did.
  bool follows(const Tree& statement);
  /// Makes `node` name what the handles hold now.
  void rename(Tree& node);
  /// Notes a statement of the step that the new code leaves to the original.
  void skip(const Tree& statement);
  /// Whether `node` holds a statement that `follows` might take.
  [[nodiscard]] bool mayFollowIn(const Tree& node) const;

  /// Whether a handle from outside the step has changed.
  [[nodiscard]] bool hasTurned() const;
  /// Whether the handles that a step reads hold what they held at first.
  [[nodiscard]] bool isAtStart() const;
  /// Checks that `code`, which was renamed in `steps` steps, has no other way to the handles, and
  /// adds what it must assume and restore.
  void finish(std::vector<Tree>& code, int steps);

private:
  struct Handle {
    Tree place;
    /// What it holds now, in the names of the start. Empty if it has no storage.
    Tree value;
    /// What it must hold at the start. Empty if it is set before it is read.
    Tree start;
    bool isSet = false;
    /// How many of the followed statements name it.
    int uses = 0;
    /// Whether a skipped statement comes before the first that sets it.
    bool mayStayStale = false;
  };

  void findUnsteady(const Tree& node, bool isInLoop);
  void findPhases(const Tree& step);
  [[nodiscard]] bool isPhase(const Tree& place) const;
  [[nodiscard]] bool isCopy(const Tree& target, const Tree& value) const;
  [[nodiscard]] bool isOwn(const Handle& handle) const;
  Handle& handleAt(Tree place);
  void renameAddress(Tree& place);
  Tree read(Handle& handle);
  void set(const Tree& place, Tree value);
  [[nodiscard]] Tree firstValueOf(const Tree& place) const;
  void checkTemporary(const Handle& handle, int steps) const;
  void checkStore(const Tree& target) const;
  void keepApart(const Tree& handle, const Tree& other);
  [[noreturn]] void giveUp() const { throw Refusal{loop_.begin, "", Reason::Quiet}; }

  Excerpt& excerpt_;
  const Tree& loop_;
  std::deque<Handle> handles_;
  /// The variables that the step declares, and those that it sets in ways that are not followed.
  std::set<const Variable*> declared_;
  std::set<const Variable*> unsteady_;
  /// The variables and members that pick planes.
  std::set<const Variable*> phases_;
  /// The types of the records that were passed round or copied.
  std::vector<DataType> records_;
  bool hasSkipped_ = false;
};

} // namespace polyloom::extract
