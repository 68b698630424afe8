#include "lib/engine/search/search.h"
#include "lib/torsion/gena/writers.h"
#include "tools/cli.h"
#include "tools/ga-gena/request.h"
#include "tools/stop.h"

/* In the order of enum output. */
static ga_legacy_writer *const writers[OUTPUT_COUNT] = {
    ga_legacy_write_restart, ga_legacy_write_frcmod, ga_legacy_write_scores, ga_legacy_write_log,
    ga_legacy_write_fit};

static bool read_inputs(const struct request *request, struct ga_legacy_run *run,
                        struct ga_error *error) {
    struct ga_buffer notes = {0};
    bool ok = ga_legacy_open(run, &request->inputs, &notes, error);
    cli_say_lines("", &notes);
    ga_buffer_free(&notes);
    return ok;
}

static bool search(const struct request *request, struct ga_legacy_run *run,
                   struct ga_error *error) {
    struct ga_hardware hardware = {NULL, request->threads, GA_SIMD_AUTO};
    struct ga_error reason;
    struct ga_engine engine = {0};
    bool ok = ga_engine_open_for_epoch(&engine, (enum ga_device_wish)request->device, hardware,
                                       &run->problem, &run->population, &reason, error);
    if (ok) {
        cli_say("running on %s%s%s", ga_engine_describe(&engine), reason.message[0] ? ": " : "",
                reason.message);
        bool list_scores = request->outputs[OUTPUT_SCORES] != NULL;
        ok = ga_legacy_search(run, &engine, list_scores, stop_requested, error);
    }
    ga_engine_close(&engine);
    return ok;
}

/* The search is saved nowhere else, so a file that fails does not hold back the others. */
static bool write_outputs(const struct request *request, const struct ga_legacy_result *result,
                          struct ga_error *error) {
    int failures = 0;
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (request->outputs[i] && !writers[i](result, request->outputs[i], error)) {
            cli_say("%s", error->message);
            failures++;
        }
    }
    return failures == 0 || GA_FAIL(error, "%d of the outputs could not be written", failures);
}

static bool conclude(const struct request *request, const struct ga_legacy_run *run,
                     struct ga_error *error) {
    struct ga_legacy_result result;
    struct ga_buffer warnings = {0};
    bool ok = ga_legacy_conclude(&result, run, &warnings, error) &&
              write_outputs(request, &result, error);
    if (ok) {
        cli_say_lines("warning: ", &warnings);
        cli_say("score %.8f kcal/mol, summed over datasets, after %d of %d generations",
                result.score, run->population.header.generation,
                run->population.header.settings.generations);
    }
    ga_buffer_free(&warnings);
    ga_legacy_result_free(&result);
    return ok;
}

int main(int argc, char **argv) {
    stop_catch_signals();
    struct request request = request_parse(argc, argv);
    struct ga_legacy_run run = {0};
    struct ga_error error;
    bool ok = request_check_outputs(&request, &error) && read_inputs(&request, &run, &error) &&
              search(&request, &run, &error) && conclude(&request, &run, &error);
    bool stopped =
        ok && run.population.header.generation < run.population.header.settings.generations;
    ga_legacy_close(&run);
    if (!stopped)
        return cli_finish(ok, &error);
    const char *restart = request.outputs[OUTPUT_RESTART];
    cli_say("stopped by a signal%s%s", restart ? "; go on with -c " : "", restart ? restart : "");
    return CLI_STOPPED;
}
