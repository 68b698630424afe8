/* What the travelling salesman's files share. */
#ifndef GA_PROBLEMS_TSP_INTERNAL_H
#define GA_PROBLEMS_TSP_INTERNAL_H

#include "kernels/ops/tour/map.h"
#include "lib/io/binary.h"
#include "lib/io/html/html.h"
#include "lib/io/input.h"

/* --- instance.c: an instance, and the map of it that the back ends read. */

enum {
    GA_MOST_CITIES = 1 << 16,
    GA_MOST_MATRIX_CITIES = 1 << 14,
    GA_INSTANCE_NAME_SIZE = 64,
};

/* It keeps every distance below 2^31. */
#define GA_LARGEST_COORDINATE 3e8

struct ga_weight_type {
    const char *name;
    enum ga_metric metric;
    int dimensions;
};

/* problem.bin holds an index into these. A NULL name ends them. */
extern const struct ga_weight_type ga_weight_types[];

/* Starts as {0}. */
struct ga_instance {
    char name[GA_INSTANCE_NAME_SIZE]; /* one word */
    int cities;
    const struct ga_weight_type *type;
    int32_t *matrix;              /* cities x cities, if the type is explicit */
    struct ga_point *coordinates; /* otherwise */
    struct ga_point *display;     /* where to draw the cities, or NULL */

    /* From ga_instance_build_map. `map` points into the rest. */
    struct ga_map map;
    struct ga_point *globe; /* GEO only, like the next */
    double *arc_cosines;
    struct ga_neighbour *neighbours;
};

void ga_instance_free(struct ga_instance *instance);

/* The name and the display go to the details, since no distance depends on them. */
void ga_instance_encode(const struct ga_instance *instance, struct ga_buffer *payload,
                        struct ga_buffer *details);

/* False if the fields are malformed or memory runs out. */
GA_CHECKED bool ga_instance_decode(struct ga_instance *instance, struct ga_fields *payload);
GA_CHECKED bool ga_instance_decode_details(struct ga_instance *instance, struct ga_fields *details);

/* False if out of memory. */
GA_CHECKED bool ga_instance_build_map(struct ga_instance *instance);

/* GEO writes degrees and minutes as DDD.MM. */
double ga_geo_degrees(double coordinate);

/* --- tsplib.c: `KEYWORD : value` lines, sections of numbers, and .tour files. */

/* Starts as {input}. */
struct ga_tsplib {
    struct ga_input *input;
    char *rest; /* what is unread of the current line */
};

/* Sets `rest` to the next text, on this line or a later one; NULL at the end of the file. */
GA_CHECKED bool ga_tsplib_skip_blanks(struct ga_tsplib *file, struct ga_error *error);

/* After that: whether a section goes on, rather than a keyword or the end of the file. */
bool ga_tsplib_at_data(const struct ga_tsplib *file);

/* Takes the next keyword, in capitals, and leaves its value in `rest`. NULL at EOF, which must be
 * the last text if it is there at all. */
GA_CHECKED bool ga_tsplib_next_keyword(struct ga_tsplib *file, char **keyword,
                                       struct ga_error *error);

/* Takes the rest of the line, and returns its first word in capitals; "" if there is none. */
const char *ga_tsplib_take_choice(struct ga_tsplib *file);

GA_CHECKED bool ga_tsplib_take_dimension(struct ga_tsplib *file, int *cities,
                                         struct ga_error *error);

/* Takes a city's number, and marks it in `seen`, where it must be new. `city` counts from 0. */
GA_CHECKED bool ga_tsplib_take_city(struct ga_tsplib *file, int cities, bool *seen, int *city,
                                    struct ga_error *error);

bool ga_is_tour_file(const char *text);

/* Reads a file's one tour, which must visit each city once. `stops` counts cities from 1. */
GA_CHECKED bool ga_tour_read(struct ga_input *input, int cities, double *stops,
                             struct ga_error *error);

/* `order` counts cities from 0. */
void ga_tour_print(const struct ga_instance *instance, const int32_t *order, int64_t length,
                   struct ga_buffer *out);

/* --- instance_file.c and drawing.c */

/* Free the instance even if this fails. */
GA_CHECKED bool ga_instance_read(struct ga_instance *instance, const char *path,
                                 struct ga_error *error);

/* `order` counts cities from 0. False if out of memory. */
GA_CHECKED bool ga_draw_tour(const struct ga_instance *instance, const int32_t *order,
                             int64_t length, struct ga_page *page);

#endif
