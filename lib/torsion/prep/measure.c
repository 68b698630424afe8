/* Files can only be read in order, so one thread reads the next batch of frames while the others
 * measure the last. */
#include "lib/torsion/prep/measure.h"

#include <limits.h>
#include <stdlib.h>

#include "kernels/ops/op.h"
#include "lib/torsion/prep/frame_checks.h"
#include "lib/torsion/prep/stream.h"
#include "lib/torsion/prep/supplied.h"

enum { ATOMS_PER_BATCH = 1 << 16, FRAMES_PER_TASK = 8 };

struct slot {
    struct ga_frame frame; /* a copy, whose coordinates are the batch's */
    struct ga_place source;
    double qm_energy, supplied_energy;
    struct ga_frame_energies computed;
    bool sound;
};

struct batch {
    int count;
    bool failed; /* after `count` frames, with this error */
    struct ga_error error;
    struct slot *slots;
    double *xyz;
};

struct work {
    struct ga_torsion_model *model;
    struct ga_dataset *dataset;
    struct ga_row_recipe recipe;
    struct ga_frame_stream stream;
    int capacity; /* of a batch */
    struct batch *reading, *measuring;
    int first_row; /* of the batch being measured */
    const char *last_file;
    struct ga_supplied_offsets offsets;
};

static bool check_energy(const struct work *work, const struct ga_energy *energy,
                         struct ga_error *error) {
    const struct ga_frame *frame = work->stream.frame;
    const struct ga_mm_topology *topology = &work->recipe.entry->molecule->topology;
    if (fabs(energy->kcal_per_mol) > GA_LARGEST_ENERGY / 2)
        return GA_FAIL_AT(error, energy->place, "this energy is %.3g kcal/mol; check its unit",
                          energy->kcal_per_mol);
    if (!energy->geometry || energy->geometry == frame)
        return true;
    return ga_check_bonds(topology, frame, error) &&
           (work->recipe.entry->protocol == GA_COMPUTED
                ? ga_check_same_geometry(topology, frame, energy->geometry, error)
                : ga_check_same_conformer(topology, &work->recipe.instances, frame,
                                          energy->geometry, error));
}

static bool read_batch(struct work *work, struct batch *batch) {
    struct ga_frame_stream *stream = &work->stream;
    int width = 3 * stream->entry->molecule->topology.atom_count;
    for (batch->count = 0; batch->count < work->capacity; batch->count++) {
        if (!ga_frame_stream_next(stream, &batch->error))
            return false;
        if (!stream->frame)
            return true;
        if (stream->count > GA_MOST_CONFORMERS)
            return GA_FAIL_AT(&batch->error, stream->entry->place,
                              "more than %d conformers in one dataset", GA_MOST_CONFORMERS);
        if (!check_energy(work, stream->energy, &batch->error) ||
            (stream->mm_energy && !check_energy(work, stream->mm_energy, &batch->error)))
            return false;
        double *xyz = batch->xyz + ga_row(batch->count, width);
        memcpy(xyz, stream->frame->xyz, (size_t)width * sizeof *xyz);
        batch->slots[batch->count] = (struct slot){
            .frame = {.place = stream->frame->place, .number = stream->frame->number, .xyz = xyz},
            .source = stream->energy->place,
            .qm_energy = stream->energy->kcal_per_mol,
            .supplied_energy = stream->mm_energy ? stream->mm_energy->kcal_per_mol : 0,
        };
    }
    return true;
}

static double *row_of(const struct work *work, int slot) {
    return work->dataset->values + ga_row(work->first_row + slot, work->dataset->angle_count + 2);
}

static bool measure_slot(const struct work *work, int index, struct ga_error *error) {
    struct slot *slot = &work->measuring->slots[index];
    return ga_measure_frame(&work->recipe, &slot->frame, row_of(work, index), &slot->computed,
                            error);
}

static bool is_last(const struct work *work, const struct batch *batch) {
    return batch->failed || batch->count < work->capacity;
}

static void run_task(void *context, int item, int thread) {
    (void)thread;
    struct work *work = context;
    if (item == 0) {
        if (!is_last(work, work->measuring))
            work->reading->failed = !read_batch(work, work->reading);
        return;
    }
    struct ga_error ignored; /* the first frame that fails is measured again, for its message */
    int end = ga_min(item * FRAMES_PER_TASK, work->measuring->count);
    for (int i = (item - 1) * FRAMES_PER_TASK; i < end; i++)
        work->measuring->slots[i].sound = measure_slot(work, i, &ignored);
}

/* The readers put the job's directory before a name, which would tie reports to one machine. */
static const char *as_the_job_names(const char *path, const char *job) {
    const char *slash = strrchr(job, '/');
    size_t length = slash ? (size_t)(slash - job) + 1 : 0;
    return strncmp(path, job, length) == 0 ? path + length : path;
}

