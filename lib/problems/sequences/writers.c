#include "lib/problems/sequences/writers.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/io/output.h"

/* A new label goes at the end of the name, and an old one keeps its place. */
static void print_labelled(const char *header, int64_t reads, struct ga_buffer *out) {
    const char *old = ga_find_size_label(header);
    int kept = old ? (int)(old - header) : ga_name_length(header);
    const char *label = kept > 0 && header[kept - 1] == ';' ? "size=" : ";size=";
    ga_buffer_print(out, ">%.*s%s%" PRId64 "%s\n", kept, header, old ? "" : label, reads,
                    old ? old + strcspn(old, ";" GA_BLANKS) : header + kept);
}

void ga_print_centres(const struct ga_clusters *clusters, bool label, struct ga_buffer *out) {
    const struct ga_sequences *sequences = clusters->sequences;
    bool fasta = sequences->format != GA_COUNTED_LINES;
    for (int i = 0; i < sequences->count; i++) {
        const struct ga_cluster_member *member = &clusters->members[i];
        if (member->centre != i)
            continue;
        if (fasta && label)
            print_labelled(ga_sequence_header(sequences, i), member->reads, out);
        else if (fasta)
            ga_buffer_print(out, ">%s\n", ga_sequence_header(sequences, i));
        ga_buffer_add(out, ga_sequence_letters(sequences, i), (size_t)sequences->length);
        if (!fasta)
            ga_buffer_print(out, " %" PRId64, member->reads);
        ga_buffer_add(out, "\n", 1);
    }
}

static int compare_sequences(const void *left, const void *right) {
    return ((const struct ga_share *)left)->sequence - ((const struct ga_share *)right)->sequence;
}

/* Prints a row's cells, and clears the totals for the next. */
static void print_groups(const struct ga_sequences *sequences, int64_t *totals,
                         struct ga_buffer *out) {
    for (int group = 0; group < sequences->groups; group++) {
        if (sequences->format == GA_FASTA_AND_TABLE)
            ga_buffer_print(out, "\t%" PRId64, totals[group]);
        else if (totals[group] > 0)
            ga_buffer_print(out, "\t%d,%" PRId64, group + 1, totals[group]);
        totals[group] = 0;
    }
    ga_buffer_add(out, "\n", 1);
}

/* `shares` belong to centres, in order. */
static void print_table_rows(const struct ga_clusters *clusters, const struct ga_share *shares,
                             int64_t *totals, struct ga_buffer *out) {
    const struct ga_sequences *sequences = clusters->sequences;
    for (int i = 0, next = 0; i < sequences->count; i++) {
        if (clusters->members[i].centre != i)
            continue;
        for (; next < sequences->share_count && shares[next].sequence == i; next++)
            totals[shares[next].group] += shares[next].count;
        /* mothur would not find a name with a colon in a table. */
        const char *header = ga_sequence_header(sequences, i);
        for (int at = 0, length = ga_name_length(header); at < length; at++)
            ga_buffer_add(out, header[at] == ':' ? "_" : &header[at], 1);
        ga_buffer_print(out, "\t%" PRId64, clusters->members[i].reads);
        print_groups(sequences, totals, out);
    }
}

void ga_print_count_table(const struct ga_clusters *clusters, struct ga_buffer *out) {
    const struct ga_sequences *sequences = clusters->sequences;
    struct ga_share *shares = calloc((size_t)sequences->share_count + 1, sizeof *shares);
    int64_t *totals = calloc((size_t)sequences->groups + 1, sizeof *totals);
    if (shares && totals) {
        for (int i = 0; i < sequences->share_count; i++) {
            shares[i] = sequences->shares[i];
            shares[i].sequence = clusters->members[shares[i].sequence].centre;
        }
        qsort(shares, (size_t)sequences->share_count, sizeof *shares, compare_sequences);
        ga_buffer_add(out, sequences->table_heading.data, sequences->table_heading.size);
        print_table_rows(clusters, shares, totals, out);
    } else {
        out->failed = true;
    }
    free(shares);
    free(totals);
}

void ga_print_cluster_table(const struct ga_clusters *clusters, struct ga_buffer *out) {
    ga_buffer_print(out, "line\tcount\n");
    for (int i = 0; i < clusters->sequences->count; i++)
        if (clusters->members[i].centre == i)
            ga_buffer_print(out, "%" PRId64 "\t%" PRId64 "\n", clusters->sequences->items[i].line,
                            clusters->members[i].reads);
}

static void print_name_cell(const char *header, struct ga_buffer *out) {
    char *name = strndup(header, (size_t)ga_name_length(header));
    ga_buffer_add(out, "\t", 1);
    if (name)
        ga_tsv_text(out, name);
    out->failed = out->failed || !name;
    free(name);
}

void ga_print_members(const struct ga_clusters *clusters, struct ga_buffer *out) {
    const struct ga_sequences *sequences = clusters->sequences;
    bool named = sequences->format != GA_COUNTED_LINES;
    ga_buffer_print(out, "line\tcount\tcentre\tdifferences%s\n",
                    named ? "\tname\tcentre_name" : "");
    for (int i = 0; i < sequences->count; i++) {
        const struct ga_cluster_member *member = &clusters->members[i];
        ga_buffer_print(out, "%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%d", sequences->items[i].line,
                        sequences->items[i].count, sequences->items[member->centre].line,
                        member->differences);
        if (named) {
            print_name_cell(ga_sequence_header(sequences, i), out);
            print_name_cell(ga_sequence_header(sequences, member->centre), out);
        }
        ga_buffer_add(out, "\n", 1);
    }
}
