// A command that is cheap to replay is logged. One that is slow, or could fail on replay, writes a checkpoint.
#include "sql/commands.h"

#include <limits.h>

#include "sql/link.h"
#include "storage/checkpoint.h"
#include "storage/log.h"
#include "storage/pending.h"
#include "storage/replica.h"
#include "storage/shadow.h"
#include "storage/watch.h"

// About the work of one event, to weigh a refinement in the log.
#define WORK_PER_EVENT 512

typedef struct Order {
  // The arguments after the table's name.
  int count;
  sqlite3_value **arguments;
  sqlite3_int64 result;
} Order;

static Problem *problem_of(const Table *table) { return &table->store->connection->problem; }

static int parse_arguments(const Table *table, const Order *order, int (*parse)(Settings *, const char *, Problem *),
                           Settings *settings) {
  for (int i = 0; i < order->count; i++) {
    if (sqlite3_value_type(order->arguments[i]) != SQLITE_TEXT) {
      return problem_set(problem_of(table), SQLITE_ERROR, "dbmf: give each option as text, such as 'name=value'");
    }
    const char *text = (const char *)sqlite3_value_text(order->arguments[i]);
    TRY(text ? parse(settings, text, problem_of(table)) : SQLITE_NOMEM);
  }
  return SQLITE_OK;
}

// Ends a command that changed the model directly. If it failed, the model may be ahead of what is stored.
static int conclude(Store *store, int rc) {
  store_drop_scorer(store);
  if (rc != SQLITE_OK) store_drop_model(store);
  return rc;
}

static int publish(Store *store, Order *order, int rc) {
  TRY(conclude(store, rc == SQLITE_OK ? replica_publish(store) : rc));
  order->result = (sqlite3_int64)replica_stats(store).error;
  return SQLITE_OK;
}

static int log_one(Store *store, Mark *mark, const Operation *operation, int64_t weight, int64_t change) {
  Buffer entry = {0};
  int rc = operation_append(&entry, operation);
  if (rc == SQLITE_OK) rc = log_append(store, mark, &entry, weight, change);
  buffer_free(&entry);
  return rc;
}

static int refine(Table *table, void *context) {
  Order *order = context;
  Store *store = table->store;
  Operation operation = {.kind = OPERATION_REFINE};
  dbmf_id *budget = &operation.ids[0];
  int rc = order->count ? key_convert(&(KeyColumn){0}, order->arguments[0], budget) : SQLITE_OK;
  if (rc == SQLITE_NOMEM) return rc;
  if (order->count && (rc != SQLITE_OK || (int64_t)budget->key < 1)) {
    return problem_set(problem_of(table), SQLITE_ERROR, "dbmf: the budget is a whole number above 0");
  }
  TRY(replica_sync(store, table->keys));
  Watch watch = {.store = store};
  dbmf_error error;
  bool settled = false;
  dbmf_status status = dbmf_refine(store->replica.model, budget->key, watch_progress, &watch, &settled, &error);
  rc = watch_outcome(&watch, status, &error);
  if (rc == SQLITE_OK)
    rc = log_one(store, &store->replica.mark, &operation, 1 + (int64_t)(watch.work / WORK_PER_EVENT), 0);
  order->result = settled;
  return conclude(store, rc);
}

static int fit(Table *table, void *context) {
  Store *store = table->store;
  Settings settings = {0};
  dbmf_fit_options options;
  int64_t time_limit;
  TRY(parse_arguments(table, context, settings_parse_fit, &settings));
  TRY(settings_to_fit(&settings, &options, &time_limit, problem_of(table)));
  TRY(replica_sync(store, table->keys));
  Watch watch = {.store = store, .deadline = time_limit ? watch_now() + time_limit : 0};
  dbmf_error error;
  dbmf_status status = dbmf_fit(store->replica.model, &options, watch_progress, &watch, &error);
  return publish(store, context, watch_outcome(&watch, status, &error));
}

static int set_options(Table *table, void *context) {
  Store *store = table->store;
  TRY(replica_sync(store, table->keys));
  Settings settings = settings_of_model(store->replica.model);
  dbmf_options options;
  dbmf_error error;
  int64_t id;
  TRY(parse_arguments(table, context, settings_parse_model, &settings));
  TRY(settings_to_options(&settings, &options, problem_of(table)));
  TRY(shadow_read_id(store, &id));
  int rc = store_status(store, dbmf_set_options(store->replica.model, &options, &error), &error);
  return publish(store, context, rc == SQLITE_OK ? shadow_write_config(store, id, store->replica.model) : rc);
}

static int remove_line(Table *table, Order *order, dbmf_side side) {
  Store *store = table->store;
  Operation cell = {.kind = OPERATION_REMOVE};
  int rc = key_require(&table->keys[side], order->arguments[0], &cell.ids[side], problem_of(table));
  TRY(key_is_refusal(rc) ? SQLITE_MISMATCH : rc);
  TRY(replica_sync(store, table->keys));
  dbmf_id *ones;
  size_t count, factors = 0;
  int64_t change = 0;
  TRY(replica_line_ones(store, side, cell.ids[side], &ones, &count));
  for (size_t i = 0; i < count && rc == SQLITE_OK; i++) {
    cell.ids[!side] = ones[i];
    rc = pending_write_cell(store, &cell, &change);
  }
  sqlite3_free(ones);
  order->result = -change;
  dbmf_line_factors(store->replica.model, side, cell.ids[side], NULL, 0, &factors);
  if (rc != SQLITE_OK || count + factors == 0) return rc;
  Mark mark = store->replica.mark;
  Operation removal = operation_remove_line(side, cell.ids[side]);
  return log_one(store, &mark, &removal, 1 - change, change);
}

