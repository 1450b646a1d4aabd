#pragma once

#include "extract/draft.hpp"

namespace polyloom::extract {

/// The kind of Expr for a Unary, Binary, Convert, Select or Call.
Expr::Kind exprKindOf(const Tree& node);

/// A Block of those `parts` that do something, or the only one.
Expr blockOf(std::vector<Expr> parts);

/// Turns a tree into the body and the references of one statement. Throws a Refusal if it cannot.
class Translator {
public:
  Translator(Evaluator& evaluator, Drafts& drafts, Draft& draft)
      : evaluator_(evaluator), excerpt_(evaluator.excerpt), state_(evaluator.state),
        drafts_(drafts), draft_(draft) {}

  /// Unless `guard` is null, `node` runs only if that is true.
  void translate(const Tree& node, const Tree* guard);

private:
  Expr statement(const Tree& node);
  Expr leave(const Tree& node);
  Expr simpleStatement(const Tree& node);
  Expr declaration(const Tree& node);
  void initialise(const Tree& target, const Tree& initialiser, Expr& block);
  Expr assignment(const Tree& node);
  [[nodiscard]] bool isWorthRepeating(const Tree& assignment) const;
  Expr pointerAssignment(const Tree& node);
  Expr choice(const Tree& node);
  Expr loop(const Tree& node);
  /// A variable that a loop which is not affine steps from a known start.
  struct Window {
    const Variable* variable = nullptr;
    Polynomial start;
  };
  std::vector<Window> windowsOf(const Tree& loop);
  /// Bounds the variable in the loop's body, if a store there suggests a bound, and returns the
  /// check of that.
  Expr enterWindow(const Window& window, const Tree& loop);
  Expr fullExpression(const Tree& node);
  Expr expression(const Tree& node);
  Expr test(const Tree& node);
  Expr assign(const Tree& node);
  Expr call(const Tree& node);
  Expr operation(const Tree& node);
  Expr argument(const Tree& node, const Tree& call);
  Expr wholeAssignment(const Tree& node);
  Expr wholeValue(const Tree& node, const Tree& statement);
  Expr wholeSection(const Tree& node, const Tree& statement);
  Expr section(const Tree& node, const Tree& call);
  [[nodiscard]] Expr pointerArgument(const Tree& node) const;
  Expr read(const Tree& node);
  Expr load(Place place, const Tree& node);
  /// Nothing unless a choice within the innermost loop decides on a subscript of `place`.
  std::optional<Expr> chosenLoad(const Place& place, const Tree& node);
  /// A use of a new variable, whose value is never followed.
  const Tree& newLocal(const std::string& name, const DataType& type, int offset);
  /// Puts the value of an Unknown into a new variable, which stands for it from then on.
  Expr save(int symbol, const std::string& name);
  std::vector<Expr> saveUnknowns(const std::vector<int>& symbols, const std::string& name);
  /// As `Evaluator::join`. Where that needs the outcome, the branches of `choice` save it.
  void joinBranches(const Tree& node, const Condition& condition, const State& taken,
                    const State& other, Expr& choice);
  [[nodiscard]] std::optional<Expr> asIndex(const Value& value, const Tree& variable) const;
  Expr element(Place place, const Tree& node);
  void readInCall(const Tree& node, const Tree& call);
  /// Runs `taken` where `condition` holds and `other` where it fails.
  Condition branch(const Tree& condition, const std::function<void()>& taken,
                   const std::function<void()>& other);
  void noteWrite(const Expr& target);

  Evaluator& evaluator_;
  Excerpt& excerpt_;
  State& state_;
  Drafts& drafts_;
  Draft& draft_;
  /// What every way to this point has written.
  std::vector<Place> assigned_;
  int loops_ = 0;
  /// Whether a load may become a Select, which Fortran needs a statement for.
  bool splitsLoads_ = true;
};

} // namespace polyloom::extract
