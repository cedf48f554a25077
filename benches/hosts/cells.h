// What the C and C++ benchmarks share: the input, and the timing of an operation.
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { RANK = 30, BATCH = 4096, CELLS = 1000000, CALLS = 20000, QUESTIONS = 2000, LINES = 1000 };

typedef struct {
  size_t count;
  uint64_t *rows, *columns;
} Cells;

static inline void die(const char *subject, const char *message) {
  fprintf(stderr, "%s: %s\n", subject, message);
  exit(1);
}

static inline void *resize(void *block, size_t count, size_t size) {
  block = realloc(block, count * size + 1);
  if (!block) die("benchmark", "out of memory");
  return block;
}

static inline size_t least(size_t a, size_t b) { return a < b ? a : b; }

static inline Cells read_cells(const char *path) {
  FILE *file = fopen(path, "r");
  if (!file) die(path, "cannot open it");
  Cells cells = {0, NULL, NULL};
  int fields = 0;
  for (size_t room = 0;; cells.count++) {
    if (cells.count == room) {
      room = 2 * room + 1024;
      cells.rows = (uint64_t *)resize(cells.rows, room, sizeof(uint64_t));
      cells.columns = (uint64_t *)resize(cells.columns, room, sizeof(uint64_t));
    }
    fields = fscanf(file, "%" SCNu64 "%" SCNu64, &cells.rows[cells.count], &cells.columns[cells.count]);
    if (fields != 2) break;
  }
  if (fields != EOF || cells.count == 0) die(path, "expected two integers on each line");
  fclose(file);
  return cells;
}

// `chosen` is the rest of the command line, which ends in NULL.
static inline bool is_chosen(char **chosen, const char *operation) {
  if (!*chosen) return true;
  while (*chosen && strcmp(*chosen, operation) != 0) chosen++;
  return *chosen != NULL;
}

static inline void report(char **chosen, const char *operation, clock_t began, size_t count) {
  double seconds = (double)(clock() - began) / CLOCKS_PER_SEC;
  if (is_chosen(chosen, operation)) printf("%s\t%.6f\t%zu\n", operation, seconds, count);
}
