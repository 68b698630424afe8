/* AMBER NetCDF trajectories and restart files, after version 1.0 of the AMBER convention.
 * libnetcdf is loaded when such a file turns up: it pulls in dozens of libraries, which would slow
 * the start of every tool, and compute nodes often lack it. */
#include "lib/chem/conformers/internal.h"

#ifdef GA_NETCDF_SONAME

#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* --- Whether the file is whole */

enum { MOST_DIMENSIONS = 1024 };

/* libnetcdf reads the missing end of a classic file as zeros, and has no call that tells where the
 * data should end. So this walks the header, as the NetCDF Classic Format Specification lays it
 * out. Sizes are doubles, which hold any real one exactly and cannot wrap round on a false one. */
struct header {
    FILE *file;
    double file_size;
    int count_bytes;
    int offset_bytes;
    bool broken;
    int dimension_count;
    double dimensions[MOST_DIMENSIONS]; /* 0 for the one that counts records */
};

static double read_unsigned(struct header *header, int bytes) {
    double value = 0;
    for (int i = 0; i < bytes && !header->broken; i++) {
        int byte = getc(header->file);
        header->broken = byte == EOF;
        value = 256 * value + byte;
    }
    return header->broken ? 0 : value;
}

/* Of things in the header itself, so never more than the file has bytes. */
static long read_count(struct header *header) {
    double count = read_unsigned(header, header->count_bytes);
    if (count > header->file_size)
        header->broken = true;
    return header->broken ? 0 : (long)count;
}

static long read_list_length(struct header *header) {
    read_unsigned(header, 4); /* its tag */
    return read_count(header);
}

static int read_type_size(struct header *header) {
    static const int sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    double type = read_unsigned(header, 4);
    if (type < 1 || type > 11)
        header->broken = true;
    return header->broken ? 0 : sizes[(int)type];
}

static void skip_array(struct header *header, int item_size) {
    long bytes = read_count(header) * item_size;
    if (!header->broken && fseek(header->file, (bytes + 3) / 4 * 4, SEEK_CUR) != 0)
        header->broken = true;
}

static void read_dimensions(struct header *header) {
    long count = read_list_length(header);
    if (count > MOST_DIMENSIONS)
        header->broken = true;
    while (!header->broken && header->dimension_count < count) {
        skip_array(header, 1);
        header->dimensions[header->dimension_count++] = read_unsigned(header, header->count_bytes);
    }
}

static void skip_attributes(struct header *header) {
    for (long left = read_list_length(header); left > 0 && !header->broken; left--) {
        skip_array(header, 1);
        skip_array(header, read_type_size(header));
    }
}

/* Where the last variable's data ends. */
static double read_variables(struct header *header, double records) {
    double fixed_end = 0;
    double first_record_end = 0;
    double record_size = 0;
    for (long left = read_list_length(header); left > 0 && !header->broken; left--) {
        bool in_records = false;
        double size = 1;
        skip_array(header, 1);
        for (long rank = read_count(header); rank > 0 && !header->broken; rank--) {
            long dimension = read_count(header);
            if (dimension >= header->dimension_count)
                header->broken = true;
            double length = header->broken ? 1 : header->dimensions[dimension];
            in_records |= length == 0;
            size *= fmax(length, 1);
        }
        skip_attributes(header);
        size *= read_type_size(header);
        read_unsigned(header, header->count_bytes); /* the size again, but capped */
        double end = read_unsigned(header, header->offset_bytes) + size;
        if (in_records) {
            first_record_end = fmax(first_record_end, end);
            record_size += 4 * ceil(size / 4);
        } else {
            fixed_end = fmax(fixed_end, end);
        }
    }
    return fmax(fixed_end, records > 0 ? first_record_end + (records - 1) * record_size : 0);
}

static bool check_classic(struct header *header, int version, const char *path,
                          struct ga_error *error) {
    header->count_bytes = version == 5 ? 8 : 4;
    header->offset_bytes = version == 1 ? 4 : 8;
    double records = read_unsigned(header, header->count_bytes);
    read_dimensions(header);
    skip_attributes(header);
    double end = read_variables(header, records);
    if (header->broken)
        return GA_FAIL_IN(error, path, "the NetCDF header is cut off or damaged");
    return header->file_size >= end ||
           GA_FAIL_IN(error, path, "the file was cut off: it has %.0f of its %.0f bytes",
                      header->file_size, end);
}

