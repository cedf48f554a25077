// The life of a table, and its transactions.
#include "sql/table.h"

#include "storage/pending.h"
#include "storage/replica.h"
#include "storage/shadow.h"

int table_report(Table *table, int rc) {
  return problem_report(&table->store->connection->problem, rc, &table->base.zErrMsg);
}

static Store *store_of(sqlite3_vtab *base) { return ((Table *)base)->store; }

static int disconnect(sqlite3_vtab *base) {
  Table *table = (Table *)base;
  if (table->store) store_close(table->store);
  for (int side = 0; side < 2; side++) sqlite3_free(table->keys[side].name);
  sqlite3_free(base->zErrMsg);
  sqlite3_free(table);
  return SQLITE_OK;
}

static int create_storage(Table *table) {
  Store *store = table->store;
  dbmf_options options;
  int64_t id = shadow_random();
  // What is left under this name is of a table whose creation was rolled back.
  pending_end(store);
  TRY(settings_to_options(&table->declared, &options, &store->connection->problem));
  TRY(shadow_create(store, table->keys));
  TRY(replica_rebuild(store, table->keys, &options, id));
  store->pending.created_id = id;
  return SQLITE_OK;
}

// Connecting reads no shadow table, so a damaged table can still be rebuilt or dropped.
static int construct(Connection *connection, bool is_new, int count, const char *const *arguments, sqlite3_vtab **out,
                     char **message) {
  Table *table = allocate(1, sizeof *table);
  if (!table) return SQLITE_NOMEM;
  table->store = store_open(connection, arguments[1], arguments[2]);
  int rc = table->store ? table_declare(table, count - 3, arguments + 3) : SQLITE_NOMEM;
  if (rc == SQLITE_OK && is_new) rc = create_storage(table);
  if (rc == SQLITE_OK) {
    *out = &table->base;
  } else {
    disconnect(&table->base);
  }
  return problem_report(&connection->problem, rc, message);
}

static int create(sqlite3 *db, void *registration, int count, const char *const *arguments, sqlite3_vtab **out,
                  char **message) {
  (void)db;
  return construct(((Registration *)registration)->connection, true, count, arguments, out, message);
}

static int connect(sqlite3 *db, void *registration, int count, const char *const *arguments, sqlite3_vtab **out,
                   char **message) {
  (void)db;
  return construct(((Registration *)registration)->connection, false, count, arguments, out, message);
}

static int destroy(sqlite3_vtab *base) {
  Store *store = store_of(base);
  // A rollback to a savepoint can bring the table back, and with it what was pending.
  int rc = pending_write(store);
  if (rc == SQLITE_OK) rc = shadow_drop(store);
  TRY(table_report((Table *)base, rc));
  pending_end(store);
  store_drop_model(store);
  return disconnect(base);
}

static int rename_to(sqlite3_vtab *base, const char *name) {
  Store *store = store_of(base);
  int rc = pending_write(store);
  if (rc == SQLITE_OK) rc = shadow_rename(store, name);
  Store *heir = rc == SQLITE_OK ? store_open(store->connection, store->schema, name) : NULL;
  if (heir) {
    Replica replica = store->replica;
    store->replica = (Replica){0};
    store_drop_model(heir);
    heir->replica = replica;
    store_close(heir);
  }
  return table_report((Table *)base, rc);
}

static int begin(sqlite3_vtab *base) { return table_report((Table *)base, pending_begin(store_of(base))); }

static int prepare_commit(sqlite3_vtab *base) {
  Table *table = (Table *)base;
  int rc = pending_write(table->store);
  return table_report(table, rc == SQLITE_OK ? replica_renew_if_due(table->store, table->keys) : rc);
}

// The model needs no word of a rollback: it finds that the log has lost its mark.
static int end(sqlite3_vtab *base) {
  pending_end(store_of(base));
  store_of(base)->logged = false;
  return SQLITE_OK;
}

static int savepoint(sqlite3_vtab *base, int level) {
  (void)level;
  return table_report((Table *)base, pending_savepoint(store_of(base)));
}

static int rollback_to(sqlite3_vtab *base, int level) {
  (void)level;
  pending_rollback_to(store_of(base));
  return SQLITE_OK;
}

const sqlite3_module TABLE_MODULE = {
    .iVersion = 3,
    .xCreate = create,
    .xConnect = connect,
    .xBestIndex = table_best_index,
    .xDisconnect = disconnect,
    .xDestroy = destroy,
    .xOpen = table_open,
    .xClose = table_close,
    .xFilter = table_filter,
    .xNext = table_next,
    .xEof = table_eof,
    .xColumn = table_column,
    .xUpdate = table_update,
    .xBegin = begin,
    .xSync = prepare_commit,
    .xCommit = end,
    .xRollback = end,
    .xRename = rename_to,
    .xSavepoint = savepoint,
    .xRollbackTo = rollback_to,
    .xShadowName = shadow_is_name,
};
