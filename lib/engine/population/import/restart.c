/* genA's and RAGTAG's restart files: every gene in order, with no names. */
#include "lib/engine/population/import/readers.h"
#include "lib/io/input.h"

bool ga_import_gena(struct ga_importer *importer, struct ga_error *error) {
    const struct ga_problem *problem = importer->problem;
    const struct ga_buffer *bytes = &importer->input.pending;
    const char *file = importer->input.place.file;
    size_t row_size = (size_t)problem->declared_genes * sizeof(float);
    if (bytes->size % row_size != 0)
        return GA_FAIL_IN(error, file,
                          "read as a genA restart file, but %zu bytes are not whole rows of %d "
                          "float32 genes; give one written for this training file, or plain text",
                          bytes->size, problem->declared_genes);
    struct ga_fields fields = {(const unsigned char *)bytes->data, bytes->size, false};
    while (fields.left > 0) {
        double *row = ga_importer_add_row(importer);
        if (!row)
            return GA_NO_MEMORY(error);
        for (int g = 0; g < problem->declared_genes; g++) {
            uint32_t bits = ga_get_u32(&fields);
            float value = 0;
            memcpy(&value, &bits, sizeof value);
            row[g] = value;
            if (isnan(value) || fabsf(value) > problem->gene_limit)
                return GA_FAIL_IN(error, file,
                                  "read as a genA restart file, but row %d, gene %d (%s) is %g, "
                                  "not a number within +-%g; it is damaged or another kind of file",
                                  importer->imported->rows, g + 1, problem->declared[g].name.text,
                                  row[g], problem->gene_limit);
        }
    }
    return true;
}

static bool read_ragtag_row(struct ga_importer *importer, struct ga_error *error) {
    int genes = importer->problem->declared_genes;
    char *cursor = importer->input.line;
    int found = ga_count_words(cursor);
    if (found != genes)
        return GA_FAIL_AT(error, importer->input.place,
                          "expected the %d genes of a RAGTAG restart file but found %d columns; "
                          "give one written for this training file, or add a row of column names%s",
                          genes, found, ga_row_advice(&importer->input));
    if (!ga_importer_add_row(importer))
        return GA_NO_MEMORY(error);
    for (int g = 0; g < genes; g++)
        if (!ga_importer_read_cell(importer, ga_next_word(&cursor), g, g, error))
            return false;
    return true;
}

/* After five empty lines, RAGTAG repeats its individuals with a column for each label. Fewer end
 * the rows only if wider ones follow. */
bool ga_import_ragtag(struct ga_importer *importer, struct ga_error *error) {
    enum { GAP_BEFORE_REPEAT = 5 };
    struct ga_input *input = &importer->input;
    for (int gap = 0; ga_input_next(input, error);) {
        if (!input->line || gap == GAP_BEFORE_REPEAT)
            return true;
        gap += ga_is_empty_row(input->line) && importer->imported->rows > 0;
        ga_strip_row_comment(input->line);
        if (ga_is_empty_row(input->line))
            continue;
        if (!ga_input_split_row(input, error))
            return false;
        if (gap > 0 && ga_count_words(input->line) > importer->problem->declared_genes)
            return true;
        if (!read_ragtag_row(importer, error))
            return false;
        gap = 0;
    }
    return false;
}
