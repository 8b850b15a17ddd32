/* Reading the description: lines of words, and the small helpers that every part of the generator uses. */
#ifndef GFXMC_GEN_SOURCE_H
#define GFXMC_GEN_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_WORDS = 64 };

typedef struct Line {
    const char *file;
    int number;
    bool indented;
    int count;
    const char *words[MAX_WORDS]; /* a quoted word keeps its opening quote */
    struct Line *next;
} Line;

/* The lines of all files in order, without comments and blank lines. */
Line *read_description(char **paths, int count);

/* The first unindented line at or after `line` that begins with `keyword`. */
const Line *find_statement(const Line *line, const char *keyword);
#define EACH_STATEMENT(line, lines, keyword) \
    for (const Line *(line) = find_statement(lines, keyword); (line); (line) = find_statement((line)->next, keyword))
#define EACH_INDENTED(line, head) \
    for (const Line *(line) = (head)->next; (line) && (line)->indented; (line) = (line)->next)

__attribute__((format(printf, 2, 3))) _Noreturn void fail(const Line *line, const char *format, ...);

const char *word_at(const Line *line, int index);
const char *quoted_at(const Line *line, int index);
int64_t to_number(const Line *line, const char *text);

/* Memory lasts until the generator exits. */
void *allocate(size_t size);
__attribute__((format(printf, 1, 2))) char *format(const char *format, ...);

bool same(const char *a, const char *b);

char *joined(const char *a, const char *between, const char *b);
unsigned hash_text(const char *text);

/* What follows `prefix` in `text`, or NULL. */
const char *after(const char *text, const char *prefix);

/* Splits `text` at each `separator`. Returns the number of parts. */
int split(const char *text, char separator, const char *parts[MAX_WORDS]);

/* Whether the comma-separated `list` holds `name`. */
bool lists(const char *list, const char *name);

/* "wave-size" as a C constant: WAVE_SIZE. */
const char *constant_name(const char *name);

#define LIST(Type)   \
    struct {         \
        Type *items; \
        int count;   \
    }
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be in parentheses. */
#define EACH_ITEM(Type, item, list) \
    for (Type * (item) = (list).items; (item) && (item) < (list).items + (list).count; (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */
void *list_grow(void *items, int count, size_t item_size);
#define LIST_ADD(list) \
    ((list).items = list_grow((list).items, (list).count, sizeof *(list).items), &(list).items[(list).count++])

#endif
