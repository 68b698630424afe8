#include "lib/engine/problem/problem.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/base.h"
#include "lib/base/text.h"
#include "lib/fit/fit.h"

const char *const ga_algorithm_names[] = {"genetic", "swarm", "walk", NULL};

const struct ga_problem_kind *ga_problem_kind_of(const struct ga_settings *settings) {
    return ga_problem_kinds[settings->problem];
}

int ga_problem_number(const struct ga_problem *problem) {
    int number = 0;
    while (ga_problem_kinds[number] != problem->kind)
        number++;
    return number;
}

const struct ga_algorithm *ga_algorithm_of(const struct ga_settings *settings) {
    const struct ga_algorithm *const *allowed = ga_problem_kind_of(settings)->algorithms;
    while (*allowed && strcmp((*allowed)->name, ga_algorithm_names[settings->algorithm]) != 0)
        allowed++;
    return *allowed;
}

double ga_orient(const struct ga_settings *settings, double score) {
    return ga_problem_kind_of(settings)->maximises ? 0 - score : score; /* never -0 */
}

bool ga_declare_numbered_genes(struct ga_problem *problem, const char *stem, int count) {
    problem->declared = calloc((size_t)count, sizeof *problem->declared);
    if (!problem->declared)
        return false;
    problem->declared_genes = count;
    for (int g = 0; g < count; g++) {
        snprintf(problem->declared[g].name.text, GA_GENE_NAME_SIZE, "%s%d", stem, g + 1);
        problem->declared[g].partner = GA_NO_PARTNER;
    }
    return true;
}

int ga_find_numbered_gene(const struct ga_problem *problem, const char *name) {
    int64_t number = 0;
    bool found = ga_parse_integer(name + strcspn(name, "0123456789"), &number) && number >= 1 &&
                 number <= problem->declared_genes &&
                 strcmp(name, problem->declared[number - 1].name.text) == 0;
    return found ? (int)number - 1 : -1;
}

bool ga_problem_build(struct ga_problem *problem) {
    if (problem->kind->stage)
        return true;
    problem->cost_per_score = 1;
    problem->gene_names = calloc((size_t)problem->declared_genes + 1, sizeof *problem->gene_names);
    if (!problem->gene_names)
        return false;
    for (int g = 0; g < problem->declared_genes; g++) {
        struct ga_declared_gene *gene = &problem->declared[g];
        if (gene->slot != GA_FIXED) {
            gene->slot = problem->genes++;
            problem->gene_names[gene->slot] = gene->name;
        }
    }
    return problem->kind->build(problem);
}

bool ga_fail_to_build(const struct ga_problem *problem, struct ga_error *error) {
    if (problem->bytes == 0)
        return GA_NO_MEMORY(error);
    ga_error_set(error, (struct ga_place){0}, "the conformers times their amplitudes need ");
    ga_error_add_memory(error, problem->bytes);
    ga_error_add(error, "; use fewer of either, or a larger machine");
    return false;
}

static struct ga_fields fields_of(const struct ga_buffer *part) {
    return (struct ga_fields){(const unsigned char *)part->data, part->size, part->failed};
}

bool ga_problem_open_details(struct ga_problem *problem, struct ga_sections *sections) {
    return !problem->kind->open_details || !ga_enter_section(sections, GA_DETAILS_SECTION) ||
           problem->kind->open_details(problem, &sections->in);
}

bool ga_problem_open_compiled(struct ga_problem *problem, const struct ga_compiled *compiled,
                              struct ga_error *error) {
    struct ga_sections sections = {.in = fields_of(&compiled->data), .count = compiled->count};
    for (int i = 0; i < compiled->count; i++) {
        snprintf(sections.items[i].tag, GA_TAG_SIZE, "%s", compiled->sections[i].tag);
        sections.items[i].body = fields_of(&compiled->sections[i].bytes);
    }
    struct ga_fields sources = fields_of(&compiled->sources);
    problem->bound = NAN;
    return (problem->kind->open(problem, &sections) &&
            ga_problem_open_details(problem, &sections) &&
            (sources.left == 0 || problem->kind->open_sources(problem, &sources)) &&
            ga_problem_build(problem)) ||
           ga_fail_to_build(problem, error);
}

void ga_problem_free(struct ga_problem *problem) {
    if (problem->data)
        problem->kind->close(problem->data);
    ga_linear_fit_free(&problem->fit);
    ga_dispersion_free(&problem->objective);
    free(problem->gene_names);
    free(problem->declared);
    free(problem->start);
    *problem = (struct ga_problem){0};
}

int ga_problem_find_gene(const struct ga_problem *problem, const char *name, struct ga_place place,
                         struct ga_error *error) {
    int gene = problem->kind->find_gene(problem, name);
    if (gene >= 0)
        return gene;
    struct ga_name_list near = {0};
    struct ga_name_list all = {0};
    for (int g = 0; g < problem->declared_genes; g++) {
        const char *known = problem->declared[g].name.text;
        ga_name_list_add(&all, known);
        if (ga_is_near_word(name, known))
            ga_name_list_add(&near, known);
    }
    struct ga_buffer names = {0};
    ga_name_list_print(near.count > 0 ? &near : &all, &names);
    ga_error_set(error, place, "no gene is named '%.40s'; %s %s", name,
                 near.count > 0 ? "the nearest are" : "the genes are",
                 names.failed ? "unknown" : names.data);
    ga_buffer_free(&names);
    return -1;
}

double ga_declared_value(const struct ga_problem *problem, const double *genes, int declared) {
    const struct ga_declared_gene *gene = &problem->declared[declared];
    return gene->slot == GA_FIXED ? gene->value : genes[gene->slot];
}

static bool is_held_off_zero(const struct ga_problem *problem, int gene) {
    return gene != GA_NO_PARTNER && problem->declared[gene].slot == GA_FIXED &&
           problem->declared[gene].value != 0;
}

int ga_count_fixed_terms(const struct ga_problem *problem) {
    int count = 0;
    for (int g = 0; g < problem->declared_genes; g++) {
        int partner = problem->declared[g].partner;
        count +=
            partner < g && (is_held_off_zero(problem, g) || is_held_off_zero(problem, partner));
    }
    return count;
}
