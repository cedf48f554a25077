#include "base/key.h"

#include <errno.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define BLANKS " \t\n\v\f\r"

static int from_real(double real, dbmf_id *id) {
  if (!(real > -0x1p63 && real < 0x1p63) || real != (double)(int64_t)real) return SQLITE_CONSTRAINT_DATATYPE;
  *id = dbmf_key((uint64_t)(int64_t)real);
  return SQLITE_OK;
}

// Moves past a run of `set`, and says whether there was one.
static bool skip(const char **text, const char *set) {
  size_t length = strspn(*text, set);
  *text += length;
  return length > 0;
}

// sqlite3_value_numeric_type would do this, but it changes a value that the statement may use again as text, and
// SQLite 3.53 crashes if it is given a copy.
static int from_numeral(sqlite3_value *value, dbmf_id *id) {
  const char *text = (const char *)sqlite3_value_text(value), *next = text;
  if (!text) return SQLITE_NOMEM;
  skip(&next, BLANKS);
  next += *next == '+' || *next == '-';
  bool valid = skip(&next, DIGITS);
  const char *end_of_integer = next;
  if (*next == '.') {
    next++;
    valid |= skip(&next, DIGITS);
  }
  if (*next == 'e' || *next == 'E') {
    next += next[1] == '+' || next[1] == '-' ? 2 : 1;
    valid &= skip(&next, DIGITS);
  }
  bool is_integer = next == end_of_integer;
  skip(&next, BLANKS);
  if (!valid || next != text + sqlite3_value_bytes(value)) return SQLITE_CONSTRAINT_DATATYPE;
  if (!is_integer) return from_real(sqlite3_value_double(value), id);
  errno = 0;
  *id = dbmf_key((uint64_t)strtoll(text, NULL, 10));
  return errno ? SQLITE_CONSTRAINT_DATATYPE : SQLITE_OK;
}

int key_convert(const KeyColumn *column, sqlite3_value *value, dbmf_id *id) {
  int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return SQLITE_CONSTRAINT_NOTNULL;
  if (type == SQLITE_BLOB) return SQLITE_CONSTRAINT_DATATYPE;
  if (!column->is_text) {
    if (type == SQLITE_TEXT) return from_numeral(value, id);
    if (type == SQLITE_FLOAT) return from_real(sqlite3_value_double(value), id);
    *id = dbmf_key((uint64_t)sqlite3_value_int64(value));
    return SQLITE_OK;
  }
  const char *text = (const char *)sqlite3_value_text(value);
  if (!text) return SQLITE_NOMEM;
  *id = dbmf_name(text, (size_t)sqlite3_value_bytes(value));
  return id->length <= MAX_KEY_BYTES ? SQLITE_OK : SQLITE_TOOBIG;
}

bool key_is_refusal(int rc) { return rc != SQLITE_OK && rc != SQLITE_NOMEM; }

int key_require(const KeyColumn *column, sqlite3_value *value, dbmf_id *id, Problem *problem) {
  static const char *const TYPES[] = {[SQLITE_FLOAT] = "REAL", [SQLITE_TEXT] = "TEXT", [SQLITE_BLOB] = "BLOB"};
  int rc = key_convert(column, value, id);
  switch (rc) {
    case SQLITE_CONSTRAINT_NOTNULL:
      return problem_set(problem, rc, "dbmf: a key in column \"%w\" cannot be NULL", column->name);
    case SQLITE_CONSTRAINT_DATATYPE:
      return problem_set(problem, rc, "dbmf: cannot store %s value in %s column \"%w\"",
                         TYPES[sqlite3_value_type(value)], column->is_text ? "TEXT" : "INTEGER", column->name);
    case SQLITE_TOOBIG:
      return problem_set(problem, rc, "dbmf: a key in column \"%w\" has at most %,d bytes", column->name,
                         MAX_KEY_BYTES);
    default: return rc;
  }
}

int key_read(const KeyColumn *column, sqlite3_stmt *statement, int index, dbmf_id *id) {
  // The value is protected: SQLite holds the connection's mutex while it calls the extension.
  sqlite3_value *value = sqlite3_column_value(statement, index);
  if (sqlite3_value_type(value) != (column->is_text ? SQLITE_TEXT : SQLITE_INTEGER)) return SQLITE_MISMATCH;
  int rc = key_convert(column, value, id);
  return key_is_refusal(rc) ? SQLITE_MISMATCH : rc;
}

int key_bind(sqlite3_stmt *statement, int index, dbmf_id id, sqlite3_destructor_type lifetime) {
  if (id.name) return sqlite3_bind_text(statement, index, id.name, (int)id.length, lifetime);
  return sqlite3_bind_int64(statement, index, (sqlite3_int64)id.key);
}

void key_result(sqlite3_context *context, dbmf_id id) {
  if (id.name) {
    sqlite3_result_text(context, id.name, (int)id.length, SQLITE_TRANSIENT);
  } else {
    sqlite3_result_int64(context, (sqlite3_int64)id.key);
  }
}

bool key_equal(dbmf_id one, dbmf_id other) {
  if (!one.name || !other.name) return one.name == other.name && one.key == other.key;
  return one.length == other.length && memcmp(one.name, other.name, one.length) == 0;
}
