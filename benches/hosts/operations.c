// The CPU time of each operation from C. README.md defines them.
#include <dbmf.h>

#include "cells.h"

static char **chosen;
static Cells cells;
static uint64_t checksum;

// Times `count` runs of a statement, which sees `i`, if the operation was chosen.
#define EACH(operation, count, ...)                  \
  if (is_chosen(chosen, operation)) {                \
    clock_t began = clock();                         \
    for (size_t i = 0; i < (count); i++) __VA_ARGS__ \
    report(chosen, operation, began, count);         \
  }

static void ok(dbmf_status status) {
  if (status != DBMF_OK) die("dbmf", dbmf_status_message(status));
}

static dbmf_id row(size_t event) { return dbmf_key(cells.rows[event]); }
static dbmf_id column(size_t event) { return dbmf_key(cells.columns[event]); }

static dbmf_stats stats_of(const dbmf_model *model) {
  dbmf_stats stats = {.size = sizeof stats};
  ok(dbmf_get_stats(model, &stats));
  return stats;
}

static dbmf_model *start(dbmf_policy policy) {
  dbmf_options options = {.size = sizeof options, .rank = RANK, .policy = policy};
  dbmf_model *model;
  ok(dbmf_create(&options, NULL, &model, NULL));
  return model;
}

static void finish(dbmf_model *model) {
  checksum += stats_of(model).error;
  ok(dbmf_destroy(model));
}

static void apply(dbmf_model *model, const dbmf_operation *operations, size_t from, size_t to) {
  dbmf_ids rows = dbmf_key_list(cells.rows + from, to - from), columns = dbmf_key_list(cells.columns + from, to - from);
  ok(dbmf_update_batch(model, operations, rows, columns, NULL, NULL, NULL, NULL));
}

static void add_names(void) {
  // Each row and then its column in decimal, end to end: id i lies from bounds[i] to bounds[i + 1].
  char *text = resize(NULL, 2 * cells.count, 20);
  size_t *bounds = resize(NULL, 2 * cells.count + 1, sizeof *bounds);
  bounds[0] = 0;
  for (size_t i = 0; i < 2 * cells.count; i++) {
    bounds[i + 1] =
        bounds[i] + (size_t)sprintf(text + bounds[i], "%" PRIu64, (i % 2 ? cells.columns : cells.rows)[i / 2]);
  }
  static dbmf_id ids[2][BATCH];
  dbmf_model *model = start(DBMF_ADAPTIVE);
  clock_t began = clock();
  for (size_t from = 0; from < cells.count; from += BATCH) {
    size_t count = least(BATCH, cells.count - from), *at = bounds + 2 * from;
    for (size_t i = 0; i < 2 * count; i++) ids[i % 2][i / 2] = dbmf_name(text + at[i], at[i + 1] - at[i]);
    ok(dbmf_update_batch(model, NULL, dbmf_id_list(ids[0], count), dbmf_id_list(ids[1], count), NULL, NULL, NULL,
                         NULL));
  }
  report(chosen, "batch_names", began, cells.count);
  finish(model);
  free(text);
  free(bounds);
}

static void query(const dbmf_model *model, dbmf_id *ids, size_t room) {
  size_t many = least(cells.count, CELLS), calls = least(cells.count, CALLS), rank, total;
  dbmf_factor factors[RANK], factor;
  uint64_t found[RANK];
  bool yes;
  int64_t gain;
  double bits;
  ok(dbmf_factors(model, factors, RANK, &rank));
  EACH("contains", many, { ok(dbmf_contains(model, row(i), column(i / 2), &yes)), checksum += yes; })
  EACH("covers", many, { ok(dbmf_covers(model, row(i), column(i / 2), &yes)), checksum += yes; })
  EACH("covering", many, { ok(dbmf_covering(model, row(i), column(i / 2), found, RANK, &total)), checksum += total; })
  EACH("line_factors", many,
       { ok(dbmf_line_factors(model, DBMF_ROWS, row(i), found, RANK, &total)), checksum += total; })
  EACH("gain", rank ? many : 0, {
    ok(dbmf_factor_gain(model, factors[i % rank].id, DBMF_ROWS, row(i), &gain));
    checksum += gain > 0;
  })
  EACH("factor", rank ? many : 0,
       { ok(dbmf_get_factor(model, factors[i % rank].id, &factor)), checksum += factor.ones; })
  EACH("stats", calls, { checksum += stats_of(model).ones; })
  EACH("description_length", calls, { ok(dbmf_description_length(model, &bits)), checksum += (uint64_t)bits; })
  EACH("factors", calls, { ok(dbmf_factors(model, factors, RANK, &total)), checksum += total; })
  EACH("line_ones", calls, { ok(dbmf_line_ones(model, DBMF_ROWS, row(i), ids, room, &total)), checksum += total; })

  size_t members = 0, lines = 0;
  clock_t began = clock();
  for (size_t i = 0; i < 2 * rank; i++, members += total) {
    ok(dbmf_factor_members(model, factors[i / 2].id, i % 2, ids, room, &total));
  }
  report(chosen, "members", began, members);
  began = clock();
  for (dbmf_side side = 0; side < 2; side++, lines += total) ok(dbmf_lines(model, side, ids, room, &total));
  report(chosen, "lines", began, lines);
  checksum += members + lines;
}

