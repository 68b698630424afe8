/* The style sheet of a page: light, dark, narrow and in print. */
#ifndef GA_PAGE_STYLE_H
#define GA_PAGE_STYLE_H

extern const char ga_style_sheet[];

#endif
