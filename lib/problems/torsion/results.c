#include "lib/problems/torsion/results.h"

#include "lib/files/json.h"
#include "lib/problems/outcome.h"
#include "lib/problems/torsion/frcmod.h"
#include "lib/problems/torsion/score_tables.h"
#include "lib/problems/torsion/torsion.h"
#include "lib/problems/torsion/warnings.h"

static void print_json_amplitudes(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_problem *problem = review->problem;
    ga_buffer_print(out, "  \"amplitudes\": {");
    for (int g = 0; g < problem->declared_genes; g++) {
        ga_buffer_print(out, "%s\n    ", g > 0 ? "," : "");
        ga_json_string(out, problem->declared[g].name.text);
        ga_buffer_print(out, ": %.8f", review->amplitudes[g]);
    }
    ga_buffer_print(out, "\n  },\n");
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
        ga_print_scores_table(&review, &findings->table);
        ga_print_scores_json(&review, &findings->summary);
        print_json_amplitudes(&review, &findings->summary);
    }
    ga_review_free(&review);
    return ok;
}
