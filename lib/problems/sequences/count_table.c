#include "lib/problems/sequences/count_table.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/io/input.h"

enum { NO_SEQUENCE = -1 };

struct table {
    struct ga_input input;
    struct ga_sequences *sequences;
    const char *fasta;
    int *by_name; /* a hash table of the sequences */
    size_t slots;
    bool from_spreadsheet; /* else commas and semicolons belong to names and counts */
    struct ga_error *error;
};

bool ga_parse_count(const char *text, int least, int64_t *count, struct ga_place place,
                    struct ga_error *error) {
    return (ga_parse_whole(text, count) && *count >= least && *count <= GA_MOST_READS) ||
           GA_FAIL_AT(error, place, "a count must be a whole number from %d up, not '%.40s'%s",
                      least, text, ga_number_advice(text));
}

/* mothur writes the colons of a read's name as underscores. */
static unsigned char fold(char letter) {
    return (unsigned char)(letter == ':' ? '_' : letter);
}

static bool same_name(const char *a, const char *b, int length) {
    for (int i = 0; i < length; i++)
        if (fold(a[i]) != fold(b[i]))
            return false;
    return ga_name_length(b) == length;
}

/* The slot that holds this name, or the free one where it belongs. */
static int *find_slot(const struct table *table, const char *name) {
    int length = ga_name_length(name);
    uint64_t hash = 0;
    for (int i = 0; i < length; i++)
        hash = (hash + fold(name[i])) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t slot = (size_t)(hash >> 32);; slot++) {
        int *found = &table->by_name[slot % table->slots];
        if (*found == NO_SEQUENCE ||
            same_name(name, ga_sequence_header(table->sequences, *found), length))
            return found;
    }
}

static bool index_names(struct table *table) {
    const struct ga_sequences *sequences = table->sequences;
    table->slots = 2 * (size_t)sequences->count + 1;
    table->by_name = malloc(table->slots * sizeof *table->by_name);
    if (!table->by_name)
        return GA_NO_MEMORY(table->error);
    for (size_t slot = 0; slot < table->slots; slot++)
        table->by_name[slot] = NO_SEQUENCE;
    for (int i = 0; i < sequences->count; i++) {
        int *slot = find_slot(table, ga_sequence_header(sequences, i));
        if (*slot != NO_SEQUENCE)
            return GA_FAIL_AT(
                table->error, ((struct ga_place){table->fasta, sequences->items[i].line}),
                "line %" PRId64 " has this name too; a count table needs distinct names",
                sequences->items[*slot].line);
        *slot = i;
        sequences->items[i].count = 0;
    }
    return true;
}

/* Keeps the heading with tabs, as mothur wants it. A group's name may hold blanks, unless blanks
 * part the cells. `found` says whether the line is the heading. */
static bool take_heading(struct table *table, bool *found) {
    struct ga_sequences *sequences = table->sequences;
    char *line = ga_trim(table->input.line);
    char separator = ga_find_separator(line);
    table->from_spreadsheet = strchr(",;", separator) || *line == '"';
    struct ga_cells cells = {0};
    bool ok = ga_split_cells(&cells, line, separator);
    *found = ok && cells.count >= 2 && ga_same_word(cells.items[1], "total");
    for (int i = 0; *found && i < cells.count; i++) {
        if (i > 1 && *cells.items[i] == '\0')
            continue;
        ga_buffer_print(&sequences->table_heading, i > 0 ? "\t%s" : "%s", cells.items[i]);
        sequences->groups += i > 1;
    }
    if (*found)
        ga_buffer_print(&sequences->table_heading, "\n");
    free(cells.items);
    return (ok && !sequences->table_heading.failed) || GA_NO_MEMORY(table->error);
}

static bool read_heading(struct table *table) {
    struct ga_input *input = &table->input;
    table->sequences->format = GA_FASTA_AND_TABLE;
    bool found = false;
    for (bool title = true; title && !found;) {
        if (!ga_input_next(input, table->error))
            return false;
        if (!input->line)
            break;
        if (*input->line == '#')
            ga_buffer_print(&table->sequences->table_heading, "%s\n", input->line);
        ga_strip_comment(input->line, " ");
        if (ga_is_comment(input->line) || ga_is_empty_row(input->line))
            continue;
        title = ga_is_title(input->line);
        if (!take_heading(table, &found))
            return false;
    }
    return found || GA_FAIL_AT(table->error, input->place,
                               "expected a mothur count table's heading, with tabs: "
                               "Representative_Sequence, total, then any groups");
}

