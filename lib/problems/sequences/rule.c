#include "lib/problems/sequences/rule.h"

#include <stdlib.h>

const char *const ga_rule_names[] = {"greedy", "mothur", NULL};

/* These two use masks where branches would keep their loops from being vectorised. */
static unsigned char is_gap(char letter) {
    return (unsigned char)((letter == '-') | (letter == '.'));
}

static char as_mothur_reads(char letter) {
    char upper = (char)(letter & ~0x20);
    char gap = (char)-is_gap(letter);
    char base = (char)(-(upper == 'A') + -(upper == 'C') + -(upper == 'G') + -(upper == 'T'));
    return (char)((letter & gap) | (upper & base) | ('N' & ~(gap | base)));
}

const char *ga_rule_spell(struct ga_cluster_rule rule, const struct ga_sequences *sequences,
                          int sequence, char *room) {
    const char *letters = ga_sequence_letters(sequences, sequence);
    int length = sequences->length;
    if (rule.name != GA_RULE_MOTHUR)
        return letters;
    for (int column = 0; column < length; column++)
        room[column] = as_mothur_reads(letters[column]);
    if (letters[0] != '-')
        return room;
    for (int column = 0; column < length && room[column] == '-'; column++)
        room[column] = '.';
    for (int column = length - 1; column >= 0 && room[column] == '-'; column--)
        room[column] = '.';
    return room;
}

bool ga_rule_mark_columns(struct ga_cluster_rule rule, const struct ga_sequences *sequences,
                          unsigned char *marks) {
    size_t length = (size_t)sequences->length;
    char *room = calloc(2, length);
    if (!room)
        return false;
    /* mothur drops a column that holds only - and . */
    unsigned char gaps_differ = rule.name != GA_RULE_MOTHUR;
    const char *first = ga_rule_spell(rule, sequences, 0, room + length);
    memset(marks, 0, length);
    for (int i = 1; i < sequences->count; i++) {
        const char *letters = ga_rule_spell(rule, sequences, i, room);
        for (size_t column = 0; column < length; column++) {
            unsigned char both_gaps = is_gap(letters[column]) & is_gap(first[column]);
            marks[column] |=
                (unsigned char)((letters[column] != first[column]) & (gaps_differ | !both_gaps));
        }
    }
    free(room);
    return true;
}

static bool has_mixed_case(const struct ga_buffer *letters) {
    unsigned char lower = 0;
    unsigned char upper = 0;
    for (size_t i = 0; i < letters->size; i++) {
        lower |= (unsigned char)(letters->data[i] - 'a') < 26;
        upper |= (unsigned char)(letters->data[i] - 'A') < 26;
    }
    return lower && upper;
}

void ga_rule_warn(struct ga_cluster_rule rule, const struct ga_sequences *sequences,
                  struct ga_buffer *warnings) {
    bool mothur = rule.name == GA_RULE_MOTHUR;
    if (sequences->format == GA_LABELLED_FASTA &&
        !ga_find_size_label(ga_sequence_header(sequences, 0)))
        ga_buffer_print(
            warnings,
            "the FASTA has no ;size= labels and no count table, so each sequence counts "
            "once%s\n",
            mothur ? ", and the mothur rule merges none" : "");
    if (mothur && sequences->groups > 1)
        ga_buffer_print(warnings,
                        "the count table's %d groups are clustered together, by total; mothur "
                        "would take each on its own\n",
                        sequences->groups);
    if (!mothur && has_mixed_case(&sequences->letters))
        ga_buffer_print(warnings, "the sequences mix upper and lower case, and the greedy rule "
                                  "counts a as different from A\n");
    if (rule.threshold >= sequences->length)
        ga_buffer_print(warnings,
                        "the threshold, %d, is no less than the %d columns, so any two sequences "
                        "are near\n",
                        rule.threshold, sequences->length);
}
