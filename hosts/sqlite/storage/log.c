#include "storage/log.h"

#include "storage/shadow.h"

// Positions and counts below this leave room to add to them.
#define COUNT_BOUND ((int64_t)1 << 62)

Mark log_mark(sqlite3_stmt *statement) {
  return (Mark){sqlite3_column_int64(statement, 0), sqlite3_column_int64(statement, 1),
                sqlite3_column_int64(statement, 2)};
}

static int read_head(Store *store, sqlite3_stmt *statement, Head *head) {
  bool found;
  TRY(shadow_step(store, statement, &found));
  if (!found) return store_damaged(store, "its log is empty");
  TRY(shadow_check_version(store, sqlite3_column_value(statement, 4)));
  Mark mark = log_mark(statement);
  int64_t first = sqlite3_column_int64(statement, 3);
  if (first < 0 || mark.position < first || mark.position >= COUNT_BOUND || (uint64_t)mark.ones >= COUNT_BOUND) {
    return store_damaged(store, "a count in its log is out of range");
  }
  *head = (Head){mark, mark.position - first};
  return SQLITE_OK;
}

int log_head(Store *store, Head *head) {
  sqlite3_stmt *statement;
  TRY(shadow_borrow(store, READ_HEAD, &statement));
  return shadow_return(store, READ_HEAD, statement, read_head(store, statement, head));
}

// FNV-1a, with each number taken as one symbol.
int64_t log_checksum(Mark previous, Mark mark, Reader operations) {
  const uint64_t prime = 0x100000001b3;
  const int64_t numbers[] = {previous.stamp, mark.position, mark.stamp, mark.ones};
  uint64_t hash = 0xcbf29ce484222325;
  for (int i = 0; i < COUNT_OF(numbers); i++) hash = (hash ^ (uint64_t)numbers[i]) * prime;
  while (operations.next != operations.end) hash = (hash ^ *operations.next++) * prime;
  return (int64_t)hash;
}

static int insert(Store *store, Mark mark, int64_t checksum, const Buffer *operations) {
  sqlite3_stmt *statement;
  TRY(shadow_borrow(store, APPEND_LOG, &statement));
  sqlite3_bind_int64(statement, 1, mark.position);
  sqlite3_bind_int64(statement, 2, mark.stamp);
  sqlite3_bind_int64(statement, 3, mark.ones);
  sqlite3_bind_int64(statement, 4, checksum);
  int rc = sqlite3_bind_blob64(statement, 5, operations->bytes, operations->size, SQLITE_STATIC);
  return shadow_finish(store, APPEND_LOG, statement, rc);
}

int log_append(Store *store, Mark *mark, const Buffer *operations, int64_t weight, int64_t change) {
  Mark next = {mark->position + weight, shadow_random(), mark->ones + change};
  TRY(insert(store, next, log_checksum(*mark, next, reader_of(operations->bytes, operations->size)), operations));
  *mark = next;
  store->logged = true;
  return SQLITE_OK;
}

int log_restart(Store *store, Mark mark) {
  TRY(shadow_run(store, CLEAR_LOG));
  return insert(store, mark, 0, &(Buffer){0});
}
