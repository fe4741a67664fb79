#include "learn/gaussian_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <utility>

#include "hyperdo/core/error.hpp"
#include "learn/fit_tables.hpp"
#include "learn/gaussian_rare_states.hpp"
#include "learn/gaussian_report.hpp"
#include "learn/resampling.hpp"

namespace hyperdo {
namespace measured {
namespace {

/// What `Likelihood` leaves out: the normal density's constant, and the change of units.
double log_constant(const MixedData& data) {
  std::vector<double> counts;
  counts.reserve(data.spreads.size());
  for (const MeasuredCells& spread : data.spreads) counts.push_back(spread.count);
  for (std::size_t cell = 0; cell < data.cells.size; ++cell) {
    for (const VertexId v : data.regimes[data.regime_of(cell)]) {
      if (data.is_measurement(v)) counts[data.places[v]] -= data.cells.weights[cell];
    }
  }
  double total = 0;
  for (std::size_t place = 0; place < counts.size(); ++place) {
    total -= counts[place] *
             std::log(std::sqrt(2 * std::numbers::pi) * data.spreads[place].standard_deviation);
  }
  return total;
}

void count_missing_cells(const MixedData& data, FitRecord& record) {
  if (data.moments) return;
  record.missing_cells = record.incomplete_rows = 0;
  std::vector<bool> is_incomplete(data.rows->size);
  for (VertexId v; v < data.variables.size(); ++v) {
    if (!data.may_lack(v)) continue;
    for (std::size_t row = 0; row < data.rows->size; ++row) {
      if (!data.lacks(row, v)) continue;
      record.missing_cells += data.rows->weight(row);
      if (!is_incomplete[row]) record.incomplete_rows += data.rows->weight(row);
      is_incomplete[row] = true;
    }
  }
}

/// The tables' record has each set measurement in its one state.
void add_set_values(const MixedData& data, std::vector<InterventionalRows>& regimes) {
  using Key = std::vector<std::pair<VertexId, std::size_t>>;
  std::map<Key, std::pair<InterventionalRows*, bool>> unseen;
  for (InterventionalRows& regime : regimes) {
    Key key;
    for (const Setting& setting : regime.settings)
      key.emplace_back(setting.variable, setting.state);
    unseen[key] = {&regime, true};
  }
  Key key;
  for (std::size_t row = 0; !regimes.empty() && row < data.rows->size; ++row) {
    const std::size_t cell = data.cell_of_row[row];
    key.clear();
    for (const VertexId v : data.regimes[data.regime_of(cell)]) {
      key.emplace_back(v, data.cells.columns[v][cell]);
    }
    if (key.empty() || data.rows->weight(row) == 0) continue;
    auto& [regime, is_first] = unseen.at(key);
    for (auto& [v, state, value] : regime->settings) {
      if (!data.is_measurement(v)) continue;
      const double own = data.rows->values[v][row];
      value = is_first || value == own ? own : std::numeric_limits<double>::quiet_NaN();
    }
    is_first = false;
  }
}

/// The Gaussian side of one fit. The tables' side calls back for what the two share.
class MixedFit {
 public:
  MixedFit(const Structure& structure, const DataSource& source, const FitOptions& options)
      : structure_(structure),
        options_(options),
        data_(structure, source, options),
        layout_(structure, data_, options),
        fitter_(layout_, data_, options),
        complete_(fitter_.complete_sums(weights(), &saturated_)) {
    for (const Component& component : layout_.components) {
      reports_.emplace_back(layout_, data_, component);
      solution_.fits.push_back(independent_members(component));
    }
  }

  Model run() && {
    FitPartner partner{.resample = [this](auto&&... parts) { return resample(parts...); }};
    if (fitter_.lacks_categories()) {
      partner.solve = [this](const Design& design, double prior, std::vector<Estimate> start) {
        return solve(TablesToFit{design, prior, std::move(start)});
      };
      partner.variances = [this](const Design& design) { return describe(&design); };
    } else {
      solve(std::nullopt);
      describe(nullptr);
    }
    std::vector<Potential> potentials;
    FitRecord record = record_of_no_tables();
    if (!data_.keys.empty() || options_.bootstrap > 0) {
      const Hypergraph graph = layout_.categorical_graph(data_);
      const Model tables =
          fit_tables(structure_, graph, data_.categories(graph), options_, partner);
      potentials = potentials_of(tables);
      potentials.resize(layout_.table_count);
      record = *tables.fit_record();
    }
    Tables terms = with_terms({}, solution_.fits);
    for (HyperedgeId edge(layout_.table_count); edge < terms.size(); ++edge) {
      auto [tail, head] = layout_.graph.hyperedge(edge);
      potentials.push_back({std::move(tail), std::move(head), std::move(terms[edge])});
    }
    return Model(data_.variables, std::move(potentials)).with_record(completed(std::move(record)));
  }

