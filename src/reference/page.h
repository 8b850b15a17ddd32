/* An answer in the making. A fact is stated once, and comes out as a labelled line or as a member of an object. */
#ifndef GFXMC_REFERENCE_PAGE_H
#define GFXMC_REFERENCE_PAGE_H

#include "core/wording.h"
#include "support/json.h"

typedef ARRAY(const char *) Phrases;

typedef struct Page {
    Job *job;
    Buffer text;
    Json *json; /* NULL for plain text */
} Page;

/* `open_page` opens the outermost object, and `close_page` closes it and writes everything. */
Page *open_page(Job *job, bool json);
void close_page(Page *page, const gfxmc_writer *writer);

/* A list of entries, each of which has a name and facts. */
void open_entries(Page *page, const char *key);
void close_entries(Page *page);
void open_entry(Page *page, const char *name);
void close_entry(Page *page);

/* The label is the key, with blanks for underscores. Text leaves out an empty list. */
void state_text(Page *page, const char *key, const char *text);
void state_number(Page *page, const char *key, uint64_t number);
void state_list(Page *page, const char *key, Phrases phrases);
void state_processors(Page *page, const char *key, ProcessorSet set);

/* Only in plain text. */
#define WRITE(page, ...) ((page)->json ? (void)0 : buffer_format((page)->job, &(page)->text, __VA_ARGS__))

/* Only in plain text: rows of `width` cells in aligned columns. */
void write_table(Page *page, unsigned indent, Phrases cells, unsigned width);

PRINTF_LIKE(2) const char *phrase(Job *job, const char *format, ...);
const char *join_phrases(Job *job, Phrases phrases, const char *separator);
const char *processors_phrase(Job *job, ProcessorSet set);

/* Adds the phrase unless the list has it. */
void add_once(Job *job, Phrases *phrases, const char *text);
#define ADD_ALL(job, phrases, ...) add_all(job, phrases, (const char *const[]){__VA_ARGS__, NULL})
void add_all(Job *job, Phrases *phrases, const char *const *texts);

#endif
