/* A job's `datasets`: molecules, and the files of their conformers (see docs/datasets.md). */
#ifndef GA_PREP_DATASETS_H
#define GA_PREP_DATASETS_H

#include "lib/chem/amber/amber.h"
#include "lib/chem/conformers/conformers.h"
#include "lib/io/yaml_tree.h"
#include "lib/torsion/model.h"

struct ga_molecule {
    const char *name; /* of its topology, as the job first gives it */
    struct ga_mm_topology topology;
    int *elements;
};

/* Borrows `name`. Free the molecule even if this fails. */
GA_CHECKED bool ga_molecule_read(struct ga_molecule *molecule, const char *name, const char *path,
                                 struct ga_error *error);
void ga_molecule_free(struct ga_molecule *molecule);
struct ga_atoms ga_atoms_of(const struct ga_molecule *molecule);

/* Which of the fitted types' old terms an energy holds, in the order of the supplied protocols. */
enum ga_old_terms { GA_ALL_OLD_TERMS, GA_UNFITTED_OLD_TERMS, GA_NO_OLD_TERMS, GA_OLD_TERM_CHOICES };

/* The values of mm_old_terms. NULL ends the list. */
extern const char *const ga_old_term_names[];

struct ga_dataset_entry {
    char name[GA_NAME_SIZE];
    struct ga_place place;
    const struct ga_molecule *molecule;
    struct ga_patterns coordinates;     /* empty if the energies' files give them */
    struct ga_energy_files energies;    /* without files if the coordinates' give them */
    struct ga_energy_files mm_energies; /* without files unless the protocol supplies them */
    enum ga_protocol protocol;
    double weight;
    bool test;
};

struct ga_dataset_list {
    int count;
    struct ga_dataset_entry *entries; /* in the model's order: the job's, but with tests last */
    int molecule_count;
    struct ga_molecule *molecules; /* one for each topology file */
};

/* Reads the job's `datasets` and their topologies, but no conformers. Borrows from `job`, its root.
 * Free the list even if this fails. */
GA_CHECKED bool ga_dataset_list_read(struct ga_dataset_list *list, const struct ga_yaml *job,
                                     struct ga_error *error);
void ga_dataset_list_free(struct ga_dataset_list *list);

/* NULL if no dataset has this name. */
const struct ga_dataset_entry *ga_dataset_named(const struct ga_dataset_list *list,
                                                const char *name);

/* Whether the dataset bears on the amplitudes. */
bool ga_dataset_counts(const struct ga_dataset_entry *entry);

#endif
