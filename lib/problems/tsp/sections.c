#include "lib/problems/tsp/sections.h"

#include <stdlib.h>

#include "lib/base/base.h"
#include "lib/base/text.h"
#include "lib/io/input.h"

const char *const ga_weight_formats[] = {
    "FUNCTION",       "FULL_MATRIX",    "UPPER_ROW", "LOWER_ROW",
    "UPPER_DIAG_ROW", "LOWER_DIAG_ROW", "UPPER_COL", "LOWER_COL",
    "UPPER_DIAG_COL", "LOWER_DIAG_COL", NULL};

/* The part of each row that a format lists. One triangle by columns is the other by rows. */
static const struct layout {
    bool left, diagonal, right;
} layouts[] = {{0, 0, 0}, {1, 1, 1}, {0, 0, 1}, {1, 0, 0}, {0, 1, 1},
               {1, 1, 0}, {1, 0, 0}, {0, 0, 1}, {1, 1, 0}, {0, 1, 1}};

static bool take_coordinate(struct ga_tsplib *file, double *value, struct ga_error *error) {
    const char *word = ga_next_word(&file->rest);
    if (!ga_parse_real(word, value))
        return GA_FAIL_AT(error, file->input->place, "the coordinate '%.40s' is not a number%s",
                          word, ga_number_advice(word));
    return fabs(*value) <= GA_LARGEST_COORDINATE ||
           GA_FAIL_AT(error, file->input->place,
                      "the coordinate %.40s is beyond %.0f, so distances could pass 32 bits; use a "
                      "larger unit",
                      word, GA_LARGEST_COORDINATE);
}

static bool take_point(struct ga_tsplib *file, int cities, int dimensions, bool *seen,
                       struct ga_point *points, struct ga_error *error) {
    int words = ga_count_words(file->rest);
    if (words != 1 + dimensions)
        return GA_FAIL_AT(error, file->input->place,
                          "expected a city's number and %d coordinates, but found %d value%s%s",
                          dimensions, words, words == 1 ? "" : "s", ga_row_advice(file->input));
    int city = 0;
    return ga_tsplib_take_city(file, cities, seen, &city, error) &&
           take_coordinate(file, &points[city].x, error) &&
           take_coordinate(file, &points[city].y, error) &&
           (dimensions == 2 || take_coordinate(file, &points[city].z, error));
}

/* Only names that confirm the order of the columns: "id x y", or "city lat lon". */
static bool skip_column_names(struct ga_tsplib *file, struct ga_error *error) {
    if (!file->rest || !ga_is_row_of_names(file->rest) || strchr(file->rest, ':'))
        return true;
    const char *second = file->rest + strcspn(file->rest, GA_BLANKS);
    second += strspn(second, GA_BLANKS);
    if (!ga_same_start(second, "x", 1) && !ga_same_start(second, "lat", 3))
        return true;
    file->rest = NULL;
    return ga_tsplib_skip_blanks(file, error);
}

bool ga_read_points(struct ga_tsplib *file, int cities, int dimensions, struct ga_point **points,
                    struct ga_error *error) {
    *points = calloc((size_t)cities, sizeof **points);
    bool *seen = calloc((size_t)cities, sizeof *seen);
    bool ok = ((*points && seen) || GA_NO_MEMORY(error)) && ga_tsplib_skip_blanks(file, error) &&
              skip_column_names(file, error);
    int count = 0;
    for (; ok && ga_tsplib_at_data(file); count++)
        ok = take_point(file, cities, dimensions, seen, *points, error) &&
             ga_tsplib_skip_blanks(file, error);
    free(seen);
    return ok && (count == cities ||
                  GA_FAIL_AT(error, file->input->place,
                             "the section ends after %d cities, but DIMENSION is %d; is the file "
                             "cut short?",
                             count, cities));
}

struct matrix_reader {
    struct ga_tsplib *file;
    const char *format;
    struct layout layout;
    struct ga_instance *instance;
    size_t taken, expected;
    double diagonal; /* its first entry */
};

