// Brings a store's model from its mark to the end of the log.
#ifndef DBMF_SQLITE_REPLAY_H
#define DBMF_SQLITE_REPLAY_H

#include "storage/store.h"

// `found` is false, with nothing done, if the log does not hold the mark. After SQLITE_INTERRUPT the model is either
// dropped or good for going on from; after any other failure it must be dropped.
int replay_log(Store *store, bool *found);

#endif
