#include "common/files.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace polyloom {
namespace {

constexpr std::size_t largestInputMegabytes = 256;

[[noreturn]] void failOn(const std::string& name, const std::string& action) {
  throw Error({name}, "cannot " + action + ": " + std::strerror(errno));
}

/// Owns a file descriptor, which is negative if the file could not be opened.
class Descriptor {
public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int number() const { return number_; }

  /// Writes `text` and closes the file, which is when some file systems report a failure.
  bool finish(std::string_view text) {
    if (number_ < 0) return false;
    while (!text.empty()) {
      const ssize_t written = ::write(number_, text.data(), text.size());
      if (written < 0) return false;
      text.remove_prefix(written);
    }
    return ::close(std::exchange(number_, -1)) == 0;
  }

private:
  int number_;
};

mode_t modeOfNewFiles() {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return 0666 & ~mask;
}

void replaceFile(const std::string& path, const std::string& text, mode_t mode) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  if (error) throw Error({path}, "cannot write: " + error.message());
  std::string temporary = target.parent_path() / ".polyloom-XXXXXX";

  const SignalsHeld held;
  Descriptor file(::mkstemp(temporary.data()));
  if (file.number() < 0) failOn(path, "write");
  if (::fchmod(file.number(), mode) == 0 && file.finish(text) &&
      ::rename(temporary.c_str(), target.c_str()) == 0)
    return;
  const int cause = errno;
  ::unlink(temporary.c_str());
  errno = cause;
  failOn(path, "write");
}

} // namespace

SignalsHeld::SignalsHeld() {
  sigset_t all;
  sigfillset(&all);
  for (const int stop : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&all, stop);
  sigprocmask(SIG_BLOCK, &all, &before_);
}

SignalsHeld::~SignalsHeld() {
  sigprocmask(SIG_SETMASK, &before_, nullptr);
}

InputFile readFile(const std::string& path) {
  InputFile input{.name = path == "-" ? "<stdin>" : path};
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY));
  if (file.number() < 0) failOn(input.name, "read");
  std::array<char, 65536> buffer{};
  while (const ssize_t length = ::read(file.number(), buffer.data(), buffer.size())) {
    if (length < 0) failOn(input.name, "read");
    input.contents.append(buffer.data(), length);
    if (input.contents.size() > largestInputMegabytes << 20U)
      throw Error({input.name},
                  "an input may have at most " + std::to_string(largestInputMegabytes) + " MB");
  }
  return input;
}

bool wouldOverwrite(const std::string& output, const std::string& input) {
  struct stat written = {};
  struct stat read = {};
  if (output == "-" || ::stat(output.c_str(), &written) != 0) return false;
  if ((input == "-" ? ::fstat(STDIN_FILENO, &read) : ::stat(input.c_str(), &read)) != 0)
    return false;
  return S_ISREG(read.st_mode) && read.st_dev == written.st_dev && read.st_ino == written.st_ino;
}

void writeFile(const std::string& path, const std::string& text) {
  struct stat old = {};
  if (path == "-") {
    if (!Descriptor(::dup(STDOUT_FILENO)).finish(text)) failOn("<stdout>", "write");
  } else if (::stat(path.c_str(), &old) != 0) {
    replaceFile(path, text, modeOfNewFiles());
  } else if (S_ISREG(old.st_mode)) {
    if (::access(path.c_str(), W_OK) != 0) failOn(path, "write");
    replaceFile(path, text, old.st_mode & 0777);
  } else if (!Descriptor(::open(path.c_str(), O_WRONLY)).finish(text)) {
    failOn(path, "write");
  }
}

bool hasCxxSuffix(const std::string& path) {
  return std::ranges::any_of(std::array{".cc", ".cp", ".cxx", ".cpp", ".CPP", ".c++", ".C"},
                             [&path](const char* suffix) { return path.ends_with(suffix); });
}

} // namespace polyloom
