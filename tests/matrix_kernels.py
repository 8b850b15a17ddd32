"""OpenCL kernels round each matrix builtin, which use its result in every way that has a hazard of its own."""

PRELUDE = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define VECTOR(type, n) typedef type type##_##n __attribute__((ext_vector_type(n)));
#define VECTORS(type) VECTOR(type, 2) VECTOR(type, 4) VECTOR(type, 8) VECTOR(type, 16) VECTOR(type, 32)
typedef __bf16 bf;
VECTORS(float) VECTORS(half) VECTORS(short) VECTORS(int) VECTORS(double) VECTORS(bf)
"""

# The builtin, the types of its two matrices and of its accumulator, and its other arguments.
PLAIN = ", 0, 0, 0"
CDNA = [
    ("mfma_f32_4x4x1f32", "float", "float", "float_4", PLAIN),
    ("mfma_f32_16x16x4f32", "float", "float", "float_4", PLAIN),
    ("mfma_f32_32x32x2f32", "float", "float", "float_16", PLAIN),
    ("mfma_f32_4x4x4f16", "half_4", "half_4", "float_4", PLAIN),
    ("mfma_f32_16x16x4f16", "half_4", "half_4", "float_16", PLAIN),
    ("mfma_f32_16x16x16f16", "half_4", "half_4", "float_4", PLAIN),
    ("mfma_f32_32x32x4f16", "half_4", "half_4", "float_32", PLAIN),
    ("mfma_f32_32x32x8f16", "half_4", "half_4", "float_16", PLAIN),
    ("mfma_i32_4x4x4i8", "int", "int", "int_4", PLAIN),
]
CDNA2 = [
    ("mfma_f32_16x16x16bf16_1k", "short_4", "short_4", "float_4", PLAIN),
    ("mfma_f64_16x16x4f64", "double", "double", "double_4", PLAIN),
    ("mfma_f64_4x4x4f64", "double", "double", "double", PLAIN),
]
CDNA3 = [
    ("mfma_i32_16x16x32_i8", "long", "long", "int_4", PLAIN),
    ("mfma_f32_32x32x16_fp8_bf8", "long", "long", "float_16", PLAIN),
    ("smfmac_f32_16x16x32_f16", "half_4", "half_8", "float_4", ", n, 0, 0"),
    ("smfmac_i32_32x32x32_i8", "int_2", "int_4", "int_16", ", n, 0, 0"),
]
XF32 = [
    ("mfma_f32_16x16x8_xf32", "float_2", "float_2", "float_4", PLAIN),
    ("mfma_f32_32x32x4_xf32", "float_2", "float_2", "float_16", PLAIN),
]
CDNA4 = [
    ("mfma_f32_16x16x32_f16", "half_8", "half_8", "float_4", PLAIN),
    ("mfma_f32_32x32x16_bf16", "bf_8", "bf_8", "float_16", PLAIN),
    ("mfma_i32_16x16x64_i8", "int_4", "int_4", "int_4", PLAIN),
    ("mfma_i32_32x32x32_i8", "int_4", "int_4", "int_16", PLAIN),
    ("smfmac_f32_16x16x64_f16", "half_8", "half_16", "float_4", ", n, 0, 0"),
    ("smfmac_i32_32x32x64_i8", "int_4", "int_8", "int_16", ", n, 0, 0"),
    *[
        (f"mfma_scale_f32_{shape}_f8f6f4", "int_8", "int_8", result, f", {formats}, 0, n, 0, n")
        for shape, result in [("16x16x128", "float_4"), ("32x32x64", "float_16")]
        for formats in ["0, 1", "4, 0", "2, 4"]
    ],
]
BUILTINS = {
    "gfx908": CDNA,
    "gfx90a": CDNA + CDNA2,
    "gfx942": CDNA + CDNA2 + CDNA3 + XF32,
    "gfx950": CDNA + CDNA2 + CDNA3 + CDNA4,
    "gfx1100": [("wmma_f32_16x16x16_f16_w32", "half_16", "half_16", "float_8", "")],
    "gfx1201": [("wmma_f32_16x16x16_f16_w32_gfx12", "half_8", "half_8", "float_8", "")],
    "gfx1250": [
        ("wmma_f32_16x16x64_fp8_fp8", "int_8", "int_8", "float_8", ", 0, 0"),
        ("wmma_f32_16x16x128_fp8_fp8", "int_16", "int_16", "float_8", ", 0, 0"),
        ("wmma_f32_16x16x32_f16", "half_16", "half_16", "float_8", ", 0, 0"),
        ("wmma_f32_16x16x4_f32", "float_2", "float_2", "float_8", ", 0, 0"),
        ("wmma_i32_16x16x64_iu8", "int_8", "int_8", "int_8", ", 0, 0"),
        ("wmma_f32_16x16x128_f8f6f4", "int_16", "int_16", "float_8", ""),
        ("wmma_f32_32x16x128_f4", "int_16", "int_8", "float_16", ""),
        ("swmmac_f32_16x16x128_fp8_fp8", "int_8", "int_16", "float_8", ", n, 0, 0"),
        ("swmmac_i32_16x16x128_iu8", "int_8", "int_16", "int_8", ", n, 0, 0"),
    ],
}

USES = {
    "store": "out[i] = M(a, b, c);",
    "scale": "out[i] = M(a, b, c) * c;",
    "chain": "c = M(a, b, c + c); c = M(a, b, c); out[i] = M(a, b, c);",
    "feed": "union { C c; A a; } u = {0}; u.c = M(a, b, c); out[i] = M(u.a, b, c);",
    "pair": "C d = M(a, b, c); C e = M(as[i + 64], b, c); out[i] = d + e;",
    "loop": "for (int k = 0; k < n; k++) c = M(as[i + k], bs[i + k], c); out[i] = c + c;",
    "branch": "c = M(a, b, c); if (n > 3) c = M(a, b, c * c); out[i] = c;",
    "share": "local C t[64]; t[i] = M(a, b, c); __builtin_amdgcn_s_barrier(); out[i] = t[i ^ n];",
}


def call(builtin: str, rest: str) -> str:
    """gfx1250 puts each matrix's sign or modifier before it."""
    if builtin.startswith("swmmac"):
        matrices = "0, a, 0, b, c" if "iu8" in builtin else "a, b, c"
    elif builtin.startswith("wmma") and builtin.endswith("f4"):
        matrices = "0, a, 0, b, 0, c" if "f8" in builtin else "a, b, 0, c"
    elif "iu8" in builtin:
        matrices = "0, a, 0, b, c"
    elif builtin.startswith("wmma") and rest:
        matrices = "a, b, 0, c" if "fp8" in builtin else "0, a, 0, b, 0, c"
    else:
        matrices = "a, b, c"
    return f"__builtin_amdgcn_{builtin}({matrices}{rest})"


def matrix_source(processor: str) -> str:
    parts = [PRELUDE]
    for index, (builtin, first, second, result, rest) in enumerate(BUILTINS[processor]):
        parts.append(f"#define M(a, b, c) {call(builtin, rest)}\n#define A {first}\n#define C {result}")
        for name, body in USES.items():
            parts.append(
                f"kernel __attribute__((reqd_work_group_size(64, 1, 1))) void {name}{index}_{builtin}"
                f"(global C *out, global A *as, global {second} *bs, int n) {{"
                f" int i = __builtin_amdgcn_workitem_id_x(); A a = as[i]; {second} b = bs[i]; C c = out[i]; {body} }}"
            )
        parts.append("#undef M\n#undef A\n#undef C")
    return "\n".join(parts)
