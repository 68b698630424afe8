#include "lib/report/report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/numbers.h"
#include "lib/files/json.h"
#include "lib/files/output.h"
#include "lib/files/paths.h"
#include "lib/population/reader.h"
#include "lib/population/refresh.h"
#include "lib/run/directory.h"

/* What outlives each shard's rows, so that only one shard is in memory at a time. */
struct tally {
    struct ga_roll_call roll;
    struct ga_history *histories; /* by shard, each ending at the checkpoint's generation */
    int64_t evaluations;
    float *best_genome;
    double best_score;
    int best_shard;
};

static int generation_of_record(const struct tally *tally, int record) {
    return ga_min(ga_recorded_generation(record), tally->roll.generation);
}

static bool add_shard(struct tally *tally, struct ga_population *population,
                      struct ga_error *error) {
    struct ga_header *header = &population->header;
    struct ga_history *history = &header->history;
    if (ga_recorded_generation(history->records - 1) < header->generation &&
        !ga_history_append(history))
        return GA_NO_MEMORY(error);
    double *last = history->best + ga_row(history->records - 1, history->islands);
    for (int island = 0; island < history->islands; island++)
        last[island] = population->scores[ga_row(island, header->settings.population)];
    tally->histories[header->shard] = *history;
    *history = (struct ga_history){0};
    tally->evaluations += header->evaluations;

    int best = ga_population_best(population);
    double score = population->scores[best];
    if (score < tally->best_score ||
        (score == tally->best_score && header->shard < tally->best_shard)) {
        tally->best_score = score;
        tally->best_shard = header->shard;
        memcpy(tally->best_genome, population->genomes + ga_row(best, population->genes),
               (size_t)population->genes * sizeof(float));
    }
    return true;
}

static bool add_file(struct tally *tally, const char *path, const struct ga_problem *problem,
                     struct ga_buffer *notes, struct ga_error *error) {
    const char *file = ga_input_name(path);
    struct ga_population population;
    bool ok = ga_population_read(&population, path, problem, error) &&
              ga_roll_call_add(&tally->roll, &population.header, file, error) &&
              ga_population_refresh(&population, file, problem, notes, error) &&
              add_shard(tally, &population, error);
    ga_population_free(&population);
    return ok;
}

static void print_scores(const struct tally *tally, struct ga_buffer *out) {
    ga_buffer_print(out, "generation\tshard\tisland\tscore\n");
    for (int record = 0; record < tally->histories[tally->best_shard].records; record++) {
        int generation = generation_of_record(tally, record);
        for (int shard = 0; shard < tally->roll.settings.shards; shard++) {
            const struct ga_history *history = &tally->histories[shard];
            for (int island = 0; island < history->islands; island++) {
                ga_buffer_print(out, "%d\t%d\t%d\t", generation, shard, island);
                ga_print_real(out, history->best[record * history->islands + island]);
                ga_buffer_print(out, "\n");
            }
        }
    }
}

static void print_warnings(const struct ga_buffer *warnings, struct ga_buffer *out) {
    ga_buffer_print(out, "  \"warnings\": [");
    for (const char *line = warnings->data; line && *line; line += strcspn(line, "\n") + 1) {
        char *text = strndup(line, strcspn(line, "\n"));
        ga_buffer_print(out, "%s\n    ", line == warnings->data ? "" : ",");
        ga_json_string(out, text ? text : "");
        out->failed = out->failed || !text;
        free(text);
    }
    ga_buffer_print(out, "%s]\n", warnings->size > 0 ? "\n  " : "");
}