static bool next_row(struct table *table) {
    return table->from_spreadsheet ? ga_input_next_row(&table->input, table->error)
                                   : ga_input_next_content(&table->input, table->error);
}

/* A cell holds a group's count or, compressed, "group,count". */
static bool read_share(struct table *table, char *cell, struct ga_share *share) {
    struct ga_place place = table->input.place;
    int groups = table->sequences->groups;
    int64_t group = 0;
    if (table->sequences->format != GA_FASTA_AND_COMPRESSED_TABLE)
        return ga_parse_count(cell, 0, &share->count, place, table->error);
    const char *number = strsep(&cell, ",");
    if (!cell || !ga_parse_integer(number, &group) || group < 1 || group > groups)
        return GA_FAIL_AT(table->error, place,
                          "expected 'group,count' with a group from 1 to %d, as this table is "
                          "compressed, but found '%.40s'",
                          groups, number);
    share->group = (int)group - 1;
    return ga_parse_count(cell, 0, &share->count, place, table->error);
}

static bool read_shares(struct table *table, int sequence, char *cursor) {
    struct ga_sequences *sequences = table->sequences;
    int cells = ga_count_words(cursor);
    if (sequences->share_count == 0 && sequences->groups > 0 && strchr(cursor, ',') &&
        *sequences->table_heading.data == '#')
        sequences->format = GA_FASTA_AND_COMPRESSED_TABLE;
    if (sequences->format == GA_FASTA_AND_TABLE && cells != sequences->groups)
        return GA_FAIL_AT(table->error, table->input.place,
                          "found %d counts after the total, but the heading has %d groups", cells,
                          sequences->groups);
    int64_t left = sequences->items[sequence].count;
    for (int cell = 0; cell < cells && left >= 0; cell++) {
        struct ga_share share = {sequence, cell, 0};
        if (!read_share(table, ga_next_word(&cursor), &share))
            return false;
        left -= share.count;
        if (share.count == 0)
            continue;
        struct ga_share *kept =
            ga_array_push(&sequences->shares, &sequences->share_count, sizeof *kept);
        if (!kept)
            return GA_NO_MEMORY(table->error);
        *kept = share;
    }
    return left == 0 || sequences->groups == 0 ||
           GA_FAIL_AT(table->error, table->input.place,
                      "the groups' counts do not add up to the total, %" PRId64,
                      sequences->items[sequence].count);
}

static bool read_row(struct table *table) {
    struct ga_place place = table->input.place;
    char *cursor = table->input.line;
    const char *name = ga_next_word(&cursor);
    const char *total = ga_next_word(&cursor);
    int sequence = *find_slot(table, name);
    if (sequence == NO_SEQUENCE)
        return GA_FAIL_AT(table->error, place,
                          "'%.80s' is not in %s; give the table that goes with it", name,
                          table->fasta);
    int64_t *count = &table->sequences->items[sequence].count;
    if (*count != 0)
        return GA_FAIL_AT(table->error, place, "a second row for '%.80s'; keep one", name);
    return ga_parse_count(total ? total : "", 1, count, place, table->error) &&
           read_shares(table, sequence, cursor);
}

static bool check_all_counted(const struct table *table) {
    const struct ga_sequences *sequences = table->sequences;
    for (int i = 0; i < sequences->count; i++)
        if (sequences->items[i].count == 0)
            return GA_FAIL_AT(table->error,
                              ((struct ga_place){table->fasta, sequences->items[i].line}),
                              "this sequence has no row in %s; give the table that goes with it",
                              table->input.place.file);
    return true;
}

bool ga_count_table_read(struct ga_sequences *sequences, const char *fasta, const char *path,
                         struct ga_error *error) {
    struct table table = {.sequences = sequences, .fasta = fasta, .error = error};
    bool ok = ga_input_open(&table.input, path, error) && index_names(&table) &&
              read_heading(&table) && next_row(&table);
    while (ok && table.input.line)
        ok = read_row(&table) && next_row(&table);
    ok = ok && check_all_counted(&table);
    if (!ok)
        ga_input_proves_damaged(&table.input, error);
    ga_input_close(&table.input);
    free(table.by_name);
    return ok;
}
