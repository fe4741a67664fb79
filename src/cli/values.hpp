#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hyperdo/causal/outcome.hpp"
#include "hyperdo/infer/query.hpp"
#include "hyperdo/model/model.hpp"

/// Values as they are typed. `option` names the place in the InputError that a bad one gets.
namespace hyperdo::cli {

/// `text` without the spaces around it.
std::string_view trimmed(std::string_view text);

/// The parts of `text` between commas, trimmed. Empty ones are kept.
std::vector<std::string_view> comma_separated(std::string_view text);

/// "X=STATE", or "X=1.5". Either side may itself contain '=', if the model allows only one reading.
Setting parse_setting(const Model& model, std::string_view option, std::string_view text);

/// "X=STATE:-1.5", or "X:0.5" for a measurement.
Shift parse_shift(const Model& model, std::string_view option, std::string_view text);

inline constexpr std::string_view kOutcomeHelp =
    "Y=STATE or a measurement Y; several add up, and a,b,c=1 or all=1 names many";

/// "X=STATE", "a,b,c=STATE" or "all=STATE".
std::vector<Setting> parse_settings(const Model& model, std::string_view option,
                                    std::string_view word);

/// Each word is one of those, or measurements: "Y" or "a,b,c". The result has passed
/// `check_outcome`.
Outcome parse_outcome(const Model& model, std::span<const std::string> words);

/// "X=0.4,0.6"
Likelihood parse_likelihood(const Model& model, std::string_view option, std::string_view text);

/// "500MB", "1.5 GB", "2GiB" or "2g", in bytes.
double parse_bytes(std::string_view option, std::string_view text);

double parse_number(std::string_view option, std::string_view text);

/// A whole number that is not negative.
std::size_t parse_count(std::string_view option, std::string_view text);

}  // namespace hyperdo::cli
