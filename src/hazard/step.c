#include "hazard/step.h"

#include "core/notation.h"
#include "core/view.h"

enum { HWREG_NUMBER = 63, WHOLE_REGISTER = 6, FIRST_NARROW_FORMAT = 2, ANY_VALU_COUNT = 15 };
enum { FILE_SKEW = 21 }; /* keeps s0, v0 and a0 on different bits of Step.read */

static void join(Step *step, InstructionGroup group, bool belongs) {
    step->groups.half[group / 64] |= (uint64_t)belongs << group % 64;
}

unsigned wait_count(const Step *step, unsigned counter) {
    unsigned mask = isa_profiles[step->profile].waits[counter];
    return in_group(step, (InstructionGroup)counter) ? 0 : mask ? gather_bits(step->immediate, mask) : NO_WAIT;
}

static void add_access(Step *step, Access *room, Access access) {
    if (access.first + access.count > REGISTER_COUNT)
        access.count = (uint8_t)(REGISTER_COUNT - access.first);
    room[step->access_count++] = access;
    unsigned shift =
        (access.first + ((access.first >= REGISTER_VGPR) + (access.first >= REGISTER_AGPR)) * FILE_SKEW) % 64;
    uint64_t run = (1ULL << access.count) - 1, bits = run << shift | run >> 1 >> (63 - shift);
    step->read |= access.flags & GFXMC_READ ? bits : 0;
    step->written |= access.flags & GFXMC_WRITE ? bits : 0;
    step->places_read |= access.flags & GFXMC_READ ? isa_places[access.first] : 0;
    step->places_written |= access.flags & GFXMC_WRITE ? isa_places[access.first] : 0;
}

static void note_modifier(Step *step, const gfxmc_operand *modifier, const View *view) {
    switch (modifier->role) {
    case KEYWORD_GDS:
        join(step, GROUP_GDS, true);
        break;
    case KEYWORD_LDS:
        join(step, GROUP_TO_LDS, true);
        break;
    case KEYWORD_QUAD_PERM:
    case KEYWORD_DPP8:
        join(step, GROUP_DPP, true);
        break;
    case KEYWORD_DST_SEL:
        join(step, GROUP_SHIFTED_RESULT, modifier->value != WHOLE_REGISTER);
        break;
    case KEYWORD_OP_SEL:
        /* The result's bit is the last of four in the first word, wherever the text shows it. */
        join(step, GROUP_SHIFTED_RESULT,
             !in_group(step, GROUP_PACKED) && !in_group(step, GROUP_MFMA) &&
                 (bit_at(view->instruction->words, 14) ||
                  (in_group(step, GROUP_BYTE_RESULT) && bit_at(view->instruction->words, 13))));
        break;
    default:
        break;
    }
}

static void add_operands(Step *step, const View *view, unsigned vgpr_msb, Access *room) {
    gfxmc_operand operands[GFXMC_MAX_OPERANDS];
    size_t count = gfxmc_operands(view->target, view->instruction, operands);
    unsigned m0 = target_property(view->target, PROPERTY_M0_CODE);
    for (const gfxmc_operand *operand = operands; operand < operands + count; operand++) {
        Access access = {(uint16_t)operand->value, operand->count, operand->role,
                         operand->flags & (GFXMC_READ | GFXMC_WRITE | HALVES)};
        if (operand->kind == GFXMC_VGPR) {
            bool after_factor = operand > operands && operand[-1].role == ROLE_K;
            access.first += REGISTER_VGPR;
            if (vgpr_msb)
                access.first += vgpr_bank(view, access.role, after_factor, vgpr_msb);
        } else if (operand->kind == GFXMC_AGPR) {
            access.first += REGISTER_AGPR;
        } else if (operand->kind == GFXMC_SGPR) {
            access.first = access.first == m0 ? REGISTER_M0 : access.first;
        } else if (operand->kind == GFXMC_SPECIAL && access.first >= REGISTER_ZERO_FLAG && isa_places[access.first]) {
            access.count = 1;
        } else {
            if (operand->kind == GFXMC_MODIFIER)
                note_modifier(step, operand, view);
            else if (operand->kind == GFXMC_IMMEDIATE)
                step->immediate = (uint16_t)operand->value;
            continue;
        }
        add_access(step, room, access);
    }
}

