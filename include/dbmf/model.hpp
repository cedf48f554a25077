// The model, and batches of events for it. Include <dbmf.hpp> instead of this file.
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef DBMF_MODEL_HPP
#define DBMF_MODEL_HPP

#include <cstddef>
#include <cstdint>
#include <exception>
#include <istream>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "lists.hpp"

namespace dbmf {

/// Events to apply in one call, in order. It copies their ids.
class Batch {
 public:
  void add(IdView row, IdView column) { push(DBMF_ADD, row, column); }
  void remove(IdView row, IdView column) { push(DBMF_REMOVE, row, column); }
  void remove_line(Side side, IdView line) {
    side == Side::rows ? push(DBMF_REMOVE_ROW, line, 0) : push(DBMF_REMOVE_COLUMN, 0, line);
  }

  std::size_t size() const noexcept { return operations_.size(); }
  bool empty() const noexcept { return operations_.empty(); }
  /// Keeps the memory, for the next events.
  void clear() noexcept { truncate(0); }

 private:
  friend class Model;

  void push(dbmf_operation operation, IdView row, IdView column) try {
    rows_.push(row);
    columns_.push(column);
    operations_.push_back(operation);
  } catch (...) {
    truncate(size());
    throw;
  }

  void truncate(std::size_t count) noexcept {
    operations_.resize(count);
    rows_.truncate(count);
    columns_.truncate(count);
  }

  std::vector<dbmf_operation> operations_;
  detail::Packed rows_, columns_;
};

/// A binary matrix, and a Boolean factorization of it that follows every change. Move-only.
class Model {
 public:
  explicit Model(const Options& options, Memory memory = {}) {
    const auto settings = detail::raw(options);
    const auto hooks = detail::raw(memory);
    detail::checked([&](auto* error) { return dbmf_create(&settings, &hooks, handle_.out(), error); });
  }

  /// The settings, with the defaults filled in.
  Options options() const {
    auto o = detail::sized<dbmf_options>();
    detail::check(dbmf_get_options(raw(), &o));
    return {o.rank,        o.auto_rank != 0, static_cast<Policy>(o.policy),
            o.effort,      o.miss_cost,      o.extra_cost,
            o.tiling != 0, o.refine_every,   o.seed};
  }

  /// Replaces the settings, at any time.
  void set_options(const Options& options) {
    const auto settings = detail::raw(options);
    detail::checked([&](auto* error) { return dbmf_set_options(raw(), &settings, error); });
  }

  /// Sets a cell to 1. False if it was 1.
  bool add(IdView row, IdView column) { return update(DBMF_ADD, row, column); }
  /// Sets a cell to 0. False if it was 0.
  bool remove(IdView row, IdView column) { return update(DBMF_REMOVE, row, column); }
  /// Erases a row or a column. False if it is unknown.
  bool remove_line(Side side, IdView line) {
    return update(side == Side::rows ? DBMF_REMOVE_ROW : DBMF_REMOVE_COLUMN, line, line);
  }

  /// Applies events in order, up to the first that fails, which throws `BatchError`.
  Applied apply(const Batch& batch, const KeepGoing& keep_going = nullptr) {
    return update(batch.operations_.data(), batch.rows_.raw(), batch.columns_.raw(), keep_going);
  }

  /// A batch that sets the cell of `rows[i]` and `columns[i]` for each i. Arrays of `uint64_t` are not copied.
  template <class Rows = detail::Braced, class Columns = detail::Braced>
  Applied add_all(const Rows& rows, const Columns& columns, const KeepGoing& keep_going = nullptr) {
    return update(nullptr, detail::Listed<Rows>(rows).raw(), detail::Listed<Columns>(columns).raw(), keep_going);
  }

  /// Factorizes all the cells anew. If stopped, the search keeps its best, and the other methods throw.
  void fit(const FitOptions& options = {}, const KeepGoing& keep_going = nullptr) {
    auto how = detail::sized<dbmf_fit_options>();
    how.method = static_cast<dbmf_method>(options.method);
    how.tau = options.tau;
    how.budget = options.budget;
    how.candidates = detail::raw(options.candidates);
    Callbacks{&keep_going}.run(
        [&](auto* context, auto* error) { return dbmf_fit(raw(), &how, Callbacks::progress, context, error); });
  }

  /// Flips lines while that lowers the cost. False if the budget (0: none) or `keep_going` stopped it first.
  bool refine(std::uint64_t budget = 0, const KeepGoing& keep_going = nullptr) {
    bool settled = false;
    Callbacks{&keep_going}.run([&](auto* context, auto* error) {
      return dbmf_refine(raw(), budget, Callbacks::progress, context, &settled, error);
    });
    return settled;
  }

  /// Replaces the factors by the host's.
  void set_factors(const std::vector<Members>& factors, const KeepGoing& keep_going = nullptr) {
    std::vector<std::size_t> heights, widths;
    detail::Packed rows, columns;
    for (const Members& factor : factors) {
      heights.push_back(factor.rows.size());
      widths.push_back(factor.columns.size());
      for (const Id& row : factor.rows) rows.push(row);
      for (const Id& column : factor.columns) columns.push(column);
    }
    Callbacks{&keep_going}.run([&](auto* context, auto* error) {
      return dbmf_set_factors(raw(), factors.size(), heights.data(), rows.raw(), widths.data(), columns.raw(),
                              Callbacks::progress, context, error);
    });
  }

