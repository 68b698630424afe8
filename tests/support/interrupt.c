/* Preloaded by processes.py, it signals the whole process group at a chosen change to a file.
 *
 * The events are "writing a file", "renaming PATH", "renamed PATH" and "removed PATH". Those that
 * match the glob INTERRUPT_AT are counted in the file INTERRUPT_TALLY, a byte for each, which makes
 * one count for all processes. Number INTERRUPT_COUNT sends INTERRUPT_SIGNAL. */
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static const char *setting(const char *name) {
    const char *value = getenv(name);
    if (!value)
        abort();
    return value;
}

static void reach(const char *action, const char *path) {
    char event[PATH_MAX + 16];
    snprintf(event, sizeof event, "%s %s", action, path);
    if (fnmatch(setting("INTERRUPT_AT"), event, 0) != 0)
        return;
    int tally = open(setting("INTERRUPT_TALLY"), O_WRONLY | O_APPEND);
    if (tally < 0 || writev(tally, &(struct iovec){".", 1}, 1) != 1)
        abort();
    if (lseek(tally, 0, SEEK_CUR) == strtol(setting("INTERRUPT_COUNT"), NULL, 10))
        kill(0, (int)strtol(setting("INTERRUPT_SIGNAL"), NULL, 10));
    close(tally);
}

/* Each does its work through a sibling call, which is not replaced. glibc's parameters have
 * reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
ssize_t write(int descriptor, const void *bytes, size_t size) {
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        reach("writing", "a file");
    return writev(descriptor, &(struct iovec){(void *)bytes, size}, 1);
}

int rename(const char *from, const char *to) {
    reach("renaming", to);
    if (renameat(AT_FDCWD, from, AT_FDCWD, to) != 0)
        return -1;
    reach("renamed", to);
    return 0;
}

int unlink(const char *path) {
    if (unlinkat(AT_FDCWD, path, 0) != 0)
        return -1;
    reach("removed", path);
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
