/* Numbers as text. A parser takes the whole text or fails: it never keeps a prefix. */
#ifndef GA_BASE_NUMBERS_H
#define GA_BASE_NUMBERS_H

#include <stdint.h>

#include "lib/base/buffer.h"

/* Decimal and finite; the exponent may be Fortran's, as in 1.0D+02. */
GA_CHECKED bool ga_parse_real(const char *text, double *value);
GA_CHECKED bool ga_parse_real_within(const char *text, size_t length, double *value);

/* In digits alone. */
GA_CHECKED bool ga_parse_integer(const char *text, int64_t *value);

/* In any form of a real, such as 12.0 or 1.0D+02, but for the ambiguous 1.000. */
GA_CHECKED bool ga_parse_whole(const char *text, int64_t *value);

/* For a text that was refused: "" or, after a semicolon, what to do about it. */
const char *ga_number_advice(const char *text);

/* The fewest digits, from 15 on, that read back exactly, in a form that YAML and JSON share. */
void ga_print_real(struct ga_buffer *out, double value);

/* The precision for %g that shows a score to people: 9, or every digit of a whole number. */
int ga_score_digits(double score);

/* digits / 10^decimals, for at most 22 decimals, all of which are shown. */
void ga_print_scaled(struct ga_buffer *out, bool negative, uint64_t digits, int decimals);
void ga_print_whole(struct ga_buffer *out, uint64_t value);

/* As %.9g does, which reads back exactly, but several times faster. */
void ga_print_float(struct ga_buffer *out, float value);

#endif
