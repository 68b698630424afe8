#include "lib/torsion/check/residuals.h"

#include "lib/chem/mm/mm.h"
#include "lib/torsion/prep/stream.h"

/* MM energies that were supplied cannot be computed again, so they move as the topology's do. */
static bool find_residual(const struct ga_frame_stream *stream,
                          const struct ga_mm_topology *rebuilt, double before, double *residual,
                          struct ga_error *error) {
    const struct ga_frame *frame = stream->frame;
    struct ga_mm_energy now;
    struct ga_mm_energy old;
    if (!ga_mm_energy(rebuilt, frame->xyz, frame->place, &now, error) ||
        (stream->mm_energy &&
         !ga_mm_energy(&stream->entry->molecule->topology, frame->xyz, frame->place, &old, error)))
        return false;
    *residual = (stream->mm_energy ? before + old.total : stream->energy->kcal_per_mol) - now.total;
    return true;
}

bool ga_rebuilt_residuals(const struct ga_dataset_entry *entry,
                          const struct ga_mm_topology *rebuilt, int rows, const double *before,
                          double *residuals, struct ga_error *error) {
    struct ga_frame_stream stream;
    bool ok = ga_frame_stream_open(&stream, entry, error);
    for (int row = 0; ok && row < rows; row++)
        ok = ga_frame_stream_next(&stream, error) &&
             (stream.frame || GA_FAIL_AT(error, entry->place,
                                         "this dataset's files changed while they were read")) &&
             find_residual(&stream, rebuilt, before[row], &residuals[row], error);
    ga_frame_stream_close(&stream);
    return ok;
}
