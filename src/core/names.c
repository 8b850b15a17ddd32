#include "core/names.h"

#include "core/emit.h"

/* The decimal number that is all of `word`, or -1. */
static int number_in(const char *word, size_t size) {
    int number = size == 0 || size > 3 || (size > 1 && *word == '0') ? -1 : 0;
    for (size_t i = 0; i < size && number >= 0; i++)
        number = word[i] >= '0' && word[i] <= '9' ? number * 10 + word[i] - '0' : -1;
    return number;
}

int find_name(const gfxmc_target *target, NameTable table, const char *word, size_t size) {
    EACH_NAME (name, table) {
        size_t stem = text_size(name->text);
        if ((name->count ? size < stem : size != stem) || !word_is(word, stem, name->text) ||
            (target && !name_holds(target, name)))
            continue;
        int index = name->count ? number_in(word + stem, size - stem) - name->first : 0;
        if (!name->count || (index >= 0 && index < name->count))
            return name->value + index;
    }
    return -1;
}

int find_choice(const gfxmc_target *target, NameTable table, Keyword keyword, int64_t argument) {
    EACH_NAME (name, table)
        if (name->keyword == keyword && argument >= name->first && argument < name->first + name->count &&
            name_holds(target, name))
            return name->value + (int)argument - name->first;
    return -1;
}

const Name *name_for(const gfxmc_target *target, NameTable table, unsigned value) {
    EACH_NAME (name, table)
        if (value - name->value < (name->count ? name->count : 1U) && name_holds(target, name))
            return name;
    return NULL;
}

char *emit_name(char *out, const Name *name, unsigned value) {
    out = emit_text(out, name->text);
    return name->count ? emit_unsigned(out, value - name->value + name->first) : out;
}
