#include "common/tool.hpp"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

namespace polyloom {
namespace {

namespace po = boost::program_options;

bool isLong(const Option& option) {
  return option.name.starts_with("--");
}

bool isJoined(const Option& option) {
  return option.name.ends_with('=');
}

/// What Boost calls the option in its results.
std::string keyOf(const Option& option) {
  return isLong(option) ? option.name.substr(2) : option.name;
}

po::options_description describe(const std::vector<Option>& options) {
  po::options_description description;
  for (const Option& option : options) {
    const bool isLetter = !isLong(option) && !isJoined(option);
    const std::string name = isLetter ? "," + option.name.substr(1) : keyOf(option);
    description.add_options()(name.c_str(), new po::untyped_value(option.value.empty()), "");
  }
  return description;
}

std::vector<po::option> parse(const std::vector<Option>& options,
                              const std::vector<std::string>& words) {
  const auto parseJoined = [&](const std::string& word) -> std::pair<std::string, std::string> {
    for (const Option& option : options)
      if (isJoined(option) && word.starts_with(option.name) && word != option.name)
        return {keyOf(option), word.substr(option.name.size())};
    return {};
  };
  // An abbreviation that works today would break when an option is added.
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  const po::options_description description = describe(options);
  try {
    po::command_line_parser parser(words);
    return parser.options(description).style(style).extra_parser(parseJoined).run().options;
  } catch (const po::invalid_command_line_syntax& error) {
    std::string name = error.get_option_name();
    // Boost gives a letter two dashes.
    if (name.size() == 3) name.erase(0, 1);
    if (error.kind() != po::invalid_syntax::extra_parameter)
      throw UsageError("option '" + name + "' needs a value");
    const auto word = std::ranges::find_if(
        words, [&](const std::string& word) { return word.starts_with(name + "="); });
    throw UsageError("unrecognised option '" + (word != words.end() ? *word : name) +
                     "': it takes no value");
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
}

} // namespace

Invocation parseCommandLine(const std::vector<Option>& options,
                            const std::vector<std::string>& words) {
  Invocation invocation;
  for (const po::option& parsed : parse(options, words)) {
    const std::string value = parsed.value.empty() ? "" : parsed.value.front();
    if (parsed.position_key >= 0) invocation.operands.push_back(value);
    for (const Option& option : options)
      if (keyOf(option) == parsed.string_key) invocation.options.push_back({option.name, value});
  }
  return invocation;
}

} // namespace polyloom
