#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hyperdo {

/// Distinct names in a fixed order, found in constant time.
class Names {
 public:
  /// Appends `name` unless it is present. Returns its position, and whether it was new.
  std::pair<std::size_t, bool> insert(std::string_view name);
  std::optional<std::size_t> find(std::string_view name) const;

  std::size_t size() const { return names_.size(); }
  const std::string& operator[](std::size_t position) const { return names_[position]; }
  std::span<const std::string> all() const { return names_; }

 private:
  std::size_t bucket_of(std::string_view name) const;

  std::vector<std::string> names_;
  std::vector<std::uint32_t> buckets_;  // Position plus one; zero marks an empty bucket.
};

/// "a, b, c" for a message; a long list ends in "... (40 in all)".
std::string listed(std::span<const std::string> names);

/// "; did you mean 'yes'?" if one of `known` is close to `typed`, and otherwise nothing.
std::string suggestion(std::string_view typed, std::span<const std::string> known);

}  // namespace hyperdo
