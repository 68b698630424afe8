/* Gathers the rows of the dihedral lists, one for each term, into propers and impropers. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/base.h"
#include "lib/base/maths.h"
#include "lib/chem/amber/reading.h"
#include "lib/chem/mm/graph.h"
#include "lib/chem/mm/torsions.h"

enum { HIGHEST_PERIODICITY = 100 };

/* tleap turns degrees into radians with this, so its half turn is 3.141594. */
static const double tleap_radians_per_degree = 0.0174533;

struct gathering {
    struct ga_reading *reading;
    const struct ga_section *heights, *periodicities, *phases;
    const struct ga_section *scee, *scnb; /* NULL in files from before AMBER 11 */
    int term_count;
};

static bool find_scale_factors(struct ga_reading *reading, const char *flag,
                               const struct ga_section **section) {
    return !ga_section_find(&reading->sections, flag) ||
           ga_reading_section(reading, flag, GA_FIELD_REAL, GA_NPTRA, section);
}

static double drop_if_tiny(double value) {
    return fabs(value) <= 1e-6 ? 0 : value;
}

/* As sander does, takes a phase within 0.001 of pi for pi, and drops a tiny cosine or sine. */
static void set_phase(struct ga_mm_term *term, double radians) {
    bool half_turn = fabs(radians - GA_PI) <= 1e-3;
    double degrees = half_turn ? 180 : radians * GA_DEGREES_PER_RADIAN;
    term->cosine = term->height * drop_if_tiny(ga_cos_degrees(degrees));
    term->sine = term->height * drop_if_tiny(ga_sin_degrees(degrees));
    /* The file's nine digits settle five decimals. */
    term->phase = half_turn ? 180 : round(radians / tleap_radians_per_degree * 1e5) / 1e5;
}

/* A dihedral's terms are added one after another, so they are the last in the array. */
static bool add_term(struct gathering *all, int parameter, struct ga_mm_dihedral *dihedral) {
    struct ga_error *error = all->reading->error;
    struct ga_mm_term term = {.height = all->heights->fields[parameter].number};
    if (!ga_field_integer(all->periodicities, parameter, 0, HIGHEST_PERIODICITY, &term.periodicity,
                          error))
        return false;
    double radians = all->phases->fields[parameter].number;
    if (fabs(radians) > 4 * GA_PI)
        return GA_FAIL_AT(error, ga_field_place(all->phases, parameter),
                          "the phase %g is over two turns; phases are in radians", radians);
    set_phase(&term, radians);

    struct ga_mm_term *terms = all->reading->prmtop->terms + all->term_count - dihedral->term_count;
    int at = dihedral->term_count;
    for (; at > 0 && terms[at - 1].periodicity > term.periodicity; at--)
        terms[at] = terms[at - 1];
    terms[at] = term;
    dihedral->terms = terms;
    dihedral->term_count++;
    all->term_count++;
    return true;
}

static bool add_row(struct gathering *all, const struct ga_listed_term *row,
                    struct ga_mm_dihedral *dihedral) {
    struct ga_reading *reading = all->reading;
    bool has_pair = !row->skips_pair && !row->improper;
    if (has_pair || dihedral->term_count == 0) {
        dihedral->scee = all->scee ? all->scee->fields[row->parameter].number : GA_DEFAULT_SCEE;
        dihedral->scnb = all->scnb ? all->scnb->fields[row->parameter].number : GA_DEFAULT_SCNB;
    }
    if (has_pair && dihedral->has_pair)
        return GA_FAIL_AT(reading->error, row->place,
                          "%s counts its 1-4 pair twice; all of its terms but one need a negative "
                          "third atom",
                          ga_atoms_label(reading->prmtop, row->atoms, 4).text);
    if (has_pair && (dihedral->scee <= 0 || dihedral->scnb <= 0))
        return GA_FAIL_AT(
            reading->error, row->place,
            "%s divides its 1-4 energies by SCEE=%g and SCNB=%g; both must be above 0",
            ga_atoms_label(reading->prmtop, row->atoms, 4).text, dihedral->scee, dihedral->scnb);
    dihedral->has_pair |= has_pair;
    return add_term(all, row->parameter, dihedral);
}

