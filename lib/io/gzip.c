#include "lib/io/output.h"

#include <limits.h>
#include <zlib.h>

/* zlib counts in 32 bits. */
static uInt portion(size_t size) {
    return size < UINT_MAX ? (uInt)size : UINT_MAX;
}

/* Higher levels take several times as long, and gain a tenth on digits that are nearly random. */
static void compress_to(const struct ga_buffer *text, int window, struct ga_buffer *packed) {
    enum { MEMORY_LEVEL = 8 };
    z_stream stream = {.next_in = (Bytef *)text->data};
    if (text->failed || deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window, MEMORY_LEVEL,
                                     Z_DEFAULT_STRATEGY) != Z_OK) {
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
    compress_to(text, GA_GZIP_WINDOW, packed);
}

void ga_deflate(const struct ga_buffer *text, struct ga_buffer *packed) {
    compress_to(text, -MAX_WBITS, packed);
}
