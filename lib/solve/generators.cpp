#include "solve/generators.hpp"

#include "support/budget.hpp"

#define PPL_NO_AUTOMATIC_INITIALIZATION
#include <ppl.hh>

namespace polyloom {
namespace {

namespace ppl = Parma_Polyhedra_Library;

/// In PPL's own deterministic measure of work; about 10 ms.
constexpr unsigned long workLimit = 3'000'000;

/// Starts PPL on first use, and takes back the rounding mode that it sets.
void startPpl() {
  [[maybe_unused]] static const bool isStarted = [] {
    ppl::initialize();
    ppl::restore_pre_PPL_rounding();
    return true;
  }();
}

/// While it lives, PPL throws `OutOfBudget` once it has done `workLimit` more work.
class WorkLimit {
public:
  WorkLimit() : watcher_(workLimit, ppl::abandon_expensive_computations, signal_) {}
  WorkLimit(const WorkLimit&) = delete;
  WorkLimit& operator=(const WorkLimit&) = delete;
  ~WorkLimit() { ppl::abandon_expensive_computations = nullptr; }

private:
  struct Signal : ppl::Throwable {
    void throw_me() const override { throw OutOfBudget(); }
    [[nodiscard]] static int priority() { return 0; }
  };

  Signal signal_;
  ppl::Threshold_Watcher<ppl::Weightwatch_Traits> watcher_;
};

mpz_class toGmp(const Int& value) {
  return value.isSmall() ? mpz_class(static_cast<long>(value.small())) : mpz_class(value.str());
}

Int fromGmp(const mpz_class& value) {
  return value.fits_slong_p() ? Int(value.get_si()) : Int::parse(value.get_str()).value();
}

ppl::Linear_Expression toPpl(const Affine& form) {
  ppl::Linear_Expression expression(ppl::DENSE);
  expression.set_space_dimension(form.size());
  expression.set_inhomogeneous_term(toGmp(form.constant()));
  for (int v = 0; v < form.size(); ++v)
    if (form.uses(v)) expression.set_coefficient(ppl::Variable(v), toGmp(form[v]));
  return expression;
}

Generators fromPpl(const ppl::Generator_System& system, int dims) {
  Generators result;
  for (const ppl::Generator& generator : system) {
    Vector coordinates(dims);
    for (int v = 0; v < dims; ++v)
      coordinates[v] = fromGmp(generator.coefficient(ppl::Variable(v)));
    if (generator.is_point())
      result.vertices.push_back({std::move(coordinates), fromGmp(generator.divisor())});
    else
      (generator.is_ray() ? result.rays : result.lines).push_back(std::move(coordinates));
  }
  return result;
}

} // namespace

std::optional<Generators> generatorsOf(const System& system, int dims) {
  startPpl();
  try {
    const WorkLimit limit;
    ppl::C_Polyhedron polyhedron(dims);
    for (const Affine& equality : system.equalities)
      polyhedron.add_constraint(toPpl(equality) == 0);
    for (const Affine& inequality : system.inequalities)
      polyhedron.add_constraint(toPpl(inequality) >= 0);
    return fromPpl(polyhedron.minimized_generators(), dims);
  } catch (const OutOfBudget&) {
    return std::nullopt;
  }
}

} // namespace polyloom
