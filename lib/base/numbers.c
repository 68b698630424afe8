#include "lib/base/numbers.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t count_digits(const char *text) {
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9')
        count++;
    return count;
}

static const char *skip_sign(const char *text) {
    return text + (*text == '+' || *text == '-');
}

static bool is_signed_digits(const char *text) {
    text = skip_sign(text);
    return *text && text[count_digits(text)] == '\0';
}

bool ga_parse_real(const char *text, double *value) {
    /* strtod alone would also take nan, inf and hexadecimal. */
    const char *at = skip_sign(text);
    size_t digits = count_digits(at);
    at += digits;
    if (*at == '.') {
        size_t decimals = count_digits(at + 1);
        digits += decimals;
        at += 1 + decimals;
    }
    if (digits == 0 || (*at && !(strchr("eEdD", *at) && is_signed_digits(at + 1))))
        return false;

    char respelt[128];
    if (*at == 'd' || *at == 'D') {
        if (snprintf(respelt, sizeof respelt, "%s", text) >= (int)sizeof respelt)
            return false;
        respelt[at - text] = 'e';
        text = respelt;
    }
    char *end = NULL;
    *value = strtod(text, &end);
    return *end == '\0' && isfinite(*value);
}

bool ga_parse_integer(const char *text, int64_t *value) {
    if (!is_signed_digits(text))
        return false;
    errno = 0;
    *value = strtoll(text, NULL, 10);
    return errno == 0;
}

const char *ga_number_advice(const char *text) {
    if (strpbrk(text, ",;"))
        return "; use a decimal point, and separate numbers by blanks or tabs";
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at > 127)
            return "; retype it in plain ASCII";
    return "";
}

int ga_score_digits(double score) {
    return score == floor(score) && fabs(score) <= 0x1p53 ? 16 : 9;
}

void ga_print_real(struct ga_buffer *out, double value) {
    char text[32];
    for (int digits = ga_score_digits(value) > 15 ? 16 : 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    /* YAML 1.1 readers take 1e-06 for a string, but 1.0e-06 for a number. */
    const char *exponent = strchr(text, 'e');
    if (exponent && !strchr(text, '.'))
        ga_buffer_print(out, "%.*s.0%s", (int)(exponent - text), text, exponent);
    else
        ga_buffer_print(out, "%s", text);
}
