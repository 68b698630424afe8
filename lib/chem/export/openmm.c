/* Of two definitions of a type, OpenMM takes whichever a hash table yields first, in any order of
 * files. It also skips unknown classes in silence, and amber19 calls CX protein-CX. So the file
 * ends with a script that gives every definition of its types the new terms. */
#include <string.h>

#include "lib/base/maths.h"
#include "lib/chem/export/formats.h"

static const char opening[] =
    "<ForceField>\n"
    "  <!-- Torsions from gapipe, for an OpenMM force field with AMBER's atom types. Load them\n"
    "       with it or after it:\n"
    "\n"
    "         ForceField('amber14-all.xml', 'amber14/tip3p.xml', '" GA_OPENMM_FILE "')\n"
    "\n"
    "       k is in kJ/mol, and the phase in radians. -->\n"
    "  <PeriodicTorsionForce>\n";

static const char closing[] =
    "  </PeriodicTorsionForce>\n"
    "  <InitializationScript>\n"
    "# OpenMM has no rule for a type that is defined twice, so give every definition the terms\n"
    "# above. Some force fields put a prefix before each class, as in protein-CX.\n"
    "torsions = next(g for g in self.getGenerators() if hasattr(g, 'propersForAtomType'))\n"
    "prefixes = {name[:name.rfind('-') + 1] for name in self._atomClasses}\n"
    "keys = ['class1', 'class2', 'class3', 'class4']\n"
    "new = {}\n"
    "for proper in tree.getroot().iter('Proper'):\n"
    "    names = tuple(proper.get(key) for key in keys)\n"
    "    new[names] = new[names[::-1]] = proper.attrib\n"
    "    for prefix in sorted(prefixes - {''}):\n"
    "        classes = {key: name and prefix + name for key, name in zip(keys, names)}\n"
    "        torsions.registerProperTorsion({**proper.attrib, **classes})\n"
    "\n"
    "def amber_type(types):\n"
    "    if types is self._atomClasses['']:\n"
    "        return ''\n"
    "    return self._atomTypes[min(types)].atomClass.split('-')[-1]\n"
    "\n"
    "for old in torsions.proper:\n"
    "    terms = new.get(tuple(map(amber_type, [old.types1, old.types2, old.types3, "
    "old.types4])))\n"
    "    if terms:\n"
    "        numbers = range(1, 1 + sum(key.startswith('phase') for key in terms))\n"
    "        old.periodicity = [int(terms['periodicity%d' % i]) for i in numbers]\n"
    "        old.phase = [float(terms['phase%d' % i]) for i in numbers]\n"
    "        old.k = [float(terms['k%d' % i]) for i in numbers]\n"
    "  </InitializationScript>\n"
    "</ForceField>\n";

/* An empty class is the wildcard. */
static void print_class(const char *name, int position, struct ga_buffer *out) {
    ga_buffer_print(out, " class%d=\"", position);
    for (const char *at = strcmp(name, GA_WILDCARD) == 0 ? "" : name; *at; at++)
        ga_buffer_print(out, strchr("<>&\"", *at) ? "&#%d;" : "%c", *at);
    ga_buffer_print(out, "\"");
}

bool ga_print_openmm(const struct ga_frcmod_entry *entries, int count, struct ga_buffer *out,
                     struct ga_error *error) {
    (void)error; /* XML can spell every type */
    ga_buffer_print(out, "%s", opening);
    for (const struct ga_frcmod_entry *entry = entries; entry < entries + count; entry++) {
        ga_buffer_print(out, "    <Proper");
        for (int i = 0; i < 4; i++)
            print_class(entry->first->type.atoms[i], i + 1, out);
        for (int n = 1, number = 0; n <= GA_HIGHEST_PERIODICITY; n++) {
            if (!entry->listed[n])
                continue;
            number++;
            ga_buffer_print(out, "\n      periodicity%d=\"%d\" phase%d=\"%.12f\" k%d=\"%.9f\"",
                            number, n, number, entry->terms[n].phase / GA_DEGREES_PER_RADIAN,
                            number, entry->terms[n].height * GA_KILOJOULES_PER_KCAL);
        }
        ga_buffer_print(out, "/>\n");
    }
    ga_buffer_print(out, "%s", closing);
    return true;
}
