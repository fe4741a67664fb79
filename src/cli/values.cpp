#include "cli/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/core/error.hpp"

namespace hyperdo::cli {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

InputError bad_value(std::string_view option, std::string_view text, std::string_view problem) {
  return InputError(fmt::format("{} {}: {}", option, text, problem));
}

/// The number that is the whole of `text`, spaces aside.
template <class Number>
std::optional<Number> as_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// The bytes in "kb", "mib", "g" and the like.
std::optional<double> bytes_in(std::string_view unit) {
  if (unit.empty() || unit == "b") return 1;
  const std::size_t prefix = std::string_view("kmgt").find(unit.front());
  unit.remove_prefix(1);
  if (prefix == kNowhere || (!unit.empty() && unit != "b" && unit != "ib")) return std::nullopt;
  return std::pow(unit == "ib" ? 1024 : 1000, prefix + 1);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::vector<std::string_view> comma_separated(std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    parts.push_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

Setting parse_setting(const Model& model, std::string_view option, std::string_view text) {
  std::vector<Setting> readings;
  std::string problem;
  for (std::size_t cut = text.find('='); cut != kNowhere; cut = text.find('=', cut + 1)) {
    const std::string_view name = text.substr(0, cut);
    // An unknown name is the likeliest fault only at the first '='.
    if (cut != text.find('=') && !model.graph().names().find(name)) continue;
    try {
      readings.push_back(model.setting(name, text.substr(cut + 1)));
    } catch (const InputError& error) {
      problem = error.what();
    }
  }
  if (readings.size() == 1) return readings.front();
  if (readings.size() > 1) {
    problem = fmt::format("this could set '{}' or '{}'; rename one of them in the model",
                          model.name(readings[0].variable), model.name(readings[1].variable));
  } else if (problem.empty()) {
    problem = fmt::format("write a variable and its state, as in {} X=STATE", option);
  } else if (text.find('=', text.find(',', text.find('='))) != kNowhere) {
    problem += fmt::format(" (for several variables, repeat {})", option);
  }
  throw bad_value(option, text, problem);
}

Shift parse_shift(const Model& model, std::string_view option, std::string_view text) {
  const std::size_t cut = text.rfind(':');
  const auto amount = as_number<double>(cut == kNowhere ? "" : text.substr(cut + 1));
  if (const auto named = model.graph().names().find(text.substr(0, cut));
      named && model.is_measurement(VertexId(*named))) {
    if (amount) return {{VertexId(*named), {}}, *amount};
    throw bad_value(option, text, "write a measurement and what to add to it, as in X:0.5");
  }
  if (const auto named = model.graph().names().find(text.substr(0, text.find('=')));
      named && model.is_measurement(VertexId(*named))) {
    throw bad_value(option, text, "write a measurement and what to add to it, as in X:0.5");
  }
  if (!amount || text.find('=') > cut) {
    throw bad_value(option, text,
                    "write a state and what to add to its log potential, as in X=yes:-1.5");
  }
  return {parse_setting(model, option, text.substr(0, cut)), *amount};
}

std::vector<Setting> parse_settings(const Model& model, std::string_view option,
                                    std::string_view word) {
  const std::size_t cut = word.find('=');
  if (cut == kNowhere || cut != word.rfind('=')) return {parse_setting(model, option, word)};
  return settings_named(model, word.substr(0, cut), word.substr(cut + 1));
}

Outcome parse_outcome(const Model& model, std::span<const std::string> words) {
  Outcome outcome;
  for (const std::string_view word : words) {
    const bool is_bare = word.find('=') == kNowhere || model.graph().names().find(word);
    const Outcome terms = is_bare ? measurements_named(model, word)
                                  : as_events(model, parse_settings(model, "outcome", word));
    outcome.insert(outcome.end(), terms.begin(), terms.end());
  }
  check_outcome(model, outcome);
  return outcome;
}

Likelihood parse_likelihood(const Model& model, std::string_view option, std::string_view text) {
  const auto malformed = [&] {
    return bad_value(option, text, "write a variable and a number for each state, as in X=0.4,0.6");
  };
  std::size_t cut = text.rfind('=');
  if (cut == kNowhere) throw malformed();
  Likelihood likelihood{model.id(text.substr(0, cut)), {}};
  while (cut != kNowhere) {
    const std::size_t start = cut + 1;
    cut = text.find(',', start);
    const std::optional weight = as_number<double>(text.substr(start, cut - start));
    if (!weight) throw malformed();
    likelihood.weights.push_back(*weight);
  }
  return likelihood;
}

double parse_bytes(std::string_view option, std::string_view text) {
  const std::size_t cut = text.find_last_of("0123456789.") + 1;
  std::string unit(trimmed(text.substr(cut)));
  for (char& c : unit) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const double bytes =
      as_number<double>(text.substr(0, cut)).value_or(0) * bytes_in(unit).value_or(0);
  if (bytes > 0 && std::isfinite(bytes)) return bytes;
  throw bad_value(option, text, "write a size such as 500MB or 2GB");
}

double parse_number(std::string_view option, std::string_view text) {
  if (const std::optional number = as_number<double>(text)) return *number;
  throw bad_value(option, text, "write a number, such as 0.001 or 1e-6");
}

std::size_t parse_count(std::string_view option, std::string_view text) {
  if (const std::optional count = as_number<std::size_t>(text)) return *count;
  throw bad_value(option, text, "write a whole number that is not negative");
}

}  // namespace hyperdo::cli
