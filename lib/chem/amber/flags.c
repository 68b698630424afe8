#include "lib/chem/amber/flags.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"

static const struct {
    enum ga_flag_use use;
    const char *feature;
    const char *patterns;
} groups[] = {
    {GA_FLAG_READ, NULL,
     "POINTERS ATOM_NAME AMBER_ATOM_TYPE CHARGE ATOMIC_NUMBER MASS RESIDUE_LABEL RESIDUE_POINTER "
     "ATOM_TYPE_INDEX NONBONDED_PARM_INDEX LENNARD_JONES_[AB]COEF NUMBER_EXCLUDED_ATOMS "
     "EXCLUDED_ATOMS_LIST IROTAT RADII SCREEN"},
    {GA_FLAG_READ, NULL,
     "BOND_FORCE_CONSTANT BOND_EQUIL_VALUE BONDS_INC_HYDROGEN BONDS_WITHOUT_HYDROGEN "
     "ANGLE_FORCE_CONSTANT ANGLE_EQUIL_VALUE ANGLES_INC_HYDROGEN ANGLES_WITHOUT_HYDROGEN"},
    {GA_FLAG_READ, NULL,
     "DIHEDRAL_FORCE_CONSTANT DIHEDRAL_PERIODICITY DIHEDRAL_PHASE SCEE_SCALE_FACTOR "
     "SCNB_SCALE_FACTOR DIHEDRALS_INC_HYDROGEN DIHEDRALS_WITHOUT_HYDROGEN CMAP_COUNT "
     "CMAP_RESOLUTION CMAP_PARAMETER_[0-9][0-9] CMAP_INDEX"},
    {GA_FLAG_SKIPPED, NULL,
     "TITLE SOLTY HBCUT TREE_CHAIN_CLASSIFICATION JOIN_ARRAY RADIUS_SET SOLVENT_POINTERS "
     "ATOMS_PER_MOLECULE BOX_DIMENSIONS BOND_EQUIL_PULL_ADJ BOND_EQUIL_PRESS_ADJ"},
    /* What add_pdb and ParmEd carry over from a PDB file. */
    {GA_FLAG_SKIPPED, NULL,
     "RESIDUE_NUMBER RESIDUE_CHAINID RESIDUE_ICODE ATOM_NUMBER ATOM_ELEMENT ATOM_ALTLOC "
     "ATOM_OCCUPANCY ATOM_BFACTOR"},
    {GA_FLAG_REFUSED, "CHARMM's terms (CHAMBER)",
     "CTITLE FORCE_FIELD_TYPE CHARMM_* LENNARD_JONES_14_*"},
    {GA_FLAG_REFUSED, "AMOEBA's terms", "AMOEBA_*"},
    {GA_FLAG_REFUSED, "polarisable Gaussian multipoles", "POL_GAUSS_*"},
    {GA_FLAG_REFUSED, "double-exponential van der Waals terms", "DOUBLE_EXP*"},
    {GA_FLAG_REFUSED, "locally enhanced sampling's copies", "LES_*"},
    {GA_FLAG_REFUSED, "perturbed atoms", "PERT_* ALMPER IAPER TI_MASS"},
    {GA_FLAG_REFUSED, "solvent caps", "CAP_INFO*"},
    {GA_FLAG_MUST_BE_ZERO, "polarisable atoms", "IPOL POLARIZABILITY DIPOLE_DAMP_FACTOR"},
    {GA_FLAG_MUST_BE_ZERO, "12-6-4 Lennard-Jones terms",
     "LENNARD_JONES_[CD]COEF LENNARD_JONES_DVALUE"},
    {GA_FLAG_MUST_BE_ZERO, "10-12 hydrogen-bond terms", "HBOND_[AB]COEF"},
    {GA_FLAG_MUST_BE_ZERO, "bonds that stiffen when pulled or pressed", "BOND_STIFFNESS_*_ADJ"},
};

static bool matches_any(const char *flag, const char *patterns) {
    char words[512];
    snprintf(words, sizeof words, "%s", patterns);
    char *cursor = words;
    for (const char *pattern; (pattern = ga_next_word(&cursor)) != NULL;)
        if (fnmatch(pattern, flag, 0) == 0)
            return true;
    return false;
}

enum ga_flag_use ga_flag_use(const char *flag, const char **feature) {
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++) {
        if (matches_any(flag, groups[i].patterns)) {
            *feature = groups[i].feature;
            return groups[i].use;
        }
    }
    return GA_FLAG_UNKNOWN;
}
