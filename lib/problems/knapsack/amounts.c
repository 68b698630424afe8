#include "lib/problems/knapsack/amounts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

/* -1, once too large, stays -1. */
static int64_t shifted(int64_t units, long places) {
    for (; places > 0 && units > 0; places--)
        units = units <= GA_LARGEST_AMOUNT / 10 ? 10 * units : -1;
    return units;
}

/* For a text that ga_parse_real took. False if it cannot be held exactly. */
static bool convert(const char *text, struct ga_amount *amount) {
    int64_t units = 0;
    long zeros = 0; /* since the last other digit; they may turn out not to count */
    long decimals = 0;
    bool past_point = false;
    for (text += strspn(text, "+-"); ga_is_digit(*text) || *text == '.'; text++) {
        decimals += past_point;
        if (*text == '.') {
            past_point = true;
        } else if (*text == '0') {
            zeros++;
        } else {
            units = shifted(units, zeros + 1);
            if (units < 0)
                return false;
            units += *text - '0';
            zeros = 0;
        }
    }
    long exponent = *text && units > 0 ? strtol(text + 1, NULL, 10) : 0;
    if (exponent < -1000 || exponent > 1000)
        return false;
    decimals = units > 0 ? decimals - zeros - exponent : 0;
    *amount = (struct ga_amount){shifted(units, -decimals), decimals > 0 ? (int)decimals : 0};
    return amount->units >= 0 && amount->units <= GA_LARGEST_AMOUNT && decimals <= GA_MOST_DECIMALS;
}

bool ga_read_amount(const char *text, const char *what, struct ga_place place,
                    struct ga_amount *amount, struct ga_error *error) {
    double real = 0;
    if (!ga_parse_real(text, &real))
        return GA_FAIL_AT(error, place, "%s must be a number, not '%.40s'%s", what, text,
                          ga_number_advice(text));
    if (real < 0)
        return GA_FAIL_AT(error, place, "%s must be 0 or more, not %.40s", what, text);
    return convert(text, amount) ||
           GA_FAIL_AT(error, place,
                      "%s, %.40s, has too many digits for exact 64-bit sums; round it, or use "
                      "another unit",
                      what, text);
}

int64_t ga_amount_in(struct ga_amount amount, int decimals) {
    return shifted(amount.units, decimals - amount.decimals);
}

struct ga_numeral ga_amount_text(int64_t units, int decimals) {
    for (; decimals > 0 && units % 10 == 0; decimals--)
        units /= 10;
    struct ga_numeral numeral;
    size_t length =
        (size_t)snprintf(numeral.text, sizeof numeral.text, "%0*" PRId64, decimals + 1, units);
    if (decimals > 0) {
        char *point = numeral.text + length - decimals;
        memmove(point + 1, point, (size_t)decimals + 1);
        *point = '.';
    }
    return numeral;
}
