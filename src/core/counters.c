/* The operands of s_waitcnt, s_waitcnt_depctr and s_delay_alu: lists of `field(value)`. */
#include "core/emit.h"
#include "core/names.h"
#include "core/notation.h"

/* A mask is one run of bits, or two where a counter has grown. */
static unsigned low_run(unsigned mask) {
    return mask & ~(mask + (mask & -mask));
}

unsigned gather_bits(unsigned value, unsigned mask) {
    unsigned low = low_run(mask), high = mask ^ low, low_bits = low >> __builtin_ctz(low);
    return (value & low) >> __builtin_ctz(low) | (high ? ((value & high) >> __builtin_ctz(high)) * (low_bits + 1) : 0);
}

unsigned scatter_bits(unsigned count, unsigned mask) {
    unsigned low = low_run(mask), high = mask ^ low,
             low_width = (unsigned)__builtin_ctz((low >> __builtin_ctz(low)) + 1);
    return (count << __builtin_ctz(low) & low) | (high ? count >> low_width << __builtin_ctz(high) & high : 0);
}

static unsigned all_fields(const gfxmc_target *target, NameTable table) {
    unsigned all = 0;
    EACH_NAME (name, table)
        all |= name_holds(target, name) ? name->value : 0;
    return all;
}

static bool call_follows(Parser *parser) {
    Span word = peek_name(parser);
    return char_is(*word.at, CHAR_NAME_START) && *skip_blanks(word.at + word.size) == '(';
}

/* `vmcnt_sat(N)` takes the most that the counter holds if N is more. */
static bool read_counter(Parser *parser, NameTable table, unsigned *given, int64_t *out) {
    Span word = peek_name(parser);
    bool saturates = table == NAMES_WAITCNT && word.size > 4 && memcmp(word.at + word.size - 4, "_sat", 4) == 0;
    int found = find_name(parser->target, table, word.at, word.size - (saturates ? 4 : 0));
    if (found < 0)
        return fail_with(parser, (Problem){.kind = PROBLEM_UNKNOWN_NAME, .at = word.at, .least = table});
    unsigned mask = (unsigned)found, most = gather_bits(mask, mask);
    if (table == NAMES_DEPCTR && *given & mask)
        return fail_at(parser, word.at, "this counter is given twice");
    parser->at += word.size;
    int64_t count;
    if (!expect(parser, '(') ||
        !(saturates ? read_integer(parser, &count) : read_bounded(parser, "this count", 0, most, &count)))
        return false;
    *given |= mask;
    *out = (*out & ~(int64_t)mask) | scatter_bits((uint64_t)count > most ? most : (unsigned)count, mask);
    return expect(parser, ')');
}

bool read_counters(Parser *parser, NameTable table, int64_t *out) {
    if (!call_follows(parser))
        return read_instead_of_notation(parser, out, NOTATION_HINT("each counter as name(count)"));
    *out = all_fields(parser->target, table);
    for (unsigned given = 0; read_counter(parser, table, &given, out);) {
        bool joined = take(parser, '&') || take(parser, ',');
        if (!joined && !call_follows(parser))
            return true;
    }
    return false;
}

char *print_counters(Printer *printer, char *out, NameTable table, unsigned value) {
    unsigned all = all_fields(printer->target, table);
    if (value & ~all && table == NAMES_DEPCTR)
        return emit_hex(out, value);
    printer->doubtful |= value & ~all;
    bool waits_for_nothing = (value & all) == all;
    EACH_NAME (name, table) {
        if (name_holds(printer->target, name) && (waits_for_nothing || ~value & name->value)) {
            out = emit_text(out, name->text);
            *out++ = '(';
            out = EMIT(emit_unsigned(out, gather_bits(value, name->value)), ") ");
        }
    }
    return out - 1;
}

/* The narrow field counts instructions to skip; the others name what to wait for. */
static NameTable values_of_delay_field(unsigned mask) {
    return gather_bits(mask, mask) < 15 ? NAMES_SKIP : NAMES_DEPENDENCY;
}

bool read_delay(Parser *parser, int64_t *out) {
    if (!call_follows(parser))
        return read_instead_of_notation(parser, out, NOTATION_HINT("fields such as instid0(VALU_DEP_1)"));
    *out = 0;
    do {
        int64_t mask, value;
        if (!read_name(parser, NAMES_DELAY, &mask) || !expect(parser, '(') ||
            !read_name(parser, values_of_delay_field((unsigned)mask), &value) || !expect(parser, ')'))
            return false;
        *out |= scatter_bits((unsigned)value, (unsigned)mask);
    } while (take(parser, '|'));
    return true;
}

char *print_delay(Printer *printer, char *out, unsigned value) {
    char *start = out;
    unsigned left = value;
    EACH_NAME (field, NAMES_DELAY) {
        unsigned part = gather_bits(value, field->value);
        const Name *name = part ? name_for(printer->target, values_of_delay_field(field->value), part) : NULL;
        if (name) {
            out = EMIT(emit_text(out, field->text), "(");
            out = EMIT(emit_name(out, name, part), ") | ");
            left &= ~(unsigned)field->value;
        }
    }
    return left ? emit_hex(start, value) : value ? out - 3 : EMIT(start, "0");
}
