// How a function reaches the table that it names: by a statement on the table's hidden link column.
//
// That leaves to SQLite the search for the name, connecting, checking the schema, locking, and the transaction.
#ifndef DBMF_SQLITE_LINK_H
#define DBMF_SQLITE_LINK_H

#include "sql/table.h"

// A prepared way to one table. All zeros leads nowhere yet.
typedef struct Link {
  char *name;
  sqlite3_stmt *statement;
  // The name leads into an attached database, so a new table in an earlier one would hide it without SQLite noticing.
  bool is_attached;
} Link;

typedef int (*Action)(Table *table, void *context);

// Runs `action` in a read transaction on the table that `name` names, as `table` or `schema.table`.
int link_read(Connection *connection, Link *link, sqlite3_value *name, Action action, void *context);

// Runs `action` in a write transaction. All that it wrote is undone if it fails.
int link_write(Connection *connection, sqlite3_value *name, Action action, void *context);

void link_free(Link *link);

// The table's side, in a search and in an INSERT. Both do nothing unless a function is waiting.
bool link_answer(Table *table);
int link_serve(Table *table);

#endif
