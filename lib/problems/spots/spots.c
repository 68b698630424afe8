#include "lib/problems/spots/spots.h"

#include <limits.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/engine/job/job.h"
#include "lib/engine/search/search.h"
#include "lib/io/input.h"
#include "lib/problems/spots/internal.h"

enum { DEFAULT_BATCH = 1 << 18, DEFAULT_PARTICLES = 32, DEFAULT_GENERATIONS = 100 };
enum { GA_MOST_PATCHES = 50000000 }; /* which fit a problem file */
enum { RECORD_BYTES = 4 + 8 * GA_PATCH_PIXELS };

static const double largest_pixel = 1e15;

/* --- The patches, from a text file straight into problem.bin. */

static bool compile_line(const struct ga_input *input, struct ga_buffer *payload,
                         struct ga_error *error) {
    ga_put_count(payload, (int)input->place.line);
    char *cursor = input->line;
    int count = 0;
    for (const char *word; (word = ga_next_word(&cursor)) != NULL; count++) {
        double pixel = 0;
        if (!ga_parse_real(word, &pixel)) {
            const char *advice = ga_number_advice(word);
            return GA_FAIL_AT(error, input->place, "'%.40s' is not a number%s", word,
                              *advice ? advice : "; a line holds 9 pixels, or starts with #");
        }
        if (fabs(pixel) > largest_pixel)
            return GA_FAIL_AT(error, input->place,
                              "%.40s is not within +-%g; scale each patch to a spot of volume 1",
                              word, largest_pixel);
        ga_put_real(payload, pixel);
    }
    return count == GA_PATCH_PIXELS ||
           GA_FAIL_AT(error, input->place,
                      "a patch has 9 numbers, but this line has %d; put each patch's three rows "
                      "on one line, with nothing else%s",
                      count, ga_row_advice(input));
}

/* Names such as p9 ... p1 say that the pixels are in another order, so they are not passed over. */
static bool is_numbered_otherwise(const char *line) {
    long previous = -1;
    int numbers = 0;
    bool ascending = true;
    for (char *end = NULL; (line = strpbrk(line, "0123456789")) != NULL; line = end, numbers++) {
        long number = strtol(line, &end, 10);
        ascending = ascending && number > previous;
        previous = number;
    }
    return numbers == GA_PATCH_PIXELS && !ascending;
}

static bool first_patch(struct ga_input *input, struct ga_buffer *notes, struct ga_error *error) {
    if (!ga_input_first_row(input, is_numbered_otherwise, notes, error))
        return false;
    if (input->line && ga_is_title(input->line) && is_numbered_otherwise(input->line))
        return GA_FAIL_AT(error, input->place,
                          "these names are in another order than a patch's pixels, which go row by "
                          "row; reorder the columns, or put # before this line");
    /* pandas names its columns by number. */
    bool may_be_names = input->line && input->comma_in_doubt &&
                        (strcmp(input->line, "0 1 2 3 4 5 6 7 8") == 0 ||
                         strcmp(input->line, "1 2 3 4 5 6 7 8 9") == 0);
    return !may_be_names ||
           GA_FAIL_AT(error, input->place,
                      "this could be a patch or the columns' numbers; put # before it, or give "
                      "the pixels decimal points");
}

static bool compile_lines(struct ga_input *input, struct ga_buffer *payload, int *count,
                          struct ga_buffer *notes, struct ga_error *error) {
    for (*count = 0;
         *count == 0 ? first_patch(input, notes, error) : ga_input_next_row(input, error);
         ++*count) {
        if (!input->line)
            return *count > 0 || GA_FAIL_IN(error, input->place.file,
                                            "there are no patches; give 9 numbers on each line");
        if (*count == GA_MOST_PATCHES || input->place.line > INT_MAX)
            return GA_FAIL_AT(error, input->place, "a job takes at most %d patches; split the file",
                              GA_MOST_PATCHES);
        if (!compile_line(input, payload, error)) {
            ga_input_proves_damaged(input, error);
            return false;
        }
    }
    return false;
}

