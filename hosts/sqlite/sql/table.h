// The `dbmf` module: a virtual table of cells.
#ifndef DBMF_SQLITE_TABLE_H
#define DBMF_SQLITE_TABLE_H

#include "base/key.h"
#include "base/settings.h"
#include "storage/store.h"

// The two keys come first, by dbmf_side. The others are hidden.
enum {
  // Both keys in one blob, since a table that can be written has a primary key of one column.
  CELL_COLUMN = 2,
  // The way in for functions: see link.h.
  LINK_COLUMN = 3,
};

typedef struct Table {
  sqlite3_vtab base;
  Store *store;
  KeyColumn keys[2];
  // The options of CREATE VIRTUAL TABLE.
  Settings declared;
  // Whether the search that last gave out a primary key, as for a DELETE, named both keys.
  bool found_by_pair;
} Table;

extern const sqlite3_module TABLE_MODULE;

// Hands the message of a failure to SQLite, and returns `rc`.
int table_report(Table *table, int rc);

// declaration.c: reads the arguments of CREATE VIRTUAL TABLE, and declares the columns.
int table_declare(Table *table, int count, const char *const *arguments);

// reading.c
int table_best_index(sqlite3_vtab *table, sqlite3_index_info *info);
int table_open(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor);
int table_close(sqlite3_vtab_cursor *cursor);
int table_filter(sqlite3_vtab_cursor *cursor, int plan, const char *unused, int count, sqlite3_value **values);
int table_next(sqlite3_vtab_cursor *cursor);
int table_eof(sqlite3_vtab_cursor *cursor);
int table_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column);

// Whether a constraint asks for one value, byte for byte, so that a lookup can serve it.
bool constraint_is_lookup(sqlite3_index_info *info, int index);

// writing.c
int table_update(sqlite3_vtab *table, int count, sqlite3_value **values, sqlite3_int64 *rowid);

#endif
