// The C side of the comparison that `run` describes.
#include <ctype.h>
#include <dbmf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANK = 12, MOST = 100000 };

static void ok(dbmf_status status) {
  if (status == DBMF_OK) return;
  fprintf(stderr, "%s\n", dbmf_status_message(status));
  exit(1);
}

static dbmf_id id(const char *text) {
  return isdigit((unsigned char)*text) ? dbmf_key(strtoull(text, NULL, 10)) : dbmf_name(text, strlen(text));
}

static void print(const char *stage, const dbmf_model *model) {
  static dbmf_id members[MOST];
  dbmf_factor factors[RANK];
  size_t rank, count;
  ok(dbmf_factors(model, factors, RANK, &rank));
  for (const dbmf_factor *factor = factors; factor < factors + rank; factor++) {
    for (dbmf_side side = DBMF_ROWS; side <= DBMF_COLUMNS; side++) {
      ok(dbmf_factor_members(model, factor->id, side, members, MOST, &count));
      for (const dbmf_id *member = members; member < members + count; member++) {
        printf("%s %" PRIu64 " %s ", stage, factor->id, side == DBMF_ROWS ? "row" : "column");
        member->name ? printf("%.*s\n", (int)member->length, member->name) : printf("%" PRIu64 "\n", member->key);
      }
    }
  }
}

int main(int argument_count, char **arguments) {
  if (argument_count != 2) return 2;
  static char texts[MOST][2][32];
  static dbmf_id rows[MOST], columns[MOST];
  size_t count = 0;
  for (; count < MOST && scanf("%31s%31s", texts[count][0], texts[count][1]) == 2; count++) {
    rows[count] = id(texts[count][0]);
    columns[count] = id(texts[count][1]);
  }
  dbmf_options options = {.size = sizeof options, .rank = RANK, .seed = strtoull(arguments[1], NULL, 10)};
  dbmf_model *model;
  ok(dbmf_create(&options, NULL, &model, NULL));
  ok(dbmf_update_batch(model, NULL, dbmf_id_list(rows, count), dbmf_id_list(columns, count), NULL, NULL, NULL, NULL));
  print("streamed", model);
  for (size_t i = 0; i < count / 4; i++) ok(dbmf_update(model, DBMF_REMOVE, rows[i], columns[i], NULL, NULL));
  ok(dbmf_refine(model, 0, NULL, NULL, NULL, NULL));
  print("thinned", model);
  ok(dbmf_fit(model, NULL, NULL, NULL, NULL));
  print("fitted", model);
  ok(dbmf_destroy(model));
  return 0;
}
