// Kernels that make a compiler use every kind of wait and most hazards.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define VECTOR(type, n) typedef type type##n __attribute__((ext_vector_type(n)));
VECTOR(float, 2) VECTOR(float, 4) VECTOR(half, 2) VECTOR(short, 2) VECTOR(char, 4) VECTOR(int, 4) VECTOR(int, 16)
#define ID __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define BARRIER                                            \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
    __builtin_amdgcn_s_barrier();                          \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")

kernel void gather(global float *out, global const int *index, global const float *in, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += in[index[ID + k]] * in[index[ID + 64 * k] + 1];
    out[ID] = sum;
}

kernel void stream(global float4 *restrict out, global const float4 *restrict in) {
    float4 held[20];
#pragma unroll
    for (int k = 0; k < 20; k++)
        held[k] = in[ID + 64 * k];
#pragma unroll
    for (int k = 0; k < 20; k++)
        out[ID + 64 * k] = held[k] * held[19 - k] + held[k ^ 1];
}

kernel void tile(global float *out, global const float *in, local float *shared, int n) {
    float sum = 0;
    for (int t = 0; t < n; t++) {
        shared[ID] = in[ID + 64 * t];
        BARRIER;
#pragma unroll
        for (int k = 0; k < 40; k++)
            sum += shared[(ID * 3) ^ k] * in[GROUP + k];
        BARRIER;
    }
    out[ID] = sum;
}

kernel void divide(global float *f, global double *d, global long *l, global int *i) {
    f[ID] = __builtin_sqrtf(f[ID]) / f[ID + 64] + __builtin_amdgcn_exp2f(f[ID + 128]) * 3;
    d[ID] = __builtin_sqrt(d[ID]) / d[ID + 64];
    l[ID] = l[ID] / l[ID + 64];
    i[ID] = i[ID] % i[ID + 64];
}

kernel void halves(global half2 *out, global const half *in, local short *shared, global char4 *bytes) {
    half2 pair = {in[ID], in[ID * 3 + 1]};
    short2 other = {shared[ID], shared[ID * 5]};
    bytes[ID] = bytes[ID + 64] + bytes[ID + 128] * bytes[ID + 192];
    out[ID] = pair * pair + __builtin_convertvector(other + other, half2) / pair;
    shared[ID] = other.x > other.y ? (short)in[ID + 7] : other.y;
}

kernel void pairs(global float2 *out, global const float2 *in) {
    float2 x = in[ID], y = in[ID + 64];
    out[ID] = (x * y + x) * y.yx - x.xx;
}

kernel void lanes(global int *out, global long *tables, int lane) {
    int x = out[ID] * 3;
#if !defined(__GFX6__) && !defined(__GFX7__)
    x += __builtin_amdgcn_update_dpp(0, x, 0xb1, 15, 15, true);
    x ^= __builtin_amdgcn_mov_dpp(x + 1, 0x111, 15, 15, false);
    x += __builtin_amdgcn_ds_bpermute(x, x);
#endif
    int first = __builtin_amdgcn_readfirstlane(x + lane);
    x += __builtin_amdgcn_readlane(x * x, first) + __builtin_amdgcn_ds_swizzle(x, 0x1f);
    out[ID] = x + ((global int *)tables[first])[ID];
}

kernel void atomics(global int *counter, global long *wide, local int *shared, global int *out) {
    int x = __atomic_fetch_add(counter + ID, 1, __ATOMIC_RELAXED);
    long y = 5;
    __atomic_compare_exchange_n(wide + x, &y, 9, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    out[ID] = __atomic_fetch_or(shared + x, (int)y, __ATOMIC_RELAXED) + __atomic_fetch_sub(counter, x, __ATOMIC_RELAXED);
}

kernel void indexed(global int *out, global int16 *in, int n) {
    int16 row = in[ID];
    int stack[70];
    for (int k = 0; k < 70; k++)
        stack[k] = out[k * ID];
    row[n & 15] = stack[out[ID] & 63];
    out[ID] = row[(n >> 4) & 15] + row[stack[n & 31] & 15];
}

__attribute__((noinline)) int leaf(global const int *in, int x) {
    return x > 9 ? in[x] * x : in[x + 1];
}

__attribute__((noinline)) int4 middle(global const int *in, int4 x) {
    return x * leaf(in, in[x.y]) + in[x.z];
}

__attribute__((noinline)) int tail(global const int *in, int x) {
    return leaf(in, in[x]);
}

kernel void calls(global int4 *out, global const int *in) {
    out[ID] = middle(in, out[ID + 64]) + tail(in, in[ID]);
}

kernel void choose(global int *out, global const int *in, int n) {
    int x = in[ID], y = 0;
    while (x > n) {
        switch (x & 3) {
        case 0: y += in[x]; break;
        case 1: out[x] = y; break;
        case 2: if (y > 99) __builtin_trap(); break;
        default: if (n == 77) __builtin_unreachable(); y = in[y];
        }
        x = in[x + y];
    }
    out[ID] = y;
}
