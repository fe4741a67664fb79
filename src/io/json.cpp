#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "hyperdo/model/gaussian_terms.hpp"
#include "io/formats.hpp"
#include "io/json_fields.hpp"
#include "io/json_gaussian.hpp"
#include "io/json_noisy.hpp"
#include "io/json_record.hpp"
#include "io/json_tied.hpp"

namespace hyperdo {
namespace {

constexpr int kVersion = 1;

Json* find_member(Json& object, std::string_view key) {
  const auto found = std::ranges::find(object.items, key, &Json::key);
  return found == object.items.end() ? nullptr : &*found;
}

class JsonReader {
 public:
  explicit JsonReader(Source& source) : source_(source), tied_(source) {}

  Model read() {
    Json root = parse_json(source_, [&](Json& part, Json& item) { return read_early(part, item); });
    check_version(root);
    const auto parts = json_members<6>(
        source_, root, {"format", "version", "variables", "hyperedges", "fit", "shared"}, 4);
    if (parts[5] != nullptr) tied_.read_tables(*parts[5]);
    read_variables(*parts[2]);
    for (Json& item : json_items(source_, *parts[3], Json::Kind::kObject)) read_hyperedge(item);
    std::optional<Json> fit;
    if (parts[4] != nullptr) fit = std::move(*parts[4]);
    root = {};
    const Model model = std::move(tied_).model(std::move(variables_), std::move(potentials_));
    return fit ? read_record(source_, *fit, model) : model;
  }

  std::vector<Potential> read_policy(const Model& model) {
    Json root = parse_json(source_);
    if (find_member(root, "format") != nullptr) check_version(root);
    const auto parts = json_members<6>(
        source_, root, {"hyperedges", "variables", "format", "version", "fit", "shared"}, 1);
    if (parts[5] != nullptr) tied_.read_tables(*parts[5]);
    if (parts[1] != nullptr) {
      for (Json& item : json_items(source_, *parts[1], Json::Kind::kObject)) {
        read_variable(item);
        require_as_in(model, variables_.back(), item.place);
      }
    }
    names_ = model.graph().names();
    named_ = model;
    has_measurements_ = model.has_measurements();
    for (Json& item : json_items(source_, *parts[0], Json::Kind::kObject)) read_hyperedge(item);
    if (potentials_.empty()) {
      source_.fail(parts[0]->place, "the policy is empty; list a hyperedge for each new mechanism");
    }
    return potentials_of(std::move(tied_).model(variables_of(model), std::move(potentials_)));
  }

 private:
  /// Reads a hyperedge while the file is parsed, if all that it needs has come before it.
  bool read_early(Json& root, Json& hyperedge) {
    if (root.items.size() > 5) return false;  // Such keys are refused later, and slow to search.
    Json* variables = find_member(root, "variables");
    if (variables == nullptr || find_member(root, "format") == nullptr ||
        find_member(root, "version") == nullptr || find_member(hyperedge, "shared") != nullptr) {
      return false;
    }
    check_version(root);
    read_variables(*variables);
    read_hyperedge(hyperedge);
    return true;
  }

  /// Empties the list.
  void read_variables(Json& list) {
    for (Json& item : json_items(source_, list, Json::Kind::kObject)) read_variable(item);
    list.items = std::vector<Json>();
  }

  void require_as_in(const Model& model, const Variable& variable, const char* place) const {
    const auto states =
        model.states(json_variable(source_, place, variable.name, model.graph().names()));
    if (std::ranges::equal(states, variable.states)) return;
    if (states.empty()) source_.fail(place, "in the model '{}' is a measurement", variable.name);
    source_.fail(place, "in the model '{}' has the states {}; use those, in that order",
                 variable.name, listed(states));
  }

  /// Comes before all other checks, since a newer version may have keys that this one lacks.
  void check_version(Json& root) const {
    const Json* format = find_member(root, "format");
    if (format == nullptr || format->string != "hyperdo") {
      source_.fail(root.place, R"(this is not a model file, which has "format": "hyperdo")");
    }
    const Json* version = find_member(root, "version");
    if (version == nullptr) return;
    const double number = version->kind == Json::Kind::kNumber ? version->numbers.front() : 0;
    if (number > kVersion) {
      source_.fail(version->place,
                   "this model file has version {}, and this hyperdo reads up to version {}; "
                   "install a newer hyperdo",
                   number, kVersion);
    }
    if (number != kVersion) source_.fail(version->place, "write \"version\": {}", kVersion);
  }

