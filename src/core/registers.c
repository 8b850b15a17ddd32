#include "core/registers.h"

#include "core/names.h"

enum { BEYOND_ANY_FILE = 100000 };

/* The first three are numbered as in gfxmc_operand_kind. */
typedef enum File { FILE_SGPR, FILE_VGPR, FILE_AGPR, FILE_TTMP, FILE_NONE } File;

static bool is_tuple_size(uint64_t count) {
    return count <= 12 || count == 16 || count == 32;
}

static unsigned scalar_alignment(uint64_t count) {
    return count > 2 ? 4 : (unsigned)count;
}

static void set_register(Token *token, unsigned code, unsigned class, unsigned count) {
    token->kind = TOKEN_REGISTER;
    token->code = (uint16_t)code;
    token->class = (uint16_t) class;
    token->count = (uint8_t)count;
}

/* Moves past the letters before a register's number. */
static File read_file(const char **at) {
    const char *text = *at;
    File file = *text == 'v' ? FILE_VGPR : *text == 's' ? FILE_SGPR : *text == 'a' ? FILE_AGPR : FILE_NONE;
    if (UNLIKELY(file > FILE_VGPR)) {
        if (memcmp(text, "ttmp", 4) == 0) {
            *at += 4;
            return FILE_TTMP;
        }
        *at += memcmp(text, "acc", 3) == 0 ? 2 : 0;
    }
    ++*at;
    return file;
}

static const char *read_digits(const char *at, int64_t *number) {
    for (*number = 0; char_is(*at, CHAR_DIGIT); at++)
        *number = *number < BEYOND_ANY_FILE ? *number * 10 + (*at - '0') : *number;
    return at;
}

static bool no_such_register(Parser *parser, const Token *token) {
    return fail_with(parser, (Problem){.kind = PROBLEM_NO_SUCH_REGISTER, .at = token->at});
}

static bool check_tuple(Parser *parser, const Token *token, bool is_scalar, int64_t first, int64_t count) {
    if (count < 1)
        return fail_at(parser, token->at, "the first register of a range may not be after the last");
    if (!is_tuple_size((uint64_t)count))
        return fail_at(parser, token->at, "a tuple has 1 to 12, 16 or 32 registers");
    if (is_scalar && first % scalar_alignment((uint64_t)count))
        return fail_with(
            parser, (Problem){.kind = PROBLEM_ALIGNMENT, .at = token->at, .least = scalar_alignment((uint64_t)count)});
    return true;
}

static bool number_register(Parser *parser, Token *token, File file, int64_t first, int64_t count) {
    const gfxmc_target *target = parser->target;
    bool is_scalar = file == FILE_SGPR || file == FILE_TTMP;
    if (count != 1 && !check_tuple(parser, token, is_scalar, first, count))
        return false;
    if (file == FILE_TTMP && count & (count - 1))
        return fail_at(parser, token->at, "a tuple of ttmp registers has 2, 4, 8 or 16");
    int64_t base = file == FILE_TTMP ? target_property(target, PROPERTY_FIRST_TTMP) : file * CODE_VGPR;
    int64_t limit = file == FILE_SGPR ? CODE_VCC : file == FILE_TTMP ? CODE_EXEC - base : 256;
    int64_t last = file == FILE_VGPR && has_feature(target, FEATURE_1024_ADDRESSABLE_VGPRS) ? first : first + count - 1;
    if (last >= limit || base >= isa_code_ranges[generation_of(target)].count ||
        !(code_in(codes_of(generation_of(target)), (unsigned)(base + last), false)->class &
          (CLASS_SGPR | VECTOR_REGISTERS)))
        return no_such_register(parser, token);
    set_register(token, (unsigned)(base + first), is_scalar ? CLASS_SGPR : CLASS_VGPR << (file - 1), (unsigned)count);
    if (file != FILE_TTMP)
        note_register_end(parser, file, (unsigned)(first + count));
    return true;
}

static bool read_range(Parser *parser, int64_t *first, int64_t *count) {
    int64_t last;
    if (!read_bounded(parser, "a register's number", 0, BEYOND_ANY_FILE, first))
        return false;
    last = *first;
    if ((take(parser, ':') && !read_bounded(parser, "a register's number", 0, BEYOND_ANY_FILE, &last)) ||
        !expect(parser, ']'))
        return false;
    *count = last - *first + 1;
    return true;
}

static bool half_follows(const char *at) {
    return at[0] == '.' && (at[1] == 'l' || at[1] == 'h') && !char_is(at[2], CHAR_NAME);
}

