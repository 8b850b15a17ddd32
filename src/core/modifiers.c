/* Reading a modifier's argument. */
#include "core/notation.h"
#include "core/tokens.h"

/* [a,b,...], each element `width` bits, the first lowest. */
static bool read_elements(Parser *parser, unsigned width, unsigned least, unsigned most, int64_t *out) {
    const char *start = skip_blanks(parser->at);
    unsigned count = 0;
    *out = 0;
    if (!expect(parser, '['))
        return false;
    do {
        int64_t element;
        if (!read_bounded(parser, "an element", 0, (1 << width) - 1, &element))
            return false;
        *out |= count < most ? element << width * count : 0;
        count++;
    } while (count <= most && take(parser, ','));
    if (count < least || count > most)
        return fail_with(
            parser, (Problem){PROBLEM_RANGE, start, .detail = "the number of elements", .least = least, .most = most});
    return expect(parser, ']');
}

static bool read_flips(Parser *parser, Operands *operands) {
    unsigned count = 0;
    memset(operands->flipped, 0, sizeof operands->flipped);
    operands->flips = true;
    if (!expect(parser, '['))
        return false;
    do {
        int64_t word;
        if (!read_bounded(parser, "a word", 0, UINT32_MAX, &word))
            return false;
        operands->flipped[count++] = (uint32_t)word;
    } while (count < GFXMC_MAX_SIZE / 4 && take(parser, ','));
    return expect(parser, ']');
}

/* Names such as 2D begin with a digit, so a name is whatever word is not a number. */
static bool read_name_argument(Parser *parser, Token *token) {
    Span word = peek_name(parser);
    if (!word.size || (char_is(*word.at, CHAR_DIGIT) && scan_number(word.at).end == word.at + word.size))
        return read_integer(parser, &token->value);
    token->kind = TOKEN_NAME;
    token->value = (int64_t)word.size;
    parser->at += word.size;
    return true;
}

static bool read_argument(Parser *parser, Token *token) {
    switch ((ArgumentKind)isa_keywords[token->keyword].argument) {
    case ARGUMENT_NAME:
        return read_name_argument(parser, token);
    case ARGUMENT_BITS:
        return read_elements(parser, 1, 1, 4, &token->value);
    case ARGUMENT_QUAD:
        return read_elements(parser, 2, 4, 4, &token->value);
    case ARGUMENT_OCTET:
        return read_elements(parser, 3, 8, 8, &token->value);
    case ARGUMENT_FORMAT:
        token->value = DEFAULT_BUFFER_FORMAT;
        return read_buffer_format(parser, token->keyword, &token->value);
    case ARGUMENT_OFFSET:
        if (char_is(*parser->at, CHAR_DIGIT) || !accept_call(parser, "swizzle"))
            break;
        token->kind = TOKEN_PATTERN;
        return read_swizzle(parser, &token->value);
    default:
        break;
    }
    return read_integer(parser, &token->value);
}

/* dfmt and nfmt are the two halves of one format. */
static bool completes_format(const Token *last, Keyword keyword) {
    return last && last->keyword != keyword && last->keyword != KEYWORD_FORMAT && keyword != KEYWORD_FORMAT &&
           isa_keywords[last->keyword].slot == KEYWORD_FORMAT && isa_keywords[keyword].slot == KEYWORD_FORMAT;
}

bool read_modifier(Parser *parser, Operands *operands, Keyword keyword, const char *at, bool is_on) {
    ArgumentKind argument = isa_keywords[keyword].argument;
    if (argument != ARGUMENT_FLAG && !expect(parser, ':'))
        return false;
    if (UNLIKELY(keyword == KEYWORD_UNCHECKED || keyword == KEYWORD_FLIP_BITS)) {
        operands->unchecked |= keyword == KEYWORD_UNCHECKED && is_on;
        return argument == ARGUMENT_FLAG || read_flips(parser, operands);
    }
    Token *token = operands->modifiers + operands->modifier_count, *last = operands->modifier_count ? token - 1 : NULL;
    if (argument == ARGUMENT_FORMAT && completes_format(last, keyword)) {
        last->keyword = KEYWORD_FORMAT;
        return read_buffer_format(parser, keyword, &last->value);
    }
    if (operands->modifier_count++ == MAX_MODIFIERS)
        return fail_at(parser, at, "too many modifiers");
    *token = (Token){.at = at, .value = is_on, .kind = TOKEN_INTEGER, .keyword = (uint8_t)keyword};
    bool ok = argument == ARGUMENT_FLAG || read_argument(parser, token);
    token->end = parser->at;
    return ok;
}
