/* From objects in memory to a code object, and back through its kernels to each instruction. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "expect.h"
#include "gfxmc/assemble.h"
#include "gfxmc/info.h"
#include "gfxmc/link.h"

enum { LOG_SIZE = 512 };

static gfxmc_bytes assemble_kernel(const char *name, const char *feature, const char *body) {
    char source[LOG_SIZE];
    snprintf(source, sizeof source,
             ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"\n.globl %s\n.p2align 8\n.type %s,@function\n%s: %s\n"
             ".size %s, .-%s\n.rodata\n.p2align 6\n.amdhsa_kernel %s\n.amdhsa_next_free_vgpr 16\n"
             ".amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel\n",
             name, name, name, body, name, name, name);
    gfxmc_assemble_options options = {.output = GFXMC_OBJECT, .features = (const char *[]){feature, NULL}};
    gfxmc_bytes object;
    EXPECT(gfxmc_assemble(&(gfxmc_input){name, source, strlen(source)}, &options, &object) == GFXMC_OK);
    return object;
}

static void log_text(char *log, const char *text) {
    snprintf(log + strlen(log), LOG_SIZE - strlen(log), "%s; ", text);
}

static bool log_kernel(void *log, const gfxmc_kernel *kernel) {
    log_text(log, kernel->name);
    EXPECT(kernel->descriptor_size == 64 && kernel->code.address % 256 == 0);
    gfxmc_code code = kernel->code;
    gfxmc_instruction instruction;
    for (int result; (result = gfxmc_next_instruction(&code, &instruction));) {
        char text[GFXMC_MAX_TEXT] = "?";
        if (result > 0)
            text[gfxmc_print(&code.target, &instruction, NULL, text)] = '\0';
        log_text(log, text);
    }
    EXPECT(code.address == kernel->code.address + kernel->code.size);
    return true;
}

static bool log_first_info(void *log, const gfxmc_kernel_info *info) {
    EXPECT(info->vgprs == 16 && info->wave_size == 32 && info->code_size == 8 && !info->has_metadata);
    log_text(log, info->demangled_name);
    return false;
}

static bool log_code_object(void *log, const gfxmc_code_object *object) {
    log_text(log, object->target_id);
    EXPECT(object->is_linked && object->is_whole_file);
    EXPECT(gfxmc_each_kernel(&object->file, log_kernel, log, NULL) == GFXMC_OK);
    EXPECT(gfxmc_each_kernel_info(&object->file, log_first_info, log, NULL) == GFXMC_STOPPED);
    return true;
}

int main(void) {
    gfxmc_bytes narrow = assemble_kernel("_Z1fi", NULL, "v_cmp_lt_f32 vcc_lo, v1, v2\ns_endpgm");
    gfxmc_bytes wide = assemble_kernel("g", "+wavefrontsize64", ".long -1\nv_cmp_lt_f32 vcc, v1, v2"), linked = {0};
    gfxmc_input objects[3] = {{NULL, narrow.data, narrow.size}, {NULL, wide.data, wide.size}};
    objects[2] = objects[0];
    EXPECT(gfxmc_link(objects, 3, NULL, NULL, &linked) == GFXMC_FAILED && !linked.data);
    EXPECT(gfxmc_link(objects, 2, NULL, NULL, &linked) == GFXMC_OK);

    char log[LOG_SIZE] = "";
    gfxmc_input binary = {NULL, linked.data, linked.size};
    EXPECT(gfxmc_each_code_object(&binary, NULL, log_code_object, log, NULL) == GFXMC_OK);
    EXPECT(strcmp(log, "gfx1030; _Z1fi; v_cmp_lt_f32_e32 vcc_lo, v1, v2; s_endpgm; "
                       "g; ?; v_cmp_lt_f32_e32 vcc, v1, v2; f(int); ") == 0);
    binary.size /= 2;
    EXPECT(gfxmc_each_code_object(&binary, NULL, log_code_object, log, NULL) == GFXMC_FAILED);
    gfxmc_bytes_free(&narrow);
    gfxmc_bytes_free(&wide);
    gfxmc_bytes_free(&linked);
    return 0;
}
