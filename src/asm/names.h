/* The table of names. Nearly every word of a macro program is looked up here. */
#ifndef GFXMC_ASM_NAMES_H
#define GFXMC_ASM_NAMES_H

#include "asm/assembler.h"
#include "asm/lex.h"
#include "core/name_hash.h"

typedef struct NameSlot {
    Name *name;
    uint32_t hash, size;
} NameSlot;

static inline uint32_t hash_of_word(Span word) {
    return (uint32_t)hash_name(word.text, word.size);
}

/* The word's slot, or the free one where it belongs. */
static inline NameSlot *slot_of_word(const Assembler *as, Span word, uint32_t hash) {
    for (size_t at = hash;; at++) {
        NameSlot *slot = &as->names.slots[at & as->names.mask];
        if (!slot->name ||
            (slot->hash == hash && slot->size == word.size && same_name(word.text, slot->name->text, word.size)))
            return slot;
    }
}

void begin_names(Assembler *as);
Name *add_name(Assembler *as, NameSlot *slot, Span word, uint32_t hash);

/* A word is a name in padded text, as parse_name gives it. For other text there is intern_name. */
static inline Name *known_word(const Assembler *as, Span word) {
    return slot_of_word(as, word, hash_of_word(word))->name;
}

static inline Name *intern_word(Assembler *as, Span word) {
    uint32_t hash = hash_of_word(word);
    NameSlot *slot = slot_of_word(as, word, hash);
    return slot->name ? slot->name : add_name(as, slot, word, hash);
}

static inline Symbol *symbol_of(Assembler *as, Name *name) {
    return name->symbol ? name->symbol : (name->symbol = new_symbol(as, name));
}

#endif
