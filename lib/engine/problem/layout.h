/* Where a row keeps its genome and its state, and the numbers that people see for them. */
#ifndef GA_PROBLEMS_LAYOUT_H
#define GA_PROBLEMS_LAYOUT_H

#include "lib/engine/problem/problem.h"

/* A row's cells are its genes, then its state. A file shows the state first. */
struct ga_layout {
    enum ga_genome_type genome;
    int genes, cells;
    int genome_words, words;
    float gene_limit;
    const struct ga_state_part *state;
};

struct ga_cell_name {
    char text[2 * GA_GENE_NAME_SIZE];
};

/* `state` may be NULL. */
struct ga_layout ga_layout_of(const struct ga_problem *problem, const struct ga_state_part *state);

/* The cell in a file's column, counted from the first after `island` and `score`. */
int ga_cell_in_column(const struct ga_layout *layout, int column);

struct ga_cell_name ga_cell_name(const struct ga_layout *layout, const struct ga_problem *problem,
                                 int cell);

/* The cell of the state that has this name, or -1. */
int ga_find_state_cell(const struct ga_layout *layout, const struct ga_problem *problem,
                       const char *name);

double ga_cell(const struct ga_layout *layout, const uint32_t *row, int cell);
bool ga_cell_is_real(const struct ga_layout *layout, int cell);

/* The value must be one that the cell allows. */
void ga_set_cell(const struct ga_layout *layout, uint32_t *row, int cell, double value);
bool ga_cell_allows(const struct ga_layout *layout, int cell, double value);

/* Appends what the cell allows, as in "a whole number from 1 to 52". */
void ga_describe_cell(const struct ga_layout *layout, int cell, struct ga_error *message);

/* Fails unless genes that are each allowed, or NAN, also go together: a permutation needs every
 * number once. */
GA_CHECKED bool ga_check_genes(const struct ga_problem *problem, const double *genes,
                               struct ga_place place, struct ga_error *error);

#endif
