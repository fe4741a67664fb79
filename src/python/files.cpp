#include "hyperdo/io/files.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "python/bindings.hpp"
#include "python/bound_model.hpp"
#include "python/work.hpp"

namespace hyperdo::python {
namespace {

BoundModel load_file(nb::handle name) {
  const std::filesystem::path path = to_path(name);
  return BoundModel(without_gil([&](const Progress& progress) { return load(path, progress); }));
}

auto save_file(const BoundModel& bound, nb::handle name) {
  const std::filesystem::path path = to_path(name);
  return to_python(
      without_gil([&](const Progress& progress) { return save(bound.model(), path, progress); }));
}

auto export_model(const BoundModel& bound, std::string_view program) {
  Exported plain = without_gil([&](const Progress&) { return exported(bound.model(), program); });
  return std::pair(BoundModel(std::move(plain.model)), to_python(plain.notices));
}

BoundModel from_json(std::string_view text) {
  return BoundModel(without_gil([&](const Progress&) { return parse_model(text, Format::kJson); }));
}

std::string as_json(const BoundModel& bound) {
  return without_gil([&](const Progress&) { return format_model(bound.model(), Format::kJson); });
}

EvidenceLayout to_layout(nb::handle value) {
  if (value.is_none()) return EvidenceLayout::kDetect;
  const std::string_view name = to_text(value, "layout");
  if (name == "single") return EvidenceLayout::kSingle;
  if (name == "samples") return EvidenceLayout::kSamples;
  refuse("layout", "'single', 'samples' or None", value);
}

auto load_evidence_file(const BoundModel& bound, nb::handle name, nb::handle layout_name) {
  const std::filesystem::path path = to_path(name);
  const EvidenceLayout layout = to_layout(layout_name);
  const auto records =
      without_gil([&](const Progress&) { return load_evidence(bound.model(), path, layout); });
  ListOf<DictOf<nb::str>> list;
  for (const std::vector<Setting>& record : records) list.append(bound.to_dict(record));
  return list;
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("load", load_file, kAny);
  module.def("save", save_file, nb::arg(), kAny);
  module.def("exported", export_model);
  module.def("from_json", from_json);
  module.def("as_json", as_json);
  module.def("load_evidence", load_evidence_file, nb::arg(), kAny, kAny);
}

}  // namespace hyperdo::python
