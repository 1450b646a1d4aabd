#pragma once

#include "model/program.hpp"

#include <string_view>

/// What the front ends of all languages share.
namespace polyloom {

inline constexpr int deepestNest = 16;
inline constexpr int mostStatements = 2048;
inline constexpr int mostLoops = 1024;
inline constexpr int mostRegionParameters = 64;
/// How deeply statements and expressions may nest.
inline constexpr int deepestSyntax = 800;

/// Thrown when code cannot be part of a region.
struct Refusal {
  int offset = 0;
  std::string cause;
  /// Whether nothing is lost: the code around it is as well off in regions of its own.
  bool isQuiet = false;
};

/// Why some code was left as it is.
struct Omission {
  Location location;
  std::string cause;
  /// Whether the code lies between markers.
  bool isMarked = false;
};

struct Extraction {
  Program program;
  std::vector<Omission> omissions;
  /// The files that it includes.
  std::vector<std::string> headers;
  std::vector<std::string> systemHeaders;
  /// Diagnostics on code that is modelled, but with little hope of a gain.
  std::vector<std::string> notes;
};

/// Finds the line and column of a byte.
class LineTable {
public:
  LineTable(std::string path, const std::string& source);

  [[nodiscard]] Location locate(int offset) const;
  [[nodiscard]] const std::vector<int>& starts() const { return starts_; }

private:
  std::string path_;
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

/// Throw a Refusal if a nest with so many has no room for another.
void checkRoomForLoop(int loops, int offset);
void checkRoomForStatement(int statements, int offset);
/// Likewise if it has too many loops in all. Each adds a variable to every expression.
void checkLoopCount(int loops, int offset);

void numberStatements(Program& program);

} // namespace polyloom
