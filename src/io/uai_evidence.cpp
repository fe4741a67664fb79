#include <algorithm>
#include <optional>
#include <span>

#include "hyperdo/io/files.hpp"
#include "io/disk.hpp"
#include "io/uai_scanner.hpp"

namespace hyperdo {
namespace {

struct Number {
  std::size_t value;
  const char* place;
};

/// A variable, its state, the next variable, and so on.
using Pairs = std::span<const Number>;
using Records = std::vector<std::vector<Setting>>;

/// Cuts `numbers` into `count` records. Gives nothing unless that uses them up exactly.
std::optional<std::vector<Pairs>> split(std::span<const Number> numbers, std::size_t count) {
  std::vector<Pairs> records;
  while (records.size() < count) {
    if (numbers.empty() || numbers[0].value > (numbers.size() - 1) / 2) return std::nullopt;
    records.push_back(numbers.subspan(1, 2 * numbers[0].value));
    numbers = numbers.subspan(1 + records.back().size());
  }
  if (!numbers.empty()) return std::nullopt;
  return records;
}

Records settings_of(const Model& model, const Source& source, std::span<const Pairs> records) {
  Records settings;
  std::vector<std::optional<StateId>> seen(model.variable_count());
  for (const Pairs pairs : records) {
    std::vector<Setting>& record = settings.emplace_back();
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      if (pairs[i].value >= model.variable_count()) {
        source.fail(pairs[i].place, "there is no variable {}; the model has {}, numbered from 0",
                    pairs[i].value, model.variable_count());
      }
      const Setting setting{VertexId(pairs[i].value), StateId(pairs[i + 1].value)};
      if (model.is_measurement(setting.variable)) {
        source.fail(pairs[i].place, "'{}' is a measurement, and this file holds only states",
                    model.name(setting.variable));
      }
      if (pairs[i + 1].value >= model.state_count(setting.variable)) {
        source.fail(pairs[i + 1].place, "variable {} has no state {}; it has {}, numbered from 0",
                    pairs[i].value, pairs[i + 1].value, model.state_count(setting.variable));
      }
      if (seen[setting.variable] == setting.state) continue;
      if (seen[setting.variable]) {
        source.fail(pairs[i].place, "variable {} is given two states; keep one", pairs[i].value);
      }
      seen[setting.variable] = setting.state;
      record.push_back(setting);
    }
    for (const Setting& setting : record) seen[setting.variable].reset();
  }
  return settings;
}

bool fits(const Model& model, const Source& source, std::span<const Pairs> records) {
  try {
    settings_of(model, source, records);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Records load_evidence(const Model& model, const std::filesystem::path& path,
                      EvidenceLayout layout) {
  const Progress silent;
  const std::string text = read_file(path);
  Source source(text, path.native(), silent);
  UaiScanner scanner(source);
  std::vector<Number> numbers;
  do {
    const char* place = scanner.place();
    numbers.push_back({scanner.count("a count or an index"), place});
  } while (!scanner.at_end());

  std::optional<std::vector<Pairs>> single;
  std::optional<std::vector<Pairs>> samples;
  if (layout != EvidenceLayout::kSamples) single = split(numbers, 1);
  if (layout != EvidenceLayout::kSingle) {
    samples = split(std::span(numbers).subspan(1), numbers[0].value);
  }
  // A lone 0 says that nothing was seen, not that there are no samples.
  if (single && samples && !samples->empty() && fits(model, source, *samples)) {
    if (!fits(model, source, *single)) return settings_of(model, source, *samples);
    source.fail(nullptr,
                "this could be a single record of {0} variables or {0} samples; choose the "
                "evidence layout, single or samples",
                numbers[0].value);
  }
  if (single) return settings_of(model, source, *single);
  if (samples) return settings_of(model, source, *samples);
  source.fail(numbers[0].place,
              "the count {} does not fit the {} numbers after it. The single layout is one record: "
              "a count, then that many pairs of a variable and a state. The samples layout is a "
              "count, then that many records",
              numbers[0].value, numbers.size() - 1);
}

}  // namespace hyperdo
