// INSERT, DELETE and UPDATE on a table.
#include "sql/link.h"
#include "storage/pending.h"
#include "storage/shadow.h"

static int read_old(sqlite3_value *primary_key, Operation *cell) {
  const void *bytes = sqlite3_value_blob(primary_key);
  Reader reader = reader_of(bytes, bytes ? (size_t)sqlite3_value_bytes(primary_key) : 0);
  return operation_read(&reader, cell) ? SQLITE_OK : SQLITE_MISMATCH;
}

static int read_new(Table *table, sqlite3_value **columns, Operation *cell) {
  Connection *connection = table->store->connection;
  cell->kind = OPERATION_ADD;
  for (int side = 0; side < 2; side++) {
    int rc = key_require(&table->keys[side], columns[side], &cell->ids[side], &connection->problem);
    // In a STRICT table no conflict clause applies to a wrong type, but SQLite applies it to any constraint code.
    if (rc == SQLITE_CONSTRAINT_DATATYPE && sqlite3_vtab_on_conflict(connection->db) != SQLITE_ABORT) {
      return SQLITE_MISMATCH;
    }
    TRY(rc);
  }
  return SQLITE_OK;
}

static int refuse_if_present(Table *table, const dbmf_id ids[2]) {
  Store *store = table->store;
  sqlite3_stmt *statement;
  bool present = false;
  TRY(pending_write(store));
  TRY(shadow_borrow(store, FIND_CELL, &statement));
  int rc = key_bind(statement, 1, ids[0], SQLITE_STATIC);
  if (rc == SQLITE_OK) rc = key_bind(statement, 2, ids[1], SQLITE_STATIC);
  if (rc == SQLITE_OK) rc = shadow_step(store, statement, &present);
  TRY(shadow_return(store, FIND_CELL, statement, rc));
  if (!present) return SQLITE_OK;
  return problem_set(&store->connection->problem, SQLITE_CONSTRAINT_PRIMARYKEY,
                     "dbmf: UNIQUE constraint failed: \"%w\" already has the updated pair", store->name);
}

// `values` are the old primary key and, except in a DELETE, the new one and the new columns.
static int change(Table *table, int count, sqlite3_value **values) {
  Operation old, fresh;
  bool has_old = sqlite3_value_type(values[0]) != SQLITE_NULL, has_new = count > 1;
  if (has_new && sqlite3_value_type(values[2 + LINK_COLUMN]) != SQLITE_NULL) return link_serve(table);
  if (has_old) TRY(read_old(values[0], &old));
  if (has_new) TRY(read_new(table, values + 2, &fresh));
  if (has_old && has_new) {
    if (key_equal(old.ids[0], fresh.ids[0]) && key_equal(old.ids[1], fresh.ids[1])) return SQLITE_OK;
    // As a no-op, this would lose a row in `SET item = item + 1`.
    if (sqlite3_vtab_on_conflict(table->store->connection->db) != SQLITE_REPLACE)
      TRY(refuse_if_present(table, fresh.ids));
  }
  if (has_old) {
    // Whoever deletes a whole row or column expects it to leave the factors too.
    old.kind = table->found_by_pair ? OPERATION_REMOVE : OPERATION_SWEEP;
    TRY(pending_add(table->store, &old));
  }
  return has_new ? pending_add(table->store, &fresh) : SQLITE_OK;
}

int table_update(sqlite3_vtab *base, int count, sqlite3_value **values, sqlite3_int64 *rowid) {
  Table *table = (Table *)base;
  // SQLite makes this the last inserted rowid even for a table that has none.
  *rowid = sqlite3_last_insert_rowid(table->store->connection->db);
  return table_report(table, change(table, count, values));
}
