#pragma once

#include <cstddef>
#include <string>

#include "hyperdo/learn/independence.hpp"

namespace hyperdo {

/// The tests with the smallest p-values, the verdict, and what it assumes.
std::string to_text(const DataReport& report, std::size_t max_rows);
std::string to_html(const DataReport& report, std::size_t max_rows);
/// Every test. An uninformative one has null for its p-values.
std::string to_json(const DataReport& report);

}  // namespace hyperdo
