#include "core/rules.h"

#include "core/constants.h"
#include "core/image.h"

static const Breach no_breach = {PROBLEM_NONE, 0, NULL, NULL};

static Breach breach_if(bool broken, const Operand *operand, const char *detail) {
    return broken ? (Breach){PROBLEM_PLAIN, 0, operand, detail} : no_breach;
}

static Register register_for(const View *view, OperandRole role) {
    const Operand *operand = find_operand(view, role);
    return operand && operand->kind == OPERAND_REGISTER ? read_register(view, operand) : (Register){0};
}

static bool is_vector(Register reg) {
    return reg.code >= CODE_VGPR;
}

static bool overlap(Register a, Register b) {
    return is_vector(a) && is_vector(b) && a.code < b.code + b.count && b.code < a.code + a.count;
}

unsigned constant_bus_limit(const gfxmc_target *target, const Form *form) {
    return has_trait(form, TRAIT_ONE_BUS) ? 1 : target_property(target, PROPERTY_CONSTANT_BUS_LIMIT);
}

/* The different scalar values that an instruction reads. */
typedef struct Bus {
    unsigned values[GFXMC_MAX_OPERANDS], count;
} Bus;

static void put_on_bus(Bus *bus, unsigned code, unsigned width) {
    unsigned value = code | width << 8, i = 0;
    while (i < bus->count && bus->values[i] != value)
        i++;
    bus->values[i] = value;
    bus->count += i == bus->count;
}

static void put_operand_on_bus(Bus *bus, const View *view, const Operand *operand) {
    if (operand->kind == OPERAND_LITERAL) {
        put_on_bus(bus, CODE_LITERAL, operand->constants == CONSTANTS_F64);
    } else if (operand->kind == OPERAND_REGISTER && operand->flags & OPTION_READ) {
        Register reg = read_register(view, operand);
        unsigned class = class_of(view, reg);
        bool is_lane_number = class == CLASS_M0 && operand->role == ROLE_SRC1 && has_trait(view->form, TRAIT_LANE);
        if (class == CLASS_LITERAL)
            put_on_bus(bus, CODE_LITERAL, reg.count > 1);
        else if (class & (SCALAR_REGISTERS | CLASS_STATUS) && !is_lane_number)
            put_on_bus(bus, reg.code, class & CLASS_STATUS ? 0 : !operand->mask ? 2 : reg.count);
    }
}

static Breach check_constant_bus(const View *halves, unsigned half_count) {
    const gfxmc_target *target = halves->target;
    unsigned limit = constant_bus_limit(target, halves->form), implicit = effects_of(halves->form)->reads;
    Bus bus;
    bus.count = 0;
    if (implicit & IMPLICIT_VCC)
        put_on_bus(&bus, CODE_VCC, 2);
    if (implicit & IMPLICIT_M0)
        put_on_bus(&bus, target_property(target, PROPERTY_M0_CODE), 1);
    for (unsigned half = 0; half < half_count; half++) {
        for (unsigned i = 0; i < halves[half].layout->positional_count; i++) {
            put_operand_on_bus(&bus, &halves[half], operand_at(&halves[half], i));
            if (bus.count > limit)
                return (Breach){PROBLEM_CONSTANT_BUS, (uint8_t)half, operand_at(&halves[half], i), NULL};
        }
    }
    return no_breach;
}

static Breach check_dpp_source(const View *view) {
    return breach_if(!is_vector(register_for(view, ROLE_SRC1)) && !has_feature(view->target, FEATURE_DPP_SRC1_SGPR),
                     find_operand(view, ROLE_SRC1), "with DPP, the second source must be a VGPR before gfx1150");
}

static Breach check_whole_accumulator(const View *view) {
    const Operand *select = find_modifier(view, KEYWORD_DST_SEL);
    return breach_if(read_field(select, view->instruction->words) != select->fallback, select,
                     "an instruction that accumulates needs dst_sel:DWORD");
}

/* The hardware gives a short form its inline reals as f32, of which a bf16 operand reads the empty low half. */
static Breach check_bf16_constant(const View *view) {
    unsigned code = register_for(view, ROLE_SRC0).code;
    return breach_if(code >= CODE_HALF && code <= CODE_INVERSE_TAU, find_operand(view, ROLE_SRC0),
                     "the short form reads an inline real for a bf16 source as 0; "
                     "use the VOP3 form (_e64) with op_sel:[1,0], or a literal: lit(...)");
}

/* A scalar is one register wide here, so there is no second one for op_sel and op_sel_hi to choose. */
static Breach check_packed_scalars(const View *view) {
    unsigned chosen = modifier_value(view, KEYWORD_OP_SEL) | modifier_value(view, KEYWORD_OP_SEL_HI);
    for (unsigned i = 1; i < view->layout->positional_count; i++)
        if (chosen >> (i - 1) & 1 &&
            class_of(view, read_register(view, operand_at(view, i))) & (SCALAR_REGISTERS | CLASS_STATUS))
            return breach_if(true, operand_at(view, i),
                             "a scalar source of a packed f32 instruction needs 0 in both op_sel and op_sel_hi");
    return no_breach;
}

