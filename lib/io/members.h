/* Gzip members that state their own size and lines in an extra field, so that threads can find and
 * inflate them independently. To any other reader they are ordinary gzip. */
#ifndef GA_FILES_MEMBERS_H
#define GA_FILES_MEMBERS_H

#include <stdint.h>
#include <sys/types.h>

#include "lib/base/buffer.h"

struct ga_member {
    off_t offset;
    uint32_t size;      /* in the file */
    uint32_t text_size; /* this and the rest are claims, until it is unpacked */
    uint32_t checksum;  /* the text's CRC-32 */
    uint32_t lines;
};

/* Replaces the contents of `packed` with one member. `random_digits` says that the text is numbers
 * that seldom repeat. */
struct ga_member ga_member_pack(const struct ga_buffer *text, bool random_digits,
                                struct ga_buffer *packed);

/* The CRC-32 of the text before the member and then its own. */
uint32_t ga_member_extend_checksum(uint32_t before, const struct ga_member *member);

struct ga_member_file {
    int descriptor;
    struct ga_member *members;
    int count;
};

/* False unless `path` is a regular file of at most `most` such members, and nothing else. Close it
 * either way. */
bool ga_member_file_open(struct ga_member_file *file, const char *path, int most);
void ga_member_file_close(struct ga_member_file *file);

/* Replaces the contents of both buffers. False if the member is damaged or over 16 MiB. Threads may
 * share the file. */
bool ga_member_unpack(const struct ga_member_file *file, int index, struct ga_buffer *packed,
                      struct ga_buffer *text);

/* Whether a member that starts with these bytes is one of ours. The first few tell. */
enum { GA_MEMBER_MARK_SIZE = 16 };
bool ga_is_own_member(const unsigned char *bytes, size_t size);

#endif
