#include "cli/flags.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "cli/files.h"
#include "cli/help.h"
#include "core/message.h"

enum { MAX_RESPONSE_FILES = 1000, MAX_RESPONSE_DEPTH = 16 };

/* ---- @file ---- */

/* Reads one argument, with a shell's quotes and backslashes. */
static const char *read_response_word(Job *job, const char *at, Buffer *word) {
    for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (quote ? *at == quote : *at == '"' || *at == '\'') {
            quote = (char)(quote ? 0 : *at);
        } else {
            at += *at == '\\' && at[1];
            *ARRAY_ADD(job, word) = *at;
        }
    }
    *ARRAY_ADD(job, word) = 0;
    return at;
}

static void expand_word(Job *job, Words *words, const char *word, unsigned depth, unsigned *files) {
    if (word[0] != '@' || !word[1]) {
        *ARRAY_ADD(job, words) = word;
        return;
    }
    if (depth == MAX_RESPONSE_DEPTH || ++*files > MAX_RESPONSE_FILES)
        job_fail(job, word + 1, "too many @files within @files; does this one name itself?");
    gfxmc_input input = read_input(job, word + 1);
    const char *at = input.data;
    if (memchr(at, 0, input.size))
        job_fail(job, word + 1, "an @file must be UTF-8 text, but this holds a zero byte; is it UTF-16?");
    for (at += strncmp(at, "\xef\xbb\xbf", 3) ? 0 : 3; *(at += strspn(at, " \t\r\n\v\f"));) {
        Buffer inner = {0};
        at = read_response_word(job, at, &inner);
        expand_word(job, words, inner.items, depth + 1, files);
    }
}

/* ---- Flags ---- */

const Flag *find_flag(const Flag *flags, const char *text, const char **value) {
    const Flag *best = NULL;
    size_t best_size = 0, size;
    for (const Flag *flag = flags; flag->names; flag++)
        EACH_NAME (name, size, flag)
            if (size > best_size && strncmp(text, name, size) == 0 &&
                (!text[size] || text[size] == '=' || flag->joined)) {
                best = flag;
                best_size = size;
            }
    *value = text[best_size] ? text + best_size + (text[best_size] == '=') : NULL;
    return best;
}

static uint64_t flag_number(Job *job, const char *word, const char *value) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(value, &end, value[0] == '0' && tolower((unsigned char)value[1]) == 'x' ? 16 : 10);
    if (!isdigit((unsigned char)*value) || *end || errno)
        job_fail(job, NULL, "'%.*s' needs a number, not '%s'", (int)strcspn(word, "="), word, value);
    return number;
}

static void store_value(Job *job, const Flag *flag, const char *word, const char *value) {
    if (flag->text)
        *flag->text = value;
    if (flag->list)
        *ARRAY_ADD(job, flag->list) = value;
    if (flag->number)
        *flag->number = flag_number(job, word, value);
}

static void store_switch(Job *job, const Flag *flag, const char *word, const char *value) {
    bool on = !value || strcmp(value, "true") == 0 || strcmp(value, "1") == 0;
    if (!on && strcmp(value, "false") != 0 && strcmp(value, "0") != 0)
        job_fail(job, NULL, "'%.*s' takes no value", (int)strcspn(word, "="), word);
    if (flag->on)
        *flag->on = on;
    if (flag->off)
        *flag->off = !on;
    if (on)
        store_value(job, flag, word, job_string(job, flag->names, strcspn(flag->names, " ")));
}

/* -dr. Stores nothing unless every letter is a flag without a value. */
static bool store_letters(Job *job, const Flag *flags, const char *word) {
    for (int storing = 0; storing < 2; storing++)
        for (const char *letter = word + 1, *value; *letter; letter++) {
            const Flag *flag = find_flag(flags, (char[]){*letter, 0}, &value);
            if (!flag || flag->value)
                return false;
            if (storing)
                store_switch(job, flag, word, NULL);
        }
    return true;
}

