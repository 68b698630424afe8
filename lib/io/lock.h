/* Advisory locks, which the kernel drops when the last process that holds one ends. */
#ifndef GA_FILES_LOCK_H
#define GA_FILES_LOCK_H

#include "lib/base/error.h"

/* Creates the file if need be. Child processes inherit the descriptor, and with it the lock. */
GA_CHECKED bool ga_lock_open(int *descriptor, const char *path, struct ga_error *error);

/* False if another holds it. On a file system without locks, everyone is let in. */
bool ga_lock_try(int descriptor, bool shared);

void ga_lock_release(int descriptor);

#endif
