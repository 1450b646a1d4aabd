#pragma once

#include "common/tool.hpp"
#include "format/sections.hpp"

namespace polyloom {

/// What each tool after `polyextract` starts from.
struct StageInput {
  Stream stream;
  Analysis analysis;

  explicit StageInput(const Invocation& invocation)
      : StageInput(invocation, invocation.readInputs()) {}
  StageInput(const Invocation& invocation, const std::vector<InputFile>& files)
      : stream(files), analysis(readAnalysis(stream)) {
    invocation.protect(analysis.program.path);
    if (const Section* headers = stream.find("headers"))
      for (const std::string& header : readHeaders(*headers)) invocation.protect(header);
  }
};

inline Option reassociateOption() {
  return {"--reassociate", "", "allow reordering floating-point reductions"};
}

} // namespace polyloom
