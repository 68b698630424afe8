/* The commands that change nothing. */
#include "lib/engine/population/edit/edit.h"
#include "tools/ga-pop/common.h"

static const char info_help[] =
    "Usage: ga-pop info POPULATION [-o FILE]\n"
    "Shows, as YAML, where a population comes from and each island's best and median score,\n"
    "diversity (how far its genomes differ) and number of distinct genomes.\n"
    "\n" POP_HELP_TEXT_OUTPUT POP_HELP_COMMON
    "Example: ga-pop info out/pop/g000001000-s0000.pop.gz\n";

int pop_info(int argc, char **argv) {
    struct pop_work work = {0};
    const struct cli_option options[] = {POP_OPTIONS(work), {0}};
    const char *file =
        cli_parse(&(struct cli_tool){"ga-pop info", info_help, options, 1, 1}, argc, argv)
            .values[0];
    bool ok = pop_spare(&work, file) && pop_load(&work, file, &work.population);
    if (ok)
        ga_print_info(&work.population, &work.text);
    return pop_finish(&work, ok && pop_write_text(&work));
}

static const char view_help[] =
    "Usage: ga-pop view POPULATION [--top N] [--by-island | --island N] [--csv] [-o FILE]\n"
    "Prints individuals as a table, which 'ga-pop import' reads back.\n"
    "\n"
    "  -n, --top N         only the best N (default: every row, island by island)\n"
    "      --by-island     the best N of each island (N is 1 unless given)\n"
    "      --island N      only this island, from 0\n"
    "      --csv           commas between cells, not tabs\n" POP_HELP_TEXT_OUTPUT POP_HELP_COMMON
    "Example: ga-pop view last.pop.gz --top 5 --by-island --csv -o best.csv\n";

int pop_view(int argc, char **argv) {
    struct pop_work work = {0};
    struct ga_view view = {.island = GA_ANY_ISLAND};
    bool csv = false;
    const struct cli_option options[] = {
        {"top", 'n', .number = &view.top, .least = 1, .most = INT_MAX},
        {"by-island", .flag = &view.by_island},
        {"island", .number = &view.island, .most = GA_MOST_INDIVIDUALS},
        {"csv", .flag = &csv},
        POP_OPTIONS(work),
        {0},
    };
    const char *file =
        cli_parse(&(struct cli_tool){"ga-pop view", view_help, options, 1, 1}, argc, argv)
            .values[0];
    view.separator = csv ? ',' : '\t';
    if (view.by_island && view.top == 0)
        view.top = 1;
    bool ok = pop_spare(&work, file) && pop_load(&work, file, &work.population) &&
              ga_check_island(&work.population, ga_input_name(file), view.island, &work.error);
    if (ok)
        ga_print_view(&work.population, &work.problem, view, &work.text);
    return pop_finish(&work, ok && pop_write_text(&work));
}

static const char check_help[] =
    "Usage: ga-pop check POPULATION... [-o FILE]\n"
    "Reads each file in full, and says whether it was edited. Exits with 0 if a run could go\n"
    "on from every one, and with 1 if not.\n"
    "\n" POP_HELP_TEXT_OUTPUT POP_HELP_COMMON "Example: ga-pop check out/pop/*.pop.gz\n";

static bool check_one(struct pop_work *work, const char *file) {
    if (!work->problem_path)
        ga_problem_free(&work->problem); /* each file may be of another run */
    bool ok = pop_load(work, file, &work->population);
    if (ok)
        ga_buffer_print(&work->text, "%s: usable, %s\n", ga_input_name(file),
                        work->population.header.edited ? "edited" : "not edited");
    else
        cli_say("%s", work->error.message);
    ga_population_free(&work->population);
    return ok;
}

int pop_check(int argc, char **argv) {
    struct pop_work work = {0};
    const struct cli_option options[] = {POP_OPTIONS(work), {0}};
    struct cli_operands files =
        cli_parse(&(struct cli_tool){"ga-pop check", check_help, options, 1, INT_MAX}, argc, argv);
    bool ok = !work.problem_path || pop_read_problem(&work, files.values[0]);
    for (int i = 0; ok && i < files.count; i++)
        ok = pop_spare(&work, files.values[i]);
    int usable = 0;
    for (int i = 0; ok && i < files.count; i++)
        usable += check_one(&work, files.values[i]);
    int status = pop_finish(&work, ok && (usable == 0 || pop_write_text(&work)));
    return usable == files.count ? status : CLI_FAILED;
}

static const char diff_help[] =
    "Usage: ga-pop diff BEFORE AFTER [--top N] [-o FILE]\n"
    "Shows how two populations of one problem differ: in their headers, their best individuals\n"
    "and each island's rows. Prints nothing if they agree; exits with 0 either way.\n"
    "\n"
    "  -n, --top N         list each island's N best removed and added rows (default: "
    "3)\n" POP_HELP_TEXT_OUTPUT POP_HELP_COMMON "Example: ga-pop diff last.pop.gz edited.pop.gz\n";

int pop_diff(int argc, char **argv) {
    struct pop_work work = {0};
    int top = 3;
    const struct cli_option options[] = {
        {"top", 'n', .number = &top, .most = INT_MAX}, POP_OPTIONS(work), {0}};
    char **files =
        cli_parse(&(struct cli_tool){"ga-pop diff", diff_help, options, 2, 2}, argc, argv).values;
    struct ga_population after = {0};
    bool ok = pop_spare(&work, files[0]) && pop_spare(&work, files[1]) &&
              pop_load(&work, files[0], &work.population) && pop_load(&work, files[1], &after);
    if (ok)
        ga_print_diff(&work.population, &after, &work.problem, top, &work.text);
    ga_population_free(&after);
    return pop_finish(&work, ok && pop_write_text(&work));
}
