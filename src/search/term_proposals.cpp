#include "search/term_proposals.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace hyperdo::search {
namespace {

/// The screen underestimates, so a term is fitted if it promises this share of its price.
constexpr double kPromisingShare = 0.4;
/// After so many fits that did not pay, the rest of a screen's list is stale or noise.
constexpr int kMostFailedFits = 5;
/// All triples are screened for a child that has this few inputs, or else if that would take this
/// long for all children, in the units of `TermScreen::cost`.
constexpr std::size_t kFewInputs = 30;
constexpr double kTripleBudget = 5e9;

class ForwardSelection {
 public:
  ForwardSelection(Strata start, const TermRules& rules, const TermScreen& screen,
                   const Progress& heartbeat)
      : strata_(std::move(start)), rules_(rules), screen_(screen), heartbeat_(heartbeat) {
    for (VertexId v; v < rules.variable_count(); ++v) {
      if (!rules.may_read(strata_.child, v)) continue;
      inputs_.push_back(v);
      const Term pair = sets::sorted({strata_.child, v});
      if (!rules.is_required(pair)) continue;
      found_.terms.insert(pair);
      strata_ = strata_.split(pair);
    }
    fitted_ = regress(strata_, found_.terms, {}, heartbeat);
  }

  Proposal run() && {
    // The cheaper screens run dry first, so that the dearer ones see few false leads.
    while (extend({sets::Set()}) || extend(present_anchors()) || extend(absent_anchors())) {
    }
    return std::move(found_);
  }

 private:
  std::vector<sets::Set> present_anchors() const {
    std::vector<sets::Set> anchors;
    for (const Term& term : found_.terms) {
      if (term.size() < rules_.max_order()) anchors.push_back(sets::without(term, {strata_.child}));
    }
    return anchors;
  }

  /// These find three variables that interact though no two of them do.
  std::vector<sets::Set> absent_anchors() {
    if (rules_.max_order() < 3) return {};
    const auto passes = static_cast<double>(inputs_.size() * inputs_.size());
    found_.saw_all_triples =
        inputs_.size() <= kFewInputs || passes * screen_.cost(strata_) <= kTripleBudget;
    if (!found_.saw_all_triples) return {};
    std::vector<sets::Set> anchors;
    for (const VertexId v : sets::without(inputs_, strata_.given)) anchors.push_back({v});
    return anchors;
  }

  /// Tries the most promising terms that are an anchor, the child and one more variable.
  bool extend(const std::vector<sets::Set>& anchors) {
    std::map<Term, double> promises;
    for (const sets::Set& anchor : anchors) add_promises(anchor, promises);
    std::vector<std::pair<Term, double>> ranked(promises.begin(), promises.end());
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<Term, double>::second);
    const std::size_t before = found_.terms.size();
    int failures = 0;
    for (const auto& entry : ranked) {
      if (found_.terms.contains(entry.first)) continue;
      if (!add_if_it_pays(entry.first) && ++failures == kMostFailedFits) break;
    }
    return found_.terms.size() > before;
  }

  void add_promises(const sets::Set& anchor, std::map<Term, double>& promises) const {
    if (heartbeat_) heartbeat_({}, 0);
    const Term base = sets::either(anchor, {strata_.child});
    const std::vector<double> gains = screen_.gains(strata_, fitted_, anchor);
    const double least = kPromisingShare * rules_.least_price(base.size() + 1, strata_.total);
    for (const VertexId v : inputs_) {
      if (gains[v] < least || sets::has(base, v)) continue;
      const Term term = sets::either(base, {v});
      if (found_.terms.contains(term) || !rules_.admits(term)) continue;
      const double price = price_with_subsets(term, strata_.total);
      if (gains[v] > kPromisingShare * price) promises.emplace(term, gains[v] - price);
    }
  }

  double price_with_subsets(const Term& term, double rows) const {
    double price = 0;
    for (const Term& part : terms_within(term, strata_.child)) {
      if (!found_.terms.contains(part)) price += rules_.price(part, rows);
    }
    return price;
  }

  bool add_if_it_pays(const Term& term) {
    Strata finer = strata_.split(term);
    TermSet larger = found_.terms;
    larger.merge(terms_within(term, strata_.child));
    // Both fits must have the same rows.
    const double before = finer.kept.size() == strata_.kept.size()
                              ? fitted_.log_likelihood
                              : regress(finer, found_.terms, fitted_, heartbeat_).log_likelihood;
    Regression after = regress(finer, larger, fitted_, heartbeat_);
    if (after.log_likelihood - before <= price_with_subsets(term, finer.total)) return false;
    strata_ = std::move(finer);
    found_.terms = std::move(larger);
    fitted_ = std::move(after);
    return true;
  }

  Strata strata_;
  const TermRules& rules_;
  const TermScreen& screen_;
  const Progress& heartbeat_;
  sets::Set inputs_;
  Proposal found_;
  Regression fitted_;
};

}  // namespace

Proposal propose_terms(Strata start, const TermRules& rules, const TermScreen& screen,
                       const Progress& heartbeat) {
  return ForwardSelection(std::move(start), rules, screen, heartbeat).run();
}

TermSet terms_within(const Term& term, VertexId vertex) {
  TermSet parts{{vertex}};
  for (const VertexId v : sets::without(term, {vertex})) {
    for (const Term& part : TermSet(parts)) parts.insert(sets::either(part, {v}));
  }
  parts.erase({vertex});
  return parts;
}

}  // namespace hyperdo::search
