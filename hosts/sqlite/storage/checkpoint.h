// The checkpoint: a snapshot of the model, in chunks. Its host bytes are the mark of the log's first entry.
#ifndef DBMF_SQLITE_CHECKPOINT_H
#define DBMF_SQLITE_CHECKPOINT_H

#include "storage/store.h"

// Replaces the checkpoint and the log by the store's model, at its mark.
int checkpoint_write(Store *store);

// Loads the checkpoint, and says which entry of the log it stands for.
int checkpoint_read(Store *store, dbmf_model **model, Mark *mark);

#endif
