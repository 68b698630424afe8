#include "lib/base/text.h"

#include <stdint.h>

size_t ga_utf8_length(const char *text) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;
    size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= smallest[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

size_t ga_utf8_add(struct ga_buffer *out, const char *text) {
    unsigned char first = (unsigned char)*text;
    size_t length = first < 0x80 ? 1 : ga_utf8_length(text);
    if (length == 0) {
        ga_buffer_print(out, "%c%c", 0xC0 | first >> 6, 0x80 | (first & 0x3F));
        return 1;
    }
    ga_buffer_add(out, text, length);
    return length;
}
