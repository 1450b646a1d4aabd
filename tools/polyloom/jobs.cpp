#include "jobs.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::driver {
namespace {

/// Whether `source` is an operand of the command, and not just the stem of its outputs' names.
bool reads(const Words& command, const std::string& source) {
  for (int at = 1; at < count(command); ++at)
    if (command[at] == source &&
        !contains(Words{"-dumpbase", "-main-file-name", "-MT", "-MQ"}, command[at - 1]))
      return true;
  return false;
}

Job jobOf(const Argument& source, const Words& command) {
  const std::string program = fs::path(command[0]).filename();
  // Clang's command ends in `-x LANGUAGE FILE`.
  const std::string& language = command[command.size() - 2];
  Job job{.source = source,
          .isGnu = program == "cc1" || program == "cc1plus" || program == "f951",
          .isCxx = program == "cc1plus" || language == "c++",
          .words = command};
  if (program == "f951" || job.has("-fc1"))
    job.kind = Job::Kind::Fortran;
  else if (job.isGnu
               ? !job.has("-lang-asm") && !job.has("-fpreprocessed") && !job.has("--output-pch")
               : job.has("-cc1") && (language == "c" || job.isCxx))
    job.kind = Job::Kind::C;
  return job;
}

} // namespace

bool Job::has(std::string_view prefix) const {
  return std::ranges::any_of(words,
                             [&](const std::string& word) { return word.starts_with(prefix); });
}

Words Job::values(const std::string& option) const {
  Words values;
  for (int at = 1; at < count(words); ++at)
    if (words[at - 1] == option)
      values.push_back(words[at]);
    else if (option.size() == 2 && words[at].size() > 2 && words[at].starts_with(option))
      values.push_back(words[at].substr(2));
  return values;
}

bool Job::hasOpenMp() const {
  return contains(words, "-fopenmp");
}

std::vector<Words> commandsFor(const CompilerCommand& command, const Words& arguments) {
  const ProcessResult answer = command.run(joined({{"-###"}, arguments}));
  std::vector<Words> commands;
  for (const std::string_view line : linesOf(answer.errors))
    if (const auto words = splitWords(line);
        answer.succeeded() && line.starts_with(' ') && words && count(*words) > 1)
      commands.push_back(withResponseFiles(*words));
  return commands;
}

std::string preprocessedText(const CompilerCommand& command, const Job& job,
                             const std::string& path) {
  const ProcessResult result =
      command.run(joined({command.words(Flag), {"-w", "-E"}, job.source.language, {path}}));
  return result.succeeded() ? result.output : "";
}

Jobs jobsOf(const CompilerCommand& command) {
  // With -save-temps, each source would take several commands.
  Words arguments = command.words(~(Report | Temporaries));
  for (const Argument& argument : command.arguments())
    if (argument.role == Temporaries && count(argument.words) == 2)
      append(arguments, argument.words);
  std::vector<Words> commands = commandsFor(command, arguments);
  Jobs jobs{.areKnown = !commands.empty()};
  if (jobs.areKnown && !command.value(Phase)) {
    jobs.link = std::move(commands.back());
    commands.pop_back();
  }
  for (const Argument& argument : command.arguments()) {
    const auto reader = std::ranges::find_if(commands, [&](const Words& words) {
      return argument.role == Input && reads(words, argument.value);
    });
    if (reader != commands.end()) jobs.compilations.push_back(jobOf(argument, *reader));
  }
  return jobs;
}

} // namespace polyloom::driver
