#include "container/descriptor.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "container/resources.h"
#include "core/emit.h"

/* The first bit of each word. */
enum { RSRC3 = 352, RSRC1 = 384, RSRC2 = 416, PROPERTIES = 448, PRELOAD = 464 };
enum { SGPR_BLOCK = 8, ACCUM_BLOCK = 4, INIT_BUG_SGPRS = 96 };

#define NEEDS(name) .feature = (FEATURE_##name + 1)
#define BARRED_BY(name) .feature = (-FEATURE_##name - 1)
#define LATE .may_be_late = true

// clang-format off
const DescriptorFieldInfo descriptor_fields[KD_FIELD_COUNT] = {
    [KD_GROUP_SEGMENT_SIZE] =     {".amdhsa_group_segment_fixed_size", 0, 32, LATE},
    [KD_PRIVATE_SEGMENT_SIZE] =   {".amdhsa_private_segment_fixed_size", 32, 32, LATE},
    [KD_KERNARG_SIZE] =           {".amdhsa_kernarg_size", 64, .width = 32},
    [KD_USER_SGPR_COUNT] =        {".amdhsa_user_sgpr_count", RSRC2 + 1, 5, .wider_from = GFX125, .wider = 6},
    [KD_SGPR_SEGMENT_BUFFER] =    {".amdhsa_user_sgpr_private_segment_buffer", PROPERTIES, 1, .user_sgprs = 4,
                                   BARRED_BY(ARCHITECTED_FLAT_SCRATCH)},
    [KD_SGPR_DISPATCH_PTR] =      {".amdhsa_user_sgpr_dispatch_ptr", PROPERTIES + 1, 1, .user_sgprs = 2},
    [KD_SGPR_QUEUE_PTR] =         {".amdhsa_user_sgpr_queue_ptr", PROPERTIES + 2, 1, .user_sgprs = 2},
    [KD_SGPR_KERNARG_PTR] =       {".amdhsa_user_sgpr_kernarg_segment_ptr", PROPERTIES + 3, 1, .user_sgprs = 2},
    [KD_SGPR_DISPATCH_ID] =       {".amdhsa_user_sgpr_dispatch_id", PROPERTIES + 4, 1, .user_sgprs = 2},
    [KD_SGPR_FLAT_SCRATCH_INIT] = {".amdhsa_user_sgpr_flat_scratch_init", PROPERTIES + 5, 1, .user_sgprs = 2,
                                   BARRED_BY(ARCHITECTED_FLAT_SCRATCH)},
    [KD_PRELOAD_LENGTH] =         {".amdhsa_user_sgpr_kernarg_preload_length", PRELOAD, 7, .user_sgprs = 1,
                                   NEEDS(KERNARG_PRELOAD)},
    [KD_PRELOAD_OFFSET] =         {".amdhsa_user_sgpr_kernarg_preload_offset", PRELOAD + 7, 9, NEEDS(KERNARG_PRELOAD)},
    [KD_SGPR_SEGMENT_SIZE] =      {".amdhsa_user_sgpr_private_segment_size", PROPERTIES + 6, 1, .user_sgprs = 1},
    [KD_WAVEFRONT_SIZE32] =       {".amdhsa_wavefront_size32", PROPERTIES + 10, 1, .since = GFX10},
    [KD_USES_DYNAMIC_STACK] =     {".amdhsa_uses_dynamic_stack", PROPERTIES + 11, 1, LATE},
    [KD_SGPR_WAVEFRONT_OFFSET] =  {".amdhsa_system_sgpr_private_segment_wavefront_offset", RSRC2, 1, LATE,
                                   BARRED_BY(ARCHITECTED_FLAT_SCRATCH)},
    [KD_ENABLE_PRIVATE_SEGMENT] = {".amdhsa_enable_private_segment", RSRC2, 1, LATE, NEEDS(ARCHITECTED_FLAT_SCRATCH)},
    [KD_WORKGROUP_ID_X] =         {".amdhsa_system_sgpr_workgroup_id_x", RSRC2 + 7, 1, LATE, .initial = 1},
    [KD_WORKGROUP_ID_Y] =         {".amdhsa_system_sgpr_workgroup_id_y", RSRC2 + 8, 1, LATE},
    [KD_WORKGROUP_ID_Z] =         {".amdhsa_system_sgpr_workgroup_id_z", RSRC2 + 9, 1, LATE},
    [KD_WORKGROUP_INFO] =         {".amdhsa_system_sgpr_workgroup_info", RSRC2 + 10, 1, LATE},
    [KD_WORKITEM_ID] =            {".amdhsa_system_vgpr_workitem_id", RSRC2 + 11, 2, LATE},
    [KD_NEXT_FREE_VGPR] =         {".amdhsa_next_free_vgpr", RSRC1, 6, LATE, .is_count = true},
    [KD_NEXT_FREE_SGPR] =         {".amdhsa_next_free_sgpr", RSRC1 + 6, 4, LATE, .is_count = true},
    [KD_ACCUM_OFFSET] =           {".amdhsa_accum_offset", RSRC3, 6, LATE, .is_count = true, .initial = ACCUM_BLOCK,
                                   NEEDS(UNIFIED_VGPR_FILE)},
    [KD_NAMED_BARRIER_COUNT] =    {".amdhsa_named_barrier_count", RSRC3 + 14, 3, LATE, .since = GFX125},
    [KD_RESERVE_VCC] =            {".amdhsa_reserve_vcc", 0, 1, LATE, .initial = 1},
    [KD_RESERVE_FLAT_SCRATCH] =   {".amdhsa_reserve_flat_scratch", 0, 1, LATE, .initial = 1, .since = GFX7,
                                   BARRED_BY(ARCHITECTED_FLAT_SCRATCH)},
    [KD_RESERVE_XNACK_MASK] =     {".amdhsa_reserve_xnack_mask", 0, 1, LATE, .since = GFX8},
    [KD_ROUND_MODE_32] =          {".amdhsa_float_round_mode_32", RSRC1 + 12, 2, LATE},
    [KD_ROUND_MODE_16_64] =       {".amdhsa_float_round_mode_16_64", RSRC1 + 14, 2, LATE},
    [KD_DENORM_MODE_32] =         {".amdhsa_float_denorm_mode_32", RSRC1 + 16, 2, LATE},
    [KD_DENORM_MODE_16_64] =      {".amdhsa_float_denorm_mode_16_64", RSRC1 + 18, 2, LATE, .initial = 3},
    [KD_DX10_CLAMP] =             {".amdhsa_dx10_clamp", RSRC1 + 21, 1, LATE, .initial = 1, .before = GFX12},
    [KD_IEEE_MODE] =              {".amdhsa_ieee_mode", RSRC1 + 23, 1, LATE, .initial = 1, .before = GFX12},
    [KD_FP16_OVERFLOW] =          {".amdhsa_fp16_overflow", RSRC1 + 26, 1, LATE, .since = GFX9},
    [KD_TG_SPLIT] =               {".amdhsa_tg_split", RSRC3 + 16, 1, LATE, .since = GFX90A, .before = GFX10},
    [KD_WORKGROUP_PROCESSOR_MODE] = {".amdhsa_workgroup_processor_mode", RSRC1 + 29, 1, LATE, .since = GFX10,
                                   .before = GFX125},
    [KD_MEMORY_ORDERED] =         {".amdhsa_memory_ordered", RSRC1 + 30, 1, LATE, .initial = 1, .since = GFX10},
    [KD_FORWARD_PROGRESS] =       {".amdhsa_forward_progress", RSRC1 + 31, 1, LATE, .initial = 1, .since = GFX10},
    [KD_SHARED_VGPR_COUNT] =      {".amdhsa_shared_vgpr_count", RSRC3, 4, .since = GFX10, .before = GFX12},
    [KD_INST_PREF_SIZE] =         {".amdhsa_inst_pref_size", RSRC3 + 4, 6, LATE, .since = GFX11,
                                   .wider_from = GFX12, .wider = 8},
    [KD_ROUND_ROBIN_SCHEDULING] = {".amdhsa_round_robin_scheduling", RSRC1 + 21, 1, LATE, .since = GFX12},
    [KD_EXCEPTION_INVALID_OP] =   {".amdhsa_exception_fp_ieee_invalid_op", RSRC2 + 24, 1, LATE},
    [KD_EXCEPTION_DENORM_SRC] =   {".amdhsa_exception_fp_denorm_src", RSRC2 + 25, 1, LATE},
    [KD_EXCEPTION_DIV_ZERO] =     {".amdhsa_exception_fp_ieee_div_zero", RSRC2 + 26, 1, LATE},
    [KD_EXCEPTION_OVERFLOW] =     {".amdhsa_exception_fp_ieee_overflow", RSRC2 + 27, 1, LATE},
    [KD_EXCEPTION_UNDERFLOW] =    {".amdhsa_exception_fp_ieee_underflow", RSRC2 + 28, 1, LATE},
    [KD_EXCEPTION_INEXACT] =      {".amdhsa_exception_fp_ieee_inexact", RSRC2 + 29, 1, LATE},
    [KD_EXCEPTION_INT_DIV_ZERO] = {".amdhsa_exception_int_div_zero", RSRC2 + 30, 1, LATE},
};
// clang-format on

