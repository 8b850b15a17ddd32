/* The directives that emit data, fill and align. */
#include "asm/any_case.h"
#include "asm/directives.h"
#include "asm/dwarf.h"
#include "asm/input.h"
#include "asm/lex.h"

enum { IN_BYTES = 0, AS_POWER = 16 };

/* No error comes of an alignment up to this, so it needs no place. */
enum { USUAL_ALIGNMENT = 256 };

/* Runs `item` on each operand of a list, which may be empty. */
static inline void each_operand(Assembler *as, void (*item)(Assembler *, int), int argument) {
    if (!at_end(as))
        do
            item(as, argument);
        while (accept_char(as, ','));
}

static void integer(Assembler *as, int size) {
    const char *at = as->at;
    emit_value(as, parse_expression(as), (unsigned)size, at);
}

static void integers(Assembler *as, int size) {
    each_operand(as, integer, size);
}

void parse_wide_integer(Assembler *as, uint8_t out[16]) {
    const char *start = as->at, *at = start;
    if (!char_is(*at, CHAR_DIGIT))
        fail_at(as, at, "expected a number");
    unsigned base = *at != '0' ? 10 : (at[1] | 32) == 'x' ? 16 : (at[1] | 32) == 'b' ? 2 : 8;
    memset(out, 0, 16);
    for (at += base == 16 || base == 2 ? 2 : 0; digit_value(*at) < base; at++) {
        unsigned carry = digit_value(*at);
        for (unsigned i = 0; i < 16; i++, carry >>= 8)
            out[i] = (uint8_t)(carry += out[i] * base);
        if (carry)
            fail_at(as, start, "this number does not fit in 128 bits");
    }
    move_to(as, at);
}

static void wide_integer(Assembler *as, int size) {
    uint8_t bytes[16];
    parse_wide_integer(as, bytes);
    emit_bytes(as, bytes, (size_t)size);
}

static void wide_integers(Assembler *as, int size) {
    each_operand(as, wide_integer, size);
}

static void leb(Assembler *as, int is_signed) {
    const char *at = as->at;
    emit_leb(as, parse_expression(as), is_signed, at);
}

static void lebs(Assembler *as, int is_signed) {
    each_operand(as, leb, is_signed);
}

static uint64_t parse_real(Assembler *as, int size) {
    uint64_t sign = (uint64_t)1 << (8 * size - 1), negative = *as->at == '-' ? sign : 0;
    move_to(as, as->at + (*as->at == '-' || *as->at == '+'));
    const char *at = as->at;
    Span word = {at, (size_t)(skip_name(at) - at)};
    move_to(as, at + word.size);
    if (is_in_any_case(word, "nan"))
        return negative | (sign - 1);
    if (is_in_any_case(word, "inf") || is_in_any_case(word, "infinity"))
        return negative | (size == 4 ? 0x7f800000 : 0x7ff0000000000000);
    spend_work(as, 32);
    bool hexadecimal = at[0] == '0' && (at[1] | 32) == 'x';
    Number number = scan_real(hexadecimal ? at + 2 : at, hexadecimal ? 16 : 10, size == 4);
    if (number.kind != NUMBER_REAL)
        fail_at(as, at, "expected a floating-point number");
    move_to(as, number.end);
    return negative | number.bits;
}

static void real(Assembler *as, int size) {
    emit_number(as, parse_real(as, size), (unsigned)size);
}

static void reals(Assembler *as, int size) {
    each_operand(as, real, size);
}

static void string(Assembler *as, int terminated) {
    do {
        Span text = parse_string(as);
        emit_bytes(as, text.text, text.size + (size_t)terminated);
    } while (!terminated && *as->at == '"');
}

static void strings(Assembler *as, int terminated) {
    each_operand(as, string, terminated);
}

static void base64_string(Assembler *as, int unused) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    (void)unused;
    Span text = parse_raw_string(as);
    if (!text.size || text.size % 4)
        fail_at(as, text.text, "base64 comes in groups of four characters");
    size_t size = text.size - (text.text[text.size - 1] != '=' ? 0 : text.text[text.size - 2] != '=' ? 1 : 2);
    for (size_t i = 0, bits = 0; i < size; i++) {
        const char *digit = strchr(digits, text.text[i]);
        if (!digit)
            fail_at(as, text.text + i, "this is not a base64 digit");
        bits = (bits << 6 | (size_t)(digit - digits)) & 0xffff;
        if (i % 4)
            emit_number(as, bits >> (6 - i % 4 * 2), 1);
    }
}