static bool fail_on_count(const struct matrix_reader *reader, struct ga_error *error) {
    ga_error_set(error, reader->file->input->place, "%s of %d cities has %zu weights, but ",
                 reader->format, reader->instance->cities, reader->expected);
    if (reader->taken < reader->expected)
        ga_error_add(error, "the section ends after %zu", reader->taken);
    else
        ga_error_add(error, "the section goes on");
    ga_error_add(error, "; check DIMENSION and EDGE_WEIGHT_FORMAT");
    return false;
}

/* No tour uses the diagonal, and files fill it with 0 or 9999. One that varies shows that the
 * triangle is not the one declared. */
static bool check_diagonal(struct matrix_reader *reader, int row, double weight,
                           struct ga_error *error) {
    if (row == 0)
        reader->diagonal = weight;
    return weight == reader->diagonal || (reader->layout.left && reader->layout.right) ||
           GA_FAIL_AT(error, reader->file->input->place,
                      "as %s, city %d would be %g from itself; check EDGE_WEIGHT_FORMAT",
                      reader->format, row + 1, weight);
}

static bool take_weight(struct matrix_reader *reader, int row, int column, struct ga_error *error) {
    struct ga_tsplib *file = reader->file;
    if (!ga_tsplib_skip_blanks(file, error))
        return false;
    if (!ga_tsplib_at_data(file))
        return fail_on_count(reader, error);
    reader->taken++;
    const char *word = ga_next_word(&file->rest);
    double weight = 0;
    if (!ga_parse_real(word, &weight))
        return GA_FAIL_AT(error, file->input->place, "the weight '%.40s' is not a number%s", word,
                          ga_number_advice(word));
    if (row == column)
        return check_diagonal(reader, row, weight, error);
    if (weight < 0 || weight > INT32_MAX || weight != floor(weight))
        return GA_FAIL_AT(error, file->input->place,
                          "the weight %.40s is not a whole number from 0 to %d; scale or shift all "
                          "weights alike, which keeps the best tour",
                          word, INT32_MAX);
    int cities = reader->instance->cities;
    int32_t *entry = reader->instance->matrix + ga_row(row, cities) + column;
    if (reader->layout.right && column < row && *entry != weight)
        return GA_FAIL_AT(error, file->input->place,
                          "city %d to city %d is %.0f, but the way back is %d: only symmetric "
                          "instances can be solved",
                          row + 1, column + 1, weight, *entry);
    *entry = reader->instance->matrix[ga_row(column, cities) + (size_t)row] = (int32_t)weight;
    return true;
}

bool ga_read_matrix(struct ga_tsplib *file, int format, struct ga_instance *instance,
                    struct ga_error *error) {
    int cities = instance->cities;
    if (cities > GA_MOST_MATRIX_CITIES)
        return GA_FAIL_AT(error, file->input->place,
                          "a matrix may have at most %d cities, not %d; give coordinates instead",
                          GA_MOST_MATRIX_CITIES, cities);
    instance->matrix = calloc(ga_row(cities, cities), sizeof *instance->matrix);
    if (!instance->matrix) {
        ga_error_set(error, file->input->place, "a matrix of %d cities needs ", cities);
        ga_error_add_memory(error, (double)(ga_row(cities, cities) * sizeof *instance->matrix));
        return false;
    }
    struct layout layout = layouts[format];
    struct matrix_reader reader = {
        .file = file,
        .format = ga_weight_formats[format],
        .layout = layout,
        .instance = instance,
        .expected = ga_row(layout.left + layout.right, cities * (cities - 1) / 2) +
                    ga_row(layout.diagonal, cities)};
    for (int row = 0; row < cities; row++) {
        int end = layout.right ? cities : row + layout.diagonal;
        for (int column = layout.left ? 0 : row + !layout.diagonal; column < end; column++)
            if (!take_weight(&reader, row, column, error))
                return false;
    }
    return ga_tsplib_skip_blanks(file, error) &&
           (!ga_tsplib_at_data(file) || fail_on_count(&reader, error));
}
