// The text of an error, on its way from where it arose to SQLite. Writing it takes no memory.
#ifndef DBMF_SQLITE_PROBLEM_H
#define DBMF_SQLITE_PROBLEM_H

#include "base/api.h"

typedef struct Problem {
  char text[512];
} Problem;

// Records a message in the format of sqlite3_mprintf, and returns `rc`.
int problem_set(Problem *problem, int rc, const char *format, ...);

// Records the connection's last error, and returns its extended code.
int problem_from_sql(Problem *problem, sqlite3 *db);

// The SQLite code for a status of the library; a failure is recorded. `error` may be NULL.
int problem_from_library(Problem *problem, dbmf_status status, const dbmf_error *error);

// If `rc` is a failure, moves the message to where SQLite looks for it. Returns `rc`.
int problem_report(Problem *problem, int rc, char **message);

void problem_clear(Problem *problem);

#endif
