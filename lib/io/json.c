#include "lib/io/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/numbers.h"
#include "lib/base/utf8.h"

void ga_json_string(struct ga_buffer *out, const char *text) {
    ga_buffer_print(out, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = ga_utf8_length((const char *)at);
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

void ga_json_lines(struct ga_buffer *out, const struct ga_buffer *lines) {
    ga_buffer_print(out, "[");
    for (const char *line = lines->data; line && *line; line += strcspn(line, "\n") + 1) {
        char *text = strndup(line, strcspn(line, "\n"));
        ga_buffer_print(out, "%s\n    ", line == lines->data ? "" : ",");
        ga_json_string(out, text ? text : "");
        out->failed = out->failed || !text;
        free(text);
    }
    ga_buffer_print(out, "%s]", lines->size > 0 ? "\n  " : "");
}
