#include "lib/io/digit_code.h"

#include <stdint.h>

enum { END_OF_BLOCK = 256, SYMBOLS = 257, LONGEST_CODE = 6, MOST_HEADER_BYTES = 160 };

/* In bits. They make a complete code, which deflate requires. */
static const uint8_t lengths[SYMBOLS] = {
    ['0'] = 3, ['\t'] = 3, ['1'] = 4, ['2'] = 4, ['3'] = 4,          ['4'] = 4,
    ['5'] = 4, ['6'] = 4,  ['7'] = 4, ['8'] = 4, ['9'] = 4,          ['.'] = 4,
    ['-'] = 4, ['\n'] = 6, ['+'] = 6, ['e'] = 6, [END_OF_BLOCK] = 6,
};

struct bits {
    unsigned char *next;
    uint64_t held;
    int count;
};

static inline void put(struct bits *out, uint32_t value, int count) {
    out->held |= (uint64_t)value << out->count;
    out->count += count;
}

/* Stores all eight bytes, which needs no branch, and keeps the one that is not yet full. */
static inline void flush(struct bits *out) {
    for (int i = 0; i < 8; i++)
        out->next[i] = (unsigned char)(out->held >> 8 * i);
    out->next += out->count / 8;
    out->held >>= out->count / 8 * 8;
    out->count %= 8;
}

/* Huffman codes go highest bit first, and everything else lowest first. */
static uint8_t reversed(unsigned code, int length) {
    unsigned result = 0;
    for (int i = 0; i < length; i++)
        result = result << 1 | (code >> i & 1);
    return (uint8_t)result;
}

static void assign_codes(uint8_t codes[SYMBOLS]) {
    unsigned code = 0;
    for (int length = 1; length <= LONGEST_CODE; length++, code <<= 1)
        for (int symbol = 0; symbol < SYMBOLS; symbol++)
            if (lengths[symbol] == length)
                codes[symbol] = reversed(code++, length);
}

/* The lengths are themselves coded, here as four bits each. Two distance codes are declared, and
 * never used, because some readers refuse fewer. */
static void put_header(struct bits *out) {
    enum { DISTANCES = 2, LENGTH_CODES = 19, REPEAT_CODES = 3 };
    put(out, 1, 1); /* the last block */
    put(out, 2, 2); /* with a code of its own */
    put(out, SYMBOLS - 257, 5);
    put(out, DISTANCES - 1, 5);
    put(out, LENGTH_CODES - 4, 4);
    for (int i = 0; i < LENGTH_CODES; i++) {
        put(out, i < REPEAT_CODES ? 0 : 4, 3);
        flush(out);
    }
    for (int symbol = 0; symbol < SYMBOLS + DISTANCES; symbol++) {
        put(out, reversed(symbol < SYMBOLS ? lengths[symbol] : 1, 4), 4);
        flush(out);
    }
}

bool ga_deflate_digits(const struct ga_buffer *text, struct ga_buffer *packed) {
    enum { AT_ONCE = 8 }; /* codes that fit beside a byte in the 64 bits held */
    unsigned char *start =
        (unsigned char *)ga_buffer_reserve(packed, MOST_HEADER_BYTES + text->size);
    if (!start)
        return false;
    uint8_t codes[SYMBOLS] = {0};
    assign_codes(codes);
    struct bits out = {start, 0, 0};
    put_header(&out);
    const unsigned char *bytes = (const unsigned char *)text->data;
    size_t size = text->size;
    for (size_t i = 0; i < size; i++) {
        if (lengths[bytes[i]] == 0)
            return false;
        put(&out, codes[bytes[i]], lengths[bytes[i]]);
        if (i % AT_ONCE == 0)
            flush(&out);
    }
    put(&out, codes[END_OF_BLOCK], lengths[END_OF_BLOCK]);
    flush(&out);
    packed->size += (size_t)(out.next - start) + (out.count > 0);
    return true;
}
