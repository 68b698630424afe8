/* Elapsed time. */
#ifndef GA_BASE_CLOCK_H
#define GA_BASE_CLOCK_H

/* Since some moment in the past, which does not move when the date is set. */
double ga_seconds(void);

#endif
