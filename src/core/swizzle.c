/* The offset of ds_swizzle_b32, which says how lanes trade their values. */
#include "core/emit.h"
#include "core/names.h"
#include "core/notation.h"

/* In the order of NAMES_SWIZZLE. */
enum { QUAD_PERM, BITMASK_PERM, SWAP, REVERSE, BROADCAST, FFT, ROTATE };
enum { QUAD_MODE = 0x8000, ROTATE_MODE = 0xc000, FFT_MODE = 0xe000, LANE_MASK = 31 };

/* A lane reads from the lane ((its number & keep) | set) ^ flip. */
static int64_t lane_rule(int64_t keep, int64_t set, int64_t flip) {
    return keep | set << 5 | flip << 10;
}

static bool is_power_of_two(int64_t value) {
    return value > 0 && !(value & (value - 1));
}

static bool read_argument(Parser *parser, const char *what, int64_t least, int64_t most, int64_t *out) {
    return expect(parser, ',') && read_bounded(parser, what, least, most, out);
}

static bool read_group_size(Parser *parser, int64_t least, int64_t most, int64_t *out) {
    const char *start = parser->at;
    return read_argument(parser, "the group's size", least, most, out) &&
           (is_power_of_two(*out) ||
            fail_at(parser, skip_blanks(skip_blanks(start) + 1), "the group's size must be a power of two"));
}

static bool read_bit_mask(Parser *parser, int64_t *out) {
    if (!expect(parser, ','))
        return false;
    const char *at = skip_blanks(parser->at);
    if (*at != '"' || strspn(at + 1, "01pi") != 5 || at[6] != '"')
        return fail_at(parser, at, "expected five of 0, 1, p (preserve) and i (invert) in quotes, such as \"01pip\"");
    *out = 0;
    for (int i = 1; i <= 5; i++)
        *out = *out << 1 | lane_rule(at[i] == 'p' || at[i] == 'i', at[i] == '1', at[i] == 'i');
    parser->at = at + 7;
    return true;
}

static bool read_pattern(Parser *parser, int64_t mode, int64_t *out) {
    int64_t a = 0, b = 0;
    bool ok = true;
    switch (mode) {
    case QUAD_PERM:
        *out = QUAD_MODE;
        for (int i = 0; i < 4 && (ok = read_argument(parser, "the lane", 0, 3, &a)); i++)
            *out |= a << 2 * i;
        return ok;
    case BITMASK_PERM:
        return read_bit_mask(parser, out);
    case SWAP:
    case REVERSE:
        ok = mode == SWAP ? read_group_size(parser, 1, 16, &a) : read_group_size(parser, 2, 32, &a);
        *out = ok ? lane_rule(LANE_MASK, 0, a - (mode == REVERSE)) : 0;
        return ok;
    case BROADCAST:
        ok = read_group_size(parser, 2, 32, &a) && read_argument(parser, "the lane", 0, a - 1, &b);
        *out = ok ? lane_rule(LANE_MASK + 1 - a, b, 0) : 0;
        return ok;
    case FFT:
        ok = read_argument(parser, "the pattern", 0, LANE_MASK, &a);
        *out = FFT_MODE | a;
        return ok;
    default:
        ok =
            read_argument(parser, "the direction", 0, 1, &a) && read_argument(parser, "the distance", 0, LANE_MASK, &b);
        *out = ok ? ROTATE_MODE | a << 10 | b << 5 : 0;
        return ok;
    }
}

bool read_swizzle(Parser *parser, int64_t *out) {
    int64_t mode;
    return read_name(parser, NAMES_SWIZZLE, &mode) && read_pattern(parser, mode, out) && expect(parser, ')');
}

static char *emit_pattern(char *out, const Name *mode, const unsigned *arguments, unsigned count) {
    out = emit_text(EMIT(out, "swizzle("), mode->text);
    for (unsigned i = 0; i < count; i++)
        out = emit_unsigned(EMIT(out, ","), arguments[i]);
    return EMIT(out, ")");
}

static char *print_lane_rule(const gfxmc_target *target, char *out, unsigned value) {
    unsigned keep = value & LANE_MASK, set = value >> 5 & LANE_MASK, flip = value >> 10, group = LANE_MASK + 1 - keep;
    if (keep == LANE_MASK && !set && is_power_of_two(flip))
        return emit_pattern(out, name_for(target, NAMES_SWIZZLE, SWAP), &flip, 1);
    if (keep == LANE_MASK && !set && flip && is_power_of_two(flip + 1))
        return emit_pattern(out, name_for(target, NAMES_SWIZZLE, REVERSE), (unsigned[]){flip + 1}, 1);
    if (group > 1 && is_power_of_two(group) && set < group && !flip)
        return emit_pattern(out, name_for(target, NAMES_SWIZZLE, BROADCAST), (unsigned[]){group, set}, 2);
    out = EMIT(emit_pattern(out, name_for(target, NAMES_SWIZZLE, BITMASK_PERM), NULL, 0) - 1, ",\"");
    for (int bit = 4; bit >= 0; bit--) {
        unsigned from_zero = (set ^ flip) >> bit & 1, from_one = ((keep | set) ^ flip) >> bit & 1;
        *out++ = "0pi1"[from_zero * 2 + from_one];
    }
    return EMIT(out, "\")");
}

char *print_swizzle(Printer *printer, char *out, unsigned value) {
    const gfxmc_target *target = printer->target;
    printer->doubtful = true; /* several values share a pattern */
    if (value < QUAD_MODE)
        return print_lane_rule(target, out, value);
    const Name *mode = name_for(target, NAMES_SWIZZLE,
                                value >= FFT_MODE      ? FFT
                                : value >= ROTATE_MODE ? ROTATE
                                                       : QUAD_PERM);
    if (mode && mode->value == FFT)
        return emit_pattern(out, mode, (unsigned[]){value & LANE_MASK}, 1);
    if (mode && mode->value == ROTATE)
        return emit_pattern(out, mode, (unsigned[]){value >> 10 & 1, value >> 5 & LANE_MASK}, 2);
    if (mode && value >> 8 == QUAD_MODE >> 8)
        return emit_pattern(out, mode, (unsigned[]){value & 3, value >> 2 & 3, value >> 4 & 3, value >> 6 & 3}, 4);
    return emit_unsigned(out, value);
}
