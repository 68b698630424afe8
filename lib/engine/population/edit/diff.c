#include "lib/engine/population/edit/edit.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/engine/job/job.h"
#include "lib/engine/population/population.h"

/* One population's share of an island. It has no rows if the population lacks that island. */
struct side {
    const struct ga_population *population;
    int first_row, size;
    struct ga_ranked_row *members;
    bool *matched; /* by rank */
};

static void diff_count(const char *name, int64_t before, int64_t after, struct ga_buffer *out) {
    if (before != after)
        ga_buffer_print(out, "%s: %" PRId64 " -> %" PRId64 "\n", name, before, after);
}

static void print_setting(const struct ga_key *key, const struct ga_settings *settings,
                          struct ga_buffer *out) {
    if (ga_key_is_set(key, settings))
        ga_key_print(key, settings, out);
    else
        ga_buffer_print(out, "unset");
}

static void diff_headers(const struct ga_header *before, const struct ga_header *after,
                         struct ga_buffer *out) {
    for (const struct ga_key *key = ga_keys; key->name; key++) {
        if (key->scope != GA_SEARCH_SETTINGS)
            continue;
        struct ga_buffer was = {0};
        struct ga_buffer is = {0};
        print_setting(key, &before->settings, &was);
        print_setting(key, &after->settings, &is);
        if (!was.data || !is.data)
            out->failed = true;
        else if (strcmp(was.data, is.data) != 0)
            ga_buffer_print(out, "%s%s%s: %s -> %s\n", key->section, ga_key_dot(key), key->name,
                            was.data, is.data);
        ga_buffer_free(&was);
        ga_buffer_free(&is);
    }
    diff_count("shard", before->shard, after->shard, out);
    diff_count("generation", before->generation, after->generation, out);
    diff_count("evaluations", before->evaluations, after->evaluations, out);
    if (before->edited != after->edited)
        ga_buffer_print(out, "edited: %s\n", after->edited ? "false -> true" : "true -> false");
}

static void diff_best(const struct ga_population *before, const struct ga_population *after,
                      const struct ga_problem *problem, struct ga_buffer *out) {
    int was = ga_population_best(before);
    int is = ga_population_best(after);
    if (before->scores[was] != after->scores[is])
        ga_buffer_print(out, "best score: %.15g -> %.15g\n", ga_shown_score(before, was),
                        ga_shown_score(after, is));
    for (int g = 0; g < problem->genes; g++) {
        double from = ga_cell(&before->layout, ga_population_row(before, was), g);
        double to = ga_cell(&after->layout, ga_population_row(after, is), g);
        if (from != to)
            ga_buffer_print(out, "best %s: %.9g -> %.9g\n", problem->gene_names[g].text, from, to);
    }
}

/* False if out of memory. */
static bool open_side(struct side *side, const struct ga_population *population, int island) {
    const struct ga_settings *settings = &population->header.settings;
    if (island >= settings->islands)
        return true;
    *side = (struct side){population, island * settings->population, settings->population,
                          ga_members_by_genes(population, island),
                          calloc((size_t)settings->population, sizeof(bool))};
    return side->members && side->matched;
}

static int match(struct side *a, struct side *b) {
    int pairs = 0;
    for (int i = 0, j = 0; i < a->size && j < b->size;) {
        int order = ga_compare_genes(&a->members[i], &b->members[j]);
        if (order == 0) {
            a->matched[a->members[i].rank] = true;
            b->matched[b->members[j].rank] = true;
            pairs++;
        }
        i += order <= 0;
        j += order >= 0;
    }
    return pairs;
}

static void print_unmatched(const struct side *side, char sign, int top, struct ga_buffer *out) {
    for (int rank = 0, shown = 0; rank < side->size && shown < top; rank++) {
        if (side->matched[rank])
            continue;
        ga_buffer_print(out, "%c ", sign);
        ga_print_row(side->population, side->first_row + rank, '\t', out);
        shown++;
    }
}

static void diff_island(const struct ga_population *before, const struct ga_population *after,
                        int island, int top, struct ga_buffer *out) {
    struct side was = {0};
    struct side is = {0};
    if (open_side(&was, before, island) && open_side(&is, after, island)) {
        int kept = match(&was, &is);
        if (kept < was.size || kept < is.size)
            ga_buffer_print(out, "island %d: %d removed, %d added, %d kept\n", island,
                            was.size - kept, is.size - kept, kept);
        print_unmatched(&was, '-', top, out);
        print_unmatched(&is, '+', top, out);
    } else {
        out->failed = true;
    }
    free(was.members);
    free(was.matched);
    free(is.members);
    free(is.matched);
}

void ga_print_diff(const struct ga_population *before, const struct ga_population *after,
                   const struct ga_problem *problem, int top, struct ga_buffer *out) {
    diff_headers(&before->header, &after->header, out);
    diff_best(before, after, problem, out);
    int islands = ga_max(before->header.settings.islands, after->header.settings.islands);
    for (int island = 0; island < islands; island++)
        diff_island(before, after, island, top, out);
}
