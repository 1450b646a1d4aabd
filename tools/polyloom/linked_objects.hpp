#pragma once

#include "link.hpp"
#include "recipe.hpp"

#include <map>

namespace polyloom::driver {

/// An input of a link, or a member of one, that has a recipe.
struct LinkedObject {
  fs::path file;
  /// The archive that holds it, or empty.
  std::string archive;
  Recipe recipe;
  /// False for a member that the linker leaves in its archive.
  bool isLinked = true;
  /// The functions that it defines and no other object can, and the symbols that it needs.
  Words defined;
  Words undefined;
  /// Of its bytes.
  std::string checksum;
};

/// The objects with recipes that a link reads.
class LinkedObjects {
public:
  /// `arguments` are those of a link without sources. Members are extracted into `scratch`.
  LinkedObjects(const CompilerCommand& command, const Words& arguments, const LinkInputs& inputs,
                fs::path scratch);

  [[nodiscard]] const std::vector<LinkedObject>& all() const { return all_; }

  /// For each input that is or holds one of the objects with these numbers, a file that has the
  /// object's replacement instead.
  [[nodiscard]] std::map<std::string, std::string>
  inputsWith(const std::map<int, fs::path>& replacements) const;

private:
  void addMembers(const std::string& archive);
  void findLinkedMembers(const CompilerCommand& command, const Words& arguments);
  void readSymbols();

  const fs::path scratch_;
  std::vector<LinkedObject> all_;
  /// The files of all members of each archive, in order.
  std::map<std::string, Words> members_;
};

} // namespace polyloom::driver
