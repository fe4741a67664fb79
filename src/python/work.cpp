#include "python/work.hpp"

#include <unistd.h>

#include <exception>

#include "python/values.hpp"

namespace hyperdo::python {
namespace {

/// At exit, Python ends a daemon thread that asks for the GIL by unwinding its stack, which would
/// abort the process. Such a thread sleeps instead.
void take_gil(PyThreadState* thread) noexcept {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    while (true) pause();
  }
}

}  // namespace

Work::~Work() noexcept(false) {
  take_gil(thread_);
  if (!bar_.is_valid()) return;
  if (nb::steal(PyObject_CallMethod(bar_.ptr(), "close", nullptr)).is_valid()) return;
  if (std::uncaught_exceptions() == 0) nb::raise_python_error();
  PyErr_WriteUnraisable(bar_.ptr());
}

void Work::report(std::string_view stage, double fraction) {
  take_gil(thread_);
  try {
    if (PyErr_CheckSignals() != 0) nb::raise_python_error();
    if (!bar_.is_valid()) bar_ = nb::module_::import_("hyperdo._progress").attr("Bar")();
    bar_.attr("report")(to_python(stage), fraction);
  } catch (const std::exception&) {
    PyEval_SaveThread();
    throw;
  }
  PyEval_SaveThread();
}

}  // namespace hyperdo::python
