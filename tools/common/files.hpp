#pragma once

#include "format/stream.hpp"

#include <csignal>
#include <string>

/// In all of these the path `-` means standard input or output. Failures throw an Error.
namespace polyloom {

/// Holds back signals while it lives, so that an interrupt leaves no temporary file behind.
class SignalsHeld {
public:
  SignalsHeld();
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld();

  /// The mask that a child process should have.
  [[nodiscard]] const sigset_t& before() const { return before_; }

private:
  sigset_t before_{};
};

InputFile readFile(const std::string& path);

/// Whether writing `output` would replace the regular file `input`, under whatever name.
bool wouldOverwrite(const std::string& output, const std::string& input);

/// A regular file is replaced in one step, so that it never holds a part of `text`.
void writeFile(const std::string& path, const std::string& text);

/// Whether GCC and Clang take a file of this name for a C++ source.
bool hasCxxSuffix(const std::string& path);

} // namespace polyloom
