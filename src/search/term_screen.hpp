#pragma once

#include <cstddef>
#include <vector>

#include "search/regression.hpp"
#include "table/flag_rows.hpp"

namespace hyperdo::search {

/// Score tests of a regression's residuals against all variables at once.
class TermScreen {
 public:
  /// `rows` must outlive it.
  TermScreen(const Rows& rows, std::size_t variable_count);

  /// For each variable, about what the log-likelihood would gain from its interaction with the
  /// child and the `anchor`. The estimate is low if the other terms predict that variable well.
  std::vector<double> gains(const Strata& strata, const Regression& fitted,
                            const sets::Set& anchor) const;
  /// The time of one such call, in rough nanoseconds.
  double cost(const Strata& strata) const;

 private:
  struct Residuals;

  void count_flags(std::span<const std::uint32_t> rows, std::vector<std::uint32_t>& whole,
                   std::vector<double>& counts) const;
  void add_gains(const Residuals& residuals, std::vector<double>& gains) const;

  const Rows& rows_;
  /// Each variable's first flag, and then the last flag, which is always set. A state has a flag,
  /// except the last of a column with no missing cell.
  std::vector<std::size_t> firsts_;
  FlagRows flags_;
};

}  // namespace hyperdo::search
