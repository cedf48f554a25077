// The functions that ask a scorer.
#include "sql/function.h"
#include "storage/operation.h"
#include "storage/replica.h"

#define DEFAULT_COUNT 10
#define MAX_REASONS 3

// A set of columns from a JSON array. The ids point into `copies`.
typedef struct Columns {
  Buffer copies;
  dbmf_id *ids;
  size_t count;
} Columns;

static int copy_elements(Call *call, sqlite3_stmt *elements, Columns *columns) {
  Connection *connection = call->table->store->connection;
  TRY(sqlite3_bind_value(elements, 1, call->arguments[1]));
  int rc;
  for (; (rc = sqlite3_step(elements)) == SQLITE_ROW && sqlite3_column_int(elements, 1); columns->count++) {
    Operation element = {0};
    rc = key_require(&call->table->keys[DBMF_COLUMNS], sqlite3_column_value(elements, 0), element.ids,
                     &connection->problem);
    TRY(key_is_refusal(rc) ? SQLITE_MISMATCH : rc);
    TRY(operation_append(&columns->copies, &element));
  }
  if (rc == SQLITE_ROW || rc == SQLITE_ERROR) {
    return problem_set(&connection->problem, SQLITE_ERROR, "dbmf: give the columns as a JSON array of keys");
  }
  return rc == SQLITE_DONE ? SQLITE_OK : problem_from_sql(&connection->problem, connection->db);
}

static int read_columns(Call *call, Columns *columns) {
  Connection *connection = call->table->store->connection;
  sqlite3_stmt *elements;
  const char *sql =
      "SELECT atom, typeof(key) = 'integer' AND type IN ('integer', 'real', 'text', 'null')"
      " FROM json_each(?)";
  if (sqlite3_prepare_v2(connection->db, sql, -1, &elements, NULL) != SQLITE_OK) {
    return problem_from_sql(&connection->problem, connection->db);
  }
  int rc = copy_elements(call, elements, columns);
  sqlite3_finalize(elements);
  TRY(rc);
  if (!(columns->ids = allocate(columns->count, sizeof *columns->ids))) return SQLITE_NOMEM;
  Reader reader = reader_of(columns->copies.bytes, columns->copies.size);
  Operation element;
  for (size_t i = 0; operation_read(&reader, &element); i++) columns->ids[i] = element.ids[0];
  return SQLITE_OK;
}

static int with_columns(Call *call, int (*use)(Call *call, const dbmf_ids *columns)) {
  Columns columns = {0};
  int rc = read_columns(call, &columns);
  dbmf_ids list = dbmf_id_list(columns.ids, columns.count);
  if (rc == SQLITE_OK) rc = use(call, &list);
  buffer_free(&columns.copies);
  sqlite3_free(columns.ids);
  return rc;
}

static int get_tools(Store *store, const dbmf_scorer **scorer, dbmf_workspace **workspace) {
  dbmf_workspace **kept = &store->connection->workspace;
  if (!*kept) TRY(store_status(store, dbmf_workspace_create(&SQLITE_MEMORY, kept, NULL), NULL));
  *workspace = *kept;
  return replica_scorer(store, scorer);
}

// A column whose last row was deleted can stay in the model for a while, in a factor.
static bool has_ones(void *model, dbmf_id column) {
  size_t count = 0;
  dbmf_line_ones(model, DBMF_COLUMNS, column, NULL, 0, &count);
  return count > 0;
}

static int read_count(Call *call, size_t *count) {
  dbmf_id number = dbmf_key(DEFAULT_COUNT);
  int rc = call->arguments[2] ? key_convert(&(KeyColumn){0}, call->arguments[2], &number) : SQLITE_OK;
  if (key_is_refusal(rc) || (int64_t)number.key < 0) {
    return problem_set(&call->table->store->connection->problem, SQLITE_ERROR,
                       "dbmf: the number of recommendations is a whole number from 0");
  }
  *count = number.key < UINT32_MAX ? (size_t)number.key : UINT32_MAX;
  return rc;
}

static void add_recommendation(Answer *answer, const dbmf_recommendation *result) {
  char factors[24 * MAX_REASONS] = "[", *end = factors + 1;
  for (uint32_t i = 0; i < result->reason_count; i++) {
    end += strlen(sqlite3_snprintf(22, end, "%s%llu", i ? "," : "", (sqlite3_uint64)result->reasons[i].factor));
  }
  *end = ']';
  answer_key(answer, result->column);
  answer_real(answer, result->score);
  answer_text(answer, factors);
}

// For the row in the second argument if `columns` is NULL.
static int recommend(Call *call, const dbmf_ids *columns) {
  Store *store = call->table->store;
  dbmf_model *model = store->replica.model;
  dbmf_request request = {.size = sizeof request, .reasons = MAX_REASONS, .filter = has_ones, .context = model};
  dbmf_id row = {0};
  const dbmf_scorer *scorer;
  dbmf_workspace *workspace;
  if (!columns) TRY(call_key(call, 1, DBMF_ROWS, &row));
  TRY(read_count(call, &request.count));
  TRY(get_tools(store, &scorer, &workspace));
  const dbmf_recommendation *results;
  size_t count;
  dbmf_error error;
  dbmf_status status = columns
                           ? dbmf_recommend_for(scorer, model, *columns, &request, workspace, &results, &count, &error)
                           : dbmf_recommend(scorer, model, row, &request, workspace, &results, &count, &error);
  TRY(store_status(store, status, &error));
  for (size_t i = 0; i < count; i++) add_recommendation(call->answer, &results[i]);
  return SQLITE_OK;
}

static int fold_in(Call *call, const dbmf_ids *columns) {
  Store *store = call->table->store;
  const dbmf_scorer *scorer;
  dbmf_workspace *workspace;
  TRY(get_tools(store, &scorer, &workspace));
  const dbmf_usage *usages;
  size_t count;
  dbmf_error error;
  TRY(store_status(store, dbmf_fold_in(scorer, *columns, workspace, &usages, &count, &error), &error));
  for (size_t i = 0; i < count; i++) {
    const uint64_t numbers[] = {usages[i].factor, (uint64_t)usages[i].gain, usages[i].ones, usages[i].columns};
    for (int j = 0; j < COUNT_OF(numbers); j++) answer_integer(call->answer, numbers[j]);
  }
  return SQLITE_OK;
}

static int fill_recommend(Call *call) { return recommend(call, NULL); }
static int fill_recommend_for(Call *call) { return with_columns(call, recommend); }
static int fill_fold_in(Call *call) { return with_columns(call, fold_in); }

#define RECOMMENDATIONS \
  .required = 2, .allowed = 3, .columns = "key, score REAL, factors TEXT", .key = "key", .rows = DEFAULT_COUNT

const Function RECOMMEND = {
    .name = "dbmf_recommend",
    .parameters = "table, row [, count]",
    RECOMMENDATIONS,
    .fill = fill_recommend,
};

const Function RECOMMEND_FOR = {
    .name = "dbmf_recommend_for",
    .parameters = "table, columns [, count]",
    RECOMMENDATIONS,
    .fill = fill_recommend_for,
};

const Function FOLD_IN = {
    .name = "dbmf_fold_in",
    .parameters = "table, columns",
    .required = 2,
    .allowed = 2,
    .columns = "factor INTEGER, gain INTEGER, ones INTEGER, columns INTEGER",
    .rows = 3,
    .key = "factor",
    .fill = fill_fold_in,
};
