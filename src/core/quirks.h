/* The mode llvm-quirks: LLVM's disassembler names some things that no instruction may use, and its listings are
 * matched. Each is a true statement about the bits, and none assembles. The modifiers of this sort are forms in isa/.
 */
#ifndef GFXMC_CORE_QUIRKS_H
#define GFXMC_CORE_QUIRKS_H

#include "core/view.h"

/* LLVM shows the number of a cascading hint whose scope is below the device. */
enum { CASCADE_HINT = 4, DEVICE_SCOPE = 2 };

static inline bool has_quirks(const gfxmc_target *target) {
    return has_feature(target, FEATURE_LLVM_QUIRKS);
}

/* What the code means here, or else the special register that it is on other processors. */
const Code *borrow_code(const View *view, Register reg);

/* Whether LLVM takes a register that the operand cannot be. */
bool is_tolerated(const View *view, const Operand *operand, Register reg);

bool has_misaligned_pair(const gfxmc_target *target, const gfxmc_instruction *instruction);

/* LLVM's comment on a tuple that starts at an odd register. */
char *remark_on_alignment(char *out, const View *view, const Operand *operand, Register reg);

#endif