/* ---- Fields ---- */

bool descriptor_has(const gfxmc_target *target, DescriptorField field) {
    const DescriptorFieldInfo *info = &descriptor_fields[field];
    Generation generation = generation_of(target);
    bool needed = info->feature > 0;
    return generation >= info->since && (!info->before || generation < info->before) &&
           (!info->feature || has_feature(target, (Feature)((needed ? info->feature : -info->feature) - 1)) == needed);
}

static unsigned width_of(const gfxmc_target *target, DescriptorField field) {
    const DescriptorFieldInfo *info = &descriptor_fields[field];
    return info->wider && generation_of(target) >= info->wider_from ? info->wider : info->width;
}

static bool is_stored(const gfxmc_target *target, DescriptorField field) {
    return (descriptor_fields[field].bit || descriptor_fields[field].width > 1) && descriptor_has(target, field);
}

uint64_t load_bits(const uint8_t *bytes, unsigned bit, unsigned width) {
    uint64_t value = bytes[bit / 8] >> bit % 8;
    for (unsigned done = 8 - bit % 8; done < width; done += 8)
        value |= (uint64_t)bytes[(bit + done) / 8] << done;
    return value & UINT64_MAX >> (64 - width);
}

void store_bits(uint8_t *bytes, unsigned bit, unsigned width, uint64_t value) {
    for (unsigned step; width; bit += step, width -= step, value >>= step) {
        step = 8 - bit % 8 < width ? 8 - bit % 8 : width;
        unsigned mask = ((1U << step) - 1) << bit % 8;
        bytes[bit / 8] = (uint8_t)((bytes[bit / 8] & ~mask) | (value << bit % 8 & mask));
    }
}

