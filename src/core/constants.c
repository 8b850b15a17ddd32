#include "core/constants.h"

typedef struct FloatFormat {
    uint8_t exponent_bits, fraction_bits;
    uint64_t half, inverse_tau; /* 0.5 and 1/(2 pi) */
} FloatFormat;

static const FloatFormat half_format = {5, 10, 0x3800, 0x3118};
static const FloatFormat brain_format = {8, 7, 0x3f00, 0x3e22};
static const FloatFormat single_format = {8, 23, 0x3f000000, 0x3e22f983};
static const FloatFormat double_format = {11, 52, 0x3fe0000000000000, 0x3fc45f306dc9c882};

/* An integer operand takes reals too: in its own width, except that a 16-bit one takes them as f32. */
static const FloatFormat *format_of(Constants type) {
    switch (type) {
    case CONSTANTS_F16:
    case CONSTANTS_PKF16:
    case CONSTANTS_SPLAT:
        return &half_format;
    case CONSTANTS_BF16:
    case CONSTANTS_PKBF16:
        return &brain_format;
    default:
        return is_64_bit(type) ? &double_format : &single_format;
    }
}

/* Only text takes the scalar unit's f16 operands for integers. */
static Constants hardware_type(Constants type) {
    return type == CONSTANTS_INT32_F16 || type == CONSTANTS_INT16_F16 ? CONSTANTS_F16 : type;
}

static uint64_t sign_bit(const FloatFormat *format) {
    return 1ULL << (format->exponent_bits + format->fraction_bits);
}

unsigned inline_code(const gfxmc_target *target, Constants type, uint64_t bits) {
    int64_t integer = is_64_bit(type)                                   ? (int64_t)bits
                      : type == CONSTANTS_F16 || type == CONSTANTS_BF16 ? (int16_t)bits
                                                                        : (int32_t)bits;
    if (integer >= -16 && integer <= 64)
        return (unsigned)(integer >= 0 ? CODE_ZERO + integer : CODE_MINUS_ONE - 1 - integer);
    if (type == CONSTANTS_SPLAT) {
        if (bits >> 16 != (bits & 0xffff))
            return 0;
        bits &= 0xffff;
    }
    const FloatFormat *format = format_of(type);
    if (bits == format->inverse_tau)
        return code_in(codes_of(generation_of(target)), CODE_INVERSE_TAU, false)->class ? CODE_INVERSE_TAU : 0;
    uint64_t above_half = (bits & ~sign_bit(format)) - format->half;
    if (above_half & ~(3ULL << format->fraction_bits))
        return 0;
    return CODE_HALF + 2 * (unsigned)(above_half >> format->fraction_bits) + (bits >= sign_bit(format));
}

uint64_t inline_value(Constants type, unsigned code) {
    const FloatFormat *format = format_of(hardware_type(type));
    if (code < CODE_HALF)
        return code < CODE_MINUS_ONE ? code - CODE_ZERO : (uint64_t)CODE_MINUS_ONE - 1 - code;
    uint64_t bits = code == CODE_INVERSE_TAU
                        ? format->inverse_tau
                        : (format->half + ((uint64_t)(code - CODE_HALF) / 2 << format->fraction_bits)) |
                              (code % 2 ? sign_bit(format) : 0);
    return type == CONSTANTS_SPLAT ? bits * 0x10001 : bits;
}

uint64_t literal_value(const View *view, const Operand *operand) {
    uint64_t literal = read_literal(view);
    return operand->constants == CONSTANTS_F64 && literal_size(view) == 4 ? literal << 32 : literal;
}

/* Rounds a double to the nearest value of a narrower format. False if it overflows, or is tiny and loses bits. */
static bool narrow(uint64_t bits, const FloatFormat *format, uint64_t *out) {
    uint64_t magnitude = bits & ~sign_bit(&double_format), sign = bits >> 63 ? sign_bit(format) : 0;
    uint64_t infinity = sign_bit(format) - (1ULL << format->fraction_bits);
    int exponent = (int)(magnitude >> 52) - 1023 + (1 << (format->exponent_bits - 1)) - 1;
    int dropped = 52 - format->fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    *out = sign;
    if (!magnitude || dropped > 54)
        return !magnitude;
    uint64_t significand = (magnitude & ((1ULL << 52) - 1)) | 1ULL << 52;
    uint64_t kept = significand >> dropped, rest = significand & ((1ULL << dropped) - 1), tie = 1ULL << (dropped - 1);
    kept += rest > tie || (rest == tie && kept % 2);
    kept += exponent < 1 ? 0 : (uint64_t)(exponent - 1) << format->fraction_bits;
    *out |= kept;
    return kept < infinity && (!rest || kept >> format->fraction_bits);
}

static bool fits(uint64_t bits, unsigned width) {
    return bits >> width == 0 || (int64_t)bits >> (width - 1) == -1;
}

static uint64_t apply_marks(uint64_t bits, unsigned marks, uint64_t sign) {
    return (marks & GFXMC_ABS ? bits & ~sign : bits) ^ (marks & GFXMC_NEG ? sign : 0);
}

static Constant refuse(ConstantStatus status) {
    return (Constant){.status = status};
}