 private:
  std::span<const double> weights() const { return data_.rows->weights; }

  FitRecord record_of_no_tables() const {
    return {.rows = data_.weight,
            .has_fractional_weights = data_.has_fractional_weights(),
            .state_totals = Tables(data_.variables.size()),
            .seed = options_.seed,
            .log_likelihood = 0,
            .deviance = 0,
            .df = 0};
  }

  /// With the options' prior, and then with none if that differs.
  Solution solve(const std::optional<TablesToFit>& tables) {
    MixedSolution found =
        fitter_.solve(complete_, weights(), solution_.fits, tables, options_.progress);
    log_likelihood_ = fitter_.log_likelihood(complete_, found);
    converged_ = converged_ && found.tables.em_converged &&
                 std::ranges::all_of(found.fits, &Maximum::converged);
    Solution of_tables = found.tables;
    if (!tables || tables->prior == options_.prior) solution_ = std::move(found);
    return of_tables;
  }

  Tables describe(const Design* design) {
    MixedErrors errors = errors_of(fitter_, complete_, solution_, design);
    coefficients_ = coefficients_of(solution_.fits, errors.components);
    return std::move(errors.of_tables);
  }

  std::vector<Coefficient> coefficients_of(std::span<const Maximum> fits,
                                           std::span<const Errors> errors) const {
    std::vector<Coefficient> all;
    for (std::size_t c = 0; c < fits.size(); ++c) {
      reports_[c].add_coefficients(fits[c], errors[c], all);
    }
    return all;
  }

  /// The categories' tables, and then the Gaussian terms.
  Tables with_terms(Tables tables, std::span<const Maximum> fits) const {
    tables.resize(layout_.table_count);
    tables.resize(layout_.graph.hyperedge_count());
    for (std::size_t c = 0; c < fits.size(); ++c) {
      write_terms(layout_, data_, layout_.components[c], fits[c].numbers, tables);
    }
    return tables;
  }

  /// A resample with too few distinct rows for an estimate is drawn again.
  MixedSolution solve_resample(const Resampler& resampler, const std::optional<TablesToFit>& tables,
                               Random& random, const Progress& progress) const {
    constexpr int kMostDraws = 20;
    for (int draw = 1;; ++draw) {
      const std::vector<double> drawn = resampler.weights(random);
      try {
        return fitter_.solve(fitter_.complete_sums(drawn), drawn, solution_.fits, tables, progress);
      } catch (const InputError& error) {
        if (draw < kMostDraws) continue;
        throw InputError(fmt::format(
            "most resamples have no estimate, so there is no bootstrap. In one, {}", error.what()));
      }
    }
  }

  /// Fits both sides to each resample of the rows, and returns the tables' side.
  std::vector<Tables> resample(const Design& design, const Solution& solution,
                               std::span<const Whitening> whitenings) {
    require_room_for_resamples(with_terms(tables_of(design, solution.estimates), solution_.fits),
                               options_.bootstrap);
    Rows cells = data_.cells;
    cells.weights = solution_.expected.cell_weights;
    const Resampler of_cells(cells, data_.regimes);
    const Refit refit = refit_of(design, of_cells, tally_of(design, cells, cells.weights), solution,
                                 whitenings, options_);
    const Resampler resampler(*data_.rows, data_.regimes);
    std::optional<TablesToFit> shared;
    if (fitter_.lacks_categories()) {
      shared.emplace(TablesToFit{design, options_.prior, solution.estimates});
    }
    const bool lacks_errors = std::ranges::any_of(coefficients_, lacks_error);
    const std::vector<Errors> none(reports_.size());
    std::vector<RareStates> rare;
    rare.reserve(reports_.size());
    for (std::size_t c = 0; c < reports_.size(); ++c) {
      rare.emplace_back(data_, layout_.components[c], solution_.fits[c].numbers);
    }
    terms_.resize(options_.bootstrap);
    estimates_.resize(lacks_errors ? options_.bootstrap : 0);
    return each_resample(options_, [&](std::size_t i, Random& random, const Progress& progress) {
      MixedSolution found = solve_resample(resampler, shared, random, progress);
      for (std::size_t c = 0; c < rare.size(); ++c)
        rare[c].add_noise(found.fits[c].numbers, random);
      terms_[i] = with_terms({}, found.fits);
      if (lacks_errors) {
        for (const Coefficient& one : coefficients_of(found.fits, none)) {
          estimates_[i].push_back(one.estimate);
        }
      }
      return refit(found.expected.cell_weights, random, progress);
    });
  }

