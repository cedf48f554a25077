#include "storage/watch.h"

#include "storage/shadow.h"

int watch_progress(void *context, uint64_t work, uint64_t cost) {
  Watch *watch = context;
  (void)cost;
  watch->work = work;
  if (watch->rc == SQLITE_OK) watch->rc = shadow_run(watch->store, CHECK_INTERRUPT);
  return watch->rc != SQLITE_OK || (watch->deadline && watch_now() >= watch->deadline);
}

int watch_outcome(const Watch *watch, dbmf_status status, const dbmf_error *error) {
  return watch->rc != SQLITE_OK ? watch->rc : store_status(watch->store, status, error);
}

int64_t watch_now(void) {
  sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
  if (vfs->iVersion >= 2 && vfs->xCurrentTimeInt64) {
    sqlite3_int64 now = 0;
    vfs->xCurrentTimeInt64(vfs, &now);
    return now;
  }
  double days = 0;
  vfs->xCurrentTime(vfs, &days);
  return (int64_t)(days * 24 * 60 * 60 * 1000);
}
