#include "lib/chem/conformers/elements.h"

#include <stdlib.h>

#include "lib/base/text.h"

static const char symbols[][3] = {
    "?",  "H",  "He", "Li", "Be", "B",  "C",  "N",  "O",  "F",  "Ne", "Na", "Mg", "Al", "Si",
    "P",  "S",  "Cl", "Ar", "K",  "Ca", "Sc", "Ti", "V",  "Cr", "Mn", "Fe", "Co", "Ni", "Cu",
    "Zn", "Ga", "Ge", "As", "Se", "Br", "Kr", "Rb", "Sr", "Y",  "Zr", "Nb", "Mo", "Tc", "Ru",
    "Rh", "Pd", "Ag", "Cd", "In", "Sn", "Sb", "Te", "I",  "Xe", "Cs", "Ba", "La", "Ce", "Pr",
    "Nd", "Pm", "Sm", "Eu", "Gd", "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Lu", "Hf", "Ta", "W",
    "Re", "Os", "Ir", "Pt", "Au", "Hg", "Tl", "Pb", "Bi", "Po", "At", "Rn", "Fr", "Ra", "Ac",
    "Th", "Pa", "U",  "Np", "Pu", "Am", "Cm", "Bk", "Cf", "Es", "Fm", "Md", "No", "Lr"};
enum { HEAVIEST = sizeof symbols / sizeof *symbols - 1 };

const char *ga_symbol_of_element(int element) {
    return symbols[element >= 1 && element <= HEAVIEST ? element : 0];
}

int ga_element_of_label(struct ga_field label) {
    int letters = 0;
    while (letters < label.length && ga_is_letter(label.text[letters]))
        letters++;
    if (letters == 0) {
        char *end = NULL;
        long number = strtol(label.text, &end, 10);
        return end == label.text + label.length && number >= 1 && number <= HEAVIEST ? (int)number
                                                                                     : 0;
    }
    if (letters > 2 || (letters < label.length && label.text[letters] == ':'))
        return 0;
    char first = ga_to_upper(label.text[0]);
    int second = letters == 2 ? ga_to_lower(label.text[1]) : 0;
    for (int element = 1; element <= HEAVIEST; element++)
        if (symbols[element][0] == first && symbols[element][1] == second)
            return element;
    return first == 'D' && !second ? 1 : 0;
}
