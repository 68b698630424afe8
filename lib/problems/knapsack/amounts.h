/* Weights and values as text. They are kept exactly, as whole numbers of a decimal unit. */
#ifndef GA_KNAPSACK_AMOUNTS_H
#define GA_KNAPSACK_AMOUNTS_H

#include <stdint.h>

#include "lib/base/base.h"
#include "lib/io/html/html.h"

enum { GA_MOST_DECIMALS = 18 };

/* For a weight or a sum of weights, so that two of them can be added. */
#define GA_LARGEST_AMOUNT ((INT64_C(1) << 62) - 1)

/* units / 10^decimals */
struct ga_amount {
    int64_t units;
    int decimals;
};

/* With the fewest decimals that hold it. `what` names it in a message. */
GA_CHECKED bool ga_read_amount(const char *text, const char *what, struct ga_place place,
                               struct ga_amount *amount, struct ga_error *error);

/* In units of 10^-decimals, which are no coarser than its own; -1 if that is too large. */
int64_t ga_amount_in(struct ga_amount amount, int decimals);

/* Plain digits, with no zeros after the last decimal that counts. */
struct ga_numeral ga_amount_text(int64_t units, int decimals);

#endif
