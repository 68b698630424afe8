/* AMBER's text trajectories (mdcrd) and restart files (rst7). Their fields have a fixed width and
 * may touch. Each frame starts on a new line, so the length of every line is known in advance. */
#include <math.h>
#include <string.h>

#include "lib/chem/conformers/internal.h"

struct layout {
    int width;
    int per_line;
};

static const struct layout mdcrd_layout = {8, 10};
static const struct layout rst7_layout = {12, 6};

static bool read_row(const struct ga_source *source, struct layout layout, int count,
                     double *values, struct ga_error *error) {
    const struct ga_input *input = &source->input;
    int length = ga_trimmed_length(input->line);
    if (length % layout.width != 0)
        return GA_FAIL_AT(error, input->place,
                          "expected %d numbers of %d characters each, found %d characters; the "
                          "file was cut off, edited, or joined to another",
                          count, layout.width, length);
    if (length != count * layout.width)
        return GA_FAIL_AT(error, input->place,
                          "found %d numbers where frame %ld of the topology's %d atoms needs %d; "
                          "the file holds another molecule, or was cut off",
                          length / layout.width, source->frame.number, source->atoms.count, count);
    struct ga_field field = {input->line, layout.width};
    for (int i = 0; i < count; i++, field.text += layout.width) {
        if (!ga_read_field(field, "a coordinate", input->place, &values[i], error))
            return false;
        if (field.text[4] != '.')
            return GA_FAIL_AT(error, input->place, "'%.*s' is not in AMBER's columns", field.length,
                              field.text);
    }
    return true;
}

/* Starts at the current line. */
static bool read_coordinates(struct ga_source *source, struct layout layout,
                             struct ga_error *error) {
    int total = 3 * source->atoms.count;
    source->frame.place = source->input.place;
    for (int done = 0; done < total; done += layout.per_line) {
        int count = total - done < layout.per_line ? total - done : layout.per_line;
        if ((done > 0 && !ga_source_need_row(source, error)) ||
            !read_row(source, layout, count, source->xyz + done, error))
            return false;
    }
    return true;
}

struct mdcrd {
    int box_fields; /* 0, 3 or 6, as after the first frame */
    bool looked_on; /* the current line is the next frame's first */
};

static double distance_to_nearest(const double point[3], const double *xyz, int count) {
    double nearest = INFINITY;
    for (int i = 0; i < count; i++, xyz += 3)
        nearest = fmin(nearest, ga_point_distance(xyz, point));
    return nearest;
}

/* 10 atoms and a box make the same lines as 11 atoms, so the first frame's geometry must tell. */
static bool check_box_is_no_atom(const struct ga_source *source, const double box[3],
                                 struct ga_error *error) {
    const double longest_bond = 2.2;
    int count = source->atoms.count;
    if (count % 10 != 0 || source->frame.number > 1 || box[0] == 0 ||
        distance_to_nearest(box, source->xyz, count) > longest_bond)
        return true;
    return GA_FAIL_AT(error, source->input.place,
                      "this line seems to hold atoms beyond the topology's %d; if it is a box, "
                      "remove it (cpptraj: trajout FILE nobox)",
                      count);
}

static bool check_last_atom_is_no_box(const struct ga_source *source, struct ga_error *error) {
    const double farthest_contact = 4.0;
    int others = source->atoms.count - 1;
    const double *last = source->xyz + 3 * (size_t)others;
    if (others % 10 != 0 || last[0] <= 0 || last[1] <= 0 || last[2] <= 0 ||
        distance_to_nearest(last, source->xyz, others) < farthest_contact)
        return true;
    return GA_FAIL_AT(error, source->input.place,
                      "this line seems to be the box of %d atoms, but the topology has %d; if it "
                      "is a distant atom, give the frames as NetCDF or xyz",
                      others, others + 1);
}

static bool read_box(struct ga_source *source, int fields, struct ga_error *error) {
    double box[6] = {0};
    if (!read_row(source, mdcrd_layout, fields, box, error))
        return false;
    for (int i = 0; i < fields; i++)
        if (box[i] < 0)
            return GA_FAIL_AT(error, source->input.place,
                              "this line is no box, so the frames have more atoms than the "
                              "topology's %d",
                              source->atoms.count);
    return check_box_is_no_atom(source, box, error);
}

