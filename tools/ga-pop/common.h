/* What ga-pop's commands share: the problem, and reading and writing populations. */
#ifndef GA_TOOLS_POP_COMMON_H
#define GA_TOOLS_POP_COMMON_H

#include "lib/engine/population/population.h"
#include "lib/engine/problem/problem.h"
#include "lib/io/input.h"
#include "tools/cli.h"

#define POP_HELP_COMMON                                                                            \
    "      --problem FILE  default: problem.bin beside the file, or one folder up\n"               \
    "  -h, --help, --version\n"                                                                    \
    "\n"                                                                                           \
    "- is standard input or output.\n"                                                             \
    "\n"
#define POP_HELP_TEXT_OUTPUT "  -o, --output FILE   the text to write (default: standard output)\n"
#define POP_HELP_POPULATION_OUTPUT                                                                 \
    "  -o, --output FILE   the population to write (default: standard output)\n"                   \
    "  -i, --in-place      replace POPULATION instead\n"

/* Starts as {0}. */
struct pop_work {
    const char *problem_path, *output; /* NULL unless given */
    bool in_place;
    char found_problem[PATH_MAX];
    struct ga_problem problem;
    struct ga_population population;
    struct ga_buffer text, notes;
    struct ga_error error;
};

#define POP_OPTIONS(work)                                                                          \
    {"problem", .text = &(work).problem_path}, {                                                   \
        "output", 'o', .text = &(work).output                                                      \
    }
#define POP_IN_PLACE(work)                                                                         \
    { "in-place", 'i', .flag = &(work).in_place }

int pop_info(int argc, char **argv);
int pop_view(int argc, char **argv);
int pop_check(int argc, char **argv);
int pop_diff(int argc, char **argv);
int pop_set(int argc, char **argv);
int pop_merge(int argc, char **argv);
int pop_import(int argc, char **argv);
int pop_edit(int argc, char **argv);

/* Settles where a changed copy of `file` goes. Exits on bad usage. */
void pop_choose_output(struct pop_work *work, const char *file);

/* Fails if the output would replace `input`. */
GA_CHECKED bool pop_spare(struct pop_work *work, const char *input);

/* Reads --problem, or else the problem.bin that goes with `file`. */
GA_CHECKED bool pop_read_problem(struct pop_work *work, const char *file);

/* Reads and refreshes, after reading the problem if that is still to do. */
GA_CHECKED bool pop_load(struct pop_work *work, const char *file, struct ga_population *population);

GA_CHECKED bool pop_write_text(struct pop_work *work);
GA_CHECKED bool pop_write_population(struct pop_work *work);

/* Shows the notes and any failure, frees the work, and gives the exit status. */
int pop_finish(struct pop_work *work, bool ok);

#endif
