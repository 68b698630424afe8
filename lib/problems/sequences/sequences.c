#include "lib/problems/sequences/sequences.h"

#include <stdlib.h>

#include "lib/base/text.h"

void ga_sequences_free(struct ga_sequences *sequences) {
    free(sequences->items);
    free(sequences->shares);
    ga_buffer_free(&sequences->letters);
    ga_buffer_free(&sequences->headers);
    ga_buffer_free(&sequences->table_heading);
    *sequences = (struct ga_sequences){0};
}

const char *ga_sequence_letters(const struct ga_sequences *sequences, int sequence) {
    return sequences->letters.data + ga_row(sequence, sequences->length);
}

const char *ga_sequence_header(const struct ga_sequences *sequences, int sequence) {
    return sequences->headers.data + sequences->items[sequence].header;
}

int ga_name_length(const char *header) {
    return (int)strcspn(header, GA_BLANKS);
}

const char *ga_find_size_label(const char *header) {
    static const char label[] = ";size=";
    const char *found = ga_find_text(header, label);
    return found ? found + strlen(label) : NULL;
}

bool ga_has_count_table(const struct ga_sequences *sequences) {
    return sequences->format >= GA_FASTA_AND_TABLE;
}

int64_t ga_count_reads(const struct ga_sequences *sequences) {
    int64_t reads = 0;
    for (int i = 0; i < sequences->count && reads <= GA_MOST_READS; i++)
        reads += sequences->items[i].count;
    return reads <= GA_MOST_READS ? reads : -1;
}

bool ga_are_letters(const char *text, size_t size) {
    unsigned char strays = 0; /* no early exit, so that the loop is vectorised */
    for (size_t i = 0; i < size; i++)
        strays |= (unsigned char)(text[i] - '!') > '~' - '!';
    return !strays;
}
