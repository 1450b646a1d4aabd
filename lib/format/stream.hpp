#pragma once

#include "support/cursor.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace polyloom {

struct Section {
  std::string name;
  int version = 1;
  /// Without the lines that open and close it. Every line ends in a line feed alone.
  std::string text;
  /// Of its first line.
  Location location;
  /// Whether it was a file of its own.
  bool isBare = false;

  [[nodiscard]] Cursor cursor() const { return {text, location}; }
};

struct InputFile {
  std::string name;
  std::string contents;
};

/// What passes from tool to tool: see formats/stream.md.
class Stream {
public:
  Stream() = default;
  /// Joins streams and bare sections. A bare section, or one of a later stream, takes the place of
  /// an earlier stream's section of that name and of those derived from it.
  explicit Stream(const std::vector<InputFile>& files);

  [[nodiscard]] const std::vector<Section>& sections() const { return sections_; }
  /// Null if there is none.
  [[nodiscard]] const Section* find(std::string_view name) const;
  /// Throws an Error if there is none.
  [[nodiscard]] const Section& require(std::string_view name) const;

  /// Adds or replaces a section, and drops those derived from it.
  void put(const std::string& name, std::string text);
  /// Removes a section and those derived from it.
  void drop(std::string_view name);
  [[nodiscard]] std::string str() const;

private:
  void insert(Section section);
  void merge(std::vector<Section> sections);

  std::vector<Section> sections_;
  /// Where the input ended.
  Location end_;
};

/// The names of the sections that have a meaning, in the order of the pipeline.
std::vector<std::string_view> sectionNames();

} // namespace polyloom
