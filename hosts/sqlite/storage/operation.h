// One operation on a model, and its bytes in the log: part of the stored format.
#ifndef DBMF_SQLITE_OPERATION_H
#define DBMF_SQLITE_OPERATION_H

#include "base/memory.h"

// The first four are the library's events, with the same numbers.
typedef enum OperationKind {
  OPERATION_ADD = 0,
  OPERATION_REMOVE = 1,
  OPERATION_REMOVE_ROW = 2,
  OPERATION_REMOVE_COLUMN = 3,
  // Removes a cell, and then each of its two lines that has no 1 left.
  OPERATION_SWEEP = 4,
  // The first id is the budget.
  OPERATION_REFINE = 5,
} OperationKind;

typedef struct Operation {
  OperationKind kind;
  // By dbmf_side. One that the kind does not use is key 0.
  dbmf_id ids[2];
} Operation;

// The bytes that are still to be read.
typedef struct Reader {
  const unsigned char *next, *end;
} Reader;

Operation operation_remove_line(dbmf_side side, dbmf_id line);

int operation_append(Buffer *buffer, const Operation *operation);

Reader reader_of(const void *bytes, size_t size);

// False, with the reader where it was, at the end or at bytes that are no operation. Names point into the bytes.
bool operation_read(Reader *reader, Operation *operation);

#endif
