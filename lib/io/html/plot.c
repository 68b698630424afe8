#include "lib/io/html/html.h"

#include <math.h>
#include <string.h>

#include "kernels/ops/op.h"

/* In pixels. */
enum { DIGIT_WIDTH = 7, TITLE_ROOM = 24, FOOT_ROOM = 38, TOP_ROOM = 8, RIGHT_ROOM = 16 };

static double confined(double fraction) {
    return fmin(fmax(fraction, 0), 1);
}

double ga_plot_x(const struct ga_plot *plot, double x) {
    return plot->left + (plot->right - plot->left) * confined(ga_axis_fraction(&plot->x, x));
}

double ga_plot_y(const struct ga_plot *plot, double y) {
    return plot->bottom - (plot->bottom - plot->top) * confined(ga_axis_fraction(&plot->y, y));
}

static int widest_label(const struct ga_ticks *ticks) {
    int widest = 3;
    for (int i = 0; i < ticks->count; i++) {
        int characters = 0;
        for (const char *at = ticks->labels[i].text; *at; at++)
            characters += (*at & 0xC0) != 0x80;
        widest = ga_max(widest, characters);
    }
    return DIGIT_WIDTH * widest;
}

static void draw_grid(const struct ga_plot *plot, const struct ga_ticks *across,
                      const struct ga_ticks *up) {
    struct ga_buffer *out = plot->out;
    double foot = plot->bottom + plot->strip;
    ga_buffer_print(out, "<path class=\"grid\" d=\"");
    for (int i = 0; i < across->count; i++)
        ga_buffer_print(out, "M%.1f %gV%g", ga_plot_x(plot, across->values[i]), plot->top, foot);
    for (int i = 0; i < up->count; i++)
        ga_buffer_print(out, "M%g %.1fH%g", plot->left, ga_plot_y(plot, up->values[i]),
                        plot->right);
    ga_buffer_print(out, "\"/><path class=\"frame\" d=\"M%g %gV%gH%g\"/>\n<g class=\"x\">",
                    plot->left, plot->top, foot, plot->right);
    for (int i = 0; i < across->count; i++)
        ga_buffer_print(out, "<text x=\"%.1f\" y=\"%g\">%s</text>",
                        ga_plot_x(plot, across->values[i]), foot + 15, across->labels[i].text);
    ga_buffer_print(out, "</g><g class=\"y\">");
    for (int i = 0; i < up->count; i++)
        ga_buffer_print(out, "<text x=\"%g\" y=\"%.1f\">%s</text>", plot->left - 5,
                        ga_plot_y(plot, up->values[i]), up->labels[i].text);
    ga_buffer_print(out, "</g>\n");
}

void ga_plot_begin(struct ga_plot *plot, const char *description) {
    int height = plot->height > 0 ? plot->height : GA_PLOT_HEIGHT;
    struct ga_ticks up = ga_axis_ticks(&plot->y, height < GA_PLOT_HEIGHT ? 4 : 5);
    struct ga_ticks across = ga_axis_ticks(&plot->x, 5);
    if (widest_label(&across) * across.count > GA_PLOT_WIDTH * 2 / 3)
        across = ga_axis_ticks(&plot->x, 3);
    plot->left = TITLE_ROOM + widest_label(&up);
    plot->right = (double)GA_PLOT_WIDTH - fmax(RIGHT_ROOM, widest_label(&across) / 2.0);
    plot->top = TOP_ROOM;
    plot->bottom = height - FOOT_ROOM - plot->strip;
    ga_buffer_print(plot->out, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
                    GA_PLOT_WIDTH, height, description);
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
    ga_buffer_print(plot->out, "%.1f,%.1f ", ga_plot_x(plot, x), ga_plot_y(plot, y));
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