Descriptor default_descriptor(const gfxmc_target *target) {
    Descriptor descriptor = {0};
    int64_t *values = descriptor.values;
    for (DescriptorField field = 0; field < KD_FIELD_COUNT; field++)
        values[field] = descriptor_fields[field].initial;
    values[KD_WAVEFRONT_SIZE32] = target->wave_size == 32;
    values[KD_RESERVE_XNACK_MASK] = target->xnack == GFXMC_ANY || target->xnack == GFXMC_ON;
    values[KD_TG_SPLIT] = has_feature(target, FEATURE_TGSPLIT);
    values[KD_WORKGROUP_PROCESSOR_MODE] = !has_feature(target, FEATURE_CUMODE);
    for (DescriptorField field = 0; field < KD_FIELD_COUNT; field++)
        if (!descriptor_has(target, field) && field != KD_RESERVE_FLAT_SCRATCH)
            values[field] = 0;
    return descriptor;
}

/* ---- Registers ---- */

static bool counts_sgprs(const gfxmc_target *target) {
    return generation_of(target) < GFX10;
}

static unsigned wave_size_of(const Descriptor *descriptor) {
    return descriptor->values[KD_WAVEFRONT_SIZE32] ? 32 : 64;
}

static unsigned reserved_sgprs(const gfxmc_target *target, const Descriptor *descriptor) {
    const int64_t *values = descriptor->values;
    return extra_sgprs(target, values[KD_RESERVE_VCC], values[KD_RESERVE_FLAT_SCRATCH], values[KD_RESERVE_XNACK_MASK]);
}

/* The most that .amdhsa_next_free_sgpr may be. Before GFX8 the reserved SGPRs are among the addressable ones. */
static unsigned sgpr_limit(const gfxmc_target *target, const Descriptor *descriptor) {
    if (has_feature(target, FEATURE_SGPR_INIT_BUG))
        return INIT_BUG_SGPRS - reserved_sgprs(target, descriptor);
    return target_property(target, PROPERTY_ADDRESSABLE_SGPRS) -
           (generation_of(target) < GFX8 ? reserved_sgprs(target, descriptor) : 0);
}

static int64_t enabled_user_sgprs(const Descriptor *descriptor) {
    int64_t count = 0;
    for (DescriptorField field = 0; field < KD_FIELD_COUNT; field++)
        count += descriptor_fields[field].user_sgprs * descriptor->values[field];
    return count;
}

