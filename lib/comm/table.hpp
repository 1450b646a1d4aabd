#pragma once

#include "comm/request.hpp"

#include <vector>

/// The table of templates, cases and defines: see formats/comm-table.md.
namespace polyloom {

struct CommTemplate {
  int number = 0;
  std::string name;
  /// Without the suffix of the language.
  std::string file;
  Location location;
};

struct CaseRow {
  CommCase pattern;
  /// The case as the table writes it.
  std::string text;
  /// One for each define of the block.
  std::vector<bool> values;
};

/// Templates that implement the same cases.
struct CaseBlock {
  std::vector<CommTemplate> templates;
  std::vector<std::string> defines;
  std::vector<CaseRow> rows;
};

/// What the record `itemplate icase n i1 ... in` says. It points into a CommTable.
struct CommRecord {
  const CaseBlock* block = nullptr;
  const CommTemplate* algorithm = nullptr;
  /// Of the block, counted from 0.
  int row = 0;
  std::vector<bool> values;

  [[nodiscard]] const CommCase& pattern() const { return block->rows[row].pattern; }
  /// The names of the block's defines whose value is true.
  [[nodiscard]] std::vector<std::string> defines() const;
  [[nodiscard]] std::string str() const;
};

class CommTable {
public:
  explicit CommTable(Cursor in);

  [[nodiscard]] const std::vector<CaseBlock>& blocks() const { return blocks_; }

  /// The record of the row that matches the case. An empty name takes the first template.
  [[nodiscard]] CommRecord identify(const CommCase& wanted, const std::string& templateName,
                                    const Location& where) const;
  [[nodiscard]] CommRecord readRecord(Cursor& in) const;

  /// Whether `op` is an operation that the table names, such as `broadcast`, and no operator of a
  /// reduction.
  [[nodiscard]] bool isOperation(const std::string& op) const;
  /// The operator that stands for `op` in cases: `+`, `max`, `myop` or an operation.
  [[nodiscard]] std::string representative(const std::string& op) const;

private:
  void readTemplate(Cursor& in, CaseBlock& block) const;

  std::vector<CaseBlock> blocks_;
};

} // namespace polyloom
