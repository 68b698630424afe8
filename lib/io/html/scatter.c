#include "lib/io/html/html.h"

#include <math.h>

#include "kernels/ops/op.h"

enum { CELL = 3, COLUMNS = GA_PLOT_WIDTH / CELL + 1, ROWS = GA_PLOT_HEIGHT / CELL + 1, SHADES = 6 };

struct raster {
    int inside[ROWS][COLUMNS];
    bool beyond[ROWS][COLUMNS];
    int fullest;
};

static bool is_within(struct ga_range range, double value) {
    return value >= range.low && value <= range.high;
}

static bool is_inside(const struct ga_plot *plot, double x, double y) {
    return is_within(plot->x.range, x) && is_within(plot->y.range, y);
}

static void draw_dots(const struct ga_plot *plot, const char *classes, const double *x,
                      const double *y, int count) {
    ga_buffer_print(plot->out, "<g class=\"dots %s\">", classes);
    for (int i = 0; i < count; i++)
        if (is_inside(plot, x[i], y[i]))
            ga_buffer_print(plot->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%s\"/>",
                            ga_plot_x(plot, x[i]), ga_plot_y(plot, y[i]),
                            count > GA_MOST_DOTS / 8 ? "1.8" : "3");
    ga_buffer_print(plot->out, "</g>\n");
}

/* Shades go by the logarithm of the count, so that a lone point still shows. */
static void draw_squares(const struct ga_plot *plot, const char *classes,
                         const struct raster *raster) {
    double scale = (double)SHADES / log(raster->fullest + 1.0);
    for (int shade = 0; shade < SHADES; shade++) {
        ga_buffer_print(plot->out,
                        "<path class=\"squares %s\" stroke-width=\"%d\" opacity=\"%.2f\" d=\"",
                        classes, CELL, 0.25 + 0.75 * shade / (SHADES - 1));
        for (int row = 0; row < ROWS; row++) {
            for (int column = 0; column < COLUMNS; column++) {
                int count = raster->inside[row][column];
                if (count > 0 && (int)(scale * log(count)) == shade)
                    ga_buffer_print(plot->out, "M%d %gh%d", column * CELL,
                                    (row + 0.5) * (double)CELL, CELL);
            }
        }
        ga_buffer_print(plot->out, "\"/>\n");
    }
}

static void draw_diamonds(const struct ga_plot *plot, const struct raster *raster) {
    ga_buffer_print(plot->out, "<path class=\"beyond\" d=\"");
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            if (raster->beyond[row][column])
                ga_buffer_print(plot->out, "M%g %gm0-4l4 4-4 4-4-4z", (column + 0.5) * (double)CELL,
                                (row + 0.5) * (double)CELL);
    ga_buffer_print(plot->out, "\"/>\n");
}

int ga_plot_scatter(const struct ga_plot *plot, const char *classes, const double *x,
                    const double *y, int count) {
    struct raster raster = {.fullest = 1};
    int beyond = 0;
    for (int i = 0; i < count; i++) {
        int row = (int)ga_plot_y(plot, y[i]) / CELL;
        int column = (int)ga_plot_x(plot, x[i]) / CELL;
        if (is_inside(plot, x[i], y[i])) {
            raster.fullest = ga_max(raster.fullest, ++raster.inside[row][column]);
        } else {
            raster.beyond[row][column] = true;
            beyond++;
        }
    }
    if (count > GA_MOST_DOTS)
        draw_squares(plot, classes, &raster);
    else if (count > 0)
        draw_dots(plot, classes, x, y, count);
    if (beyond > 0)
        draw_diamonds(plot, &raster);
    return beyond;
}
