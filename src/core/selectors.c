/* Operands that choose a hardware register, a message, an indexing mode, a microcode version or an attribute. */
#include "core/emit.h"
#include "core/names.h"
#include "core/notation.h"

static bool read_name_or_number(Parser *parser, NameTable table, const char *what, int64_t most, int64_t *out) {
    if (name_follows(parser, table))
        return read_name(parser, table, out);
    const char *at = skip_blanks(parser->at);
    if (read_bounded(parser, what, 0, most, out))
        return true;
    if (parser->problem.kind == PROBLEM_PLAIN && char_is(*at, CHAR_NAME_START))
        parser->problem = (Problem){PROBLEM_UNKNOWN_NAME, at, .least = table};
    return false;
}

static char *emit_name_or_number(const gfxmc_target *target, char *out, NameTable table, unsigned value) {
    const Name *name = name_for(target, table, value);
    return name ? emit_name(out, name, value) : emit_unsigned(out, value);
}

/* ---- hwreg(register, offset, size), or {id: ..., offset: ..., size: ...} ---- */

enum { HWREG_ID, HWREG_OFFSET, HWREG_SIZE, HWREG_PARTS };

static bool read_hwreg_part(Parser *parser, unsigned part, int64_t *parts) {
    if (part == HWREG_ID)
        return read_name_or_number(parser, NAMES_HWREG, "the register's number", 63, &parts[part]);
    return part == HWREG_OFFSET ? read_bounded(parser, "the bit offset", 0, 31, &parts[part])
                                : read_bounded(parser, "the number of bits", 1, 32, &parts[part]);
}

static bool read_hwreg_fields(Parser *parser, int64_t *parts) {
    unsigned given = 0;
    if (take(parser, '}'))
        return true;
    do {
        Span word = peek_name(parser);
        unsigned part = SPAN_IS(word, "id") ? HWREG_ID : SPAN_IS(word, "offset") ? HWREG_OFFSET : HWREG_SIZE;
        if (part == HWREG_SIZE && !SPAN_IS(word, "size"))
            return fail_at(parser, word.at, "expected id, offset or size");
        if (given >> part & 1)
            return fail_at(parser, word.at, "this field is given twice");
        given |= 1U << part;
        parser->at += word.size;
        if (!expect(parser, ':') || !read_hwreg_part(parser, part, parts))
            return false;
    } while (take(parser, ','));
    return expect(parser, '}');
}

bool read_hwreg(Parser *parser, int64_t *out) {
    int64_t parts[HWREG_PARTS] = {0, 0, 32};
    if (take(parser, '{')) {
        if (!read_hwreg_fields(parser, parts))
            return false;
    } else if (!accept_call(parser, "hwreg")) {
        return read_instead_of_notation(parser, out,
                                        NOTATION_HINT("hwreg(HW_REG_NAME) or hwreg(HW_REG_NAME, offset, size)"));
    } else if (!read_hwreg_part(parser, HWREG_ID, parts) ||
               (take(parser, ',') && !(read_hwreg_part(parser, HWREG_OFFSET, parts) && expect(parser, ',') &&
                                       read_hwreg_part(parser, HWREG_SIZE, parts))) ||
               !expect(parser, ')')) {
        return false;
    }
    *out = parts[HWREG_ID] | parts[HWREG_OFFSET] << 6 | (parts[HWREG_SIZE] - 1) << 11;
    return true;
}

char *print_hwreg(Printer *printer, char *out, unsigned value) {
    unsigned offset = value >> 6 & 31, size = (value >> 11) + 1;
    out = emit_name_or_number(printer->target, EMIT(out, "hwreg("), NAMES_HWREG, value & 63);
    if (offset || size != 32)
        out = emit_unsigned(EMIT(emit_unsigned(EMIT(out, ", "), offset), ", "), size);
    return EMIT(out, ")");
}

/* ---- sendmsg(message, operation, stream) ---- */

enum { TAKES_STREAM = 0x80, OPERATION_MASK = 7 };

static unsigned message_mask(const gfxmc_target *target) {
    return generation_of(target) >= GFX11 ? 0xff : 0xf;
}