static void recommend(const dbmf_model *model, dbmf_id *ids, size_t room) {
  size_t questions = least(cells.count, QUESTIONS), count;
  static dbmf_ids sets[QUESTIONS];
  for (size_t i = 0; i < questions; i++) {
    ok(dbmf_line_ones(model, DBMF_ROWS, row(i), ids, room, &count));
    sets[i] = dbmf_id_list(memcpy(resize(NULL, count, sizeof *ids), ids, count * sizeof *ids), count);
  }
  dbmf_scorer *scorer;
  dbmf_workspace *workspace;
  clock_t began = clock();
  ok(dbmf_scorer_create(model, NULL, NULL, NULL, &scorer, NULL));
  report(chosen, "scorer", began, 1);
  ok(dbmf_workspace_create(NULL, &workspace, NULL));
  dbmf_request request = {.size = sizeof request, .count = 10};
  const dbmf_recommendation *best;
  const dbmf_usage *usages;
  EACH("recommend", questions, {
    ok(dbmf_recommend(scorer, model, row(i), &request, workspace, &best, &count, NULL));
    while (count--) checksum += best[count].column.key;
  })
  EACH("recommend_for", questions, {
    ok(dbmf_recommend_for(scorer, model, sets[i], &request, workspace, &best, &count, NULL));
    while (count--) checksum += best[count].column.key;
  })
  EACH("fold_in", questions,
       { ok(dbmf_fold_in(scorer, sets[i], workspace, &usages, &count, NULL)), checksum += count; })
  ok(dbmf_workspace_destroy(workspace));
  ok(dbmf_scorer_destroy(scorer));
  for (size_t i = 0; i < questions; i++) free((void *)sets[i].ids);
}

static void store(const dbmf_model *model) {
  size_t size = 0;
  dbmf_save_buffer(model, NULL, 0, NULL, 0, &size, NULL);
  void *bytes = resize(NULL, size, 1);
  clock_t began = clock();
  ok(dbmf_save_buffer(model, NULL, 0, bytes, size, &size, NULL));
  report(chosen, "save", began, 1);
  dbmf_model *loaded = NULL;
  EACH("load", 1, { ok(dbmf_load_buffer(bytes, size, NULL, NULL, NULL, &loaded, NULL)); })
  if (loaded) finish(loaded);
  free(bytes);
}

static void take_out(dbmf_model *model) {
  size_t tenth = cells.count / 10;
  EACH("remove", tenth, { ok(dbmf_update(model, DBMF_REMOVE, row(i), column(i), NULL, NULL)); })
  if (is_chosen(chosen, "remove_batch")) {
    dbmf_operation removals[BATCH];
    clock_t began = clock();
    memset(removals, DBMF_REMOVE, BATCH);
    for (size_t from = tenth; from < 2 * tenth; from += BATCH)
      apply(model, removals, from, least(from + BATCH, 2 * tenth));
    report(chosen, "remove_batch", began, tenth);
  }
  EACH("remove_line", least(cells.count, LINES),
       { ok(dbmf_update(model, DBMF_REMOVE_ROW, row(cells.count - 1 - i), dbmf_key(0), NULL, NULL)); })
}

static void factorize(void) {
  if (is_chosen(chosen, "refine")) {
    dbmf_model *model = start(DBMF_ONLINE);
    apply(model, NULL, 0, cells.count / 2);
    ok(dbmf_fit(model, NULL, NULL, NULL, NULL));
    apply(model, NULL, cells.count / 2, cells.count);
    EACH("refine", 1, { ok(dbmf_refine(model, 0, NULL, NULL, NULL, NULL)); })
    finish(model);
  }
  const char *names[] = {
      [DBMF_SEARCH] = "fit_search", [DBMF_ASSO] = "fit_asso", [DBMF_PANDA] = "fit_panda", [DBMF_MDL] = "fit_mdl"};
  for (dbmf_method method = 0; method < 4; method++) {
    if (!is_chosen(chosen, names[method])) continue;
    dbmf_model *model = start(DBMF_ONLINE);
    apply(model, NULL, 0, cells.count);
    dbmf_fit_options how = {.size = sizeof how, .method = method};
    how.candidates = stats_of(model).columns < stats_of(model).rows ? DBMF_COLUMNS : DBMF_ROWS;
    EACH(names[method], 1, { ok(dbmf_fit(model, &how, NULL, NULL, NULL)); })
    finish(model);
  }
}

int main(int count, char **arguments) {
  if (count < 2) die("usage", "operations-c FILE [OPERATION...]");
  cells = read_cells(arguments[1]);
  chosen = arguments + 2;

  dbmf_model *model = start(DBMF_ADAPTIVE);
  EACH("update", cells.count, { ok(dbmf_update(model, DBMF_ADD, row(i), column(i), NULL, NULL)); })
  finish(model);
  model = start(DBMF_ADAPTIVE);
  clock_t began = clock();
  apply(model, NULL, 0, cells.count);
  report(chosen, "batch", began, cells.count);
  if (is_chosen(chosen, "batch_names")) add_names();

  size_t room = stats_of(model).rows + stats_of(model).columns;
  dbmf_id *ids = resize(NULL, room, sizeof *ids);
  query(model, ids, room);
  recommend(model, ids, room);
  free(ids);
  store(model);
  take_out(model);
  finish(model);
  factorize();
  fprintf(stderr, "checksum %" PRIu64 "\n", checksum);
  return 0;
}
