// Many threads query, save and recommend at once, and none of them is told that the model is busy.
#include <pthread.h>

#include "support.h"

static dbmf_model* model;
static dbmf_scorer* scorer;

// Sums up all that it is told.
static void* read_everything(void* result) {
  const dbmf_request request = {.size = sizeof request, .count = 5, .reasons = 2};
  dbmf_workspace* workspace;
  uint64_t sum = 0;
  OK(dbmf_workspace_create(NULL, &workspace, NULL));
  for (size_t round = 0; round < 200; round++) {
    const dbmf_recommendation* best;
    size_t count;
    OK(dbmf_recommend(scorer, model, id_of(round % 40), &request, workspace, &best, &count, NULL));
    for (size_t i = 0; i < count; i++) sum = sum * 31 + line_of(best[i].column);
    OK(dbmf_covering(model, id_of(round % 40), id_of(round % 7), NULL, 0, &count));
    sum += count + stats_of(model).error + fingerprint(model);
  }
  OK(dbmf_workspace_destroy(workspace));
  *(uint64_t*)result = sum;
  return NULL;
}

void test_threads(void) {
  model = sample_model(NULL);
  OK(dbmf_scorer_create(model, NULL, NULL, NULL, &scorer, NULL));
  pthread_t threads[4];
  uint64_t alone, together[COUNT(threads)];
  read_everything(&alone);
  for (size_t i = 0; i < COUNT(threads); i++)
    CHECK(pthread_create(&threads[i], NULL, read_everything, &together[i]) == 0);
  for (size_t i = 0; i < COUNT(threads); i++) CHECK(pthread_join(threads[i], NULL) == 0 && together[i] == alone);
  OK(dbmf_scorer_destroy(scorer));
  OK(dbmf_destroy(model));
}
