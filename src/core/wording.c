#include "core/wording.h"

#include <inttypes.h>

#include "core/names.h"
#include "core/rules.h"

ProcessorSet processors_meeting(unsigned generations, unsigned condition) {
    Condition wanted = isa_conditions[condition];
    bool needs_wave32 = set_has(wanted.needed, FEATURE_WAVEFRONTSIZE32);
    for (unsigned feature = 0; feature < FEATURE_COUNT && condition; feature++)
        if (isa_features[feature].is_mode)
            set_put(wanted.needed, feature, needs_wave32 && feature == FEATURE_WAVEFRONTSIZE32);
    ProcessorSet set = 0;
    for (unsigned i = 0; i < PROCESSOR_COUNT; i++)
        if (generations >> isa_processors[i].generation & 1 && features_meet(isa_processors[i].features, &wanted))
            set |= 1ULL << i;
    return set;
}

ProcessorSet processors_with(const Mnemonic *mnemonic) {
    ProcessorSet set = 0;
    for (unsigned generation = 0; generation < GENERATION_COUNT; generation++) {
        unsigned last = MAX_CONDITIONS;
        for (const uint16_t *form = candidates_of(mnemonic, generation); *form; last = isa_forms[*form++].condition)
            if (isa_forms[*form].condition != last)
                set |= processors_meeting(1U << generation, isa_forms[*form].condition);
    }
    return set;
}

const Form *first_available(const gfxmc_target *target, const Mnemonic *mnemonic) {
    for (const uint16_t *form = candidates_of(mnemonic, generation_of(target)); *form; form++)
        if (meets_condition(target, isa_forms[*form].condition))
            return &isa_forms[*form];
    return NULL;
}

typedef struct Stretch {
    const char *first, *last;
    unsigned length;
} Stretch;

/* A few are all named. Of many, neighbours in isa_processors make a stretch. Generic targets go without saying. */
void say_processors(Message *message, ProcessorSet set) {
    enum { FEW = 8 };
    Stretch stretches[PROCESSOR_COUNT];
    unsigned count = 0;
    bool continues = false, is_many = __builtin_popcountll(set) > FEW;
    for (unsigned i = 0; i < PROCESSOR_COUNT; i++) {
        const gfxmc_processor *processor = &isa_processors[i].identity;
        if (processor->generic_version)
            continue;
        if (set >> i & 1 && !continues)
            stretches[count++] = (Stretch){processor->name, NULL, 0};
        if (set >> i & 1) {
            stretches[count - 1].last = processor->name;
            stretches[count - 1].length++;
        }
        continues = is_many && set >> i & 1;
    }
    for (unsigned i = 0; i < count; i++) {
        say(message, "%s%s", list_separator(i, count, " and "), stretches[i].first);
        if (stretches[i].length > 1)
            say(message, "%s%s", stretches[i].length > 2 ? " to " : ", ", stretches[i].last);
    }
}

static void say_register_file(Message *message, const char *file, unsigned count, bool is_half) {
    if (is_half)
        say(message, "half of a VGPR (v0.l, v0.h)");
    else if (count > 1)
        say(message, "%u %ss", count, file);
    else
        say(message, count ? "%s %s" : "%.0s%ss", *file == 'V' ? "a" : "an", file);
}

static void say_class(Message *message, const gfxmc_target *target, const Operand *operand, unsigned class) {
    unsigned count = operand->count_rule == COUNT_MASK ? target->wave_size / 32U
                     : operand->count_rule             ? 0
                                                       : operand->count;
    switch (class) {
    case CLASS_VGPR:
    case CLASS_AGPR:
    case CLASS_SGPR:
        say_register_file(message,
                          class == CLASS_VGPR   ? "VGPR"
                          : class == CLASS_AGPR ? "AGPR"
                                                : "SGPR",
                          count, class == CLASS_VGPR && operand->flags & OPTION_HALVES);
        break;
    case CLASS_VCC:
        say(message, count == 1 ? "vcc_lo" : "vcc");
        break;
    default:
        say(message, class == CLASS_M0       ? "m0"
                     : class == CLASS_NULL   ? "null"
                     : class == CLASS_OFF    ? "off"
                     : class == CLASS_INLINE ? "an inline constant"
                                             : "any constant");
    }
}

