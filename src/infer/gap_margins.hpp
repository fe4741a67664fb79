#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hyperdo/core/lists.hpp"
#include "hyperdo/infer/query.hpp"

namespace hyperdo {

/// `Margins` for rows that are mostly seen. A row's missing cells fall into *gaps*, which share no
/// component's table and so are independent. Each gap's settings are enumerated, once for all the
/// rows that agree around it, and the rest of a row is counted in advance.
class GapMargins {
 public:
  /// Whether listing every setting of each component and its parents is cheap beside the rows.
  static bool suits(const Model& model, std::size_t row_count);

  GapMargins(const Model& model, const EvidenceRows& rows, std::span<const double> weights);

  /// The rows that it leaves out, since their gaps have too many settings.
  std::span<const std::size_t> left() const { return left_; }
  double cycles() const { return cycles_; }

  /// As in `Margins`. Nothing, and no change, if a row is impossible or nearly so.
  std::optional<double> add_to(std::span<std::vector<double>> margins,
                               std::span<const std::vector<double>> tables) const;

 private:
  /// Offsets into one vector, which holds every component's distribution given its parents.
  using Offsets = std::vector<std::uint32_t>;
  using Index = boost::unordered_flat_map<Offsets, std::uint32_t>;

  struct Conditional {
    std::size_t first;
    std::size_t entries;
    /// The settings of the members, which are fastest.
    std::size_t width;
    /// For each hyperedge: each entry's place in its table.
    std::vector<std::pair<HyperedgeId, Offsets>> cells;

    template <class Number>
    void fill(std::span<const std::vector<double>> tables, std::span<double> chances) const;
  };
  struct Use {
    std::uint32_t component;
    std::uint32_t stride;
  };
  /// What gaps on the same variables share.
  struct Shape {
    Offsets components;
    /// For each setting of the variables, how far it moves in each of those.
    Offsets moves;
  };
  struct Gap {
    std::uint32_t shape;
    double weight;
  };

  void add_conditionals(const Model& model);
  /// Takes each variable's state. False if the row is left out.
  bool add_row(const Model& model, std::span<const std::int32_t> states, double weight,
               Index& shapes, Index& gaps);
  Offsets components_around(std::span<const std::uint32_t> variables) const;
  Shape shape_of(const Model& model, std::span<const std::uint32_t> variables) const;
  std::vector<double> conditionals_from(std::span<const std::vector<double>> tables) const;
  /// Returns the log probability, or NaN if doubles cannot hold it.
  double count_gaps(std::size_t first, std::size_t last, std::span<const double> chances,
                    std::span<double> counts) const;

  std::vector<Conditional> conditionals_;
  /// By variable, in the order of the components.
  std::vector<std::vector<Use>> uses_;
  /// The weight of the rows that show each entry whole.
  std::vector<double> seen_;
  std::vector<Shape> shapes_;
  std::vector<Gap> gaps_;
  /// For each gap, the entry in each of its components at its first setting.
  Lists<std::uint32_t> starts_;
  std::vector<std::size_t> left_;
  double most_row_work_;
  double kept_moves_ = 0;
  double cycles_ = 0;
};

}  // namespace hyperdo
