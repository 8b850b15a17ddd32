#include "gen/glance.h"

#include "core/glance.h"

enum { FIRST_VGPR = 256, FILE_SIZE = 256, SGPRS_EVERYWHERE = 102, MOST_PLUS = 2 };

static const char *option(const OperandFacts *operand, const char *key) {
    return option_value(operand->options, key, operand->scope);
}

static bool counts_by(const OperandFacts *operand, const char *rules) {
    return option(operand, "count") && lists(rules, option(operand, "count"));
}

static const char *describe_modifier(const OperandFacts *operand) {
    bool insists = option(operand, "always") || option(operand, "required") || option(operand, "as-given");
    return format("{.hindrances=%#x}", insists ? UINT32_MAX : fold_bits(operand->field));
}

/* Its entry is always the first, an SGPR. */
static const char *describe_unplain(bool is_valid) {
    return format("{ANY_HINDRANCE,.valid_classes=%s}", is_valid ? "CLASS_SGPR" : "0");
}

/* The classes in which every code up to `*last` is valid, whatever the marks say. */
static const char *valid_classes(const OperandFacts *operand, int base, int *last) {
    int most = operand->count + (option(operand, "plus") ? MOST_PLUS : 0);
    int end = (base > FIRST_VGPR || option(operand, "agprs") ? 2 * FIRST_VGPR : FIRST_VGPR) + FILE_SIZE;
    *last = option(operand, "low128") ? FIRST_VGPR + 127 : end - most;
    if (option(operand, "scalar") || counts_by(operand, "texels"))
        return "0";
    if (option(operand, "agprs"))
        return "CLASS_AGPR";
    if (option(operand, "half") || option(operand, "plus") || counts_by(operand, "d16,first-matrix,second-matrix"))
        return "CLASS_VGPR";
    if (most <= 2)
        return "UINT16_MAX";
    if (base + (1 << (operand->width + operand->shift)) > FIRST_VGPR)
        return "(CLASS_VGPR|CLASS_INLINE)";
    *last = SGPRS_EVERYWHERE - most;
    return "CLASS_SGPR";
}

/* The classes, other than literals, whose text is not simply their entry's. */
static const char *unplain_classes(const OperandFacts *operand) {
    bool has_other_count = operand->count - 1U >= 2 || counts_by(operand, "d16,texels,first-matrix,second-matrix");
    if (has_other_count || option(operand, "unwritten") || option(operand, "no-comma") ||
        option(operand, "odd-one-out"))
        return "ANY_HINDRANCE";
    if (option(operand, "agprs"))
        return "CLASS_VGPR";
    bool has_own_reals = counts_by(operand, "mask") || same(operand->constants, "splat") ||
                         lists("int64,f64", operand->constants) != (operand->count == 2);
    return format("%d*CLASS_INLINE|%d*CLASS_VGPR", has_own_reals, option(operand, "halves") != NULL);
}

const char *describe_glance(const OperandFacts *operand) {
    if (operand->is_modifier)
        return describe_modifier(operand);
    if (same(operand->kind, "literal") && !option(operand, "long-literal"))
        return "{ANY_HINDRANCE,0,{2*CODE_LITERAL,2*CODE_LITERAL},2*CODE_LITERAL,CLASS_LITERAL}";
    if (!same(operand->kind, "register"))
        return describe_unplain(!lists("literal,address", operand->kind) && !option(operand, "names"));
    if (!operand->count && !option(operand, "plus") && !counts_by(operand, "mask,texels"))
        return describe_unplain(true);
    int base = operand->base + (option(operand, "agprs") ? FILE_SIZE : 0), last;
    const char *valid = valid_classes(operand, base, &last);
    int first = 2 * base + (operand->count > 1), in_wave64 = first | counts_by(operand, "mask");
    return format("{CLASS_LITERAL|%s|%#x,%#x,{%d,%d},%d,%s&%s,%d}", unplain_classes(operand),
                  fold_marks(operand->marks), ((1U << operand->width) - 1) << (operand->shift + 1), first, in_wave64,
                  2 * last + 1, operand->classes, valid, (operand->at - operand->shift - 1) & 31);
}
