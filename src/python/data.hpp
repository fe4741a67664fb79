#pragma once

#include "hyperdo/data/source.hpp"

namespace hyperdo::python {

/// A file or a frame. The source may be copied, called and destroyed without the GIL.
struct BoundSource {
  DataSource source;
};

}  // namespace hyperdo::python
