/* A population as text for people. Running out of memory sets out->failed. */
#ifndef GA_INSPECT_DESCRIBE_H
#define GA_INSPECT_DESCRIBE_H

#include "lib/engine/population/edit/rows.h"
#include "lib/engine/problem/problem.h"

/* YAML: where the population comes from, and each island's scores and diversity. */
void ga_print_info(const struct ga_population *population, struct ga_buffer *out);

struct ga_view {
    int top;        /* 0 for every row, in the file's order */
    int island;     /* or GA_ANY_ISLAND */
    bool by_island; /* `top` counts within each island */
    char separator;
};

/* A table that ga_import reads back. */
void ga_print_view(const struct ga_population *population, const struct ga_problem *problem,
                   struct ga_view view, struct ga_buffer *out);

#endif
