/* The text of ga-prep --init: a job that fits the torsions that some conformers scan. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/io/paths.h"
#include "lib/torsion/prep/internal.h"

enum { HYDROGEN = 1, LEAST_SCAN_DEGREES = 90 };

static bool survey_entry(struct ga_survey *survey, const struct ga_dataset_entry *entry,
                         struct ga_error *error) {
    struct ga_frame_stream stream;
    bool ok = ga_frame_stream_open(&stream, entry, error) && ga_frame_stream_next(&stream, error);
    while (ok && stream.frame)
        ok = ga_survey_add_frame(survey, stream.frame, error) &&
             ga_frame_stream_next(&stream, error);
    ga_frame_stream_close(&stream);
    if (!ok && strchr(error->message, '`'))
        ga_error_add(error, " (--init takes --energies, --unit and --column)");
    return ok && (survey->frames >= 2 ||
                  GA_FAIL_IN(error, entry->coordinates.items[0],
                             "this is one conformer; a fit needs a scan, with an energy for each"));
}

static int hydrogen_ends(const struct ga_mm_topology *topology,
                         const struct ga_mm_dihedral *proper) {
    return (topology->atoms[proper->atoms[0]].element == HYDROGEN) +
           (topology->atoms[proper->atoms[3]].element == HYDROGEN);
}

static bool turns_a_methyl(const struct ga_mm_topology *topology, const struct ga_rotor *rotor) {
    for (int end = 0; end < 2; end++) {
        const struct ga_mm_atom *atom = &topology->atoms[rotor->bond->atoms[end]];
        int hydrogens = 0;
        for (int i = 0; i < atom->neighbour_count; i++)
            hydrogens += topology->atoms[atom->neighbours[i]].element == HYDROGEN;
        if (hydrogens == 3)
            return true;
    }
    return false;
}

/* Methyl groups spin in any relaxed scan, whether or not they were meant to. */
static bool is_scanned(const struct ga_mm_topology *topology, const struct ga_rotor *rotor) {
    return !rotor->linear && ga_sampled_span(rotor) >= LEAST_SCAN_DEGREES &&
           !turns_a_methyl(topology, rotor);
}

/* The rotor to fit even if it is not scanned: that which turns most. NULL if none can be. */
static const struct ga_rotor *likeliest_rotor(const struct ga_survey *survey) {
    const struct ga_rotor *widest = NULL;
    for (int i = 0; i < survey->rotor_count; i++) {
        const struct ga_rotor *rotor = &survey->rotors[i];
        if (is_scanned(&survey->molecule->topology, rotor))
            return rotor;
        if (!rotor->linear && (!widest || ga_sampled_span(rotor) > ga_sampled_span(widest)))
            widest = rotor;
    }
    return widest;
}

static void print_text(const char *text, struct ga_buffer *out) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-";
    if (text[0] != '-' && text[strspn(text, plain)] == '\0')
        ga_buffer_print(out, "%s", text);
    else
        ga_json_print(out, ga_json_text(text));
}

/* The types about one bond turn together, so the data can tell only a few apart. As in ff14SB,
 * those with the fewest hydrogens are fitted. */
static void print_rotor(const struct ga_mm_topology *topology, const struct ga_rotor *rotor,
                        bool fitted, struct ga_buffer *out) {
    ga_buffer_print(out, "  %s- types: [", fitted ? "" : "# ");
    for (int i = 0, listed = 0; i < rotor->proper_count; i++) {
        const struct ga_mm_dihedral *proper = &rotor->propers[i];
        if (hydrogen_ends(topology, proper) > hydrogen_ends(topology, rotor->representative) ||
            ga_count_alike(topology, proper, rotor->propers, i) > 0)
            continue;
        ga_buffer_print(out, "%s", listed++ > 0 ? ", " : "");
        print_text(ga_types_in_order(topology, proper).text, out);
    }
    ga_buffer_print(out, "] # %s, which turns by %d degrees\n",
                    ga_atoms_label(topology, rotor->bond->atoms, 2).text, ga_sampled_span(rotor));
    if (fitted)
        ga_buffer_print(out, "    periodicities: [1, 2, 3, 4]\n");
}

static bool print_fit(const struct ga_survey *survey, struct ga_buffer *out,
                      struct ga_error *error) {
    const struct ga_mm_topology *topology = &survey->molecule->topology;
    const struct ga_rotor *likeliest = likeliest_rotor(survey);
    if (!likeliest)
        return GA_FAIL_IN(error, topology->file,
                          "no bond can turn freely; to fit a ring's torsions, name them in a job");
    ga_buffer_print(out,
                    "# The torsions to refit. Every instance of a type is found, and other\n"
                    "# periodicities keep their terms. '- bond: CA-CB' takes all about a bond.\n"
                    "fit:\n");
    for (int fitted = 1; fitted >= 0; fitted--) {
        for (int i = 0; i < survey->rotor_count; i++) {
            const struct ga_rotor *rotor = &survey->rotors[i];
            if (!rotor->linear && (rotor == likeliest || is_scanned(topology, rotor)) == fitted)
                print_rotor(topology, rotor, fitted, out);
        }
    }
    return true;
}

