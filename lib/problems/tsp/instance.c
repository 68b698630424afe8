#include "lib/problems/tsp/instance.h"

#include <stdlib.h>

const struct ga_weight_type ga_weight_types[] = {
    {"EXPLICIT", GA_METRIC_EXPLICIT, 0}, {"EUC_2D", GA_METRIC_EUCLIDEAN, 2},
    {"EUC_3D", GA_METRIC_EUCLIDEAN, 3},  {"CEIL_2D", GA_METRIC_CEILING, 2},
    {"MAN_2D", GA_METRIC_MANHATTAN, 2},  {"MAN_3D", GA_METRIC_MANHATTAN, 3},
    {"MAX_2D", GA_METRIC_MAXIMUM, 2},    {"MAX_3D", GA_METRIC_MAXIMUM, 3},
    {"ATT", GA_METRIC_ATT, 2},           {"GEO", GA_METRIC_GEO, 2},
    {NULL, GA_METRIC_EXPLICIT, 0},
};

enum { LAST_TYPE = sizeof ga_weight_types / sizeof *ga_weight_types - 2 };

void ga_instance_free(struct ga_instance *instance) {
    free(instance->matrix);
    free(instance->coordinates);
    free(instance->display);
    *instance = (struct ga_instance){0};
}

static void put_points(struct ga_buffer *out, const struct ga_point *points, int count,
                       int dimensions) {
    for (int i = 0; i < count; i++) {
        ga_put_real(out, points[i].x);
        ga_put_real(out, points[i].y);
        if (dimensions == 3)
            ga_put_real(out, points[i].z);
    }
}

void ga_instance_encode(const struct ga_instance *instance, struct ga_buffer *payload,
                        struct ga_buffer *details) {
    int cities = instance->cities;
    ga_put_count(payload, cities);
    ga_put_count(payload, (int)(instance->type - ga_weight_types));
    if (instance->coordinates)
        put_points(payload, instance->coordinates, cities, instance->type->dimensions);
    for (int row = 0; instance->matrix && row < cities; row++)
        for (int column = 0; column < row; column++)
            ga_put_count(payload, instance->matrix[ga_row(row, cities) + (size_t)column]);

    ga_put_text(details, instance->name);
    ga_put_count(details, instance->display != NULL);
    if (instance->display)
        put_points(details, instance->display, cities, 2);
}

static struct ga_point *get_points(struct ga_fields *in, int count, int dimensions) {
    if (!ga_fields_hold(in, ga_row(count, dimensions), sizeof(double)))
        return NULL;
    struct ga_point *points = calloc((size_t)count, sizeof *points);
    for (int i = 0; points && i < count; i++) {
        points[i].x = ga_get_real(in, -GA_LARGEST_COORDINATE, GA_LARGEST_COORDINATE);
        points[i].y = ga_get_real(in, -GA_LARGEST_COORDINATE, GA_LARGEST_COORDINATE);
        if (dimensions == 3)
            points[i].z = ga_get_real(in, -GA_LARGEST_COORDINATE, GA_LARGEST_COORDINATE);
    }
    return points;
}

static int32_t *get_matrix(struct ga_fields *in, int cities) {
    if (!ga_fields_hold(in, ga_row(cities, cities - 1) / 2, sizeof(int32_t)))
        return NULL;
    int32_t *matrix = calloc(ga_row(cities, cities), sizeof *matrix);
    for (int row = 0; matrix && row < cities; row++)
        for (int column = 0; column < row; column++)
            matrix[ga_row(row, cities) + (size_t)column] =
                matrix[ga_row(column, cities) + (size_t)row] = ga_get_count(in, 0, INT32_MAX);
    return matrix;
}

bool ga_instance_decode(struct ga_instance *instance, struct ga_fields *payload) {
    instance->cities = ga_get_count(payload, 1, GA_MOST_CITIES);
    instance->type = &ga_weight_types[ga_get_count(payload, 0, LAST_TYPE)];
    if (instance->type->metric == GA_METRIC_EXPLICIT)
        instance->matrix = get_matrix(payload, instance->cities);
    else
        instance->coordinates = get_points(payload, instance->cities, instance->type->dimensions);
    return !payload->failed && (instance->matrix || instance->coordinates);
}

bool ga_instance_decode_details(struct ga_instance *instance, struct ga_fields *details) {
    ga_get_text(details, instance->name, sizeof instance->name);
    bool displayed = ga_get_count(details, 0, 1);
    if (displayed)
        instance->display = get_points(details, instance->cities, 2);
    return !details->failed && (!displayed || instance->display);
}
