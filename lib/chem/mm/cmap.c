#include "lib/chem/mm/cmap.h"

#include <math.h>

/* The grid wraps round in both directions. */
static struct ga_cmap_node *node_at(const struct ga_cmap_grid *grid, int phi, int psi) {
    int size = grid->resolution;
    return &grid->nodes[(phi % size + size) % size * size + (psi % size + size) % size];
}

/* A periodic spline's slopes solve s[i-1] + 4 s[i] + s[i+1] = 3 (y[i+1] - y[i-1]). So s[i] is the
 * sum over k of -3 r^k (y[i+k] - y[i-k]), with r = sqrt(3) - 2. */
enum { SPLINE_REACH = 28 }; /* r^28 is 1e-16 */

static double next_weight(double weight) {
    return weight * (sqrt(3) - 2);
}

void ga_cmap_find_slopes(struct ga_cmap_grid *grid) {
    int size = grid->resolution;
    for (int i = 0; i < size * size; i++) {
        int phi = i / size, psi = i % size;
        double weight = -3;
        for (int k = 1; k <= SPLINE_REACH; k++) {
            weight = next_weight(weight);
            grid->nodes[i].by_phi +=
                weight * (node_at(grid, phi + k, psi)->value - node_at(grid, phi - k, psi)->value);
            grid->nodes[i].by_psi +=
                weight * (node_at(grid, phi, psi + k)->value - node_at(grid, phi, psi - k)->value);
        }
    }
    for (int i = 0; i < size * size; i++) {
        int phi = i / size, psi = i % size;
        double weight = -3;
        for (int k = 1; k <= SPLINE_REACH; k++) {
            weight = next_weight(weight);
            grid->nodes[i].by_both += weight * (node_at(grid, phi + k, psi)->by_psi -
                                                node_at(grid, phi - k, psi)->by_psi);
        }
    }
}

/* The cubic with these values and slopes at 0 and at 1. */
static double hermite(double t, double start, double start_slope, double end, double end_slope) {
    double rise = end - start;
    double bend = (1 - t) * (start_slope - rise) - t * (end_slope - rise);
    return start + t * (rise + (1 - t) * bend);
}

double ga_cmap_value(const struct ga_cmap_grid *grid, double phi, double psi) {
    double x = (phi + 180) / 360 * grid->resolution;
    double y = (psi + 180) / 360 * grid->resolution;
    int row = (int)x;
    int column = (int)y;
    double values[2];
    double slopes[2];
    for (int i = 0; i < 2; i++) {
        const struct ga_cmap_node *a = node_at(grid, row + i, column);
        const struct ga_cmap_node *b = node_at(grid, row + i, column + 1);
        values[i] = hermite(y - column, a->value, a->by_psi, b->value, b->by_psi);
        slopes[i] = hermite(y - column, a->by_phi, a->by_both, b->by_phi, b->by_both);
    }
    return hermite(x - row, values[0], slopes[0], values[1], slopes[1]);
}
