#include "lib/engine/problem/problem.h"

#include "lib/base/text.h"

enum { PLAIN_VERSION = 1, STEERED_VERSION = 2, FLAGGED_VERSION = 3, FORMAT_VERSION = 4 };
enum { MAGIC_SIZE = 8, CHECKSUM_SIZE = 4, HASH_OFFSET = MAGIC_SIZE + 4 };
static const char magic[MAGIC_SIZE + 1] = "\x89GAPIPE\n";

#define STEERING_SECTION "steering"
#define GOAL_SECTION "goal"
#define BOUND_SECTION "bound"

/* The checksum that the essential sections would have as a file of version 1 or 2, which is what
 * the first populations carry. */
static uint32_t hash_of(const char *name, bool steered, const struct ga_new_section *sections,
                        int count) {
    const unsigned char words[8] = {
        steered ? STEERED_VERSION : PLAIN_VERSION, [4] = (unsigned char)strlen(name)};
    uint32_t hash = ga_crc32(ga_crc32(0, magic, MAGIC_SIZE), words, sizeof words);
    hash = ga_crc32(hash, name, strlen(name));
    for (int i = 0; i < count; i++)
        if (sections[i].role == GA_ESSENTIAL)
            hash = ga_crc32(hash, sections[i].bytes.data, sections[i].bytes.size);
    return hash;
}

/* An empty one is left out. */
static void put_section(struct ga_buffer *image, const struct ga_new_section *section) {
    image->failed = image->failed || section->bytes.failed;
    if (section->bytes.size == 0)
        return;
    ga_put_text(image, section->tag);
    ga_put_count(image, (int)section->role);
    ga_put_u32(image, (uint32_t)section->bytes.size);
    ga_buffer_add(image, section->bytes.data, section->bytes.size);
}

bool ga_problem_pack(const struct ga_problem_parts *parts, struct ga_buffer *image,
                     struct ga_error *error) {
    struct ga_buffer goal = {0};
    struct ga_buffer bound = {0};
    if (!ga_goal_is_plain(&parts->goal))
        ga_goal_encode(&parts->goal, &goal);
    if (!isnan(parts->bound))
        ga_put_real(&bound, parts->bound);
    struct ga_new_section sections[GA_MOST_SECTIONS] = {
        {GA_DATA_SECTION, GA_ESSENTIAL, parts->compiled.data}};
    int count = 1;
    for (int i = 0; i < parts->compiled.count; i++)
        sections[count++] = parts->compiled.sections[i];
    sections[count++] = (struct ga_new_section){STEERING_SECTION, GA_ESSENTIAL, parts->steering};
    sections[count++] = (struct ga_new_section){GOAL_SECTION, GA_ESSENTIAL, goal};
    sections[count++] = (struct ga_new_section){BOUND_SECTION, GA_INCIDENTAL, bound};

    image->size = 0;
    ga_buffer_add(image, magic, MAGIC_SIZE);
    ga_put_count(image, FORMAT_VERSION);
    ga_put_u32(image, hash_of(parts->name, parts->steering.size > 0, sections, count));
    ga_put_text(image, parts->name);
    for (int i = 0; i < count; i++)
        put_section(image, &sections[i]);
    ga_put_checksum(image);
    ga_buffer_free(&goal);
    ga_buffer_free(&bound);
    if (image->size > GA_LARGEST_IMAGE)
        return GA_FAIL(error, "the data take %zu MiB, and a problem file holds %zu; split the job",
                       image->size >> 20, GA_LARGEST_IMAGE >> 20);
    return !image->failed || GA_NO_MEMORY(error);
}

static uint32_t word_at(const struct ga_buffer *image, size_t offset) {
    struct ga_fields word = {(const unsigned char *)image->data + offset, sizeof(uint32_t), false};
    return ga_get_u32(&word);
}

uint32_t ga_problem_hash(const struct ga_buffer *image) {
    return word_at(image, HASH_OFFSET);
}