static void say_classes(Message *message, const gfxmc_target *target, const Operand *operand) {
    static const uint16_t order[] = {CLASS_VGPR, CLASS_AGPR,   CLASS_SGPR,    CLASS_VCC, CLASS_M0,
                                     CLASS_NULL, CLASS_INLINE, CLASS_LITERAL, CLASS_OFF};
    unsigned classes = operand->classes, shown[sizeof order / sizeof *order], count = 0;
    if (classes & CLASS_SGPR)
        classes &= ~(unsigned)(CLASS_VCC | CLASS_M0 | CLASS_NULL);
    if (classes & CLASS_LITERAL)
        classes &= ~(unsigned)CLASS_INLINE;
    for (size_t i = 0; i < sizeof order / sizeof *order; i++)
        if (classes & order[i])
            shown[count++] = order[i];
    for (unsigned i = 0; i < count; i++) {
        say(message, "%s", list_separator(i, count, " or "));
        say_class(message, target, operand, shown[i]);
    }
}

void say_expectation(Message *message, const gfxmc_target *target, const Operand *operand) {
    static const char notations[OPERAND_KIND_COUNT][40] = {[OPERAND_LITERAL] = "a constant",
                                                           [OPERAND_NUMBER] = "an integer",
                                                           [OPERAND_BRANCH] = "a label or an offset in words",
                                                           [OPERAND_ATTRIBUTE] = "an attribute such as attr0.x",
                                                           [OPERAND_WAITCNT] = "counters such as vmcnt(0)",
                                                           [OPERAND_DEPCTR] = "counters such as depctr_va_vdst(0)",
                                                           [OPERAND_DELAY] = "fields such as instid0(VALU_DEP_1)",
                                                           [OPERAND_HWREG] = "hwreg(register, offset, size)",
                                                           [OPERAND_MESSAGE] = "sendmsg(message)",
                                                           [OPERAND_GPR_INDEX] = "gpr_idx(modes)",
                                                           [OPERAND_VERSION] = "a version such as UC_VERSION_GFX12"};
    if (operand->classes)
        say_classes(message, target, operand);
    else if (operand->names)
        say_names(message, target, operand->names, 12);
    else if (operand->kind == OPERAND_ADDRESS && operand->count > 1)
        say(message, "VGPRs, in a list of up to %u", operand->count);
    else
        say(message, "%s", operand->kind == OPERAND_ADDRESS ? "a tuple of VGPRs" : notations[operand->kind]);
}

const char *count_reason(const Operand *operand) {
    static const char reasons[][48] = {[COUNT_PLUS] = ", as offen, idxen and tfe decide",
                                       [COUNT_D16] = ", for 16-bit data on this processor",
                                       [COUNT_TEXELS] = ", as dmask, d16 and tfe decide",
                                       [COUNT_FIRST_MATRIX] = " in this matrix format",
                                       [COUNT_SECOND_MATRIX] = " in this matrix format"};
    return reasons[operand->count_rule];
}

void say_modifier(Message *message, const gfxmc_target *target, const Operand *modifier) {
    ArgumentKind argument = isa_keywords[modifier->keyword].argument;
    if (!modifier->names || !is_table_of_choices(modifier->names))
        say(message, "%s%s", operand_name(modifier), argument == ARGUMENT_FLAG ? "" : ":");
    if (modifier->names) {
        say_names(message, target, modifier->names, 20);
    } else if (argument == ARGUMENT_BITS) {
        say(message, "[%.*s]", 2 * modifier->count - 1, "0,0,0,0,0,0,0,0");
    } else if (argument == ARGUMENT_OCTET) {
        say(message, "[0,1,2,3,4,5,6,7]");
    } else if (argument != ARGUMENT_FLAG) {
        Range range = number_range(modifier, false);
        say(message, "%" PRId64 "..%" PRId64 "%s", range.least, range.most,
            modifier->kind == OPERAND_SWIZZLE ? " or swizzle(...)"
            : argument == ARGUMENT_FORMAT     ? " or [names]"
                                              : "");
    }
}

void say_names(Message *message, const gfxmc_target *target, NameTable table, unsigned most) {
    unsigned count = 0, index = 0;
    EACH_NAME (name, table)
        count += name_holds(target, name);
    EACH_NAME (name, table) {
        if (!name_holds(target, name) || index >= most)
            continue;
        say(message, "%s%s", list_separator(index++, count, " or "), isa_text + name->text);
        if (name->count && isa_keywords[name->keyword].argument == ARGUMENT_QUAD)
            say(message, ":[...]");
        else if (name->count && (!name->keyword || isa_keywords[name->keyword].argument != ARGUMENT_FLAG))
            say(message, name->count > 1 ? "%s%u..%u" : "%s%u", name->keyword ? ":" : "", name->first,
                name->first + name->count - 1U);
    }
    if (count > most)
        say(message, " and others");
}
