#pragma once

#include <cstddef>
#include <string>

#include "hyperdo/analysis/support.hpp"
#include "hyperdo/infer/query.hpp"
#include "hyperdo/model/model.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo {

/// The result of `Engine::log_partition`.
struct LogPartition {
  double value = 0;
};

/// An answer about `model` as an aligned table for a terminal, with the evidence's probability
/// and its `support` beneath it. Like every view, it does not end in a newline.
std::string to_text(const Model& model, const Marginals& answer, std::size_t max_rows = kAllRows,
                    const Support& support = {});
std::string to_text(const Model& model, const Joint& answer, std::size_t max_rows = kAllRows,
                    const Support& support = {});
std::string to_text(const Model& model, const Explanation& answer, std::size_t max_rows = kAllRows,
                    const Support& support = {});
std::string to_text(const Model& model, const RowMarginals& answer, std::size_t max_rows = kAllRows,
                    const Support& support = {});
std::string to_text(LogPartition answer);

/// The same table as a fragment of HTML, with every name escaped.
std::string to_html(const Model& model, const Marginals& answer, std::size_t max_rows = kAllRows,
                    const Support& support = {});
std::string to_html(const Model& model, const Joint& answer, std::size_t max_rows = kAllRows,
                    const Support& support = {});
std::string to_html(const Model& model, const Explanation& answer, std::size_t max_rows = kAllRows,
                    const Support& support = {});
std::string to_html(const Model& model, const RowMarginals& answer, std::size_t max_rows = kAllRows,
                    const Support& support = {});
std::string to_html(LogPartition answer);

/// The whole answer as one line of JSON, at full precision and in the model's order.
std::string to_json(const Model& model, const Marginals& answer, const Support& support = {});
std::string to_json(const Model& model, const Joint& answer, const Support& support = {});
std::string to_json(const Model& model, const Explanation& answer, const Support& support = {});
std::string to_json(const Model& model, const RowMarginals& answer, const Support& support = {});
std::string to_json(LogPartition answer);

}  // namespace hyperdo