/* A load into half of a register leaves the other half alone, without reading it. */
static void describe_memory(Step *step, Access *room) {
    unsigned half = in_group(step, GROUP_HIGH_LOAD)  ? GFXMC_HIGH_HALF
                    : in_group(step, GROUP_LOW_LOAD) ? GFXMC_LOW_HALF
                                                     : 0;
    bool wide = false, slowed = in_group(step, GROUP_IMAGE);
    for (Access *access = room; access < room + step->access_count; access++) {
        if (access->flags & GFXMC_WRITE && half)
            access->flags = (uint8_t)(GFXMC_WRITE | half);
        wide |= access->role == ROLE_DATA && access->flags & GFXMC_READ && access->count > 2;
        slowed |= access->role == ROLE_SOFFSET;
    }
    join(step, GROUP_WIDE_STORE, wide && !slowed && in_group(step, GROUP_VMEM));
}

/* These two kinds have waits among their modifiers. */
static void describe_interpolation(Step *step, const View *view) {
    if (in_group(step, GROUP_PARAMETER_LOAD)) {
        const Operand *sources = find_modifier(view, KEYWORD_WAIT_VM_VSRC);
        unsigned count = modifier_value(view, KEYWORD_WAIT_VDST) | modifier_value(view, KEYWORD_WAIT_VA_VDST);
        join(step, GROUP_WAITS_FOR_VALU, count < ANY_VALU_COUNT);
        join(step, GROUP_VM_VSRC, sources && !read_field(sources, view->instruction->words));
    } else {
        step->immediate = (uint16_t)modifier_value(view, KEYWORD_WAIT_EXP);
    }
}

static void halve_passes(Step *step) {
    for (InstructionGroup passes = GROUP_PASSES_8; passes <= GROUP_PASSES_16; passes++) {
        join(step, passes - 1, in_group(step, passes));
        set_put(step->groups.half, passes, false);
    }
}

static bool has_narrow_matrices(const View *view) {
    return (modifier_value(view, KEYWORD_CBSZ) | modifier_value(view, KEYWORD_MATRIX_A_FMT)) >= FIRST_NARROW_FORMAT &&
           (modifier_value(view, KEYWORD_BLGP) | modifier_value(view, KEYWORD_MATRIX_B_FMT)) >= FIRST_NARROW_FORMAT;
}

Step describe_step(const gfxmc_target *target, const gfxmc_instruction *instruction, unsigned vgpr_msb,
                   Access room[GFXMC_MAX_OPERANDS]) {
    View view = view_as(target, instruction, &isa_forms[instruction->form]);
    uint16_t profile = effects_of(view.form)->profile;
    Step step = {.groups = isa_profiles[profile].groups,
                 .accesses = room,
                 .profile = profile,
                 .operation = isa_instructions[view.form->instruction].operation,
                 .wait_states = 1};
    add_operands(&step, &view, vgpr_msb & UINT8_MAX, room);
    join(&step, GROUP_RETURNS, step.places_written);
    join(&step, GROUP_SETS_EXEC, step.places_written & PLACE_EXEC && in_group(&step, GROUP_SALU));
    if (in_group(&step, GROUP_PARAMETER_LOAD) || (in_group(&step, GROUP_VALU) && in_group(&step, GROUP_WAIT)))
        describe_interpolation(&step, &view);
    if (in_group(&step, GROUP_VALU)) {
        join(&step, GROUP_SCALAR_RESULT, step.places_written & PLACE_SGPR);
        if (in_group(&step, GROUP_PACKED))
            join(&step, GROUP_HIGH_SOURCE, modifier_value(&view, KEYWORD_OP_SEL_HI) & 1);
        if (in_group(&step, GROUP_ANY_FORMAT) && has_narrow_matrices(&view))
            halve_passes(&step);
    } else if (in_group(&step, GROUP_WAIT)) {
        for (unsigned counter = 0; counter < COUNTER_COUNT; counter++)
            join(&step, (InstructionGroup)counter, wait_count(&step, counter) == 0);
        join(&step, GROUP_ALL_COUNTERS,
             in_group(&step, GROUP_LOAD) && in_group(&step, GROUP_EXP) && in_group(&step, GROUP_LGKM));
    } else if (in_group(&step, GROUP_NOP)) {
        step.wait_states += step.immediate & operand_at(&view, 0)->fallback;
    } else if (in_group(&step, GROUP_SETREG) || in_group(&step, GROUP_GETREG)) {
        add_access(&step, room,
                   (Access){REGISTER_HWREG + (step.immediate & HWREG_NUMBER), 1, ROLE_IMM,
                            in_group(&step, GROUP_SETREG) ? GFXMC_WRITE : GFXMC_READ});
    } else if (in_group(&step, GROUP_VMEM) || in_group(&step, GROUP_SMEM) || in_group(&step, GROUP_DS)) {
        describe_memory(&step, room);
    }
    return step;
}
