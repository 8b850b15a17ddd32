/* From a mnemonic's handle and operands to an instruction. It fills the parser's tokens, and the parser's choice of
 * form does the rest. */
#include "core/constants.h"
#include "core/names.h"
#include "core/registers.h"

enum {
    MARKS = GFXMC_NEG | GFXMC_ABS | GFXMC_SEXT | GFXMC_LOW_HALF | GFXMC_HIGH_HALF,
    PLACE_SIZE = 24,
    MNEMONIC_PLACES = 3
};

/* Tokens and problems point into text. Each operand has a place here, which is empty unless a message needs it. */
typedef struct Places {
    char mnemonics[2][MNEMONIC_PLACES * PLACE_SIZE];
    char operands[GFXMC_MAX_OPERANDS + 1 + MNEMONIC_PLACES][PLACE_SIZE];
} Places;

typedef struct Builder {
    Parser parser;
    const gfxmc_operand *operands;
    const Places *places;
    bool has_literal, has_immediate;
} Builder;

gfxmc_opcode gfxmc_find_opcode(const char *mnemonic) {
    char padded[LONGEST_WORD + 8] = {0};
    size_t size = strlen(mnemonic);
    Suffix suffix;
    const Mnemonic *found =
        size <= LONGEST_WORD ? look_up_mnemonic(memcpy(padded, mnemonic, size + 1), size, &suffix) : NULL;
    return found ? (gfxmc_opcode)(found - isa_mnemonics + 1) | suffix << OPCODE_SUFFIX_SHIFT : 0;
}

static bool add_modifier(Builder *builder, Operands *half, const gfxmc_operand *operand, Token token) {
    char padded[PLACE_SIZE + NAME_BLOCK] = {0};
    size_t size = operand->name ? strlen(operand->name) : 0;
    const Word *word = size - 1 < PLACE_SIZE ? find_word(memcpy(padded, operand->name, size), size) : NULL;
    if (!word || !word->keyword || isa_keywords[word->keyword].slot != word->keyword)
        return fail_at(&builder->parser, token.at, "a modifier needs the name of a field, as gfxmc_operands gives it");
    if (half->modifier_count == MAX_MODIFIERS)
        return fail_at(&builder->parser, token.at, "too many modifiers");
    token.keyword = word->keyword;
    half->modifiers[half->modifier_count++] = token;
    return true;
}

/* lit() keeps a literal from becoming an inline constant. Where there are 64-bit literals it would also widen one. */
static unsigned literal_spelling(const gfxmc_target *target, const gfxmc_operand *operand) {
    if (operand->count < 2 || !has_feature(target, FEATURE_64_BIT_LITERALS))
        return SPELT_LIT;
    return inline_code(target, CONSTANTS_F64, (uint64_t)operand->value) ? SPELT_LIT64 : 0;
}

static bool fill_token(Builder *builder, const gfxmc_operand *operand, Token *token) {
    switch (operand->kind) {
    case GFXMC_SGPR:
    case GFXMC_VGPR:
    case GFXMC_AGPR:
    case GFXMC_SPECIAL:
        return register_from_code(&builder->parser, token, operand->kind, operand->value, operand->count);
    case GFXMC_ABSENT:
        token->kind = TOKEN_REGISTER;
        token->class = CLASS_OFF;
        return true;
    case GFXMC_LITERAL:
        builder->has_literal = true;
        token->spelling = (uint8_t)literal_spelling(builder->parser.target, operand);
        return true;
    case GFXMC_IMMEDIATE:
        builder->has_immediate = true;
        return true;
    default:
        return operand->kind == GFXMC_CONSTANT || fail_at(&builder->parser, token->at, "this is no kind of operand");
    }
}

static bool is_address(const gfxmc_operand *operand) {
    return operand->kind == GFXMC_VGPR && operand->name && *operand->name == 'v' && strcmp(operand->name, "vaddr") == 0;
}

static bool extend_list(Builder *builder, Operands *half, Token part) {
    Token *list = &half->positional[half->positional_count - 1];
    if (list->kind != TOKEN_LIST) {
        half->list[0] = *list;
        *list = (Token){.at = list->at, .kind = TOKEN_LIST, .count = 1};
    }
    if (list->count == MAX_ADDRESSES)
        return fail_at(&builder->parser, part.at, "a list holds at most 13 addresses");
    half->list[list->count++] = part;
    return true;
}

static bool add_operand(Builder *builder, Operands *half, size_t index) {
    const gfxmc_operand *operand = &builder->operands[index];
    const char *at = builder->places->operands[index];
    Token *token = &half->positional[half->positional_count];
    *token = (Token){.at = at, .end = at, .value = operand->value, .kind = TOKEN_INTEGER, .is_bits = true};
    if (operand->kind == GFXMC_MODIFIER)
        return add_modifier(builder, half, operand, *token);
    token->marks = operand->flags & MARKS;
    if (!fill_token(builder, operand, token))
        return false;
    tick_token(token);
    half->has_agprs |= token->class == CLASS_AGPR;
    if (half->positional_count && is_address(operand) && is_address(operand - 1))
        return extend_list(builder, half, *token);
    half->positional_count++;
    return half->positional_count < MAX_POSITIONAL || fail_at(&builder->parser, at, "too many operands");
}

