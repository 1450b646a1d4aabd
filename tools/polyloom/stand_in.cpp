#include "stand_in.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::driver {
namespace {

/// The name of each folder on the way down to a stand-in.
constexpr std::string_view step = ".polyloom-stand-in";

/// What the user's -ffile-prefix-map and -fmacro-prefix-map make of a value of `__FILE__`.
std::string mappedPath(const std::string& path, const Job& job) {
  std::string result = path;
  for (const std::string& word : job.words) {
    if (!word.starts_with("-ffile-prefix-map=") && !word.starts_with("-fmacro-prefix-map="))
      continue;
    const std::string map = withBackslashes(word.substr(word.find('=') + 1));
    const std::size_t equals = job.isGnu ? map.rfind('=') : map.find('=');
    if (equals != std::string::npos && path.starts_with(map.substr(0, equals)))
      result = map.substr(equals + 1) + path.substr(equals);
  }
  return result;
}

} // namespace

fs::path writeStandIn(const Job& job, const std::string& text, const fs::path& scratch) {
  fs::path real;
  fs::path mirror = scratch;
  for (const fs::path& part : fs::canonical(folderOf(job.path()))) {
    real /= part;
    fs::create_directory(mirror /= step);
    for (const fs::path& entry : entriesOf(real))
      if (entry.filename() != step) fs::create_symlink(entry, mirror / entry.filename());
  }
  fs::path file = mirror / fs::path(job.path()).filename();
  fs::remove(file);
  writeFile(file, text);
  // For __TIMESTAMP__.
  fs::last_write_time(file, fs::last_write_time(job.path()));
  return file;
}

std::string withOriginalPaths(const std::string& text, const Job& job, const fs::path& standIn) {
  const std::string name = withBackslashes(standIn.filename().string());
  const std::string folder = withBackslashes(job.path().substr(0, job.path().rfind('/') + 1));
  // Compilers differ in how they escape the start of the path, so it is found by its end.
  const std::string whole = standIn.parent_path().string() + "/";
  const std::string tail = whole.substr(whole.find(step));
  std::string result;
  for (std::string_view line : linesOf(text)) {
    const bool isMarker = line.starts_with("# ");
    for (std::size_t at = 0; (at = line.find(tail)) != std::string_view::npos;) {
      const std::size_t end = std::min(line.find('"', at), line.size());
      const std::string rest(line.substr(at + tail.size(), end - at - tail.size()));
      // Beside a source without a folder, Clang calls a header `./name`.
      const std::string path =
          (folder.empty() && !job.isGnu && rest != name ? "./" : folder) + rest;
      result.append(line.substr(0, line.rfind('"', at) + 1));
      result += isMarker ? path : mappedPath(path, job);
      line.remove_prefix(end);
    }
    result += line;
  }
  return result;
}

} // namespace polyloom::driver
