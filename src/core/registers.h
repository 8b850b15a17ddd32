/* Reading registers. */
#ifndef GFXMC_CORE_REGISTERS_H
#define GFXMC_CORE_REGISTERS_H

#include "core/tokens.h"

typedef enum Found { NOT_FOUND, FOUND, FOUND_WRONG } Found;

/* v1, s[2:3], v[x + 1], v0.l, ttmp4 or [s0,s1]; NOT_FOUND leaves the parser where it was. */
Found read_register_token(Parser *parser, Token *token);

/* Whether that would find one. */
bool register_follows(const char *at);

bool register_from_code(Parser *parser, Token *token, gfxmc_operand_kind kind, int64_t first, unsigned count);
bool name_register(Parser *parser, const Word *word, Span name, Token *token);

/* The first three are numbered as in gfxmc_operand_kind. */
typedef enum File { FILE_SGPR, FILE_VGPR, FILE_AGPR, FILE_TTMP, FILE_NONE } File;

static inline bool is_tuple_size(uint64_t count) {
    const uint64_t sizes = 0x1ffe | 1ULL << 16 | 1ULL << 32;
    return (count <= 32) & (sizes >> count % 64);
}

static inline unsigned scalar_alignment(uint64_t count) {
    return count > 2 ? 4 : (unsigned)count;
}

static inline void set_register(Token *token, unsigned code, unsigned class, unsigned count) {
    token->kind = TOKEN_REGISTER;
    token->code = (uint16_t)code;
    token->class = (uint16_t) class;
    token->count = (uint8_t)count;
}

ALWAYS_INLINE void set_numbered_register(Parser *parser, Token *token, File file, unsigned first, unsigned count) {
    uint16_t *end = &parser->register_ends[file];
    *end = (uint16_t)(first + count > *end ? first + count : *end);
    set_register(token, file * CODE_VGPR + first, file ? CLASS_VGPR << (file - 1) : CLASS_SGPR, count);
}

/* Most of any program is v12, s[4:7] and the like, in an order that no branch predictor can learn. This reads those
 * without a branch. It returns their end, or NULL for anything else, right or wrong. */
ALWAYS_INLINE const char *read_plain_register(Parser *parser, const char *at, unsigned sgpr_count, Token *token) {
    bool is_vector = *at == 'v', is_range = at[1] == '[';
    const char *first_at = at + 1 + is_range;
    Digits first = scan_digits(first_at);
    if (!((is_vector | (*at == 's')) & (first.count - 1 < 3)))
        return NULL;
    const char *last_at = first_at + ((first.count + 1) & -(unsigned)is_range);
    Digits last = scan_digits(last_at);
    const char *end = last_at + last.count + is_range;
    unsigned count = last.value - first.value + 1;
    bool has_zeros = ((*first_at == '0') & (first.count > 1)) | ((*last_at == '0') & (last.count > 1));
    bool is_closed = (last_at[-1] == ':') & (end[-1] == ']') & (last.count - 1 < 3);
    bool exists = (last.value < (is_vector ? 256 : sgpr_count)) & is_tuple_size(count) &
                  (is_vector | !(first.value & (scalar_alignment(count) - 1)));
    if (UNLIKELY(!((is_closed | !is_range) & exists & !has_zeros & !char_is(*end, CHAR_NAME))))
        return NULL;
    *token = (Token){.at = at};
    set_numbered_register(parser, token, (File)is_vector, first.value, count);
    return end;
}

#endif
