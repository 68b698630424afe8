/* Guessing which word was meant. */
#ifndef GA_BASE_SPELLING_H
#define GA_BASE_SPELLING_H

#include "lib/base/error.h"

/* Starts as {typed}. */
struct ga_guess {
    const char *typed;
    const char *word; /* the nearest so far; NULL while none is near */
    int slips;
};

/* True if `known` is the new guess. Case, and - for _, count for nothing. Near words differ by two
 * slips at most, or else begin alike, as "coords" and "coordinates" do. The first of equals wins.
 */
bool ga_guess_try(struct ga_guess *guess, const char *known);

/* Whether `typed` is within two slips of `known`. */
bool ga_is_near_word(const char *typed, const char *known);

/* The nearest of a NULL-terminated list, or NULL. */
const char *ga_nearest_word(const char *const *list, const char *typed);

/* Appends "; did you mean 'x'?". False, with nothing added, if `word` is NULL. */
bool ga_error_add_guess(struct ga_error *error, const char *word);

#endif
