/* A JIT: writes a kernel for constants that are known only now, and assembles it in memory.
 *   cc jit.c $(pkg-config --cflags --libs gfxmc) -o jit
 *   ./jit gfx942 2.5 >fill.hsaco */
#include <gfxmc/gfxmc.h>
#include <stdio.h>

/* fill(float *out) stores the constant for each work-item of one work-group. */
static const char pattern[] = ".globl fill\n"
                              ".type fill, @function\n"
                              ".p2align 8\n"
                              "fill:\n"
                              "  s_load_dwordx2 s[0:1], s[0:1], 0\n"
                              "  v_lshlrev_b32 v0, 2, v0\n"
                              "  v_mov_b32 v1, %s\n"
                              "  s_waitcnt lgkmcnt(0)\n"
                              "  global_store_dword v0, v1, s[0:1]\n"
                              "  s_endpgm\n"
                              ".size fill, . - fill\n"
                              ".rodata\n"
                              ".p2align 6\n"
                              ".amdhsa_kernel fill\n"
                              "  .amdhsa_kernarg_size 8\n"
                              "  .amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                              "  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr\n"
                              "  .amdhsa_next_free_sgpr 3\n"
                              "  .amdhsa_accum_offset 4\n"
                              ".end_amdhsa_kernel\n"
                              ".amdgpu_metadata\n"
                              "amdhsa.version: [1, 2]\n"
                              "amdhsa.kernels:\n"
                              "  - {.name: fill, .symbol: fill.kd, .wavefront_size: 64,\n"
                              "     .args: [{.offset: 0, .size: 8, .value_kind: global_buffer}],\n"
                              "     .kernarg_segment_size: 8, .kernarg_segment_align: 8,\n"
                              "     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0,\n"
                              "     .sgpr_count: 9, .vgpr_count: 2, .max_flat_workgroup_size: 1024}\n"
                              ".end_amdgpu_metadata\n";

int main(int count, char **words) {
    char source[4096];
    if (count != 3 || snprintf(source, sizeof source, pattern, words[2]) >= (int)sizeof source) {
        fputs("usage: jit gfx90a|gfx942|gfx950 CONSTANT >FILE\n", stderr);
        return 1;
    }

    gfxmc_bytes code_object;
    gfxmc_text messages;
    gfxmc_status status = gfxmc_assemble_string(source, words[1], &code_object, &messages);
    fputs(messages.data, stderr);
    if (status == GFXMC_OK)
        fwrite(code_object.data, 1, code_object.size, stdout); /* or hipModuleLoadData */
    gfxmc_bytes_free(&code_object);
    gfxmc_text_free(&messages);
    return status != GFXMC_OK;
}
