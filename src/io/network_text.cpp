#include "io/network_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <queue>

#include "io/source.hpp"

namespace hyperdo {
namespace {

std::string identifier_like(std::string_view name, const IdentifierRules& rules) {
  const auto is_letter = [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           (rules.takes_unicode && static_cast<unsigned char>(c) > 0x7F);
  };
  std::string id(name);
  std::ranges::replace_if(
      id, [&](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  if (!is_letter(id.front())) id.insert(0, "x");
  if (std::ranges::count(rules.keywords, id) > 0) id += '_';
  return id;
}

}  // namespace

NetworkLayout layout_of(const BayesianNetwork& network) {
  const std::size_t count = network.tables.size();
  const auto children = Lists<VertexId>::grouped(count, [&](auto add) {
    for (const Potential& table : network.tables) {
      for (const VertexId parent : table.tail) add(parent, table.head.front());
    }
  });
  std::vector<std::size_t> waiting(count);
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t i = 0; i < count; ++i) {
    waiting[i] = network.tables[i].tail.size();
    if (waiting[i] == 0) ready.push(i);
  }
  NetworkLayout layout{{}, std::vector<Position>(count)};
  std::vector<std::size_t> depths(count);
  std::vector<std::size_t> placed_at_depth(count);
  while (!ready.empty()) {
    const VertexId variable(ready.top());
    ready.pop();
    layout.order.push_back(variable);
    const std::size_t depth = depths[variable];
    layout.positions[variable] = {40 + 140 * placed_at_depth[depth]++, 40 + 100 * depth};
    for (const VertexId child : children[variable]) {
      depths[child] = std::max(depths[child], depth + 1);
      if (--waiting[child] == 0) ready.push(child);
    }
  }
  return layout;
}

std::vector<std::string> identifiers_for(std::span<const std::string> names,
                                         const IdentifierRules& rules) {
  std::vector<std::string> ids;
  Names taken;
  for (const std::string& name : names) {
    ids.push_back(identifier_like(name, rules));
    if (ids.back() == name) taken.insert(name);
  }
  std::map<std::string, std::size_t> repeats;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] == names[i]) continue;
    const std::string stem = ids[i];
    while (!taken.insert(ids[i]).second) ids[i] = fmt::format("{}_{}", stem, ++repeats[stem] + 1);
  }
  return ids;
}

void note_identifiers(std::vector<std::string>& notices, std::string_view format,
                      std::span<const std::string> changed) {
  if (changed.empty()) return;
  notices.push_back(
      fmt::format("{} needs identifiers, so other programs will see {}. The file also "
                  "holds the names, and hyperdo reads them back",
                  format, listed(changed)));
}

std::string spaced(std::span<const double> numbers) {
  return fmt::format("{}", fmt::join(numbers, " "));
}

}  // namespace hyperdo
