#include "lib/problems/tsp/atlas.h"

#include <stdlib.h>

#include "lib/base/maths.h"
#include "lib/problems/tsp/neighbours.h"

double ga_geo_degrees(double coordinate) {
    double whole = trunc(coordinate);
    return whole + 5 * (coordinate - whole) / 3;
}

/* TSPLIB's cosine formula is the dot product of these. Its published lengths rest on a short pi. */
static struct ga_point on_globe(struct ga_point city) {
    const double shortfall = 3.141592 / GA_PI;
    double latitude = shortfall * ga_geo_degrees(city.x);
    double longitude = shortfall * ga_geo_degrees(city.y);
    double radius = ga_cos_degrees(latitude);
    return (struct ga_point){radius * ga_cos_degrees(longitude), radius * ga_sin_degrees(longitude),
                             ga_sin_degrees(latitude)};
}

static bool build_globe(struct ga_atlas *atlas) {
    const struct ga_instance *instance = &atlas->instance;
    atlas->globe = calloc((size_t)instance->cities, sizeof *atlas->globe);
    atlas->arc_cosines = calloc(GA_ARC_COSINES, sizeof *atlas->arc_cosines);
    if (!atlas->globe || !atlas->arc_cosines)
        return false;
    for (int city = 0; city < instance->cities; city++)
        atlas->globe[city] = on_globe(instance->coordinates[city]);
    for (int arc = 0; arc < GA_ARC_COSINES; arc++)
        atlas->arc_cosines[arc] = ga_cos_degrees(arc / GA_EARTH_RADIUS * GA_DEGREES_PER_RADIAN);
    return true;
}

bool ga_atlas_build(struct ga_atlas *atlas) {
    const struct ga_instance *instance = &atlas->instance;
    if (instance->type->metric == GA_METRIC_GEO && !build_globe(atlas))
        return false;
    atlas->map = (struct ga_map){.cities = instance->cities,
                                 .metric = (int)instance->type->metric,
                                 .matrix = instance->matrix,
                                 .points = atlas->globe ? atlas->globe : instance->coordinates,
                                 .arc_cosines = atlas->arc_cosines};
    atlas->map.neighbours = atlas->neighbours = ga_find_neighbours(&atlas->map);
    return atlas->neighbours != NULL;
}

void ga_atlas_free(struct ga_atlas *atlas) {
    ga_instance_free(&atlas->instance);
    free(atlas->globe);
    free(atlas->arc_cosines);
    free(atlas->neighbours);
    *atlas = (struct ga_atlas){0};
}
