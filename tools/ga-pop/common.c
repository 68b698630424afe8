#include "tools/ga-pop/common.h"

#include <errno.h>
#include <unistd.h>

#include "lib/engine/population/population.h"
#include "lib/engine/run/run.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"

void pop_choose_output(struct pop_work *work, const char *file) {
    if (work->in_place && work->output)
        cli_bad_usage("give --in-place or -o, not both");
    if (work->in_place && strcmp(file, "-") == 0)
        cli_bad_usage("standard input cannot be changed in place; name the output with -o");
    if (!work->output)
        work->output = work->in_place ? file : "-";
    cli_refuse_terminal(work->output);
}

bool pop_spare(struct pop_work *work, const char *input) {
    return !work->output || ga_check_not_overwriting(work->output, input, &work->error);
}

static bool find_problem(struct pop_work *work, const char *file) {
    if (strcmp(file, "-") != 0 && access(file, R_OK) != 0)
        return GA_FAIL_IN(&work->error, file, "cannot open: %s", strerror(errno));
    static const char *const places[] = {GA_PROBLEM_FILE, "../" GA_PROBLEM_FILE};
    for (int i = 0; i < 2; i++) {
        if (!ga_path_beside(work->found_problem, file, places[i], &work->error))
            return false;
        if (ga_is_regular_file(work->found_problem))
            return true;
    }
    return GA_FAIL_IN(&work->error, ga_input_name(file),
                      "found no problem.bin beside it or one folder up; name it with --problem");
}

bool pop_read_problem(struct pop_work *work, const char *file) {
    if (!work->problem_path && !find_problem(work, file))
        return false;
    const char *path = work->problem_path ? work->problem_path : work->found_problem;
    return pop_spare(work, path) && ga_problem_read(&work->problem, path, &work->error);
}

bool pop_load(struct pop_work *work, const char *file, struct ga_population *population) {
    return (work->problem.kind || pop_read_problem(work, file)) &&
           ga_population_read(population, file, &work->problem, &work->error) &&
           ga_population_refresh(population, ga_input_name(file), &work->problem, &work->notes,
                                 &work->error);
}

bool pop_write_text(struct pop_work *work) {
    return ga_write_file(work->output ? work->output : "-", &work->text, &work->error);
}

bool pop_write_population(struct pop_work *work) {
    return ga_population_write(&work->population, &work->problem, work->output, 0, &work->error);
}

int pop_finish(struct pop_work *work, bool ok) {
    cli_say_lines("", &work->notes);
    ga_buffer_free(&work->notes);
    ga_buffer_free(&work->text);
    ga_population_free(&work->population);
    ga_problem_free(&work->problem);
    return cli_finish(ok, &work->error);
}
