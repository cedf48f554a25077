// SELECT on a table. The cells' primary key serves a pair or a row, and the model serves a column: an index for that
// would double the cost of an INSERT.
#include "sql/link.h"
#include "storage/operation.h"
#include "storage/pending.h"
#include "storage/replica.h"
#include "storage/shadow.h"

// Bit `side` says that the key of that side is given.
typedef enum Plan { SCAN = 0, BY_ROW = 1, BY_COLUMN = 2, BY_PAIR = 3, LINK = 4 } Plan;

static const struct {
  const char *name;
  sqlite3_int64 rows;
} PLANS[] = {[SCAN] = {"scan", 1000000},
             [BY_ROW] = {"row", 20},
             [BY_COLUMN] = {"column", 100},
             [BY_PAIR] = {"pair", 1},
             [LINK] = {"link", 1}};

typedef struct Cursor {
  sqlite3_vtab_cursor base;
  // The cells come from a statement if there is one, else from a copy of the model's.
  Query query;
  sqlite3_stmt *statement;
  Buffer copies;
  Reader rest;
  Operation cell;
  bool has_cell, by_pair;
} Cursor;

bool constraint_is_lookup(sqlite3_index_info *info, int index) {
  const struct sqlite3_index_constraint *constraint = &info->aConstraint[index];
  return constraint->usable &&
         (constraint->op == SQLITE_INDEX_CONSTRAINT_EQ || constraint->op == SQLITE_INDEX_CONSTRAINT_IS) &&
         sqlite3_stricmp(sqlite3_vtab_collation(info, index), "BINARY") == 0;
}

static bool is_in_key_order(const sqlite3_index_info *info) {
  for (int i = 0; i < info->nOrderBy; i++) {
    if (i > DBMF_COLUMNS || info->aOrderBy[i].iColumn != i || info->aOrderBy[i].desc) return false;
  }
  return true;
}

int table_best_index(sqlite3_vtab *table, sqlite3_index_info *info) {
  (void)table;
  int constraints[] = {[DBMF_ROWS] = -1, [DBMF_COLUMNS] = -1, [CELL_COLUMN] = -1, [LINK_COLUMN] = -1};
  for (int i = 0; i < info->nConstraint; i++) {
    if (info->aConstraint[i].iColumn >= 0 && constraint_is_lookup(info, i))
      constraints[info->aConstraint[i].iColumn] = i;
  }
  int plan = SCAN, used = 0;
  if (constraints[LINK_COLUMN] >= 0) {
    plan = LINK;
    info->aConstraintUsage[constraints[LINK_COLUMN]].argvIndex = 1;
    info->aConstraintUsage[constraints[LINK_COLUMN]].omit = 1;
  }
  for (int side = 0; side < 2 && plan != LINK; side++) {
    if (constraints[side] < 0) continue;
    plan |= 1 << side;
    info->aConstraintUsage[constraints[side]].argvIndex = ++used;
  }
  info->idxNum = plan;
  info->idxStr = (char *)PLANS[plan].name;
  info->estimatedRows = PLANS[plan].rows;
  info->estimatedCost = (double)PLANS[plan].rows;
  info->idxFlags = plan == BY_PAIR ? SQLITE_INDEX_SCAN_UNIQUE : 0;
  info->orderByConsumed = (plan == SCAN || plan == BY_ROW) && is_in_key_order(info);
  return SQLITE_OK;
}

int table_open(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor) {
  (void)table;
  *cursor = allocate(1, sizeof(Cursor));
  return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static Table *table_of(const Cursor *cursor) { return (Table *)cursor->base.pVtab; }

static void clear(Cursor *cursor) {
  if (cursor->statement) shadow_return(table_of(cursor)->store, cursor->query, cursor->statement, SQLITE_OK);
  cursor->statement = NULL;
  cursor->copies.size = 0;
  cursor->rest = (Reader){0};
  cursor->cell = (Operation){0};
  cursor->has_cell = false;
}

int table_close(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  clear(cursor);
  buffer_free(&cursor->copies);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int advance(Cursor *cursor) {
  Table *table = table_of(cursor);
  if (!cursor->statement) {
    cursor->has_cell = operation_read(&cursor->rest, &cursor->cell);
    return SQLITE_OK;
  }
  TRY(shadow_step(table->store, cursor->statement, &cursor->has_cell));
  return cursor->has_cell ? shadow_read_cell(table->store, table->keys, cursor->statement, cursor->cell.ids)
                          : SQLITE_OK;
}

static int copy_column(Cursor *cursor, dbmf_id column) {
  Table *table = table_of(cursor);
  dbmf_id *rows;
  size_t count;
  TRY(replica_sync(table->store, table->keys));
  TRY(replica_line_ones(table->store, DBMF_COLUMNS, column, &rows, &count));
  int rc = SQLITE_OK;
  for (size_t i = 0; i < count && rc == SQLITE_OK; i++) {
    rc = operation_append(&cursor->copies, &(Operation){.ids = {rows[i], column}});
  }
  sqlite3_free(rows);
  cursor->rest = reader_of(cursor->copies.bytes, cursor->copies.size);
  return rc;
}

static int query_cells(Cursor *cursor, Plan plan, const dbmf_id *ids, int count) {
  Store *store = table_of(cursor)->store;
  TRY(pending_write(store));
  cursor->query = plan == SCAN ? SCAN_CELLS : plan == BY_ROW ? FIND_ROW : FIND_CELL;
  TRY(shadow_borrow(store, cursor->query, &cursor->statement));
  // The statement outlives the values that the ids point into.
  for (int i = 0; i < count; i++) TRY(key_bind(cursor->statement, i + 1, ids[i], SQLITE_TRANSIENT));
  return SQLITE_OK;
}

static int search(Cursor *cursor, Plan plan, sqlite3_value **values) {
  Table *table = table_of(cursor);
  if (plan == LINK) {
    cursor->has_cell = link_answer(table);
    return SQLITE_OK;
  }
  cursor->by_pair = plan == BY_PAIR;
  dbmf_id ids[2];
  int count = 0;
  for (int side = 0; side < 2; side++) {
    if (!(plan & 1u << side)) continue;
    int rc = key_convert(&table->keys[side], values[count], &ids[count]);
    if (rc != SQLITE_OK) return key_is_refusal(rc) ? SQLITE_OK : rc;
    count++;
  }
  TRY(plan == BY_COLUMN ? copy_column(cursor, ids[0]) : query_cells(cursor, plan, ids, count));
  return advance(cursor);
}

int table_filter(sqlite3_vtab_cursor *base, int plan, const char *unused, int count, sqlite3_value **values) {
  (void)unused, (void)count;
  Cursor *cursor = (Cursor *)base;
  clear(cursor);
  return table_report(table_of(cursor), search(cursor, (Plan)plan, values));
}

int table_next(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  return table_report(table_of(cursor), advance(cursor));
}

int table_eof(sqlite3_vtab_cursor *base) { return !((Cursor *)base)->has_cell; }

int table_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  Cursor *cursor = (Cursor *)base;
  if (column < CELL_COLUMN) {
    key_result(context, cursor->cell.ids[column]);
  } else if (column == CELL_COLUMN) {
    table_of(cursor)->found_by_pair = cursor->by_pair;
    Buffer blob = {0};
    TRY(operation_append(&blob, &cursor->cell));
    sqlite3_result_blob64(context, blob.bytes, blob.size, sqlite3_free);
  }
  return SQLITE_OK;
}
