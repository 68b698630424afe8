#include "lib/files/output.h"
#include "lib/run/directory.h"
#include "lib/run/status.h"
#include "tools/cli.h"

static const char help[] =
    "Usage: ga-status DIR [--next] [-o FILE]\n"
    "Says how far the run in DIR has come.\n"
    "\n"
    "      --next         print the next step, as a goal and variables for ga.mk\n"
    "  -o, --output FILE  where to print (default: standard output)\n"
    "  -h, --help, --version\n"
    "\n"
    "Example: ga-status out\n";

static void print_next_step(const struct ga_status *status, struct ga_buffer *out) {
    ga_buffer_print(out, "%s GA_SHARDS=%d GA_FROM=", status->finished ? "report" : "epoch",
                    status->settings.shards);
    if (status->generation != GA_NOT_STARTED)
        ga_buffer_print(out, GA_GENERATION_STEM, status->generation);
    if (!status->finished)
        ga_buffer_print(out, " GA_TO=" GA_GENERATION_STEM " GA_MIGRATE=%s", status->next_generation,
                        status->migrates ? "yes" : "");
    ga_buffer_print(out, "\n");
}

static void print_status(const struct ga_status *status, struct ga_buffer *out) {
    if (status->generation == GA_NOT_STARTED) {
        ga_buffer_print(out, "no epoch is complete yet\n");
        return;
    }
    ga_buffer_print(out, "%s at generation %d", status->finished ? "finished" : "unfinished",
                    status->generation);
    if (status->settings.generations != GA_UNTIL_STALLED)
        ga_buffer_print(out, " of %d", status->settings.generations);
    ga_buffer_print(out, ", last recorded best %.9g\n", status->best);
}

int main(int argc, char **argv) {
    const char *output = "-";
    bool next = false;
    const struct cli_option options[] = {
        {"next", .flag = &next},
        {"output", 'o', .text = &output},
        {0},
    };
    const char *directory =
        cli_parse(&(struct cli_tool){"ga-status", help, options, 1, 1}, argc, argv).values[0];

    struct ga_error error;
    struct ga_status status;
    struct ga_buffer text = {0};
    bool ok = ga_status_read(&status, directory, &error);
    if (ok) {
        (next ? print_next_step : print_status)(&status, &text);
        ok = ga_write_file(output, &text, &error);
    }
    ga_buffer_free(&text);
    return cli_finish(ok, &error);
}
