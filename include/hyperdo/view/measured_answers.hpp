#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hyperdo/analysis/support.hpp"
#include "hyperdo/view/text.hpp"

/// The answers that only measurements have, shown as those of answers.hpp are.
namespace hyperdo {

/// The result of `Engine::means`.
struct TargetMeans {
  std::vector<VertexId> targets;
  std::vector<double> values;
};

std::string to_text(const Model& model, const TargetMeans& answer, std::size_t max_rows = kAllRows,
                    const Gaps& gaps = std::vector<NamedGap>());
std::string to_json(const Model& model, const TargetMeans& answer,
                    const Gaps& gaps = std::vector<NamedGap>());

std::string to_text(const Model& model, const Mixture& answer, std::size_t max_rows = kAllRows,
                    const Gaps& gaps = std::vector<NamedGap>());
std::string to_html(const Model& model, const Mixture& answer, std::size_t max_rows = kAllRows,
                    const Gaps& gaps = std::vector<NamedGap>());
std::string to_json(const Model& model, const Mixture& answer,
                    const Gaps& gaps = std::vector<NamedGap>());

}  // namespace hyperdo
