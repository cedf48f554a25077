// The functions that describe a model.
#include "sql/function.h"
#include "storage/replica.h"

static const dbmf_model *model_of(const Call *call) { return call->table->store->replica.model; }

static int fill_stats(Call *call) {
  dbmf_stats stats = replica_stats(call->table->store);
  const uint64_t numbers[] = {stats.error,  stats.rank,  stats.ones, stats.rows,   stats.columns,
                              stats.missed, stats.extra, stats.cost, stats.events, stats.bytes};
  for (int i = 0; i < COUNT_OF(numbers); i++) answer_integer(call->answer, numbers[i]);
  double bits = 0;
  dbmf_description_length(model_of(call), &bits);
  answer_real(call->answer, bits);
  return SQLITE_OK;
}

const Function STATS = {
    .name = "dbmf_stats",
    .parameters = "table",
    .required = 1,
    .allowed = 1,
    .columns =
        "error INTEGER, rank INTEGER, ones INTEGER, rows INTEGER, columns INTEGER, missed INTEGER,"
        " extra INTEGER, cost INTEGER, events INTEGER, bytes INTEGER, bits REAL",
    .rows = 1,
    .key = "error",
    .fill = fill_stats,
};

static int fill_options(Call *call) {
  Settings settings = settings_of_model(model_of(call));
  for (int option = 0; option < MODEL_SETTING_COUNT; option++) {
    SettingText value;
    const char *name = settings_describe(&settings, option, &value);
    if (!name) continue;
    answer_text(call->answer, name);
    answer_text(call->answer, value.text);
  }
  return SQLITE_OK;
}

const Function OPTIONS = {
    .name = "dbmf_options",
    .parameters = "table",
    .required = 1,
    .allowed = 1,
    .columns = "name TEXT, value TEXT",
    .rows = MODEL_SETTING_COUNT,
    .key = "name",
    .fill = fill_options,
};

// Whether the statement can want this factor. Only an integer narrows the search; SQLite compares the rest.
static bool wants_factor(const Call *call, uint64_t id) {
  sqlite3_value *wanted = call->lookups[0];
  return !wanted || sqlite3_value_type(wanted) != SQLITE_INTEGER || (uint64_t)sqlite3_value_int64(wanted) == id;
}

static int visit_factors(Call *call, int (*visit)(Call *call, const dbmf_factor *factor)) {
  size_t count = replica_stats(call->table->store).rank;
  dbmf_factor *factors = allocate(count, sizeof *factors);
  if (!factors) return SQLITE_NOMEM;
  int rc = store_status(call->table->store, dbmf_factors(model_of(call), factors, count, &count), NULL);
  for (size_t i = 0; i < count && rc == SQLITE_OK; i++) {
    if (wants_factor(call, factors[i].id)) rc = visit(call, &factors[i]);
  }
  sqlite3_free(factors);
  return rc;
}

static int add_factor(Call *call, const dbmf_factor *factor) {
  const uint64_t numbers[] = {factor->id,      factor->version, factor->rows,
                              factor->columns, factor->ones,    (uint64_t)factor->worth};
  for (int i = 0; i < COUNT_OF(numbers); i++) answer_integer(call->answer, numbers[i]);
  answer_real(call->answer, factor->density);
  return SQLITE_OK;
}

static int fill_factors(Call *call) { return visit_factors(call, add_factor); }

const Function FACTORS = {
    .name = "dbmf_factors",
    .parameters = "table",
    .required = 1,
    .allowed = 1,
    .columns =
        "factor INTEGER, version INTEGER, rows INTEGER, columns INTEGER, ones INTEGER, worth INTEGER,"
        " density REAL",
    .lookups = 1 << 0,
    .rows = 30,
    .key = "factor",
    .fill = fill_factors,
};

enum { KEY_COLUMN = 2 };

static void add_member(Call *call, uint64_t factor, dbmf_side side, dbmf_id id) {
  answer_integer(call->answer, factor);
  answer_text(call->answer, side == DBMF_ROWS ? "row" : "column");
  answer_key(call->answer, id);
}

static int add_members(Call *call, const dbmf_factor *factor) {
  for (dbmf_side side = 0; side < 2; side++) {
    size_t count = (size_t)(side == DBMF_ROWS ? factor->rows : factor->columns);
    dbmf_id *members = allocate(count, sizeof *members);
    if (!members) return SQLITE_NOMEM;
    dbmf_factor_members(model_of(call), factor->id, side, members, count, &count);
    for (size_t i = 0; i < count; i++) add_member(call, factor->id, side, members[i]);
    sqlite3_free(members);
  }
  return call->answer->rc;
}

// Room for the ids of all factors.
static uint64_t *allocate_ids(const Call *call, size_t *capacity) {
  *capacity = replica_stats(call->table->store).rank;
  return allocate(*capacity, sizeof(uint64_t));
}

static int add_memberships(Call *call, dbmf_side side) {
  dbmf_id id;
  int rc = key_convert(&call->table->keys[side], call->lookups[KEY_COLUMN], &id);
  if (rc != SQLITE_OK) return key_is_refusal(rc) ? SQLITE_OK : rc;
  size_t count;
  uint64_t *factors = allocate_ids(call, &count);
  if (!factors) return SQLITE_NOMEM;
  dbmf_line_factors(model_of(call), side, id, factors, count, &count);
  for (size_t i = 0; i < count; i++) add_member(call, factors[i], side, id);
  sqlite3_free(factors);
  return SQLITE_OK;
}

static int fill_members(Call *call) {
  if (!call->lookups[KEY_COLUMN]) return visit_factors(call, add_members);
  TRY(add_memberships(call, DBMF_ROWS));
  return add_memberships(call, DBMF_COLUMNS);
}

const Function MEMBERS = {
    .name = "dbmf_members",
    .parameters = "table",
    .required = 1,
    .allowed = 1,
    .columns = "factor INTEGER, side TEXT, key",
    .lookups = 1 << 0 | 1 << KEY_COLUMN,
    .rows = 10000,
    .key = "factor, side, key",
    .fill = fill_members,
};

static int fill_covering(Call *call) {
  dbmf_id row, column;
  TRY(call_key(call, 1, DBMF_ROWS, &row));
  TRY(call_key(call, 2, DBMF_COLUMNS, &column));
  size_t count;
  uint64_t *factors = allocate_ids(call, &count);
  if (!factors) return SQLITE_NOMEM;
  dbmf_covering(model_of(call), row, column, factors, count, &count);
  for (size_t i = 0; i < count; i++) answer_integer(call->answer, factors[i]);
  sqlite3_free(factors);
  return SQLITE_OK;
}

const Function COVERING = {
    .name = "dbmf_covering",
    .parameters = "table, row, column",
    .required = 3,
    .allowed = 3,
    .columns = "factor INTEGER",
    .rows = 1,
    .key = "factor",
    .fill = fill_covering,
};
