#include "remade_cache.hpp"

#include "support/text.hpp"

namespace polyloom::driver {

RemadeCache::RemadeCache() {
  const char* caches = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (caches != nullptr && fs::path(caches).is_absolute())
    folder_ = fs::path(caches) / "polyloom";
  else if (home != nullptr && fs::path(home).is_absolute())
    folder_ = fs::path(home) / ".cache/polyloom";
  for (const char* tool :
       {"polyloom", "polyextract", "schedule", "trafo", "tile", "commgen", "scan"}) {
    std::error_code missing;
    const fs::file_time_type time = fs::last_write_time(toolFolder() / tool, missing);
    installation_ += std::to_string(time.time_since_epoch().count()) + " ";
  }
}

fs::path RemadeCache::fileOf(const std::string& key) const {
  return folder_ / checksum({POLYLOOM_VERSION, installation_, key});
}

// Another link may remove the file at any moment.
std::optional<std::string> RemadeCache::find(const std::string& key) const try {
  if (folder_.empty()) return std::nullopt;
  std::error_code missing;
  fs::last_write_time(fileOf(key), fs::file_time_type::clock::now(), missing);
  return readFile(fileOf(key)).contents;
} catch (const Error&) {
  return std::nullopt;
}

void RemadeCache::store(const std::string& key, const std::string& bytes) const try {
  if (folder_.empty()) return;
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  writeFile(fileOf(key), bytes);
} catch (const Error&) {
  return;
}

void RemadeCache::prune() const {
  constexpr std::chrono::days longestUnused(3);
  std::error_code ignored;
  for (const fs::path& file : entriesOf(folder_))
    if (fs::last_write_time(file, ignored) < fs::file_time_type::clock::now() - longestUnused)
      fs::remove(file, ignored);
}

} // namespace polyloom::driver
