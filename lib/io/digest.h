/* A quick digest of 64 bits, to notice changes; it is no defence against forgery. A CRC-32 would
 * not do: that of any file which ends in its own is the same. */
#ifndef GA_FILES_DIGEST_H
#define GA_FILES_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Goes on from `digest`, which starts as 0. */
uint64_t ga_digest(uint64_t digest, const void *bytes, size_t size);

/* The same for a file's bytes as they are stored. False unless it is regular and readable. */
bool ga_digest_file(uint64_t *digest, const char *path);

#endif
