#include "lib/engine/job/job.h"
#include "lib/engine/population/edit/edit.h"
#include "tools/ga-pop/common.h"

static const char help[] =
    "Usage: ga-pop import SOURCE [POPULATION] [--whole-islands] [--job JOB] [-i | -o POPULATION]\n"
    "Puts the genomes of SOURCE in place of a population's worst. SOURCE is a result such as a\n"
    "frcmod, a population of any problem, a spreadsheet's table or a legacy restart file. Genes\n"
    "are matched by name; one that SOURCE lacks keeps the value of the row replaced.\n"
    "With no POPULATION, makes a new one at generation 0, for 'ga-evolve --from'.\n"
    "\n"
    "      --format F      auto (the default), result, table, gena or ragtag\n"
    "      --island N      put every row here (default: its own island, or each in turn)\n"
    "      --whole-islands an island that receives rows keeps none of its own\n"
    "      --job FILE      the settings of a new population (default: the default job)\n"
    "      --shard N       the shard of a new population (default: 0)\n" POP_HELP_POPULATION_OUTPUT
        POP_HELP_COMMON "Example: ga-pop import old.frcmod out/pop/g000001000-s0000.pop.gz -i\n";

/* In the order of enum ga_import_format. */
static const char *const format_names[] = {"auto", "result", "table", "gena", "ragtag", NULL};

static bool begin_afresh(struct pop_work *work, const char *source, const char *job_path,
                         int shard) {
    struct ga_settings settings;
    if ((job_path && !pop_spare(work, job_path)) || !pop_read_problem(work, source) ||
        !ga_job_settings_for(&settings, job_path, &work->problem, &work->error))
        return false;
    if (!work->problem_path)
        cli_say("the new population is for %s; --problem names another", work->found_problem);
    return ga_population_create(&work->population, &work->problem, &settings, shard, &work->error);
}

int pop_import(int argc, char **argv) {
    struct pop_work work = {0};
    struct ga_adoption how = {.island = GA_ANY_ISLAND};
    const char *job = NULL;
    int format = GA_IMPORT_AUTO;
    int shard = -1;
    const struct cli_option options[] = {
        {"format", .number = &format, .choices = format_names},
        {"island", .number = &how.island, .most = GA_MOST_INDIVIDUALS},
        {"whole-islands", .flag = &how.whole_islands},
        {"job", .text = &job},
        {"shard", .number = &shard, .most = GA_MOST_SHARDS - 1},
        POP_IN_PLACE(work),
        POP_OPTIONS(work),
        {0},
    };
    struct cli_operands files =
        cli_parse(&(struct cli_tool){"ga-pop import", help, options, 1, 2}, argc, argv);
    const char *source = files.values[0];
    const char *base = files.count == 2 ? files.values[1] : NULL;
    if (base && (job || shard >= 0))
        cli_bad_usage("--job and --shard describe a new population; %s has its own", base);
    if (!base && work.in_place)
        cli_bad_usage("--in-place needs a population after SOURCE");
    pop_choose_output(&work, base ? base : source);

    struct ga_imported imported = {0};
    bool ok =
        pop_spare(&work, source) &&
        (base ? pop_load(&work, base, &work.population)
              : begin_afresh(&work, source, job, ga_max(shard, 0))) &&
        ga_import_with_state(&imported, source, (enum ga_import_format)format, &work.problem,
                             work.population.layout.state, &work.notes, &work.error) &&
        ga_population_adopt(&work.population, base ? ga_input_name(base) : "the new population",
                            &work.problem, &imported, how, &work.notes, &work.error) &&
        pop_write_population(&work);
    ga_imported_free(&imported);
    return pop_finish(&work, ok);
}
