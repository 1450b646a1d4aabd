#pragma once

#include "emit/page.hpp"
#include "emit/runtime.hpp"

namespace polyloom {

/// The text that `edits` insert at each byte, with the marks that keep the user's line numbers.
std::map<std::size_t, std::string> insertionsOf(std::vector<Edit> edits, const Program& program,
                                                const Page& page, Runtime& runtime);

/// Bytes `begin .. end - 1` of the source with `edits` made, which must lie within them.
std::string editedText(const Program& program, std::size_t begin, std::size_t end,
                       const std::vector<Edit>& edits, const Page& page, Runtime& runtime);

} // namespace polyloom
