/* JSON values. */
#ifndef GA_FILES_JSON_H
#define GA_FILES_JSON_H

#include "lib/base/buffer.h"

/* Quoted and escaped. Bytes that are not UTF-8 are taken as Latin-1, so the result is valid. */
void ga_json_string(struct ga_buffer *out, const char *text);

/* null if it is not finite. */
void ga_json_real(struct ga_buffer *out, double value);

/* A line of the outermost object, with its comma. */
void ga_json_member(struct ga_buffer *out, const char *key, double value);

/* An array of strings, for a member of the outermost object. Each line ends with a newline. */
void ga_json_lines(struct ga_buffer *out, const struct ga_buffer *lines);

#endif