static int64_t user_sgprs(const Descriptor *descriptor) {
    return descriptor->given[KD_USER_SGPR_COUNT] ? descriptor->values[KD_USER_SGPR_COUNT]
                                                 : enabled_user_sgprs(descriptor);
}

static unsigned whole_blocks(int64_t count, unsigned block) {
    return (unsigned)divide_up(count ? (uint64_t)count : 1, block) * block;
}

Allocation descriptor_allocation(const gfxmc_target *target, const Descriptor *descriptor) {
    const int64_t *values = descriptor->values;
    Allocation result = {.wave_size = wave_size_of(descriptor)};
    result.total_vgprs = whole_blocks(values[KD_NEXT_FREE_VGPR], vgpr_block(target, result.wave_size));
    result.ends[GFXMC_AGPR] = result.total_vgprs;
    result.ends[GFXMC_VGPR] = result.total_vgprs + 8 * (unsigned)values[KD_SHARED_VGPR_COUNT];
    if (descriptor_has(target, KD_ACCUM_OFFSET)) {
        unsigned offset = (unsigned)values[KD_ACCUM_OFFSET];
        result.ends[GFXMC_VGPR] = offset < result.total_vgprs ? offset : result.total_vgprs;
        result.ends[GFXMC_AGPR] -= result.ends[GFXMC_VGPR];
    }
    unsigned reserved = reserved_sgprs(target, descriptor);
    int64_t own = values[KD_NEXT_FREE_SGPR];
    if (values[KD_PRELOAD_LENGTH] && own < user_sgprs(descriptor))
        own = user_sgprs(descriptor);
    result.total_sgprs = !counts_sgprs(target) ? target_property(target, PROPERTY_ADDRESSABLE_SGPRS) + reserved
                         : has_feature(target, FEATURE_SGPR_INIT_BUG) ? INIT_BUG_SGPRS
                                                                      : whole_blocks(own + reserved, SGPR_BLOCK);
    result.ends[GFXMC_SGPR] = result.total_sgprs - reserved;
    return result;
}

/* ---- Directives to bits ---- */

PRINTF_LIKE(3) static bool refuse(DescriptorProblem *problem, DescriptorField field, const char *format, ...) {
    problem->field = field;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->message, sizeof problem->message, format, arguments);
    va_end(arguments);
    return false;
}

static int64_t largest_value(const gfxmc_target *target, const Descriptor *descriptor, DescriptorField field) {
    int64_t count = 1LL << width_of(target, field);
    switch (field) {
    case KD_NEXT_FREE_VGPR:
        return count * vgpr_block(target, wave_size_of(descriptor));
    case KD_NEXT_FREE_SGPR:
        return counts_sgprs(target) ? sgpr_limit(target, descriptor) : INT64_MAX;
    case KD_ACCUM_OFFSET:
        return count * ACCUM_BLOCK;
    case KD_USER_SGPR_COUNT:
    case KD_PRELOAD_LENGTH:
        return target_property(target, PROPERTY_USER_SGPRS);
    default:
        return count - 1;
    }
}

static bool check_ranges(const gfxmc_target *target, const Descriptor *descriptor, DescriptorProblem *problem) {
    for (DescriptorField field = 0; field < KD_FIELD_COUNT; field++) {
        int64_t value = descriptor->values[field], largest = largest_value(target, descriptor, field);
        const char *name = descriptor_fields[field].name;
        if (value < 0)
            return refuse(problem, field, "%s cannot be negative, but is %" PRId64, name, value);
        if (value > largest)
            return refuse(problem, field, "%s is at most %" PRId64 " on %s, but is %" PRId64, name, largest,
                          target->processor->name, value);
    }
    return true;
}

static bool check_user_sgprs(const gfxmc_target *target, const Descriptor *descriptor, DescriptorProblem *problem) {
    const int64_t *values = descriptor->values;
    int64_t enabled = enabled_user_sgprs(descriptor), most = target_property(target, PROPERTY_USER_SGPRS);
    int64_t preload_end = 4 * (values[KD_PRELOAD_OFFSET] + values[KD_PRELOAD_LENGTH]);
    if (enabled > most)
        return refuse(problem, KD_PRELOAD_LENGTH, "this makes %" PRId64 " user SGPRs, but %s fills at most %" PRId64,
                      enabled, target->processor->name, most);
    if (descriptor->given[KD_USER_SGPR_COUNT] && values[KD_USER_SGPR_COUNT] < enabled)
        return refuse(problem, KD_USER_SGPR_COUNT,
                      "the other directives enable %" PRId64 " user SGPRs, more than %" PRId64, enabled,
                      values[KD_USER_SGPR_COUNT]);
    if (values[KD_PRELOAD_LENGTH] && values[KD_KERNARG_SIZE] && preload_end > values[KD_KERNARG_SIZE])
        return refuse(problem, KD_PRELOAD_LENGTH,
                      "the preloaded arguments end at byte %" PRId64 ", past the .amdhsa_kernarg_size of %" PRId64,
                      preload_end, values[KD_KERNARG_SIZE]);
    return true;
}