  static bool lacks_error(const Coefficient& coefficient) {
    return !std::isnan(coefficient.estimate) && std::isnan(coefficient.standard_error);
  }

  void add_bootstrap(FitRecord& record) {
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      std::move(record.resamples[i].begin(), record.resamples[i].begin() + layout_.table_count,
                terms_[i].begin());
    }
    record.resamples = std::move(terms_);
    const auto count = static_cast<double>(estimates_.size());
    for (std::size_t k = 0; count > 1 && k < record.coefficients.size(); ++k) {
      if (!lacks_error(record.coefficients[k])) continue;
      double mean = 0;
      double length = 0;
      for (const std::vector<double>& resample : estimates_) mean += resample[k] / count;
      for (const auto& resample : estimates_) length = std::hypot(length, resample[k] - mean);
      record.coefficients[k].standard_error = length / std::sqrt(count - 1);
    }
  }

  /// The tables' likelihood is of the categories alone, and the Gaussian one is given them.
  void add_likelihood(double parameters, FitRecord& record) const {
    record.free_parameters += parameters;
    if (record.log_likelihood) *record.log_likelihood += log_likelihood_ + log_constant(data_);
    const std::optional<double> deviance = std::exchange(record.deviance, {});
    const std::optional<double> df = std::exchange(record.df, {});
    if (!deviance || !saturated_) return;
    record.deviance = *deviance + std::max(0.0, 2 * (saturated_->log_likelihood - log_likelihood_));
    const double all = df.value_or(HUGE_VAL) + saturated_->parameters - parameters;
    if (all >= 0 && std::isfinite(all)) record.df = all;
  }

  FitRecord completed(FitRecord record) {
    std::erase_if(record.components,
                  [&](const ComponentFit& fit) { return data_.is_measurement(fit.members[0]); });
    if (record.components.empty()) record.prior = 0;
    double parameters = 0;
    for (std::size_t c = 0; c < reports_.size(); ++c) {
      record.components.emplace_back(reports_[c].fit()).converged = solution_.fits[c].converged;
      parameters += reports_[c].parameter_count();
    }
    add_likelihood(parameters, record);
    for (const std::size_t v : data_.measurements) record.state_totals[v].clear();
    record.measurements = data_.spreads;
    record.converged = record.converged && converged_;
    record.em_iterations = std::max(record.em_iterations, solution_.tables.em_iterations);
    record.coefficients = std::move(coefficients_);
    count_missing_cells(data_, record);
    add_set_values(data_, record.regimes);
    add_bootstrap(record);
    return record;
  }

  const Structure& structure_;
  const FitOptions& options_;
  MixedData data_;
  Layout layout_;
  MixedFitter fitter_;
  std::optional<BatchSums::Saturated> saturated_;
  Expected complete_;
  std::vector<ComponentReport> reports_;

  MixedSolution solution_;
  double log_likelihood_ = 0;
  bool converged_ = true;
  std::vector<Coefficient> coefficients_;
  /// By resample: its Gaussian terms and, if some lack an error, its coefficients' estimates.
  std::vector<Tables> terms_;
  std::vector<std::vector<double>> estimates_;
};

}  // namespace
}  // namespace measured

Model fit_with_measurements(const Structure& structure, const DataSource& source,
                            const FitOptions& options) {
  if (const auto& hidden = structure.statements().hidden; !hidden.empty()) {
    throw InputError(fmt::format(
        "'{}' is hidden, and the gaussian family takes no hidden variables; leave it out, or fit "
        "categories, with the measurements in bins",
        structure.names()[hidden[0]]));
  }
  if (options.resample_elsewhere) {
    throw InputError(
        "the gaussian family keeps its rows on this machine, so it takes no executor; leave that "
        "out, and the bootstrap uses every core");
  }
  return measured::MixedFit(structure, source, options).run();
}

}  // namespace hyperdo
