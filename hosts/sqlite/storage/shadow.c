#include "storage/shadow.h"

#define FORMAT_VERSION 1

// In the SQL of this file, @suffix stands for the quoted name of that shadow table.
static const char *const SUFFIXES[] = {"cells", "log", "checkpoint", "config"};

#define CELLS(row_type, column_type) \
  "@cells(row_key " row_type ", column_key " column_type ", PRIMARY KEY(row_key, column_key)) WITHOUT ROWID"

// By whether the row key and the column key are text.
static const char *const CELL_TABLES[2][2] = {{CELLS("INTEGER", "INTEGER"), CELLS("INTEGER", "TEXT")},
                                              {CELLS("TEXT", "INTEGER"), CELLS("TEXT", "TEXT")}};

static const char *const MODEL_TABLES[] = {
    "@log(position INTEGER PRIMARY KEY, stamp INTEGER, ones INTEGER, checksum INTEGER, operations BLOB)",
    "@checkpoint(chunk INTEGER PRIMARY KEY, bytes BLOB)",
    "@config(name TEXT PRIMARY KEY, value) WITHOUT ROWID",
};

#define TWICE(list) list "," list

static const char *const QUERIES[QUERY_COUNT] = {
    [ADD_CELL] = "INSERT OR IGNORE INTO @cells VALUES (?,?)",
    [ADD_CELL_GROUP] = "INSERT OR IGNORE INTO @cells VALUES " TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE("(?,?)"))))))),
    [REMOVE_CELL] = "DELETE FROM @cells WHERE row_key = ? AND column_key = ?",
    [FIND_CELL] = "SELECT row_key, column_key FROM @cells WHERE row_key = ? AND column_key = ?",
    [FIND_ROW] = "SELECT row_key, column_key FROM @cells WHERE row_key = ? ORDER BY column_key",
    [SCAN_CELLS] = "SELECT row_key, column_key FROM @cells ORDER BY row_key, column_key",
    [READ_HEAD] =
        "SELECT position, stamp, ones, (SELECT min(position) FROM @log),"
        " (SELECT value FROM @config WHERE name = 'version') FROM @log ORDER BY position DESC LIMIT 1",
    // The operations of the first entry are fetched only if ?2 asks for them.
    [READ_LOG] =
        "SELECT position, stamp, ones, checksum, CASE WHEN position > ?1 OR ?2 THEN operations END"
        " FROM @log WHERE position >= ?1 ORDER BY position",
    [APPEND_LOG] = "INSERT INTO @log VALUES (?, ?, ?, ?, ?)",
    [CLEAR_LOG] = "DELETE FROM @log",
    [READ_CHECKPOINT] = "SELECT bytes FROM @checkpoint ORDER BY chunk",
    [APPEND_CHECKPOINT] = "INSERT INTO @checkpoint(bytes) VALUES (?)",
    [CLEAR_CHECKPOINT] = "DELETE FROM @checkpoint",
    [READ_CONFIG] = "SELECT value FROM @config WHERE name = ?",
    [WRITE_CONFIG] = "REPLACE INTO @config VALUES ('version', ?), ('id', ?), ('options', ?)",
    // Any statement fails once sqlite3_interrupt has been called; sqlite3_is_interrupted needs SQLite 3.41.
    [CHECK_INTERRUPT] = "SELECT 1",
};

int shadow_is_name(const char *suffix) {
  for (int i = 0; i < COUNT_OF(SUFFIXES); i++) {
    if (sqlite3_stricmp(suffix, SUFFIXES[i]) == 0) return 1;
  }
  return 0;
}

static void append_expanded(sqlite3_str *sql, const Store *store, const char *pattern) {
  for (const char *at; (at = strchr(pattern, '@'));) {
    int length = (int)strspn(at + 1, "abcdefghijklmnopqrstuvwxyz");
    sqlite3_str_append(sql, pattern, (int)(at - pattern));
    sqlite3_str_appendf(sql, "\"%w\".\"%w_%.*s\"", store->schema, store->name, length, at + 1);
    pattern = at + 1 + length;
  }
  sqlite3_str_appendall(sql, pattern);
}

