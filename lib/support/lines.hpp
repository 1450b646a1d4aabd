#pragma once

#include "support/cursor.hpp"
#include "support/text.hpp"

#include <vector>

namespace polyloom {

/// Reads lines that each start with a keyword. It remembers the keywords that were tried on a
/// line, so that a message can list them all.
class KeywordLines {
public:
  explicit KeywordLines(Cursor& in) : in_(in) { in_.findLine(); }

  /// Ends the current line, and takes the next one's keyword if it is `keyword`.
  bool accept(std::string_view keyword) {
    advance();
    isInsideLine_ = in_.accept(keyword);
    tried_.push_back(keyword);
    return isInsideLine_;
  }

  void expect(std::string_view keyword) {
    if (!accept(keyword)) in_.expected(alternatives(tried_));
  }

  /// Requires the next line to start with one of `keywords`, and leaves it unread.
  void expectNext(std::initializer_list<std::string_view> keywords) {
    advance();
    for (const std::string_view keyword : keywords)
      if (in_.sees(keyword)) return;
    tried_.insert(tried_.end(), keywords);
    in_.expected(alternatives(tried_));
  }

  /// Reads the line `end`, which shows that the text is whole.
  void expectEnd() {
    expect("end");
    if (in_.findLine()) in_.expected("nothing after 'end'");
  }

private:
  void advance() {
    if (!isInsideLine_) return;
    in_.expectLineEnd();
    in_.findLine();
    tried_.clear();
    isInsideLine_ = false;
  }

  Cursor& in_;
  bool isInsideLine_ = false;
  std::vector<std::string_view> tried_;
};

} // namespace polyloom
