// Settings and results. Include <dbmf.hpp> instead of this file.
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef DBMF_VALUES_HPP
#define DBMF_VALUES_HPP

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory_resource>
#include <vector>

#include "id.hpp"

namespace dbmf {

/// All rows, or all columns.
enum class Side : std::uint32_t { rows = DBMF_ROWS, columns = DBMF_COLUMNS };
/// What the factors do after an event.
enum class Policy : std::uint32_t { adaptive = DBMF_ADAPTIVE, online = DBMF_ONLINE };
/// A way to factorize all the cells at once.
enum class Method : std::uint32_t { search = DBMF_SEARCH, asso = DBMF_ASSO, panda = DBMF_PANDA, mdl = DBMF_MDL };

/// The settings of a model, as in `dbmf_options`. `Options{30}` is rank 30 with the defaults.
struct Options {
  std::uint32_t rank = 0;
  bool auto_rank = false;
  Policy policy = Policy::adaptive;
  std::uint32_t effort = 100;
  std::uint32_t miss_cost = 1;
  std::uint32_t extra_cost = 1;
  bool tiling = false;
  std::uint64_t refine_every = 0;
  std::uint64_t seed = 0;
};

/// The settings of one fit, as in `dbmf_fit_options`. 0 asks for the default.
struct FitOptions {
  Method method = Method::search;
  double tau = 0;
  Side candidates = Side::rows;
  std::uint64_t budget = 0;
};

/// Where an object's bytes come from. The resource must outlive the object, and may throw.
struct Memory {
  /// Null means malloc.
  std::pmr::memory_resource* resource = nullptr;
  /// The most bytes that may be held at once; 0 for no limit.
  std::size_t limit = 0;
};

/// Where a long call stands: its work so far, and the lowest cost that it has reached.
struct Progress {
  std::uint64_t work;
  std::uint64_t cost;
};

/// Is called about once a millisecond during a long call, and stops it by returning false.
using KeepGoing = std::function<bool(Progress)>;

// Plain results, whose fields dbmf.h describes.
using Stats = dbmf_stats;
using Factor = dbmf_factor;
using ScorerStats = dbmf_scorer_stats;
using Reason = dbmf_reason;
using Usage = dbmf_usage;

/// The rows and columns of a factor that the host supplies.
struct Members {
  std::vector<Id> rows;
  std::vector<Id> columns;
};

/// What to recommend. `Request{10}` is the top ten.
struct Request {
  /// The most columns to return.
  std::size_t count = 10;
  /// The most explaining factors to give for each.
  std::uint32_t reasons = 0;
  /// If set, says whether a column may be returned. It may query the model.
  std::function<bool(IdView)> filter = nullptr;
};

/// One recommended column. Scores compare within one answer only.
struct Recommendation {
  Id column;
  float score;
  std::vector<Reason> reasons;
};

}  // namespace dbmf

#endif  // DBMF_VALUES_HPP
