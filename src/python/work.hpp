#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

#include "hyperdo/core/progress.hpp"

namespace hyperdo::python {

/// While it lives, this thread has released the GIL and must not touch Python objects.
class Work {
 public:
  Work() : thread_(PyEval_SaveThread()) {}
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  /// Throws what a signal's handler raises as the bar closes, so that a late Ctrl-C is not lost.
  ~Work() noexcept(false);

  /// Runs Python's signal handlers, so that Ctrl-C cancels the work, and moves a progress bar.
  Progress progress() {
    return [this](std::string_view stage, double fraction) { report(stage, fraction); };
  }

 private:
  void report(std::string_view stage, double fraction);

  PyThreadState* thread_;
  nanobind::object bar_;
};

/// Returns `body(progress)`, called without the GIL.
template <class Body>
auto without_gil(Body body) {
  Work work;
  return body(work.progress());
}

}  // namespace hyperdo::python