  /// The sizes and the error, in constant time.
  Stats stats() const {
    auto stats = detail::sized<Stats>();
    detail::check(dbmf_get_stats(raw(), &stats));
    return stats;
  }

  /// The Typed XOR DtM description length, in bits.
  double description_length() const { return ask<double>(dbmf_description_length); }
  /// Whether a cell is 1.
  bool contains(IdView row, IdView column) const { return ask<bool>(dbmf_contains, row.raw(), column.raw()); }
  /// Whether some factor covers a cell.
  bool covers(IdView row, IdView column) const { return ask<bool>(dbmf_covers, row.raw(), column.raw()); }
  /// The factor with this id.
  Factor factor(std::uint64_t id) const { return ask<Factor>(dbmf_get_factor, id); }
  /// How much lower the cost is with a line in a factor than without.
  std::int64_t gain(std::uint64_t factor, Side side, IdView line) const {
    return ask<std::int64_t>(dbmf_factor_gain, factor, detail::raw(side), line.raw());
  }

  /// All factors.
  std::vector<Factor> factors() const { return list<Factor>(dbmf_factors); }
  /// A factor's rows or columns.
  std::vector<Id> members(std::uint64_t factor, Side side) const {
    return list<dbmf_id>(dbmf_factor_members, factor, detail::raw(side));
  }
  /// All rows or all columns.
  std::vector<Id> lines(Side side) const { return list<dbmf_id>(dbmf_lines, detail::raw(side)); }
  /// The lines of the other side where a line has a 1, in no particular order.
  std::vector<Id> ones(Side side, IdView line) const {
    return list<dbmf_id>(dbmf_line_ones, detail::raw(side), line.raw());
  }
  /// How many 1s a line has, in constant time.
  std::size_t count(Side side, IdView line) const {
    return ask<std::size_t>(dbmf_line_ones, detail::raw(side), line.raw(), nullptr, std::size_t{0});
  }
  /// The ids of the factors that a line is in.
  std::vector<std::uint64_t> factors_of(Side side, IdView line) const {
    return list<std::uint64_t>(dbmf_line_factors, detail::raw(side), line.raw());
  }
  /// The ids of the factors that cover a cell.
  std::vector<std::uint64_t> covering(IdView row, IdView column) const {
    return list<std::uint64_t>(dbmf_covering, row.raw(), column.raw());
  }

  /// Writes a snapshot and flushes the stream. `host_bytes` are the host's own, such as its position in a log.
  void save(std::ostream& out, std::string_view host_bytes = {}) const {
    Callbacks{nullptr, nullptr, nullptr, &out}.run([&](auto* context, auto* error) {
      return dbmf_save(raw(), host_bytes.data(), host_bytes.size(), Callbacks::write, context, error);
    });
    if (!out.flush()) detail::check(DBMF_IO);
  }

  /// Reads and validates a snapshot, and not a byte past it. The model goes on exactly as the saved one would have.
  static Model load(std::istream& in, Memory memory = {}, const KeepGoing& keep_going = nullptr) {
    Model model;
    const auto hooks = detail::raw(memory);
    Callbacks{&keep_going, nullptr, &in}.run([&](auto* context, auto* error) {
      return dbmf_load(Callbacks::read, &hooks, Callbacks::progress, context, model.handle_.out(), error);
    });
    return model;
  }

  /// The host's bytes from the snapshot that this model was loaded from.
  std::string host_bytes() const {
    const void* bytes = nullptr;
    std::size_t size = 0;
    detail::check(dbmf_host_bytes(raw(), &bytes, &size));
    return size ? std::string(static_cast<const char*>(bytes), size) : std::string();
  }

  /// The handle, for calls of dbmf.h. This object still owns it.
  dbmf_model* raw() noexcept { return handle_.get(); }
  const dbmf_model* raw() const noexcept { return handle_.get(); }

 private:
  using Callbacks = detail::Callbacks;

  Model() = default;

  bool update(dbmf_operation operation, IdView row, IdView column) {
    bool changed = false;
    detail::checked(
        [&](auto* error) { return dbmf_update(raw(), operation, row.raw(), column.raw(), &changed, error); });
    return changed;
  }

  Applied update(const dbmf_operation* operations, dbmf_ids rows, dbmf_ids columns, const KeepGoing& keep_going) {
    Applied done{};
    dbmf_error error;
    Callbacks context{&keep_going};
    const auto status =
        dbmf_update_batch(raw(), operations, rows, columns, Callbacks::progress, &context, &done, &error);
    if (context.thrown) std::rethrow_exception(context.thrown);
    if (status != DBMF_OK) throw BatchError(static_cast<Status>(status), error.message, done);
    return done;
  }

  template <class Answer, class Query, class... Arguments>
  Answer ask(Query query, Arguments... arguments) const {
    Answer answer{};
    detail::check(query(raw(), arguments..., &answer));
    return answer;
  }

  template <class Raw, class Query, class... Arguments>
  std::vector<std::conditional_t<std::is_same_v<Raw, dbmf_id>, Id, Raw>> list(Query query,
                                                                              Arguments... arguments) const {
    return detail::collect<Raw>([&](auto... out) { return query(raw(), arguments..., out...); });
  }

  detail::Handle<dbmf_model, dbmf_destroy> handle_;
};

}  // namespace dbmf

#endif  // DBMF_MODEL_HPP
