#include "lib/engine/report/report.h"

#include <inttypes.h>

#include "lib/engine/job/job.h"
#include "lib/engine/report/convergence.h"
#include "lib/engine/report/optimality.h"
#include "lib/engine/run/run.h"
#include "lib/io/html/html.h"

enum { MOST_WARNINGS = 50 };

static void print_warnings(const struct ga_buffer *warnings, struct ga_buffer *out) {
    int count = 0;
    for (size_t i = 0; i < warnings->size; i++)
        count += warnings->data[i] == '\n';
    if (count == 0) {
        ga_buffer_print(out, "<p id=\"warnings\" class=\"note\">No warnings.</p>\n");
        return;
    }
    ga_buffer_print(out, "<div id=\"warnings\">\n");
    ga_html_verdict(out, "What needs attention?", GA_DOUBTFUL, "%s",
                    ga_counted(count, "warning").text);
    ga_buffer_print(out, "<ul>\n");
    const char *line = warnings->data;
    for (int i = 0; i < ga_min(count, MOST_WARNINGS); i++, line += strcspn(line, "\n") + 1) {
        ga_buffer_print(out, "<li>");
        ga_html_sentence(out, line);
        ga_buffer_print(out, "</li>\n");
    }
    ga_buffer_print(out, "</ul>\n");
    if (count > MOST_WARNINGS)
        ga_buffer_print(out, "<p class=\"note\">These are the first %d; %s has all.</p>\n",
                        MOST_WARNINGS, GA_SUMMARY_FILE);
    ga_buffer_print(out, "</article>\n</div>\n");
}

static void print_restraint(const struct ga_goal *goal, struct ga_buffer *out) {
    if (goal->restraint > 0)
        ga_html_fact(out, "Restraint", "%g × the squared distance from the base", goal->restraint);
    else
        ga_html_fact(out, "Restraint", "none");
    if (goal->auto_restraint)
        ga_buffer_print(out, ", chosen by cross-validation");
    else if (goal->restraint > 0)
        ga_buffer_print(out, ", set by the job");
}

static void print_search(const struct ga_outcome *outcome, struct ga_buffer *out) {
    const struct ga_settings *settings = &outcome->settings;
    ga_html_fact(out, "Search", "%s, seed %" PRId64 "; %s of %s of %s; %s, %s",
                 ga_algorithm_names[settings->algorithm], settings->seed,
                 ga_counted(settings->shards, "shard").text,
                 ga_counted(settings->islands, "island").text,
                 ga_counted(settings->population, "individual").text,
                 ga_counted(outcome->generation, "generation").text,
                 ga_counted(outcome->evaluations, "evaluation").text);
}

static struct ga_buffer *begin_provenance(const struct ga_problem *problem, struct ga_page *page) {
    struct ga_buffer *out = ga_page_section(page, "provenance", "Provenance");
    ga_buffer_print(out, "<dl>");
    ga_html_fact(out, "Program", "gapipe %s, numerics %d", GA_VERSION, GA_NUMERICS);
    ga_html_fact(out, "Problem hash", "<code>%08x</code>", problem->hash);
    ga_buffer_add(out, page->provenance.data, page->provenance.size);
    return out;
}

static void add_provenance(const struct ga_problem *problem, const struct ga_outcome *outcome,
                           struct ga_page *page) {
    struct ga_buffer *out = begin_provenance(problem, page);
    if (ga_job_takes(&outcome->settings, "", "restraint"))
        print_restraint(&problem->goal, out);
    ga_html_fact(out, "Result from", "the %s", outcome->from_solver ? "solver" : "search");
    if (outcome->histories)
        print_search(outcome, out);
    ga_buffer_print(out, "\n</dl>\n");
    if (outcome->histories) {
        ga_buffer_print(out, "<details><summary>Settings of the search</summary>\n<pre>");
        ga_settings_print(&outcome->settings, GA_SEARCH_SETTINGS, "", out);
        ga_buffer_print(out, "</pre></details>\n");
    }
    ga_buffer_print(out, "</section>\n");
}

static void print_head(const struct ga_page *page, struct ga_buffer *out) {
    const char *title = page->title ? page->title : "Result";
    ga_buffer_print(out,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" "
                    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<title>%s · gapipe</title>\n<style>\n%s</style>\n</head>\n<body>\n"
                    "<header>\n<h1>%s</h1>\n<p>",
                    title, ga_style_sheet, title);
    ga_buffer_add(out, page->subject.data, page->subject.size);
    ga_buffer_print(out, "</p>\n</header>\n<main>\n<div id=\"verdict\">\n");
}

static void print_rest(const struct ga_findings *findings, struct ga_buffer *out) {
    const struct ga_page *page = &findings->page;
    ga_buffer_add(out, page->verdicts.data, page->verdicts.size);
    ga_buffer_print(out, "</div>\n");
    print_warnings(&findings->warnings, out);
    ga_buffer_print(out, "<nav>\n");
    ga_buffer_add(out, page->contents.data, page->contents.size);
    ga_buffer_print(out, "</nav>\n");
    ga_buffer_add(out, page->sections.data, page->sections.size);
    ga_buffer_print(out, "</main>\n</body>\n</html>\n");
}

void ga_print_page(const struct ga_problem *problem, const struct ga_outcome *outcome,
                   struct ga_findings *findings, struct ga_buffer *out) {
    struct ga_page *page = &findings->page;
    ga_add_convergence(outcome, page);
    add_provenance(problem, outcome, page);
    print_head(page, out);
    ga_print_optimality(outcome, page->unit, out);
    print_rest(findings, out);
}

void ga_print_stage_page(const struct ga_problem *problem, struct ga_findings *findings,
                         struct ga_buffer *out) {
    ga_buffer_print(begin_provenance(problem, &findings->page), "\n</dl>\n</section>\n");
    print_head(&findings->page, out);
    print_rest(findings, out);
}
