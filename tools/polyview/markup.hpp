#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Text that is well-formed as HTML and as XML.
namespace polyloom::view {

/// Any bytes as text. What is not UTF-8 or not allowed in XML becomes U+FFFD.
std::string escaped(std::string_view text);

struct Attribute {
  Attribute(std::string key, std::string_view text) : name(std::move(key)), value(escaped(text)) {}
  Attribute(std::string key, int number) : name(std::move(key)), value(std::to_string(number)) {}

  std::string name;
  std::string value;
};

/// The start of an element.
std::string opening(const std::string& name, const std::vector<Attribute>& attributes);
/// A whole element. `content` is markup.
std::string tag(const std::string& name, const std::vector<Attribute>& attributes,
                const std::string& content = "");

/// In pixels, with y downward.
struct Spot {
  int x = 0;
  int y = 0;
  friend auto operator<=>(const Spot&, const Spot&) = default;
  friend Spot operator+(Spot a, Spot b) { return {a.x + b.x, a.y + b.y}; }

  [[nodiscard]] std::string str() const { return std::to_string(x) + "," + std::to_string(y); }
};

/// SVG elements, and the box around them.
class Drawing {
public:
  /// Adds markup that lies within the spots that were covered.
  void add(const std::string& markup) { body_ += markup + "\n"; }
  void cover(Spot spot, int margin = 0);
  /// `anchor` is `start`, `middle` or `end`.
  void label(Spot spot, std::string_view text, const std::string& style,
             const std::string& anchor = "start");
  /// Adds `part` with its top left corner at `corner`.
  void place(const Drawing& part, Spot corner);

  [[nodiscard]] int width() const { return high_.x - low_.x; }
  [[nodiscard]] int height() const { return high_.y - low_.y; }
  /// The `svg` element.
  [[nodiscard]] std::string str() const;

private:
  std::string body_;
  Spot low_;
  Spot high_;
};

} // namespace polyloom::view
