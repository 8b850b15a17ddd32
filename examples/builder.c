/* A compiler's back end: builds a loop from opcodes and operands, with no text and no allocation.
 *   cc builder.c $(pkg-config --cflags --libs gfxmc-core) -o builder
 *   ./builder gfx1100 | gfxmc dis -mcpu=gfx1100 --raw */
#include <gfxmc/core.h>
#include <stdio.h>
#include <stdlib.h>

#define V(number) ((gfxmc_operand){.kind = GFXMC_VGPR, .value = (number), .count = 1})
#define S(number) ((gfxmc_operand){.kind = GFXMC_SGPR, .value = (number), .count = 1})
#define MINUS_V(number) ((gfxmc_operand){.kind = GFXMC_VGPR, .value = (number), .count = 1, .flags = GFXMC_NEG})
#define CONSTANT(bits) ((gfxmc_operand){.kind = GFXMC_CONSTANT, .value = (bits), .count = 1})
#define IMMEDIATE(number) ((gfxmc_operand){.kind = GFXMC_IMMEDIATE, .value = (number)})
#define FLAG(word) ((gfxmc_operand){.kind = GFXMC_MODIFIER, .name = (word), .value = 1})

typedef struct Emitter {
    gfxmc_target target;
    uint8_t code[16 * GFXMC_MAX_SIZE];
    size_t size;
} Emitter;

/* A real back end would look each opcode up once. */
static void emit(Emitter *emitter, const char *mnemonic, size_t count, const gfxmc_operand *operands) {
    gfxmc_instruction instruction;
    gfxmc_error error;
    if (!gfxmc_build(&emitter->target, gfxmc_find_opcode(mnemonic), operands, count, &instruction, &error)) {
        fprintf(stderr, "%s: %s\n", mnemonic, error.message);
        exit(1);
    }
    emitter->size += gfxmc_encode(&instruction, emitter->code + emitter->size);
}

int main(int count, char **words) {
    Emitter emitter = {.size = 0};
    gfxmc_error error;
    if (!gfxmc_target_init(&emitter.target, count > 1 ? words[1] : "gfx942", &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    /* 1,000 times: v1 = clamp(v1 * 0.5 - v2). gfxmc chooses each encoding, and a literal where one is needed. */
    emit(&emitter, "s_mov_b32", 2, (gfxmc_operand[]){S(4), CONSTANT(1000)});
    int64_t loop = (int64_t)emitter.size;
    emit(&emitter, "v_fma_f32", 5, (gfxmc_operand[]){V(1), V(1), CONSTANT(0x3f000000), MINUS_V(2), FLAG("clamp")});
    emit(&emitter, "s_sub_u32", 3, (gfxmc_operand[]){S(4), S(4), CONSTANT(1)});
    emit(&emitter, "s_cmp_lg_u32", 2, (gfxmc_operand[]){S(4), CONSTANT(0)});
    /* A branch counts words from its own end. */
    emit(&emitter, "s_cbranch_scc1", 1, (gfxmc_operand[]){IMMEDIATE((loop - (int64_t)emitter.size) / 4 - 1)});
    emit(&emitter, "s_endpgm", 0, NULL);

    return fwrite(emitter.code, 1, emitter.size, stdout) != emitter.size;
}
