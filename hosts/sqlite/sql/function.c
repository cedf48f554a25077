// The eponymous virtual table behind every table-valued function. Arguments are hidden columns.
#include "sql/function.h"

#include "sql/link.h"
#include "storage/replica.h"

typedef struct FunctionTable {
  sqlite3_vtab base;
  Connection *connection;
  const Function *function;
  // The visible columns.
  int width;
  Link link;
} FunctionTable;

typedef struct Cursor {
  sqlite3_vtab_cursor base;
  sqlite3_value *arguments[MAX_ARGUMENTS];
  Answer answer;
  size_t row;
} Cursor;

// A plan has a bit for each value that xFilter gets: the arguments, then the lookups.
enum { SLOTS = MAX_ARGUMENTS + MAX_LOOKUPS };

static int connect(sqlite3 *db, void *pointer, int count, const char *const *arguments, sqlite3_vtab **out,
                   char **message) {
  (void)count, (void)arguments, (void)message;
  const Registration *registration = pointer;
  const Function *function = registration->description;
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text, "CREATE TABLE x(%s", function->columns);
  for (int i = 1; i <= function->allowed; i++) sqlite3_str_appendf(text, ", dbmf_argument%d HIDDEN", i);
  // SQLite merges the branches of an OR by key, and a row's number differs from one lookup to another.
  sqlite3_str_appendf(text, ", PRIMARY KEY(%s)) WITHOUT ROWID", function->key);
  char *sql = sqlite3_str_finish(text);
  int rc = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
  sqlite3_free(sql);
  TRY(rc);
  FunctionTable *table = allocate(1, sizeof *table);
  if (!table) return SQLITE_NOMEM;
  *table = (FunctionTable){.connection = registration->connection, .function = function, .width = 1};
  for (const char *next = function->columns; *next; next++) table->width += *next == ',';
  *out = &table->base;
  return SQLITE_OK;
}

static int disconnect(sqlite3_vtab *base) {
  link_free(&((FunctionTable *)base)->link);
  sqlite3_free(base->zErrMsg);
  sqlite3_free(base);
  return SQLITE_OK;
}

static int best_index(sqlite3_vtab *base, sqlite3_index_info *info) {
  FunctionTable *table = (FunctionTable *)base;
  int constraints[SLOTS], named = 0, plan = 0;
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    int column = constraint->iColumn, slot;
    if (column >= table->width && constraint->op == SQLITE_INDEX_CONSTRAINT_EQ) {
      slot = column - table->width;
      named |= 1 << slot;
      if (!constraint->usable) continue;
    } else if (column >= 0 && (table->function->lookups >> column & 1) && constraint_is_lookup(info, i)) {
      slot = MAX_ARGUMENTS + column;
    } else {
      continue;
    }
    constraints[slot] = i;
    plan |= 1 << slot;
  }
  // An argument comes from a table that this join order has not reached yet.
  if (named & ~plan) return SQLITE_CONSTRAINT;
  double rows = table->function->rows;
  for (int slot = 0, used = 0; slot < SLOTS; slot++) {
    if (!(plan >> slot & 1)) continue;
    info->aConstraintUsage[constraints[slot]].argvIndex = ++used;
    info->aConstraintUsage[constraints[slot]].omit = slot < MAX_ARGUMENTS;
    if (slot >= MAX_ARGUMENTS) rows = 1 + rows / (slot == MAX_ARGUMENTS ? 30 : 1000);
  }
  info->idxNum = plan;
  info->estimatedRows = (sqlite3_int64)rows;
  // The planner also asks about one branch of an OR, without the arguments. That plan must lose.
  int required = (1 << table->function->required) - 1;
  info->estimatedCost = (plan & required) == required ? 10 + rows : 1e30;
  return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor) {
  (void)table;
  *cursor = allocate(1, sizeof(Cursor));
  return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static FunctionTable *table_of(const sqlite3_vtab_cursor *cursor) { return (FunctionTable *)cursor->pVtab; }

static void clear(Cursor *cursor) {
  for (int i = 0; i < MAX_ARGUMENTS; i++) {
    sqlite3_value_free(cursor->arguments[i]);
    cursor->arguments[i] = NULL;
  }
  answer_clear(&cursor->answer);
  cursor->row = 0;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  FunctionTable *table = table_of(base);
  if (table->link.is_attached && !table->connection->request) link_free(&table->link);
  clear(cursor);
  answer_free(&cursor->answer);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

typedef struct Invocation {
  const Function *function;
  Call call;
} Invocation;

static int invoke(Table *table, void *context) {
  Invocation *invocation = context;
  invocation->call.table = table;
  TRY(replica_sync(table->store, table->keys));
  TRY(invocation->function->fill(&invocation->call));
  return invocation->call.answer->rc;
}

static int compute(Cursor *cursor, int plan, sqlite3_value **values) {
  FunctionTable *table = table_of(&cursor->base);
  const Function *function = table->function;
  Invocation invocation = {function, {.answer = &cursor->answer}};
  Call *call = &invocation.call;
  for (int slot = 0; slot < SLOTS; slot++) {
    sqlite3_value *value = plan >> slot & 1 ? *values++ : NULL;
    if (slot >= MAX_ARGUMENTS) {
      call->lookups[slot - MAX_ARGUMENTS] = value;
    } else if (value) {
      call->arguments[slot] = value;
      if (!(cursor->arguments[slot] = sqlite3_value_dup(value))) return SQLITE_NOMEM;
    } else if (slot < function->required) {
      return problem_set(&table->connection->problem, SQLITE_ERROR, "dbmf: call it as %s(%s)", function->name,
                         function->parameters);
    }
  }
  return link_read(table->connection, &table->link, call->arguments[0], invoke, &invocation);
}

static int filter(sqlite3_vtab_cursor *base, int plan, const char *unused, int count, sqlite3_value **values) {
  (void)unused, (void)count;
  clear((Cursor *)base);
  int rc = compute((Cursor *)base, plan, values);
  return problem_report(&table_of(base)->connection->problem, rc, &base->pVtab->zErrMsg);
}

static int next(sqlite3_vtab_cursor *base) {
  ((Cursor *)base)->row++;
  return SQLITE_OK;
}

static int eof(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  return cursor->row * (size_t)table_of(base)->width >= answer_count(&cursor->answer);
}

static int column(sqlite3_vtab_cursor *base, sqlite3_context *context, int index) {
  Cursor *cursor = (Cursor *)base;
  int width = table_of(base)->width;
  if (index < width) {
    answer_result(&cursor->answer, cursor->row * (size_t)width + (size_t)index, context);
  } else if (cursor->arguments[index - width]) {
    sqlite3_result_value(context, cursor->arguments[index - width]);
  }
  return SQLITE_OK;
}

static const sqlite3_module FUNCTION_MODULE = {
    .xConnect = connect,
    .xBestIndex = best_index,
    .xDisconnect = disconnect,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = filter,
    .xNext = next,
    .xEof = eof,
    .xColumn = column,
};

int function_register(Connection *connection, const Function *function) {
  Registration *registration = registration_new(connection, function);
  if (!registration) return SQLITE_NOMEM;
  return sqlite3_create_module_v2(connection->db, function->name, &FUNCTION_MODULE, registration, registration_free);
}

int call_key(Call *call, int argument, dbmf_side side, dbmf_id *id) {
  Table *table = call->table;
  int rc = key_require(&table->keys[side], call->arguments[argument], id, &table->store->connection->problem);
  return key_is_refusal(rc) ? SQLITE_MISMATCH : rc;
}
