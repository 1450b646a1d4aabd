#include "commands.hpp"
#include "paths.hpp"
#include "pipeline.hpp"

#include "support/ranges.hpp"

namespace polyloom::driver {
namespace {

/// A command line, sorted by who is meant.
struct Request {
  Mode mode = Plain;
  Words own;
  Words forCompiler;
  Words forProgram;
};

/// polyloom's options stand before the compiler of `cc`. `check` takes only the long ones.
Request sortedWords(const Words& words) {
  const std::string first = words.empty() ? "" : words[0];
  if (first != "cc" && first != "check" && first != "tune") return {.own = words};
  Request request{.mode = first == "cc" ? Cc : first == "check" ? Check : Tune};
  auto word = words.begin() + 1;
  while (word != words.end() && *word != "--" && (request.mode != Cc || word->starts_with('-'))) {
    const bool isOwn = request.mode != Check || word->starts_with("--");
    const auto end = word + std::min<long>(isOwn ? lengthOfOption(*word) : 1, words.end() - word);
    append(isOwn ? request.own : request.forCompiler, {word, end});
    word = end;
  }
  if (word != words.end() && *word == "--") ++word;
  append(request.mode == Cc ? request.forCompiler : request.forProgram, {word, words.end()});
  return request;
}

int serve(const Request& request) {
  Invocation invocation = parseOptions(request.mode, request.own);
  // With --update, polyloom.mk has passed the variable on by itself.
  if (request.mode == Cc && !invocation.has("--update")) {
    Words words = wordsOfVariable("POLYLOOMFLAGS", "");
    append(words, request.own);
    invocation = parseOptions(Cc, words);
  }
  const auto answer = [](const std::string& text) {
    writeFile("-", text);
    return 0;
  };
  if (invocation.has("--help")) return answer(helpText(request.mode));
  if (invocation.has("--version")) return answer("polyloom " POLYLOOM_VERSION "\n");
  if (invocation.has("--makefile"))
    return answer((toolFolder().parent_path() / "share/polyloom/polyloom.mk\n").string());
  try {
    switch (request.mode) {
    case Cc: return compile(invocation, request.forCompiler);
    case Check: return check(invocation, request.forCompiler, request.forProgram);
    case Tune: return tune(invocation, request.forProgram);
    default: return translate(invocation);
    }
  } catch (const StageFailed& failure) {
    return failure.status;
  }
}

} // namespace
} // namespace polyloom::driver

int main(int argc, char** argv) {
  using namespace polyloom;
  Words words(argv + 1, argv + argc);
  // Under the name polyloom-gcc it is `polyloom cc gcc`.
  constexpr std::string_view prefix = "polyloom-";
  if (const std::string name = driver::fs::path(argv[0]).filename(); name.starts_with(prefix))
    words.insert(words.begin(), {"cc", name.substr(prefix.size())});
  const driver::Request request = driver::sortedWords(words);
  return statusOf(request.mode == driver::Tune ? "polyloom tune" : "polyloom",
                  [&] { return driver::serve(request); });
}
