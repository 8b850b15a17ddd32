#include "core/tokens.h"

#include "core/names.h"
#include "core/notation.h"
#include "core/registers.h"

static bool read_notation(Parser *parser, const Operand *operand, int64_t *out) {
    switch (operand->kind) {
    case OPERAND_ATTRIBUTE:
        return read_attribute(parser, out);
    case OPERAND_WAITCNT:
        return read_counters(parser, NAMES_WAITCNT, out);
    case OPERAND_DEPCTR:
        return read_counters(parser, NAMES_DEPCTR, out);
    case OPERAND_DELAY:
        return read_delay(parser, out);
    case OPERAND_HWREG:
        return read_hwreg(parser, out);
    case OPERAND_MESSAGE:
        return read_message(parser, out);
    case OPERAND_GPR_INDEX:
        return read_gpr_index(parser, out);
    case OPERAND_VERSION:
        return read_version(parser, out);
    default:
        return read_name(parser, operand->names, out);
    }
}

static const Word *word_at(Span name) {
    return name.size - 1 < LONGEST_WORD ? find_word(name.at, name.size) : NULL;
}

static bool read_number_token(Parser *parser, Token *token, bool primary_only) {
    Value value;
    if (!read_value(parser, primary_only, &value))
        return false;
    token->kind = (uint8_t)value.kind;
    token->value = value.bits;
    token->symbolic = value.symbolic;
    if (value.kind == VALUE_INTEGER && (uint64_t)value.bits + 16 <= 80 && !token->spelling && token->at[1] != '-') {
        token->code = (uint16_t)(value.bits >= 0 ? CODE_ZERO + value.bits : CODE_MINUS_ONE - 1 - value.bits);
        token->class = CLASS_INLINE;
    }
    return true;
}

static Found read_any_register(Parser *parser, Token *token) {
    parser->at = skip_blanks(parser->at);
    Found found = read_register_token(parser, token);
    if (found != NOT_FOUND)
        return found;
    Span name = peek_name(parser);
    const Word *word = word_at(name);
    if (word && word->named_register)
        return name_register(parser, word, name, token) ? FOUND : FOUND_WRONG;
    return found;
}

/* A register or a number, in lit() or not. */
static bool read_marked_core(Parser *parser, Token *token, bool between_bars) {
    token->spelling = accept_call(parser, "lit") ? SPELT_LIT : accept_call(parser, "lit64") ? SPELT_LIT64 : 0;
    Found found = read_any_register(parser, token);
    if (token->spelling)
        return found == NOT_FOUND ? read_number_token(parser, token, false) && expect(parser, ')')
                                  : fail_at(parser, token->at, "a literal is a number or a symbol, not a register");
    return found == NOT_FOUND ? read_number_token(parser, token, between_bars) : found == FOUND;
}

/* A minus sign is a mark only before a register or an absolute value. Before a number it is the number's. */
static bool accept_minus_mark(Parser *parser) {
    const char *minus = parser->at, *at = *minus == '-' ? skip_blanks(minus + 1) : minus;
    if (at == minus)
        return false;
    parser->at = at;
    bool is_mark = *at == '|' || register_follows(at) || accept_call(parser, "abs");
    const Word *word = is_mark ? NULL : word_at(peek_name(parser));
    parser->at = is_mark || (word && word->named_register) ? at : minus;
    return parser->at != minus;
}

/* -|x|, neg(abs(x)), sext(x), lit(x), or just an expression. */
static bool read_marked(Parser *parser, Token *token) {
    if (accept_call(parser, "sext")) {
        token->marks = GFXMC_SEXT;
        return read_marked_core(parser, token, false) && expect(parser, ')');
    }
    bool minus = accept_minus_mark(parser), neg = !minus && accept_call(parser, "neg");
    bool bars = take(parser, '|'), abs = !bars && accept_call(parser, "abs");
    token->marks = (uint8_t)((minus || neg ? GFXMC_NEG : 0) | (bars || abs ? GFXMC_ABS : 0));
    if (!read_marked_core(parser, token, bars))
        return false;
    if (token->marks && token->kind == TOKEN_SYMBOLIC)
        return fail_at(parser, token->at, "neg and abs need a register, or a number that is known here");
    return (!bars || expect(parser, '|')) && (!abs || expect(parser, ')')) && (!neg || expect(parser, ')'));
}

