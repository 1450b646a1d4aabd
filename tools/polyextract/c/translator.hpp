#pragma once

#include "c/draft.hpp"
#include "c/evaluator.hpp"

namespace polyloom::c {

/// Turns C into the body and the references of one statement. Throws a Refusal if it cannot.
class Translator {
public:
  Translator(Evaluator& evaluator, Drafts& drafts, Draft& draft)
      : evaluator_(evaluator), scope_(evaluator.scope), drafts_(drafts), draft_(draft) {}

  /// Unless `guard` is null, `node` runs only if that is true.
  void translate(const Node& node, const Node* guard);

private:
  Expr statement(const Node& node);
  Expr simpleStatement(const Node& node);
  Expr declaration(const Node& node);
  void initialise(const Node& target, const Node& initialiser, Expr& block);
  Expr assignment(const Node& node);
  Expr pointerAssignment(const Node& node);
  Expr choice(const Node& node);
  Expr loop(const Node& node);
  Expr fullExpression(const Node& node);
  Expr expression(const Node& node);
  Expr test(const Node& node);
  Expr assign(const Node& node);
  Expr call(const Node& node);
  [[nodiscard]] Expr pointerArgument(const Node& node) const;
  Expr read(const Node& node);
  Expr element(Place place, const Node& node);
  void readInCall(const Node& node, const Node& call);
  /// Runs `taken` where `condition` holds and `other` where it fails.
  void branch(const Node& condition, const std::function<void()>& taken,
              const std::function<void()>& other);
  void noteWrite(const Expr& target);

  Evaluator& evaluator_;
  Scope& scope_;
  Drafts& drafts_;
  Draft& draft_;
  /// What every way to this point has written.
  std::vector<Place> assigned_;
  int loops_ = 0;
};

} // namespace polyloom::c
