#include "lib/problems/problem.h"

#include <stdlib.h>

#include "lib/base/words.h"
#include "lib/problems/fixed_point.h"
#include "lib/problems/name_list.h"
#include "lib/problems/steering.h"
#include "lib/problems/torsion/torsion.h"

/* A job with no `start` or `fixed` keeps the first version, and so its hash. */
enum { PLAIN_VERSION = 1, FORMAT_VERSION = 2, MAGIC_SIZE = 8, CHECKSUM_SIZE = 4 };
static const char magic[MAGIC_SIZE + 1] = "\x89GAPIPE\n";
static const size_t largest_image = (size_t)4 << 30;

/* In the order of ga_problem_names. */
static const struct ga_problem_kind *const kinds[] = {&ga_torsion_kind};

const struct ga_problem_kind *ga_problem_kind_of(const struct ga_settings *settings) {
    return kinds[settings->problem];
}

static bool lay_out_genome(struct ga_problem *problem) {
    problem->gene_names = calloc((size_t)problem->declared_genes, sizeof *problem->gene_names);
    for (int g = 0; problem->gene_names && g < problem->declared_genes; g++) {
        struct ga_declared_gene *gene = &problem->declared[g];
        if (gene->slot != GA_FIXED) {
            gene->slot = problem->genes++;
            problem->gene_names[gene->slot] = gene->name;
        }
    }
    return problem->gene_names != NULL;
}

static bool open_payload(struct ga_problem *problem, struct ga_fields *fields, bool steered) {
    return problem->kind->open(problem, fields) &&
           (!steered || ga_steering_decode(problem, fields)) && lay_out_genome(problem) &&
           problem->kind->build(problem);
}

bool ga_problem_open_payload(struct ga_problem *problem, const struct ga_buffer *image,
                             size_t offset, struct ga_error *error) {
    if (image->failed)
        return GA_NO_MEMORY(error);
    struct ga_fields payload = {(unsigned char *)image->data + offset, image->size - offset, false};
    return open_payload(problem, &payload, false) || GA_NO_MEMORY(error);
}

/* Names can be matched only against the payload just compiled, which starts at `offset`. */
static bool add_steering(const struct ga_job *job, struct ga_buffer *image, size_t offset,
                         struct ga_buffer *notes, struct ga_error *error) {
    struct ga_problem problem = {.kind = ga_problem_kind_of(&job->settings)};
    bool ok = ga_problem_open_payload(&problem, image, offset, error) &&
              ga_steering_compile(&problem, job, image, notes, error);
    ga_problem_free(&problem);
    return ok;
}

bool ga_problem_compile(const struct ga_job *job, struct ga_buffer *image, struct ga_buffer *notes,
                        struct ga_error *error) {
    bool steered = job->start[0] || job->fixed_count > 0;
    ga_buffer_add(image, magic, MAGIC_SIZE);
    ga_put_u32(image, steered ? FORMAT_VERSION : PLAIN_VERSION);
    ga_put_text(image, ga_problem_names[job->settings.problem]);
    size_t offset = image->size;
    if (!ga_problem_kind_of(&job->settings)->compile(job, image, notes, error) ||
        (steered && !add_steering(job, image, offset, notes, error)))
        return false;
    ga_put_u32(image, ga_crc32(0, image->data, image->size));
    return !(image->failed || notes->failed) || GA_NO_MEMORY(error);
}

static bool fail_as_damaged(const char *file, struct ga_error *error) {
    return GA_FAIL_IN(error, file, "this problem file is truncated or damaged; run ga-prep again");
}

uint32_t ga_problem_hash(const struct ga_buffer *image) {
    struct ga_fields trailer = {(const unsigned char *)image->data + image->size - CHECKSUM_SIZE,
                                CHECKSUM_SIZE, false};
    return ga_get_u32(&trailer);
}

bool ga_problem_open(struct ga_problem *problem, const struct ga_buffer *image, const char *file,
                     struct ga_error *error) {
    *problem = (struct ga_problem){0};
    if (image->size < MAGIC_SIZE || memcmp(image->data, magic, MAGIC_SIZE) != 0)
        return GA_FAIL_IN(error, file, "not a problem file; ga-prep makes one from a job");
    if (image->size < MAGIC_SIZE + CHECKSUM_SIZE)
        return fail_as_damaged(file, error);

    const unsigned char *bytes = (const unsigned char *)image->data;
    size_t covered = image->size - CHECKSUM_SIZE;
    struct ga_fields fields = {bytes + MAGIC_SIZE, covered - MAGIC_SIZE, false};
    uint32_t version = ga_get_u32(&fields);
    if (version > FORMAT_VERSION)
        return GA_FAIL_IN(error, file,
                          "format version %u is newer than this gapipe reads (%d); upgrade gapipe",
                          version, FORMAT_VERSION);
    problem->hash = ga_problem_hash(image);
    if (problem->hash != ga_crc32(0, bytes, covered))
        return fail_as_damaged(file, error);

    char name[32];
    ga_get_text(&fields, name, sizeof name);
    int kind = ga_find_word(ga_problem_names, name);
    if (kind < 0)
        return GA_FAIL_IN(error, file, "this gapipe knows no problem '%s'; upgrade gapipe", name);
    problem->kind = kinds[kind];
    if (!open_payload(problem, &fields, version > PLAIN_VERSION))
        return fields.failed ? fail_as_damaged(file, error) : GA_NO_MEMORY(error);
    return fields.left == 0 || fail_as_damaged(file, error);
}

bool ga_problem_read(struct ga_problem *problem, const char *path, struct ga_error *error) {
    *problem = (struct ga_problem){0};
    struct ga_buffer image = {0};
    bool ok = ga_read_file(path, largest_image, &image, error) &&
              ga_problem_open(problem, &image, ga_input_name(path), error);
    ga_buffer_free(&image);
    return ok;
}

void ga_problem_free(struct ga_problem *problem) {
    if (problem->data)
        problem->kind->close(problem->data);
    ga_dispersion_free(&problem->objective);
    free(problem->gene_names);
    free(problem->declared);
    free(problem->start);
    *problem = (struct ga_problem){0};
}

int ga_problem_find_gene(const struct ga_problem *problem, const char *name, struct ga_place place,
                         struct ga_error *error) {
    int gene = problem->kind->find_gene(problem, name);
    if (gene >= 0)
        return gene;
    struct ga_name_list near = {0};
    struct ga_name_list all = {0};
    for (int g = 0; g < problem->declared_genes; g++) {
        const char *known = problem->declared[g].name.text;
        ga_name_list_add(&all, known);
        if (ga_is_near_word(name, known))
            ga_name_list_add(&near, known);
    }
    struct ga_buffer names = {0};
    ga_name_list_print(near.count > 0 ? &near : &all, &names);
    ga_error_set(error, place, "no gene is named '%.40s'; %s %s", name,
                 near.count > 0 ? "the nearest are" : "the genes are",
                 names.failed ? "unknown" : names.data);
    ga_buffer_free(&names);
    return -1;
}