static Breach check_accumulator_overlap(const View *view) {
    Register result = register_for(view, ROLE_DST), addend = register_for(view, ROLE_SRC2);
    return breach_if(result.count > 4 && result.code != addend.code && overlap(result, addend),
                     find_operand(view, ROLE_SRC2),
                     "the addend must be the same registers as the destination, or none of them");
}

/* The operand that a half reads through a port. An accumulator and the addend of fmamk take the third. */
static const Operand *operand_at_port(const View *view, unsigned port) {
    bool multiplies_by_literal = view->layout->positional_count > 2 && operand_at(view, 2)->kind == OPERAND_LITERAL;
    if (port == 0)
        return find_operand(view, ROLE_SRC0);
    if (multiplies_by_literal)
        return port == 2 ? find_operand(view, ROLE_SRC1) : NULL;
    return find_operand(view, port == 1 ? ROLE_SRC1 : has_trait(view->form, TRAIT_TIED) ? ROLE_DST : ROLE_SRC2);
}

static Breach check_banks(const View *halves) {
    static const char details[3][112] = {
        "the first sources of the two halves are in the same VGPR bank: their numbers must differ modulo 4",
        "the second sources of the two halves are in the same VGPR bank: their numbers must differ modulo 4",
        "the third sources of the two halves are in the same VGPR bank: one should be even and the other odd"};
    const View *x = &halves[0], *y = &halves[1];
    bool is_long = x->layout->size > 8, shares_reads = generation_of(x->target) >= GFX12;
    if (overlap(register_for(x, ROLE_DST), register_for(y, ROLE_DST)))
        return (Breach){PROBLEM_PLAIN, 1, operand_at(y, 0), "the two halves write the same register"};
    if (shares_reads && has_trait(x->form, TRAIT_MOVES) && has_trait(y->form, TRAIT_MOVES))
        return no_breach;
    for (unsigned port = 0; port < 3; port++) {
        const Operand *first = operand_at_port(x, port), *second = operand_at_port(y, port);
        if (!first || !second)
            continue;
        Register a = read_register(x, first), b = read_register(y, second);
        unsigned banks = port < 2 || is_long ? 4 : 2;
        if (!is_vector(a) || !is_vector(b) || (shares_reads && a.code == b.code && a.count == b.count))
            continue;
        if ((b.code + banks - a.code % banks) % banks < a.count)
            return (Breach){PROBLEM_PLAIN, 1, second, details[port]};
    }
    return no_breach;
}

static Breach check_image(const View *view) {
    const Form *form = view->form;
    const Operand *dmask = find_modifier(view, KEYWORD_DMASK);
    if (!dmask)
        return no_breach;
    unsigned mask = read_field(dmask, view->instruction->words);
    if (has_trait(form, TRAIT_SWAP_PAIR))
        return breach_if(mask != 3 && mask != 15, dmask, "compare-and-swap needs dmask:0x3, or dmask:0xf for 64 bits");
    if (has_trait(form, TRAIT_ATOMIC))
        return breach_if(mask != 1 && mask != 3, dmask, "an atomic needs dmask:0x1, or dmask:0x3 for 64 bits");
    if (has_trait(form, TRAIT_MSAA) && !is_multisample(modifier_value(view, KEYWORD_DIM)))
        return breach_if(true, find_modifier(view, KEYWORD_DIM),
                         "this needs dim:SQ_RSRC_IMG_2D_MSAA or dim:SQ_RSRC_IMG_2D_MSAA_ARRAY");
    if (has_too_many_coordinates(view))
        return breach_if(true, find_modifier(view, KEYWORD_DIM),
                         "this instruction cannot take an array of multisample images");
    if (has_trait(form, TRAIT_SAMPLER) && has_trait(form, TRAIT_GATHER) &&
        read_register(view, operand_at(view, 0)).count == 3)
        return breach_if(true, find_modifier(view, KEYWORD_TFE), "a gather cannot have both d16 and tfe");
    return breach_if(has_trait(form, TRAIT_GATHER) && __builtin_popcount(mask) != 1, dmask,
                     "a gather reads one component: dmask must be 0x1, 0x2, 0x4 or 0x8");
}

static Breach check_rule(unsigned rule, const View *halves, unsigned half_count) {
    switch (rule) {
    case RULE_CONSTANT_BUS:
        return check_constant_bus(halves, half_count);
    case RULE_DPP_SOURCE:
        return check_dpp_source(halves);
    case RULE_WHOLE_ACCUMULATOR:
        return check_whole_accumulator(halves);
    case RULE_BF16_CONSTANT:
        return check_bf16_constant(halves);
    case RULE_PACKED_SCALARS:
        return check_packed_scalars(halves);
    case RULE_ACCUMULATOR_OVERLAP:
        return check_accumulator_overlap(halves);
    case RULE_BANKS:
        return half_count == 2 ? check_banks(halves) : no_breach;
    default:
        return check_image(halves);
    }
}

Breach check_rules(const View *halves, unsigned half_count, unsigned rules) {
    for (; rules; rules &= rules - 1) {
        Breach breach = check_rule(rules & -rules, halves, half_count);
        if (breach.kind)
            return breach;
    }
    return no_breach;
}
