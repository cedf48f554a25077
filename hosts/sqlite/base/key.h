// Between SQL values and the library's ids. A text id borrows its bytes from the value that it was read from.
#ifndef DBMF_SQLITE_KEY_H
#define DBMF_SQLITE_KEY_H

#include "base/problem.h"

// The library's limit on a name.
#define MAX_KEY_BYTES 65536

// One of a table's two key columns.
typedef struct KeyColumn {
  char *name;
  bool is_text;
} KeyColumn;

// Converts a value as a STRICT table would, or refuses it: see `key_is_refusal`.
int key_convert(const KeyColumn *column, sqlite3_value *value, dbmf_id *id);

// Whether a failure of `key_convert` means that the column can never hold the value.
bool key_is_refusal(int rc);

// `key_convert`, with a message for a refusal.
int key_require(const KeyColumn *column, sqlite3_value *value, dbmf_id *id, Problem *problem);

// Reads a stored key. SQLITE_MISMATCH if it is not one that the column can hold.
int key_read(const KeyColumn *column, sqlite3_stmt *statement, int index, dbmf_id *id);

// `lifetime` is SQLITE_STATIC or SQLITE_TRANSIENT.
int key_bind(sqlite3_stmt *statement, int index, dbmf_id id, sqlite3_destructor_type lifetime);

void key_result(sqlite3_context *context, dbmf_id id);
bool key_equal(dbmf_id one, dbmf_id other);

#endif