static int remove_row(Table *table, void *order) { return remove_line(table, order, DBMF_ROWS); }
static int remove_column(Table *table, void *order) { return remove_line(table, order, DBMF_COLUMNS); }

// Lists a removal for each line that only a factor keeps in the model.
static int list_empty_lines(Store *store, dbmf_side side, Buffer *removals) {
  dbmf_stats stats = replica_stats(store);
  size_t count = (size_t)(side == DBMF_ROWS ? stats.rows : stats.columns);
  dbmf_id *lines = allocate(count, sizeof *lines);
  if (!lines) return SQLITE_NOMEM;
  int rc = store_status(store, dbmf_lines(store->replica.model, side, lines, count, &count), NULL);
  for (size_t i = 0; i < count && rc == SQLITE_OK; i++) {
    size_t ones = 0;
    dbmf_line_ones(store->replica.model, side, lines[i], NULL, 0, &ones);
    Operation removal = operation_remove_line(side, lines[i]);
    if (ones == 0) rc = operation_append(removals, &removal);
  }
  sqlite3_free(lines);
  return rc;
}

static int purge(Table *table, void *order) {
  Store *store = table->store;
  TRY(replica_sync(store, table->keys));
  Buffer removals = {0};
  Mark mark = store->replica.mark;
  int rc = list_empty_lines(store, DBMF_ROWS, &removals);
  if (rc == SQLITE_OK) rc = list_empty_lines(store, DBMF_COLUMNS, &removals);
  if (rc == SQLITE_OK && removals.size > 0) rc = log_append(store, &mark, &removals, 1, 0);
  buffer_free(&removals);
  TRY(rc);
  TRY(replica_sync(store, table->keys));
  TRY(checkpoint_write(store));
  ((Order *)order)->result = (sqlite3_int64)replica_stats(store).error;
  return SQLITE_OK;
}

static int rebuild(Table *table, void *context) {
  Order *order = context;
  Store *store = table->store;
  TRY(pending_write(store));
  TRY(shadow_restore(store));
  int rc = shadow_require_version(store);
  if (rc != SQLITE_CORRUPT_VTAB) TRY(rc);
  problem_clear(problem_of(table));
  Settings settings = table->declared;
  dbmf_options options;
  int64_t id;
  TRY(shadow_read_settings(store, &settings));
  TRY(parse_arguments(table, order, settings_parse_model, &settings));
  TRY(settings_to_options(&settings, &options, problem_of(table)));
  TRY(shadow_read_id(store, &id));
  TRY(replica_rebuild(store, table->keys, &options, id ? id : shadow_random()));
  order->result = (sqlite3_int64)replica_stats(store).error;
  return SQLITE_OK;
}

typedef struct Command {
  const char *name;
  const char *parameters;
  int required, allowed;
  Action action;
} Command;

static const Command COMMANDS[] = {
    {"dbmf_refine", "table [, budget]", 1, 2, refine},
    {"dbmf_fit", "table [, option ...]", 1, INT_MAX, fit},
    {"dbmf_set", "table, option ...", 2, INT_MAX, set_options},
    {"dbmf_remove_row", "table, row", 2, 2, remove_row},
    {"dbmf_remove_column", "table, column", 2, 2, remove_column},
    {"dbmf_purge", "table", 1, 1, purge},
    {"dbmf_rebuild", "table [, option ...]", 1, INT_MAX, rebuild},
};

static void call(sqlite3_context *context, int count, sqlite3_value **values) {
  const Registration *registration = sqlite3_user_data(context);
  const Command *command = registration->description;
  Problem *problem = &registration->connection->problem;
  Order order = {0};
  int rc;
  if (count < command->required || count > command->allowed) {
    rc = problem_set(problem, SQLITE_ERROR, "dbmf: call it as %s(%s)", command->name, command->parameters);
  } else {
    order = (Order){.count = count - 1, .arguments = values + 1};
    rc = link_write(registration->connection, values[0], command->action, &order);
  }
  if (rc == SQLITE_OK) {
    sqlite3_result_int64(context, order.result);
  } else {
    sqlite3_result_error(context, problem->text[0] ? problem->text : sqlite3_errstr(rc), -1);
    sqlite3_result_error_code(context, rc);
  }
  problem_clear(problem);
}

int commands_register(Connection *connection) {
  for (int i = 0; i < COUNT_OF(COMMANDS); i++) {
    Registration *registration = registration_new(connection, &COMMANDS[i]);
    if (!registration) return SQLITE_NOMEM;
    // They write, so no view or trigger of a database may call them.
    TRY(sqlite3_create_function_v2(connection->db, COMMANDS[i].name, -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, registration,
                                   call, NULL, NULL, registration_free));
  }
  return SQLITE_OK;
}
