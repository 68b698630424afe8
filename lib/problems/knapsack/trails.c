#include "lib/problems/knapsack/trails.h"

#include <stdlib.h>

#include "kernels/ops/knapsack.h"

enum { WINDOW = 32 };

bool ga_trails_open(struct ga_trails *trails, int most_stages) {
    size_t windows = (size_t)ga_divide_up(most_stages, WINDOW);
    *trails = (struct ga_trails){.genes = calloc((size_t)most_stages, sizeof *trails->genes),
                                 .window_ends = calloc(windows, sizeof *trails->window_ends)};
    return trails->genes && trails->window_ends;
}

void ga_trails_close(struct ga_trails *trails) {
    free(trails->genes);
    free(trails->window_ends);
    ga_buffer_free(&trails->archive);
}

static uint32_t count_entries(const struct ga_trails *trails) {
    return (uint32_t)(trails->archive.size / sizeof(struct ga_trail));
}

bool ga_trails_are_full(const struct ga_trails *trails) {
    return trails->stages > 0 && trails->stages % WINDOW == 0;
}

bool ga_trails_archive(struct ga_trails *trails, struct ga_trail *trail) {
    if (trail->flips != 0) {
        ga_buffer_add(&trails->archive, trail, sizeof *trail);
        *trail = (struct ga_trail){.earlier = count_entries(trails)};
    }
    return !trails->archive.failed;
}

void ga_trails_begin_stage(struct ga_trails *trails, int gene) {
    if (ga_trails_are_full(trails))
        trails->window_ends[trails->stages / WINDOW - 1] = count_entries(trails);
    trails->genes[trails->stages++] = gene;
}

uint32_t ga_trails_flip(const struct ga_trails *trails) {
    return 1U << (uint32_t)(trails->stages - 1) % WINDOW;
}

void ga_trails_replay(const struct ga_trails *trails, struct ga_trail trail, int stage,
                      uint32_t *row) {
    for (int window = stage / WINDOW;;) {
        for (uint32_t flips = trail.flips; flips; flips &= flips - 1) {
            int gene = trails->genes[window * WINDOW + ga_lowest_bit(flips)];
            ga_set_bit(row, gene, !ga_bit(row, gene));
        }
        if (trail.earlier == 0)
            return;
        while (window > 0 && trail.earlier <= trails->window_ends[window - 1])
            window--;
        memcpy(&trail, trails->archive.data + (trail.earlier - 1) * sizeof trail, sizeof trail);
    }
}
