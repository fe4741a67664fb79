#include "hyperdo/core/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <numeric>

namespace hyperdo {
namespace {

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

/// Levenshtein's distance, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (same_letter(letter, b[j]) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replaced, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::size_t Names::bucket_of(std::string_view name) const {
  const std::size_t mask = buckets_.size() - 1;
  std::size_t bucket = std::hash<std::string_view>{}(name)&mask;
  while (buckets_[bucket] != 0 && names_[buckets_[bucket] - 1] != name) {
    bucket = (bucket + 1) & mask;
  }
  return bucket;
}

std::pair<std::size_t, bool> Names::insert(std::string_view name) {
  if (2 * names_.size() >= buckets_.size()) {
    buckets_.assign(std::max<std::size_t>(16, 2 * buckets_.size()), 0);
    for (std::uint32_t i = 0; i < names_.size(); ++i) buckets_[bucket_of(names_[i])] = i + 1;
  }
  std::uint32_t& bucket = buckets_[bucket_of(name)];
  if (bucket != 0) return {bucket - 1, false};
  names_.emplace_back(name);
  bucket = static_cast<std::uint32_t>(names_.size());
  return {bucket - 1, true};
}

std::optional<std::size_t> Names::find(std::string_view name) const {
  if (buckets_.empty()) return std::nullopt;
  const std::uint32_t bucket = buckets_[bucket_of(name)];
  if (bucket == 0) return std::nullopt;
  return bucket - 1;
}

std::string listed(std::span<const std::string> names) {
  constexpr std::size_t kShown = 12;
  if (names.size() <= kShown) return fmt::to_string(fmt::join(names, ", "));
  return fmt::format("{}, ... ({} in all)", fmt::join(names.first(kShown), ", "), names.size());
}

std::string suggestion(std::string_view typed, std::span<const std::string> known) {
  constexpr std::size_t kLongest = 100;  // The comparison takes quadratic time.
  if (typed.size() > kLongest) return {};
  const std::string* closest = nullptr;
  std::size_t too_far = (typed.size() + 1) / 3 + 1;
  for (const std::string& name : known) {
    if (name.size() >= typed.size() + too_far) continue;
    if (const std::size_t distance = edit_distance(typed, name); distance < too_far) {
      too_far = distance;
      closest = &name;
    }
  }
  return closest == nullptr ? std::string() : fmt::format("; did you mean '{}'?", *closest);
}

}  // namespace hyperdo