  void read_variable(Json& object) {
    const auto [name, states, measurement, cuts] =
        json_members<4>(source_, object, {"name", "states", "measurement", "cuts"}, 1);
    if (name->string.empty()) source_.fail(name->place, "\"name\" must be a name in double quotes");
    if (!names_.insert(name->string).second) {
      source_.fail(name->place, "two variables are named '{}'; rename one of them", name->string);
    }
    Variable& variable = variables_.emplace_back();
    variable.name = name->string;
    variable.is_measurement = measurement != nullptr && json_flag(source_, *measurement);
    has_measurements_ = has_measurements_ || variable.is_measurement;
    if (cuts != nullptr) variable.cuts = json_numbers(source_, *cuts);
    if (states == nullptr) {
      if (variable.is_measurement) return;
      source_.fail(object.place,
                   R"(the key "states" is missing; list them, or write "measurement": true)");
    }
    variable.states.reserve(states->items.size());
    for (Json& state : json_items(source_, *states, Json::Kind::kString)) {
      variable.states.push_back(std::move(state.string));
    }
  }

  const Model& named() {
    if (!named_) named_ = source_.model(variables_, {});
    return *named_;
  }

  void read_gaussian_hyperedge(Json& object) {
    const bool is_linear = find_member(object, "linear") != nullptr;
    potentials_.push_back(read_gaussian(source_, object, named()));
    if (is_linear)
      checked_at(source_, object.place, [&] { linear_effects_.add(named(), potentials_.back()); });
  }

  /// A model would take a table for a Gaussian term, if it had the right length.
  void require_categorical(Json& object) {
    Json* head = find_member(object, "head");
    if (!has_measurements_ || head == nullptr) return;
    const Hyperedge edge{{}, json_variables(source_, *head, names_)};
    const Model& model = named();
    checked_at(source_, object.place,
               [&] { refuse_measured_table(model, edge, R"(write "linear", or "precision")"); });
  }

  void read_noisy_hyperedge(Json& object) {
    const auto [tail, head, noisy] = json_members<3>(source_, object, {"tail", "head", "noisy"});
    Hyperedge edge{json_variables(source_, *tail, names_), json_variables(source_, *head, names_)};
    potentials_.push_back(read_noisy(source_, *noisy, named(), std::move(edge)));
  }

  void read_hyperedge(Json& object) {
    if (find_member(object, "noisy") != nullptr) return read_noisy_hyperedge(object);
    if (has_gaussian_key(object)) return read_gaussian_hyperedge(object);
    require_categorical(object);
    if (find_member(object, "shared") != nullptr) {
      potentials_.push_back(tied_.read_hyperedge(object, HyperedgeId(potentials_.size()), names_));
      return;
    }
    const auto [tail, head, table] = json_members<3>(source_, object, {"tail", "head", "table"});
    potentials_.push_back({json_variables(source_, *tail, names_),
                           json_variables(source_, *head, names_), json_table(source_, *table)});
  }

  Source& source_;
  TiedReader tied_;
  Names names_;
  std::vector<Variable> variables_;
  std::vector<Potential> potentials_;
  /// The variables alone, for mechanisms to find states in.
  std::optional<Model> named_;
  bool has_measurements_ = false;
  LinearEffects linear_effects_;
};

}  // namespace

Model read_json(Source& source) { return JsonReader(source).read(); }

std::vector<Potential> read_json_policy(Source& source, const Model& model) {
  return JsonReader(source).read_policy(model);
}

Written write_json(const Model& model) {
  const Hypergraph& graph = model.graph();
  std::string text = fmt::format(
      "{{\n  \"format\": \"hyperdo\",\n  \"version\": {},\n  \"variables\": [", kVersion);
  const auto append_string = [&](const std::string& name) { text += json_string(name); };
  for (const VertexId variable : all_variables(model)) {
    text += variable == 0 ? "\n    {\"name\": " : ",\n    {\"name\": ";
    append_string(model.name(variable));
    if (model.is_measurement(variable)) {
      text += ", \"measurement\": true";
    } else {
      append_list(text += ", \"states\": ", model.states(variable), append_string);
    }
    if (!model.cuts(variable).empty()) append_numbers(text += ", \"cuts\": ", model.cuts(variable));
    text += '}';
  }
  text += "\n  ]";
  append_shared_tables(text, model);
  text += ",\n  \"hyperedges\": [";
  for (HyperedgeId edge; edge < graph.hyperedge_count(); ++edge) {
    text += edge == 0 ? "\n    {\"tail\": " : ",\n    {\"tail\": ";
    append_names(text, graph.names(), graph.tail(edge));
    text += ", \"head\": ";
    append_names(text, graph.names(), graph.head(edge));
    if (model.noisy(edge) != nullptr) {
      append_noisy(text += ", \"noisy\": ", model, edge);
    } else if (model.is_gaussian(edge)) {
      append_gaussian(text, model, edge);
    } else if (!append_tie(text, model, edge)) {
      append_numbers(text += ", \"table\": ", model.table(edge));
    }
    text += '}';
  }
  text += "\n  ]";
  if (model.fit_record() != nullptr) {
    text += ",\n  \"fit\": ";
    append_record(text, model);
  }
  text += "\n}\n";
  return {std::move(text), {}};
}

}  // namespace hyperdo
