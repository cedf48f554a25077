// The two interfaces that the extension joins.
#ifndef DBMF_SQLITE_API_H
#define DBMF_SQLITE_API_H

#include <dbmf.h>
#include <sqlite3ext.h>
#include <string.h>

SQLITE_EXTENSION_INIT3

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

// Returns from the calling function unless `call` gives SQLITE_OK.
#define TRY(call)                         \
  do {                                    \
    int tried = (call);                   \
    if (tried != SQLITE_OK) return tried; \
  } while (0)

#endif
