#pragma once

#include "hyperdo/data/source.hpp"

namespace hyperdo {

/// Fewer rows are quicker to use as they are than to count.
inline constexpr std::size_t kMostUncountedRows = 200'000;

/// `read_rows` or, for a table that is longer than that, `read_counts`, in one pass.
Dataset read_rows_or_counts(const DataSource& source, const Selection& selection,
                            const Progress& progress = {});

}  // namespace hyperdo
