#include "lib/io/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

bool ga_lock_open(int *descriptor, const char *path, struct ga_error *error) {
    *descriptor = open(path, O_RDWR | O_CREAT, 0666);
    return *descriptor >= 0 || GA_FAIL_IN(error, path, "cannot write: %s", strerror(errno));
}

bool ga_lock_try(int descriptor, bool shared) {
    return flock(descriptor, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 ||
           (errno != EWOULDBLOCK && errno != EINTR);
}

void ga_lock_release(int descriptor) {
    flock(descriptor, LOCK_UN);
}
