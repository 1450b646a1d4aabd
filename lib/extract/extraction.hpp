#pragma once

#include "ir/diagnostic.hpp"
#include "model/program.hpp"

#include <set>
#include <string_view>

namespace polyloom {

/// Why some code was left as it is.
struct Omission {
  Location location;
  std::string cause;
  Reason reason = Reason::Other;
  /// Whether the code lies between markers.
  bool isMarked = false;
};

/// What a front end makes of a file.
struct Extraction {
  Program program;
  std::vector<Omission> omissions;
  /// The files that it includes.
  std::vector<std::string> headers;
  std::vector<std::string> systemHeaders;
  /// Diagnostics on code that is modelled, but with little hope of a gain.
  std::vector<std::string> notes;
  /// The procedures of other files that its loops call, and whose text was not given.
  std::set<std::string> missingCallees;
  /// If it was asked for, the dump of the procedures, in place of a model.
  std::string trees;
};

/// Finds the line and column of a byte.
class LineTable {
public:
  LineTable(std::string path, const std::string& source);

  [[nodiscard]] Location locate(int offset) const;
  [[nodiscard]] std::string_view textOf(int begin, int end) const {
    return std::string_view(source_).substr(begin, end - begin);
  }
  [[nodiscard]] const std::vector<int>& starts() const { return starts_; }

private:
  std::string path_;
  std::string source_;
  std::vector<int> starts_{0};
};

/// A line that opens or closes a region.
struct Marker {
  bool opens = false;
  int begin = 0;
  int end = 0;
};

/// The bytes between each pair. Throws an Error unless they alternate. `prefix` is `#pragma` or
/// what the language has for it.
std::vector<std::pair<int, int>> betweenMarkers(const std::vector<Marker>& markers,
                                                const LineTable& lines, const std::string& prefix);

void numberStatements(Program& program);

} // namespace polyloom
