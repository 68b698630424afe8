#include "lib/torsion/report/results.h"

#include "lib/engine/report/report.h"
#include "lib/io/json.h"
#include "lib/torsion/frcmod.h"
#include "lib/torsion/report/conformer_table.h"
#include "lib/torsion/report/page/sections.h"
#include "lib/torsion/report/protocols.h"
#include "lib/torsion/report/score_tables.h"
#include "lib/torsion/report/warnings/warnings.h"
#include "lib/torsion/torsion.h"

static double amplitude_of(const struct ga_review *review, int declared) {
    return review->amplitudes[declared];
}

/* To eight decimals, as in the frcmod. */
static json_t *json_by_gene(const struct ga_review *review,
                            double (*value_of)(const struct ga_review *, int)) {
    struct ga_json values = {0};
    for (int g = 0; g < review->problem->declared_genes; g++)
        ga_json_set(&values, review->problem->declared[g].name.text,
                    ga_json_number(rint(value_of(review, g) * 1e8) / 1e8));
    return ga_json_take(&values);
}

static void add_to_page(const struct ga_review *review, struct ga_page *page) {
    ga_add_trust_verdict(review, page);
    ga_add_agreement(review, page);
    ga_add_profiles(review, page);
    ga_add_dataset_scores(review, page);
    ga_add_torsion_overview(review, page);
}

bool ga_torsion_report(const struct ga_problem *problem, const struct ga_outcome *outcome,
                       struct ga_findings *findings) {
    struct ga_review review;
    bool ok = ga_review_genes(&review, problem, outcome->genes, &outcome->validation) &&
              ga_torsion_warn(&review, &findings->warnings);
    if (ok) {
        ga_frcmod_print(review.model, review.series, outcome->score,
                        ga_findings_add_file(findings, GA_FRCMOD_FILE));
        ga_print_scores_tsv(&review, ga_findings_add_file(findings, GA_DATASETS_FILE));
        ga_print_conformers_tsv(&review, ga_findings_add_file(findings, GA_CONFORMERS_FILE));
        ga_print_scores_table(&review, &findings->table);
        ga_summarise_scores(&review, &findings->summary);
        ga_json_set(&findings->summary, "amplitudes", json_by_gene(&review, amplitude_of));
        ga_json_set(&findings->summary, "uncertainties", json_by_gene(&review, ga_amplitude_error));
        add_to_page(&review, &findings->page);
        ga_report_protocols(review.model, findings);
    }
    ga_review_free(&review);
    return ok;
}
