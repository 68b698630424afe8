/* A packing's part of report.html. */
#ifndef GA_KNAPSACK_PAGE_H
#define GA_KNAPSACK_PAGE_H

#include "lib/problems/knapsack/results.h"

/* False if out of memory. */
GA_CHECKED bool ga_add_packing_page(const struct ga_packing_review *review, struct ga_page *page);

#endif
