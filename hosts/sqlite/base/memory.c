#include "base/memory.h"

static void *take(void *context, size_t size) {
  (void)context;
  return sqlite3_malloc64(size);
}

static void give_back(void *context, void *block, size_t size) {
  (void)context, (void)size;
  sqlite3_free(block);
}

const dbmf_memory SQLITE_MEMORY = {.size = sizeof(dbmf_memory), .allocate = take, .release = give_back};

void *allocate(size_t count, size_t size) {
  sqlite3_uint64 bytes = (sqlite3_uint64)(count ? count : 1) * size;
  void *block = sqlite3_malloc64(bytes);
  return block ? memset(block, 0, (size_t)bytes) : NULL;
}

int buffer_reserve(Buffer *buffer, size_t more) {
  if (buffer->bytes && more <= buffer->capacity - buffer->size) return SQLITE_OK;
  sqlite3_uint64 capacity = 64 + (sqlite3_uint64)buffer->size * 2 + more;
  unsigned char *bytes = sqlite3_realloc64(buffer->bytes, capacity);
  if (!bytes) return SQLITE_NOMEM;
  buffer->bytes = bytes;
  buffer->capacity = (size_t)capacity;
  return SQLITE_OK;
}

int buffer_append(Buffer *buffer, const void *bytes, size_t size) {
  TRY(buffer_reserve(buffer, size));
  memcpy(buffer->bytes + buffer->size, bytes, size);
  buffer->size += size;
  return SQLITE_OK;
}

void buffer_free(Buffer *buffer) {
  sqlite3_free(buffer->bytes);
  *buffer = (Buffer){0};
}