/* A word such as v1x or s_size is a symbol. */
static bool is_numbered_register(const char *at) {
    int64_t number;
    if (read_file(&at) == FILE_NONE)
        return false;
    if (!char_is(*at, CHAR_DIGIT))
        return *skip_blanks(at) == '[';
    at = read_digits(at, &number);
    return !char_is(*at, CHAR_NAME) || half_follows(at);
}

bool register_follows(const char *at) {
    return *at == '[' || is_numbered_register(at);
}

static Found read_numbered_register(Parser *parser, Token *token) {
    if (!is_numbered_register(parser->at))
        return NOT_FOUND;
    File file = read_file(&parser->at);
    int64_t first, count = 1;
    if (!take(parser, '['))
        parser->at = read_digits(parser->at, &first);
    else if (!read_range(parser, &first, &count))
        return FOUND_WRONG;
    if (half_follows(parser->at)) {
        token->marks |= parser->at[1] == 'l' ? GFXMC_LOW_HALF : GFXMC_HIGH_HALF;
        parser->at += 2;
    }
    return number_register(parser, token, file, first, count) ? FOUND : FOUND_WRONG;
}

bool name_register(Parser *parser, const Word *word, Span name, Token *token) {
    const NamedRegister *named = &isa_named_registers[word->named_register];
    while (named->class && !(named->generations >> generation_of(parser->target) & 1))
        named = &isa_named_registers[named->next];
    if (!named->class || !meets_condition(parser->target, named->condition))
        return no_such_register(parser, token);
    parser->at = name.at + name.size;
    set_register(token, named->code, named->class, named->count);
    return true;
}

bool register_from_code(Parser *parser, Token *token, gfxmc_operand_kind kind, int64_t first, unsigned count) {
    if (first < 0 || first > UINT8_MAX)
        return fail_at(parser, token->at, "a register's number is from 0 to 255");
    if (kind == GFXMC_VGPR || kind == GFXMC_AGPR)
        return number_register(parser, token, (File)kind, first, count);
    CodeTable codes = codes_of(generation_of(parser->target));
    if (code_in(codes, (unsigned)first, false)->class == CLASS_SGPR)
        return first < CODE_VCC ? number_register(parser, token, FILE_SGPR, first, count)
                                : number_register(parser, token, FILE_TTMP,
                                                  first - target_property(parser->target, PROPERTY_FIRST_TTMP), count);
    set_register(token, (unsigned)first, code_in(codes, (unsigned)first, count > 1)->class, count);
    return (token->class & ~(CLASS_INLINE | CLASS_LITERAL) && (count <= 2 || token->class == CLASS_NULL)) ||
           fail_at(parser, token->at, "this processor has no register with this number and size");
}

static bool read_listed_register(Parser *parser, Token *token) {
    Span name = peek_name(parser);
    *token = (Token){.at = name.at};
    Found found = read_numbered_register(parser, token);
    if (found == NOT_FOUND) {
        const Word *word = name.size && name.size <= LONGEST_WORD ? find_word(name.at, name.size) : NULL;
        if (!word || !word->named_register)
            return fail_at(parser, name.at, "expected a register");
        found = name_register(parser, word, name, token) ? FOUND : FOUND_WRONG;
    }
    return found == FOUND &&
           ((token->count <= 1 && !token->marks) || fail_at(parser, name.at, "a list holds single registers"));
}

/* [s0,s1,s2,s3] is s[0:3], and [exec_lo,exec_hi] is exec. */
static bool read_register_list(Parser *parser, Token *token) {
    Token first, next;
    int64_t count = 1;
    if (!read_listed_register(parser, &first))
        return false;
    for (; take(parser, ','); count++) {
        if (!read_listed_register(parser, &next))
            return false;
        if ((next.class != first.class && next.class != CLASS_EXEC_HI) || next.code != first.code + count ||
            !first.count)
            return fail_at(parser, next.at, "the registers of a list must follow one another");
    }
    bool is_named = !(first.class & (CLASS_SGPR | VECTOR_REGISTERS));
    if (!expect(parser, ']') || (count > 1 && !check_tuple(parser, token, first.code < CODE_VGPR, first.code, count)))
        return false;
    if (is_named && count > 2)
        return no_such_register(parser, token);
    set_register(token, first.code, first.class, first.count * (unsigned)count);
    return true;
}

Found read_register_token(Parser *parser, Token *token) {
    if (*parser->at != '[')
        return read_numbered_register(parser, token);
    parser->at++;
    return read_register_list(parser, token) ? FOUND : FOUND_WRONG;
}
