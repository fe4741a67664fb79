#include <algorithm>
#include <span>

#include "hyperdo/view/answers.hpp"
#include "hyperdo/view/samples.hpp"
#include "view/answer_parts.hpp"
#include "view/json.hpp"
#include "view/support.hpp"

namespace hyperdo {
namespace {

namespace json = view::json;

json::Member method() { return {"method", json::string("exact")}; }

json::Member evidence(const LogEvidence& log_evidence) {
  return {"log_evidence", json::number(log_evidence)};
}

/// `of(i)` is the distribution of `targets[i]`.
template <class Distribution>
json::Member marginals(const Model& model, std::span<const VertexId> targets, Distribution of) {
  const auto target = [&](std::size_t i) {
    const auto states = view::marginal_labels(model, targets[i]);
    const auto state = [&](std::size_t k) {
      return json::Member(states[k], json::number(of(i)[k]));
    };
    return json::Member(model.name(targets[i]), json::object(states.size(), state));
  };
  return {"marginals", json::object(targets.size(), target)};
}

std::vector<json::Member> numbers_of(const Model& model, const Marginals& answer) {
  return {marginals(model, answer.targets, [&](std::size_t i) { return answer.of(i); }),
          evidence(answer.log_evidence)};
}

std::vector<json::Member> numbers_of(const Model& model, const Joint& answer) {
  const auto entry = [&](std::size_t i) { return json::number(answer.probabilities[i]); };
  return {{"joint", json::object({{"variables", json::variables(model, answer.targets)},
                                  {"table", json::array(answer.probabilities.size(), entry)}})},
          evidence(answer.log_evidence)};
}

std::vector<json::Member> numbers_of(const Model& model, const Explanation& answer) {
  return {{"most_probable", json::settings(model, answer.settings)},
          {"log_probability", json::number(answer.log_probability)},
          evidence(answer.log_evidence)};
}

std::vector<json::Member> numbers_of(const Model& model, const RowMarginals& answer) {
  const auto one_row = [&](std::size_t row) {
    const auto of = [&](std::size_t i) { return answer.of(row, i); };
    return json::object({marginals(model, answer.targets, of), evidence(answer.log_evidence[row])});
  };
  return {{"rows", json::array(answer.log_evidence.size(), one_row)}};
}

/// Each measure has the form of the probabilities.
template <class Answer>
void append_sampling(std::vector<json::Member>& members, const Model& model, Answer answer,
                     const Sampling& sampling) {
  const auto measure = [&](double SampledMean::*field) {
    std::ranges::transform(sampling.means, answer.probabilities.begin(), field);
    return numbers_of(model, answer).front().second;
  };
  members.insert(members.end(), {{"standard_error", measure(&SampledMean::standard_error)},
                                 {"effective_size", measure(&SampledMean::effective_size)},
                                 {"r_hat", measure(&SampledMean::r_hat)},
                                 {"sampling", to_json(sampling.summary)}});
}

/// Each end of the intervals has the form of the answer.
template <class Answer>
std::string answer_json(const Model& model, const Answer& answer, const Support& support) {
  std::vector<json::Member> members = numbers_of(model, answer);
  if (const auto& intervals = support.intervals) {
    const auto end = [&](const AnyAnswer& bound) {
      return json::object(numbers_of(model, std::get<Answer>(bound)));
    };
    members.emplace_back("interval",
                         json::object({{"level", json::number(intervals->level)},
                                       {"method", json::string("percentile bootstrap")},
                                       {"resamples", std::to_string(intervals->resamples)},
                                       {"lower", end(intervals->lower)},
                                       {"upper", end(intervals->upper)}}));
  }
  if constexpr (std::is_same_v<Answer, Marginals> || std::is_same_v<Answer, Joint>) {
    if (support.sampling) append_sampling(members, model, answer, *support.sampling);
  }
  members.push_back(support.sampling ? json::Member("method", json::string("sample")) : method());
  if (model.fit_record() != nullptr)
    members.emplace_back("data_gaps", view::gaps_json(support.gaps));
  return json::object(members);
}

}  // namespace

std::string to_json(const Model& model, const Marginals& answer, const Support& support) {
  return answer_json(model, answer, support);
}

std::string to_json(const Model& model, const Joint& answer, const Support& support) {
  return answer_json(model, answer, support);
}

std::string to_json(const Model& model, const Explanation& answer, const Support& support) {
  return answer_json(model, answer, support);
}

std::string to_json(const Model& model, const RowMarginals& answer, const Support& support) {
  return answer_json(model, answer, support);
}

std::string to_json(LogPartition answer) {
  return json::object({{"log_partition", json::number(answer.value)}, method()});
}

}  // namespace hyperdo