static bool fail_as_damaged(const char *file, struct ga_error *error) {
    return GA_FAIL_IN(error, file, "this problem file is truncated or damaged; run ga-prep again");
}

static void list_tagged(struct ga_sections *sections, struct ga_fields *file) {
    while (file->left > 0 && !file->failed && sections->count < GA_MOST_SECTIONS) {
        struct ga_stored_section *section = &sections->items[sections->count++];
        ga_get_text(file, section->tag, sizeof section->tag);
        section->role = (enum ga_section_role)ga_get_count(file, GA_INCIDENTAL, GA_ESSENTIAL);
        size_t size = ga_get_u32(file);
        if (!ga_fields_hold(file, size, 1))
            return;
        section->body = (struct ga_fields){file->next, size, false};
        file->next += size;
        file->left -= size;
    }
    file->failed = file->failed || file->left > 0;
}

/* `parts` has a bit for each section but the data. */
static void list_untagged(struct ga_sections *sections, const struct ga_fields *file, int parts) {
    static const char *const tags[] = {GA_DATA_SECTION, STEERING_SECTION, GA_OPTIONS_SECTION,
                                       GOAL_SECTION,    BOUND_SECTION,    GA_DETAILS_SECTION};
    *sections = (struct ga_sections){.in = *file, .untagged = true};
    for (size_t i = 0; i < sizeof tags / sizeof *tags; i++)
        if ((2 * parts + 1) >> i & 1)
            memcpy(sections->items[sections->count++].tag, tags[i], strlen(tags[i]));
}

/* In the order in which untagged files hold them. */
static bool open_sections(struct ga_problem *problem, struct ga_sections *sections) {
    struct ga_fields *in = &sections->in;
    in->failed = !ga_enter_section(sections, GA_DATA_SECTION) || in->failed;
    if (in->failed || !problem->kind->open(problem, sections) ||
        (ga_enter_section(sections, STEERING_SECTION) && !ga_steering_decode(problem, in)))
        return false;
    if (ga_enter_section(sections, GOAL_SECTION))
        ga_goal_decode(&problem->goal, in);
    problem->bound = ga_enter_section(sections, BOUND_SECTION) ? ga_get_real(in, 0, INFINITY) : NAN;
    return !in->failed && ga_problem_open_details(problem, sections);
}

static bool check_all_known(const struct ga_sections *sections, const char *file,
                            struct ga_error *error) {
    for (int i = 0; i < sections->count; i++)
        if (sections->items[i].role == GA_ESSENTIAL && !sections->items[i].entered)
            return GA_FAIL_IN(error, file, "this gapipe knows no section '%s'; upgrade gapipe",
                              sections->items[i].tag);
    return true;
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
    problem->checksum = word_at(image, covered);
    if (!ga_checksum_holds(image))
        return fail_as_damaged(file, error);

    problem->hash = version == FORMAT_VERSION ? ga_get_u32(&fields) : problem->checksum;
    int parts =
        version == FLAGGED_VERSION ? ga_get_count(&fields, 0, 31) : version == STEERED_VERSION;
    char name[32];
    ga_get_text(&fields, name, sizeof name);
    struct ga_settings named = {.problem = ga_find_word(ga_problem_names, name)};
    struct ga_sections sections = {0};
    if (version == FORMAT_VERSION)
        list_tagged(&sections, &fields);
    else
        list_untagged(&sections, &fields, parts);
    if (fields.failed)
        return fail_as_damaged(file, error);
    if (named.problem < 0)
        return GA_FAIL_IN(error, file, "this gapipe knows no problem '%s'; upgrade gapipe", name);

    problem->kind = ga_problem_kind_of(&named);
    if (!open_sections(problem, &sections))
        return sections.in.failed ? fail_as_damaged(file, error) : GA_NO_MEMORY(error);
    if (version == FLAGGED_VERSION)
        problem->hash = ga_get_u32(&sections.in);
    if (sections.in.failed || sections.in.left > 0)
        return fail_as_damaged(file, error);
    return check_all_known(&sections, file, error);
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
