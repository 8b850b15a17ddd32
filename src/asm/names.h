/* The table of names. Nearly every word of a macro program is looked up here, so it leans on the text's padding to
 * hash and compare with no branch on the length of a usual name. */
#ifndef GFXMC_ASM_NAMES_H
#define GFXMC_ASM_NAMES_H

#include "asm/assembler.h"
#include "asm/lex.h"

enum { NAME_BLOCK = 2 * sizeof(Vector) };

typedef struct NameSlot {
    Name *name;
    uint32_t hash, size;
} NameSlot;

/* NAME_BLOCK bytes, of which the first `size` are ones. */
static inline const char *block_mask(size_t size) {
    static const uint64_t ones[2 * NAME_BLOCK / 8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    return (const char *)ones + NAME_BLOCK - size;
}

static inline uint64_t masked_product(const char *text, const char *mask, uint64_t left, uint64_t right) {
    uint64_t words[2], masks[2];
    memcpy(words, text, sizeof words);
    memcpy(masks, mask, sizeof masks);
    __uint128_t product = (__uint128_t)((words[0] & masks[0]) ^ left) * ((words[1] & masks[1]) ^ right);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint32_t hash_of_word(Span word) {
    uint64_t hash = 0x9e3779b97f4a7c15;
    for (; word.size > NAME_BLOCK; word.text += 16, word.size -= 16)
        hash = masked_product(word.text, block_mask(NAME_BLOCK), hash, 0xd6e8feb86659fd93);
    const char *mask = block_mask(word.size);
    return (uint32_t)(masked_product(word.text, mask, hash, 0xd6e8feb86659fd93) +
                      masked_product(word.text + 16, mask + 16, 0xa0761d6478bd642f, 0xe7037ed1a0b428db));
}

static inline bool spells(Span word, const Name *name) {
    if (word.size > NAME_BLOCK)
        return memcmp(word.text, name->text, word.size) == 0;
    const char *mask = block_mask(word.size);
    Vector low = (vector_at(word.text) ^ vector_at(name->text)) & vector_at(mask);
    Vector high = (vector_at(word.text + 16) ^ vector_at(name->text + 16)) & vector_at(mask + 16);
    return match_bits((low | high) == 0) == 0xffff;
}

/* The word's slot, or the free one where it belongs. */
static inline NameSlot *slot_of_word(const Assembler *as, Span word, uint32_t hash) {
    for (size_t at = hash;; at++) {
        NameSlot *slot = &as->names.slots[at & as->names.mask];
        if (!slot->name || (slot->hash == hash && slot->size == word.size && spells(word, slot->name)))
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
