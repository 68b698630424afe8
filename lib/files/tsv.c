#include "lib/files/tsv.h"

#include <string.h>

void ga_tsv_text(struct ga_buffer *out, const char *text) {
    const char *quote = strchr(text, '"') ? "\"" : "";
    ga_buffer_print(out, "%s%s", quote, *text && strchr("=+-@", *text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            ga_buffer_add(out, text, 1);
        ga_buffer_add(out, (unsigned char)*text < ' ' ? " " : text, 1);
    }
    ga_buffer_print(out, "%s", quote);
}
