#include "lib/io/output.h"

#include <string.h>

#include "lib/base/text.h"

void ga_tsv_text(struct ga_buffer *out, const char *text) {
    const char *quote = strchr(text, '"') ? "\"" : "";
    ga_buffer_print(out, "%s%s", quote, *text && strchr("=+-@", *text) ? "'" : "");
    while (*text) {
        if (*text == '"')
            ga_buffer_add(out, text, 1);
        text += ga_utf8_add(out, (unsigned char)*text < ' ' ? " " : text);
    }
    ga_buffer_print(out, "%s", quote);
}