/* The operation of `message` that has this number, or this name, or with neither any at all. */
static const Name *find_operation(const gfxmc_target *target, int64_t message, int64_t number, const Span *word) {
    EACH_NAME (name, NAMES_OPERATION)
        if (name->value >> 8 == message && name_holds(target, name) &&
            (number < 0 || (name->value & OPERATION_MASK) == number) &&
            (!word ||
             (word->size == text_size(name->text) && memcmp(word->at, isa_text + name->text, word->size) == 0)))
            return name;
    return NULL;
}

static bool read_operation(Parser *parser, int64_t message, int64_t *out) {
    if (!name_follows(parser, NAMES_OPERATION))
        return read_bounded(parser, "the operation", 0, OPERATION_MASK, out);
    Span word = peek_name(parser);
    const Name *name = find_operation(parser->target, message, -1, &word);
    parser->at += word.size;
    *out = name ? name->value & OPERATION_MASK : 0;
    return name || fail_at(parser, word.at, "this message has no such operation on this processor");
}

/* A message given by name must have just the operation and stream that it takes; one given by number may have any. */
bool read_message(Parser *parser, int64_t *out) {
    if (!accept_call(parser, "sendmsg"))
        return read_instead_of_notation(parser, out, NOTATION_HINT("sendmsg(MSG_NAME)"));
    bool by_name = name_follows(parser, NAMES_MESSAGE);
    int64_t message, operation = -1, stream = -1;
    if (!read_name_or_number(parser, NAMES_MESSAGE, "the message", message_mask(parser->target), &message))
        return false;
    const char *rest = skip_blanks(parser->at);
    if ((take(parser, ',') && !read_operation(parser, message, &operation)) ||
        (take(parser, ',') && !read_bounded(parser, "the stream", 0, 3, &stream)) || !expect(parser, ')'))
        return false;
    *out = message | (operation < 0 ? 0 : operation << 4) | (stream < 0 ? 0 : stream << 8);
    const Name *name = find_operation(parser->target, message, operation, NULL);
    if (by_name && (operation < 0) != !name)
        return fail_at(parser, rest, name ? "this message needs an operation" : "this message has no such operation");
    if (by_name && stream >= 0 && !(name && name->value & TAKES_STREAM))
        return fail_at(parser, rest, "this operation takes no stream");
    return true;
}

char *print_message(Printer *printer, char *out, unsigned value) {
    const gfxmc_target *target = printer->target;
    bool has_parts = message_mask(target) == 0xf;
    unsigned message = value & message_mask(target);
    unsigned operation = has_parts ? value >> 4 & OPERATION_MASK : 0, stream = has_parts ? value >> 8 & 3 : 0;
    bool is_whole = value == (message | operation << 4 | stream << 8);
    const Name *name = name_for(target, NAMES_MESSAGE, message),
               *part = find_operation(target, message, operation, NULL);
    bool takes_stream = part && part->value & TAKES_STREAM;
    if (name && (part || (!operation && !find_operation(target, message, -1, NULL))) && (takes_stream || !stream)) {
        printer->doubtful |= !is_whole;
        out = emit_name(EMIT(out, "sendmsg("), name, message);
        out = part ? emit_text(EMIT(out, ", "), part->text) : out;
        return EMIT(takes_stream ? emit_unsigned(EMIT(out, ", "), stream) : out, ")");
    }
    if (!is_whole)
        return emit_unsigned(out, value);
    out = emit_unsigned(EMIT(emit_unsigned(EMIT(out, "sendmsg("), message), ", "), operation);
    return EMIT(emit_unsigned(EMIT(out, ", "), stream), ")");
}

/* ---- gpr_idx(SRC0,DST) ---- */

bool read_gpr_index(Parser *parser, int64_t *out) {
    if (!accept_call(parser, "gpr_idx"))
        return read_instead_of_notation(parser, out, NOTATION_HINT("modes such as gpr_idx(SRC0,DST)"));
    *out = 0;
    if (take(parser, ')'))
        return true;
    do {
        const char *start = skip_blanks(parser->at);
        int64_t mode;
        if (!read_name(parser, NAMES_INDEX_MODE, &mode))
            return false;
        if (*out & mode)
            return fail_at(parser, start, "this mode is given twice");
        *out |= mode;
    } while (take(parser, ','));
    return expect(parser, ')');
}