/* HDF5 checks NetCDF-4 files itself. */
static bool check_size(const char *path, struct ga_error *error) {
    struct header header = {.file = fopen(path, "rb")};
    struct stat status;
    char magic[4];
    bool ok = header.file && fstat(fileno(header.file), &status) == 0 &&
              fread(magic, sizeof magic, 1, header.file) == 1;
    if (!ok) {
        ok = GA_FAIL_IN(error, path, "cannot read: %s", strerror(errno));
    } else if (memcmp(magic, "CDF", 3) == 0) {
        header.file_size = (double)status.st_size;
        ok = check_classic(&header, magic[3], path, error);
    }
    if (header.file)
        (void)fclose(header.file);
    return ok;
}

/* --- Its frames */

// clang-format off
#define FUNCTIONS(X) \
    X(nc_open) X(nc_close) X(nc_strerror) X(nc_inq_varid) X(nc_inq_var) X(nc_inq_dimlen) \
    X(nc_inq_att) X(nc_get_att_text) X(nc_get_att_double) X(nc_get_vara_double)
// clang-format on

struct netcdf {
#define DECLARE(name) __typeof__(name) *(name);
    FUNCTIONS(DECLARE)
#undef DECLARE
    const char *path;
    bool is_open;
    int file;
    int variable;
    int rank; /* 3 in a trajectory; 2 in a restart file, which has no dimension for frames */
    size_t frames;
    double scale;
    double fill;
};

/* The calls used here are the same in every version. The library is never unloaded. */
static bool load_library(struct netcdf *nc, struct ga_error *error) {
    const char *chosen = getenv("GAPIPE_NETCDF");
    void *library = dlopen(chosen && *chosen ? chosen : GA_NETCDF_SONAME, RTLD_LAZY);
    bool ok = library != NULL;
#define LOAD(name) ok = ok && (*(void **)&nc->name = dlsym(library, #name)) != NULL;
    FUNCTIONS(LOAD)
#undef LOAD
    return ok || GA_FAIL_IN(error, nc->path,
                            "reading NetCDF needs libnetcdf (%s); install it, set GAPIPE_NETCDF to "
                            "its path, or convert the file to mdcrd",
                            dlerror());
}

static bool check(const struct netcdf *nc, int status, struct ga_error *error) {
    return status == NC_NOERR ||
           GA_FAIL_IN(error, nc->path, "cannot read: %s", nc->nc_strerror(status));
}

/* libnetcdf takes some names for URLs, and would go to the network; never a resolved path. */
static bool open_file(struct netcdf *nc, struct ga_error *error) {
    char *resolved = realpath(nc->path, NULL);
    if (!resolved)
        return GA_FAIL_IN(error, nc->path, "cannot open: %s", strerror(errno));
    nc->is_open = check(nc, nc->nc_open(resolved, NC_NOWRITE, &nc->file), error);
    free(resolved);
    return nc->is_open;
}

static bool read_shape(struct netcdf *nc, struct ga_atoms atoms, struct ga_error *error) {
    if (nc->nc_inq_varid(nc->file, "coordinates", &nc->variable) != NC_NOERR)
        return GA_FAIL_IN(error, nc->path, "this NetCDF file has no variable 'coordinates'");
    nc_type type = NC_NAT;
    if (!check(nc, nc->nc_inq_var(nc->file, nc->variable, NULL, &type, &nc->rank, NULL, NULL),
               error))
        return false;
    int dimensions[3];
    size_t lengths[3] = {1, 0, 0};
    if (nc->rank == 2 || nc->rank == 3) {
        int status = nc->nc_inq_var(nc->file, nc->variable, NULL, NULL, NULL, dimensions, NULL);
        for (int i = 0; i < nc->rank && status == NC_NOERR; i++)
            status = nc->nc_inq_dimlen(nc->file, dimensions[i], &lengths[3 - nc->rank + i]);
        if (!check(nc, status, error))
            return false;
    }
    if (lengths[2] != 3 || (type != NC_FLOAT && type != NC_DOUBLE))
        return GA_FAIL_IN(error, nc->path,
                          "'coordinates' is not real numbers by frame, atom and axis, as the AMBER "
                          "convention has it");
    nc->frames = lengths[0];
    return ga_check_atom_count(atoms, (long)lengths[1], (struct ga_place){nc->path, 0}, error);
}