static int execute(Store *store, sqlite3_str *script) {
  Connection *connection = store->connection;
  char *sql = sqlite3_str_finish(script);
  if (!sql) return SQLITE_NOMEM;
  int rc = sqlite3_exec(connection->db, sql, NULL, NULL, NULL);
  sqlite3_free(sql);
  return rc == SQLITE_OK ? rc : problem_from_sql(&connection->problem, connection->db);
}

static int create(Store *store, const char *verb, const char *table) {
  sqlite3_str *sql = sqlite3_str_new(NULL);
  sqlite3_str_appendall(sql, verb);
  append_expanded(sql, store, table);
  return execute(store, sql);
}

int shadow_create(Store *store, const KeyColumn keys[2]) {
  TRY(create(store, "CREATE TABLE ", CELL_TABLES[keys[DBMF_ROWS].is_text][keys[DBMF_COLUMNS].is_text]));
  for (int i = 0; i < COUNT_OF(MODEL_TABLES); i++) TRY(create(store, "CREATE TABLE ", MODEL_TABLES[i]));
  return SQLITE_OK;
}

int shadow_restore(Store *store) {
  for (int i = 0; i < COUNT_OF(MODEL_TABLES); i++) TRY(create(store, "CREATE TABLE IF NOT EXISTS ", MODEL_TABLES[i]));
  return SQLITE_OK;
}

int shadow_rename(Store *store, const char *name) {
  sqlite3_str *sql = sqlite3_str_new(NULL);
  for (int i = 0; i < COUNT_OF(SUFFIXES); i++) {
    sqlite3_str_appendf(sql, "ALTER TABLE \"%w\".\"%w_%s\" RENAME TO \"%w_%s\";", store->schema, store->name,
                        SUFFIXES[i], name, SUFFIXES[i]);
  }
  return execute(store, sql);
}

int shadow_drop(Store *store) {
  sqlite3_str *sql = sqlite3_str_new(NULL);
  for (int i = 0; i < COUNT_OF(SUFFIXES); i++) {
    sqlite3_str_appendf(sql, "DROP TABLE IF EXISTS \"%w\".\"%w_%s\";", store->schema, store->name, SUFFIXES[i]);
  }
  return execute(store, sql);
}

// The SQL is fixed, so a missing table or a broken constraint means that the tables are not as they were made.
static int failure(Store *store) {
  Connection *connection = store->connection;
  int rc = problem_from_sql(&connection->problem, connection->db), primary = rc & 0xff;
  bool damaged = primary == SQLITE_ERROR || primary == SQLITE_CONSTRAINT || primary == SQLITE_MISMATCH;
  return damaged ? store_damaged(store, connection->problem.text) : rc;
}

int shadow_borrow(Store *store, Query query, sqlite3_stmt **statement) {
  *statement = store->statements[query];
  store->statements[query] = NULL;
  if (*statement) return SQLITE_OK;
  sqlite3_str *text = sqlite3_str_new(NULL);
  append_expanded(text, store, QUERIES[query]);
  char *sql = sqlite3_str_finish(text);
  if (!sql) return SQLITE_NOMEM;
  // With NO_VTAB, no view or trigger put in place of a shadow table can lead back into the extension.
  int rc = sqlite3_prepare_v3(store->connection->db, sql, -1, SQLITE_PREPARE_PERSISTENT | SQLITE_PREPARE_NO_VTAB,
                              statement, NULL);
  sqlite3_free(sql);
  return rc == SQLITE_OK ? rc : failure(store);
}

int shadow_return(Store *store, Query query, sqlite3_stmt *statement, int rc) {
  if (store->statements[query]) {
    sqlite3_finalize(statement);
  } else {
    sqlite3_reset(statement);
    store->statements[query] = statement;
  }
  return rc;
}

int shadow_step(Store *store, sqlite3_stmt *statement, bool *has_row) {
  int rc = sqlite3_step(statement);
  *has_row = rc == SQLITE_ROW;
  return rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : failure(store);
}

