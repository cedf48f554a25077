#include "storage/store.h"

static void free_store(Store *store) {
  Store **link = &store->connection->stores;
  while (*link != store) link = &(*link)->next;
  *link = store->next;
  store_drop_model(store);
  sqlite3_free(store->schema);
  sqlite3_free(store->name);
  sqlite3_free(store);
}

Registration *registration_new(Connection *connection, const void *description) {
  Registration *registration = allocate(1, sizeof *registration);
  if (!registration) return NULL;
  *registration = (Registration){connection, description};
  connection->users++;
  return registration;
}

void registration_free(void *registration) {
  connection_release(((Registration *)registration)->connection);
  sqlite3_free(registration);
}

void connection_release(Connection *connection) {
  if (--connection->users > 0) return;
  while (connection->stores) free_store(connection->stores);
  dbmf_workspace_destroy(connection->workspace);
  sqlite3_free(connection);
}

Store *store_open(Connection *connection, const char *schema, const char *name) {
  Store *store = connection->stores;
  while (store && (sqlite3_stricmp(store->schema, schema) || sqlite3_stricmp(store->name, name))) store = store->next;
  if (!store) {
    if (!(store = allocate(1, sizeof *store))) return NULL;
    store->connection = connection;
    store->next = connection->stores;
    connection->stores = store;
    store->schema = sqlite3_mprintf("%s", schema);
    store->name = sqlite3_mprintf("%s", name);
    if (!store->schema || !store->name) {
      free_store(store);
      return NULL;
    }
  }
  store->users++;
  return store;
}

void store_close(Store *store) {
  if (--store->users > 0) return;
  // A statement that is left over would keep the connection from closing.
  for (int query = 0; query < QUERY_COUNT; query++) {
    sqlite3_finalize(store->statements[query]);
    store->statements[query] = NULL;
  }
  buffer_free(&store->pending.operations);
  store->pending = (Pending){0};
  if (!store->replica.model) free_store(store);
}

void store_drop_model(Store *store) {
  store_drop_scorer(store);
  dbmf_destroy(store->replica.model);
  store->replica = (Replica){0};
}

void store_drop_scorer(Store *store) {
  dbmf_scorer_destroy(store->replica.scorer);
  store->replica.scorer = NULL;
}

static bool is_gone(const Store *store) {
  sqlite3_stmt *statement = NULL;
  char *sql = sqlite3_mprintf("SELECT 1 FROM \"%w\".\"%w_cells\"", store->schema, store->name);
  int rc = sql ? sqlite3_prepare_v3(store->connection->db, sql, -1, SQLITE_PREPARE_NO_VTAB, &statement, NULL) : 0;
  sqlite3_finalize(statement);
  sqlite3_free(sql);
  return rc == SQLITE_ERROR;
}

void store_prune(Connection *connection) {
  for (Store *store = connection->stores, *next; store; store = next) {
    // Preparing a statement can disconnect tables, which frees the stores that have no user and no model.
    bool gone = store->users == 0 && is_gone(store);
    next = store->next;
    if (gone) free_store(store);
  }
}

int store_damaged(Store *store, const char *why) {
  return problem_set(&store->connection->problem, SQLITE_CORRUPT_VTAB,
                     "dbmf: table \"%w\" is damaged (%s); SELECT dbmf_rebuild(%Q) rebuilds it from its cells",
                     store->name, why, store->name);
}

int store_status(Store *store, dbmf_status status, const dbmf_error *error) {
  if (status == DBMF_CORRUPT && error) return store_damaged(store, error->message);
  return problem_from_library(&store->connection->problem, status, error);
}
