// The scalar functions that change a table's model.
#ifndef DBMF_SQLITE_COMMANDS_H
#define DBMF_SQLITE_COMMANDS_H

#include "storage/store.h"

int commands_register(Connection *connection);

#endif
