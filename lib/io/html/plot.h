/* Plots as inline SVG. All have one width, and the style sheet lays them out and colours them. */
#ifndef GA_PAGE_PLOT_H
#define GA_PAGE_PLOT_H

#include "lib/base/buffer.h"
#include "lib/io/html/axis.h"

enum { GA_PLOT_WIDTH = 340, GA_PLOT_HEIGHT = 280 };

struct ga_plot {
    struct ga_buffer *out;
    struct ga_axis x, y;
    int height; /* at most GA_PLOT_HEIGHT, which 0 stands for */
    int strip;  /* room under the plot for ga_plot_strip */
    /* The frame, in pixels, which ga_plot_begin sets. */
    double left, right, top, bottom;
};

/* Draws the axes. `description` is for readers who cannot see the plot. */
void ga_plot_begin(struct ga_plot *plot, const char *description);
void ga_plot_end(const struct ga_plot *plot);

/* In pixels; values past an end of the axis land on that end. */
double ga_plot_x(const struct ga_plot *plot, double x);
double ga_plot_y(const struct ga_plot *plot, double y);

void ga_plot_line(const struct ga_plot *plot, const char *classes, const double *x, const double *y,
                  int count);
void ga_plot_band(const struct ga_plot *plot, const char *classes, const double *x,
                  const double *low, const double *high, int count);

/* A horizontal line across the plot. */
void ga_plot_level(const struct ga_plot *plot, const char *classes, double y);

/* A histogram whose first and last bins are centred on the ends of the x axis. A bin that is not
 * empty is always tall enough to see. */
void ga_plot_strip(const struct ga_plot *plot, const int64_t *counts, int bins);

/* An entry of a legend, whose sample is drawn with the classes of a line, a band or dots. */
void ga_plot_key(struct ga_buffer *out, const char *classes, const char *label);

#endif
