#include "lib/fit/statistics/statistics.h"

#include <stdlib.h>

#include "lib/fit/solver/solver.h"

enum { NO_GROUP = -1, USUAL_GROUPS = 8, MOST_GROUPS = 16 };

/* Each task is a whole fit without one fold of rows, or without one group of sets. */
struct trial {
    const struct ga_linear_fit *fit;
    bool auto_restraint;
    double effort;
    struct ga_folds folds;
    double *errors; /* by row */
    int *group_of_set;
    int groups;
    struct ga_set_errors *sets;
    bool *done; /* by task */
};

double ga_held_out_total(const struct ga_validation *validation) {
    double total = validation->set_count > 0 ? 0 : NAN;
    for (int i = 0; i < validation->set_count; i++)
        total += validation->sets[i].held_out;
    return total;
}

static void count_users(const struct ga_linear_set *set, int change, int *users) {
    for (int column = 0; set->weight > 0 && column < set->columns; column++)
        users[set->column_genes[column]] += change;
}

static bool is_covered(const struct ga_linear_set *set, const int *users) {
    for (int column = 0; column < set->columns; column++)
        if (users[set->column_genes[column]] < 2)
            return false;
    return set->weight > 0;
}

/* A set can be left out if others use all its genes. To save time when such sets are many, several
 * go out together, so long as that stays true. */
static bool group_sets(struct trial *trial) {
    const struct ga_linear_fit *fit = trial->fit;
    int *users = calloc((size_t)fit->genes, sizeof *users);
    if (!users)
        return false;
    int eligible = 0;
    for (int i = 0; i < fit->set_count; i++) {
        trial->group_of_set[i] = NO_GROUP;
        count_users(&fit->sets[i], 1, users);
    }
    for (int i = 0; i < fit->set_count; i++)
        eligible += is_covered(&fit->sets[i], users);
    for (int left = eligible; left > 0 && trial->groups < MOST_GROUPS; trial->groups++) {
        int room = ga_divide_up(eligible, USUAL_GROUPS);
        for (int i = 0; room > 0 && i < fit->set_count; i++) {
            if (trial->group_of_set[i] == NO_GROUP && is_covered(&fit->sets[i], users)) {
                trial->group_of_set[i] = trial->groups;
                count_users(&fit->sets[i], -1, users);
                room--;
                left--;
            }
        }
        for (int i = 0; i < fit->set_count; i++)
            if (trial->group_of_set[i] == trial->groups)
                count_users(&fit->sets[i], 1, users);
    }
    free(users);
    return true;
}

/* Everything is chosen afresh, so that nothing of the held-out data reaches the genes. */
static bool fit_part(const struct trial *trial, struct ga_linear_fit *fit, double *genes) {
    if (trial->auto_restraint)
        fit->restraint = ga_choose_restraint(fit, NULL);
    memcpy(genes, fit->centre, (size_t)fit->genes * sizeof *genes);
    struct ga_newton newton = {0};
    struct ga_minimum minimum;
    bool ok = !isnan(fit->restraint) && ga_newton_open(&newton, fit, 1) &&
              ga_minimise_sparsely(&newton, (struct ga_accuracy){.gap = 1e-5, .cutoff = INFINITY},
                                   trial->effort, genes, &minimum);
    ga_newton_close(&newton);
    return ok;
}

static bool score_group(const struct trial *trial, int group, const double *genes) {
    for (int i = 0; i < trial->fit->set_count; i++) {
        if (trial->group_of_set[i] != group)
            continue;
        trial->sets[i].left_out = ga_linear_set_score(&trial->fit->sets[i], genes);
        if (isnan(trial->sets[i].left_out))
            return false;
    }
    return true;
}

static void run_task(void *context, int task, int thread) {
    (void)thread;
    struct trial *trial = context;
    int group = task - trial->folds.count;
    double *genes = calloc((size_t)trial->fit->genes, sizeof *genes);
    struct ga_part part;
    trial->done[task] =
        (group < 0 ? ga_part_without_fold(&part, &trial->folds, task)
                   : ga_part_without_sets(&part, trial->fit, trial->group_of_set, group)) &&
        genes && fit_part(trial, &part.fit, genes) &&
        (group < 0 ? ga_folds_predict(&trial->folds, task, genes, trial->errors)
                   : score_group(trial, group, genes));
    ga_part_free(&part);
    free(genes);
}

static bool run_tasks(struct trial *trial, struct ga_pool *pool) {
    const struct ga_linear_fit *fit = trial->fit;
    for (int i = 0; i < fit->set_count; i++)
        trial->sets[i].left_out = NAN;
    int tasks = trial->folds.count + trial->groups;
    trial->effort /= tasks;
    ga_pool_run(pool, run_task, trial, tasks);
    bool ok = true;
    for (int task = 0; task < tasks; task++)
        ok = ok && trial->done[task];
    const double *errors = trial->errors;
    for (int i = 0; ok && i < fit->set_count; i++) {
        const struct ga_linear_set *set = &fit->sets[i];
        trial->sets[i].held_out =
            set->weight * ga_mean_pair_error(errors, set->row_weights, set->rows);
        ok = !isnan(trial->sets[i].held_out);
        errors += set->rows;
    }
    return ok;
}

bool ga_validate(struct ga_validation *validation, const struct ga_linear_fit *fit,
                 bool auto_restraint, double effort, struct ga_pool *pool) {
    size_t sets = (size_t)fit->set_count;
    *validation = (struct ga_validation){fit->set_count, calloc(sets, sizeof *validation->sets)};
    struct trial trial = {.fit = fit,
                          .auto_restraint = auto_restraint,
                          .effort = effort,
                          .group_of_set = calloc(sets, sizeof(int)),
                          .sets = validation->sets};
    bool ok = ga_folds_deal(&trial.folds, fit);
    trial.errors = calloc(trial.folds.rows, sizeof *trial.errors);
    trial.done = calloc((size_t)trial.folds.count + MOST_GROUPS, sizeof *trial.done);
    ok = ok && trial.sets && trial.group_of_set && trial.errors && trial.done &&
         group_sets(&trial) && run_tasks(&trial, pool);
    free(trial.folds.fold_of);
    free(trial.errors);
    free(trial.group_of_set);
    free(trial.done);
    return ok;
}
