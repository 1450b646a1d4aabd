#include "common/tool.hpp"

#include "common/files.hpp"
#include "support/budget.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

#include <csignal>
#include <cstdio>

namespace polyloom {
namespace {

enum Status : std::uint8_t { Done = 0, Refused = 1, WrongUsage = 2 };

std::vector<Option> optionsOf(const Tool& tool) {
  std::vector<Option> options = tool.options;
  if (tool.writesStream) options.push_back({"--emit", "NAME", "write only this section, bare"});
  append(options, {{"-o", "FILE", "write to FILE, whole or not at all"},
                   {"--protect", "FILE", "fail if FILE is an input, as the caller will replace it"},
                   {"--strict", "", "fail if a marked region cannot be handled"},
                   {"--assume-legal", "", "accept what can be neither proved nor refuted"},
                   {"--help", "", "show this help"},
                   {"--version", "", "show the version"}});
  return options;
}

std::string helpText(const Tool& tool) {
  std::string text = "Usage: " + tool.name + " [OPTION...] " + tool.operands + "\n";
  text += tool.summary + "\n\n" + optionList(optionsOf(tool));
  return text + "\nExit status: 0 done, 1 input refused, 2 wrong usage. See " + tool.name +
         "(1).\n";
}

Status run(const Tool& tool, const Invocation& invocation,
           const std::function<std::string(const Invocation&)>& job) {
  if (invocation.has("--help") || invocation.has("--version")) {
    writeFile("-", invocation.has("--help") ? helpText(tool)
                                            : tool.name + " (polyloom) " POLYLOOM_VERSION "\n");
    return Done;
  }
  const std::string output = invocation.value("-o").value_or("-");
  if (output.empty()) throw UsageError("-o needs the name of a file");
  if (const auto name = invocation.value("--emit");
      tool.writesStream && name && !contains(sectionNames(), *name))
    throw UsageError("--emit takes " + alternatives(sectionNames()) + ", not " + shown(*name));
  for (const std::string& operand : invocation.operands) invocation.protect(operand);
  try {
    writeFile(output, job(invocation));
  } catch (const NegativeAnswer& answer) {
    writeFile(output, answer.what());
    return Refused;
  }
  return Done;
}

} // namespace

std::optional<std::string> Invocation::value(const std::string& name) const {
  std::optional<std::string> last;
  for (const Given& option : options)
    if (option.name == name) last = option.value;
  return last;
}

void Invocation::protect(const std::string& path) const {
  for (const auto& [name, output] : options)
    if ((name == "-o" || name == "--protect") && wouldOverwrite(output, path))
      throw UsageError("writing " + output + " would overwrite an input");
}

std::vector<InputFile> Invocation::readInputs() const {
  std::vector<InputFile> files;
  for (const std::string& path : operands.empty() ? std::vector<std::string>{"-"} : operands) {
    protect(path);
    files.push_back(readFile(path));
  }
  return files;
}

std::string Invocation::emitted(const Stream& stream) const {
  const std::optional<std::string> name = value("--emit");
  return name ? stream.require(*name).text : stream.str();
}

void report(const std::string& message) {
  std::fputs((message + "\n").c_str(), stderr);
}

std::string optionList(const std::vector<Option>& options) {
  constexpr int helpColumn = 25;
  std::string text;
  for (const Option& option : options) {
    std::string line = "  " + option.name + (option.name.ends_with('=') ? "" : " ") + option.value;
    line.resize(std::max(count(line) + 1, helpColumn), ' ');
    text += line + option.help + "\n";
  }
  return text;
}

int statusOf(const std::string& command, const std::function<int()>& job) {
  const auto complain = [&](const std::string& text) {
    report(diagnostic({command.substr(0, command.find(' '))}, "error", text));
  };
  // Past a limit on the size of files, a write then fails like one to a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return job();
  } catch (const UsageError& error) {
    complain(error.what());
    report("Try '" + command + " --help'.");
    return WrongUsage;
  } catch (const Error& error) {
    report(error.what());
  } catch (const OutOfBudget& error) {
    complain(std::string("the input is too complex: ") + error.what());
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(std::string("internal fault: ") + error.what());
  }
  return Refused;
}

int runTool(const Tool& tool, int argc, char** argv,
            const std::function<std::string(const Invocation&)>& job) {
  return statusOf(tool.name, [&] {
    return run(tool, parseCommandLine(optionsOf(tool), {argv + 1, argv + argc}), job);
  });
}

} // namespace polyloom
