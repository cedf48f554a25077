// SQLite's allocator, for the extension and for the library.
#ifndef DBMF_SQLITE_MEMORY_H
#define DBMF_SQLITE_MEMORY_H

#include "base/api.h"

extern const dbmf_memory SQLITE_MEMORY;

// Zeroed room for `count` items, even for none, or NULL. Freed by sqlite3_free.
void *allocate(size_t count, size_t size);

// Bytes that grow at the end. All zeros is an empty buffer.
typedef struct Buffer {
  unsigned char *bytes;
  size_t size;
  size_t capacity;
} Buffer;

// Makes room for `more` bytes past the end.
int buffer_reserve(Buffer *buffer, size_t more);
int buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_free(Buffer *buffer);

#endif
