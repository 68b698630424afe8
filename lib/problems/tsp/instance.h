/* A symmetric travelling salesman instance, as its TSPLIB file gives it. */
#ifndef GA_TSP_INSTANCE_H
#define GA_TSP_INSTANCE_H

#include "kernels/ops/tour/map.h"
#include "lib/io/binary.h"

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
};

void ga_instance_free(struct ga_instance *instance);

/* The name and the display go to the details, since no distance depends on them. */
void ga_instance_encode(const struct ga_instance *instance, struct ga_buffer *payload,
                        struct ga_buffer *details);

/* False if the fields are malformed or memory runs out. */
GA_CHECKED bool ga_instance_decode(struct ga_instance *instance, struct ga_fields *payload);
GA_CHECKED bool ga_instance_decode_details(struct ga_instance *instance, struct ga_fields *details);

#endif
