#include "io/json_tied.hpp"

namespace hyperdo {

void TiedReader::read_tables(Json& list) {
  for (Json& object : json_items(source_, list, Json::Kind::kObject)) {
    const auto [name, table] = json_members<2>(source_, object, {"name", "table"});
    if (name->string.empty()) source_.fail(name->place, "\"name\" must be a name in double quotes");
    if (!names_.insert(name->string).second) {
      source_.fail(name->place, "two shared tables are named '{}'; rename one", name->string);
    }
    tying_.tables.push_back({name->string, json_table(source_, *table)});
  }
}

Potential TiedReader::read_hyperedge(Json& object, HyperedgeId edge, const Names& variables) {
  const auto [tail, head, shared, weight] =
      json_members<4>(source_, object, {"tail", "head", "shared", "weight"}, 3);
  const auto table = names_.find(shared->string);
  if (!table) {
    source_.fail(shared->place, "'{}' is not among the file's \"shared\" tables{}", shared->string,
                 suggestion(shared->string, names_.all()));
  }
  if (weight != nullptr && weight->kind != Json::Kind::kNumber) {
    source_.fail(weight->place, "\"weight\" must be a number");
  }
  source_.add_table(shared->place, static_cast<double>(tying_.tables[*table].values.size()));
  tying_.hyperedges.push_back({edge, *table, weight != nullptr ? weight->numbers.front() : 1});
  return {json_variables(source_, *tail, variables), json_variables(source_, *head, variables), {}};
}

Model TiedReader::model(std::vector<Variable> variables, std::vector<Potential> potentials) && {
  try {
    return tied_model(std::move(variables), std::move(potentials), std::move(tying_));
  } catch (const InputError& error) {
    source_.fail(nullptr, "{}", error.what());
  }
}

void append_shared_tables(std::string& text, const Model& model) {
  if (model.tying() == nullptr) return;
  text += ",\n  \"shared\": [";
  for (std::string_view separator = "\n"; const SharedTable& table : model.tying()->tables) {
    text.append(std::exchange(separator, ",\n"))
        .append("    {\"name\": " + json_string(table.name));
    append_numbers(text += ", \"table\": ", table.values);
    text += '}';
  }
  text += "\n  ]";
}

bool append_tie(std::string& text, const Model& model, HyperedgeId edge) {
  const Tying* tying = model.tying();
  if (tying == nullptr) return false;
  const auto tied = std::ranges::lower_bound(tying->hyperedges, edge, {}, &TiedHyperedge::edge);
  if (tied == tying->hyperedges.end() || tied->edge != edge) return false;
  text += ", \"shared\": " + json_string(tying->tables[tied->table].name);
  if (tied->weight != 1) append_number(text += ", \"weight\": ", tied->weight);
  return true;
}

}  // namespace hyperdo
