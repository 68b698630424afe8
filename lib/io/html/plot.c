/* Plots as inline SVG. */
#include "lib/io/html/html.h"

#include <math.h>
#include <string.h>

#include "kernels/ops/op.h"
#include "lib/base/maths.h"

/* --- Ranges and ticks */

enum { SAMPLE = 1024, MOST_TICKS = 12 };

struct ticks {
    int count;
    double values[MOST_TICKS];
    struct ga_numeral labels[MOST_TICKS];
};

/* How far the bulk reaches past the outer deciles, in units of the distance between them. */
static const double bulk_reach = 2.5;

void ga_range_include(struct ga_range *range, double value) {
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

void ga_range_include_bulk(struct ga_range *range, const double *values, int count) {
    struct ga_row_value sample[2 * SAMPLE];
    int size = ga_min(count, SAMPLE);
    if (size <= 0)
        return;
    for (int i = 0; i < size; i++)
        sample[i] = (struct ga_row_value){values[(int64_t)i * count / size], i};
    ga_sort_values(sample, sample + SAMPLE, size);
    int tail = size < 5 ? 0 : ga_max(1, size / 10);
    double low = sample[tail].value;
    double high = sample[size - 1 - tail].value;
    double reach = high > low ? bulk_reach * (high - low) : INFINITY;
    for (int i = 0; i < count; i++)
        if (values[i] >= low - reach && values[i] <= high + reach)
            ga_range_include(range, values[i]);
}

struct ga_range ga_range_padded(struct ga_range range, double least) {
    if (range.low > range.high)
        range = (struct ga_range){0, 0};
    double width = range.high - range.low;
    least = fmax(least, 1e-9 * fabs(range.high));
    double margin = fmax(0.05 * width, (least - width) / 2);
    return (struct ga_range){range.low - margin, range.high + margin};
}

/* 0 at the low end of the axis, and 1 at the high end. */
static double axis_fraction(const struct ga_axis *axis, double value) {
    struct ga_range range = axis->range;
    if (axis->logarithmic)
        return value > 0 ? log(value / range.low) / log(range.high / range.low) : -1;
    return (value - range.low) / (range.high - range.low);
}

static void add_tick(struct ticks *ticks, double value, struct ga_numeral label) {
    ticks->values[ticks->count] = value;
    ticks->labels[ticks->count++] = label;
}

static struct ticks decade_ticks(struct ga_range range, int wanted) {
    struct ticks ticks = {0};
    int first = (int)ceil(log10(range.low) - 1e-9);
    int last = (int)floor(log10(range.high) + 1e-9);
    int stride = 1 + (last - first) / (wanted + 1);
    for (int power = first; power <= last; power += stride)
        add_tick(&ticks, pow(10, power), ga_significant(pow(10, power), 1));
    return ticks;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double rough) {
    double power = pow(10, floor(log10(rough)));
    if (rough > 7.1 * power)
        return 10 * power;
    if (rough > 3.2 * power)
        return 5 * power;
    return rough > 1.42 * power ? 2 * power : power;
}

/* About `wanted` ticks, which is at most MOST_TICKS / 2. */
static struct ticks axis_ticks(const struct ga_axis *axis, int wanted) {
    struct ga_range range = axis->range;
    if (axis->logarithmic)
        return decade_ticks(range, wanted);
    double step = axis->step > 0 ? axis->step : round_step((range.high - range.low) / wanted);
    int decimals = ga_max(0, (int)ceil(-log10(step) - 1e-9));
    double first = ceil(range.low / step - 1e-9);
    struct ticks ticks = {0};
    for (int i = 0; i < MOST_TICKS && first + i <= range.high / step + 1e-9; i++)
        add_tick(&ticks, (first + i) * step, ga_fixed((first + i) * step, decimals));
    return ticks;
}

/* --- The frame, lines and bands */

/* In pixels. */
enum { PLOT_WIDTH = 340, PLOT_HEIGHT = 280 };
enum { DIGIT_WIDTH = 7, TITLE_ROOM = 24, FOOT_ROOM = 38, TOP_ROOM = 8, RIGHT_ROOM = 16 };

static double confined(double fraction) {
    return fmin(fmax(fraction, 0), 1);
}

/* Values past an end of the axis land on that end. */
static double pixel_x(const struct ga_plot *plot, double x) {
    return plot->left + (plot->right - plot->left) * confined(axis_fraction(&plot->x, x));
}

static double pixel_y(const struct ga_plot *plot, double y) {
    return plot->bottom - (plot->bottom - plot->top) * confined(axis_fraction(&plot->y, y));
}

static int widest_label(const struct ticks *ticks) {
    int widest = 3;
    for (int i = 0; i < ticks->count; i++) {
        int characters = 0;
        for (const char *at = ticks->labels[i].text; *at; at++)
            characters += (*at & 0xC0) != 0x80;
        widest = ga_max(widest, characters);
    }
    return DIGIT_WIDTH * widest;
}

static void draw_grid(const struct ga_plot *plot, const struct ticks *across,
                      const struct ticks *up) {
    struct ga_buffer *out = plot->out;
    double foot = plot->bottom + plot->strip;
    ga_buffer_print(out, "<path class=\"grid\" d=\"");
    for (int i = 0; i < across->count; i++)
        ga_buffer_print(out, "M%.1f %gV%g", pixel_x(plot, across->values[i]), plot->top, foot);
    for (int i = 0; i < up->count; i++)
        ga_buffer_print(out, "M%g %.1fH%g", plot->left, pixel_y(plot, up->values[i]), plot->right);
    ga_buffer_print(out, "\"/><path class=\"frame\" d=\"M%g %gV%gH%g\"/>\n<g class=\"x\">",
                    plot->left, plot->top, foot, plot->right);
    for (int i = 0; i < across->count; i++)
        ga_buffer_print(out, "<text x=\"%.1f\" y=\"%g\">%s</text>",
                        pixel_x(plot, across->values[i]), foot + 15, across->labels[i].text);
    ga_buffer_print(out, "</g><g class=\"y\">");
    for (int i = 0; i < up->count; i++)
        ga_buffer_print(out, "<text x=\"%g\" y=\"%.1f\">%s</text>", plot->left - 5,
                        pixel_y(plot, up->values[i]), up->labels[i].text);
    ga_buffer_print(out, "</g>\n");
}

void ga_plot_begin(struct ga_plot *plot, const char *description) {
    int height = plot->height > 0 ? plot->height : PLOT_HEIGHT;
    struct ticks up = axis_ticks(&plot->y, height < PLOT_HEIGHT ? 4 : 5);
    struct ticks across = axis_ticks(&plot->x, 5);
    if (widest_label(&across) * across.count > PLOT_WIDTH * 2 / 3)
        across = axis_ticks(&plot->x, 3);
    plot->left = TITLE_ROOM + widest_label(&up);
    plot->right = (double)PLOT_WIDTH - fmax(RIGHT_ROOM, widest_label(&across) / 2.0);
    plot->top = TOP_ROOM;
    plot->bottom = height - FOOT_ROOM - plot->strip;
    ga_buffer_print(plot->out, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
                    PLOT_WIDTH, height, description);
    draw_grid(plot, &across, &up);
    ga_buffer_print(plot->out,
                    "<text class=\"title\" x=\"%g\" y=\"%d\">%s</text>"
                    "<text class=\"title\" transform=\"rotate(-90)\" x=\"%g\" y=\"12\">%s</text>\n",
                    (plot->left + plot->right) / 2, height - 5, plot->x.label,
                    -(plot->top + plot->bottom) / 2, plot->y.label);
}

void ga_plot_end(const struct ga_plot *plot) {
    ga_buffer_print(plot->out, "</svg>\n");
}

static void add_vertex(const struct ga_plot *plot, double x, double y) {
    ga_buffer_print(plot->out, "%.1f,%.1f ", pixel_x(plot, x), pixel_y(plot, y));
}

void ga_plot_line(const struct ga_plot *plot, const char *classes, const double *x, const double *y,
                  int count) {
    ga_buffer_print(plot->out, "<polyline class=\"line %s\" points=\"", classes);
    for (int i = 0; i < count; i++)
        add_vertex(plot, x[i], y[i]);
    ga_buffer_print(plot->out, "\"/>\n");
}

void ga_plot_band(const struct ga_plot *plot, const char *classes, const double *x,
                  const double *low, const double *high, int count) {
    ga_buffer_print(plot->out, "<polygon class=\"band %s\" points=\"", classes);
    for (int i = 0; i < count; i++)
        add_vertex(plot, x[i], low[i]);
    for (int i = count - 1; i >= 0; i--)
        add_vertex(plot, x[i], high[i]);
    ga_buffer_print(plot->out, "\"/>\n");
}

void ga_plot_level(const struct ga_plot *plot, const char *classes, double y) {
    ga_plot_line(plot, classes, (double[]){plot->x.range.low, plot->x.range.high}, (double[]){y, y},
                 2);
}

void ga_plot_strip(const struct ga_plot *plot, const int64_t *counts, int bins) {
    const double least = 4;
    double most = 1;
    for (int bin = 0; bin < bins; bin++)
        most = fmax(most, (double)counts[bin]);
    double width = (plot->right - plot->left) / (bins - 1);
    ga_buffer_print(plot->out, "<path class=\"strip\" stroke-width=\"%.1f\" d=\"", 0.8 * width);
    for (int bin = 0; bin < bins; bin++)
        if (counts[bin] > 0)
            ga_buffer_print(plot->out, "M%.1f %gv-%.0f", plot->left + bin * width,
                            plot->bottom + plot->strip,
                            fmax(least, (plot->strip - 2) * (double)counts[bin] / most));
    ga_buffer_print(plot->out, "\"/>\n");
}

void ga_plot_key(struct ga_buffer *out, const char *classes, const char *label) {
    const char *shape = "M1 6h22";
    if (strstr(classes, "band"))
        shape = "M1 1h22v10H1z";
    else if (strstr(classes, "dots"))
        shape = "M9 6a3 3 0 1 0 6 0a3 3 0 1 0-6 0";
    else if (strstr(classes, "beyond"))
        shape = "M12 2l4 4-4 4-4-4z";
    else if (strstr(classes, "strip"))
        shape = "M5 12v-5M10 12V1M15 12V4M20 12v-4";
    ga_buffer_print(out,
                    "<span><svg viewBox=\"0 0 24 12\" aria-hidden=\"true\">"
                    "<path class=\"%s\" stroke-width=\"3\" d=\"%s\"/></svg>%s</span>\n",
                    classes, shape, label);
}

/* --- Maps */

enum { LEVELS = 10 }; /* the classes l0 to l9 */

static void draw_level(const struct ga_plot *plot, const struct ga_heat_map *map, double step,
                       int level) {
    ga_buffer_print(plot->out, "<path class=\"cells l%d\" d=\"", level);
    for (int i = 0; i < map->count; i++) {
        if ((int)fmin(fmax(map->values[i] / step, 0), LEVELS - 1) != level)
            continue;
        double left = pixel_x(plot, map->x[i] - map->width / 2);
        ga_buffer_print(plot->out, "M%.0f %.0fH%.0fV%.0fH%.0fz", left,
                        pixel_y(plot, map->y[i] - map->height / 2),
                        pixel_x(plot, map->x[i] + map->width / 2),
                        pixel_y(plot, map->y[i] + map->height / 2), left);
    }
    ga_buffer_print(plot->out, "\"/>\n");
}

void ga_plot_map(const struct ga_plot *plot, const struct ga_heat_map *map) {
    double step = round_step(map->high / (double)LEVELS);
    for (int level = 0; level < LEVELS; level++)
        draw_level(plot, map, step, level);
    ga_plot_end(plot);
    ga_buffer_print(plot->out, "<p class=\"scale note\">");
    for (int level = 0; level < LEVELS; level++)
        ga_buffer_print(plot->out, "<span class=\"l%d\">%g%s</span>", level, level * step,
                        level == LEVELS - 1 ? "+" : "");
    ga_buffer_print(plot->out, "<small>%s</small></p>", map->unit);
}

/* --- Scattered points */

enum { CELL = 3, COLUMNS = PLOT_WIDTH / CELL + 1, ROWS = PLOT_HEIGHT / CELL + 1, SHADES = 6 };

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
                            pixel_x(plot, x[i]), pixel_y(plot, y[i]),
                            ga_max(count, plot->crowd) > GA_MOST_DOTS / 8 ? "1.8" : "3");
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
        int row = (int)pixel_y(plot, y[i]) / CELL;
        int column = (int)pixel_x(plot, x[i]) / CELL;
        if (is_inside(plot, x[i], y[i])) {
            raster.fullest = ga_max(raster.fullest, ++raster.inside[row][column]);
        } else {
            raster.beyond[row][column] = true;
            beyond++;
        }
    }
    if (count > 0 && ga_max(count, plot->crowd) > GA_MOST_DOTS)
        draw_squares(plot, classes, &raster);
    else if (count > 0)
        draw_dots(plot, classes, x, y, count);
    if (beyond > 0)
        draw_diamonds(plot, &raster);
    return beyond;
}
