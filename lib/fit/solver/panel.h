/* A matrix is factored and inverted a panel of columns at a time. What concerns only the rows below
 * the panel is then a dense product. Rows and columns are positions. */
#ifndef GA_SOLVE_PANEL_H
#define GA_SOLVE_PANEL_H

#include "lib/fit/solver/solver.h"

struct ga_panel {
    int start, end; /* its columns */
    int below;      /* the later rows that reach into it */
    int count;      /* those and its own */
    int *rows;      /* ascending, so its own come first; in the gram's room for one panel */
};

/* The panel that starts at this column. */
struct ga_panel ga_panel_at(const struct ga_gram *gram, int start);

/* The first of row i's columns that lies in the panel. */
GA_OP int ga_panel_first(const struct ga_gram *gram, const struct ga_panel *panel, int i) {
    return ga_max(gram->first[i], panel->start);
}

/* Aims gram->dense at the part of `values` where the rows below the panel meet each other. */
void ga_panel_aim(const struct ga_gram *gram, const struct ga_panel *panel, double *values);

/* Copies column j of `values`, for the rows below the panel. */
void ga_panel_column(const struct ga_gram *gram, const struct ga_panel *panel, const double *values,
                     int j, double *column);

#endif
