#pragma once

#include <functional>
#include <string>
#include <vector>

#include "hyperdo/data/source.hpp"

namespace hyperdo::python {

/// A file or a frame. The source may be copied, called and destroyed without the GIL.
struct BoundSource {
  DataSource source;
  /// The names of the columns. It needs the GIL.
  std::function<std::vector<std::string>()> header;
};

}  // namespace hyperdo::python
