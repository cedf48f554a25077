// Runs every test. An argument thins out the failed allocations, for slow tools such as Valgrind.
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

char current_case[128];

void fail(const char* file, int line, const char* what, const char* why) {
  fprintf(stderr, "%s:%d: %s: %s %s\n", file, line, what, why, current_case);
  abort();
}

void expect(dbmf_status wanted, dbmf_status got, const char* file, int line, const char* call) {
  if (got != wanted) fail(file, line, call, dbmf_status_message(got));
}

int main(int argc, char** argv) {
  test_model();
  test_serving();
  test_arguments();
  test_reentry();
  test_cancellation();
  test_threads();
  test_allocations(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
  CHECK(global_blocks() == 0);
  return 0;
}
