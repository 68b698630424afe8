#include "lib/problems/tsp/drawing.h"

#include <stdlib.h>

#include "lib/io/html/html.h"
#include "lib/problems/tsp/projection.h"

/* In the drawing's own units, which are fine enough to be whole numbers. */
#define WIDTH 10000
#define MOST_HEIGHT 6500
#define MARGIN 120

enum { MOST_DOTS = 5000 };

/* Moves the spots into the drawing, centred and with y down. Returns its height. */
static double fit(struct ga_projection *view, int cities) {
    struct ga_range x = GA_EMPTY_RANGE;
    struct ga_range y = GA_EMPTY_RANGE;
    for (int city = 0; city < cities; city++) {
        ga_range_include(&x, view->spots[city].x);
        ga_range_include(&y, view->spots[city].y);
    }
    double unit = fmax((x.high - x.low) / (WIDTH - 2.0 * MARGIN),
                       (y.high - y.low) / (MOST_HEIGHT - 2.0 * MARGIN));
    unit = fmax(unit, 1e-12); /* all cities may coincide */
    for (int city = 0; city < cities; city++) {
        struct ga_point *spot = &view->spots[city];
        spot->x = round(WIDTH / 2.0 + (spot->x - (x.low + x.high) / 2) / unit);
        spot->y = round(MARGIN + (y.high - spot->y) / unit);
    }
    view->lap /= unit;
    return 2 * MARGIN + (y.high - y.low) / unit;
}

/* An edge that is shorter round the back of the globe leaves one side and enters the other. */
static void print_route(const struct ga_projection *view, const int32_t *order, int cities,
                        struct ga_buffer *out) {
    struct ga_point from = view->spots[order[0]];
    ga_buffer_print(out, "M%.0f %.0f", from.x, from.y);
    for (int place = 1; place <= cities; place++) {
        struct ga_point to = view->spots[order[place % cities]];
        if (view->lap > 0 && fabs(to.x - from.x) > view->lap / 2) {
            double lap = copysign(view->lap, to.x - from.x);
            ga_buffer_print(out, " %.0f %.0fM%.0f %.0f", to.x - lap, to.y, from.x + lap, from.y);
        }
        ga_buffer_print(out, "%c%.0f %.0f", place % 10 ? ' ' : '\n', to.x, to.y);
        from = to;
    }
}

static void print_drawing(struct ga_projection *view, const int32_t *order, int cities,
                          struct ga_buffer *out) {
    double height = fit(view, cities);
    double stroke = fmin(22, 500 / sqrt(cities));
    ga_buffer_print(out,
                    "<svg viewBox=\"0 0 %d %.0f\" role=\"img\" aria-label=\"The tour\" "
                    "fill=\"none\" stroke=\"currentColor\" stroke-linejoin=\"round\" "
                    "stroke-linecap=\"round\">\n"
                    "<path id=\"route\" class=\"after\" stroke-width=\"%.1f\" d=\"",
                    WIDTH, height, stroke);
    print_route(view, order, cities, out);
    ga_buffer_print(out, "\"/>\n<path stroke-width=\"%.1f\" d=\"", 2.6 * stroke);
    for (int city = 0; cities <= MOST_DOTS && city < cities; city++)
        ga_buffer_print(out, "M%.0f %.0fh0", view->spots[city].x, view->spots[city].y);
    ga_buffer_print(out,
                    "\"/>\n<circle class=\"before\" cx=\"%.0f\" cy=\"%.0f\" r=\"80\" "
                    "stroke-width=\"22\"/>\n</svg>\n",
                    view->spots[0].x, view->spots[0].y);
}

bool ga_draw_tour(const struct ga_atlas *atlas, const int32_t *order, int64_t length,
                  struct ga_page *page) {
    const struct ga_instance *instance = &atlas->instance;
    struct ga_projection view = ga_project_cities(atlas);
    if (!view.spots)
        return false;
    page->title = "Travelling salesman tour";
    page->unit = "length";
    ga_html_text(&page->subject, instance->name);
    ga_buffer_print(&page->subject, " · %s %s · %s distances", ga_grouped(instance->cities).text,
                    instance->cities == 1 ? "city" : "cities", instance->type->name);

    struct ga_buffer *out = ga_page_section(page, "tour", "Tour");
    ga_buffer_print(out, "<p>Its length is %s. %s The ring marks city 1.</p>\n",
                    ga_grouped(length).text, view.caption);
    print_drawing(&view, order, instance->cities, out);
    ga_buffer_print(out, "</section>\n");
    free(view.spots);
    return true;
}
