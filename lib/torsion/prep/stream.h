/* Streams a dataset's conformers with their energies, in the order of the model's rows. */
#ifndef GA_PREP_STREAM_H
#define GA_PREP_STREAM_H

#include "lib/chem/conformers/conformers.h"
#include "lib/torsion/prep/datasets.h"

struct ga_frame_stream {
    /* The conformer last read. These last until the next. */
    const struct ga_frame *frame; /* NULL after the last */
    const struct ga_energy *energy;
    const struct ga_energy *mm_energy; /* NULL unless the dataset supplies them */
    long count;                        /* read so far */

    const struct ga_dataset_entry *entry;
    struct ga_conformers *conformers;
    struct ga_energies *mm_energies;
};

/* Borrows the entry. Close the stream even if this fails. */
GA_CHECKED bool ga_frame_stream_open(struct ga_frame_stream *stream,
                                     const struct ga_dataset_entry *entry, struct ga_error *error);
void ga_frame_stream_close(struct ga_frame_stream *stream);

/* Fails if the files do not all end together. */
GA_CHECKED bool ga_frame_stream_next(struct ga_frame_stream *stream, struct ga_error *error);

#endif
