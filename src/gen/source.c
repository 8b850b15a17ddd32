#include "gen/source.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(const Line *line, const char *format, ...) {
    if (line)
        fprintf(stderr, "%s:%d: ", line->file, line->number);
    fputs("error: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void *allocate(size_t size) {
    void *memory = calloc(1, size + 1);
    if (!memory)
        fail(NULL, "out of memory");
    return memory;
}

void *list_grow(void *items, int count, size_t item_size) {
    if (count & (count - 1))
        return items;
    void *grown = allocate((count ? (size_t)count * 2 : 1) * item_size);
    return count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}

char *format(const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length < 0 || (size_t)length >= sizeof text)
        fail(NULL, "a text is too long: %.60s...", text);
    return memcpy(allocate((size_t)length), text, (size_t)length);
}

bool same(const char *a, const char *b) {
    return *a == *b && strcmp(a, b) == 0;
}

char *joined(const char *a, const char *between, const char *b) {
    char *text = allocate(strlen(a) + strlen(between) + strlen(b));
    sprintf(text, "%s%s%s", a, between, b);
    return text;
}

unsigned hash_text(const char *text) {
    unsigned hash = 0;
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 16777619;
    return hash;
}

const char *after(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

int split(const char *text, char separator, const char *parts[MAX_WORDS]) {
    int count = 0;
    for (char *part = memcpy(allocate(strlen(text)), text, strlen(text)); part; count++) {
        if (count == MAX_WORDS)
            fail(NULL, "too many parts in '%s'", text);
        parts[count] = part;
        part = strchr(part, separator);
        if (part)
            *part++ = 0;
    }
    return count;
}

const char *constant_name(const char *name) {
    char *constant = format("%s", name);
    for (char *c = constant; *c; c++)
        *c = isalnum((unsigned char)*c) ? (char)toupper((unsigned char)*c) : '_';
    return constant;
}

static void split_words(Line *line, char *text) {
    line->indented = *text == ' ';
    for (text += strspn(text, " \r\n"); *text && *text != '#'; text += strspn(text, " \r\n")) {
        size_t length = *text == '"' ? 1 + strcspn(text + 1, "\"") : strcspn(text, " \r\n");
        if (*text == '"' && text[length] != '"')
            fail(line, "the quote is not closed");
        if (line->count == MAX_WORDS)
            fail(line, "more than %d words", MAX_WORDS);
        line->words[line->count++] = format("%.*s", (int)length, text);
        text += length + (*text == '"');
    }
}

Line *read_description(char **paths, int count) {
    Line *first = NULL, **last = &first;
    for (int i = 0; i < count; i++) {
        FILE *file = fopen(paths[i], "r");
        if (!file)
            fail(NULL, "cannot read %s", paths[i]);
        char text[1024];
        for (int number = 1; fgets(text, sizeof text, file); number++) {
            Line line = {.file = paths[i], .number = number};
            if (strlen(text) == sizeof text - 1)
                fail(&line, "the line is too long");
            split_words(&line, text);
            if (line.count) {
                *last = memcpy(allocate(sizeof line), &line, sizeof line);
                last = &(*last)->next;
            }
        }
        fclose(file);
    }
    return first;
}

const Line *find_statement(const Line *line, const char *keyword) {
    while (line && (line->indented || !same(line->words[0], keyword)))
        line = line->next;
    return line;
}

const char *word_at(const Line *line, int index) {
    if (index >= line->count)
        fail(line, "the line ends too soon");
    return line->words[index];
}

const char *quoted_at(const Line *line, int index) {
    if (*word_at(line, index) != '"')
        fail(line, "expected quoted text, not '%s'", line->words[index]);
    return line->words[index] + 1;
}

int64_t to_number(const Line *line, const char *text) {
    char *end;
    const char *binary = after(text, "0b");
    int64_t value = binary ? strtoll(binary, &end, 2) : strtoll(text, &end, after(text, "0x") ? 16 : 10);
    if (*end || !*text)
        fail(line, "expected a number, not '%s'", text);
    return value;
}

bool lists(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *at = list; at; at = strchr(at, ','), at += at != NULL)
        if (strncmp(at, name, length) == 0 && (at[length] == ',' || !at[length]))
            return true;
    return false;
}
