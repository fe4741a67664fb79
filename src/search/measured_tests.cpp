#include "search/measured_tests.hpp"

#include <algorithm>
#include <vector>

#include "data/row_parts.hpp"
#include "learn/gaussian_tests.hpp"
#include "search/count_tests.hpp"

namespace hyperdo::search {
namespace {

class MeasuredTests final : public IndependenceTests {
 public:
  MeasuredTests(const Rows& rows, const Regimes& regimes)
      : rows_(rows),
        regime_column_(rows.columns.size() - (regimes.size() > 1 ? 1 : 0)),
        measured_(rows, regimes.size()),
        categorical_rows_(categorical_part(rows)),
        counted_(count_tests(categorical_rows_, regimes)) {}

  double rows_in(std::size_t regime) const override { return counted_->rows_in(regime); }

  std::optional<double> log_p_value(const Hypothesis& hypothesis, double log_alpha) const override {
    const auto& [first, second, given, regimes] = hypothesis;
    const auto is_measurement = [&](VertexId v) { return rows_.is_measurement(v); };
    if (!is_measurement(first) && !is_measurement(second)) {
      if (std::ranges::any_of(given, is_measurement)) return std::nullopt;
      return counted_->log_p_value(hypothesis, log_alpha);
    }
    thread_local std::vector<std::size_t> columns;
    columns.assign(given.begin(), given.end());
    const IndependenceTest test = second == regime_column_
                                      ? measured_.test_change(first, columns, regimes)
                                      : measured_.test(first, second, columns, regimes);
    return test.is_informative() ? std::optional(test.log_p_value) : std::nullopt;
  }

  bool determines(VertexId argument, VertexId function) const override {
    return !rows_.is_measurement(argument) && !rows_.is_measurement(function) &&
           counted_->determines(argument, function);
  }

 private:
  const Rows& rows_;
  std::size_t regime_column_;
  MeasurementTests measured_;
  Rows categorical_rows_;
  std::unique_ptr<IndependenceTests> counted_;
};

}  // namespace

std::unique_ptr<IndependenceTests> measured_tests(const Rows& rows, const Regimes& regimes) {
  return std::make_unique<MeasuredTests>(rows, regimes);
}

}  // namespace hyperdo::search
