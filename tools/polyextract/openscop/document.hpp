#pragma once

#include "format/stream.hpp"
#include "sets/set.hpp"

#include <array>

/// OpenScop files as they stand: see formats/openscop.md.
namespace polyloom::openscop {

struct Relation {
  /// In the order of `relationWords`.
  enum class Kind : std::uint8_t { Undefined, Context, Domain, Scattering, Read, Write, MayWrite };

  Kind kind = Kind::Undefined;
  int inputs = 0;
  int outputs = 0;
  /// Over the parameters, the inputs and the outputs. The first output of an access is its array.
  Set points{0};
  Location location;
};

inline constexpr std::array<std::string_view, 7> relationWords = {
    "UNDEFINED", "CONTEXT", "DOMAIN", "SCATTERING", "READ", "WRITE", "MAY_WRITE"};

/// What stands between `<name>` and `</name>`.
struct Extension {
  std::string name;
  std::string text;
  Location location;

  [[nodiscard]] Cursor cursor() const { return {text, location}; }
};

/// A statement of OpenScop.
struct Entry {
  Location location;
  std::optional<Relation> domain;
  std::optional<Relation> scattering;
  std::vector<Relation> accesses;
  std::vector<Extension> extensions;

  /// These two repeat the extension `body` or `extbody`. Each iterator has a name, given or not.
  std::vector<std::string> iterators;
  std::string body;
};

struct Scop {
  Location location;
  std::string language = "C";
  Relation context;
  /// Each has a name, given or not.
  std::vector<std::string> parameters;
  std::vector<Entry> entries;
  std::vector<Extension> extensions;
};

using Document = std::vector<Scop>;

/// Null if there is none.
inline const Extension* findExtension(const std::vector<Extension>& all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Extension::name);
  return found == all.end() ? nullptr : &*found;
}

/// `stem` with each number from 1 to `length`.
std::vector<std::string> inventedNames(const std::string& stem, int length);

/// `text` from the first thing on that is not a byte-order mark, a blank or a comment.
std::string_view firstContent(std::string_view text);
/// Whether that is the tag that opens a scop.
bool isDocument(const InputFile& file);
/// Throws an Error unless the relations of each statement fit together.
Document readDocument(const InputFile& file);
std::string writeDocument(const Document& document);

} // namespace polyloom::openscop
