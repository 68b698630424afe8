#include "lib/problems/knapsack/reader.h"

#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/engine/problem/problem.h"
#include "lib/io/input.h"

enum { MOST_WORDS = 4, NO_COLUMN = -1 };

struct format {
    const char *name, *item_line;
    const char *tag; /* that opens an item's line, or NULL */
    int words, id, weight, value;
};

static const struct format pisinger = {"Pisinger", "VALUE WEIGHT", NULL, 2, NO_COLUMN, 1, 0};
static const struct format jooken = {"Jooken", "ID VALUE WEIGHT", NULL, 3, 0, 2, 1};
static const struct format zero_one = {"p zeroOne", "i ID WEIGHT VALUE", "i", 4, 1, 2, 3};

/* An item before the file's units are known. */
struct written_item {
    struct ga_amount weight, value;
    long line;
};

struct reading {
    struct ga_input input;
    struct ga_buffer *notes;
    const struct format *format;
    int count;
    int first_id;
    struct written_item *items;
    struct ga_amount capacity;
    struct ga_place capacity_place;
};

/* Returns the number of words, of which the first few are kept. */
static int split(char *line, const char *words[MOST_WORDS]) {
    int count = ga_count_words(line);
    for (int i = 0; i < MOST_WORDS; i++)
        words[i] = i < count ? ga_next_word(&line) : "";
    return count;
}

static bool read_capacity(struct reading *reading, const char *text, struct ga_error *error) {
    reading->capacity_place = reading->input.place;
    return ga_read_amount(text, "the capacity", reading->input.place, &reading->capacity, error);
}

static bool read_count(struct reading *reading, const char *text, struct ga_error *error) {
    int64_t count = 0;
    if (!ga_parse_whole(text, &count) || count < 1 || count > GA_MOST_GENES)
        return GA_FAIL_AT(error, reading->input.place,
                          "the number of items must be a whole number from 1 to %d, not '%.40s'%s",
                          GA_MOST_GENES, text, ga_number_advice(text));
    reading->count = (int)count;
    reading->items = calloc((size_t)count, sizeof *reading->items);
    return reading->items || GA_NO_MEMORY(error);
}

static bool is_tagged(const char *line, char tag) {
    return line && ga_to_lower(line[0]) == tag && strchr(GA_PUNCTUATION, line[1]);
}

static bool is_problem_line(const char *line) {
    return is_tagged(line, 'p');
}

static bool read_heading(struct reading *reading, struct ga_error *error) {
    struct ga_input *input = &reading->input;
    if (!ga_input_first_row(input, is_problem_line, reading->notes, error))
        return false;
    const char *words[MOST_WORDS];
    int count = input->line ? split(input->line, words) : 0;
    double number = 0;
    if (count == 4 && ga_same_word(words[0], "p") && ga_same_word(words[1], "zeroOne")) {
        reading->format = &zero_one;
        return read_capacity(reading, words[2], error) && read_count(reading, words[3], error);
    }
    if ((count == 1 || count == 2) && ga_parse_real(words[0], &number)) {
        reading->format = count == 1 ? &jooken : &pisinger;
        return read_count(reading, words[0], error) &&
               (count == 1 || read_capacity(reading, words[1], error));
    }
    return GA_FAIL_AT(error, input->place,
                      "not a knapsack file: it must open with 'ITEMS CAPACITY' (Pisinger), 'ITEMS' "
                      "(Jooken) or 'p zeroOne CAPACITY ITEMS'%s",
                      ga_row_advice(input));
}

static bool check_id(struct reading *reading, int index, const char *text, struct ga_error *error) {
    int64_t id = 0;
    bool whole = ga_parse_whole(text, &id);
    /* Pisinger's own generator writes Jooken's layout, but counts from 1. */
    if (whole && index == 0 && id == 1 && reading->format == &jooken)
        reading->first_id = 1;
    return (whole && id == reading->first_id + index) ||
           GA_FAIL_AT(error, reading->input.place,
                      "expected the item with ID %d, not '%.40s'; a %s file lists '%s' in order",
                      reading->first_id + index, text, reading->format->name,
                      reading->format->item_line);
}

/* Names are only passed over, so they must not say that the columns are in another order. */
static bool skip_column_names(struct reading *reading, struct ga_error *error) {
    struct ga_input *input = &reading->input;
    const struct format *format = reading->format;
    if (!input->line || !ga_is_row_of_names(input->line))
        return true;
    const char *weight = ga_find_text(input->line, "w");
    const char *value = ga_find_text(input->line, "v");
    value = value ? value : ga_find_text(input->line, "p");
    if (weight && value && (weight < value) != (format->weight < format->value))
        return GA_FAIL_AT(error, input->place,
                          "these names are in another order than the '%s' of a %s file; swap the "
                          "columns",
                          format->item_line, format->name);
    ga_note_title(input, reading->notes);
    return ga_input_next_row(input, error);
}

