// Options as users write them: `name=value`, separated by commas.
#ifndef DBMF_SQLITE_SETTINGS_H
#define DBMF_SQLITE_SETTINGS_H

#include "base/problem.h"

enum { RANK, MAX_RANK, POLICY, EFFORT, MISS_COST, EXTRA_COST, TILING, REFINE_EVERY, SEED, MODEL_SETTING_COUNT };

// The values of a model's or a fit's options. All zeros stands for the defaults.
typedef struct Settings {
  uint64_t values[MODEL_SETTING_COUNT];
  // A bit for each option that a text has named.
  unsigned given;
} Settings;

// Room for any value as text.
typedef struct SettingText {
  char text[24];
} SettingText;

// Each overwrites the options that `text` names.
int settings_parse_model(Settings *settings, const char *text, Problem *problem);
int settings_parse_fit(Settings *settings, const char *text, Problem *problem);

int settings_to_options(const Settings *settings, dbmf_options *options, Problem *problem);
Settings settings_of_model(const dbmf_model *model);

// `time_limit` gets milliseconds, or 0 for none.
int settings_to_fit(const Settings *settings, dbmf_fit_options *options, int64_t *time_limit, Problem *problem);

// The name of a model's option, with its value as it would be written; NULL where it does not apply.
const char *settings_describe(const Settings *settings, int option, SettingText *value);

// All of a model's options in one text from SQLite's allocator, or NULL.
char *settings_format(const Settings *settings);

#endif
