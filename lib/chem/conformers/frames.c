#include "lib/chem/conformers/conformers.h"

#include <stdlib.h>

#include "lib/chem/conformers/source.h"

struct ga_frames {
    struct ga_source source;
};

void ga_error_at_frame(struct ga_error *error, const struct ga_frame *frame) {
    ga_error_set(error, frame->place, "%s", "");
    if (frame->place.line == 0)
        ga_error_add(error, "frame %ld: ", frame->number);
}

struct ga_frames *ga_frames_open(struct ga_patterns files, struct ga_atoms atoms,
                                 struct ga_error *error) {
    struct ga_frames *frames = malloc(sizeof *frames);
    if (!frames) {
        (void)GA_NO_MEMORY(error);
        return NULL;
    }
    frames->source = (struct ga_source){.atoms = atoms, .needed = GA_COORDINATES};
    if (ga_source_open(&frames->source, files, error))
        return frames;
    ga_frames_close(frames);
    return NULL;
}

void ga_frames_close(struct ga_frames *frames) {
    if (frames)
        ga_source_close(&frames->source);
    free(frames);
}

bool ga_frames_next(struct ga_frames *frames, const struct ga_frame **frame,
                    struct ga_error *error) {
    return ga_source_next(&frames->source, frame, error);
}
