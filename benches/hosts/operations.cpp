// The CPU time of each operation from C++. README.md defines them.
#include <dbmf.hpp>
#include <optional>
#include <sstream>

#include "cells.h"

namespace {

using dbmf::Side;

char** chosen;
std::vector<std::uint64_t> rows, columns;
std::uint64_t checksum;

// Times `body(i)` for each i below `count`, if the operation was chosen, and adds up what it returns.
template <class Body>
void each(const char* operation, std::size_t count, Body body) {
  if (!is_chosen(chosen, operation)) return;
  const clock_t began = clock();
  for (std::size_t i = 0; i < count; ++i) checksum += static_cast<std::uint64_t>(body(i));
  report(chosen, operation, began, count);
}

// Times `body`, which returns its count. It runs even if the operation was not chosen.
template <class Body>
void once(const char* operation, Body body) {
  const clock_t began = clock();
  const std::size_t count = body();
  report(chosen, operation, began, count);
}

dbmf::Model start(dbmf::Policy policy = dbmf::Policy::adaptive) { return dbmf::Model({RANK, false, policy}); }
void finish(dbmf::Model model) { checksum += model.stats().error; }

// Applies the events from `from` up to `to` in batches, each of which `push(batch, i)` fills. Reports the whole as
// `operation`, if there is one, and then the calls alone.
template <class Push>
void in_batches(const char* operation, dbmf::Model& model, std::size_t from, std::size_t to, Push push) {
  const clock_t began = clock();
  clock_t calls = 0;
  dbmf::Batch batch;
  for (std::size_t i = from; i < to;) {
    for (batch.clear(); i < to && batch.size() < BATCH; ++i) push(batch, i);
    calls -= clock();
    model.apply(batch);
    calls += clock();
  }
  if (!operation) return;
  report(chosen, operation, began, to - from);
  printf("%s_calls\t%.6f\t%zu\n", operation, double(calls) / CLOCKS_PER_SEC, to - from);
}

void add_names() {
  std::string text;
  std::vector<std::size_t> bounds = {0};
  for (std::size_t i = 0; i < 2 * rows.size(); ++i) {
    bounds.push_back(text.append(std::to_string((i % 2 ? columns : rows)[i / 2])).size());
  }
  const auto name = [&](std::size_t i) { return std::string_view(&text[bounds[i]], bounds[i + 1] - bounds[i]); };
  dbmf::Model model = start();
  in_batches("batch_names", model, 0, rows.size(), [&](auto& batch, auto i) { batch.add(name(2 * i), name(2 * i + 1)); });
  finish(std::move(model));
}

void query(const dbmf::Model& model) {
  const std::size_t many = least(rows.size(), CELLS), calls = least(rows.size(), CALLS);
  const auto factors = model.factors();
  const std::size_t rank = factors.size();
  each("contains", many, [&](auto i) { return model.contains(rows[i], columns[i / 2]); });
  each("covers", many, [&](auto i) { return model.covers(rows[i], columns[i / 2]); });
  each("covering", many, [&](auto i) { return model.covering(rows[i], columns[i / 2]).size(); });
  each("line_factors", many, [&](auto i) { return model.factors_of(Side::rows, rows[i]).size(); });
  each("gain", rank ? many : 0, [&](auto i) { return model.gain(factors[i % rank].id, Side::rows, rows[i]) > 0; });
  each("factor", rank ? many : 0, [&](auto i) { return model.factor(factors[i % rank].id).ones; });
  each("stats", calls, [&](auto) { return model.stats().ones; });
  each("description_length", calls, [&](auto) { return model.description_length(); });
  each("factors", calls, [&](auto) { return model.factors().size(); });
  each("line_ones", calls, [&](auto i) { return model.ones(Side::rows, rows[i]).size(); });
  std::size_t members = 0, lines = 0;
  once("members", [&] {
    for (const auto& factor : factors) {
      for (Side side : {Side::rows, Side::columns}) members += model.members(factor.id, side).size();
    }
    return members;
  });
  once("lines", [&] { return lines = model.lines(Side::rows).size() + model.lines(Side::columns).size(); });
  checksum += members + lines;
}

void recommend(const dbmf::Model& model) {
  std::vector<std::vector<dbmf::Id>> sets;
  while (sets.size() < least(rows.size(), QUESTIONS)) sets.push_back(model.ones(Side::rows, rows[sets.size()]));
  std::optional<dbmf::Scorer> scorer;
  once("scorer", [&] { return scorer.emplace(model), 1; });
  dbmf::Workspace workspace;
  const auto sum = [](const std::vector<dbmf::Recommendation>& best) {
    std::uint64_t keys = 0;
    for (const auto& item : best) keys += item.column.key();
    return keys;
  };
  each("recommend", sets.size(), [&](auto i) { return sum(scorer->recommend(model, rows[i], {10}, workspace)); });
  each("recommend_for", sets.size(),
       [&](auto i) { return sum(scorer->recommend_for(model, sets[i], {10}, workspace)); });
  each("fold_in", sets.size(), [&](auto i) { return scorer->fold_in(sets[i], workspace).size(); });
}

void store(const dbmf::Model& model) {
  std::stringstream stream;
  once("save", [&] { return model.save(stream), 1; });
  std::optional<dbmf::Model> loaded;
  each("load", 1, [&](auto) { return loaded.emplace(dbmf::Model::load(stream)).stats().error; });
}

void take_out(dbmf::Model& model) {
  const std::size_t tenth = rows.size() / 10;
  each("remove", tenth, [&](auto i) { return model.remove(rows[i], columns[i]), 0; });
  if (is_chosen(chosen, "remove_batch")) {
    in_batches("remove_batch", model, tenth, 2 * tenth, [](auto& batch, auto i) { batch.remove(rows[i], columns[i]); });
  }
  each("remove_line", least(rows.size(), LINES),
       [&](auto i) { return model.remove_line(Side::rows, rows.rbegin()[i]), 0; });
}

void factorize() {
  if (is_chosen(chosen, "refine")) {
    dbmf::Model model = start(dbmf::Policy::online);
    const auto add = [](auto& batch, auto i) { batch.add(rows[i], columns[i]); };
    in_batches(nullptr, model, 0, rows.size() / 2, add);
    model.fit();
    in_batches(nullptr, model, rows.size() / 2, rows.size(), add);
    once("refine", [&] { return model.refine(), 1; });
    finish(std::move(model));
  }
  using dbmf::Method;
  for (const auto& fit : {std::pair("fit_search", Method::search), std::pair("fit_asso", Method::asso),
                          std::pair("fit_panda", Method::panda), std::pair("fit_mdl", Method::mdl)}) {
    if (!is_chosen(chosen, fit.first)) continue;
    dbmf::Model model = start(dbmf::Policy::online);
    model.add_all(rows, columns);
    const Side shorter = model.stats().columns < model.stats().rows ? Side::columns : Side::rows;
    once(fit.first, [&] { return model.fit({fit.second, 0, shorter}), 1; });
    finish(std::move(model));
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 2) die("usage", "operations-cpp FILE [OPERATION...]");
  const Cells cells = read_cells(arguments[1]);
  rows.assign(cells.rows, cells.rows + cells.count);
  columns.assign(cells.columns, cells.columns + cells.count);
  chosen = arguments + 2;

  dbmf::Model model = start();
  each("update", rows.size(), [&](auto i) { return model.add(rows[i], columns[i]), 0; });
  finish(std::exchange(model, start()));
  once("batch", [&] { return model.add_all(rows, columns).applied; });
  if (is_chosen(chosen, "batch_names")) add_names();
  query(model);
  recommend(model);
  store(model);
  take_out(model);
  finish(std::move(model));
  factorize();
  fprintf(stderr, "checksum %" PRIu64 "\n", checksum);
}
