// Recommendations. Include <dbmf.hpp> instead of this file.
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef DBMF_SCORER_HPP
#define DBMF_SCORER_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "model.hpp"

namespace dbmf {

/// The scratch memory of one thread's recommendations, for any scorer. Move-only.
class Workspace {
 public:
  explicit Workspace(Memory memory = {}) {
    const auto hooks = detail::raw(memory);
    detail::checked([&](auto* error) { return dbmf_workspace_create(&hooks, handle_.out(), error); });
  }

 private:
  friend class Scorer;
  detail::Handle<dbmf_workspace, dbmf_workspace_destroy> handle_;
};

/// Recommends columns. It never changes and outlives its model: build a new one now and then. Move-only.
class Scorer {
 public:
  /// Reads the model for the whole build. `Capture` is for a model that must go on changing.
  explicit Scorer(const Model& model, Memory memory = {}, const KeepGoing& keep_going = nullptr) : Scorer() {
    const auto hooks = detail::raw(memory);
    detail::Callbacks{&keep_going}.run([&](auto* context, auto* error) {
      return dbmf_scorer_create(model.raw(), &hooks, detail::Callbacks::progress, context, handle_.out(), error);
    });
  }

  /// The best columns where a row has no 1, from the 1s that it has now. An unknown row gets popular columns.
  std::vector<Recommendation> recommend(const Model& model, IdView row, const Request& request,
                                        Workspace& workspace) const {
    return rank(dbmf_recommend, model.raw(), row.raw(), request, workspace);
  }

  /// The same for a set of columns that is no row of the model.
  template <class Columns = detail::Braced>
  std::vector<Recommendation> recommend_for(const Model& model, const Columns& columns, const Request& request,
                                            Workspace& workspace) const {
    if (!model.raw()) detail::check(DBMF_INVALID_ARGUMENT);
    return rank(dbmf_recommend_for, model.raw(), detail::Listed<Columns>(columns).raw(), request, workspace);
  }

  /// The same with no model, so it may return a column that has been removed since the build.
  template <class Columns = detail::Braced>
  std::vector<Recommendation> recommend_for(const Columns& columns, const Request& request,
                                            Workspace& workspace) const {
    return rank(dbmf_recommend_for, nullptr, detail::Listed<Columns>(columns).raw(), request, workspace);
  }

  /// The factors that a row with these columns would be in, the highest gain first.
  template <class Columns = detail::Braced>
  std::vector<Usage> fold_in(const Columns& columns, Workspace& workspace) const {
    const detail::Listed<Columns> given(columns);
    const Usage* usages = nullptr;
    std::size_t count = 0;
    detail::checked([&](auto* error) {
      return dbmf_fold_in(handle_.get(), given.raw(), workspace.handle_.get(), &usages, &count, error);
    });
    return {usages, usages + count};
  }

  /// Its sizes.
  ScorerStats stats() const {
    auto stats = detail::sized<ScorerStats>();
    detail::check(dbmf_scorer_get_stats(handle_.get(), &stats));
    return stats;
  }

  /// The events that have changed the model since the build began.
  std::uint64_t age(const Model& model) const {
    const std::uint64_t now = model.stats().events;
    return now - std::min(now, stats().events);
  }

 private:
  friend class Capture;

  Scorer() = default;

  template <class Query, class Given>
  std::vector<Recommendation> rank(Query query, const dbmf_model* model, Given given, const Request& request,
                                   Workspace& workspace) const {
    const dbmf_recommendation* found = nullptr;
    std::size_t count = 0;
    detail::Callbacks{nullptr, &request}.run([&](auto* context, auto* error) {
      auto wanted = detail::sized<dbmf_request>();
      wanted.count = request.count;
      wanted.reasons = request.reasons;
      if (request.filter) wanted.filter = detail::Callbacks::filter;
      wanted.context = context;
      return query(handle_.get(), model, given, &wanted, workspace.handle_.get(), &found, &count, error);
    });
    std::vector<Recommendation> best;
    best.reserve(count);
    for (const auto* one = found; one != found + count; ++one) {
      best.push_back({IdView(one->column), one->score, {one->reasons, one->reasons + one->reason_count}});
    }
    return best;
  }

  detail::Handle<dbmf_scorer, dbmf_scorer_destroy> handle_;
};

/// A scorer in the making, which reads its model only in short steps. Move-only.
class Capture {
 public:
  explicit Capture(Memory memory = {}) {
    const auto hooks = detail::raw(memory);
    detail::checked([&](auto* error) { return dbmf_capture_create(&hooks, handle_.out(), error); });
  }

  /// Copies a little more, and returns whether that was all. The model may change between two steps.
  bool step(const Model& model, std::uint64_t budget = 0) {
    bool complete = false;
    detail::checked(
        [&](auto* error) { return dbmf_capture_step(handle_.get(), model.raw(), budget, &complete, error); });
    return complete;
  }

  /// The long part of the build, which needs no model. It spends the capture, even if it throws.
  Scorer solve(const KeepGoing& keep_going = nullptr) {
    Scorer scorer;
    detail::Callbacks{&keep_going}.run([&](auto* context, auto* error) {
      return dbmf_capture_solve(handle_.get(), detail::Callbacks::progress, context, scorer.handle_.out(), error);
    });
    return scorer;
  }

 private:
  detail::Handle<dbmf_capture, dbmf_capture_destroy> handle_;
};

}  // namespace dbmf

#endif  // DBMF_SCORER_HPP
