#include "asm/names.h"

#include "support/large.h"

enum { FIRST_SLOTS = 512, GROWTH = 4 };

static void resize_names(Assembler *as, size_t count) {
    NameSlot *old = as->names.slots;
    spend_memory(as, count * sizeof *old);
    NameSlot *slots = memset(job_large(as->job, count * sizeof *old), 0, count * sizeof *old);
    for (size_t i = 0; old && i <= as->names.mask; i++) {
        size_t at = old[i].hash;
        if (!old[i].name)
            continue;
        while (slots[at & (count - 1)].name)
            at++;
        slots[at & (count - 1)] = old[i];
    }
    job_free(as->job, old);
    as->names.slots = slots;
    as->names.mask = count - 1;
}

void begin_names(Assembler *as) {
    resize_names(as, FIRST_SLOTS);
}

Name *add_name(Assembler *as, NameSlot *slot, Span word, uint32_t hash) {
    Name *name = keep(as, offsetof(Name, text) + word.size + 1);
    name->size = (uint32_t)word.size;
    memcpy(name->text, word.text, word.size);
    *slot = (NameSlot){name, hash, name->size};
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
