#include "lib/torsion/prep/stream.h"

/* The readers speak of `unit` and `column`. */
static bool fail_in_mm_energies(struct ga_error *error) {
    ga_error_add(error, " (this is mm_energies, whose keys are mm_unit and mm_column)");
    return false;
}

bool ga_frame_stream_open(struct ga_frame_stream *stream, const struct ga_dataset_entry *entry,
                          struct ga_error *error) {
    struct ga_atoms atoms = ga_atoms_of(entry->molecule);
    *stream = (struct ga_frame_stream){.entry = entry};
    stream->conformers = ga_conformers_open(entry->coordinates, entry->energies, atoms, error);
    if (!stream->conformers || entry->mm_energies.files.count == 0)
        return stream->conformers != NULL;
    stream->mm_energies = ga_energies_open(entry->mm_energies, atoms, error);
    return stream->mm_energies || fail_in_mm_energies(error);
}

void ga_frame_stream_close(struct ga_frame_stream *stream) {
    ga_conformers_close(stream->conformers);
    ga_energies_close(stream->mm_energies);
    *stream = (struct ga_frame_stream){0};
}

static bool next_mm_energy(struct ga_frame_stream *stream, struct ga_error *error) {
    const struct ga_dataset_entry *entry = stream->entry;
    if (!ga_energies_next(stream->mm_energies, &stream->mm_energy, error))
        return fail_in_mm_energies(error);
    if (stream->mm_energy && !stream->frame)
        return GA_FAIL_AT(error, stream->mm_energy->place,
                          "this MM energy has no frame: dataset '%s' has only %ld", entry->name,
                          stream->count);
    if (stream->frame && !stream->mm_energy)
        return GA_FAIL_AT(error, entry->place,
                          "dataset '%s' has more frames than its %ld mm_energies; give one for "
                          "each frame",
                          entry->name, stream->count);
    return true;
}

bool ga_frame_stream_next(struct ga_frame_stream *stream, struct ga_error *error) {
    struct ga_conformer conformer;
    if (!ga_conformers_next(stream->conformers, &conformer, error))
        return false;
    stream->frame = conformer.frame;
    stream->energy = conformer.energy;
    if (stream->mm_energies && !next_mm_energy(stream, error))
        return false;
    stream->count += stream->frame != NULL;
    return true;
}
