#include "lib/torsion/report/conformer_table.h"
#include "lib/torsion/report/page/sections.h"
#include "lib/torsion/torsion.h"

enum { MOST_FILES = 20 };

static void print_subject(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    int fitted = ga_fitted_datasets(model);
    ga_buffer_print(out, "%s of %s, fitted to %s in %s", ga_counted(model->genes, "term").text,
                    ga_counted(model->type_count, "torsion type").text,
                    ga_counted(ga_count_conformers(model, 0, fitted), "conformer").text,
                    ga_counted(fitted, "dataset").text);
    if (model->test_count > 0)
        ga_buffer_print(out, ", and tested on %s more",
                        ga_grouped(ga_count_conformers(model, fitted, model->dataset_count)).text);
}

static void print_files(const struct ga_torsion_model *model, struct ga_buffer *out) {
    ga_html_fact(out, "Input files", "%s", model->file_count > 0 ? "" : "not recorded");
    for (int i = 0; i < ga_min(model->file_count, MOST_FILES); i++) {
        ga_buffer_print(out, "%s<code>", i > 0 ? ", " : "");
        ga_html_text(out, ga_portable_file_name(model, i));
        ga_buffer_print(out, "</code>");
    }
    if (model->file_count > MOST_FILES)
        ga_buffer_print(out, " and %s more, which %s names",
                        ga_grouped(model->file_count - MOST_FILES).text, GA_CONFORMERS_FILE);
}

static void print_weighting(const struct ga_torsion_model *model, struct ga_buffer *out) {
    int fitted = ga_fitted_datasets(model);
    bool even_datasets = true;
    bool even_rows = true;
    int64_t counted = 0;
    double effective = 0; /* Kish's effective sample size */
    for (int i = 0; i < fitted; i++) {
        const struct ga_dataset *dataset = &model->datasets[i];
        even_datasets = even_datasets && dataset->weight == model->datasets[0].weight;
        even_rows = even_rows && !dataset->row_weights;
        double sum = 0;
        double squares = 0;
        for (int row = 0; dataset->weight > 0 && row < dataset->rows; row++) {
            double weight = ga_row_weight(dataset->row_weights, row);
            counted += weight > 0;
            sum += weight;
            squares += weight * weight;
        }
        effective += squares > 0 ? sum * sum / squares : 0;
    }
    ga_html_fact(out, "Weighting", "datasets %s; ", even_datasets ? "equal" : "as listed above");
    if (even_rows)
        ga_buffer_print(out, "conformers equal within each dataset");
    else
        ga_buffer_print(out, "%s of %s conformers count, and weigh like %.1f equal ones",
                        ga_grouped(counted).text,
                        ga_grouped(ga_count_conformers(model, 0, fitted)).text, effective);
}

static void print_provenance(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    const struct ga_goal *goal = &review->problem->goal;
    print_files(model, out);
    print_weighting(model, out);
    ga_html_fact(out, "Phases", "%s", model->free_phases ? "free" : "0° or 180°");
    ga_html_fact(out, "Base terms", "%s%s", model->base ? "known" : "unknown, so taken as zero",
                 model->keeps_unfitted ? "; periodicities that were not fitted are kept" : "");
    if (goal->max_amplitude > 0)
        ga_html_fact(out, "Largest amplitude", "%g " GA_ENERGY_UNIT, goal->max_amplitude);
    if (goal->max_terms > 0)
        ga_html_fact(out, "Most terms", "%d", goal->max_terms);
}

void ga_add_torsion_overview(const struct ga_review *review, struct ga_page *page) {
    page->title = "Torsion fit";
    page->unit = GA_ENERGY_UNIT;
    print_subject(review, &page->subject);
    print_provenance(review, &page->provenance);
    ga_buffer_print(ga_page_section(page, "use", "Using the parameters"),
                    "<p>In tleap, load <code>%s</code> <strong>after</strong> the leaprc, or it is "
                    "silently ignored. In place of ff14SB, name the force field that gave the MM "
                    "energies.</p>\n<pre class=\"paste\">source leaprc.protein.ff14SB\n"
                    "loadamberparams %s</pre>\n</section>\n",
                    GA_FRCMOD_FILE, GA_FRCMOD_FILE);
}