/* A job's paths start from its own directory, `home`. */
static bool print_path(const char *name, const char *home, struct ga_buffer *out,
                       struct ga_error *error) {
    char here[PATH_MAX];
    char whole[PATH_MAX];
    if (name[0] == '/') {
        print_text(name, out);
        return true;
    }
    if (!realpath(".", here))
        return GA_FAIL_IN(error, ".", "cannot open: %s", strerror(errno));
    if (!ga_path_join(whole, here, name, error))
        return false;
    size_t shared = 0;
    for (size_t i = 0; home[i] && home[i] == whole[i]; i++)
        shared = home[i] == '/' ? i + 1 : shared;
    struct ga_buffer path = {0};
    for (const char *rest = home + shared; *rest; rest++)
        ga_buffer_print(&path, "%s", *rest == '/' ? "../" : "");
    ga_buffer_print(&path, "%s", whole + shared);
    bool ok = !path.failed || GA_NO_MEMORY(error);
    if (ok)
        print_text(path.data, out);
    ga_buffer_free(&path);
    return ok;
}

static bool print_files(const char *key, struct ga_patterns files, const char *home,
                        struct ga_buffer *out, struct ga_error *error) {
    if (files.count == 0)
        return true;
    ga_buffer_print(out, "    %s:", key);
    for (int i = 0; i < files.count; i++) {
        ga_buffer_print(out, "%s", files.count > 1 ? "\n      - " : " ");
        if (!print_path(files.items[i], home, out, error))
            return false;
    }
    ga_buffer_print(out, "\n");
    return true;
}

/* The job's directory in full, with a closing slash. */
static bool find_home(const char *job, char home[PATH_MAX], struct ga_error *error) {
    char directory[PATH_MAX];
    char resolved[PATH_MAX];
    if (!ga_path_beside(directory, job, ".", error))
        return false;
    if (!realpath(directory, resolved))
        return GA_FAIL_IN(error, job, "cannot write: %s", strerror(errno));
    return ga_path_join(home, resolved, "", error);
}

static bool print_dataset(const struct ga_starter *starter, struct ga_buffer *out,
                          struct ga_error *error) {
    char home[PATH_MAX];
    ga_buffer_print(out, "\n# Energies are compared only within a dataset. Add one for each other\n"
                         "# molecule or scan. Paths start from this file's directory.\n"
                         "datasets:\n"
                         "  - name: scan\n");
    if (!find_home(starter->job, home, error) ||
        !print_files("topology", (struct ga_patterns){&starter->topology, 1, NULL}, home, out,
                     error) ||
        !print_files("coordinates", starter->coordinates, home, out, error) ||
        !print_files("energies", starter->qm_energies.files, home, out, error))
        return false;
    if (starter->qm_energies.unit)
        ga_buffer_print(out, "    unit: %s\n", ga_energy_unit_name(starter->qm_energies.unit));
    if (starter->qm_energies.column) {
        ga_buffer_print(out, "    column: ");
        print_text(starter->qm_energies.column, out);
        ga_buffer_print(out, "\n");
    }
    ga_buffer_print(out, "    # weight: 1\n"
                         "    # test: true # score this dataset, but do not fit it\n"
                         "\n"
                         "restraint: auto # towards the old terms; none fits the data alone\n"
                         "# energy_cutoff: 15 # ignore conformers this many kcal/mol above the "
                         "lowest\n");
    return true;
}

bool ga_print_starter(const struct ga_starter *starter, struct ga_buffer *out,
                      struct ga_error *error) {
    struct ga_molecule molecule;
    struct ga_survey survey = {0};
    const struct ga_dataset_entry entry = {.molecule = &molecule,
                                           .coordinates = starter->coordinates,
                                           .qm_energies = starter->qm_energies};
    ga_buffer_print(out, "# Run with: ga-run JOB -o DIRECTORY\n\n");
    bool ok = ga_molecule_read(&molecule, starter->topology, starter->topology, error) &&
              ga_survey_begin(&survey, &molecule, error) && survey_entry(&survey, &entry, error);
    ok = ok && print_fit(&survey, out, error) && print_dataset(starter, out, error);
    ga_survey_free(&survey);
    ga_molecule_free(&molecule);
    return ok;
}
