/* Finds the processes that the recorded program leaves running, such as background jobs. */
#ifndef PT2SCOPE_RECORD_LEFTOVERS_H
#define PT2SCOPE_RECORD_LEFTOVERS_H

#include "base/vec.h"

#include <stdbool.h>
#include <sys/types.h>

struct process_entry {
    pid_t pid, parent;
    char name[16];
};
typedef VEC(struct process_entry) process_list;

/* Makes the orphans of later children our own children. Returns the children that we have now. */
process_list leftovers_begin(void);

/* Our running children, other than the `earlier` ones. The caller frees both lists. */
process_list leftovers_find(process_list earlier);

/* Any process may call this, and it returns when they have all ended. */
void leftovers_wait(process_list leftovers);

#endif
