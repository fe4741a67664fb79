#include "python/data.hpp"

#include <fmt/core.h>
#include <nanobind/ndarray.h>

#include <memory>

#include "data/column_reader.hpp"
#include "data/columns.hpp"
#include "data/spelling.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/data/bins.hpp"
#include "hyperdo/data/frame.hpp"
#include "hyperdo/io/csv.hpp"
#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/values.hpp"

namespace hyperdo::python {
namespace {

/// Takes the GIL to let go of its array.
using Column = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> cells_of(const Column& array) {
  return {static_cast<const T*>(array.data()), array.size()};
}

std::vector<std::string> names_in_table(nb::handle table) {
  std::vector<std::string> names;
  for (const nb::handle name : table.attr("names")) {
    const bool is_label = !is_missing(name) && !nb::isinstance<nb::tuple>(name);
    names.emplace_back(
        trimmed(is_label ? to_label(name, "a column's name") : nb::str(name).c_str()));
  }
  return names;
}

/// The selected columns of a `_Table`, in place.
class BorrowedFrame {
 public:
  BorrowedFrame(nb::handle table, const Selection& selection) : table_(table) {
    const nb::gil_scoped_acquire gil;
    const std::vector<std::string> names = names_in_table(table);
    frame_.size = nb::cast<std::size_t>(table.attr("size"));
    positions_ = find_columns(names, selection);
    for (std::size_t i = 0; i < positions_.columns.size(); ++i) {
      const auto& found = positions_.columns[i];
      frame_.columns.push_back(found ? column(*found, selection.columns[i]) : FrameColumn());
    }
    for (const std::size_t found : positions_.ids)
      frame_.ids.push_back(column(found, {names[found]}));
    if (!positions_.weight) return;
    const std::size_t position = *positions_.weight;
    if (const nb::object numbers = table.attr("numbers")(position); !numbers.is_none()) {
      frame_.weights = cells_of<double>(hold(numbers));
    } else {
      weights_ = weights_in(column(position, {*selection.weight}), *selection.weight);
      frame_.weights = weights_;
    }
  }

  const Frame& frame() const { return frame_; }
  const Positions& positions() const { return positions_; }

 private:
  const Column& hold(nb::handle array) {
    const Column& held = arrays_.emplace_back(nb::cast<Column>(array));
    if (held.size() != frame_.size) throw InputError("the table changed size while it was in use");
    return held;
  }

  FrameColumn column(std::size_t position, const ColumnRequest& request) {
    if (takes_numbers(request)) {
      const nb::object values = table_.attr("measurements")(position);
      if (!values.is_none()) {
        const auto array = std::make_shared<const Column>(hold(values));
        return {.labels = {}, .positions = {}, .values = cells_of<double>(*array), .owner = array};
      }
    }
    const nb::object parts = table_.attr("coded")(position);
    FrameColumn coded{{}, {}, nb::cast<bool>(parts[2]), true};
    const std::string what = fmt::format("each cell of the column '{}'", request.name);
    for (const nb::handle label : parts[0]) {
      coded.is_text = coded.is_text && nb::isinstance<nb::str>(label);
      if (is_boolean(label)) {
        coded.labels.emplace_back(boolean_label(request.states, PyObject_IsTrue(label.ptr()) == 1));
      } else {
        coded.labels.push_back(is_missing(label) ? "" : to_label(label, what));
      }
    }
    const Column& array = hold(parts[1]);
    switch (array.itemsize()) {
      case 1:
        coded.positions = cells_of<std::int8_t>(array);
        break;
      case 2:
        coded.positions = cells_of<std::int16_t>(array);
        break;
      case 4:
        coded.positions = cells_of<std::int32_t>(array);
        break;
      default:
        coded.positions = cells_of<std::int64_t>(array);
    }
    return coded;
  }

  nb::handle table_;
  Positions positions_;
  Frame frame_;
  std::vector<Column> arrays_;
  std::vector<double> weights_;
};

std::vector<std::string> to_missing(nb::handle value) {
  if (value.is_none()) return {};
  std::vector<std::string> spellings;
  const bool is_one = nb::isinstance<nb::str>(value) || !nb::isinstance<nb::iterable>(value);
  for (const nb::handle label : is_one ? nb::make_tuple(value) : nb::tuple(value)) {
    if (!is_missing(label)) spellings.push_back(to_label(label, "each of missing"));
  }
  return spellings;
}

BoundSource file_source(nb::handle path, nb::handle separator, nb::handle encoding,
                        nb::handle missing) {
  CsvOptions options{.missing = to_missing(missing)};
  if (!separator.is_none()) {
    const std::string_view text = to_text(separator, "separator");
    if (text.size() != 1) refuse("separator", "one ASCII character", separator);
    options.separator = text[0];
  }
  if (!encoding.is_none()) options.encoding = to_text(encoding, "encoding");
  const auto header = [file = to_path(path), options] {
    if (std::error_code absent; std::filesystem::is_other(file, absent)) {
      throw InputError("a pipe can be read only once, so its columns must be named; give columns");
    }
    return csv_columns(file, options);
  };
  return {csv_source(to_path(path), std::move(options)), header};
}

BoundSource frame_source(nb::handle table, nb::handle missing) {
  const std::shared_ptr<PyObject> shared(table.inc_ref().ptr(), [](PyObject* object) {
    const nb::gil_scoped_acquire gil;
    Py_DECREF(object);
  });
  return {[shared, spellings = to_missing(missing)](
              const Selection& selection, const ChunkSink& sink, const Progress& progress) {
            const BorrowedFrame borrowed(shared.get(), selection);
            return with_columns_named(
                read_frame(borrowed.frame(), spellings, selection, sink, progress), selection,
                borrowed.positions());
          },
          [shared] { return names_in_table(shared.get()); }};
}

ColumnBins to_column_bins(nb::handle name, nb::handle value) {
  ColumnBins bins{to_label(name, "each name in bins")};
  const std::string what = fmt::format("bins['{}']", bins.name);
  if (nb::isinstance<nb::str>(value) || !nb::isinstance<nb::iterable>(value)) {
    if (!PyIndex_Check(value.ptr())) refuse(what, "a number of bins, or a list of cuts", value);
    bins.count = to_whole(value, what);
    return bins;
  }
  for (const nb::handle cut : value) bins.cuts.push_back(to_number(cut, "each of " + what));
  return bins;
}

BoundSource binned_source(const BoundSource& table, nb::handle value) {
  Bins bins;
  if (nb::hasattr(value, "items")) {
    for (const nb::handle item : value.attr("items")()) {
      bins.columns.push_back(to_column_bins(item[0], item[1]));
    }
  } else if (PyIndex_Check(value.ptr())) {
    bins.count = to_whole(value, "bins");
  } else {
    refuse("bins", "a number of bins, or a dict such as {'age': [18, 65], 'income': 3}", value);
  }
  return {binned(table.source, std::move(bins)), table.header};
}

}  // namespace

void bind_data(nb::module_& module) {
  const nb::class_<BoundSource> source(module, "DataSource");
  module.def("csv_source", file_source, kAny, kAny, kAny, kAny);
  module.def("frame_source", frame_source, nb::arg(), kAny);
  module.def("binned_source", binned_source, nb::arg(), kAny);
}

}  // namespace hyperdo::python