static void base64_strings(Assembler *as, int unused) {
    do
        base64_string(as, unused);
    while (accept_char(as, ','));
}

/* ---- Fills ---- */

/* The count becomes a constant if it is known already. */
static Value parse_count(Assembler *as) {
    Value count = parse_expression(as);
    int64_t number;
    return evaluate_number(as, count, &number) ? constant(number) : count;
}

static bool is_negative_count(Assembler *as, Value count, const char *at) {
    if (!count.expr && count.number < 0)
        report_at(as, GFXMC_WARNING, at, "a negative count emits nothing");
    return !count.expr && count.number < 0;
}

static void space(Assembler *as, int unused) {
    (void)unused;
    const char *at = as->at;
    Value count = parse_count(as);
    emit_fill(as, count, accept_char(as, ',') ? (uint8_t)parse_absolute(as) : 0, 1, at);
}

static void fill(Assembler *as, int unused) {
    (void)unused;
    const char *at = as->at;
    Value count = parse_count(as);
    int64_t size = accept_char(as, ',') ? parse_absolute(as) : 1;
    uint64_t pattern = accept_char(as, ',') ? (uint64_t)parse_absolute(as) : 0;
    if (is_negative_count(as, constant(size), at) || is_negative_count(as, count, at))
        return;
    if (size > 8)
        report_at(as, GFXMC_WARNING, at, "the size of a fill's unit is cut to 8 bytes");
    if (size > 4 && pattern > UINT32_MAX)
        report_at(as, GFXMC_WARNING, at, "a fill's value is cut to 32 bits");
    if (as->row_pending && !count.expr && count.number)
        add_line_row(as);
    emit_fill(as, count, count.expr ? pattern : (uint32_t)pattern, size > 8 ? 8 : (unsigned)size, at);
}

static void reserve_units(Assembler *as, int size) {
    const char *at = as->at;
    Value count = constant(parse_absolute(as));
    if (!is_negative_count(as, count, at))
        for (int part = 0; part < size; part += 4) /* a unit may be wider than a pattern */
            emit_fill(as, count, 0, (unsigned)(size - part < 4 ? size - part : 4), at);
}

/* A negative size means a floating-point value. */
static void repeat_unit(Assembler *as, int size) {
    const char *at = as->at;
    int64_t count = parse_absolute(as);
    expect_char(as, ',');
    const char *value_at = as->at;
    Value value = size < 0 ? constant((int64_t)parse_real(as, -size)) : parse_expression(as);
    if (is_negative_count(as, constant(count), at))
        return;
    spend_work(as, (uint64_t)(count < MAX_WORK ? count : MAX_WORK) * 8);
    while (count--)
        emit_value(as, value, (unsigned)(size < 0 ? -size : size), value_at);
}

static void org(Assembler *as, int unused) {
    (void)unused;
    const char *at = as->at;
    Value offset = parse_expression(as);
    emit_org(as, offset, accept_char(as, ',') ? (uint8_t)parse_absolute(as) : 0, at);
}

uint32_t parse_power_of_two(Assembler *as) {
    const char *at = as->at;
    int64_t exponent = parse_absolute(as);
    if (exponent < 0 || exponent > 31)
        fail_at(as, at, "this alignment is the exponent of a power of two, and must be from 0 to 31");
    return (uint32_t)1 << exponent;
}

