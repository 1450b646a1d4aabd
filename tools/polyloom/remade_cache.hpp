#pragma once

#include "paths.hpp"

/// The objects that links have made again, so that programs which share a library make each once.
/// They lie in the user's cache directory. Nothing is kept if that cannot be written.
namespace polyloom::driver {

class RemadeCache {
public:
  RemadeCache();

  /// The bytes that were stored under `key` by this installation of polyloom.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& bytes) const;
  /// Removes what has not been used for some days.
  void prune() const;

private:
  [[nodiscard]] fs::path fileOf(const std::string& key) const;

  /// Empty if the user has no such directory.
  fs::path folder_;
  /// Changes when a tool does.
  std::string installation_;
};

} // namespace polyloom::driver
