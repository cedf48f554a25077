#include "base/problem.h"

int problem_set(Problem *problem, int rc, const char *format, ...) {
  Problem fresh;  // An argument may be the old text.
  va_list arguments;
  va_start(arguments, format);
  sqlite3_vsnprintf(sizeof fresh.text, fresh.text, format, arguments);
  va_end(arguments);
  // SQLite cuts at a byte, and hosts expect whole UTF-8 characters.
  size_t length = strlen(fresh.text);
  if (length == sizeof fresh.text - 1) {
    while (length > 0 && (fresh.text[length - 1] & 0xc0) == 0x80) length--;
    if (length > 0) fresh.text[length - 1] = 0;
  }
  *problem = fresh;
  return rc;
}

int problem_from_sql(Problem *problem, sqlite3 *db) {
  return problem_set(problem, sqlite3_extended_errcode(db), "%s", sqlite3_errmsg(db));
}

static int code_of(dbmf_status status) {
  switch (status) {
    case DBMF_OUT_OF_MEMORY: return SQLITE_NOMEM;
    case DBMF_CANCELLED: return SQLITE_INTERRUPT;
    case DBMF_CORRUPT: return SQLITE_CORRUPT_VTAB;
    default: return SQLITE_ERROR;
  }
}

int problem_from_library(Problem *problem, dbmf_status status, const dbmf_error *error) {
  if (status == DBMF_OK) return SQLITE_OK;
  return problem_set(problem, code_of(status), "dbmf: %s", error ? error->message : dbmf_status_message(status));
}

int problem_report(Problem *problem, int rc, char **message) {
  if (rc != SQLITE_OK) {
    sqlite3_free(*message);
    *message = sqlite3_mprintf("%s", problem->text[0] ? problem->text : sqlite3_errstr(rc));
  }
  problem_clear(problem);
  return rc;
}

void problem_clear(Problem *problem) { problem->text[0] = 0; }