static bool fill_half(Builder *builder, Operands *half, const char *at, gfxmc_opcode opcode, size_t first, size_t end) {
    Parser *parser = &builder->parser;
    half->mnemonic_at = at;
    half->end = builder->places->operands[GFXMC_MAX_OPERANDS];
    const Mnemonic *mnemonic = mnemonic_of(opcode);
    if (!mnemonic)
        return fail_at(parser, at, "this is no opcode: gfxmc_find_opcode gives 0 for an unknown mnemonic");
    half->suffix = (Suffix)(opcode >> OPCODE_SUFFIX_SHIFT);
    half->candidates = candidates_of(mnemonic, generation_of(parser->target));
    half->positional_count = half->modifier_count = 0;
    half->has_agprs = half->unchecked = half->flips = false;
    if (!*half->candidates)
        return fail_with(parser, (Problem){.kind = PROBLEM_WRONG_PROCESSOR, .at = at, .mnemonic = at});
    for (size_t i = first; i < end; i++)
        if (!(builder->operands[i].flags & GFXMC_IMPLICIT) && !add_operand(builder, half, i))
            return false;
    return true;
}

/* The message's words come from the text at the problem's place: a modifier's name, or a register's file. */
static void describe_failure(Builder *builder, Places *places, const gfxmc_opcode opcodes[2], size_t count,
                             gfxmc_error *error) {
    for (unsigned i = 0; i < 2; i++)
        if (mnemonic_of(opcodes[i]))
            memcpy(emit_text(places->mnemonics[i], mnemonic_of(opcodes[i])->name),
                   suffix_text((Suffix)(opcodes[i] >> OPCODE_SUFFIX_SHIFT))->text,
                   sizeof suffix_text(SUFFIX_NONE)->text);
    error->offset = count;
    for (size_t i = 0; i < count && i < GFXMC_MAX_OPERANDS; i++) {
        const gfxmc_operand *operand = &builder->operands[i];
        if (operand->kind == GFXMC_MODIFIER && operand->name)
            strncpy(places->operands[i], operand->name, PLACE_SIZE - 1);
        else
            places->operands[i][0] = "sva0"[operand->kind <= GFXMC_AGPR ? operand->kind : 3];
        error->offset = builder->parser.problem.at == places->operands[i] ? i : error->offset;
    }
    describe_problem(&builder->parser, error->message);
}

static bool build(Builder *builder, const Places *places, const gfxmc_opcode opcodes[2], unsigned half_count,
                  size_t x_count, size_t count, gfxmc_instruction *out) {
    Parser *parser = &builder->parser;
    const char *start = places->mnemonics[0];
    builder->places = places;
    builder->has_literal = builder->has_immediate = false;
    memset(parser->register_ends, 0, sizeof parser->register_ends);
    Operands halves[2];
    if (count > GFXMC_MAX_OPERANDS || x_count > count)
        return fail_at(parser, start, "too many operands");
    for (unsigned i = 0; i < half_count; i++)
        if (!fill_half(builder, &halves[i], builder->places->mnemonics[i], opcodes[i], i ? x_count : 0,
                       i ? count : x_count))
            return false;
    if (!choose_form(parser, halves, half_count, out))
        return false;
    out->spelling &= (uint8_t) ~(SPELT_IN_TEXT |
                                 (builder->has_literal ? (SPELT_LIT | SPELT_LIT64) * (1 | 1 << SPELT_LATER_SHIFT) : 0));
    /* Text can only name the values of some fields, such as an export's target. A number may be none of them. */
    gfxmc_instruction decoded;
    return !builder->has_immediate || gfxmc_decode_lenient(parser->target, out->words, out->size, &decoded) > 0 ||
           fail_at(parser, start, "an immediate has a value that means nothing on this processor");
}

static bool build_or_describe(const gfxmc_target *target, const gfxmc_opcode opcodes[2], unsigned half_count,
                              const gfxmc_operand *operands, size_t x_count, size_t count, gfxmc_instruction *out,
                              gfxmc_error *error) {
    static const Places nowhere;
    Builder builder;
    builder.parser.target = target;
    builder.operands = operands;
    bool ok = build(&builder, &nowhere, opcodes, half_count, x_count, count, out);
    if (error && builder.parser.problem.kind) {
        Places places = {0};
        build(&builder, &places, opcodes, half_count, x_count, count, out);
        describe_failure(&builder, &places, opcodes, count, error);
    } else if (error) {
        error->offset = 0;
        error->message[0] = 0;
    }
    return ok;
}

bool gfxmc_build(const gfxmc_target *target, gfxmc_opcode opcode, const gfxmc_operand *operands, size_t count,
                 gfxmc_instruction *out, gfxmc_error *error) {
    return build_or_describe(target, (gfxmc_opcode[]){opcode, 0}, 1, operands, count, count, out, error);
}

bool gfxmc_build_dual(const gfxmc_target *target, gfxmc_opcode x, gfxmc_opcode y, const gfxmc_operand *operands,
                      size_t x_count, size_t count, gfxmc_instruction *out, gfxmc_error *error) {
    return build_or_describe(target, (gfxmc_opcode[]){x, y}, 2, operands, x_count, count, out, error);
}
