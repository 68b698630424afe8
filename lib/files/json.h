/* JSON strings. */
#ifndef GA_FILES_JSON_H
#define GA_FILES_JSON_H

#include "lib/base/buffer.h"

/* Quoted and escaped. Bytes that are not UTF-8 are taken as Latin-1, so the result is valid. */
void ga_json_string(struct ga_buffer *out, const char *text);

#endif
