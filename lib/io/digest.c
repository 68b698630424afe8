#include "lib/io/paths.h"

#include <stdio.h>
#include <string.h>

/* One to one in each argument, so a change to a single word always shows. */
static uint64_t absorb(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return digest ^ digest >> 29;
}

static uint64_t absorb_bytes(uint64_t digest, const char *bytes, size_t size) {
    uint64_t word = 0;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        digest = absorb(digest, word);
    }
    for (size_t i = 0; i < size; i++)
        digest = absorb(digest, (unsigned char)bytes[i]);
    return digest;
}

uint64_t ga_digest(uint64_t digest, const void *bytes, size_t size) {
    return absorb(absorb_bytes(digest, bytes, size), size);
}

bool ga_digest_file(uint64_t *digest, const char *path) {
    FILE *file = ga_is_regular_file(path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char block[1 << 16];
    size_t size = 0;
    for (size_t count = sizeof block; count == sizeof block; size += count) {
        count = fread(block, 1, sizeof block, file);
        *digest = absorb_bytes(*digest, block, count);
    }
    *digest = absorb(*digest, size);
    bool whole = !ferror(file);
    return fclose(file) == 0 && whole;
}
