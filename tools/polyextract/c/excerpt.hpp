#pragma once

#include "c/calls.hpp"

#include <deque>

namespace polyloom::c {

Refusal refusalOf(const Node& unknownCall);

/// The statements that are to become a region, and what their syntax alone tells.
class Excerpt {
public:
  Excerpt(Source& source, Calls& calls, const Function& function, std::span<const Node> originals,
          Span span, bool inlinesCalls);

  [[nodiscard]] const Node* find(const std::function<bool(const Node&)>& test) const;
  [[nodiscard]] bool declares(const Variable* variable) const;
  /// Whether an assignment names it, or a part of it.
  [[nodiscard]] bool assigns(const Variable* variable) const { return written_.contains(variable); }
  /// Whether the memory that `place` names may be changed by a call, or under a name like its own.
  [[nodiscard]] bool mayChange(const Node& place) const;
  /// Whether the name of `variable` means that variable at the start of the region.
  [[nodiscard]] bool sees(const Variable* variable) const;
  /// Whether the constants, globals and functions that `callee` names mean the same in the region.
  [[nodiscard]] bool sharesNames(const Function& callee) const;
  /// Whether the value that `variable` has after `statement` may be read.
  [[nodiscard]] bool isReadAfter(const Node& statement, const Variable* variable) const;
  [[nodiscard]] bool isLiveOut(const Variable* variable) const;

  /// Keeps a node that is not in the source alive.
  const Node& keep(Node node) { return nodes_.emplace_back(std::move(node)); }
  /// Likewise, for code that is to have a flow of its own.
  const Node& keepAsOriginal(Node node);
  /// One like `model` that the region declares.
  const Variable* newVariable(Variable model);
  /// The declaration of a new variable with the value of `initialiser`.
  const Node& declare(const std::string& name, Node initialiser);

  Source& source;
  Calls& calls;
  const Function& function;
  /// Copies, in simpler forms.
  std::vector<Node> statements;
  const Span span;
  bool hasUnknownCall = false;
  /// The functions whose bodies stand in `statements`.
  std::vector<const Function*> inlined;

private:
  std::set<const Variable*> written_;
  /// The variable that each assignment's target starts from, and the member that it ends in.
  std::set<std::pair<const Variable*, std::string>> targets_;
  std::deque<Node> nodes_;
  std::deque<Variable> variables_;
};

} // namespace polyloom::c
