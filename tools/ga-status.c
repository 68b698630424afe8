#include "lib/base/text.h"
#include "lib/engine/run/run.h"
#include "lib/io/output.h"
#include "tools/cli.h"

static const char help[] =
    "Usage: ga-status DIR [--brief] [-o FILE]\n"
    "Shows how far the run in DIR has come, and each shard's generation and best score,\n"
    "or its batches left.\n"
    "\n"
    "      --brief        print three words, for scripts: finished or unfinished, the\n"
    "                     number of shards, and the epochs left or unknown\n"
    "  -o, --output FILE  where to print (default: standard output)\n"
    "  -h, --help, --version\n"
    "\n"
    "Example: ga-status out\n";

static void print_brief(const struct ga_run *run, const struct ga_status *status,
                        struct ga_buffer *out) {
    ga_buffer_print(out, "%s %d ", status->finished ? "finished" : "unfinished",
                    run->settings.shards);
    if (status->epochs_left < 0)
        ga_buffer_print(out, "unknown\n");
    else
        ga_buffer_print(out, "%d\n", status->epochs_left);
}

static void print_headline(const struct ga_run *run, const struct ga_status *status,
                           struct ga_buffer *out) {
    if (status->generation == GA_NOT_STARTED) {
        ga_buffer_print(out, status->finished ? "this job has no search\n"
                                              : "no epoch is complete yet\n");
        return;
    }
    ga_buffer_print(out, "%s at generation %d", status->finished ? "finished" : "unfinished",
                    status->generation);
    if (run->settings.generations != GA_UNTIL_STALLED)
        ga_buffer_print(out, " of %d", run->settings.generations);
    ga_buffer_print(out, "%s\n", status->edit_waits ? ", after an edit; run it again" : "");
}

static bool print_shards(const struct ga_run *run, struct ga_buffer *out, struct ga_error *error) {
    static struct ga_shard_status statuses[GA_MOST_SHARDS];
    if (!ga_shard_statuses_read(statuses, run, error))
        return false;
    ga_buffer_print(out, "shard  generation  best\n");
    for (int shard = 0; shard < run->settings.shards; shard++) {
        struct ga_shard_status status = statuses[shard];
        if (status.generation == GA_NOT_STARTED)
            ga_buffer_print(out, "%5d  %10s  -\n", shard, "-");
        else
            ga_buffer_print(out, "%5d  %10d  %.*g%s\n", shard, status.generation,
                            ga_score_digits(status.best), status.best,
                            status.mid_epoch ? "  (saved in mid-epoch)" : "");
    }
    return true;
}

static void print_batches(const struct ga_run *run, const struct ga_status *status,
                          struct ga_buffer *out) {
    int count = ga_count_batches(run);
    ga_buffer_print(out, "%s, with %d %s in all\nshard  batches left\n",
                    status->finished ? "finished" : "unfinished", count,
                    count == 1 ? "batch" : "batches");
    for (int shard = 0; shard < run->settings.shards; shard++)
        ga_buffer_print(out, "%5d  %12d\n", shard, ga_batches_left(run, shard));
}

static bool print_status(const struct ga_run *run, const struct ga_status *status, bool brief,
                         struct ga_buffer *out, struct ga_error *error) {
    if (brief || run->problem.kind->batching) {
        (brief ? print_brief : print_batches)(run, status, out);
        return true;
    }
    print_headline(run, status, out);
    return print_shards(run, out, error);
}

int main(int argc, char **argv) {
    const char *output = "-";
    bool brief = false;
    const struct cli_option options[] = {
        {"brief", .flag = &brief},
        {"output", 'o', .text = &output},
        {0},
    };
    const char *directory =
        cli_parse(&(struct cli_tool){"ga-status", help, options, 1, 1}, argc, argv).values[0];

    struct ga_error error;
    struct ga_run run;
    struct ga_status status;
    struct ga_buffer text = {0};
    bool ok = ga_run_open(&run, directory, &error) &&
              ga_reconcile_run(&run, GA_READ_ONLY, &status, NULL, &error) &&
              print_status(&run, &status, brief, &text, &error) &&
              ga_write_file(output, &text, &error);
    ga_buffer_free(&text);
    ga_problem_free(&run.problem);
    return cli_finish(ok, &error);
}
