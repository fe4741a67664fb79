#include <exception>
#include <new>

#include "hyperdo/core/error.hpp"
#include "python/bindings.hpp"
#include "python/values.hpp"

namespace hyperdo::python {
namespace {

void set_error(const char* type, std::string_view message) {
  const nb::object error = nb::module_::import_("hyperdo._errors").attr(type);
  PyErr_SetObject(error.ptr(), to_python(message).ptr());
}

/// Python's own exceptions, such as KeyboardInterrupt, never come here.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    set_error("InputError", error.what());
  } catch (const NoAnswerError& error) {
    set_error("NoAnswerError", error.what());
  } catch (const LimitError& error) {
    set_error("LimitError", error.what());
  } catch (const std::bad_alloc&) {
    set_error("LimitError", "the machine ran out of memory; free some, or ask for less at once");
  } catch (const std::exception& error) {
    set_error("Error", error.what());
  }
}

}  // namespace

void bind_errors() { nb::register_exception_translator(translate); }

}  // namespace hyperdo::python
