#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hyperdo/core/progress.hpp"
#include "hyperdo/graph/formula.hpp"
#include "hyperdo/graph/structure.hpp"

/// Whether the observed vertices' distribution determines an effect: the ID and IDC algorithms
/// (Shpitser and Pearl 2006), extended to chain graphs (Sherman and Shpitser 2018).
namespace hyperdo {

/// p(outcomes | do(treatments), given)
struct Estimand {
  std::vector<VertexId> treatments;
  std::vector<VertexId> outcomes;
  std::vector<VertexId> given = {};
};

/// The witness that an effect is not identified. Hidden causes connect all of `vertices`, and all
/// of `core` on their own. Each vertex has a directed path into `core` within `vertices`. The
/// outcomes depend on `core`, which holds no treatment; `vertices` holds one.
struct Hedge {
  std::vector<VertexId> vertices;
  std::vector<VertexId> core;
  std::vector<VertexId> hidden_causes;
};

struct Identification {
  /// `kUnknown` is for structures with lines that no complete algorithm covers.
  enum class Verdict : std::uint8_t { kIdentified, kNotIdentified, kUnknown };
  enum class Method : std::uint8_t {
    kNone,
    kNoEffect,  ///< No treatment reaches an outcome or a given vertex.
    kAdjustment,
    kFrontDoor,
    kTruncation,  ///< Nothing relevant is hidden: the joint over the treatments' conditionals.
    kId,
    kIdc,
  };

  /// With a vertex for each hidden cause, as in `with_hidden_causes`.
  Structure structure;
  /// In increasing order.
  Estimand estimand;
  Verdict verdict = Verdict::kIdentified;
  Method method = Method::kNone;
  /// It holds wherever the probabilities that it conditions on are positive.
  std::optional<Formula> formula = {};
  /// The adjustment or front-door set that the formula uses.
  std::vector<VertexId> set = {};
  std::optional<Hedge> hedge = {};
  /// Whether explicit hyperedges or the states of a hidden vertex restrict the model. "Not
  /// identified" is a claim about the model without such restrictions.
  bool is_restricted = false;
};

/// Prefers an adjustment formula, then the front door, and otherwise one with few variables. Throws
/// InputError if there is no outcome, or a vertex is unknown, hidden or in two of the sets.
Identification identify(const Structure& structure, Estimand estimand,
                        const Progress& progress = {});

/// "p(y | do(x), z)"
std::string describe(const Names& names, const Estimand& estimand);
/// One sentence, without a capital or a full stop.
std::string describe(const Names& names, const Hedge& hedge);
/// Why there is no formula, with the witness and the remedy.
std::string why_no_formula(const Identification& identification);

/// The graph on the observed vertices, with an arrow for each directed path through hidden ones and
/// `<->` for each hidden common cause. Lines stay. Throws NoAnswerError if a hidden vertex has a
/// line, and LimitError past `kMaxEdges`.
Structure latent_projection(const Structure& structure);

/// The arrows and `<->` of the latent projection that lie within the hedge. `structure` is the
/// identification's.
Structure hedge_graph(const Structure& structure, const Hedge& hedge);

}  // namespace hyperdo
