// Streams "row column" pairs of integers from standard input into a model, then prints its factors and its error.
#include <dbmf.h>
#include <inttypes.h>
#include <stdio.h>

enum { RANK = 30, BATCH = 4096 };

int main(void) {
  dbmf_options options = {.size = sizeof options, .rank = RANK};
  dbmf_model* model = NULL;
  dbmf_error error;
  dbmf_status status = dbmf_create(&options, NULL, &model, &error);

  uint64_t rows[BATCH], columns[BATCH];
  for (size_t count = BATCH; status == DBMF_OK && count == BATCH;) {
    count = 0;
    while (count < BATCH && scanf("%" SCNu64 "%" SCNu64, &rows[count], &columns[count]) == 2) count++;
    status = dbmf_update_batch(model, NULL, dbmf_key_list(rows, count), dbmf_key_list(columns, count), NULL, NULL, NULL,
                               &error);
  }
  if (status != DBMF_OK || !feof(stdin)) {
    fprintf(stderr, "%s\n", status != DBMF_OK ? error.message : "expected two integers on each line");
    dbmf_destroy(model);
    return 1;
  }

  dbmf_factor factors[RANK];
  size_t rank = 0;
  dbmf_factors(model, factors, RANK, &rank);
  for (size_t i = 0; i < rank; i++) {
    printf("factor %" PRIu64 ": %" PRIu64 " rows, %" PRIu64 " columns\n", factors[i].id, factors[i].rows,
           factors[i].columns);
  }
  dbmf_stats stats = {.size = sizeof stats};
  dbmf_get_stats(model, &stats);
  printf("ones %" PRIu64 ", error %" PRIu64 "\n", stats.ones, stats.error);
  dbmf_destroy(model);
  return 0;
}
