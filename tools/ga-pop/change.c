/* The commands that change a population by a rule. */
#include "lib/engine/population/edit/edit.h"

#include <stdlib.h>

#include "lib/base/text.h"
#include "tools/ga-pop/common.h"

static const char set_help[] =
    "Usage: ga-pop set POPULATION NAME=VALUE... [--island N] [--rank N] [-i | -o POPULATION]\n"
    "Sets genes of one individual, by default the best, and scores it again. In a\n"
    "permutation, the gene that had the value takes the old one.\n"
    "\n"
    "      --island N      rank within this island, from 0 (default: across all islands)\n"
    "      --rank N        which individual; 1 is the best\n" POP_HELP_POPULATION_OUTPUT
        POP_HELP_COMMON "Example: ga-pop set last.pop.gz N-CX-2C-OH:3=0.25 --island 1 -i\n";

/* Cuts `text` in two. Exits on bad usage. */
static struct ga_assignment parse_assignment(char *text) {
    struct ga_assignment assignment = {text, 0};
    char *equals = strrchr(text, '=');
    if (!equals || equals == text)
        cli_bad_usage("expected NAME=VALUE, not '%s'", text);
    *equals = '\0';
    if (!ga_parse_real(equals + 1, &assignment.value))
        cli_bad_usage("the value of %s is '%s', not a number%s", text, equals + 1,
                      ga_number_advice(equals + 1));
    return assignment;
}

int pop_set(int argc, char **argv) {
    struct pop_work work = {0};
    struct ga_gene_change change = {.island = GA_ANY_ISLAND, .rank = 1};
    const struct cli_option options[] = {
        {"island", .number = &change.island, .most = GA_MOST_INDIVIDUALS},
        {"rank", .number = &change.rank, .least = 1, .most = GA_MOST_INDIVIDUALS},
        POP_IN_PLACE(work),
        POP_OPTIONS(work),
        {0},
    };
    struct cli_operands words =
        cli_parse(&(struct cli_tool){"ga-pop set", set_help, options, 1, INT_MAX}, argc, argv);
    const char *file = words.values[0];
    change.count = words.count - 1;
    if (change.count < 1)
        cli_bad_usage("give a population, then at least one NAME=VALUE");
    pop_choose_output(&work, file);
    struct ga_assignment *assignments = calloc((size_t)change.count, sizeof *assignments);
    for (int i = 0; assignments && i < change.count; i++)
        assignments[i] = parse_assignment(words.values[i + 1]);
    change.assignments = assignments;
    bool ok = (assignments || GA_NO_MEMORY(&work.error)) &&
              pop_load(&work, file, &work.population) &&
              ga_population_set(&work.population, ga_input_name(file), &work.problem, change,
                                &work.notes, &work.error) &&
              pop_write_population(&work);
    free(assignments);
    return pop_finish(&work, ok);
}

static const char merge_help[] =
    "Usage: ga-pop merge POPULATION OTHER... [-i | -o POPULATION]\n"
    "Keeps the best of several populations of one problem, in the shape and under the header of\n"
    "the first. They may be of any shard, generation and size. Island i competes for island i,\n"
    "wrapping round; a genome that an island already has is not added again.\n"
    "\n" POP_HELP_POPULATION_OUTPUT POP_HELP_COMMON
    "Example: ga-pop merge last.pop.gz other-run/pop/*.pop.gz -o merged.pop.gz\n";

int pop_merge(int argc, char **argv) {
    struct pop_work work = {0};
    const struct cli_option options[] = {POP_IN_PLACE(work), POP_OPTIONS(work), {0}};
    struct cli_operands files =
        cli_parse(&(struct cli_tool){"ga-pop merge", merge_help, options, 2, INT_MAX}, argc, argv);
    pop_choose_output(&work, files.values[0]);
    bool ok = pop_load(&work, files.values[0], &work.population);
    for (int i = 1; ok && i < files.count; i++) {
        struct ga_population other = {0};
        /* With -i, a wildcard may well name the first file again. */
        ok = (work.in_place || pop_spare(&work, files.values[i])) &&
             pop_load(&work, files.values[i], &other) &&
             ga_population_merge(&work.population, &other, &work.error);
        ga_population_free(&other);
    }
    return pop_finish(&work, ok && pop_write_population(&work));
}
