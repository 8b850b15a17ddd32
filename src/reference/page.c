#include "reference/page.h"

#include <stdarg.h>
#include <stdio.h>

#include "support/each.h"

enum { LABEL_WIDTH = 16, LINE_WIDTH = 110, MAX_COLUMNS = 8 };

Page *open_page(Job *job, bool json) {
    Page *page = NEW(job, Page, 1);
    page->job = job;
    if (json) {
        page->json = NEW(job, Json, 1);
        *page->json = (Json){.job = job, .out = &page->text};
        json_open(page->json, NULL, '{');
    }
    return page;
}

void close_page(Page *page, const gfxmc_writer *writer) {
    close_entry(page);
    buffer_flush(page->job, &page->text, writer);
}

void open_entries(Page *page, const char *key) {
    if (page->json)
        json_open(page->json, key, '[');
}

void close_entries(Page *page) {
    if (page->json)
        json_close(page->json, ']');
}

void open_entry(Page *page, const char *name) {
    WRITE(page, "%s%s\n", page->text.count ? "\n" : "", name);
    if (page->json) {
        json_open(page->json, NULL, '{');
        json_text(page->json, "name", name);
    }
}

void close_entry(Page *page) {
    if (page->json)
        json_close(page->json, '}');
}

static void write_label(Page *page, const char *key) {
    size_t start = page->text.count;
    WRITE(page, "  %-*s ", LABEL_WIDTH - 3, key);
    for (char *at = page->text.items + start; *at; at++)
        if (*at == '_')
            *at = ' ';
}

void state_text(Page *page, const char *key, const char *text) {
    if (page->json) {
        json_text(page->json, key, text);
        return;
    }
    write_label(page, key);
    WRITE(page, "%s\n", text);
}

void state_number(Page *page, const char *key, uint64_t number) {
    if (page->json)
        json_unsigned(page->json, key, number);
    else
        state_text(page, key, phrase(page->job, "%llu", (unsigned long long)number));
}

static void write_list(Page *page, Phrases phrases) {
    size_t column = LABEL_WIDTH;
    for (size_t i = 0; i < phrases.count; i++) {
        size_t size = strlen(phrases.items[i]) + 2;
        bool wraps = i && column + size > LINE_WIDTH;
        WRITE(page, "%s%*s%s", !i ? "" : wraps ? ",\n" : ", ", wraps ? LABEL_WIDTH : 0, "", phrases.items[i]);
        column = (wraps ? LABEL_WIDTH : column) + size;
    }
    WRITE(page, "\n");
}

void state_list(Page *page, const char *key, Phrases phrases) {
    if (page->json) {
        json_open(page->json, key, '[');
        EACH (text, phrases)
            json_text(page->json, NULL, *text);
        json_close(page->json, ']');
    } else if (phrases.count) {
        write_label(page, key);
        write_list(page, phrases);
    }
}

void state_processors(Page *page, const char *key, ProcessorSet set) {
    Phrases names = {0};
    for (unsigned i = 0; i < PROCESSOR_COUNT && page->json; i++)
        if (set >> i & 1)
            *ARRAY_ADD(page->job, &names) = isa_processors[i].identity.name;
    if (page->json)
        state_list(page, key, names);
    else
        state_text(page, key, processors_phrase(page->job, set));
    job_free(page->job, (void *)names.items);
}

void write_table(Page *page, unsigned indent, Phrases cells, unsigned width) {
    int widths[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < cells.count; i++)
        if ((int)strlen(cells.items[i]) > widths[i % width])
            widths[i % width] = (int)strlen(cells.items[i]);
    for (size_t i = 0; i < cells.count && !page->json; i++) {
        WRITE(page, "%*s%-*s", i % width ? 2 : (int)indent, "", widths[i % width], cells.items[i]);
        if (i % width + 1 < width)
            continue;
        while (page->text.items[page->text.count - 1] == ' ')
            page->text.count--;
        WRITE(page, "\n");
    }
}

const char *phrase(Job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = NEW(job, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *join_phrases(Job *job, Phrases phrases, const char *separator) {
    const char *text = phrases.count ? phrases.items[0] : "";
    for (size_t i = 1; i < phrases.count; i++)
        text = phrase(job, "%s%s%s", text, separator, phrases.items[i]);
    return text;
}

const char *processors_phrase(Job *job, ProcessorSet set) {
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say_processors(&message, set);
    return set ? job_string(job, text, message.size) : "none";
}

void add_once(Job *job, Phrases *phrases, const char *text) {
    for (size_t i = 0; i < phrases->count; i++)
        if (strcmp(phrases->items[i], text) == 0)
            return;
    *ARRAY_ADD(job, phrases) = text;
}

void add_all(Job *job, Phrases *phrases, const char *const *texts) {
    for (; *texts; texts++)
        *ARRAY_ADD(job, phrases) = *texts;
}
