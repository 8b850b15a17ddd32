/* What the parts of describe_problem share. Each tell_ function words one kind of problem. */
#ifndef GFXMC_CORE_TELLING_H
#define GFXMC_CORE_TELLING_H

#include "core/cursor.h"
#include "core/wording.h"

typedef struct Telling {
    Message message;
    const gfxmc_target *target;
    const Problem *problem;
    const Mnemonic *mnemonic;
    const uint16_t *forms; /* the mnemonic's, in this generation */
    Span word;             /* at the place of the problem */
} Telling;

#define TELL(telling, ...) say(&(telling)->message, __VA_ARGS__)
#define WORD(telling) quoted_size((telling)->word.size), (telling)->word.at

static inline const char *mnemonic_name(const Telling *telling) {
    return telling->mnemonic ? isa_text + telling->mnemonic->name : "this instruction";
}

static inline Suggestions suggestions_for(const Telling *telling) {
    return (Suggestions){.word = telling->word.at, .size = telling->word.size};
}

/* describe_instruction.c */
void tell_unknown_mnemonic(Telling *telling);
void tell_wrong_processor(Telling *telling);
void tell_feature(Telling *telling);
void tell_suffix(Telling *telling);

/* describe_words.c */
bool form_takes(const Form *form, Keyword slot);
const Form *form_taking(const Telling *telling, Keyword slot);
Suggestions near_words(const Telling *telling, bool with_registers);
Keyword keyword_at(const Telling *telling);
void tell_unknown_modifier(Telling *telling);
void tell_unwanted_modifier(Telling *telling);
void tell_unknown_name(Telling *telling, NameTable table);
void tell_choice(Telling *telling);
void tell_missing_modifier(Telling *telling);

/* describe_operands.c */
void tell_no_such_register(Telling *telling);
void tell_operand_count(Telling *telling);
void tell_operand(Telling *telling);
void tell_near_registers(Telling *telling);
void tell_register_count(Telling *telling);
void tell_mark(Telling *telling);
void tell_constant(Telling *telling);

#endif
