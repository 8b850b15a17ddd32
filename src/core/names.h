/* Finding mnemonics, words and the names of values. */
#ifndef GFXMC_CORE_NAMES_H
#define GFXMC_CORE_NAMES_H

#include "core/isa.h"
#include "core/name_hash.h"
#include "core/vector.h"

static inline size_t text_size(Text text) {
    return (uint8_t)isa_text[text - 1];
}

enum { LONGEST_WORD = 48 };

/* Here and below, the word is padded. */
static inline bool word_is(const char *word, size_t size, Text name) {
    return size == text_size(name) && same_name(word, isa_text + name, size);
}

static inline unsigned find_slot(uint64_t hash, const uint16_t *seeds, unsigned seed_count, unsigned slot_count) {
    return name_slot(hash, seeds[name_bucket(hash, seed_count)], slot_count);
}

/* The only place in a perfect hash table where a word with this hash can be. */
#define FIND_SLOT(hash, seeds, TABLE) find_slot(hash, seeds, TABLE##_SEEDS, TABLE##_SLOTS)

static inline const Mnemonic *find_mnemonic(const char *word, size_t size) {
    const Mnemonic *found = &isa_mnemonics[FIND_SLOT(hash_name(word, size), isa_mnemonic_seeds, MNEMONIC)];
    return word_is(word, size, found->name) ? found : NULL;
}

static inline const Word *find_word(const char *word, size_t size) {
    const Word *found = &isa_words[FIND_SLOT(hash_name(word, size), isa_word_seeds, WORD)];
    return word_is(word, size, found->name) ? found : NULL;
}

typedef struct SuffixText {
    char text[15];
    uint8_t size;
} SuffixText;

static inline const SuffixText *suffix_text(Suffix suffix) {
    static const SuffixText texts[SUFFIX_COUNT] = {{"", 0},     {"_e32", 4},     {"_e64", 4}, {"_sdwa", 5},
                                                   {"_dpp", 4}, {"_e64_dpp", 8}, {" ", 1}};
    return &texts[suffix];
}

/* The mnemonic in a word of either case, with any suffix taken off. */
const Mnemonic *look_up_mnemonic(const char *word, size_t size, Suffix *suffix);

/* A gfxmc_opcode is 1 more than its mnemonic's slot, with the suffix above that. */
enum { OPCODE_SUFFIX_SHIFT = 16 };

static inline const Mnemonic *mnemonic_of(gfxmc_opcode opcode) {
    unsigned slot = (opcode & UINT16_MAX) - 1;
    return slot < MNEMONIC_SLOTS && opcode >> OPCODE_SUFFIX_SHIFT < SUFFIX_COUNT ? &isa_mnemonics[slot] : NULL;
}

/* The flags in the value of a temporal hint's name, and the scope that they speak of. */
enum { NEEDS_SYSTEM_SCOPE = 0x10, BARS_SYSTEM_SCOPE = 0x20, SYSTEM_SCOPE = 3 };

static inline bool name_holds(const gfxmc_target *target, const Name *name) {
    return name->generations >> generation_of(target) & 1 && meets_condition(target, name->condition);
}

/* Every name of a table, whether the target has it or not. */
#define EACH_NAME(name, table)                                                                                       \
    for (const Name *(name) = isa_names + isa_name_starts[table]; (name) < isa_names + isa_name_starts[(table) + 1]; \
         (name)++)

/* The value that `word`, which is padded, names, or -1. With no target, in any generation. */
int find_name(const gfxmc_target *target, NameTable table, const char *word, size_t size);

/* The value of `keyword:argument`, or -1. */
int find_choice(const gfxmc_target *target, NameTable table, Keyword keyword, int64_t argument);

/* The first name that covers `value`, or NULL. */
const Name *name_for(const gfxmc_target *target, NameTable table, unsigned value);

static inline bool is_table_of_choices(NameTable table) {
    return isa_names[isa_name_starts[table]].keyword;
}

/* No name is longer than the 48 bytes that this copies. */
static inline char *emit_text(char *out, Text text) {
    memcpy(out, isa_text + text, 48);
    return out + text_size(text);
}

char *emit_name(char *out, const Name *name, unsigned value);

#endif