static bool read_address_list(Parser *parser, Operands *operands, Token *token) {
    parser->at++;
    token->kind = TOKEN_LIST;
    do {
        Token *element = &operands->list[token->count];
        parser->at = skip_blanks(parser->at);
        if (token->count++ == MAX_ADDRESSES)
            return fail_at(parser, parser->at, "a list holds at most 13 addresses");
        *element = (Token){.at = parser->at};
        Found found = read_register_token(parser, element);
        if (found != FOUND)
            return found == NOT_FOUND && fail_at(parser, element->at, "expected a VGPR");
    } while (take(parser, ','));
    if (token->count == 1)
        *token = operands->list[0];
    return expect(parser, ']');
}

/* After an image's operands, a16 is the flag and not the AGPR. */
static bool takes_address(const Form *form) {
    return isa_layouts[form->layout].positional_count > 1 && operand_of(form, 1)->kind == OPERAND_ADDRESS;
}

typedef enum Read { READ_FAILED, READ_POSITIONAL, READ_MODIFIER } Read;

static Read positional_if(bool ok) {
    return ok ? READ_POSITIONAL : READ_FAILED;
}

/* A word is a modifier if a colon follows it, or if it is a flag that stands where no operand can. Anywhere else
 * it is a register or a symbol, so programs may have labels such as `done`. */
static Read read_word(Parser *parser, Operands *operands, const Layout *layout, bool among_operands, Token *token) {
    Span name = peek_name(parser);
    const char *next = skip_blanks(name.at + name.size);
    const Word *word = word_at(name);
    bool has_argument = next[0] == ':' && next[1] != ':', is_on = true;
    if (!word && !among_operands && name.size > 2 && memcmp(name.at, "no", 2) == 0) {
        word = word_at((Span){name.at + 2, name.size - 2});
        is_on = false;
    }
    bool is_flag = word && word->keyword && isa_keywords[word->keyword].argument == ARGUMENT_FLAG;
    if (has_argument || (is_flag && !among_operands)) {
        if (!word || !word->keyword || (has_argument && (is_flag || !is_on)))
            return positional_if(fail_with(parser, (Problem){.kind = PROBLEM_UNKNOWN_MODIFIER, .at = name.at}));
        parser->at = next;
        return read_modifier(parser, operands, word->keyword, name.at, is_on) ? READ_MODIFIER : READ_FAILED;
    }
    if (word && word->named_register && is_on)
        return positional_if(name_register(parser, word, name, token));
    if (SPAN_IS(name, "off") && !(layout->other_meanings & CLASS_OFF)) {
        parser->at = next;
        token->kind = TOKEN_REGISTER;
        token->class = CLASS_OFF;
        return READ_POSITIONAL;
    }
    return positional_if(*next == '(' ? read_marked(parser, token) : read_number_token(parser, token, false));
}

static Read read_operand(Parser *parser, Operands *operands, const Form *form, bool after_comma, Token *token) {
    const Layout *layout = &isa_layouts[form->layout];
    unsigned index = operands->positional_count;
    char first = *parser->at;
    bool among_operands = index < layout->positional_count && (after_comma || !index);
    if (index < layout->positional_count) {
        const Operand *expected = operand_of(form, index);
        among_operands &= !(expected->flags & OPTION_BEFORE_FLAGS);
        if (UNLIKELY(expected->kind >= OPERAND_NAME))
            return positional_if(read_notation(parser, expected, &token->value));
        if (UNLIKELY(first == '[' && expected->kind == OPERAND_ADDRESS && generation_of(parser->target) >= GFX10))
            return positional_if(read_address_list(parser, operands, token));
    }
    if (char_is(parser->at[first == '-'], CHAR_DIGIT))
        return positional_if(read_number_token(parser, token, false));
    bool is_a16 = first == 'a' && !among_operands && SPAN_IS(peek_name(parser), "a16") && takes_address(form);
    Found found = UNLIKELY(is_a16) ? NOT_FOUND : read_register_token(parser, token);
    if (LIKELY(found != NOT_FOUND))
        return positional_if(found == FOUND);
    if (!char_is(first, CHAR_NAME_START))
        return positional_if(read_marked(parser, token));
    return read_word(parser, operands, layout, among_operands, token);
}

static bool at_operands_end(const char *at) {
    return at_statement_end(at) || (at[0] == ':' && at[1] == ':');
}

