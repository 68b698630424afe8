/* Any number of points on a plot, in a bounded number of bytes. */
#ifndef GA_PAGE_SCATTER_H
#define GA_PAGE_SCATTER_H

#include "lib/io/html/plot.h"

enum { GA_MOST_DOTS = 2000 };

/* Draws dots or, past GA_MOST_DOTS, small squares shaded by the points in each. Points beyond the
 * axes become diamonds on the frame; returns their number. */
int ga_plot_scatter(const struct ga_plot *plot, const char *classes, const double *x,
                    const double *y, int count);

#endif