char *print_gpr_index(Printer *printer, char *out, unsigned value) {
    if (value > 15) {
        printer->doubtful = true;
        return emit_hex(out, value);
    }
    out = EMIT(out, "gpr_idx(");
    EACH_NAME (name, NAMES_INDEX_MODE)
        out = value & name->value ? EMIT(emit_text(out, name->text), ",") : out;
    return EMIT(out - (value != 0), ")");
}

/* ---- UC_VERSION_GFX12|UC_VERSION_W32_BIT ---- */

enum { VERSION_FLAGS = 0xe000, VERSION_NUMBER = 0xff };

static bool read_primary(Parser *parser, int64_t *out) {
    Value value = {VALUE_INTEGER, 0, 0};
    bool ok = read_value(parser, true, &value) &&
              (value.kind == VALUE_INTEGER || fail_at(parser, parser->at, "expected an integer"));
    *out = value.bits;
    return ok;
}

/* The assembler knows the names as symbols. Without it, this reads what print_version writes. */
bool read_version(Parser *parser, int64_t *out) {
    if (parser->read_expression)
        return read_integer(parser, out);
    unsigned depth = 0;
    while (take(parser, '('))
        depth++;
    *out = 0;
    do {
        int64_t part;
        if (!(name_follows(parser, NAMES_VERSION) ? read_name(parser, NAMES_VERSION, &part)
                                                  : read_primary(parser, &part)))
            return false;
        *out |= part;
        depth -= depth && take(parser, ')');
    } while (take(parser, '|'));
    return !depth || expect(parser, ')');
}

char *print_version(Printer *printer, char *out, unsigned value) {
    if (value & ~(unsigned)(VERSION_FLAGS | VERSION_NUMBER))
        return emit_hex(out, value);
    unsigned flags = value & VERSION_FLAGS;
    for (unsigned rest = flags & (flags - 1); rest; rest &= rest - 1)
        *out++ = '(';
    out = emit_name_or_number(printer->target, out, NAMES_VERSION, value & VERSION_NUMBER);
    for (; flags; flags &= flags - 1) {
        out = emit_name_or_number(printer->target, EMIT(out, "|"), NAMES_VERSION, flags & -flags);
        out = flags & (flags - 1) ? EMIT(out, ")") : out;
    }
    return out;
}

/* ---- attr12.x ---- */

enum { LAST_ATTRIBUTE = 32 };
static const char channels[] = "xyzw";

bool read_attribute(Parser *parser, int64_t *out) {
    Span word = peek_name(parser);
    const char *at = word.at + 4, *end = word.at + word.size;
    int64_t number = 0;
    bool is_attribute = word.size >= 7 && memcmp(word.at, "attr", 4) == 0;
    for (; is_attribute && char_is(*at, CHAR_DIGIT) && number <= LAST_ATTRIBUTE; at++)
        number = number * 10 + *at - '0';
    const char *channel = is_attribute && at + 2 == end && *at == '.' ? strchr(channels, at[1]) : NULL;
    if (!channel || number > LAST_ATTRIBUTE)
        return fail_at(parser, word.at, "expected an attribute and its channel, from attr0.x to attr32.w");
    parser->at = end;
    *out = number << 2 | (channel - channels);
    return true;
}

char *print_attribute(Printer *printer, char *out, unsigned value) {
    printer->doubtful |= value >> 2 > LAST_ATTRIBUTE;
    out = EMIT(emit_unsigned(EMIT(out, "attr"), value >> 2), ".");
    *out = channels[value & 3];
    return out + 1;
}

const char *version_symbol_at(unsigned index, unsigned *value) {
    index += isa_name_starts[NAMES_VERSION];
    if (index >= isa_name_starts[NAMES_VERSION + 1])
        return NULL;
    *value = isa_names[index].value;
    return isa_text + isa_names[index].text;
}