static bool check_registers(const gfxmc_target *target, const Descriptor *descriptor, DescriptorProblem *problem) {
    const int64_t *values = descriptor->values;
    int64_t offset = values[KD_ACCUM_OFFSET], shared = values[KD_SHARED_VGPR_COUNT];
    bool xnack = target->xnack == GFXMC_ANY || target->xnack == GFXMC_ON;
    if (values[KD_RESERVE_XNACK_MASK] != xnack)
        return refuse(problem, KD_RESERVE_XNACK_MASK, ".amdhsa_reserve_xnack_mask must be %d, since %s", xnack,
                      xnack ? "the target ID does not say xnack-" : "xnack is off on this target");
    if (descriptor_has(target, KD_ACCUM_OFFSET) && (!offset || offset % ACCUM_BLOCK))
        return refuse(problem, KD_ACCUM_OFFSET, ".amdhsa_accum_offset must be a multiple of 4, from 4 to 256");
    if (offset > whole_blocks(values[KD_NEXT_FREE_VGPR], ACCUM_BLOCK))
        return refuse(problem, KD_ACCUM_OFFSET,
                      "the AGPRs would start at %" PRId64 ", past the %" PRId64 " registers of .amdhsa_next_free_vgpr",
                      offset, values[KD_NEXT_FREE_VGPR]);
    if (shared && descriptor->given[KD_WAVEFRONT_SIZE32] && values[KD_WAVEFRONT_SIZE32])
        return refuse(problem, KD_SHARED_VGPR_COUNT, "only waves of 64 lanes can have shared VGPRs");
    unsigned block = vgpr_block(target, wave_size_of(descriptor));
    if (2 * shared + whole_blocks(values[KD_NEXT_FREE_VGPR], block) / block > 64)
        return refuse(problem, KD_SHARED_VGPR_COUNT, "the shared VGPRs and the wave's own are more than %u",
                      64 * block);
    return true;
}

bool encode_descriptor(const gfxmc_target *target, const Descriptor *descriptor, uint8_t bytes[DESCRIPTOR_SIZE],
                       DescriptorProblem *problem) {
    if (!check_ranges(target, descriptor, problem) || !check_user_sgprs(target, descriptor, problem) ||
        !check_registers(target, descriptor, problem))
        return false;
    Allocation allocation = descriptor_allocation(target, descriptor);
    Descriptor stored = *descriptor;
    stored.values[KD_NEXT_FREE_VGPR] = allocation.total_vgprs / vgpr_block(target, allocation.wave_size) - 1;
    stored.values[KD_NEXT_FREE_SGPR] = counts_sgprs(target) ? allocation.total_sgprs / SGPR_BLOCK - 1 : 0;
    stored.values[KD_ACCUM_OFFSET] = stored.values[KD_ACCUM_OFFSET] / ACCUM_BLOCK - 1;
    stored.values[KD_USER_SGPR_COUNT] = user_sgprs(descriptor);
    memset(bytes, 0, DESCRIPTOR_SIZE);
    for (DescriptorField field = 0; field < KD_FIELD_COUNT; field++)
        if (is_stored(target, field))
            store_bits(bytes, descriptor_fields[field].bit, width_of(target, field), (uint64_t)stored.values[field]);
    return true;
}

/* ---- Bits to directives ---- */

/* The bits do not say what was reserved. Flat scratch is assumed only where the kernel sets it up, or where the count
 * cannot be reached without it. */
