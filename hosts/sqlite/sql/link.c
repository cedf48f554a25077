#include "sql/link.h"

typedef struct Request {
  // The table that answered a search.
  Table *table;
  // What an INSERT is to run.
  Action action;
  void *context;
} Request;

void link_free(Link *link) {
  sqlite3_finalize(link->statement);
  sqlite3_free(link->name);
  *link = (Link){0};
}

bool link_answer(Table *table) {
  Request *request = table->store->connection->request;
  if (request) request->table = table;
  return request != NULL;
}

int link_serve(Table *table) {
  Connection *connection = table->store->connection;
  Request *request = connection->request;
  if (request && request->action) return request->action(table, request->context);
  return problem_set(&connection->problem, SQLITE_ERROR, "dbmf: column dbmf_link cannot be written");
}

// Takes over `sql`.
static int prepare(Connection *connection, char *sql, sqlite3_stmt **statement) {
  if (!sql) return SQLITE_NOMEM;
  int rc = sqlite3_prepare_v2(connection->db, sql, -1, statement, NULL);
  sqlite3_free(sql);
  return rc == SQLITE_OK ? rc : problem_from_sql(&connection->problem, connection->db);
}

static int refuse(Connection *connection, const char *name) {
  return problem_set(&connection->problem, SQLITE_ERROR, "dbmf: no dbmf table is named %Q", name);
}

#define SEARCH " AS t WHERE t.dbmf_link = 1"

static int resolve(Connection *connection, Link *link, const char *name) {
  link_free(link);
  int rc = prepare(connection, sqlite3_mprintf("SELECT 1 FROM \"%w\"" SEARCH, name), &link->statement);
  for (const char *dot = name; rc == SQLITE_ERROR && (dot = strchr(dot, '.')); dot++) {
    char *sql = sqlite3_mprintf("SELECT 1 FROM \"%.*w\".\"%w\"" SEARCH, (int)(dot - name), name, dot + 1);
    rc = prepare(connection, sql, &link->statement);
  }
  if (rc == SQLITE_ERROR && strncmp(connection->problem.text, "no such ", 8) == 0) return refuse(connection, name);
  TRY(rc);
  problem_clear(&connection->problem);
  return (link->name = sqlite3_mprintf("%s", name)) ? SQLITE_OK : SQLITE_NOMEM;
}

static int step(Connection *connection, sqlite3_stmt *statement, Request *request) {
  connection->request = request;
  int rc = sqlite3_step(statement);
  // An INSERT gives a row under PRAGMA count_changes.
  while (rc == SQLITE_ROW && request->action) rc = sqlite3_step(statement);
  connection->request = NULL;
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : problem_from_sql(&connection->problem, connection->db);
}

// Leaves the link's statement on its row, which holds the table and the transaction.
static int follow(Connection *connection, Link *link, const char *name, Request *request) {
  int rc = SQLITE_ERROR;
  if (link->name && strcmp(link->name, name) == 0) rc = step(connection, link->statement, request);
  if (rc == SQLITE_ERROR) {
    TRY(resolve(connection, link, name));
    rc = step(connection, link->statement, request);
  }
  TRY(rc);
  return request->table && sqlite3_stmt_busy(link->statement) ? SQLITE_OK : refuse(connection, name);
}

int link_read(Connection *connection, Link *link, sqlite3_value *value, Action action, void *context) {
  if (sqlite3_value_type(value) != SQLITE_TEXT) {
    return problem_set(&connection->problem, SQLITE_ERROR, "dbmf: the first argument is a table's name, as text");
  }
  const char *name = (const char *)sqlite3_value_text(value);
  if (!name) return SQLITE_NOMEM;
  // The name was that of a view, which calls a function in turn.
  if (connection->request) return refuse(connection, name);
  Request request = {0};
  int rc = follow(connection, link, name, &request);
  if (rc == SQLITE_OK) {
    const char *schema = request.table->store->schema;
    link->is_attached = sqlite3_stricmp(schema, "main") && sqlite3_stricmp(schema, "temp");
    rc = action(request.table, context);
  }
  sqlite3_reset(link->statement);
  return rc;
}

// With a SELECT as its source, the INSERT gets a statement journal.
static int prepare_insert(Table *table, void *statement) {
  Store *store = table->store;
  char *sql = sqlite3_mprintf("INSERT INTO \"%w\".\"%w\"(dbmf_link) SELECT 1", store->schema, store->name);
  return prepare(store->connection, sql, statement);
}

int link_write(Connection *connection, sqlite3_value *name, Action action, void *context) {
  Link link = {0};
  sqlite3_stmt *insert = NULL;
  int rc = link_read(connection, &link, name, prepare_insert, &insert);
  link_free(&link);
  if (rc == SQLITE_OK) rc = step(connection, insert, &(Request){.action = action, .context = context});
  sqlite3_finalize(insert);
  return rc;
}
