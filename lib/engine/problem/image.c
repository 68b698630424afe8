#include "lib/engine/problem/image.h"

#include "lib/base/words.h"
#include "lib/engine/problem/steering.h"

enum { PLAIN_VERSION = 1, STEERED_VERSION = 2, FORMAT_VERSION = 3 };
enum { MAGIC_SIZE = 8, CHECKSUM_SIZE = 4 };
enum { HAS_STEERING = 1, HAS_EXTENSION = 2, HAS_GOAL = 4, HAS_BOUND = 8, HAS_ANNEX = 16 };
static const char magic[MAGIC_SIZE + 1] = "\x89GAPIPE\n";

/* The checksum of a file of version 1 or 2, so that an annex or a bound orphans no checkpoint. */
static uint32_t hash_of(const struct ga_buffer *image, size_t first, bool steered) {
    const unsigned char version[4] = {steered ? STEERED_VERSION : PLAIN_VERSION};
    uint32_t hash = ga_crc32(ga_crc32(0, magic, MAGIC_SIZE), version, sizeof version);
    return image->failed ? 0 : ga_crc32(hash, image->data + first, image->size - first);
}

static void add_part(struct ga_buffer *image, const struct ga_buffer *part) {
    if (part->size > 0)
        ga_buffer_add(image, part->data, part->size);
    image->failed = image->failed || part->failed;
}

bool ga_problem_pack(const struct ga_problem_parts *parts, struct ga_buffer *image,
                     struct ga_error *error) {
    int has = (parts->steering.size > 0 ? HAS_STEERING : 0) |
              (parts->compiled.extended ? HAS_EXTENSION : 0) |
              (ga_goal_is_plain(&parts->goal) ? 0 : HAS_GOAL) |
              (isnan(parts->bound) ? 0 : HAS_BOUND) |
              (parts->compiled.annex.size > 0 ? HAS_ANNEX : 0);
    /* The oldest version that can hold the job, which older releases then read too. */
    bool modern = has > HAS_STEERING;
    image->size = 0;
    ga_buffer_add(image, magic, MAGIC_SIZE);
    ga_put_count(image, modern ? FORMAT_VERSION : PLAIN_VERSION + has);
    if (modern)
        ga_put_count(image, has);

    size_t first_hashed = image->size;
    ga_put_text(image, parts->name);
    add_part(image, &parts->compiled.payload);
    add_part(image, &parts->steering);
    if (has & HAS_GOAL)
        ga_goal_encode(&parts->goal, image);
    uint32_t hash = hash_of(image, first_hashed, has & HAS_STEERING);

    if (has & HAS_BOUND)
        ga_put_real(image, parts->bound);
    add_part(image, &parts->compiled.annex);
    if (modern)
        ga_put_u32(image, hash);
    ga_put_checksum(image);
    if (image->size > GA_LARGEST_IMAGE)
        return GA_FAIL(error, "the data take %zu MiB, and a problem file holds %zu; split the job",
                       image->size >> 20, GA_LARGEST_IMAGE >> 20);
    return !image->failed || GA_NO_MEMORY(error);
}

static uint32_t word_before_end(const struct ga_buffer *image, size_t distance) {
    struct ga_fields word = {(const unsigned char *)image->data + image->size - distance,
                             CHECKSUM_SIZE, false};
    return ga_get_u32(&word);
}

uint32_t ga_problem_hash(const struct ga_buffer *image) {
    bool modern = image->data[MAGIC_SIZE] == FORMAT_VERSION;
    return word_before_end(image, modern ? 2 * CHECKSUM_SIZE : CHECKSUM_SIZE);
}

static bool fail_as_damaged(const char *file, struct ga_error *error) {
    return GA_FAIL_IN(error, file, "this problem file is truncated or damaged; run ga-prep again");
}

static bool open_parts(struct ga_problem *problem, struct ga_fields *fields, uint32_t version,
                       int has) {
    if (!problem->kind->open(problem, fields, has & HAS_EXTENSION) ||
        (has & HAS_STEERING && !ga_steering_decode(problem, fields)))
        return false;
    if (has & HAS_GOAL)
        ga_goal_decode(&problem->goal, fields);
    problem->bound = has & HAS_BOUND ? ga_get_real(fields, 0, INFINITY) : NAN;
    fields->failed = fields->failed || (has & HAS_ANNEX && !problem->kind->open_annex);
    if (fields->failed || (has & HAS_ANNEX && !problem->kind->open_annex(problem, fields)))
        return false;
    problem->hash = version == FORMAT_VERSION ? ga_get_u32(fields) : problem->checksum;
    return !fields->failed;
}

static bool decode(struct ga_problem *problem, const struct ga_buffer *image, const char *file,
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
    problem->checksum = word_before_end(image, CHECKSUM_SIZE);
    if (!ga_checksum_holds(image))
        return fail_as_damaged(file, error);

    int has = version == STEERED_VERSION ? HAS_STEERING : 0;
    if (version == FORMAT_VERSION)
        has = ga_get_count(&fields, 0, 2 * HAS_ANNEX - 1);
    char name[32];
    ga_get_text(&fields, name, sizeof name);
    struct ga_settings named = {.problem = ga_find_word(ga_problem_names, name)};
    if (fields.failed)
        return fail_as_damaged(file, error);
    if (named.problem < 0)
        return GA_FAIL_IN(error, file, "this gapipe knows no problem '%s'; upgrade gapipe", name);
    problem->kind = ga_problem_kind_of(&named);
    if (!open_parts(problem, &fields, version, has))
        return fields.failed ? fail_as_damaged(file, error) : GA_NO_MEMORY(error);
    return fields.left == 0 || fail_as_damaged(file, error);
}

bool ga_problem_open(struct ga_problem *problem, const struct ga_buffer *image, const char *file,
                     struct ga_error *error) {
    return decode(problem, image, file, error) &&
           (ga_problem_build(problem) || ga_fail_to_build(problem, error));
}

bool ga_problem_peek(struct ga_problem *problem, const char *path, struct ga_error *error) {
    *problem = (struct ga_problem){0};
    struct ga_buffer image = {0};
    bool ok = ga_read_marked_file(path, magic, GA_LARGEST_IMAGE, &image, error) &&
              decode(problem, &image, ga_input_name(path), error);
    ga_buffer_free(&image);
    return ok;
}

bool ga_problem_read_any(struct ga_problem *problem, const char *path, struct ga_error *error) {
    return ga_problem_peek(problem, path, error) &&
           (ga_problem_build(problem) || ga_fail_to_build(problem, error));
}

bool ga_problem_read(struct ga_problem *problem, const char *path, struct ga_error *error) {
    return ga_problem_read_any(problem, path, error) &&
           (!problem->kind->stage ||
            GA_FAIL_IN(error, ga_input_name(path),
                       "this problem is run in batches and has no populations; use ga-run"));
}