static void decode_sgprs(const gfxmc_target *target, Descriptor *descriptor) {
    int64_t *values = descriptor->values, total = (values[KD_NEXT_FREE_SGPR] + 1) * SGPR_BLOCK;
    if (descriptor_has(target, KD_RESERVE_FLAT_SCRATCH)) {
        values[KD_RESERVE_FLAT_SCRATCH] = 0;
        int64_t reachable = sgpr_limit(target, descriptor) + reserved_sgprs(target, descriptor);
        values[KD_RESERVE_FLAT_SCRATCH] = values[KD_SGPR_FLAT_SCRATCH_INIT] || total - SGPR_BLOCK >= reachable;
    }
    int64_t own = total - reserved_sgprs(target, descriptor), limit = sgpr_limit(target, descriptor);
    values[KD_NEXT_FREE_SGPR] = counts_sgprs(target) && own < limit ? own : limit;
}

Descriptor decode_descriptor(const gfxmc_target *target, const uint8_t bytes[DESCRIPTOR_SIZE]) {
    Descriptor descriptor = default_descriptor(target);
    int64_t *values = descriptor.values;
    for (DescriptorField field = 0; field < KD_FIELD_COUNT; field++) {
        descriptor.given[field] = descriptor_has(target, field) && field != KD_RESERVE_XNACK_MASK;
        if (is_stored(target, field))
            values[field] = (int64_t)load_bits(bytes, descriptor_fields[field].bit, width_of(target, field));
    }
    values[KD_NEXT_FREE_VGPR] = (values[KD_NEXT_FREE_VGPR] + 1) * vgpr_block(target, wave_size_of(&descriptor));
    if (descriptor_has(target, KD_ACCUM_OFFSET))
        values[KD_ACCUM_OFFSET] = (values[KD_ACCUM_OFFSET] + 1) * ACCUM_BLOCK;
    decode_sgprs(target, &descriptor);
    return descriptor;
}

/* The field that holds a bit, or KD_FIELD_COUNT. */
static DescriptorField field_at(const gfxmc_target *target, unsigned bit) {
    DescriptorField field = 0;
    while (field < KD_FIELD_COUNT &&
           (bit - descriptor_fields[field].bit >= width_of(target, field) || !is_stored(target, field)))
        field++;
    return field;
}

/* Each line sets a whole field, or the stretch between two fields of one word. */
static void print_other_bits(Job *job, Buffer *out, const gfxmc_target *target, const uint8_t *wanted,
                             const uint8_t *made, const char *indent) {
    for (unsigned word = 0; word < 8 * DESCRIPTOR_SIZE; word += 32) {
        for (uint64_t wrong = load_bits(wanted, word, 32) ^ load_bits(made, word, 32); wrong;) {
            unsigned bit = word + (unsigned)__builtin_ctzll(wrong), end = bit + 1;
            DescriptorField field = field_at(target, bit);
            while (bit > word && field_at(target, bit - 1) == field)
                bit--;
            while (end < word + 32 && field_at(target, end) == field)
                end++;
            wrong &= UINT64_MAX << (end - word);
            uint64_t value = load_bits(wanted, bit, end - bit);
            buffer_format(job, out, "%s.gfxmc_bits %u:%u, %#" PRIx64 " ; %s%s\n", indent, end - 1, bit, value,
                          field == KD_FIELD_COUNT ? "no directive has these" : "not as it follows from ",
                          field == KD_FIELD_COUNT ? "" : descriptor_fields[field].name);
        }
    }
}

bool print_descriptor(Job *job, Buffer *out, const gfxmc_target *target, const uint8_t bytes[DESCRIPTOR_SIZE],
                      const char *indent) {
    Descriptor descriptor = decode_descriptor(target, bytes);
    uint8_t made[DESCRIPTOR_SIZE];
    for (DescriptorProblem problem; !encode_descriptor(target, &descriptor, made, &problem);) {
        descriptor.values[problem.field] = descriptor_fields[problem.field].initial;
        descriptor.given[problem.field] = descriptor_fields[problem.field].is_count;
    }
    for (DescriptorField field = 0; field < KD_FIELD_COUNT; field++)
        if (descriptor.given[field]) {
            buffer_add_text(job, out, indent);
            buffer_add_text(job, out, descriptor_fields[field].name);
            char *end = emit_signed(EMIT(ARRAY_ROOM(job, out, EMIT_SLACK), " "), descriptor.values[field]);
            out->count = (size_t)(EMIT(end, "\n") - out->items);
        }
    memcpy(made + DESCRIPTOR_ENTRY_OFFSET, bytes + DESCRIPTOR_ENTRY_OFFSET, sizeof(int64_t));
    print_other_bits(job, out, target, bytes, made, indent);
    return memcmp(made, bytes, DESCRIPTOR_SIZE) == 0;
}