static bool compile_patches(const char *path, int batch_size, struct ga_buffer *payload, int *count,
                            struct ga_buffer *notes, struct ga_error *error) {
    ga_put_count(payload, batch_size);
    struct ga_input input;
    bool ok =
        ga_input_open(&input, path, error) && compile_lines(&input, payload, count, notes, error);
    ga_input_close(&input);
    ga_put_count(payload, 0); /* no line has this number */
    return ok && (!payload->failed || GA_NO_MEMORY(error));
}

static bool spots_compile(const struct ga_job *job, struct ga_compiled *compiled,
                          struct ga_buffer *notes, struct ga_error *error) {
    int batch_size = DEFAULT_BATCH;
    int count = 0;
    bool ok = ga_check_spot_settings(&job->settings, &job->root, error) &&
              ga_read_count_value(ga_yaml_find(&job->root, "batch"), 1, GA_MOST_PATCHES,
                                  &batch_size, error) &&
              compile_patches(job->input, batch_size, &compiled->data, &count, notes, error);
    if (ok)
        ga_buffer_print(notes, "read %s patch%s\n", ga_grouped(count).text, count == 1 ? "" : "es");
    return ok;
}

static bool spots_open(struct ga_problem *problem, struct ga_sections *sections) {
    struct ga_fields *payload = &sections->in;
    struct ga_patches *patches = problem->data = malloc(sizeof *patches);
    if (!patches)
        return false;
    *patches = (struct ga_patches){.batch_size = ga_get_count(payload, 1, GA_MOST_PATCHES)};
    if (!ga_fields_hold(payload, 1, RECORD_BYTES))
        return false;
    size_t room = payload->left / RECORD_BYTES;
    patches->lines = malloc(room * sizeof *patches->lines);
    patches->pixels = malloc(room * GA_PATCH_PIXELS * sizeof *patches->pixels);
    if (!patches->lines || !patches->pixels)
        return false;
    double *pixel = patches->pixels;
    for (int line; (line = ga_get_count(payload, patches->count == 0, INT_MAX)) != 0;) {
        if (payload->failed || !ga_fields_hold(payload, GA_PATCH_PIXELS, sizeof *pixel))
            return false;
        patches->lines[patches->count++] = line;
        for (int i = 0; i < GA_PATCH_PIXELS; i++)
            *pixel++ = ga_get_real(payload, -largest_pixel, largest_pixel);
    }
    return !payload->failed;
}

static void spots_close(void *data) {
    struct ga_patches *patches = data;
    free(patches->lines);
    free(patches->pixels);
    free(patches);
}

/* --- The problem. */

static int count_batches(const struct ga_problem *problem) {
    const struct ga_patches *patches = problem->data;
    return ga_divide_up(patches->count, patches->batch_size);
}

static void set_defaults(struct ga_settings *settings, const struct ga_settings *asked, int genes) {
    (void)genes;
    settings->population = DEFAULT_PARTICLES;
    settings->generations = DEFAULT_GENERATIONS;
    settings->swarm = ga_swarm_defaults(asked->swarm.update);
}

/* It has no rows, so it gives only its keys and defaults. */
static const struct ga_algorithm swarm_for_each_patch = {
    .name = "swarm",
    .keys = (const char *const[]){"algorithm", "seed", "population", "generations", "target",
                                  "swarm", NULL},
    .set_defaults = set_defaults,
};

static const struct ga_batching batching = {
    .searches = true,
    .count_batches = count_batches,
    .advance = ga_fit_batch,
    .report = ga_spots_report,
};

const struct ga_problem_kind ga_spots_kind = {
    .keys = (const char *const[]){"input", "batch", "shards", NULL},
    .algorithms = (const struct ga_algorithm *const[]){&swarm_for_each_patch, NULL},
    .batching = &batching,
    .result_files = (const char *const[]){GA_CENTRES_FILE, NULL},
    .result_name = "centres",
    .compile = spots_compile,
    .open = spots_open,
    .close = spots_close,
};
