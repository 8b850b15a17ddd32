/* Choosing the instructions for one access to a hardware register. */
#include "gfxmc/lower.h"
#include "hazard/hazard.h"

enum {
    MODE = 1,
    ID_MASK = 63,
    WIDTH_SHIFT = 11,
    VGPR_HIGH_SHIFT = 12,
    VGPR_HIGH_BITS = 0xff << VGPR_HIGH_SHIFT,
    MODE_BITS = 4, /* of the rounding modes, and of the denormal modes above them */
    MODE_MASK = (1 << MODE_BITS) - 1,
    LAGGING_REGISTERS = 1 << 2 | 1 << 4 | 1 << 17 | 1 << 18 /* STATUS, STATE_PRIV and the two EXCP_FLAG registers */
};

typedef struct Selection {
    const gfxmc_target *target;
    gfxmc_instruction *instructions;
    size_t count;
    gfxmc_error *error;
} Selection;

static bool select_built(Selection *selection, const char *mnemonic, const gfxmc_operand *operands, size_t count) {
    return gfxmc_build(selection->target, gfxmc_find_opcode(mnemonic), operands, count,
                       &selection->instructions[selection->count++], selection->error);
}

static bool select_immediate(Selection *selection, const char *mnemonic, unsigned value) {
    return select_built(selection, mnemonic, &(gfxmc_operand){.kind = GFXMC_IMMEDIATE, .value = value}, 1);
}

static bool select_access(Selection *selection, gfxmc_access access) {
    gfxmc_operand selector = {.kind = GFXMC_IMMEDIATE, .value = access.selector};
    gfxmc_operand sgpr = {.kind = GFXMC_SGPR, .value = access.operand, .count = 1};
    if (access.kind == GFXMC_GET_INTO_SGPR) {
        bool lags = has_feature(selection->target, FEATURE_UNSYNCHRONISED_STATUS) &&
                    (uint64_t)LAGGING_REGISTERS >> (access.selector & ID_MASK) & 1;
        return (!lags || select_immediate(selection, "s_wait_alu", 0)) &&
               select_built(selection, "s_getreg_b32", (gfxmc_operand[]){sgpr, selector}, 2);
    }
    if (access.kind == GFXMC_SET_TO_SGPR)
        return select_built(selection, "s_setreg_b32", (gfxmc_operand[]){selector, sgpr}, 2);
    bool is_both = access.selector == GFXMC_HWREG(MODE, 0, 2 * MODE_BITS);
    bool rounds = is_both || access.selector == GFXMC_HWREG(MODE, 0, MODE_BITS);
    bool flushes = is_both || access.selector == GFXMC_HWREG(MODE, MODE_BITS, MODE_BITS);
    if (has_feature(selection->target, FEATURE_MODE_INSTS) && (rounds || flushes))
        return (!rounds || select_immediate(selection, "s_round_mode", access.operand & MODE_MASK)) &&
               (!flushes ||
                select_immediate(selection, "s_denorm_mode", access.operand >> (is_both ? MODE_BITS : 0) & MODE_MASK));
    /* A constant for MODE also sets the VGPRs' high bits, whatever the selector. They must stay 0. */
    bool sets_high_bits = has_feature(selection->target, FEATURE_1024_ADDRESSABLE_VGPRS) &&
                          (access.selector & ID_MASK) == MODE && access.operand & VGPR_HIGH_BITS;
    bool needs_them = (access.selector >> WIDTH_SHIFT) + 1 > VGPR_HIGH_SHIFT;
    uint32_t value = sets_high_bits && !needs_them ? access.operand & ~(uint32_t)VGPR_HIGH_BITS : access.operand;
    gfxmc_operand constant = {.kind = GFXMC_CONSTANT, .value = value, .count = 1};
    return select_built(selection, "s_setreg_imm32_b32", (gfxmc_operand[]){selector, constant}, 2) &&
           (!sets_high_bits || !needs_them || select_immediate(selection, "s_set_vgpr_msb", 0));
}

size_t gfxmc_lower_access(const gfxmc_target *target, gfxmc_access access, const gfxmc_instruction *earlier,
                          size_t earlier_count, gfxmc_instruction out[GFXMC_MAX_LOWERED], gfxmc_error *error) {
    gfxmc_instruction chosen[GFXMC_MAX_LOWERED / 2];
    Selection selection = {target, chosen, 0, error}, result = {target, out, 0, error};
    if (!select_access(&selection, access))
        return 0;
    for (unsigned i = 0; i < selection.count; i++) {
        unsigned after_earlier = wait_states_needed(target, earlier, earlier_count, &chosen[i]);
        unsigned wait = wait_states_needed(target, out, result.count, &chosen[i]);
        wait = after_earlier > wait + result.count ? after_earlier - (unsigned)result.count : wait;
        if (wait && !select_immediate(&result, "s_nop", wait - 1))
            return 0;
        out[result.count++] = chosen[i];
    }
    return result.count;
}
