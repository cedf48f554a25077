// The rows that a table-valued function returns. They are copies, so the model may change while they are read.
#ifndef DBMF_SQLITE_ANSWER_H
#define DBMF_SQLITE_ANSWER_H

#include "base/memory.h"

typedef struct Answer {
  // Row after row.
  Buffer values;
  Buffer texts;
  // The first failure to add a value; later ones are ignored.
  int rc;
} Answer;

void answer_integer(Answer *answer, uint64_t number);
void answer_real(Answer *answer, double number);
void answer_text(Answer *answer, const char *text);
void answer_key(Answer *answer, dbmf_id id);

size_t answer_count(const Answer *answer);
void answer_result(const Answer *answer, size_t index, sqlite3_context *context);

// Empties it, and keeps its memory.
void answer_clear(Answer *answer);
void answer_free(Answer *answer);

#endif