int shadow_finish(Store *store, Query query, sqlite3_stmt *statement, int rc) {
  sqlite3 *db = store->connection->db;
  sqlite3_int64 users_rowid = sqlite3_last_insert_rowid(db);
  for (bool more = true; rc == SQLITE_OK && more;) rc = shadow_step(store, statement, &more);
  sqlite3_set_last_insert_rowid(db, users_rowid);
  return shadow_return(store, query, statement, rc);
}

int shadow_run(Store *store, Query query) {
  sqlite3_stmt *statement;
  TRY(shadow_borrow(store, query, &statement));
  return shadow_finish(store, query, statement, SQLITE_OK);
}

int shadow_read_cell(Store *store, const KeyColumn keys[2], sqlite3_stmt *statement, dbmf_id ids[2]) {
  for (int side = 0; side < 2; side++) {
    int rc = key_read(&keys[side], statement, side, &ids[side]);
    if (rc == SQLITE_MISMATCH) {
      return problem_set(&store->connection->problem, SQLITE_CORRUPT_VTAB,
                         "dbmf: table \"%w\" is damaged: delete the keys of a wrong type or size from \"%w_cells\"",
                         store->name, store->name);
    }
    TRY(rc);
  }
  return SQLITE_OK;
}

// `value` gets a copy, or NULL if there is no such entry.
static int read_config(Store *store, const char *name, sqlite3_value **value) {
  sqlite3_stmt *statement;
  bool found = false;
  *value = NULL;
  TRY(shadow_borrow(store, READ_CONFIG, &statement));
  int rc = sqlite3_bind_text(statement, 1, name, -1, SQLITE_STATIC);
  if (rc == SQLITE_OK) rc = shadow_step(store, statement, &found);
  if (found && !(*value = sqlite3_value_dup(sqlite3_column_value(statement, 0)))) rc = SQLITE_NOMEM;
  return shadow_return(store, READ_CONFIG, statement, rc);
}

int shadow_write_config(Store *store, int64_t id, const dbmf_model *model) {
  sqlite3_stmt *statement;
  TRY(shadow_borrow(store, WRITE_CONFIG, &statement));
  Settings settings = settings_of_model(model);
  char *options = settings_format(&settings);
  sqlite3_bind_int(statement, 1, FORMAT_VERSION);
  sqlite3_bind_int64(statement, 2, id);
  int rc = options ? sqlite3_bind_text(statement, 3, options, -1, sqlite3_free) : SQLITE_NOMEM;
  return shadow_finish(store, WRITE_CONFIG, statement, rc);
}

int shadow_read_id(Store *store, int64_t *id) {
  sqlite3_value *value;
  int rc = read_config(store, "id", &value);
  *id = value ? sqlite3_value_int64(value) : 0;
  sqlite3_value_free(value);
  return rc;
}

int shadow_read_settings(Store *store, Settings *settings) {
  sqlite3_value *value;
  TRY(read_config(store, "options", &value));
  bool is_text = value && sqlite3_value_type(value) == SQLITE_TEXT;
  const char *text = is_text ? (const char *)sqlite3_value_text(value) : NULL;
  Settings stored = *settings;
  if (text && settings_parse_model(&stored, text, &(Problem){0}) == SQLITE_OK) *settings = stored;
  settings->given = 0;
  sqlite3_value_free(value);
  return is_text && !text ? SQLITE_NOMEM : SQLITE_OK;
}

int shadow_check_version(Store *store, sqlite3_value *version) {
  sqlite3_int64 number = version && sqlite3_value_type(version) == SQLITE_INTEGER ? sqlite3_value_int64(version) : 0;
  if (number < 1) return store_damaged(store, "it has no format version");
  if (number <= FORMAT_VERSION) return SQLITE_OK;
  return problem_set(&store->connection->problem, SQLITE_ERROR,
                     "dbmf: table \"%w\" has format version %lld, which needs a newer dbmf", store->name, number);
}

int shadow_require_version(Store *store) {
  sqlite3_value *version;
  TRY(read_config(store, "version", &version));
  int rc = shadow_check_version(store, version);
  sqlite3_value_free(version);
  return rc;
}

int64_t shadow_random(void) {
  int64_t number;
  sqlite3_randomness(sizeof number, &number);
  return number | 1;
}
