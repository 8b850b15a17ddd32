/* A debugger's view of a binary: what each instruction reads and writes, and where it may go.
 *   cc decoder.c $(pkg-config --cflags --libs gfxmc) -o decoder
 *   ./decoder <saxpy.hsaco */
#include <gfxmc/gfxmc.h>
#include <inttypes.h>
#include <stdio.h>

/* Registers appear by their hardware numbers, so vcc is s[106:107]; an implicit one has a name. */
static void show_registers(const char *label, unsigned access, const gfxmc_operand *operands, size_t count) {
    static const char files[] = {[GFXMC_SGPR] = 's', [GFXMC_VGPR] = 'v', [GFXMC_AGPR] = 'a'};
    for (const gfxmc_operand *operand = operands; operand < operands + count; operand++) {
        bool is_implicit = operand->flags & GFXMC_IMPLICIT;
        if (!(operand->flags & access) || (operand->kind > GFXMC_AGPR && !is_implicit))
            continue;
        fputs(label, stdout);
        label = "";
        int first = (int)operand->value;
        if (is_implicit)
            printf(" %s", operand->name);
        else if (operand->count == 1)
            printf(" %c%d", files[operand->kind], first);
        else
            printf(" %c[%d:%d]", files[operand->kind], first, first + operand->count - 1);
    }
}

static void show_instruction(const gfxmc_target *target, const gfxmc_instruction *instruction, uint64_t address) {
    char text[GFXMC_MAX_TEXT];
    gfxmc_print(target, instruction, NULL, text);
    printf("%6" PRIx64 "  %s", address, text);

    gfxmc_operand operands[GFXMC_MAX_OPERANDS];
    size_t count = gfxmc_operands(target, instruction, operands);
    show_registers("  ; reads", GFXMC_READ, operands, count);
    show_registers("  ; writes", GFXMC_WRITE, operands, count);

    uint64_t destination;
    if (gfxmc_branch_target(instruction, address, &destination))
        printf("  ; %s to %" PRIx64, gfxmc_control_flow(instruction) == GFXMC_FLOW_BRANCH ? "may go" : "goes",
               destination);
    putchar('\n');
}

static bool show_kernel(void *context, const gfxmc_kernel *kernel) {
    (void)context;
    printf("%s, for %s:\n", kernel->name, kernel->code.target.processor->name);
    for (gfxmc_code code = kernel->code; code.size;) {
        uint64_t address = code.address;
        gfxmc_instruction instruction;
        if (gfxmc_next_instruction(&code, &instruction) > 0)
            show_instruction(&code.target, &instruction, address);
        else
            printf("%6" PRIx64 "  not an instruction\n", address);
    }
    return true;
}

static bool show_code_object(void *reporter, const gfxmc_code_object *object) {
    return gfxmc_each_kernel(&object->file, show_kernel, NULL, reporter) == GFXMC_OK;
}

int main(void) {
    static char bytes[64 << 20]; /* a debugger would map the file */
    gfxmc_input binary = {"<stdin>", bytes, fread(bytes, 1, sizeof bytes, stdin)};
    gfxmc_text messages = {0};
    gfxmc_reporter reporter = gfxmc_text_reporter(&messages);
    gfxmc_status status = gfxmc_each_code_object(&binary, NULL, show_code_object, &reporter, &reporter);
    fputs(messages.data, stderr);
    gfxmc_text_free(&messages);
    return status != GFXMC_OK;
}
