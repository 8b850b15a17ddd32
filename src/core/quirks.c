#include "core/quirks.h"

#include "core/emit.h"
#include "core/rules.h"

const Code *borrow_code(const View *view, Register reg) {
    const Code *own = code_in(view->codes, reg.code, reg.count > 1);
    bool is_free = !code_in(view->codes, reg.code, false)->class && !code_in(view->codes, reg.code, true)->class;
    for (unsigned generation = 0; is_free && generation < GENERATION_COUNT; generation++) {
        const Code *other = code_in(codes_of((Generation)generation), reg.code, reg.count > 1);
        if (other->class & (CLASS_NULL | CLASS_STATUS | CLASS_LDS_DIRECT))
            return other;
    }
    return own;
}

bool is_tolerated(const View *view, const Operand *operand, Register reg) {
    unsigned classes = operand->classes;
    if (reg.code >= CODE_VGPR) /* a tuple may run past v255 */
        return classes & class_of(view, reg) & CLASS_VGPR;
    if (classes & class_of(view, reg) & CLASS_SGPR) /* and one of SGPRs into flat_scratch */
        return aligned_code(reg, CLASS_SGPR) + reg.count <= CODE_VCC;
    if (classes & CLASS_VGPR && classes & CLASS_SGPR)
        classes |= CLASS_LDS_DIRECT;
    if (classes & CLASS_SGPR && reg.count > 2 && (generation_of(view->target) < GFX12 || operand->role != ROLE_SRSRC) &&
        operand->role != ROLE_SSAMP)
        classes |= CLASS_NULL;
    if (classes & CLASS_SGPR && !class_of(view, reg))
        classes |= CLASS_NULL;
    unsigned class = reg.count ? borrow_code(view, reg)->class & classes : 0;
    return class & (reg.count > 2 ? CLASS_NULL : CLASS_NULL | CLASS_STATUS | CLASS_LDS_DIRECT);
}

bool has_misaligned_pair(const gfxmc_target *target, const gfxmc_instruction *instruction) {
    if (!has_feature(target, FEATURE_VGPR_ALIGN2))
        return false;
    View view = view_as(target, instruction, &isa_forms[instruction->form]);
    for (unsigned i = 0; i < view.layout->positional_count; i++) {
        const Operand *operand = operand_at(&view, i);
        if (operand->kind == OPERAND_REGISTER && is_misaligned(target, operand, read_register(&view, operand)))
            return true;
    }
    return false;
}

/* Whether one bit puts this operand and another in the same file. */
static bool shares_file(const View *view, const Operand *operand) {
    unsigned sharers = 0;
    for (unsigned i = 0; i < view->layout->positional_count; i++)
        sharers += operand_at(view, i)->bits[MARK_ACC] == operand->bits[MARK_ACC];
    return sharers > 1;
}

char *remark_on_alignment(char *out, const View *view, const Operand *operand, Register reg) {
    bool is_either = operand->bits[MARK_ACC] && !shares_file(view, operand);
    if (reg.code >= CODE_AGPR && !is_either && effects_of(view->form)->table != TABLE_MAI)
        return out;
    out = EMIT(out, "/*Invalid register, operand has '");
    out = operand->classes & CLASS_SGPR ? EMIT(out, "VS_")
          : is_either                   ? EMIT(out, "AV_")
          : reg.code >= CODE_AGPR       ? EMIT(out, "AReg_")
                                        : EMIT(out, "VReg_");
    return EMIT(emit_unsigned(out, reg.count * 32ULL), "_Align2' register class*/");
}
