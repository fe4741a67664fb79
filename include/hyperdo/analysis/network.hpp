#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/data/source.hpp"
#include "hyperdo/model/model.hpp"

/// Units in a network: one unit's template, repeated over ties and groups with tied parameters.
namespace hyperdo {

/// The most ties, or pairs of members of one kind of group.
inline constexpr std::size_t kMaxUnitPairs = 50'000'000;
inline constexpr std::size_t kMaxNetworkParameters = 1000;
/// The most hyperedges in a network that is written out as a Model.
inline constexpr std::size_t kMaxNetworkHyperedges = 2'000'000;

/// Any table may be left empty, if the template does not need it.
struct NetworkTables {
  /// A row for each unit: its id and its variables. Without it, the other tables name the units.
  DataSource units = {};
  /// A row for each tie, in either direction or both.
  DataSource ties = {};
  /// A row for each membership: a unit's id, and a column for each kind of group. Without it, those
  /// columns are in `units`.
  DataSource groups = {};
  std::string id = "id";
  /// The two columns of a table of ties. By default it must have only two.
  std::vector<std::string> ends = {};
  /// Whether a tie or membership of a unit that `units` lacks is dropped, rather than an error.
  bool drops_unknown = false;
};

struct NetworkOptions {
  /// Besag's coding uses only units that share no line; the pseudo-likelihood uses all.
  bool uses_coding = false;
  /// How many networks to simulate from the fit and fit again, for intervals at `level`. Either
  /// one asks for intervals, and the other is then 200 or 0.95.
  std::size_t bootstrap = 0;
  std::optional<double> level = {};
  std::uint64_t seed = 0;
  Progress progress = {};
};

/// Whether the estimator with this name is "coding" rather than "pseudo". Throws InputError.
bool names_coding(std::string_view estimator);

/// A log odds, or a change in one, against each variable's first state.
struct NetworkParameter {
  /// Such as "mean(vaccinated=yes) => ill=yes".
  std::string term;
  bool is_given = false;
  /// Absent if the data do not determine it.
  std::optional<double> estimate = {};
  std::optional<double> lower = {};
  std::optional<double> upper = {};
};

struct NetworkSummary {
  std::size_t units = 0;
  std::size_t ties = 0;
  std::size_t groups = 0;
  /// "pseudo", "coding", or "given" if nothing was fitted.
  std::string estimator = {};
  std::size_t resamples = 0;
  double level = 0.95;
  std::vector<NetworkParameter> parameters = {};
  /// What was dropped from the tables, and what the fit assumes.
  std::vector<std::string> notes = {};
};

/// With `units` or `cut`, the effect of treating those units and cutting those ties. Otherwise, the
/// effects of the policy that treats each unit with probability `share`.
struct NetworkQuestion {
  /// Settings are those of `UnitNetwork::labels`.
  Setting outcome = {};
  std::optional<Setting> treatment = {};
  /// The untreated state; needed only if the treatment has more than two.
  std::optional<std::string> control = {};
  /// With `units` or `cut` it is the policy for all other units, which by default keep their
  /// treatment: as the template models it, or else as observed.
  std::optional<double> share = {};
  /// The share to compare the policy with; by default no one is treated.
  std::optional<double> baseline = {};
  std::vector<std::string> units = {};
  /// A table like that of the ties.
  DataSource cut = {};
  /// Networks are drawn until twice each probability's Monte Carlo error is within this.
  double precision = 0.001;
  /// By default, as many as a fixed amount of work allows.
  std::optional<std::size_t> max_draws = {};
  std::uint64_t seed = 0;
  Progress progress = {};
};

struct NetworkEstimate {
  std::string name;
  std::string meaning;
  double value = 0;
  /// The Monte Carlo standard error.
  double error = 0;
  /// The bootstrap interval, which reflects the uncertainty of the fit.
  std::optional<double> lower = {};
  std::optional<double> upper = {};
};

struct NetworkEffects {
  /// The question in words.
  std::string question;
  std::vector<NetworkEstimate> estimates = {};
  std::size_t draws = 0;
  bool is_precise = false;
  std::size_t resamples = 0;
  double level = 0.95;
  std::vector<std::string> notes = {};

  /// Throws InputError if there is none of this name.
  const NetworkEstimate& operator[](std::string_view name) const;
};

/// Immutable, and cheap to copy. Whatever simulates it throws NoAnswerError if that needs a
/// parameter that the data do not determine, or the feedback between units does not mix.
class UnitNetwork {
 public:
  /// Reads the template and the tables, and fits the parameters that the template gives no value.
  /// `source` names the text in messages. Throws InputError, or LimitError past a limit above.
  UnitNetwork(std::string_view text, const NetworkTables& tables,
              const NetworkOptions& options = {}, std::string_view source = "<text>");

  const NetworkSummary& summary() const;
  std::span<const std::string> ids() const;
  /// One unit's variables and states, with no hyperedges, in which to look names up.
  const Model& labels() const;

  NetworkEffects effects(const NetworkQuestion& question) const;

  /// One draw of every unit's variables, in the order of `ids`.
  Dataset sample(std::uint64_t seed, const Progress& progress = {}) const;

  /// The hypergraph over all units, with variables such as "ill[u17]" and tied parameters.
  Model model() const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace hyperdo
