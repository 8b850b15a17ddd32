/* Reading UTF-8. */
#ifndef GFXMC_SUPPORT_UTF8_H
#define GFXMC_SUPPORT_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Character {
    uint32_t code;
    unsigned size;
    bool is_malformed; /* then it is one byte, and that is its code */
} Character;

static inline bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

/* Reads at most `room` bytes, and none past a terminator. */
static inline Character read_character(const char *text, size_t room) {
    static const uint32_t smallest[] = {[2] = 0x80, 0x800, 0x10000};
    uint8_t first = (uint8_t)*text;
    Character byte = {first, 1, first >= 0x80};
    unsigned size = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc0 || first >= 0xf8 || size > room)
        return byte;
    uint32_t code = first & 0x7fU >> size;
    for (unsigned i = 1; i < size; i++) {
        if (!continues_character(text[i]))
            return byte;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code < smallest[size] || code > 0x10ffff || is_surrogate ? byte : (Character){code, size, false};
}

#endif