/* Leaves the value alone if there is no such attribute. */
static bool read_number(const struct netcdf *nc, const char *name, double *value,
                        struct ga_error *error) {
    size_t length = 0;
    if (nc->nc_inq_att(nc->file, nc->variable, name, NULL, &length) == NC_ENOTATT)
        return true;
    return (length == 1 &&
            nc->nc_get_att_double(nc->file, nc->variable, name, value) == NC_NOERR) ||
           GA_FAIL_IN(error, nc->path, "the %s of 'coordinates' is not one number", name);
}

static bool check_unit(const struct netcdf *nc, struct ga_error *error) {
    char unit[32] = "";
    size_t length = 0;
    if (nc->nc_inq_att(nc->file, nc->variable, "units", NULL, &length) == NC_NOERR &&
        length < sizeof unit)
        nc->nc_get_att_text(nc->file, nc->variable, "units", unit);
    return ga_same_start(unit, "angstrom", 8) ||
           GA_FAIL_IN(error, nc->path,
                      "the units of 'coordinates' are '%s'; the AMBER convention has 'angstrom'",
                      unit);
}

static bool start_netcdf(struct ga_source *source, struct ga_error *error) {
    struct netcdf *nc = source->state;
    *nc = (struct netcdf){.path = source->input.place.file, .scale = 1, .fill = NC_FILL_DOUBLE};
    if (*ga_input_peek(&source->input) && ga_stream_is_gzipped(source->input.stream))
        return GA_FAIL_IN(error, nc->path, "a NetCDF file cannot be read gzipped; gunzip it");
    if (!check_size(nc->path, error) || !load_library(nc, error) || !open_file(nc, error))
        return false;
    if (!read_shape(nc, source->atoms, error) || !check_unit(nc, error))
        return false;
    return read_number(nc, "scale_factor", &nc->scale, error) &&
           read_number(nc, "_FillValue", &nc->fill, error);
}

/* A frame that was never written holds the fill value or, as AMBER turns filling off, zeros. */
static bool scale_frame(const struct netcdf *nc, struct ga_source *source, struct ga_error *error) {
    bool all_zero = source->atoms.count > 1;
    bool missing = false;
    for (int i = 0; i < 3 * source->atoms.count; i++) {
        missing |= source->xyz[i] == nc->fill;
        source->xyz[i] *= nc->scale;
        missing |= !isfinite(source->xyz[i]);
        all_zero &= source->xyz[i] == 0;
    }
    if (!missing && !all_zero)
        return true;
    ga_error_at_frame(error, &source->frame);
    ga_error_add(error, "the coordinates were never written, or are not finite");
    return false;
}

static bool next_netcdf(struct ga_source *source, struct ga_error *error) {
    const struct netcdf *nc = source->state;
    size_t start[3] = {(size_t)source->frame.number - 1, 0, 0};
    size_t count[3] = {1, (size_t)source->atoms.count, 3};
    source->ended = start[0] == nc->frames;
    if (source->ended)
        return true;
    source->frame.place = (struct ga_place){nc->path, 0};
    int status = nc->nc_get_vara_double(nc->file, nc->variable, &start[3 - nc->rank],
                                        &count[3 - nc->rank], source->xyz);
    return check(nc, status, error) && scale_frame(nc, source, error);
}

static void finish_netcdf(void *state) {
    const struct netcdf *nc = state;
    if (nc->is_open)
        nc->nc_close(nc->file);
}

const struct ga_format ga_netcdf_format = {
    .name = "a NetCDF file",
    .contents = GA_COORDINATES,
    .state_size = sizeof(struct netcdf),
    .start = start_netcdf,
    .next = next_netcdf,
    .finish = finish_netcdf,
};

#else

static bool refuse_netcdf(struct ga_source *source, struct ga_error *error) {
    return GA_FAIL_IN(error, source->input.place.file,
                      "this build cannot read NetCDF, as netcdf.h was missing; install "
                      "libnetcdf-dev and build again, or convert the file to mdcrd");
}

const struct ga_format ga_netcdf_format = {
    .name = "a NetCDF file",
    .contents = GA_COORDINATES,
    .next = refuse_netcdf,
};

#endif