static _Noreturn void refuse_flag(Job *job, const Command *command, const Flag *flags, const char *word) {
    size_t size, dash_count = word[1] == '-' ? 2 : 1;
    Suggestions suggestions = {.word = word, .size = strcspn(word, "=")};
    for (const Flag *flag = flags; flag->names; flag++)
        EACH_NAME (name, size, flag) {
            Buffer spelling = {0};
            buffer_format(job, &spelling, "%.*s%.*s", (int)dash_count, word, (int)size, name);
            if (size > 1)
                consider_name(&suggestions, spelling.items);
        }
    consider_name(&suggestions, dash_count == 2 ? "--help" : "-help");
    consider_name(&suggestions, dash_count == 2 ? "--version" : "-version");
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say(&message, "unknown flag '%.*s'", quoted_size(suggestions.size), word);
    say_suggestions(&message, &suggestions);
    if (!suggestions.count)
        say(&message, "; 'gfxmc %s --help' lists the flags", command->name);
    job_fail(job, NULL, "%s", text);
}

Words parse_words(Job *job, const Command *command, Words words, const Flag *flags) {
    Words expanded = {0}, inputs = {0};
    unsigned files = 0;
    for (size_t i = 0; i < words.count; i++)
        expand_word(job, &expanded, words.items[i], 0, &files);
    bool flags_ended = false;
    for (size_t i = 0; i < expanded.count; i++) {
        const char *word = expanded.items[i], *value;
        if (flags_ended || word[0] != '-' || !word[1]) {
            if (*word)
                *ARRAY_ADD(job, &inputs) = word;
            continue;
        }
        const char *name = word + 1 + (word[1] == '-');
        const Flag *flag = find_flag(flags, name, &value);
        if (!*name)
            flags_ended = true;
        else if (strcmp(name, "help") == 0 || (!flag && strcmp(name, "h") == 0))
            show_help(job, command, flags);
        else if (strcmp(name, "version") == 0)
            show_version(job);
        else if (asks_for_completion(word))
            complete_flag(job, flags, word);
        else if (!flag && !store_letters(job, flags, word))
            refuse_flag(job, command, flags, word);
        else if (!flag)
            continue;
        else if (!flag->value)
            store_switch(job, flag, word, value);
        else if (value || flag->optional)
            store_value(job, flag, word, value ? value : "");
        else if (++i < expanded.count)
            store_value(job, flag, word, expanded.items[i]);
        else
            job_fail(job, NULL, "'%s' needs a value: %s", word, flag->value);
    }
    return inputs;
}

Words parse_flags(Job *job, const Arguments *arguments, const Flag *flags) {
    Words words = {.items = (const char **)arguments->words};
    while (words.items[words.count])
        words.count++;
    return parse_words(job, arguments->command, words, flags);
}

Words split_at_commas(Job *job, Words words) {
    Words parts = {0};
    for (size_t i = 0; i < words.count; i++)
        for (const char *at = words.items[i]; *(at += strspn(at, ",")); at += strcspn(at, ","))
            *ARRAY_ADD(job, &parts) = job_string(job, at, strcspn(at, ","));
    return parts;
}

const char *single_input(Job *job, Words inputs) {
    if (inputs.count > 1)
        job_fail(job, NULL, "expected one input file, but got '%s' and '%s'", inputs.items[0], inputs.items[1]);
    return inputs.count ? inputs.items[0] : "-";
}

/* ---- Targets ---- */

static void apply_attributes(Job *job, gfxmc_target *target, Words attributes) {
    Words parts = split_at_commas(job, attributes);
    gfxmc_error error;
    for (size_t i = 0; i < parts.count; i++)
        if (!gfxmc_target_apply(target, parts.items[i], &error))
            job_say(job, GFXMC_WARNING, NULL, "ignoring %s", error.message);
}

gfxmc_target target_from_flags(Job *job, const char *processor, Words attributes) {
    gfxmc_target target;
    gfxmc_error error;
    if (!processor)
        job_fail(job, NULL, "name the processor with a flag such as -mcpu=gfx942");
    if (!gfxmc_target_init(&target, processor, &error))
        job_fail(job, NULL, "%s", error.message);
    apply_attributes(job, &target, attributes);
    return target;
}
