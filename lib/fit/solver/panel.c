#include "lib/fit/solver/panel.h"

struct ga_panel ga_panel_at(const struct ga_gram *gram, int start) {
    struct ga_panel panel = {start, ga_min(start + GA_DENSE_DEPTH, gram->genes),
                             .rows = gram->panel_rows};
    for (int i = start; i < gram->genes; i++)
        if (gram->first[i] < panel.end)
            panel.rows[panel.count++] = i;
    panel.below = panel.count - (panel.end - start);
    return panel;
}

static const int *rows_below(const struct ga_panel *panel) {
    return panel->rows + (panel->end - panel->start);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the products are written there
void ga_panel_aim(const struct ga_gram *gram, const struct ga_panel *panel, double *values) {
    const int *rows = rows_below(panel);
    for (int a = 0; a < panel->below; a++)
        gram->panel_offsets[a] = ga_gram_offset(gram, rows[a], 0);
    gram->dense->triangle = (struct ga_triangle){values, panel->below, gram->panel_offsets, rows};
}

void ga_panel_column(const struct ga_gram *gram, const struct ga_panel *panel, const double *values,
                     int j, double *column) {
    const int *rows = rows_below(panel);
    for (int a = 0; a < panel->below; a++)
        column[a] = j < gram->first[rows[a]] ? 0 : values[ga_gram_offset(gram, rows[a], j)];
}