static void print_summary(const struct tally *tally, const struct ga_problem *problem,
                          const struct ga_findings *findings, struct ga_buffer *out) {
    const struct ga_settings *settings = &tally->roll.settings;
    ga_buffer_print(out, "{\n  \"problem\": \"%s\",\n  \"algorithm\": \"%s\",\n",
                    ga_problem_names[settings->problem], ga_algorithm_names[settings->algorithm]);
    /* The result is the population's best, and nothing is added to its score. */
    static const char *const score_keys[] = {"score", "ga_score", "objective"};
    for (int i = 0; i < 3; i++) {
        ga_buffer_print(out, "  \"%s\": ", score_keys[i]);
        ga_print_real(out, findings->score);
        ga_buffer_print(out, ",\n");
    }
    ga_buffer_print(out,
                    "  \"bound\": null,\n  \"held_out\": null,\n"
                    "  \"generations\": %d,\n  \"evaluations\": %" PRId64 ",\n"
                    "  \"seed\": %" PRId64 ",\n"
                    "  \"population\": %d,\n  \"islands\": %d,\n  \"shards\": %d,\n"
                    "  \"problem_hash\": \"%08x\",\n"
                    "  \"numerics\": %d,\n  \"version\": \"%s\",\n",
                    tally->roll.generation, tally->evaluations, settings->seed,
                    settings->population, settings->islands, settings->shards, problem->hash,
                    GA_NUMERICS, GA_VERSION);
    ga_buffer_add(out, findings->summary.data, findings->summary.size);
    print_warnings(&findings->warnings, out);
    ga_buffer_print(out, "}\n");
}

static bool write_up(const struct tally *tally, const struct ga_problem *problem, int files,
                     struct ga_findings *findings) {
    if (!problem->kind->report(problem, tally->best_genome, findings))
        return false;
    if (files < tally->roll.settings.shards)
        ga_buffer_print(&findings->warnings,
                        "this report covers %d of the run's %d shards; give them all for the best "
                        "result\n",
                        files, tally->roll.settings.shards);
    if (!ga_findings_complete(findings))
        return false;
    print_scores(tally, ga_findings_add_file(findings, GA_SCORES_FILE));
    print_summary(tally, problem, findings, ga_findings_add_file(findings, GA_SUMMARY_FILE));
    return ga_findings_complete(findings);
}

bool ga_report_make(const struct ga_problem *problem, char *const *paths, int count,
                    struct ga_findings *findings, struct ga_buffer *notes, struct ga_error *error) {
    *findings = (struct ga_findings){0};
    struct tally tally = {.histories = calloc(GA_MOST_SHARDS, sizeof *tally.histories),
                          .best_genome = calloc((size_t)problem->genes, sizeof(float)),
                          .best_score = INFINITY};
    bool ok = (tally.histories && tally.best_genome) || GA_NO_MEMORY(error);
    for (int i = 0; ok && i < count; i++)
        ok = add_file(&tally, paths[i], problem, notes, error);
    ok = ok && (write_up(&tally, problem, count, findings) || GA_NO_MEMORY(error));
    for (int shard = 0; tally.histories && shard < tally.roll.settings.shards; shard++)
        ga_history_free(&tally.histories[shard]);
    free(tally.histories);
    free(tally.best_genome);
    free(tally.roll.files);
    return ok;
}

bool ga_report_write(const struct ga_findings *findings, const char *directory,
                     struct ga_error *error) {
    struct ga_output outputs[GA_MOST_RESULT_FILES];
    int opened = 0;
    bool ok = ga_make_directory(directory, error);
    for (int i = 0; ok && i < findings->file_count; i++) {
        const struct ga_result_file *file = &findings->files[i];
        char path[PATH_MAX];
        ok = ga_path_join(path, directory, file->name, error);
        if (ok && !ga_file_holds(path, &file->contents)) {
            struct ga_output *output = &outputs[opened++];
            ok = ga_output_open(output, path, error) &&
                 ga_output_write(output, &file->contents, error) && ga_output_sync(output, error);
        }
    }
    for (int i = 0; i < opened; i++) {
        ok = ok && ga_output_publish(&outputs[i], error);
        ga_output_release(&outputs[i]);
    }
    return ok;
}
