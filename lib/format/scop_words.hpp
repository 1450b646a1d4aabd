#pragma once

#include <array>
#include <string_view>

/// The words of `scop`, each table in the order of its enumeration.
namespace polyloom {

inline constexpr std::array<std::string_view, 2> languageWords = {"C", "Fortran"};
inline constexpr std::array<std::string_view, 2> formWords = {"free", "fixed"};
inline constexpr std::array<std::string_view, 5> reachWords = {"local", "hidden", "exclusive",
                                                               "shared", "everything"};
inline constexpr std::array<std::string_view, 3> writeWords = {"no-write", "may-write",
                                                               "must-write"};
inline constexpr std::array<std::string_view, 4> fileEditWords = {"overwrite", "insert", "declare",
                                                                  "splice"};
inline constexpr std::array<std::string_view, 5> checkWords = {
    "condition", "expansion", "preprocessor", "instance", "declaration"};
inline constexpr std::array<std::string_view, 6> copyWords = {"scratch", "keeps-last", "target",
                                                              "sum",     "least",      "greatest"};
inline constexpr std::array<std::string_view, 2> directionWords = {"up", "down"};
inline constexpr std::array<std::string_view, 3> sharingWords = {"unshared", "lanes", "threads"};

} // namespace polyloom
