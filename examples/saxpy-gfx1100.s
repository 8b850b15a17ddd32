; y[i] = a * x[i] + y[i] for i < n <= 2^30, in workgroups of 256, on RDNA 3 (Radeon RX 7900), in waves of 32.
; Arguments: const float *x, float *y, float a, uint32_t n.
        .amdgcn_target "amdgcn-amd-amdhsa--gfx1100"

        .text
        .globl saxpy
        .type saxpy, @function
        .p2align 8
saxpy:                                          ; s[0:1] arguments, s15 workgroup, v0 work-item
        s_load_b128 s[4:7], s[0:1], 0           ; x, y
        s_load_b64 s[8:9], s[0:1], 16           ; a, n
        v_lshl_or_b32 v0, s15, 8, v0            ; i
        s_waitcnt lgkmcnt(0)
        v_cmp_gt_u32 vcc_lo, s9, v0
        s_and_b32 exec_lo, exec_lo, vcc_lo      ; only lanes with i < n go on
        s_cbranch_execz .Ldone
        v_lshlrev_b32 v0, 2, v0                 ; the offset in bytes
        global_load_b32 v1, v0, s[4:5]
        global_load_b32 v2, v0, s[6:7]
        s_waitcnt vmcnt(0)
        v_fmac_f32 v2, s8, v1
        global_store_b32 v0, v2, s[6:7]
.Ldone:
        s_endpgm
        .size saxpy, . - saxpy

        .rodata
        .p2align 6
        .amdhsa_kernel saxpy
                .amdhsa_kernarg_size 24
                .amdhsa_user_sgpr_kernarg_segment_ptr 1
                .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
                .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
                .amdhsa_wavefront_size32 1
                .amdhsa_user_sgpr_count 15      ; as LLVM does: in wave32 this GPU must initialise 16 SGPRs
        .end_amdhsa_kernel

        .amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: saxpy
    .symbol: saxpy.kd
    .args:
      - {.name: x, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: y, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: a, .offset: 16, .size: 4, .value_kind: by_value}
      - {.name: n, .offset: 20, .size: 4, .value_kind: by_value}
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 32
    .sgpr_count: 18
    .vgpr_count: 3
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [256, 1, 1]
        .end_amdgpu_metadata
