#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/io/input.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"
#include "tools/ga-pop/common.h"
#include "tools/ga-pop/editor.h"

static const char help[] =
    "Usage: ga-pop edit POPULATION [-o POPULATION]\n"
    "Opens a plain copy in $VISUAL or $EDITOR, then checks it, scores it again and saves it.\n"
    "Change, add and delete rows freely, and keep the # lines. If the copy is refused, the\n"
    "original stays as it was and the copy is kept.\n"
    "\n"
    "  -o, --output FILE   the population to write (default: replace POPULATION)\n" POP_HELP_COMMON
    "Example: EDITOR='code --wait' ga-pop edit out/pop/g000001000-s0000.pop.gz\n";

/* The text as it stands, unchecked, so that a file with a bad cell can be mended. */
static bool read_text(const char *file, struct ga_buffer *text, struct ga_error *error) {
    const size_t most_bytes = (size_t)1 << 31;
    struct ga_input input;
    bool ok = ga_input_open(&input, file, error);
    while (ok) {
        ok = ga_input_next(&input, error);
        if (!ok || !input.line)
            break;
        ga_buffer_print(text, "%s\n", input.line);
        ok = text->size < most_bytes ||
             GA_FAIL_AT(error, input.place, "over 2 GiB, too large for an editor; use awk");
    }
    ga_input_close(&input);
    if (ok && text->failed)
        return GA_NO_MEMORY(error);
    return ok && (text->size > 0 || GA_FAIL_IN(error, ga_input_name(file), "empty; restore it"));
}

static bool make_copy(char copy[PATH_MAX], const struct ga_buffer *text, struct ga_error *error) {
    const char *folder = getenv("TMPDIR");
    if (!ga_path_join(copy, folder && *folder ? folder : "/tmp", "ga-pop-XXXXXX.pop", error))
        return false;
    struct ga_output output = {.descriptor = mkstemps(copy, (int)strlen(".pop"))};
    if (output.descriptor < 0)
        return GA_FAIL_IN(error, copy, "cannot create: %s; set TMPDIR to a writable folder",
                          strerror(errno));
    /* Through the descriptor, which keeps the file private. */
    bool ok = ga_path_copy(output.path, copy, error) && ga_output_write(&output, text, error) &&
              ga_output_sync(&output, error);
    ga_output_release(&output);
    if (!ok)
        unlink(copy);
    return ok;
}

/* A run or another editor may have replaced the file meanwhile. */
static bool check_undisturbed(struct pop_work *work, const char *file) {
    struct ga_buffer now = {0};
    bool same =
        read_text(file, &now, &work->error) && now.data && strcmp(now.data, work->text.data) == 0;
    ga_buffer_free(&now);
    return same || GA_FAIL_IN(&work->error, file, "this file changed while the editor was open");
}

static bool save(struct pop_work *work, const char *file, const char *copy, bool changed) {
    if (!changed && work->in_place) {
        cli_say("no change, so %s was left alone", file);
        return true;
    }
    if (!pop_load(work, copy, &work->population))
        return false;
    if (changed)
        work->population.header.edited = true;
    return (!work->in_place || check_undisturbed(work, file)) && pop_write_population(work);
}

int pop_edit(int argc, char **argv) {
    struct pop_work work = {0};
    const struct cli_option options[] = {POP_OPTIONS(work), {0}};
    const char *file =
        cli_parse(&(struct cli_tool){"ga-pop edit", help, options, 1, 1}, argc, argv).values[0];
    work.in_place = !work.output;
    pop_choose_output(&work, file);
    char copy[PATH_MAX];
    if (!pop_read_problem(&work, file) || !ga_check_writable(work.output, &work.error) ||
        !read_text(file, &work.text, &work.error) || !make_copy(copy, &work.text, &work.error))
        return pop_finish(&work, false);

    bool ok =
        pop_run_editor(copy, strcmp(file, "-") == 0, strcmp(work.output, "-") == 0, &work.error);
    bool changed = !ga_file_holds(copy, &work.text);
    ok = ok && save(&work, file, copy, changed);
    bool keep = !ok && changed && ga_is_regular_file(copy);
    if (!keep)
        unlink(copy);
    int status = pop_finish(&work, ok);
    if (keep)
        cli_say("nothing was saved, and your text is kept in %s; go on with: ga-pop edit '%s' "
                "--problem '%s' -o '%s'",
                copy, copy, work.problem_path ? work.problem_path : work.found_problem,
                work.output);
    return status;
}