static Constant encode_narrow(const gfxmc_target *target, const Operand *operand, Written written) {
    /* People write 1/(2 pi) with these digits; rounding them to bf16 would miss the inline constant by one. */
    const uint64_t short_inverse_tau = 0x3fc45f306725feed;
    Constants type = operand->constants;
    if (type == CONSTANTS_INT32_F16 || type == CONSTANTS_INT16_F16)
        type = written.is_real ? CONSTANTS_F16 : type == CONSTANTS_INT32_F16 ? CONSTANTS_INT32 : CONSTANTS_INT16;
    const FloatFormat *format = format_of(type);
    uint64_t bits = written.bits;
    if (written.is_real) {
        uint64_t real = apply_marks(bits, written.marks, sign_bit(&double_format));
        if ((type == CONSTANTS_INT16 && !narrow(real, &half_format, &bits)) || !narrow(real, format, &bits))
            return refuse(CONSTANT_OUT_OF_RANGE);
        if (format == &brain_format && real == short_inverse_tau)
            bits = format->inverse_tau;
    } else if (!fits(bits, is_16_bit(type) ? 16 : 32)) {
        return refuse(CONSTANT_OUT_OF_RANGE);
    } else {
        bits = apply_marks(bits, written.marks, is_16_bit(type) ? 0x8000 : 0x80000000);
        bool is_half_float = is_16_bit(type) && type != CONSTANTS_INT16 && operand->kind == OPERAND_REGISTER;
        bits &= is_half_float ? UINT16_MAX : UINT32_MAX;
    }
    unsigned code = written.spelling || operand->kind == OPERAND_LITERAL || operand->flags & OPTION_NO_INLINE
                        ? 0
                        : inline_code(target, type, bits);
    return (Constant){CONSTANT_OK, code ? code : CODE_LITERAL, bits};
}

/* A 32-bit literal is the high word of a double, so an integer of 32 bits is read as that word. */
static Constant encode_double(uint64_t bits, Written written, bool roomy, bool always_long) {
    if (!written.is_real && fits(bits, 32) && written.spelling != SPELT_LIT64)
        bits <<= 32;
    if (always_long || written.spelling == SPELT_LIT64 || (roomy && !written.spelling && (uint32_t)bits))
        return (Constant){CONSTANT_OK, CODE_LITERAL64, bits};
    if ((uint32_t)bits && !written.is_real)
        return refuse(CONSTANT_OUT_OF_RANGE);
    return (Constant){(uint32_t)bits ? CONSTANT_TRUNCATED : CONSTANT_OK, CODE_LITERAL, bits >> 32};
}

static Constant encode_long_integer(uint64_t bits, Written written, bool roomy) {
    if (written.is_real)
        return refuse(CONSTANT_NOT_INTEGER);
    if (written.spelling == SPELT_LIT64 || (roomy && !written.spelling && bits > INT32_MAX))
        return (Constant){CONSTANT_OK, CODE_LITERAL64, bits};
    return fits(bits, 32) ? (Constant){CONSTANT_OK, CODE_LITERAL, (uint32_t)bits} : refuse(CONSTANT_OUT_OF_RANGE);
}

Constant encode_constant(const gfxmc_target *target, const Operand *operand, Written written, bool roomy) {
    Constants type = operand->constants;
    if (UNLIKELY(written.is_bits)) {
        written.is_real = type == CONSTANTS_F64;
        bool reads_integers = type == CONSTANTS_INT16 || type == CONSTANTS_INT16_F16 || type == CONSTANTS_INT32_F16;
        bool may_be_inline = reads_integers && !written.spelling && operand->kind == OPERAND_REGISTER;
        unsigned code = may_be_inline && !written.marks ? inline_code(target, hardware_type(type), written.bits) : 0;
        if (code)
            return (Constant){CONSTANT_OK, code, 0};
    }
    if (!is_64_bit(type))
        return encode_narrow(target, operand, written);
    if (written.marks && !written.is_real)
        return refuse(CONSTANT_OUT_OF_RANGE);
    uint64_t bits = apply_marks(written.bits, written.marks, sign_bit(&double_format));
    bool is_literal = operand->kind == OPERAND_LITERAL, has_long = has_feature(target, FEATURE_64_BIT_LITERALS);
    unsigned code = written.spelling || is_literal ? 0 : inline_code(target, type, bits);
    if (!code && !written.spelling && !is_literal && type == CONSTANTS_F64 && !written.is_real && fits(bits, 32))
        code = inline_code(target, type, bits << 32);
    if (code)
        return (Constant){CONSTANT_OK, code, 0};
    bool is_high_word = type == CONSTANTS_F64 && has_long && !(uint32_t)bits;
    if (!(roomy && has_long) && !written.is_real && !fits(bits, 32) && !is_high_word)
        return refuse(CONSTANT_OUT_OF_RANGE);
    if (written.spelling == SPELT_LIT64 && !has_long)
        written.spelling = SPELT_LIT;
    Constant constant = type == CONSTANTS_F64
                            ? encode_double(bits, written, roomy && has_long, operand->flags & OPTION_LONG_LITERAL)
                            : encode_long_integer(bits, written, roomy && has_long);
    /* Where there are 64-bit literals, lit() gives one. LLVM widens with zeros, which would change a real's value. */
    if (has_long && written.spelling && constant.code == CODE_LITERAL)
        return (Constant){CONSTANT_OK, CODE_LITERAL64, written.is_real ? bits : constant.literal};
    return constant;
}
