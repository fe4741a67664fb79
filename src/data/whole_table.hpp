#pragma once

#include "hyperdo/data/source.hpp"

namespace hyperdo {

/// A ChunkSink that only appends each chunk to `rows`. A source that has its table in memory may
/// find one with `sink.target<WholeTable>()`, and move all its rows there to save a copy.
struct WholeTable {
  void operator()(const Rows& chunk) const;

  Rows* rows;
};

}  // namespace hyperdo