static bool read_item(struct reading *reading, int index, struct ga_error *error) {
    const struct format *format = reading->format;
    struct ga_input *input = &reading->input;
    if (!ga_input_next_row(input, error) || (index == 0 && !skip_column_names(reading, error)))
        return false;
    if (!input->line)
        return GA_FAIL_IN(error, input->place.file,
                          "the file ends after %d of the %d items that its first line announces",
                          index, reading->count);
    const char *words[MOST_WORDS];
    int count = split(input->line, words);
    if (count != format->words || (format->tag && !ga_same_word(words[0], format->tag)))
        return GA_FAIL_AT(error, input->place,
                          "expected '%s' for item %d of %d, as the first line is that of a %s "
                          "file, but found %s, from '%.40s'%s",
                          format->item_line, index + 1, reading->count, format->name,
                          ga_counted(count, "word").text, words[0], ga_row_advice(input));
    struct written_item *item = &reading->items[index];
    item->line = input->place.line;
    return (format->id == NO_COLUMN || check_id(reading, index, words[format->id], error)) &&
           ga_read_amount(words[format->weight], "a weight", input->place, &item->weight, error) &&
           ga_read_amount(words[format->value], "a value", input->place, &item->value, error);
}

static bool fail_on_surplus(const struct reading *reading, struct ga_error *error) {
    return GA_FAIL_AT(error, reading->input.place,
                      "this line comes after the %s that the first line announces; correct that "
                      "number, or remove the line%s",
                      ga_counted(reading->count, "item").text, ga_row_advice(&reading->input));
}

static bool read_last_capacity(struct reading *reading, struct ga_error *error) {
    struct ga_input *input = &reading->input;
    if (!input->line)
        return GA_FAIL_IN(error, input->place.file,
                          "a Jooken file ends with the capacity, on a line after the items");
    const char *words[MOST_WORDS];
    if (split(input->line, words) != 1)
        return fail_on_surplus(reading, error);
    return read_capacity(reading, words[0], error) && ga_input_next_row(input, error);
}

static bool is_packing(const char *line, int count) {
    size_t digits = 0;
    for (const char *next = line; *next; next++)
        digits += !strchr(GA_BLANKS, *next);
    return !line[strspn(line, "01" GA_BLANKS)] && digits == (size_t)count &&
           ga_count_words(line) == count;
}

/* Two of the formats may end with a solution, which is passed over. */
static bool read_ending(struct reading *reading, struct ga_error *error) {
    struct ga_input *input = &reading->input;
    bool ok = ga_input_next_row(input, error);
    if (ok && reading->format == &jooken)
        ok = read_last_capacity(reading, error);
    if (ok && reading->format == &pisinger && input->line &&
        is_packing(input->line, reading->count)) {
        if (reading->count == pisinger.words)
            return GA_FAIL_AT(error, input->place,
                              "this could be a third item or a solution for two; correct the "
                              "number of items, or remove the line");
        ok = ga_input_next_row(input, error);
    }
    for (const char *tag = "sk"; ok && *tag && reading->format == &zero_one; tag++)
        if (is_tagged(input->line, *tag))
            ok = ga_input_next_row(input, error);
    return ok && (!input->line || fail_on_surplus(reading, error));
}

static bool fail_on_size(struct ga_place place, const char *what, int64_t limit, int decimals,
                         struct ga_error *error) {
    ga_error_set(error, place, "too large for exact sums: %s must be at most %s", what,
                 ga_amount_text(limit, decimals).text);
    if (decimals > 0)
        ga_error_add(error, " where a number has %s; round them",
                     ga_counted(decimals, "decimal").text);
    else
        ga_error_add(error, "; use a larger unit");
    return false;
}

static bool to_whole_units(const struct reading *reading, struct ga_knapsack_instance *instance,
                           struct ga_error *error) {
    int weights = reading->capacity.decimals;
    int values = 0;
    for (int i = 0; i < reading->count; i++) {
        weights = ga_max(weights, reading->items[i].weight.decimals);
        values = ga_max(values, reading->items[i].value.decimals);
    }
    *instance = (struct ga_knapsack_instance){
        reading->count, weights, values, ga_amount_in(reading->capacity, weights),
        calloc((size_t)reading->count, sizeof *instance->items)};
    if (!instance->items)
        return GA_NO_MEMORY(error);
    if (instance->capacity < 0)
        return fail_on_size(reading->capacity_place, "the capacity", GA_LARGEST_AMOUNT, weights,
                            error);
    struct ga_load total = {0};
    for (int i = 0; i < reading->count; i++) {
        const struct written_item *written = &reading->items[i];
        struct ga_place place = {reading->input.place.file, written->line};
        struct ga_load item = {ga_amount_in(written->weight, weights),
                               ga_amount_in(written->value, values)};
        if (!ga_add_within_limits(&total, (struct ga_load){.weight = item.weight}))
            return fail_on_size(place, "the sum of the weights", GA_LARGEST_AMOUNT, weights, error);
        if (!ga_add_within_limits(&total, (struct ga_load){.value = item.value}))
            return fail_on_size(place, "the sum of the values", GA_LARGEST_COST, values, error);
        instance->items[i] = item;
    }
    return true;
}

bool ga_knapsack_read(struct ga_knapsack_instance *instance, const char *path,
                      struct ga_buffer *notes, struct ga_error *error) {
    struct reading reading = {.notes = notes};
    bool opened = ga_input_open(&reading.input, path, error);
    bool ok = opened && read_heading(&reading, error);
    for (int i = 0; ok && i < reading.count; i++)
        ok = read_item(&reading, i, error);
    ok = ok && read_ending(&reading, error) && to_whole_units(&reading, instance, error);
    if (ok)
        ga_buffer_print(notes, "read a %s file, whose items are '%s'%s\n", reading.format->name,
                        reading.format->item_line,
                        reading.first_id > 0 ? "; its IDs start at 1, but results count from 0"
                                             : "");
    else if (opened)
        ga_input_proves_damaged(&reading.input, error);
    ga_input_close(&reading.input);
    free(reading.items);
    return ok;
}
