#include "paths.hpp"

#include "common/tool.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

#include <fstream>

namespace polyloom::driver {

fs::path toolFolder() {
  return fs::read_symlink("/proc/self/exe").parent_path();
}

std::string suffixOf(const std::string& path) {
  return lowerCase(fs::path(path).extension().string());
}

bool isFortranName(const std::string& path) {
  return contains(Words{".f", ".for", ".ftn", ".fpp", ".f77", ".f90", ".f95", ".f03", ".f08"},
                  suffixOf(path));
}

fs::path folderOf(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder;
}

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::string firstBytes(const fs::path& path, std::size_t length) {
  std::string bytes(length, '\0');
  bytes.resize(std::ifstream(path).read(bytes.data(), length).gcount());
  return bytes;
}

std::vector<fs::path> entriesOf(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> entries(fs::directory_iterator(folder, ignored), {});
  std::ranges::sort(entries);
  return entries;
}

std::string withBackslashes(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result;
}

Words wordsOfVariable(const char* name, const char* otherwise) {
  const char* text = std::getenv(name);
  if (const std::optional<Words> words = splitWords(text != nullptr ? text : otherwise))
    return *words;
  throw UsageError(std::string(name) + " has a quote that is not closed");
}

} // namespace polyloom::driver
