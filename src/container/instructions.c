/* Stepping through a kernel's code. */
#include "gfxmc/binary.h"

int gfxmc_next_instruction(gfxmc_code *code, gfxmc_instruction *out) {
    if (!code->size)
        return 0;
    int result = gfxmc_decode_lenient(&code->target, code->bytes, code->size, out);
    size_t step = result > 0 ? (size_t)result : code->size < 4 ? code->size : 4;
    code->bytes += step;
    code->size -= step;
    code->address += step;
    return result;
}
