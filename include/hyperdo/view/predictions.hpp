#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/analysis/predict.hpp"

namespace hyperdo {

/// Takes some whole lines, without the newline after the last.
using LineSink = std::function<void(std::string_view lines)>;

/// `predict`, as CSV with ten significant digits and empty cells where there is no answer. A name
/// or state that a spreadsheet would take for a formula gets an apostrophe before it.
PredictionSummary predict_as_csv(const Engine& engine, const DataSource& data,
                                 const PredictOptions& options, const LineSink& write);

/// `predict`, as the summary's JSON with a member "predictions", which has an object for each row.
PredictionSummary predict_as_json(const Engine& engine, const DataSource& data,
                                  const PredictOptions& options, const LineSink& write);

/// `predict_as_csv` into a file, whole or not at all, and gzipped if its name ends in ".gz".
PredictionSummary save_predictions(const Engine& engine, const DataSource& data,
                                   const PredictOptions& options,
                                   const std::filesystem::path& path);

/// What the user should know of absent columns, and of impossible or unsupported rows.
std::vector<std::string> notices(const Model& model, const PredictionSummary& summary);
std::string to_text(const PredictionSummary& summary);
/// A log-likelihood of minus infinity is null.
std::string to_json(const Model& model, const PredictionSummary& summary);

}  // namespace hyperdo
