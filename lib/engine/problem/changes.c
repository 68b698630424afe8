#include "lib/engine/problem/problem.h"

#define SAY(message, ...) (ga_error_add(message, __VA_ARGS__), true)

static bool describe_genes(const struct ga_problem *before, const struct ga_problem *now,
                           struct ga_error *message) {
    if (now->kind != before->kind)
        return SAY(message, "'problem' is %s, not %s", ga_problem_names[ga_problem_number(now)],
                   ga_problem_names[ga_problem_number(before)]);
    if (now->declared_genes != before->declared_genes)
        return SAY(message, "the data has %d genes, not %d", now->declared_genes,
                   before->declared_genes);
    for (int g = 0; g < now->declared_genes; g++) {
        const struct ga_declared_gene *was = &before->declared[g];
        const struct ga_declared_gene *is = &now->declared[g];
        if (strcmp(is->name.text, was->name.text) != 0)
            return SAY(message, "gene %d is %s, not %s", g + 1, is->name.text, was->name.text);
        if (is->slot != was->slot || (is->slot == GA_FIXED && is->value != was->value))
            return SAY(message, "'fixed' changed for %s", is->name.text);
    }
    return false;
}

static bool describe_goal(const struct ga_goal *before, const struct ga_goal *now,
                          struct ga_error *message) {
    if (now->auto_restraint != before->auto_restraint ||
        (!now->auto_restraint && now->restraint != before->restraint))
        return SAY(message, "'restraint' changed");
    if (now->max_amplitude != before->max_amplitude)
        return SAY(message, "'max_amplitude' changed");
    return now->max_terms != before->max_terms && SAY(message, "'max_terms' changed");
}

static bool describe_datasets(const struct ga_linear_fit *before, const struct ga_linear_fit *now,
                              struct ga_error *message) {
    if (now->set_count != before->set_count)
        return SAY(message, "the data has %d datasets, not %d", now->set_count, before->set_count);
    for (int i = 0; i < now->set_count; i++) {
        const struct ga_linear_set *was = &before->sets[i];
        const struct ga_linear_set *is = &now->sets[i];
        size_t bytes = (size_t)is->rows * sizeof(double);
        if (is->rows != was->rows)
            return SAY(message, "dataset %d has %d rows, not %d", i + 1, is->rows, was->rows);
        if (is->columns != was->columns || memcmp(is->targets, was->targets, bytes) != 0 ||
            memcmp(is->cells, was->cells, bytes * (size_t)is->columns) != 0)
            return SAY(message, "the values in dataset %d changed", i + 1);
        for (int row = 0; row < is->rows; row++)
            if (ga_row_weight(is->row_weights, row) != ga_row_weight(was->row_weights, row))
                return SAY(message, "the weights of dataset %d's conformers changed", i + 1);
    }
    return false;
}

void ga_describe_change(const struct ga_problem *before, const struct ga_problem *now,
                        struct ga_error *message) {
    if (describe_genes(before, now, message) || describe_goal(&before->goal, &now->goal, message) ||
        describe_datasets(&before->fit, &now->fit, message))
        return;
    size_t bytes = ga_row(now->start_rows, now->genes) * sizeof *now->start;
    bool same_start = now->start_rows == before->start_rows &&
                      (bytes == 0 || memcmp(now->start, before->start, bytes) == 0);
    const char *data =
        now->fit.set_count > 0 ? "a weight, name or value in the data or its base" : "the data";
    ga_error_add(message, "%s changed", same_start ? data : "'start' or its file");
}
