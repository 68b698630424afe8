#include "lib/problems/tsp/tsp.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/engine/job/job.h"
#include "lib/engine/problem/problem.h"
#include "lib/engine/report/report.h"
#include "lib/io/json.h"
#include "lib/problems/tsp/drawing.h"
#include "lib/problems/tsp/eax.h"
#include "lib/problems/tsp/reader.h"
#include "lib/problems/tsp/tour_file.h"

const struct ga_atlas *ga_atlas_of(const struct ga_problem *problem) {
    return problem->data;
}

static bool tsp_compile(const struct ga_job *job, struct ga_compiled *compiled,
                        struct ga_buffer *notes, struct ga_error *error) {
    struct ga_instance instance;
    bool ok = ga_instance_read(&instance, job->input, error);
    if (ok) {
        ga_instance_encode(&instance, &compiled->data,
                           ga_add_section(compiled, GA_DETAILS_SECTION, GA_INCIDENTAL));
        ga_buffer_print(notes, "%s: %d cit%s, %s distances\n", instance.name, instance.cities,
                        instance.cities == 1 ? "y" : "ies", instance.type->name);
    }
    ga_instance_free(&instance);
    return ok;
}

static bool tsp_open(struct ga_problem *problem, struct ga_sections *sections) {
    struct ga_fields *payload = &sections->in;
    struct ga_atlas *atlas = calloc(1, sizeof *atlas);
    problem->data = atlas;
    return atlas && ga_instance_decode(&atlas->instance, payload) &&
           ga_declare_numbered_genes(problem, "stop", atlas->instance.cities);
}

static bool tsp_open_details(struct ga_problem *problem, struct ga_fields *details) {
    return ga_instance_decode_details(&((struct ga_atlas *)problem->data)->instance, details);
}

static bool tsp_build(struct ga_problem *problem) {
    return ga_atlas_build(problem->data);
}

static void tsp_close(void *data) {
    ga_atlas_free(data);
    free(data);
}

/* One spelling for each tour: from the first city, towards the lower of its two neighbours. NULL
 * if out of memory. */
static int32_t *usual_order(const double *stops, int cities) {
    int first = 0;
    while (stops[first] != 1)
        first++;
    int step = stops[ga_wrap(first + 1, cities)] <= stops[ga_wrap(first - 1, cities)] ? 1 : -1;
    int32_t *order = calloc((size_t)cities, sizeof *order);
    for (int place = 0; order && place < cities; place++)
        order[place] = (int32_t)stops[ga_wrap(first + place * step, cities)] - 1;
    return order;
}

/* `tour_file` may be NULL. False if out of memory. */
static bool write_up(const struct ga_atlas *atlas, const double *stops, struct ga_buffer *tour_file,
                     struct ga_findings *findings) {
    const struct ga_instance *instance = &atlas->instance;
    int32_t *order = usual_order(stops, instance->cities);
    if (!order)
        return false;
    int64_t length = ga_tour_length(&atlas->map, order);
    if (tour_file)
        ga_tour_print(instance, order, length, tour_file);
    ga_buffer_print(&findings->table, "instance\tcities\tlength\n%s\t%d\t%" PRId64 "\n",
                    instance->name, instance->cities, length);
    ga_json_set(&findings->summary, "cities", json_integer(instance->cities));
    bool ok = ga_draw_tour(atlas, order, length, &findings->page);
    free(order);
    return ok;
}

static bool tsp_report(const struct ga_problem *problem, const struct ga_outcome *outcome,
                       struct ga_findings *findings) {
    return write_up(problem->data, outcome->genes, ga_findings_add_file(findings, GA_TOUR_FILE),
                    findings);
}

static bool tsp_read_result(const struct ga_problem *problem, struct ga_input *input,
                            double *values, struct ga_buffer *notes, struct ga_error *error) {
    (void)notes;
    return ga_tour_read(input, problem->declared_genes, values, error);
}

bool ga_score_tour(struct ga_findings *findings, const struct ga_problem *problem, const char *path,
                   struct ga_error *error) {
    *findings = (struct ga_findings){0};
    double *stops = calloc((size_t)problem->genes, sizeof *stops);
    struct ga_input input;
    bool ok = ga_input_open(&input, path, error) && (stops || GA_NO_MEMORY(error)) &&
              ga_tour_read(&input, problem->genes, stops, error) &&
              (write_up(problem->data, stops, NULL, findings) || GA_NO_MEMORY(error));
    if (ok)
        ga_print_stage_page(problem, findings, ga_findings_add_file(findings, "tour.html"));
    ga_input_close(&input);
    free(stops);
    return ok && (ga_findings_complete(findings) || GA_NO_MEMORY(error));
}

const struct ga_problem_kind ga_tsp_kind = {
    .genome = GA_PERMUTATION,
    .keys = (const char *const[]){"input", NULL},
    .algorithms = (const struct ga_algorithm *const[]){&ga_eax_algorithm, NULL},
    .result_files = (const char *const[]){GA_TOUR_FILE, NULL},
    .result_name = "tour",
    .compile = tsp_compile,
    .open = tsp_open,
    .open_details = tsp_open_details,
    .build = tsp_build,
    .close = tsp_close,
    .report = tsp_report,
    .find_gene = ga_find_numbered_gene,
    .is_result = ga_is_tour_file,
    .read_result = tsp_read_result,
};
