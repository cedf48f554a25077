#include "storage/checkpoint.h"

#include "storage/log.h"
#include "storage/shadow.h"
#include "storage/watch.h"

#define CHUNK_BYTES (64 * 1024)

// The position, the stamp and the number of 1s, each little-endian.
enum { MARK_NUMBERS = 3, MARK_BYTES = 8 * MARK_NUMBERS };

static void encode_mark(Mark mark, unsigned char bytes[MARK_BYTES]) {
  const int64_t numbers[MARK_NUMBERS] = {mark.position, mark.stamp, mark.ones};
  for (int i = 0; i < MARK_BYTES; i++) bytes[i] = (unsigned char)((uint64_t)numbers[i / 8] >> i % 8 * 8);
}

static Mark decode_mark(const unsigned char bytes[MARK_BYTES]) {
  uint64_t numbers[MARK_NUMBERS] = {0};
  for (int i = 0; i < MARK_BYTES; i++) numbers[i / 8] |= (uint64_t)bytes[i] << i % 8 * 8;
  return (Mark){(int64_t)numbers[0], (int64_t)numbers[1], (int64_t)numbers[2]};
}

typedef struct Sink {
  Watch watch;
  Buffer chunk;
} Sink;

static int write_chunk(Sink *sink) {
  sqlite3_stmt *statement;
  TRY(shadow_borrow(sink->watch.store, APPEND_CHECKPOINT, &statement));
  int rc = sqlite3_bind_blob64(statement, 1, sink->chunk.bytes, sink->chunk.size, SQLITE_STATIC);
  sink->chunk.size = 0;
  return shadow_finish(sink->watch.store, APPEND_CHECKPOINT, statement, rc);
}

static int take_bytes(void *context, const void *bytes, size_t size) {
  Sink *sink = context;
  if (sink->chunk.size + size > CHUNK_BYTES) sink->watch.rc = write_chunk(sink);
  if (sink->watch.rc == SQLITE_OK) sink->watch.rc = buffer_append(&sink->chunk, bytes, size);
  return sink->watch.rc;
}

int checkpoint_write(Store *store) {
  unsigned char mark[MARK_BYTES];
  encode_mark(store->replica.mark, mark);
  TRY(log_restart(store, store->replica.mark));
  TRY(shadow_run(store, CLEAR_CHECKPOINT));
  Sink sink = {.watch = {.store = store}};
  dbmf_error error;
  dbmf_status status = dbmf_save(store->replica.model, mark, sizeof mark, take_bytes, &sink, &error);
  int rc = watch_outcome(&sink.watch, status, &error);
  if (rc == SQLITE_OK) rc = write_chunk(&sink);
  buffer_free(&sink.chunk);
  return rc;
}

typedef struct Source {
  Watch watch;
  sqlite3_stmt *chunks;
  bool more;
  Reader chunk;
} Source;

static int next_chunk(Source *source) {
  TRY(shadow_step(source->watch.store, source->chunks, &source->more));
  if (source->more && sqlite3_column_type(source->chunks, 0) == SQLITE_BLOB) {
    const void *bytes = sqlite3_column_blob(source->chunks, 0);
    source->chunk = reader_of(bytes, bytes ? (size_t)sqlite3_column_bytes(source->chunks, 0) : 0);
  }
  return SQLITE_OK;
}

static int give_bytes(void *context, void *buffer, size_t capacity, size_t *filled) {
  Source *source = context;
  while (source->more && source->chunk.next == source->chunk.end) source->watch.rc = next_chunk(source);
  *filled = 0;
  if (source->more) {
    size_t left = (size_t)(source->chunk.end - source->chunk.next);
    *filled = left < capacity ? left : capacity;
    memcpy(buffer, source->chunk.next, *filled);
    source->chunk.next += *filled;
  }
  return source->watch.rc;
}

int checkpoint_read(Store *store, dbmf_model **model, Mark *mark) {
  TRY(shadow_require_version(store));
  Source source = {.watch = {.store = store}, .more = true};
  TRY(shadow_borrow(store, READ_CHECKPOINT, &source.chunks));
  dbmf_error error;
  dbmf_status status = dbmf_load(give_bytes, &SQLITE_MEMORY, watch_progress, &source, model, &error);
  TRY(shadow_return(store, READ_CHECKPOINT, source.chunks, watch_outcome(&source.watch, status, &error)));
  const void *bytes;
  size_t size = 0;
  dbmf_host_bytes(*model, &bytes, &size);
  if (size != MARK_BYTES) return store_damaged(store, "its checkpoint names no entry of the log");
  *mark = decode_mark(bytes);
  return SQLITE_OK;
}
