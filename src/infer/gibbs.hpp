#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "hyperdo/core/lists.hpp"
#include "table/draws.hpp"

namespace hyperdo {

/// A log potential, as a sum of terms. A term is a weight times an entry of a table that many terms
/// may share, so one on two variables takes 20 bytes. Variables are numbered from zero.
class GibbsTerms {
 public:
  /// The number of states of each variable, parents included. None has more than 65,535.
  explicit GibbsTerms(std::vector<std::uint32_t> sizes) : sizes_(std::move(sizes)) {}

  /// Adds a table of logs over `arity` variables, with the last fastest, and returns its number.
  /// Minus infinity rules a setting out; terms on such a table need a positive weight.
  std::uint32_t add_table(std::size_t arity, std::span<const double> logs);
  /// `variables` are distinct, and have the sizes that the table was laid out for.
  void add(std::uint32_t table, std::span<const std::uint32_t> variables, double weight = 1);

 private:
  friend class Gibbs;

  struct Term {
    std::uint32_t table;
    std::span<const std::uint32_t> variables;
    double weight;
  };

  Term at(std::size_t place) const;
  /// Calls `visit(term, place)` for each.
  template <class Visit>
  void for_each(Visit visit) const;

  std::vector<std::uint32_t> sizes_;
  Lists<double> tables_;
  std::vector<std::uint32_t> arities_;
  /// Term after term: its table, two words of weight, and its variables.
  std::vector<std::uint32_t> words_;
};

/// kLanes chains side by side. Several kernels on the same variables may share them, each writing
/// its own members. For more chains, or more threads, make more of these.
struct Chains {
  explicit Chains(std::size_t variable_count) : states(variable_count) {}

  /// `states[variable][lane]`. The caller sets the parents, which may differ between lanes.
  std::vector<LaneStates> states;
  /// Scratch space for the kernels.
  std::vector<LaneOdds> odds;
};

/// The Gibbs sampler of some variables, the members, given all others, the parents. Immutable, so
/// threads may share it. The same random stream gives the same states on every instruction set.
///
/// A binary member whose terms are finite and hold at most one other variable, also binary, is
/// redrawn by SIMD with no exponential, and keeps 8 bytes a term. Any other takes a plain path.
class Gibbs {
 public:
  Gibbs(GibbsTerms terms, std::span<const std::uint32_t> members);

  /// Moves the members to starts that are far apart: lanes 0 to 3 take the first state throughout,
  /// the last, the second and the third, and the others take states at random. A move that a term
  /// rules out is not made, so chains that were possible stay so.
  void scatter(Chains& chains, Random& random) const;

  /// Redraws each member in turn, `count` times over, calling `after_each` after every sweep. The
  /// parents' terms are read once for all sweeps, so the parents must not change meanwhile.
  void sweep(Chains& chains, Random& random, std::size_t count = 1,
             const std::function<void()>& after_each = {}) const;

 private:
  using LaneLogs = std::array<double, kLanes>;

  std::vector<bool> choose_sites(std::span<const std::uint32_t> members,
                                 const std::vector<bool>& is_member);
  void link_sites(const std::vector<bool>& is_site, const std::vector<bool>& is_member);
  void keep_plain_terms();
  /// The log weight of each state of `plain_[position]`.
  void conditional(std::size_t position, const Chains& chains, std::vector<LaneLogs>& logs) const;

  GibbsTerms terms_;
  std::vector<OddsSite> sites_;
  std::vector<OddsLink> links_;
  std::vector<std::uint32_t> plain_;
  /// For each of `plain_`, the places of its terms.
  Lists<std::uint32_t> places_;
};

}  // namespace hyperdo
