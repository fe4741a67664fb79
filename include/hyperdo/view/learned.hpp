#pragma once

#include <cstddef>
#include <string>

#include "hyperdo/graph/distance.hpp"
#include "hyperdo/search/learn.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo {

std::string to_text(const Learned& learned, std::size_t max_rows = kAllRows);
std::string to_html(const Learned& learned, std::size_t max_rows = kAllRows);
std::string to_json(const Learned& learned);

std::string to_text(const StructureDistance& distance, std::size_t max_rows = kAllRows);
std::string to_html(const StructureDistance& distance, std::size_t max_rows = kAllRows);
std::string to_json(const StructureDistance& distance);

}  // namespace hyperdo
