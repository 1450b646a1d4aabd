#include "common/process.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace polyloom {
namespace {

using Clock = std::chrono::steady_clock;

/// A file without a name. Unlike a pipe it never fills up, so nobody has to read while we wait.
class Capture {
public:
  explicit Capture(std::string_view text = "") {
    if (!file_ || std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() ||
        std::fseek(file_.get(), 0, SEEK_SET) != 0)
      throw Error({"polyloom"}, std::string("cannot run a program: ") + std::strerror(errno));
  }

  [[nodiscard]] int descriptor() const { return ::fileno(file_.get()); }

  [[nodiscard]] std::string text() const {
    std::string text(::lseek(descriptor(), 0, SEEK_END), '\0');
    text.resize(std::max<ssize_t>(::pread(descriptor(), text.data(), text.size(), 0), 0));
    return text;
  }

private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{
      ::fdopen(::memfd_create("polyloom", MFD_CLOEXEC), "w+"), std::fclose};
};

Words environmentWith(const Words& changes) {
  Words variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  for (const std::string& change : changes) {
    const std::string prefix = change.substr(0, change.find('=')) + "=";
    std::erase_if(variables, [&](const std::string& old) { return old.starts_with(prefix); });
    if (change.starts_with(prefix)) variables.push_back(change);
  }
  return variables;
}

std::vector<char*> pointersTo(Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

/// Returns 0 or the number of an error.
int spawn(pid_t& child, const Command& command, const Capture& input, const Capture& output,
          const Capture& errors) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  const auto redirect = [&](bool isWanted, const Capture& file, int descriptor) {
    if (isWanted) posix_spawn_file_actions_adddup2(&files, file.descriptor(), descriptor);
  };
  redirect(command.input.has_value(), input, STDIN_FILENO);
  redirect(command.capturesOutput, output, STDOUT_FILENO);
  redirect(command.capturesErrors, errors, STDERR_FILENO);
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&files, command.folder.c_str());

  // The child inherits neither the signals that we hold nor that `runTool` ignores SIGXFSZ.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  Words words = command.words;
  Words variables = environmentWith(command.environment);
  const int error = posix_spawnp(&child, words.at(0).c_str(), &files, &attributes,
                                 pointersTo(words).data(), pointersTo(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

/// Returns the status of `waitpid`. Signals must be held.
int awaitEnd(pid_t child, Clock::time_point start, double timeLimit) {
  const sigset_t awaited = awaitedSignals();
  const timespec tick = {.tv_nsec = 100'000'000};
  int status = 0;
  int interruption = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    if (const int signal = ::sigtimedwait(&awaited, nullptr, &tick);
        signal > 0 && signal != SIGCHLD) {
      interruption = signal;
      ::kill(child, signal);
    }
    if (timeLimit > 0 && Clock::now() - start > std::chrono::duration<double>(timeLimit))
      ::kill(child, SIGKILL);
  }
  if (interruption == 0) return status;
  ::raise(interruption);
  throw Interrupted();
}

} // namespace

sigset_t awaitedSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    if (struct sigaction action = {};
        ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&signals, signal);
  return signals;
}

ProcessResult runProcess(const Command& command) {
  const Capture input(command.input.value_or(""));
  const Capture output;
  const Capture errors;
  const SignalsHeld held;
  // Where our parent ignored it, a child's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  const Clock::time_point start = Clock::now();
  pid_t child = 0;
  if (const int error = spawn(child, command, input, output, errors))
    return {.status = error == ENOENT ? 127 : 126,
            .errors = "cannot run " + shown(command.words[0]) + ": " + std::strerror(error) + "\n"};
  const int status = awaitEnd(child, start, command.timeLimit);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return {.status = signal != 0 ? 128 + signal : WEXITSTATUS(status),
          .signal = signal,
          .seconds = std::chrono::duration<double>(Clock::now() - start).count(),
          .output = output.text(),
          .errors = errors.text()};
}

std::optional<Words> splitWords(std::string_view text, Quoting quoting) {
  Words words;
  bool isInWord = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      isInWord = false;
      continue;
    }
    if (!std::exchange(isInWord, true)) words.emplace_back();
    const bool escapes = letter == '\\' && at + 1 < text.size() &&
                         (quote == 0 || quoting == Quoting::ResponseFile ||
                          (quote == '"' && std::strchr("\"\\$`", text[at + 1])));
    if (escapes)
      words.back() += text[++at];
    else if (quote != 0 && letter == quote)
      quote = 0;
    else if (quote == 0 && (letter == '\'' || letter == '"'))
      quote = letter;
    else
      words.back() += letter;
  }
  if (quote != 0) return std::nullopt;
  return words;
}

std::string quoteWords(const Words& words) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("%+,-./:=@_", letter) != nullptr;
  };
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && std::ranges::all_of(word, isPlain)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char letter : word) line += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += '\'';
  }
  return line;
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
  // As with a compiler, a TMPDIR that does not exist is no reason to fail.
  std::string name = std::filesystem::absolute(error ? P_tmpdir : parent) / "polyloom-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw Error({name}, std::string("cannot create: ") + std::strerror(errno));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

} // namespace polyloom
