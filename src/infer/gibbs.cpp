#include "infer/gibbs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "hyperdo/core/error.hpp"

namespace hyperdo {
namespace {

/// Stands for the log of zero. As it is finite, a chain in an impossible state still moves, toward
/// states that break fewer terms.
constexpr double kRuledOut = -1e200;

constexpr std::size_t kWordsBeforeVariables = 3;

/// What a term on one or two binary variables adds to the log odds of one of them.
struct LogOdds {
  double always = 0;
  /// Where the other variable is in its second state.
  double with_other = 0;
};

LogOdds log_odds_of(std::span<const double> logs, std::size_t axis, double weight) {
  if (logs.size() == 2) return {weight * (logs[1] - logs[0]), 0};
  return {weight * (logs[axis == 0 ? 2 : 1] - logs[0]),
          weight * (logs[3] - logs[2] - logs[1] + logs[0])};
}

std::uint16_t scattered_state(std::size_t lane, std::size_t size, Random& random) {
  const std::array<std::size_t, 4> throughout{0, size - 1, 1 % size, 2 % size};
  return static_cast<std::uint16_t>(lane < throughout.size() ? throughout[lane]
                                                             : random.below(size));
}

/// Overwrites the lane's logs.
std::uint16_t draw_from_logs(std::vector<std::array<double, kLanes>>& logs, std::size_t lane,
                             double uniform) {
  double most = logs[0][lane];
  for (const auto& state : logs) most = std::max(most, state[lane]);
  double total = 0;
  for (auto& state : logs)
    state[lane] = total += state[lane] == most ? 1 : std::exp(state[lane] - most);
  std::uint16_t drawn = 0;
  for (const auto& state : logs) drawn += state[lane] <= uniform * total ? 1 : 0;
  return drawn;
}

}  // namespace

std::uint32_t GibbsTerms::add_table(std::size_t arity, std::span<const double> logs) {
  std::vector<double> finite(logs.begin(), logs.end());
  for (double& entry : finite) entry = std::max(entry, kRuledOut);
  tables_.push_back(finite);
  arities_.push_back(static_cast<std::uint32_t>(arity));
  return static_cast<std::uint32_t>(arities_.size() - 1);
}

void GibbsTerms::add(std::uint32_t table, std::span<const std::uint32_t> variables, double weight) {
  if (words_.size() > std::numeric_limits<std::int32_t>::max()) {
    throw LimitError("the terms to be sampled pass the limit of 8 GB; use a smaller model");
  }
  const auto halves = std::bit_cast<std::array<std::uint32_t, 2>>(weight);
  words_.insert(words_.end(), {table, halves[0], halves[1]});
  words_.insert(words_.end(), variables.begin(), variables.end());
}

GibbsTerms::Term GibbsTerms::at(std::size_t place) const {
  const std::uint32_t* words = &words_[place];
  return {words[0],
          {words + kWordsBeforeVariables, arities_[words[0]]},
          std::bit_cast<double>(std::array{words[1], words[2]})};
}

template <class Visit>
void GibbsTerms::for_each(Visit visit) const {
  for (std::size_t place = 0; place < words_.size();) {
    const Term term = at(place);
    visit(term, static_cast<std::uint32_t>(place));
    place += kWordsBeforeVariables + term.variables.size();
  }
}

Gibbs::Gibbs(GibbsTerms terms, std::span<const std::uint32_t> members) : terms_(std::move(terms)) {
  std::vector<bool> is_member(terms_.sizes_.size());
  for (const std::uint32_t member : members) is_member[member] = true;
  link_sites(choose_sites(members, is_member), is_member);
  keep_plain_terms();
}

/// Sorts the members into `sites_` and `plain_`, and gives each site its odds and room for links.
std::vector<bool> Gibbs::choose_sites(std::span<const std::uint32_t> members,
                                      const std::vector<bool>& is_member) {
  struct Candidate {
    double log_odds = 0;
    double gains = 0;
    double losses = 0;
    std::uint32_t parents = 0;
    std::uint32_t neighbours = 0;
    bool is_plain = false;
  };
  const auto is_binary = [&](std::uint32_t v) { return terms_.sizes_[v] == 2; };
  std::vector<Candidate> candidates(is_member.size());
  terms_.for_each([&](const GibbsTerms::Term& term, std::uint32_t) {
    const auto logs = terms_.tables_[term.table];
    const bool suits = term.variables.size() <= 2 &&
                       std::ranges::all_of(term.variables, is_binary) &&
                       std::ranges::min(logs) > kRuledOut;
    for (std::size_t axis = 0; axis < term.variables.size(); ++axis) {
      Candidate& candidate = candidates[term.variables[axis]];
      candidate.is_plain |= !suits;
      if (!suits) continue;
      const auto [always, with_other] = log_odds_of(logs, axis, term.weight);
      candidate.log_odds += always;
      if (with_other == 0) continue;
      (with_other > 0 ? candidate.gains : candidate.losses) += with_other;
      ++(is_member[term.variables[1 - axis]] ? candidate.neighbours : candidate.parents);
    }
  });

  std::vector<bool> is_site(is_member.size());
  std::uint32_t links = 0;
  for (const std::uint32_t member : members) {
    const Candidate& found = candidates[member];
    is_site[member] = is_binary(member) && !found.is_plain &&
                      std::max(found.log_odds, 0.0) + found.gains <= kLargestLogOdds &&
                      std::min(found.log_odds, 0.0) + found.losses >= -kLargestLogOdds;
    if (!is_site[member]) {
      plain_.push_back(member);
      continue;
    }
    const std::uint32_t middle = links + found.parents;
    // `link_sites` moves `first` down and `last` up as it fills the room between.
    sites_.push_back(
        {member, static_cast<float>(std::exp(found.log_odds)), middle, middle, middle});
    links = middle + found.neighbours;
  }
  links_.resize(links);
  return is_site;
}

void Gibbs::link_sites(const std::vector<bool>& is_site, const std::vector<bool>& is_member) {
  std::vector<std::uint32_t> site_of(is_site.size());
  for (std::uint32_t i = 0; i < sites_.size(); ++i) site_of[sites_[i].variable] = i;
  terms_.for_each([&](const GibbsTerms::Term& term, std::uint32_t) {
    for (std::size_t axis = 0; axis < term.variables.size(); ++axis) {
      if (!is_site[term.variables[axis]]) continue;
      const double log_ratio =
          log_odds_of(terms_.tables_[term.table], axis, term.weight).with_other;
      if (log_ratio == 0) continue;
      OddsSite& site = sites_[site_of[term.variables[axis]]];
      const std::uint32_t other = term.variables[1 - axis];
      links_[is_member[other] ? site.last++ : --site.first] = {
          other, static_cast<float>(std::exp(log_ratio))};
    }
  });
}

void Gibbs::keep_plain_terms() {
  constexpr auto kAbsent = std::numeric_limits<std::uint32_t>::max();
  if (plain_.empty()) {
    terms_ = GibbsTerms({});
    return;
  }
  std::vector<std::uint32_t> position(terms_.sizes_.size(), kAbsent);
  for (std::uint32_t i = 0; i < plain_.size(); ++i) position[plain_[i]] = i;
  places_ = Lists<std::uint32_t>::grouped(plain_.size(), [&](auto add) {
    terms_.for_each([&](const GibbsTerms::Term& term, std::uint32_t place) {
      for (const std::uint32_t v : term.variables) {
        if (position[v] != kAbsent) add(position[v], place);
      }
    });
  });
}

void Gibbs::conditional(std::size_t position, const Chains& chains,
                        std::vector<LaneLogs>& logs) const {
  const std::uint32_t member = plain_[position];
  logs.assign(terms_.sizes_[member], {});
  for (const std::uint32_t place : places_[position]) {
    const GibbsTerms::Term term = terms_.at(place);
    std::array<std::uint32_t, kLanes> offsets{};
    std::uint32_t stride = 1;
    std::size_t own_stride = 0;
    for (auto v = term.variables.rbegin(); v != term.variables.rend();
         stride *= terms_.sizes_[*v++]) {
      if (*v == member) {
        own_stride = stride;
        continue;
      }
      const LaneStates& states = chains.states[*v];
      for (std::size_t lane = 0; lane < kLanes; ++lane) offsets[lane] += stride * states[lane];
    }
    for (std::size_t state = 0; state < logs.size(); ++state) {
      const double* entries = &terms_.tables_[term.table][state * own_stride];
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        logs[state][lane] += term.weight * entries[offsets[lane]];
      }
    }
  }
}

