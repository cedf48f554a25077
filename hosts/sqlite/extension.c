// The entry point of the loadable extension.
//
//   base/     keys, options, memory and error messages
//   storage/  the shadow tables, and the model as a cache of them
//   sql/      what SQLite calls: the virtual table and the functions
//
// Each folder includes only from those above it.
#include "sql/commands.h"
#include "sql/function.h"

SQLITE_EXTENSION_INIT1

#define OLDEST_SQLITE 3038000

static const Function *const FUNCTIONS[] = {&STATS,    &OPTIONS,   &FACTORS,       &MEMBERS,
                                            &COVERING, &RECOMMEND, &RECOMMEND_FOR, &FOLD_IN};

static void version(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count, (void)values;
  sqlite3_result_text(context, dbmf_version(), -1, SQLITE_STATIC);
}

static int register_all(Connection *connection) {
  Registration *registration = registration_new(connection, NULL);
  if (!registration) return SQLITE_NOMEM;
  TRY(sqlite3_create_module_v2(connection->db, "dbmf", &TABLE_MODULE, registration, registration_free));
  for (int i = 0; i < COUNT_OF(FUNCTIONS); i++) TRY(function_register(connection, FUNCTIONS[i]));
  TRY(commands_register(connection));
  // Last, since it shows that the rest is there.
  return sqlite3_create_function(connection->db, "dbmf_version", 0, SQLITE_UTF8 | SQLITE_INNOCUOUS, NULL, version, NULL,
                                 NULL);
}

// SQLite derives this name from the file's, dbmf_sqlite.
__attribute__((visibility("default"))) int sqlite3_dbmfsqlite_init(sqlite3 *db, char **message,
                                                                   const sqlite3_api_routines *api) {
  SQLITE_EXTENSION_INIT2(api)
  if (sqlite3_libversion_number() < OLDEST_SQLITE) {
    *message = sqlite3_mprintf("dbmf needs SQLite 3.38 or later, and this is %s", sqlite3_libversion());
    return SQLITE_ERROR;
  }
  // A second load must not give the connection a second set of stores.
  sqlite3_stmt *probe;
  int rc = sqlite3_prepare_v2(db, "SELECT dbmf_version()", -1, &probe, NULL);
  sqlite3_finalize(probe);
  if (rc == SQLITE_OK || rc == SQLITE_NOMEM) return rc;
  // Clears the probe's error, which would fail sqlite3_open for an automatic extension.
  TRY(sqlite3_exec(db, "", NULL, NULL, NULL));

  Connection *connection = allocate(1, sizeof *connection);
  if (!connection) return SQLITE_NOMEM;
  *connection = (Connection){.db = db, .users = 1};
  rc = register_all(connection);
  connection_release(connection);
  return rc;
}
