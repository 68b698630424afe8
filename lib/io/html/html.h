/* The pieces of an HTML page. Users' text goes in only through ga_html_text or ga_html_sentence;
 * every other string here is taken as markup. lib/io/html/style.c defines the classes. */
#ifndef GA_PAGE_HTML_H
#define GA_PAGE_HTML_H

#include "lib/base/buffer.h"
#include "lib/io/html/numerals.h"

/* What a problem adds to the report. Starts as {0}, which adds nothing. */
struct ga_page {
    const char *title;
    const char *unit;            /* of the objective */
    struct ga_buffer subject;    /* a line under the title */
    struct ga_buffer verdicts;   /* from ga_html_verdict */
    struct ga_buffer sections;   /* from ga_page_section */
    struct ga_buffer contents;   /* links to them */
    struct ga_buffer provenance; /* from ga_html_fact */
};

enum ga_grade { GA_GOOD, GA_DOUBTFUL, GA_BAD, GA_UNKNOWN };

/* Starts a section, and returns the buffer for its body. Close it with </section>. */
struct ga_buffer *ga_page_section(struct ga_page *page, const char *id, const char *title);
bool ga_page_failed(const struct ga_page *page);
void ga_page_free(struct ga_page *page);

/* Escaped, and valid UTF-8 whatever the bytes. */
void ga_html_text(struct ga_buffer *out, const char *text);

/* The same for the first line of `text`, with what stands in `backticks` set as code. */
void ga_html_sentence(struct ga_buffer *out, const char *text);

/* Starts a card that answers a question. Close it with </article>. */
void ga_html_verdict(struct ga_buffer *out, const char *question, enum ga_grade grade,
                     const char *format, ...) GA_PRINTF(4, 5);

/* A row of a description list. The caller may go on printing its value. */
void ga_html_fact(struct ga_buffer *out, const char *name, const char *format, ...) GA_PRINTF(3, 4);

/* A horizontal bar in a table cell, cut short where the value exceeds `full`. */
void ga_html_bar(struct ga_buffer *out, const char *classes, double value, double full);

#endif