/* The line after the first frame shows whether the frames have boxes. */
static bool look_for_box(struct ga_source *source, struct mdcrd *mdcrd, struct ga_error *error) {
    struct ga_input *input = &source->input;
    if (!check_last_atom_is_no_box(source, error) || !ga_source_next_row(source, error))
        return false;
    source->ended = false;
    int fields = input->line ? ga_trimmed_length(input->line) / mdcrd_layout.width : 0;
    if ((fields == 3 || fields == 6) && !strstr(input->line, "REMD")) {
        mdcrd->box_fields = fields;
        return read_box(source, fields, error);
    }
    mdcrd->looked_on = input->line != NULL;
    return true;
}

static bool is_replica_header(const char *line) {
    return ga_starts_with(line, "REMD") || ga_starts_with(line, "HREMD");
}

/* The first line is the title, whatever it holds; but a blank or a comment may stand above that. */
static bool skip_title(struct ga_source *source, struct ga_error *error) {
    const struct ga_input *input = &source->input;
    bool may_follow = ga_is_empty_row(input->line) || ga_is_comment(input->line);
    if (!ga_source_next_row(source, error))
        return false;
    return !may_follow || source->ended || !ga_is_title(input->line) ||
           is_replica_header(input->line) || ga_source_next_row(source, error);
}

static bool start_mdcrd(struct ga_source *source, struct ga_error *error) {
    if (source->atoms.count < 3)
        return GA_FAIL_IN(error, source->input.place.file,
                          "with fewer than 3 atoms, mdcrd frames cannot be told from boxes");
    if (!ga_source_need_line(source, error))
        return false;
    struct ga_error no_numbers;
    double row[10];
    if (read_row(source, mdcrd_layout, 10, row, &no_numbers))
        return GA_FAIL_AT(error, source->input.place,
                          "an mdcrd file starts with a title line; add one");
    struct mdcrd *mdcrd = source->state;
    mdcrd->looked_on = true;
    return skip_title(source, error);
}

static bool next_mdcrd(struct ga_source *source, struct ga_error *error) {
    struct mdcrd *mdcrd = source->state;
    if (!mdcrd->looked_on && !ga_source_next_row(source, error))
        return false;
    mdcrd->looked_on = false;
    if (source->ended)
        return true;
    if ((is_replica_header(source->input.line) && !ga_source_need_line(source, error)) ||
        !read_coordinates(source, mdcrd_layout, error))
        return false;
    if (source->frame.number == 1)
        return look_for_box(source, mdcrd, error);
    return mdcrd->box_fields == 0 ||
           (ga_source_need_row(source, error) && read_box(source, mdcrd->box_fields, error));
}

const struct ga_format ga_mdcrd_format = {
    .name = "an mdcrd trajectory",
    .contents = GA_COORDINATES,
    .state_size = sizeof(struct mdcrd),
    .start = start_mdcrd,
    .next = next_mdcrd,
};

/* Velocities and a box may follow the coordinates, but nothing else. */
static bool skip_rest_of_rst7(struct ga_source *source, struct ga_error *error) {
    int velocity_lines = (source->atoms.count + 1) / 2;
    int lines = -1;
    for (; !source->ended; lines++)
        if (!ga_source_next_row(source, error))
            return false;
    return lines <= 1 || lines == velocity_lines || lines == velocity_lines + 1 ||
           GA_FAIL_IN(error, source->input.place.file,
                      "the %d lines after the coordinates are not velocities and a box; the file "
                      "was cut off, or joined to another",
                      lines);
}

static bool next_rst7(struct ga_source *source, struct ga_error *error) {
    if (source->frame.number > 1)
        return skip_rest_of_rst7(source, error);
    if (!ga_source_need_line(source, error) || !skip_title(source, error) ||
        (source->ended && !ga_source_need_line(source, error)))
        return false;
    const char *cursor = source->input.line;
    return ga_read_atom_count(source, ga_next_field(&cursor), error) &&
           ga_source_need_row(source, error) && read_coordinates(source, rst7_layout, error);
}

const struct ga_format ga_rst7_format = {
    .name = "an AMBER restart file",
    .contents = GA_COORDINATES,
    .next = next_rst7,
};
