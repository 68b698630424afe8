/* The sections of report.html for spots. */
#ifndef GA_PROBLEMS_SPOTS_PAGE_H
#define GA_PROBLEMS_SPOTS_PAGE_H

#include "lib/io/html/html.h"
#include "lib/problems/spots/review.h"

void ga_add_spots_page(const struct ga_spot_review *review, struct ga_page *page);

#endif
