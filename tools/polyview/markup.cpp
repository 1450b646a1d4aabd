#include "markup.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom::view {
namespace {

/// The length of the character that `text` starts with; 0 if XML has no such character.
std::size_t characterLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return isPrintable(text[0]) || lead == '\n' || lead == '\t' ? 1 : 0;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  unsigned code = lead & (0x7fU >> length);
  for (const char c : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >> 6U != 2) return 0;
    code = code << 6U | (byte & 0x3fU);
  }
  if (length == 4) return code >= 0x10000 && code <= 0x10ffff ? length : 0;
  return length == 2 || (code >= 0x800 && code < 0xd800) || (code >= 0xe000 && code < 0xfffe)
             ? length
             : 0;
}

} // namespace

std::string escaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = characterLength(text);
    switch (text[0]) {
    case '\r': break;
    case '&': result += "&amp;"; break;
    case '<': result += "&lt;"; break;
    case '>': result += "&gt;"; break;
    case '"': result += "&quot;"; break;
    default: result += length > 0 ? text.substr(0, length) : "\uFFFD";
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string opening(const std::string& name, const std::vector<Attribute>& attributes) {
  std::string text = "<" + name;
  for (const Attribute& attribute : attributes)
    text += " " + attribute.name + "=\"" + attribute.value + "\"";
  return text + ">";
}

std::string tag(const std::string& name, const std::vector<Attribute>& attributes,
                const std::string& content) {
  return opening(name, attributes) + content + "</" + name + ">";
}

void Drawing::cover(Spot spot, int margin) {
  low_ = {std::min(low_.x, spot.x - margin), std::min(low_.y, spot.y - margin)};
  high_ = {std::max(high_.x, spot.x + margin), std::max(high_.y, spot.y + margin)};
}

void Drawing::label(Spot spot, std::string_view text, const std::string& style,
                    const std::string& anchor) {
  // The fonts are monospaced, at 12 pixels or less.
  const int width = count(text) * 15 / 2;
  const int left = anchor == "start" ? 0 : anchor == "end" ? -width : -width / 2;
  cover(spot + Spot{left, -10}, 3);
  cover(spot + Spot{left + width, 2}, 3);
  add(tag("text", {{"x", spot.x}, {"y", spot.y}, {"class", style}, {"text-anchor", anchor}},
          escaped(text)));
}

void Drawing::place(const Drawing& part, Spot corner) {
  const Spot shift = corner + Spot{-part.low_.x, -part.low_.y};
  cover(corner);
  cover(corner + Spot{part.width(), part.height()});
  add(tag("g", {{"transform", "translate(" + shift.str() + ")"}}, "\n" + part.body_));
}

std::string Drawing::str() const {
  return tag("svg",
             {{"xmlns", "http://www.w3.org/2000/svg"},
              {"width", width()},
              {"height", height()},
              {"viewBox", low_.str() + " " + Spot{width(), height()}.str()}},
             "\n" + body_);
}

} // namespace polyloom::view
