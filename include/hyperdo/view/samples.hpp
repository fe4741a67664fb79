#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "hyperdo/infer/engine.hpp"
#include "hyperdo/infer/sample.hpp"
#include "hyperdo/view/predictions.hpp"

namespace hyperdo {

/// The arguments of `sample`.
struct SampleRequest {
  std::vector<VertexId> targets;
  std::size_t rows = 1000;
  Conditions conditions = {};
  SampleOptions options = {};
};

/// `sample`, as CSV. A name or state that a spreadsheet would take for a formula gets an apostrophe
/// before it.
SampleSummary sample_as_csv(const Model& model, const SampleRequest& request,
                            const LineSink& write);

/// `sample`, as the summary's JSON with a member "sample", which has an object for each row.
SampleSummary sample_as_json(const Model& model, const SampleRequest& request,
                             const LineSink& write);

/// `sample_as_csv` into a file, whole or not at all, and gzipped if its name ends in ".gz".
SampleSummary save_sample(const Model& model, const SampleRequest& request,
                          const std::filesystem::path& path);

/// Where a fitted model's rows rest on no data.
std::vector<std::string> notices(const Engine& engine, const SampleRequest& request);

/// "1,000 exact, independent rows", or how they were approximated.
std::string to_text(const SampleSummary& summary);
std::string to_json(const SampleSummary& summary);

}  // namespace hyperdo
