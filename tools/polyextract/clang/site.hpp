#pragma once

#include "clang/project.hpp"

namespace polyloom::c {

/// A C file, as the search for regions sees it.
class CFrontEnd : public FrontEnd {
public:
  explicit CFrontEnd(Source& source)
      : FrontEnd(Language::C, source.dialect, source.text.lines()), source_(source) {}

  const Procedure* definitionOf(const Procedure& callee) override;
  [[nodiscard]] Location locate(const Procedure& procedure, int offset) const override;
  std::unique_ptr<Site> siteOf(const Procedure& procedure, Run run) override;
  std::unique_ptr<LoopText> textOf(const Procedure& procedure, const Tree& loop) override;

private:
  Source& source_;
};

} // namespace polyloom::c
