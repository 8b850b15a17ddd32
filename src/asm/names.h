/* The table of names. Nearly every word of a macro program is looked up here. */
#ifndef GFXMC_ASM_NAMES_H
#define GFXMC_ASM_NAMES_H

#include "asm/assembler.h"
#include "asm/lex.h"
#include "core/name_hash.h"

/* A slot has a byte of its name's hash apart from the name, so a new name is placed without a miss in the cache. */
static inline uint8_t tag_of(uint64_t hash) {
    return (uint8_t)(hash >> 56) | 1;
}

/* The word's slot, or the free one where it belongs. */
static inline size_t slot_of_word(const Assembler *as, Span word, uint64_t hash) {
    for (size_t at = hash;; at++) {
        uint8_t tag = as->names.tags[at &= as->names.mask];
        if (!tag || (tag == tag_of(hash) && as->names.slots[at]->size == word.size &&
                     same_name(word.text, as->names.slots[at]->text, word.size)))
            return at;
    }
}

void begin_names(Assembler *as, size_t source_size);
Name *add_name(Assembler *as, size_t slot, Span word, uint64_t hash);

/* A word is a name in padded text, as parse_name gives it. For other text there is intern_name. */
static inline Name *known_word(const Assembler *as, Span word) {
    size_t slot = slot_of_word(as, word, hash_name(word.text, word.size));
    return as->names.tags[slot] ? as->names.slots[slot] : NULL;
}

static inline Name *intern_word(Assembler *as, Span word) {
    uint64_t hash = hash_name(word.text, word.size);
    size_t slot = slot_of_word(as, word, hash);
    return as->names.tags[slot] ? as->names.slots[slot] : add_name(as, slot, word, hash);
}

/* All zero if the word has none. */
static inline Action action_of_word(const Assembler *as, Span word) {
    const Name *name = known_word(as, word);
    return as->actions.items[name ? name->action : 0];
}

/* To be changed. It lasts until the next call. */
Action *action_for(Assembler *as, Name *name);

static inline Symbol *symbol_of(Assembler *as, Name *name) {
    return name->symbol ? name->symbol : (name->symbol = new_symbol(as, name));
}

#endif