/* `form` is IN_BYTES or AS_POWER, plus the size of the fill's unit. */
static void align(Assembler *as, int form) {
    const char *at = as->at;
    Gap padding = {.pattern_size = (uint8_t)(form % AS_POWER)};
    if (form == AS_POWER + 1 && at_end(as)) {
        report_at(as, GFXMC_WARNING, as->statement, ".p2align without an operand does nothing");
        return;
    }
    int64_t alignment = form >= AS_POWER ? parse_power_of_two(as) : parse_absolute(as);
    bool has_fill = accept_char(as, ',') && *as->at != ',';
    padding.pattern = has_fill ? (uint64_t)parse_absolute(as) : 0;
    alignment += !alignment;
    if (alignment < 0 || alignment > UINT32_MAX || alignment & (alignment - 1))
        fail_at(as, at, "an alignment must be a power of two below 2^32");
    if (accept_char(as, ',')) {
        const char *limit_at = as->at;
        int64_t limit = parse_absolute(as);
        if (limit < 1)
            fail_at(as, limit_at, "the most bytes to skip must be at least 1");
        if (limit >= alignment)
            report_at(as, GFXMC_WARNING, limit_at, "this alignment never skips that much, so the limit does nothing");
        padding.limit = (uint64_t)limit;
    }
    const Section *section = as->section->whole;
    if (padding.pattern && section->type == SHT_NOBITS) {
        report_at(as, GFXMC_WARNING, at, "section '%s' has no contents, so the fill is ignored", section->name->text);
        padding.pattern = 0;
    }
    padding.nops = !has_fill && section->flags & SHF_EXECINSTR;
    if (padding.pattern_size > 1 || alignment > USUAL_ALIGNMENT)
        padding.place = place_of(as, at);
    add_alignment(as, (uint64_t)alignment, padding);
}

static void include_binary(Assembler *as, int unused) {
    (void)unused;
    const gfxmc_input *file = &parse_file_name(as)->input;
    const char *at = as->at;
    int64_t skip = accept_char(as, ',') && *as->at != ',' ? parse_absolute(as) : 0;
    int64_t count = accept_char(as, ',') ? parse_absolute(as) : INT64_MAX;
    expect_end(as);
    if (skip < 0 || (uint64_t)skip > file->size)
        fail_at(as, at, "cannot skip %lld bytes of a file that has %zu", (long long)skip, file->size);
    size_t size = (uint64_t)count < file->size - (size_t)skip ? (size_t)count : file->size - (size_t)skip;
    if (is_negative_count(as, constant(count), at) || !size)
        return;
    emit_bytes(as, (const char *)file->data + skip, size);
    if (as->prints)
        print_bytes(as, (const char *)file->data + skip, size);
}

/* Text output gets the bytes, not the directive. */
const Directive inclusion_directives[] = {{".incbin", include_binary, 0}, {0}};

const Directive data_directives[] = {
    {".byte", integers, 1},
    {".short", integers, 2},
    {".value", integers, 2},
    {".2byte", integers, 2},
    {".long", integers, 4},
    {".int", integers, 4},
    {".4byte", integers, 4},
    {".quad", integers, 8},
    {".8byte", integers, 8},
    {".octa", wide_integers, 16},
    {".uleb128", lebs, false},
    {".sleb128", lebs, true},
    {".float", reals, 4},
    {".single", reals, 4},
    {".double", reals, 8},
    {".ascii", strings, false},
    {".asciz", strings, true},
    {".string", strings, true},
    {".base64", base64_strings, 0},
    {".dc", integers, 2},
    {".dc.b", integers, 1},
    {".dc.w", integers, 2},
    {".dc.l", integers, 4},
    {".dc.a", integers, 8},
    {".dc.s", reals, 4},
    {".dc.d", reals, 8},
    {".dcb", repeat_unit, 2},
    {".dcb.b", repeat_unit, 1},
    {".dcb.w", repeat_unit, 2},
    {".dcb.l", repeat_unit, 4},
    {".dcb.s", repeat_unit, -4},
    {".dcb.d", repeat_unit, -8},
    {".ds", reserve_units, 2},
    {".ds.b", reserve_units, 1},
    {".ds.w", reserve_units, 2},
    {".ds.l", reserve_units, 4},
    {".ds.s", reserve_units, 4},
    {".ds.d", reserve_units, 8},
    {".ds.p", reserve_units, 12},
    {".ds.x", reserve_units, 12},
    {".zero", space, 0},
    {".space", space, 0},
    {".skip", space, 0},
    {".fill", fill, 0},
    {".org", org, 0},
    {".align", align, IN_BYTES + 1},
    {".align32", align, IN_BYTES + 4},
    {".balign", align, IN_BYTES + 1},
    {".balignw", align, IN_BYTES + 2},
    {".balignl", align, IN_BYTES + 4},
    {".p2align", align, AS_POWER + 1},
    {".p2alignw", align, AS_POWER + 2},
    {".p2alignl", align, AS_POWER + 4},
    {0},
};
