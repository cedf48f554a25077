// Table-valued functions: each is a description and a routine that fills an answer from a table's model.
#ifndef DBMF_SQLITE_FUNCTION_H
#define DBMF_SQLITE_FUNCTION_H

#include "sql/answer.h"
#include "sql/table.h"

enum { MAX_ARGUMENTS = 3, MAX_LOOKUPS = 3 };

typedef struct Call {
  // Its model is in sync.
  Table *table;
  // The first is the table's name. One that was left out is NULL.
  sqlite3_value *arguments[MAX_ARGUMENTS];
  // The values that the statement wants in the first columns, or NULL. SQLite checks them again.
  sqlite3_value *lookups[MAX_LOOKUPS];
  Answer *answer;
} Call;

typedef struct Function {
  const char *name;
  // As the message for a wrong call shows them.
  const char *parameters;
  int required, allowed;
  const char *columns;
  // The columns that tell its rows apart.
  const char *key;
  // A bit for each of the first columns whose lookup saves work.
  unsigned lookups;
  // What the planner is told to expect without a lookup.
  int rows;
  int (*fill)(Call *call);
} Function;

// queries.c
extern const Function STATS, OPTIONS, FACTORS, MEMBERS, COVERING;
// recommending.c
extern const Function RECOMMEND, RECOMMEND_FOR, FOLD_IN;

int function_register(Connection *connection, const Function *function);

// Reads an argument as a key of one side.
int call_key(Call *call, int argument, dbmf_side side, dbmf_id *id);

#endif
