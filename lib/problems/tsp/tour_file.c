#include "lib/problems/tsp/tour_file.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/problems/tsp/tsplib.h"

bool ga_is_tour_file(const char *text) {
    return ga_find_text(text, "_SECTION") != NULL;
}

/* Takes the -1 that ends a tour, if it is next. */
static bool take_end_mark(struct ga_tsplib *file) {
    if (!file->rest || strcspn(file->rest, GA_BLANKS) != 2 || strncmp(file->rest, "-1", 2) != 0)
        return false;
    file->rest += 2;
    return true;
}

static bool check_visits(const struct ga_tsplib *file, int cities, const bool *seen, int count,
                         struct ga_error *error) {
    int missing = 0;
    while (missing < cities && seen[missing])
        missing++;
    return count == cities ||
           GA_FAIL_AT(error, file->input->place,
                      "the tour ends after %d of the instance's %d cities, without city %d", count,
                      cities, missing + 1);
}

/* A second -1 ends the section, though few files have it. */
static bool read_stops(struct ga_tsplib *file, int cities, double *stops, struct ga_error *error) {
    bool *seen = calloc((size_t)cities, sizeof *seen);
    bool ok = (seen || GA_NO_MEMORY(error)) && ga_tsplib_skip_blanks(file, error);
    int count = 0;
    while (ok && ga_tsplib_at_data(file) && !take_end_mark(file)) {
        int city = 0;
        ok = ga_tsplib_take_city(file, cities, seen, &city, error) &&
             ga_tsplib_skip_blanks(file, error);
        if (ok)
            stops[count++] = city + 1;
    }
    ok = ok && check_visits(file, cities, seen, count, error) && ga_tsplib_skip_blanks(file, error);
    free(seen);
    if (ok && take_end_mark(file))
        ok = ga_tsplib_skip_blanks(file, error);
    return ok && (!ga_tsplib_at_data(file) ||
                  GA_FAIL_AT(error, file->input->place, "a second tour starts here; keep one"));
}

static bool read_heading(struct ga_tsplib *file, const char *keyword, int cities,
                         struct ga_error *error) {
    struct ga_place place = file->input->place;
    if (strcmp(keyword, "DIMENSION") == 0) {
        int dimension = 0;
        return ga_tsplib_take_dimension(file, &dimension, error) &&
               (dimension == cities ||
                GA_FAIL_AT(error, place, "this is a tour of %d cities, but the instance has %d",
                           dimension, cities));
    }
    static const char *const others[] = {"NAME", "COMMENT", "TYPE", NULL};
    if (ga_find_word(others, keyword) < 0)
        return GA_FAIL_AT(error, place, "'%.40s' is not a keyword of a TSPLIB tour", keyword);
    const char *value = ga_tsplib_take_choice(file);
    return strcmp(keyword, "TYPE") != 0 || strcmp(value, "TOUR") == 0 ||
           GA_FAIL_AT(error, place, "TYPE is '%.40s', where a tour has TOUR", value);
}

bool ga_tour_read(struct ga_input *input, int cities, double *stops, struct ga_error *error) {
    ga_input_limit(input, GA_LARGEST_TOUR_FILE);
    struct ga_tsplib file = {.input = input};
    for (bool found = false;;) {
        char *keyword = NULL;
        if (!ga_tsplib_next_keyword(&file, &keyword, error))
            return false;
        if (!keyword)
            return found ||
                   GA_FAIL_IN(error, input->place.file, "not a TSPLIB tour: no TOUR_SECTION");
        bool is_tour = strcmp(keyword, "TOUR_SECTION") == 0;
        if (is_tour && found)
            return GA_FAIL_AT(error, input->place, "a second tour starts here; keep one");
        if (!(is_tour ? read_stops(&file, cities, stops, error)
                      : read_heading(&file, keyword, cities, error)))
            return false;
        found = found || is_tour;
    }
}

void ga_tour_print(const struct ga_instance *instance, const int32_t *order, int64_t length,
                   struct ga_buffer *out) {
    ga_buffer_print(out,
                    "NAME : %s.tour\nCOMMENT : Length = %" PRId64
                    "\nTYPE : TOUR\nDIMENSION : %d\nTOUR_SECTION\n",
                    instance->name, length, instance->cities);
    for (int place = 0; place < instance->cities; place++)
        ga_buffer_print(out, "%d\n", order[place] + 1);
    ga_buffer_print(out, "-1\nEOF\n");
}
