#pragma once

#include "support/error.hpp"

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

/// From a template to source code: see formats/comm-template.md.
namespace polyloom {

struct TemplateFile {
  std::string path;
  /// With plain line ends.
  std::string text;
};

/// What instantiation needs from the system.
struct TemplateHost {
  /// The template file of this name, if there is one.
  std::function<std::optional<TemplateFile>(const std::string& name)> find;
  /// Runs the C preprocessor, keeping comments. Throws an Error with its first complaint.
  std::function<std::string(const std::string& text, bool isFortran)> preprocess;
};

struct Instantiation {
  std::string file;
  /// The line of the table that names the file.
  Location location;
  bool isFortran = false;
  std::vector<std::string> defines;
  /// The text for each `@KEY@`. A key without a text may stand only in branches that the
  /// preprocessor drops.
  std::map<std::string, std::optional<std::string>> substitutions;
  /// The keys whose text is a name that the user chose. The preprocessor never sees those, and the
  /// template must not use them for anything else.
  std::vector<std::string> userNames;
  /// Where the routine is asked for.
  Location request;
};

/// The words of `code` outside comments and strings. Fortran is in free form, and gives lower case.
std::set<std::string> wordsOfCode(std::string_view code, bool isFortran);

/// Fills in the template, and runs it through the preprocessor with the defines.
std::string instantiateTemplate(const Instantiation& wanted, const TemplateHost& host);

} // namespace polyloom
