#include "sql/answer.h"

typedef struct Value {
  int type;
  int length;
  union {
    sqlite3_int64 integer;
    double real;
    size_t offset;
  };
} Value;

static void add(Answer *answer, Value value) {
  if (answer->rc == SQLITE_OK) answer->rc = buffer_append(&answer->values, &value, sizeof value);
}

void answer_integer(Answer *answer, uint64_t number) {
  add(answer, (Value){.type = SQLITE_INTEGER, .integer = (sqlite3_int64)number});
}

void answer_real(Answer *answer, double number) { add(answer, (Value){.type = SQLITE_FLOAT, .real = number}); }

void answer_text(Answer *answer, const char *text) { answer_key(answer, dbmf_name(text, strlen(text))); }

void answer_key(Answer *answer, dbmf_id id) {
  if (!id.name) {
    answer_integer(answer, id.key);
    return;
  }
  add(answer, (Value){.type = SQLITE_TEXT, .length = (int)id.length, .offset = answer->texts.size});
  if (answer->rc == SQLITE_OK) answer->rc = buffer_append(&answer->texts, id.name, id.length);
}

size_t answer_count(const Answer *answer) { return answer->values.size / sizeof(Value); }

void answer_result(const Answer *answer, size_t index, sqlite3_context *context) {
  const Value *value = (const Value *)answer->values.bytes + index;
  if (value->type == SQLITE_INTEGER) {
    sqlite3_result_int64(context, value->integer);
  } else if (value->type == SQLITE_FLOAT) {
    sqlite3_result_double(context, value->real);
  } else {
    sqlite3_result_text(context, (const char *)answer->texts.bytes + value->offset, value->length, SQLITE_TRANSIENT);
  }
}

void answer_clear(Answer *answer) {
  answer->values.size = answer->texts.size = 0;
  answer->rc = SQLITE_OK;
}

void answer_free(Answer *answer) {
  buffer_free(&answer->values);
  buffer_free(&answer->texts);
}
