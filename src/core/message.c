#include "core/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

Message begin_message(char text[GFXMC_MAX_MESSAGE]) {
    text[0] = 0;
    return (Message){text, 0};
}

void say(Message *message, const char *format, ...) {
    size_t room = GFXMC_MAX_MESSAGE - message->size;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(message->text + message->size, room, format, arguments);
    va_end(arguments);
    if (length > 0)
        message->size += (size_t)length < room ? (size_t)length : room - 1;
}

const char *list_separator(size_t index, size_t count, const char *last) {
    return index == 0 ? "" : index + 1 == count ? last : ", ";
}

static unsigned least(unsigned a, unsigned b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return a == b || ((a ^ b) == 32 && (a | 32) >= 'a' && (a | 32) <= 'z');
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. Gives up once it is past `limit`. */
static unsigned edit_distance(const char *a, size_t a_size, const char *b, size_t b_size, unsigned limit) {
    uint8_t rows[3][LONGEST_NAME + 1];
    for (size_t j = 0; j <= b_size; j++)
        rows[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= a_size; i++) {
        uint8_t *row = rows[i % 3], *above = rows[(i - 1) % 3], *two_above = rows[(i + 1) % 3];
        unsigned best = row[0] = (uint8_t)i;
        for (size_t j = 1; j <= b_size; j++) {
            unsigned cost = least(least(above[j], row[j - 1]) + 1, above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                cost = least(cost, two_above[j - 2] + 1U);
            row[j] = (uint8_t)cost;
            best = least(best, cost);
        }
        if (best > limit)
            return best;
    }
    return rows[a_size % 3][b_size];
}

static unsigned limit_of(const Suggestions *suggestions) {
    return suggestions->count || suggestions->distance ? suggestions->distance
                                                       : least((unsigned)(suggestions->size + 3) / 4, 3);
}

static uint64_t letter_bit(char c) {
    return 1ULL << ((c & 31) | (c & 64) >> 1);
}

/* Each letter that the word has nowhere costs an edit. */
bool may_be_near(Suggestions *suggestions, const char *name, size_t size) {
    unsigned limit = limit_of(suggestions), strangers = 0;
    if (size > LONGEST_NAME || size > suggestions->size + limit || suggestions->size > size + limit)
        return false;
    if (!suggestions->letters)
        for (size_t i = 0; i < suggestions->size; i++)
            suggestions->letters |= letter_bit(suggestions->word[i]);
    for (size_t i = 0; i < size && strangers <= limit; i++)
        strangers += !(suggestions->letters & letter_bit(name[i]));
    return strangers + (suggestions->size > size ? suggestions->size - size : 0) <= limit;
}

void consider_name(Suggestions *suggestions, const char *name) {
    size_t size = strlen(name), shared = 0;
    if (!may_be_near(suggestions, name, size))
        return;
    while (shared < size && shared < suggestions->size && suggestions->word[shared] == name[shared])
        shared++;
    unsigned limit = limit_of(suggestions);
    unsigned distance =
        edit_distance(suggestions->word + shared, suggestions->size - shared, name + shared, size - shared, limit);
    if (distance > limit)
        return;
    if (distance < limit)
        suggestions->count = 0;
    suggestions->distance = distance;
    for (unsigned i = 0; i < suggestions->count; i++)
        if (strcmp(suggestions->names[i], name) == 0)
            return;
    if (suggestions->count < MAX_SUGGESTIONS)
        suggestions->names[suggestions->count++] = name;
}

void say_suggestions(Message *message, const Suggestions *suggestions) {
    for (unsigned i = 0; i < suggestions->count; i++)
        say(message, "%s'%s'%s", i ? list_separator(i, suggestions->count, " or ") : "; did you mean ",
            suggestions->names[i], i + 1 == suggestions->count ? "?" : "");
}