/* The rows are sorted, so if this improper has been seen it is the last. NULL if out of memory. */
static struct ga_mm_dihedral *improper_of(struct ga_prmtop *prmtop, const int atoms[4]) {
    int last = prmtop->improper_count - 1;
    if (last >= 0 && ga_order_of_atoms(prmtop->impropers[last].atoms, atoms, 4) == 0)
        return &prmtop->impropers[last];
    struct ga_mm_dihedral *improper =
        ga_array_push(&prmtop->impropers, &prmtop->improper_count, sizeof *improper);
    if (improper) {
        memcpy(improper->atoms, atoms, sizeof improper->atoms);
        improper->pair_owner = -1;
    }
    return improper;
}

static int proper_of(const struct ga_prmtop *prmtop, const struct ga_listed_term *row) {
    return row->improper ? -1 : ga_proper_index(prmtop, row->atoms);
}

/* In two passes, since in a ring of three the same four atoms can be a proper and an improper. */
static bool gather(struct gathering *all, const struct ga_listed_term *rows, int count) {
    struct ga_prmtop *prmtop = all->reading->prmtop;
    for (int i = 0; i < count; i++) {
        int proper = proper_of(prmtop, &rows[i]);
        if (proper >= 0 && !add_row(all, &rows[i], &prmtop->propers[proper]))
            return false;
    }
    for (int i = 0; i < count; i++) {
        if (proper_of(prmtop, &rows[i]) >= 0)
            continue;
        struct ga_mm_dihedral *improper = improper_of(prmtop, rows[i].atoms);
        if (!improper)
            return GA_NO_MEMORY(all->reading->error);
        if (!add_row(all, &rows[i], improper))
            return false;
    }
    return true;
}

/* Tries every path of three bonds between the proper's ends. */
static int find_pair_owner(const struct ga_prmtop *prmtop, int proper) {
    const int *ends = prmtop->propers[proper].atoms;
    if (prmtop->propers[proper].has_pair)
        return proper;
    const struct ga_mm_atom *first = &prmtop->atoms[ends[0]];
    const struct ga_mm_atom *last = &prmtop->atoms[ends[3]];
    for (int i = 0; i < first->neighbour_count; i++) {
        for (int j = 0; j < last->neighbour_count; j++) {
            int path[] = {ends[0], first->neighbours[i], last->neighbours[j], ends[3]};
            int other = ga_proper_index(prmtop, path);
            if (other >= 0 && prmtop->propers[other].has_pair)
                return other;
        }
    }
    return -1;
}

static void trace_pairs(struct ga_prmtop *prmtop) {
    for (int i = 0; i < prmtop->proper_count; i++) {
        struct ga_mm_dihedral *proper = &prmtop->propers[i];
        proper->pair_owner = find_pair_owner(prmtop, i);
        proper->pair_is_lost =
            proper->pair_owner < 0 && !ga_are_close(prmtop, proper->atoms[0], proper->atoms[3]);
    }
}

bool ga_read_dihedrals(struct ga_reading *reading) {
    static const struct ga_term_lists lists = {
        {"DIHEDRALS_INC_HYDROGEN", "DIHEDRALS_WITHOUT_HYDROGEN"},
        {GA_NPHIH, GA_NPHIA},
        GA_NPTRA,
        4};
    struct ga_prmtop *prmtop = reading->prmtop;
    struct gathering all = {.reading = reading};
    struct ga_listed_term *rows = NULL;
    int count = 0;
    bool ok = ga_reading_section(reading, "DIHEDRAL_FORCE_CONSTANT", GA_FIELD_REAL, GA_NPTRA,
                                 &all.heights) &&
              ga_reading_section(reading, "DIHEDRAL_PERIODICITY", GA_FIELD_REAL, GA_NPTRA,
                                 &all.periodicities) &&
              ga_reading_section(reading, "DIHEDRAL_PHASE", GA_FIELD_REAL, GA_NPTRA, &all.phases) &&
              find_scale_factors(reading, "SCEE_SCALE_FACTOR", &all.scee) &&
              find_scale_factors(reading, "SCNB_SCALE_FACTOR", &all.scnb) &&
              ga_read_term_lists(reading, &lists, &rows, &count) &&
              ga_reading_allocate(reading, &prmtop->terms, count, sizeof *prmtop->terms) &&
              gather(&all, rows, count);
    free(rows);
    if (ok)
        trace_pairs(prmtop);
    return ok;
}