void Gibbs::scatter(Chains& chains, Random& random) const {
  for (const OddsSite& site : sites_) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      chains.states[site.variable][lane] = scattered_state(lane, 2, random);
    }
  }
  std::vector<LaneLogs> logs;
  for (std::size_t i = 0; i < plain_.size(); ++i) {
    conditional(i, chains, logs);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const std::uint16_t state = scattered_state(lane, logs.size(), random);
      if (logs[state][lane] > kRuledOut * 1e-100) chains.states[plain_[i]][lane] = state;
    }
  }
}

void Gibbs::sweep(Chains& chains, Random& random, std::size_t count,
                  const std::function<void()>& after_each) const {
  constexpr std::size_t kSitesAtOnce = 64;
  std::array<std::uint32_t, kSitesAtOnce * kLanes> bits;
  std::vector<LaneLogs> logs;
  if (chains.odds.size() < sites_.size()) chains.odds.resize(sites_.size());
  odds_given_parents(sites_, links_.data(), chains.states.data(), chains.odds.data());
  for (; count > 0; --count) {
    for (std::size_t first = 0; first < sites_.size(); first += kSitesAtOnce) {
      const auto some =
          std::span(sites_).subspan(first, std::min(kSitesAtOnce, sites_.size() - first));
      random.fill(std::span(bits).first(some.size() * kLanes));
      redraw_sites(some, links_.data(), &chains.odds[first], bits.data(), chains.states.data());
    }
    for (std::size_t i = 0; i < plain_.size(); ++i) {
      conditional(i, chains, logs);
      random.fill(std::span(bits).first(kLanes));
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        chains.states[plain_[i]][lane] = draw_from_logs(logs, lane, (bits[lane] + 0.5) * 0x1p-32);
      }
    }
    if (after_each) after_each();
  }
}

}  // namespace hyperdo
