#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hyperdo/core/ids.hpp"
#include "hyperdo/graph/structure.hpp"
#include "hyperdo/model/model.hpp"

namespace hyperdo {

/// One table for each hyperedge.
using Tables = std::vector<std::vector<double>>;

enum class FitMethod : std::uint8_t {
  kClosedForm,
  kLikelihood,
  kPseudoLikelihood,
  kNoisy,
  kGaussian
};

/// A member whose response the rows show under only some settings of variables that act on it.
struct Coverage {
  VertexId member;
  /// Parents, or other members. If there are none, no row shows the member respond.
  std::vector<VertexId> given;
  /// The settings with data, as increasing row-major indices over `given`.
  std::vector<std::uint64_t> seen = {};
};

struct ComponentFit {
  std::vector<VertexId> members;
  std::vector<VertexId> parents;
  FitMethod method = FitMethod::kClosedForm;
  bool converged = true;
  /// With no prior: the likelihood has its maximum where some probability is zero.
  bool on_boundary = false;
  /// How many settings of the parents no row shows together with a member that was not intervened
  /// on. Every row counts as showing all states of a hidden variable.
  double unseen_count = 0;
  /// Which, as increasing row-major indices over the parents. Empty unless `lists_unseen`.
  std::vector<std::uint64_t> unseen = {};
  /// Where the data leave the component's potentials open. None for a full table of one member,
  /// of which `unseen` says it all.
  std::vector<Coverage> coverage = {};
  /// Of a noisy mechanism with nothing hidden, laid out as its links. NaN where the data determine
  /// no value, or where a standard error was not computed. A link that is held off has errors of 0.
  std::vector<double> links = {};
  std::vector<double> link_errors = {};
};

/// A full table's are always listed, as it has only the prior there. Other components extrapolate,
/// and may have far more settings of the parents than table entries.
constexpr bool lists_unseen(FitMethod method, double parent_settings) {
  return method == FitMethod::kClosedForm || parent_settings <= 100'000;
}

/// The interaction of some variables: log odds for one, log odds ratios for two, logs of ratios of
/// those for three, and so on. Each is against the first states, with other variables at theirs.
struct Interaction {
  std::vector<VertexId> variables;
  /// Row-major over each variable's states after its first. NaN where the data determine no finite
  /// value, or where a standard error was not computed.
  std::vector<double> estimates;
  std::vector<double> standard_errors;
};

/// One parameter of a Gaussian component, as it is reported.
struct Coefficient {
  enum class Kind : std::uint8_t { kIntercept, kSlope, kPartialCorrelation, kVariance };

  Kind kind = Kind::kIntercept;
  VertexId member;
  /// The measured parent of a slope, the neighbour of a partial correlation, or the states of the
  /// categories whose effect an intercept is.
  std::vector<Setting> of = {};
  /// NaN where the data determine no value, or where a standard error was not computed.
  double estimate = 0;
  double standard_error = 0;
};

/// The cells of a measurement that are not missing.
struct MeasuredCells {
  double count = 0;
  double mean = 0;
  double standard_deviation = 0;
};

/// The rows under one intervention.
struct InterventionalRows {
  /// In increasing order of variable. A measurement's value is NaN if it differs among the rows.
  std::vector<Setting> settings;
  double rows = 0;
};

/// How a model was fitted to data. Row counts are sums of weights.
struct FitRecord {
  double rows = 0;
  double incomplete_rows = 0;
  /// In the columns that were used; hidden variables do not count.
  double missing_cells = 0;
  double interventional_rows = 0;
  bool has_fractional_weights = false;
  std::vector<VertexId> hidden = {};
  /// How often each state of each variable was seen, which tells one table of data from another.
  std::vector<std::vector<double>> state_totals = {};
  double prior = 0;
  std::uint64_t seed = 0;

  /// Counted from the structure, whether or not the data determine them all.
  double free_parameters = 0;
  /// At the maximum of the likelihood, whatever the prior. Absent with pseudo-likelihood.
  std::optional<double> log_likelihood = {};
  /// Against a table saturated within each interventional regime. Absent with missing cells, hidden
  /// variables or pseudo-likelihood, and past a million distinct rows.
  std::optional<double> deviance = {};
  std::optional<double> df = {};

  /// Of every component and of EM, in the fit and in its maximum-likelihood twin.
  bool converged = true;
  /// Zero if EM was not needed.
  std::size_t em_iterations = 0;
  /// Parents before children.
  std::vector<ComponentFit> components = {};
  /// Of the model as fitted, with its prior. None for a component with over 10,000 parameters, and
  /// none that involve a hidden variable.
  std::vector<Interaction> interactions = {};

  /// The model's tables, fitted again to each bootstrap resample of the rows.
  std::vector<Tables> resamples = {};

  /// Each intervention that some rows were under.
  std::vector<InterventionalRows> regimes = {};
  /// The variables that `intervene` has set since the fit. The resamples follow that; all else
  /// here, components too, describes the model before it.
  std::vector<VertexId> set_since = {};
  /// Edges that a learned structure left without a direction. The model gives them one, or makes
  /// them lines, but others fit as well.
  std::vector<Edge> undecided = {};
  /// Of the Gaussian components.
  std::vector<Coefficient> coefficients = {};
  /// One for each measurement, in order. They do for those what `state_totals` do for categories.
  std::vector<MeasuredCells> measurements = {};

  std::optional<double> aic() const;
  std::optional<double> bic() const;
};

}  // namespace hyperdo
