// The arguments of CREATE VIRTUAL TABLE: `row [type], column [type], option=value, ...`.
#include "sql/table.h"

#define SPACES " \t\r\n\f"

static int refuse(Problem *problem) {
  return problem_set(problem, SQLITE_ERROR, "dbmf: name two key columns before the options: dbmf(user, item, rank=30)");
}

// Copies an SQL identifier without its quotes, and returns what follows it.
static const char *read_name(const char *text, char *name) {
  char quote = *text == '[' ? ']' : strchr("\"'`", *text) ? *text : 0;
  if (!quote) {
    size_t length = strcspn(text, SPACES "=");
    memcpy(name, text, length);
    return text + length;
  }
  for (text++; *text; text++) {
    if (*text == quote && (quote == ']' || text[1] != quote)) return text + 1;
    text += *text == quote;
    *name++ = *text;
  }
  return text;
}

static int read_key_column(const char *text, KeyColumn *column, Problem *problem) {
  if (!(column->name = allocate(strlen(text) + 1, 1))) return SQLITE_NOMEM;
  const char *type = read_name(text, column->name);
  type += strspn(type, SPACES);
  if (*type == '=') return refuse(problem);
  column->is_text = sqlite3_stricmp(type, "TEXT") == 0;
  if (column->is_text || !*type || !sqlite3_stricmp(type, "INTEGER") || !sqlite3_stricmp(type, "INT")) return SQLITE_OK;
  return problem_set(problem, SQLITE_ERROR, "dbmf: the type of column \"%w\" is INTEGER or TEXT, not %s", column->name,
                     type);
}

int table_declare(Table *table, int count, const char *const *arguments) {
  Connection *connection = table->store->connection;
  KeyColumn *keys = table->keys;
  if (count < 2) return refuse(&connection->problem);
  for (int side = 0; side < 2; side++) TRY(read_key_column(arguments[side], &keys[side], &connection->problem));
  for (int i = 2; i < count; i++) TRY(settings_parse_model(&table->declared, arguments[i], &connection->problem));
  char *sql = sqlite3_mprintf(
      "CREATE TABLE x(\"%w\" %s, \"%w\" %s, dbmf_cell HIDDEN PRIMARY KEY, dbmf_link HIDDEN) WITHOUT ROWID",
      keys[0].name, keys[0].is_text ? "TEXT" : "INTEGER", keys[1].name, keys[1].is_text ? "TEXT" : "INTEGER");
  if (!sql) return SQLITE_NOMEM;
  int rc = sqlite3_declare_vtab(connection->db, sql);
  sqlite3_free(sql);
  if (rc != SQLITE_OK) return problem_set(&connection->problem, rc, "dbmf: %s", sqlite3_errmsg(connection->db));
  // The table touches only its own shadow tables, so triggers may use it under trusted_schema=OFF.
  sqlite3_vtab_config(connection->db, SQLITE_VTAB_INNOCUOUS);
  sqlite3_vtab_config(connection->db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
  return SQLITE_OK;
}
