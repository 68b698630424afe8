#include "lib/chem/conformers/netcdf_size.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_DIMENSIONS = 1024 };

/* Sizes are doubles, which hold any real one exactly and cannot wrap round on a damaged one. */
struct header {
    FILE *file;
    double file_size;
    int count_bytes;
    int offset_bytes;
    bool broken;
    int dimension_count;
    double dimensions[MOST_DIMENSIONS]; /* 0 for the one that counts records */
};

static double read_number(struct header *header, int bytes) {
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
    double count = read_number(header, header->count_bytes);
    if (count > header->file_size)
        header->broken = true;
    return header->broken ? 0 : (long)count;
}

static long read_list_length(struct header *header) {
    read_number(header, 4); /* its tag */
    return read_count(header);
}

static int read_type_size(struct header *header) {
    static const int sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    double type = read_number(header, 4);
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
        header->dimensions[header->dimension_count++] = read_number(header, header->count_bytes);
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
        read_number(header, header->count_bytes); /* the size again, but capped */
        double end = read_number(header, header->offset_bytes) + size;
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
    double records = read_number(header, header->count_bytes);
    read_dimensions(header);
    skip_attributes(header);
    double end = read_variables(header, records);
    if (header->broken)
        return GA_FAIL_IN(error, path, "the NetCDF header is cut off or damaged");
    return header->file_size >= end ||
           GA_FAIL_IN(error, path, "the file was cut off: it has %.0f of its %.0f bytes",
                      header->file_size, end);
}

bool ga_check_netcdf_size(const char *path, struct ga_error *error) {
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
