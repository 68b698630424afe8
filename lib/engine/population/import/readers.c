#include "lib/engine/population/import/readers.h"

#include "lib/base/text.h"

double *ga_importer_add_row(struct ga_importer *importer) {
    int width = importer->problem->declared_genes;
    struct ga_imported *imported = importer->imported;
    double *row = ga_array_push(&imported->genomes, &imported->rows, (size_t)width * sizeof *row);
    for (int g = 0; row && g < width; g++)
        row[g] = NAN;
    return row;
}

static bool parse(const struct ga_importer *importer, const char *text, int cell, double *value) {
    return ga_parse_real(text, value) && ga_cell_allows(&importer->layout, cell, *value);
}

static bool fail_on_cell(const struct ga_importer *importer, const char *text, int column,
                         const char *name, int cell, struct ga_error *error) {
    ga_error_set(error, importer->input.place, "column %d (%s) is '%.40s', not ", column + 1, name,
                 text);
    ga_describe_cell(&importer->layout, cell, error);
    ga_error_add(error, "%s", ga_number_advice(text));
    return false;
}

bool ga_importer_read_cell(struct ga_importer *importer, const char *cell, int column, int gene,
                           struct ga_error *error) {
    const struct ga_problem *problem = importer->problem;
    const struct ga_imported *imported = importer->imported;
    double *row = imported->genomes + ga_row(imported->rows - 1, problem->declared_genes);
    const int any_gene = 0; /* all allow the same values, and a fixed one has no cell */
    return parse(importer, cell, any_gene, &row[gene]) ||
           fail_on_cell(importer, cell, column, problem->declared[gene].name.text, any_gene, error);
}

bool ga_importer_read_state(struct ga_importer *importer, char *const *texts, const int *columns,
                            struct ga_error *error) {
    const struct ga_layout *layout = &importer->layout;
    struct ga_imported *imported = importer->imported;
    int count = layout->cells - layout->genes;
    double *state =
        ga_array_extend(&imported->state, imported->rows - 1, (size_t)count * sizeof *state);
    if (!state)
        return GA_NO_MEMORY(error);
    for (int i = 0; i < count; i++) {
        int cell = layout->genes + i;
        state[i] = NAN;
        if (columns[i] >= 0 && !parse(importer, texts[columns[i]], cell, &state[i]))
            return fail_on_cell(importer, texts[columns[i]], columns[i],
                                ga_cell_name(layout, importer->problem, cell).text, cell, error);
    }
    return true;
}
