/* Writes gzip, and reads back the members that state their own size (schemas/population.md). */
#include "lib/io/output.h"

#include <assert.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/io/binary.h"
#include "lib/io/internal.h"
#include "lib/io/paths.h"

/* zlib counts in 32 bits. */
static uInt portion(size_t size) {
    return size < UINT_MAX ? (uInt)size : UINT_MAX;
}

/* Appends to `packed`. Higher levels take several times as long, and gain a tenth on digits that
 * are nearly random. */
static void compress_to(const struct ga_buffer *text, int window, int strategy,
                        struct ga_buffer *packed) {
    enum { MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (Bytef *)text->data};
    if (text->failed ||
        deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window, MEMORY_LEVEL, strategy) != Z_OK) {
        packed->failed = true;
        return;
    }
    size_t room = deflateBound(&stream, text->size);
    stream.next_out = (Bytef *)ga_buffer_reserve(packed, room);
    int status = stream.next_out ? Z_OK : Z_MEM_ERROR;
    while (status == Z_OK) {
        size_t left = text->size - stream.total_in;
        stream.avail_in = portion(left);
        stream.avail_out = portion(room - stream.total_out);
        status = deflate(&stream, stream.avail_in == left ? Z_FINISH : Z_NO_FLUSH);
    }
    packed->size += stream.total_out;
    packed->failed = status != Z_STREAM_END;
    deflateEnd(&stream);
}

void ga_gzip(const struct ga_buffer *text, struct ga_buffer *packed) {
    packed->size = 0;
    compress_to(text, GA_GZIP_WINDOW, Z_DEFAULT_STRATEGY, packed);
}

/* --- Members */

/* RFC 1952: deflate, with an extra field but no time; then the subfield "GA", of two words. */
static const unsigned char opening[] = {0x1F, 0x8B, 8, 4, 0, 0, 0, 0, 0, 3, 12, 0, 'G', 'A', 8, 0};
enum { HEAD_SIZE = sizeof opening + 8, TRAILER_SIZE = 8, LARGEST_UNPACKED = 1 << 24 };

static_assert(sizeof opening == GA_MEMBER_MARK_SIZE, "the mark is the opening");

bool ga_is_own_member(const unsigned char *bytes, size_t size) {
    return size >= sizeof opening && memcmp(bytes, opening, sizeof opening) == 0;
}

static uint32_t count_lines(const struct ga_buffer *text) {
    uint32_t lines = 0;
    const char *end = text->data + text->size;
    for (const char *at = text->data; (at = memchr(at, '\n', (size_t)(end - at))) != NULL; at++)
        lines++;
    return lines;
}

struct ga_member ga_member_pack(const struct ga_buffer *text, bool random_digits,
                                struct ga_buffer *packed) {
    packed->size = 0;
    if (text->failed || !ga_buffer_reserve(packed, HEAD_SIZE)) {
        packed->failed = true;
        return (struct ga_member){0};
    }
    struct ga_member member = {.text_size = (uint32_t)text->size,
                               .checksum = ga_crc32(0, text->data, text->size),
                               .lines = count_lines(text)};
    ga_buffer_add(packed, opening, sizeof opening);
    ga_put_u32(packed, 0);
    ga_put_u32(packed, member.lines);
    /* Random digits have next to nothing to match, and looking would double the time. */
    compress_to(text, -MAX_WBITS, random_digits ? Z_HUFFMAN_ONLY : Z_DEFAULT_STRATEGY, packed);
    ga_put_u32(packed, member.checksum);
    ga_put_u32(packed, member.text_size);
    member.size = (uint32_t)packed->size;
    for (size_t i = 0; i < 4; i++)
        packed->data[sizeof opening + i] = (char)(member.size >> 8 * i);
    return member;
}

uint32_t ga_member_extend_checksum(uint32_t before, const struct ga_member *member) {
    return (uint32_t)crc32_combine(before, member->checksum, (z_off_t)member->text_size);
}

static bool find_member(int descriptor, off_t offset, struct ga_member *member) {
    unsigned char bytes[HEAD_SIZE];
    if (pread(descriptor, bytes, HEAD_SIZE, offset) != HEAD_SIZE ||
        !ga_is_own_member(bytes, HEAD_SIZE))
        return false;
    struct ga_fields in = {bytes + sizeof opening, HEAD_SIZE - sizeof opening, false};
    member->offset = offset;
    member->size = ga_get_u32(&in);
    member->lines = ga_get_u32(&in);
    if (member->size <= HEAD_SIZE + TRAILER_SIZE ||
        pread(descriptor, bytes, TRAILER_SIZE, offset + member->size - TRAILER_SIZE) !=
            TRAILER_SIZE)
        return false;
    in = (struct ga_fields){bytes, TRAILER_SIZE, false};
    member->checksum = ga_get_u32(&in);
    member->text_size = ga_get_u32(&in);
    return true;
}

bool ga_member_file_open(struct ga_member_file *file, const char *path, int most) {
    *file = (struct ga_member_file){
        .descriptor = ga_is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1};
    if (file->descriptor < 0)
        return false;
    off_t size = lseek(file->descriptor, 0, SEEK_END);
    for (off_t offset = 0; offset < size;) {
        struct ga_member *member = ga_array_push(&file->members, &file->count, sizeof *member);
        if (!member || file->count > most || !find_member(file->descriptor, offset, member))
            return false;
        offset += member->size;
    }
    return file->count > 0;
}

void ga_member_file_close(struct ga_member_file *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file->members);
    *file = (struct ga_member_file){.descriptor = -1};
}

bool ga_member_unpack(const struct ga_member_file *file, int index, struct ga_buffer *packed,
                      struct ga_buffer *text) {
    const struct ga_member *member = &file->members[index];
    packed->size = 0;
    text->size = 0;
    if (member->size > LARGEST_UNPACKED || member->text_size > LARGEST_UNPACKED)
        return false;
    z_stream stream = {.next_in = (Bytef *)ga_buffer_reserve(packed, member->size),
                       .avail_in = member->size,
                       .next_out = (Bytef *)ga_buffer_reserve(text, member->text_size),
                       .avail_out = member->text_size};
    if (!stream.next_in || !stream.next_out ||
        pread(file->descriptor, packed->data, member->size, member->offset) != member->size ||
        inflateInit2(&stream, GA_GZIP_WINDOW) != Z_OK)
        return false;
    bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0;
    text->size = stream.total_out;
    text->data[text->size] = '\0';
    inflateEnd(&stream);
    return whole;
}
