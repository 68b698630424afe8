#include "lib/io/input.h"

#include <stdint.h>
#include <string.h>

#include "lib/base/text.h"

enum ga_encoding ga_encoding_of(const struct ga_buffer *start) {
    if (start->size >= 2 && memcmp(start->data, "\xFF\xFE", 2) == 0)
        return GA_UTF16_LITTLE;
    return start->size >= 2 && memcmp(start->data, "\xFE\xFF", 2) == 0 ? GA_UTF16_BIG : GA_UTF8;
}

static uint32_t unit_at(const char *bytes, enum ga_encoding encoding) {
    bool big = encoding == GA_UTF16_BIG;
    return (uint32_t)(unsigned char)bytes[!big] << 8 | (unsigned char)bytes[big];
}

static char *put_utf8(char *out, uint32_t code) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

/* By hand, since iconv's modules are missing from small containers. */
void ga_decode_utf16(struct ga_buffer *bytes, enum ga_encoding encoding, struct ga_buffer *text) {
    char *out = ga_buffer_reserve(text, bytes->size / 2 * 3);
    if (!out)
        return;
    size_t at = 0;
    for (; at + 2 <= bytes->size; at += 2) {
        uint32_t code = unit_at(bytes->data + at, encoding);
        bool opens_pair = code >> 10 == 0xD800 >> 10;
        if (opens_pair && at + 4 > bytes->size)
            break;
        uint32_t second = opens_pair ? unit_at(bytes->data + at + 2, encoding) : 0;
        if (second >> 10 == 0xDC00 >> 10) {
            code = 0x10000 + ((code & 0x3FF) << 10 | (second & 0x3FF));
            at += 2;
        }
        out = put_utf8(out, code >> 11 == 0xD800 >> 11 ? 0xFFFD : code);
    }
    *out = '\0';
    text->size = (size_t)(out - text->data);
    bytes->size -= at;
    memmove(bytes->data, bytes->data + at, bytes->size);
}

bool ga_is_ascii(const char *text, size_t size) {
    unsigned char bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= (unsigned char)text[i];
    return bits < 0x80;
}

static const struct stand_in {
    const char *fancy;
    char plain; /* NUL for nothing */
} stand_ins[] = {
    {"\u2212", '-'},  /* minus */
    {"\u2013", '-'},  /* en dash */
    {"\u2010", '-'},  /* hyphen */
    {"\u2011", '-'},  /* no-break hyphen */
    {"\u00A0", ' '},  /* no-break space */
    {"\u2007", ' '},  /* figure space */
    {"\u2009", ' '},  /* thin space */
    {"\u202F", ' '},  /* narrow no-break space */
    {"\u200B", '\0'}, /* zero-width space */
    {"\uFEFF", '\0'}, /* byte-order mark; joined files have several */
};

static const struct stand_in *find_stand_in(const char *text) {
    for (size_t i = 0; (unsigned char)*text > 127 && i < sizeof stand_ins / sizeof *stand_ins; i++)
        if (strncmp(text, stand_ins[i].fancy, strlen(stand_ins[i].fancy)) == 0)
            return &stand_ins[i];
    return NULL;
}

/* Whether a whole number of at most three digits ends at `end`, and three digits start `after`. */
static bool parts_thousands(const char *line, const char *end, const char *after) {
    const char *start = end;
    while (start > line && end - start <= 3 && ga_is_digit(start[-1]))
        start--;
    bool whole = start == line || (start[-1] != '.' && !ga_is_letter(start[-1]));
    return whole && start < end && end - start <= 3 && ga_count_digits(after) == 3;
}

size_t ga_plain_punctuation(char *line) {
    char *out = line;
    for (const char *at = line; *at;) {
        const struct stand_in *found = find_stand_in(at);
        const char *after = found ? at + strlen(found->fancy) : NULL;
        if (!found || (found->plain == ' ' && parts_thousands(line, out, after))) {
            *out++ = *at++;
            continue;
        }
        at = after;
        if (found->plain)
            *out++ = found->plain;
    }
    *out = '\0';
    return (size_t)(out - line);
}
