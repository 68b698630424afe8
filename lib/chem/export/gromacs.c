/* grompp refuses a second definition of a type, so the old lines have to be deleted. */
#include "lib/chem/export/formats.h"

static const char instructions[] =
    "; Torsions from gapipe, for a GROMACS force field with AMBER's atom types.\n"
    "; grompp refuses a type that is defined twice, so do not #include this file.\n"
    "; Copy the force field's folder, such as amber14sb.ff, beside your topology, and in that\n"
    "; copy replace the old lines of these types:\n"
    ";\n"
    ";   awk 'NR == FNR {if ($5 == 9) {new[$1,$2,$3,$4]; new[$4,$3,$2,$1]}; next}\n"
    ";        !($5 ~ /^[19]$/ && ($1,$2,$3,$4) in new)' " GA_GROMACS_FILE " ffbonded.itp > kept\n"
    ";   cat kept " GA_GROMACS_FILE " > ffbonded.itp\n"
    ";\n"
    "; A dihedral with parameters on its own line of the topology ignores these. ParmEd and\n"
    "; ACPYPE write such lines: with them, convert a prmtop that was built with the frcmod.\n"
    "\n"
    "[ dihedraltypes ]\n"
    "; i  j    k    l  func  phase/degrees   k/(kJ/mol)    n\n";

bool ga_print_gromacs(const struct ga_frcmod_entry *entries, int count, struct ga_buffer *out,
                      struct ga_error *error) {
    ga_buffer_print(out, "%s", instructions);
    for (const struct ga_frcmod_entry *entry = entries; entry < entries + count; entry++) {
        if (!ga_check_spelling(entry, ";#[\\", "GROMACS", error))
            return false;
        const char(*atoms)[3] = entry->first->type.atoms;
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
            if (entry->listed[n])
                ga_buffer_print(out, "%-4s %-4s %-4s %-4s 9 %14.6f %15.9f %2d\n", atoms[0],
                                atoms[1], atoms[2], atoms[3], entry->terms[n].phase,
                                entry->terms[n].height * GA_KILOJOULES_PER_KCAL, n);
    }
    return true;
}
