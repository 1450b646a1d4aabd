#pragma once

#include "compiler/reading.hpp"

namespace polyloom::fortran {

/// Tells where gfortran takes `exp` and its kin from the C library's vector forms, whose bits
/// differ from the scalar ones. The first question compiles the file to assembly, and reads the
/// calls there.
class VectorCalls {
public:
  explicit VectorCalls(const Reading& reading) : reading_(reading) {}

  /// Lines of the source, with both ends.
  using Lines = std::pair<int, int>;

  /// Whether the assembly shows that a statement makes only scalar calls. `procedure` has the lines
  /// of the procedure that holds it.
  bool areScalar(Lines statement, Lines procedure);

private:
  void read(std::string_view assembly);
  [[nodiscard]] std::optional<std::string> compiled() const;

  const Reading& reading_;
  std::optional<bool> isKnown_;
  bool hasVectorCalls_ = false;
  /// The lines that have any code, a vector call, and a scalar call of such a function.
  std::set<int> withCode_;
  std::set<int> withVector_;
  std::set<int> withScalar_;
};

} // namespace polyloom::fortran
