#include "lib/import/readers.h"

#include "lib/base/numbers.h"

double *ga_importer_add_row(struct ga_importer *importer) {
    int width = importer->problem->declared_genes;
    struct ga_imported *imported = importer->imported;
    double *row = ga_array_push(&imported->genomes, &imported->rows, (size_t)width * sizeof *row);
    for (int g = 0; row && g < width; g++)
        row[g] = NAN;
    return row;
}

bool ga_importer_read_cell(struct ga_importer *importer, const char *cell, int column, int gene,
                           struct ga_error *error) {
    const struct ga_problem *problem = importer->problem;
    const struct ga_imported *imported = importer->imported;
    double *row = imported->genomes + ga_row(imported->rows - 1, problem->declared_genes);
    double limit = problem->objective.gene_limit;
    if (ga_parse_real(cell, &row[gene]) && fabs(row[gene]) <= limit)
        return true;
    return GA_FAIL_AT(error, importer->input.place,
                      "column %d (%s) is '%.40s', not a number within +-%g%s", column + 1,
                      problem->declared[gene].name.text, cell, limit,
                      strchr(cell, ',') ? "; use a decimal point" : ga_number_advice(cell));
}