static bool finish_row(struct work *work, int index, struct ga_error *error) {
    const struct ga_dataset_entry *entry = work->recipe.entry;
    const struct slot *slot = &work->measuring->slots[index];
    if (!slot->sound && !measure_slot(work, index, error))
        return false;
    if (slot->source.file != work->last_file &&
        ga_torsion_add_file(work->model, as_the_job_names(slot->source.file, entry->place.file)) <
            0)
        return GA_NO_MEMORY(error);
    work->last_file = slot->source.file;
    work->dataset->sources[work->first_row + index] = (struct ga_row_source){
        work->model->file_count - 1, slot->source.line < INT_MAX ? (int)slot->source.line : 0};
    double *energies = row_of(work, index) + work->dataset->angle_count;
    energies[0] = slot->qm_energy;
    energies[1] =
        entry->mm_energies.files.count > 0
            ? ga_adopt_supplied(entry, slot->supplied_energy, &slot->computed, &work->offsets)
            : slot->computed.holding[GA_UNFITTED_OLD_TERMS];
    return true;
}

static bool measure_batch(struct work *work, struct ga_pool *pool, struct ga_error *error) {
    struct ga_dataset *dataset = work->dataset;
    const struct batch *batch = work->measuring;
    size_t row_size = (size_t)(dataset->angle_count + 2) * sizeof(double);
    work->first_row = dataset->rows;
    for (int i = 0; i < batch->count; i++)
        if (!ga_array_extend(&dataset->sources, dataset->rows, sizeof *dataset->sources) ||
            !ga_array_push(&dataset->values, &dataset->rows, row_size))
            return GA_NO_MEMORY(error);
    ga_pool_run(pool, run_task, work, 1 + (batch->count + FRAMES_PER_TASK - 1) / FRAMES_PER_TASK);
    for (int i = 0; i < batch->count; i++)
        if (!finish_row(work, i, error))
            return false;
    if (batch->failed)
        *error = batch->error;
    return !batch->failed;
}

static bool measure_stream(struct work *work, struct ga_pool *pool, struct ga_error *error) {
    int atoms = work->recipe.entry->molecule->topology.atom_count;
    struct batch batches[2] = {0};
    work->capacity = ga_max(ATOMS_PER_BATCH / atoms, 16 * FRAMES_PER_TASK);
    bool ok = true;
    for (int i = 0; i < 2; i++) {
        batches[i].slots = calloc((size_t)work->capacity, sizeof(struct slot));
        batches[i].xyz = calloc(ga_row(work->capacity, 3 * atoms), sizeof(double));
        ok = ok && ((batches[i].slots && batches[i].xyz) || GA_NO_MEMORY(error));
    }
    batches[0].failed = ok && !read_batch(work, &batches[0]);
    for (int turn = 0; ok; turn = !turn) {
        work->measuring = &batches[turn];
        work->reading = &batches[!turn];
        ok = measure_batch(work, pool, error);
        if (is_last(work, work->measuring))
            break;
    }
    work->measuring = work->reading = NULL;
    for (int i = 0; i < 2; i++) {
        free(batches[i].slots);
        free(batches[i].xyz);
    }
    return ok;
}

static bool describe_dataset(struct work *work, struct ga_error *error) {
    const struct ga_dataset_entry *entry = work->recipe.entry;
    struct ga_instances *instances = &work->recipe.instances;
    struct ga_dataset *dataset = work->dataset;
    if (!ga_find_instances(work->model, &entry->molecule->topology, instances))
        return GA_NO_MEMORY(error);
    if (instances->count == 0)
        return GA_FAIL_AT(error, entry->place,
                          "%s has none of the fitted types, so no fit can change dataset '%s'; "
                          "add its torsions to fit, or remove it",
                          entry->molecule->name, entry->name);
    if (instances->count > GA_MOST_ANGLES)
        return GA_FAIL_AT(error, entry->place, "%s has more than %d torsions of the fitted types",
                          entry->molecule->name, GA_MOST_ANGLES);
    memcpy(dataset->name, entry->name, sizeof dataset->name);
    dataset->weight = entry->weight;
    dataset->protocol = entry->protocol;
    dataset->angle_count = instances->count;
    dataset->angle_types = calloc((size_t)instances->count, sizeof *dataset->angle_types);
    for (int i = 0; dataset->angle_types && i < instances->count; i++)
        dataset->angle_types[i] = instances->items[i].type;
    return dataset->angle_types || GA_NO_MEMORY(error);
}

bool ga_measure_dataset(struct ga_torsion_model *model, const struct ga_dataset_entry *entry,
                        struct ga_pool *pool, struct ga_error *error) {
    struct work work = {.model = model, .recipe = {.model = model, .entry = entry}};
    work.dataset = ga_array_push(&model->datasets, &model->dataset_count, sizeof *work.dataset);
    if (!work.dataset)
        return GA_NO_MEMORY(error);
    model->test_count += entry->test;
    bool ok = describe_dataset(&work, error) && ga_frame_stream_open(&work.stream, entry, error) &&
              measure_stream(&work, pool, error) && ga_check_supplied(entry, &work.offsets, error);
    ga_frame_stream_close(&work.stream);
    free(work.recipe.instances.items);
    return ok && (work.dataset->rows >= 2 ||
                  GA_FAIL_AT(error, entry->place,
                             "dataset '%s' has one conformer; the score compares pairs, so it "
                             "needs at least two",
                             entry->name));
}
