#include "lib/files/json.h"

#include <math.h>

#include "lib/base/numbers.h"

#include <stdint.h>

/* The length of the multi-byte UTF-8 character at `text`, or 0. */
static size_t sequence_length(const unsigned char *text) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0xC0 || text[0] > 0xF4)
        return 0;
    size_t length = 2U + (text[0] >= 0xE0) + (text[0] >= 0xF0);
    uint32_t code = text[0] & 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= smallest[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

void ga_json_string(struct ga_buffer *out, const char *text) {
    ga_buffer_print(out, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = sequence_length(at);
        if (length > 0)
            ga_buffer_add(out, at, length);
        else if (*at < ' ' || *at > '~')
            ga_buffer_print(out, "\\u%04x", *at);
        else
            ga_buffer_print(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
        at += length > 0 ? length : 1;
    }
    ga_buffer_print(out, "\"");
}

void ga_json_real(struct ga_buffer *out, double value) {
    if (isfinite(value))
        ga_print_real(out, value);
    else
        ga_buffer_print(out, "null");
}

void ga_json_member(struct ga_buffer *out, const char *key, double value) {
    ga_buffer_print(out, "  \"%s\": ", key);
    ga_json_real(out, value);
    ga_buffer_print(out, ",\n");
}
