#include "lib/files/gzip.h"

#include <limits.h>
#include <zlib.h>

/* zlib counts in 32 bits. */
static uInt portion(size_t size) {
    return size < UINT_MAX ? (uInt)size : UINT_MAX;
}

/* Higher levels take several times as long and gain a tenth on digits that are nearly random. */
uint32_t ga_gzip(const struct ga_buffer *text, struct ga_buffer *packed) {
    enum { GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (Bytef *)text->data};
    packed->size = 0;
    if (text->failed || deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                                     Z_DEFAULT_STRATEGY) != Z_OK) {
        packed->failed = true;
        return 0;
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
    packed->size = stream.total_out;
    packed->failed = status != Z_STREAM_END;
    uint32_t checksum = (uint32_t)stream.adler; /* in gzip mode, the text's CRC-32 */
    deflateEnd(&stream);
    return checksum;
}
