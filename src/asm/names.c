#include "asm/names.h"

enum { FIRST_SLOTS = 512, GROWTH = 4, NAMES_AHEAD = 16 };

/* Compiler output has a name in every 500 bytes or so. To begin with room for them spares moving them all. */
enum { SOURCE_PER_SLOT = 320, MOST_FIRST_SLOTS = 1 << 20 };

static void resize_names(Assembler *as, size_t count) {
    Name **old = as->names.slots;
    const uint8_t *old_tags = as->names.tags;
    size_t size = count * (sizeof(Name *) + 1);
    spend_memory(as, size);
    Name **slots = job_resize(as->job, NULL, size);
    uint8_t *tags = memset(slots + count, 0, count);

    /* Gathered first, without a branch, so that the names can be fetched many at a time. */
    size_t kept = 0;
    for (size_t i = 0; old && i <= as->names.mask; kept += old_tags[i++] & 1)
        old[kept] = old[i];
    for (size_t i = 0; i < kept; i++) {
        __builtin_prefetch(old[i + NAMES_AHEAD < kept ? i + NAMES_AHEAD : i]->text);
        uint64_t hash = hash_name(old[i]->text, old[i]->size);
        size_t at = hash;
        while (tags[at &= count - 1])
            at++;
        tags[at] = tag_of(hash);
        slots[at] = old[i];
    }
    job_free(as->job, old);
    as->names.slots = slots;
    as->names.tags = tags;
    as->names.mask = count - 1;
}

void begin_names(Assembler *as, size_t source_size) {
    size_t count = FIRST_SLOTS;
    while (count < source_size / SOURCE_PER_SLOT && count < MOST_FIRST_SLOTS)
        count *= 2;
    resize_names(as, count);
    *ARRAY_ROOM(as->job, &as->actions, FIRST_SLOTS / 2) = (Action){0};
    as->actions.count = 1;
}

Action *action_for(Assembler *as, Name *name) {
    if (!name->action) {
        spend_memory(as, 2 * sizeof(Action));
        name->action = (uint32_t)as->actions.count;
        *ARRAY_ADD(as->job, &as->actions) = (Action){0};
    }
    return &as->actions.items[name->action];
}

Name *add_name(Assembler *as, size_t slot, Span word, uint64_t hash) {
    Name *name = keep(as, offsetof(Name, text) + word.size + 1);
    name->size = (uint32_t)word.size;
    memcpy(name->text, word.text, word.size);
    as->names.slots[slot] = name;
    as->names.tags[slot] = tag_of(hash);
    if (++as->names.count > as->names.mask / 8 * 5)
        resize_names(as, (as->names.mask + 1) * GROWTH);
    return name;
}

static Span padded(Assembler *as, Span text) {
    char *copy = ARRAY_ROOM(as->job, &as->names.copy, text.size + NAME_BLOCK);
    memset(copy + text.size, 0, NAME_BLOCK);
    return (Span){text.size ? memcpy(copy, text.text, text.size) : copy, text.size};
}

Name *intern_name(Assembler *as, Span text) {
    return intern_word(as, padded(as, text));
}

Symbol *find_symbol(Assembler *as, Span text) {
    const Name *name = known_word(as, padded(as, text));
    return name ? name->symbol : NULL;
}

Symbol *symbol_named(Assembler *as, Span text) {
    return symbol_of(as, intern_name(as, text));
}
