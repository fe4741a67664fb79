#include "view/json.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "hyperdo/core/error.hpp"
#include "hyperdo/view/text.hpp"

namespace hyperdo::view::json {

std::string string(std::string_view text) {
  try {
    return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true);
  } catch (const nlohmann::json::type_error&) {
    throw InputError(
        fmt::format("'{}' is not UTF-8, which JSON needs; rename it", printable(text)));
  }
}

std::string number(std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return "null";
  const std::string text = fmt::format("{}", *value == 0 ? 0 : *value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string object(std::initializer_list<Member> members) {
  return object(std::span(members.begin(), members.size()));
}

std::string object(std::span<const Member> members) {
  return object(members.size(), [&](std::size_t i) -> const Member& { return members[i]; });
}

std::string strings(std::span<const std::string> texts) {
  return array(texts.size(), [&](std::size_t i) { return string(texts[i]); });
}

std::string variables(const Model& model, std::span<const VertexId> ids) {
  return array(ids.size(), [&](std::size_t i) {
    std::vector<Member> members{{"name", string(model.name(ids[i]))},
                                model.is_measurement(ids[i])
                                    ? Member("measurement", "true")
                                    : Member("states", strings(model.states(ids[i])))};
    if (const auto cuts = model.cuts(ids[i]); !cuts.empty()) {
      members.emplace_back("cuts",
                           array(cuts.size(), [&](std::size_t k) { return number(cuts[k]); }));
    }
    return object(members);
  });
}

std::string settings(const Model& model, std::span<const Setting> list) {
  return object(list.size(), [&](std::size_t i) {
    const auto [variable, state, value] = list[i];
    return Member(model.name(variable), model.is_measurement(variable) ? number(value)
                                        : model.is_measurement(variable)
                                            ? number(value)
                                            : string(model.states(variable)[state]));
  });
}

}  // namespace hyperdo::view::json
