/* Minimises frames that are in memory. */
#include <stdlib.h>

#include "kernels/cpu/pool.h"
#include "lib/chem/relax/relax.h"

/* Fewer frames than this do not repay starting a thread. */
enum { FRAMES_PER_THREAD = 32 };

static bool minimise(const struct ga_mm_model *model, const struct ga_relax_batch *batch,
                     struct ga_error *error) {
    struct ga_relax_config config = {
        model, 1, ga_min(ga_divide_up(batch->count, FRAMES_PER_THREAD), ga_default_threads()),
        GA_SIMD_AUTO};
    char fault[GA_FAULT_SIZE];
    void *minimiser = ga_cpu_minimiser.open(&config, fault);
    bool ok = minimiser && ga_cpu_minimiser.run(minimiser, batch, fault);
    ga_cpu_minimiser.close(minimiser);
    return ok || GA_FAIL(error, "%s", fault);
}

bool ga_relax_frames(const struct ga_flexible_molecule *molecule, const double *starts, int count,
                     double *ends, struct ga_relaxed_frame *results, struct ga_error *error) {
    struct ga_mm_model model;
    bool ok = ga_mm_model_build(&model, molecule, error);
    int size = ga_pose_size(&model);
    int width = 3 * model.atom_count;
    float *poses = calloc(ga_row(count, size), sizeof *poses);
    struct ga_relax_task *tasks = calloc((size_t)count, sizeof *tasks);
    struct ga_minimum *minima = calloc((size_t)count, sizeof *minima);
    ok = ok && ((poses && tasks && minima) || GA_NO_MEMORY(error));
    for (int i = 0; ok && i < count; i++) {
        tasks[i].start = tasks[i].end = (int64_t)ga_row(i, size);
        ga_pose_from_frame(molecule, starts + ga_row(i, width), poses + tasks[i].start, &tasks[i]);
    }
    struct ga_relax_batch batch = {
        .count = count, .tasks = tasks, .starts = poses, .ends = poses, .minima = minima};
    ok = ok && minimise(&model, &batch, error);
    for (int i = 0; ok && i < count; i++)
        results[i] = (struct ga_relaxed_frame){
            minima[i].energy,
            ga_frame_from_pose(molecule, poses + tasks[i].end, &minima[i],
                               starts + ga_row(i, width), ends + ga_row(i, width))};
    free(poses);
    free(tasks);
    free(minima);
    ga_mm_model_free(&model);
    return ok;
}
