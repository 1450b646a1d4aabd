#pragma once

#include "c/source.hpp"

namespace polyloom::c {

/// What a call does besides computing a value from its arguments.
struct Effects {
  /// Whether it changes nothing, and reads no more than `reads`.
  bool isPure = false;
  /// Places that are parts of global variables.
  std::vector<const Node*> reads;
  /// The functions of the file that it runs.
  std::vector<const Function*> functions;
  /// Whether it is a function of the C library, or built into the compiler.
  bool isLibrary = false;
  /// The most bytes of variables that it and its callees have on the stack.
  std::int64_t stackBytes = 0;
};

class Calls {
public:
  explicit Calls(Source& source) : source_(source) {}

  /// The body that `call` is sure to run, or null.
  const Function* definitionOf(const Node& call);
  const Effects& effectsOf(const Node& call);
  /// The first call in `node` that is not pure, or null.
  const Node* unknownCallIn(const Node& node);

private:
  [[nodiscard]] bool isLibraryCall(const Node& call) const;
  bool addEffects(const Node& node, Effects& effects);

  Source& source_;
  std::map<std::string, Effects> known_;
  int depth_ = 0;
};

/// The name by which any compiler knows the function of `call`.
std::string portableName(const Node& call);
/// Whether a shared library that defines `function` lets the dynamic linker replace it.
bool isExported(CXCursor function);
/// Whether the call may leave its caller, or change how the code around it runs.
bool disturbsCaller(const Node& call);

} // namespace polyloom::c
