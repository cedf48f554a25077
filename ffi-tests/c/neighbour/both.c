// Uses dbmf and another Rust library in one program.
#include <dbmf.h>

size_t neighbour_answer(void);

int main(void) {
  dbmf_options options = {.size = sizeof options, .rank = 1};
  dbmf_model* model;
  bool changed = false;
  if (dbmf_create(&options, NULL, &model, NULL) != DBMF_OK || neighbour_answer() != 42) return 1;
  dbmf_update(model, DBMF_ADD, dbmf_key(1), dbmf_name("tea", 3), &changed, NULL);
  return !changed || dbmf_destroy(model) != DBMF_OK;
}
