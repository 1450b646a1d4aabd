#include "commgen/programs.hpp"

#include "common/files.hpp"
#include "support/text.hpp"

#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace polyloom {
namespace {

/// A private temporary folder for one run of a program.
class Workshop {
public:
  Workshop() : folder_(std::filesystem::temp_directory_path() / "commgen-XXXXXX") {
    if (::mkdtemp(folder_.data()) == nullptr)
      throw Error({folder_}, std::string("cannot create: ") + std::strerror(errno));
  }
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  /// Runs `command SOURCE -o RESULT`, and returns the result if it succeeds.
  std::optional<std::string> run(std::vector<std::string> command, const std::string& source,
                                 const std::string& suffix) {
    const std::string input = folder_ + "/routines" + suffix;
    const std::string output = folder_ + "/result";
    writeFile(input, source);
    command.insert(command.end(), {input, "-o", output});
    if (!succeeds(command)) return std::nullopt;
    return readFile(output).contents;
  }

  [[nodiscard]] std::string messages() const { return readFile(log()).contents; }

private:
  [[nodiscard]] std::string log() const { return folder_ + "/log"; }

  bool succeeds(std::vector<std::string>& command) const {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    const std::string logFile = log();
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, logFile.c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &held_.before());
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], &files, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0)
      throw Error({"commgen"}, "cannot run " + shown(command[0]) + ": " + std::strerror(error));
    int status = 0;
    return ::waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
  }

  SignalsHeld held_;
  std::string folder_;
};

} // namespace

std::string runPreprocessor(const std::string& text, bool isFortran) {
  std::vector<std::string> command = {"cpp", "-P", "-C", "-undef", "-nostdinc", "-w"};
  if (isFortran) command.emplace_back("-traditional-cpp");
  Workshop workshop;
  if (std::optional<std::string> output = workshop.run(command, text, ".c")) return *output;
  const std::string messages = workshop.messages();
  constexpr std::string_view mark = ": error: ";
  for (const std::string_view line : linesOf(messages))
    if (const std::size_t at = line.find(mark); at != std::string_view::npos)
      throw Error({std::string(line.substr(0, at))},
                  std::string(trimmed(line.substr(at + mark.size()))));
  throw Error({"commgen"}, "cpp failed:\n" + std::string(trimmed(messages)));
}

std::string runCompiler(const std::string& compiler, const std::string& source, bool isFortran) {
  Workshop workshop;
  if (std::optional<std::string> object = workshop.run(
          {compiler, "-c", "-O2", "-fPIC", "-ffp-contract=off"}, source, isFortran ? ".f90" : ".c"))
    return *object;
  throw Error({"commgen"},
              shown(compiler) + " failed:\n" + std::string(trimmed(workshop.messages())));
}

} // namespace polyloom
