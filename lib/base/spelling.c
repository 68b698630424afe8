#include "lib/base/text.h"

#include "kernels/ops/op.h"

enum { LONGEST_WORD = 63, MOST_SLIPS = 2, SHORTEST_STEM = 5, SHORTEST_ABBREVIATION = 3 };

static int plain_form(const char *word, char plain[LONGEST_WORD + 1]) {
    int length = 0;
    for (; word[length] && length < LONGEST_WORD; length++) {
        plain[length] = ga_to_lower(word[length]);
        if (word[length] == '-')
            plain[length] = '_';
    }
    plain[length] = '\0';
    return length;
}

/* A slip adds, drops or changes a letter, or swaps two neighbours. */
static int count_slips(const char *a, int a_length, const char *b, int b_length) {
    int slips[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i > 0 && j > 0)
                best = ga_min(slips[i - 1][j - 1] + (a[i - 1] != b[j - 1]),
                              1 + ga_min(slips[i - 1][j], slips[i][j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = ga_min(best, 1 + slips[i - 2][j - 2]);
            slips[i][j] = best;
        }
    }
    return slips[a_length][b_length];
}

bool ga_guess_try(struct ga_guess *guess, const char *known) {
    char a[LONGEST_WORD + 1];
    char b[LONGEST_WORD + 1];
    int a_length = plain_form(guess->typed, a);
    int b_length = plain_form(known, b);
    int slips = count_slips(a, a_length, b, b_length);
    size_t stem = (size_t)ga_max(SHORTEST_ABBREVIATION, ga_min(a_length, SHORTEST_STEM));
    bool near = (slips <= MOST_SLIPS && 2 * slips <= ga_max(a_length, b_length)) ||
                strncmp(a, b, stem) == 0;
    if (!near || (guess->word && slips >= guess->slips))
        return false;
    guess->word = known;
    guess->slips = slips;
    return true;
}

bool ga_is_near_word(const char *typed, const char *known) {
    struct ga_guess guess = {.typed = typed};
    return ga_guess_try(&guess, known) && guess.slips <= MOST_SLIPS;
}

const char *ga_nearest_word(const char *const *list, const char *typed) {
    struct ga_guess guess = {.typed = typed};
    for (; *list; list++)
        ga_guess_try(&guess, *list);
    return guess.word;
}

bool ga_error_add_guess(struct ga_error *error, const char *word) {
    if (word)
        ga_error_add(error, "; did you mean '%s'?", word);
    return word != NULL;
}
