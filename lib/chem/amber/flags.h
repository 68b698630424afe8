/* What each %FLAG of a prmtop means for the energy. */
#ifndef GA_AMBER_FLAGS_H
#define GA_AMBER_FLAGS_H

enum ga_flag_use {
    GA_FLAG_READ,
    GA_FLAG_SKIPPED,      /* it has no bearing on the energy in vacuum */
    GA_FLAG_REFUSED,      /* it belongs to a term that is not implemented */
    GA_FLAG_MUST_BE_ZERO, /* the same, but programs also write it where the term is absent */
    GA_FLAG_UNKNOWN
};

/* For the two kinds that are refused, `feature` gets the term's name. */
enum ga_flag_use ga_flag_use(const char *flag, const char **feature);

#endif