/* The old syntax of typed buffers has the format before the last operand. No other modifier may come so early. */
static bool operand_may_follow(const Operands *operands) {
    return !operands->modifier_count ||
           (operands->modifier_count == 1 && isa_keywords[operands->modifiers->keyword].slot == KEYWORD_FORMAT);
}

/* Reads anything at all, and gives the place after it and its blanks; or NULL after a failure. */
static APART const char *read_uncommon(Parser *parser, Operands *operands, const char *at) {
    bool after_comma = at[-1] == ',';
    if (at_operands_end(at = skip_blanks(at)))
        return at;
    Token *token = &operands->positional[operands->positional_count];
    *token = (Token){.at = parser->at = at};
    Read read = read_operand(parser, operands, &isa_forms[*operands->candidates], after_comma, token);
    if (read == READ_POSITIONAL) {
        if (!operand_may_follow(operands))
            read = positional_if(fail_with(parser, (Problem){.kind = PROBLEM_UNKNOWN_MODIFIER, .at = token->at}));
        token->end = parser->at;
        tick_token(token);
        operands->has_agprs |= token->class == CLASS_AGPR;
        operands->positional_count++;
    }
    return read == READ_FAILED ? NULL : skip_blanks(parser->at);
}

/* Most of any program is v12, s[4:7], vcc, 0 and the like, in an order that no branch predictor can learn. One look-up
 * finds any of them. */
ALWAYS_INLINE const Spelling *find_spelling(const char *at, const char **end) {
    size_t size = first_match(match_bits((Matches)vector_at(at) <= ',') | 1 << sizeof(Vector));
    ShortName name = short_name(at, size);
    const Spelling *known = &isa_spellings[FIND_SLOT(hash_short_name(name), isa_spelling_seeds, SPELLING)];
    uint16_t tail;
    memcpy(&tail, known->name + sizeof name.head, sizeof tail);
    *end = at + size;
    return name.head == eight_bytes(known->name) && name.tail == tail ? known : NULL;
}

ALWAYS_INLINE void take_spelling(Parser *parser, const Spelling *known, const char *at, const char *end, Token *token) {
    enum { SHARED = sizeof *known - offsetof(Spelling, ticks) };
    _Static_assert(offsetof(Token, ticks) + SHARED == offsetof(Token, spelling), "a spelling ends as a token goes on");
    note_register_end(parser, known->file, (uint16_t)known->value);
    token->at = at;
    token->end = end;
    token->value = known->value;
    memcpy((char *)token + offsetof(Token, ticks), (const char *)known + offsetof(Spelling, ticks), SHARED);
    token->spelling = 0;
    token->is_bits = false;
}

/* Whether a spelling that no comma follows is the whole operand, and not the start of a name or an expression. */
ALWAYS_INLINE bool is_whole(const Spelling *known, const char *end) {
    return LIKELY(*end == '\n') || (char_is(*end, CHAR_BLANK | CHAR_END) &&
                                    (known->class != CLASS_INLINE || !char_is(*skip_blanks(end), CHAR_OPERATOR)));
}

bool read_operands(Parser *parser, Operands *operands) {
    unsigned other_meanings = isa_layouts[isa_forms[*operands->candidates].layout].other_meanings, count = 0;
    const char *at = parser->at;
    operands->modifier_count = 0;
    operands->has_agprs = operands->unchecked = operands->flips = false;
    for (Token *token = operands->positional; count < MAX_POSITIONAL;) {
        const char *start = at + (*at == ' '), *end;
        const Spelling *known = find_spelling(start, &end);
        if (LIKELY(known && !(known->class & other_meanings)) && (*end == ',' || is_whole(known, end))) {
            take_spelling(parser, known, start, end, token++);
            count++;
        } else {
            operands->positional_count = count;
            if (!(end = read_uncommon(parser, operands, at)))
                return false;
            token = operands->positional + (count = operands->positional_count);
            other_meanings |= operands->modifier_count ? UINT16_MAX : 0;
        }
        if (*end != ',' && (*end == '\n' || at_operands_end(end = skip_blanks(end))) && count < MAX_POSITIONAL) {
            operands->positional_count = count;
            operands->end = parser->at = end;
            return true;
        }
        at = end + (*end == ',');
    }
    return fail_at(parser, operands->positional[count - 1].at, "too many operands");
}
