/* .amd_kernel_code_t: the 256-byte header that stands before a kernel's code for Mesa. */
#include <inttypes.h>

#include "asm/amdgpu_directives.h"
#include "container/descriptor.h"
#include "core/message.h"

enum { HEADER_SIZE = 256, RSRC1 = 384, RSRC2 = 416, PROPERTIES = 448 };
enum { WGP_MODE = RSRC1 + 29, WAVE32 = PROPERTIES + 10, WAVE_SIZE = 824, CALL_CONVENTION = 832 };

typedef struct Field {
    char name[48], other_name[36];
    uint16_t bit;
    uint8_t width;
    uint8_t since, before; /* the generations in which it may be set */
} Field;

#define FIELD(name, other_name, first, ...) \
    { name, other_name, .bit = (first), .width = __VA_ARGS__ }

static const Field fields[] = {
    FIELD("amd_code_version_major", "kernel_code_version_major", 0, 32),
    FIELD("amd_code_version_minor", "kernel_code_version_minor", 32, 32),
    FIELD("amd_machine_kind", "machine_kind", 64, 16),
    FIELD("amd_machine_version_major", "machine_version_major", 80, 16),
    FIELD("amd_machine_version_minor", "machine_version_minor", 96, 16),
    FIELD("amd_machine_version_stepping", "machine_version_stepping", 112, 16),
    FIELD("kernel_code_entry_byte_offset", "", 128, 64),
    FIELD("kernel_code_prefetch_byte_size", "", 256, 64),
    FIELD("max_scratch_backing_memory_byte_size", "", 320, 0),
    FIELD("granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs", RSRC1, 6),
    FIELD("granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs", RSRC1 + 6, 4),
    FIELD("priority", "compute_pgm_rsrc1_priority", RSRC1 + 10, 2),
    FIELD("float_mode", "compute_pgm_rsrc1_float_mode", RSRC1 + 12, 8),
    FIELD("priv", "compute_pgm_rsrc1_priv", RSRC1 + 20, 1),
    FIELD("enable_dx10_clamp", "compute_pgm_rsrc1_dx10_clamp", RSRC1 + 21, 1, .before = GFX12),
    FIELD("debug_mode", "compute_pgm_rsrc1_debug_mode", RSRC1 + 22, 1),
    FIELD("enable_ieee_mode", "compute_pgm_rsrc1_ieee_mode", RSRC1 + 23, 1, .before = GFX12),
    FIELD("enable_wgp_mode", "compute_pgm_rsrc1_wgp_mode", WGP_MODE, 1, .since = GFX10),
    FIELD("enable_mem_ordered", "compute_pgm_rsrc1_mem_ordered", RSRC1 + 30, 1, .since = GFX10),
    FIELD("enable_fwd_progress", "compute_pgm_rsrc1_fwd_progress", RSRC1 + 31, 1, .since = GFX10),
    FIELD("enable_sgpr_private_segment_wave_byte_offset", "compute_pgm_rsrc2_scratch_en", RSRC2, 1),
    FIELD("user_sgpr_count", "compute_pgm_rsrc2_user_sgpr", RSRC2 + 1, 5),
    FIELD("enable_trap_handler", "compute_pgm_rsrc2_trap_handler", RSRC2 + 6, 1),
    FIELD("enable_sgpr_workgroup_id_x", "compute_pgm_rsrc2_tgid_x_en", RSRC2 + 7, 1),
    FIELD("enable_sgpr_workgroup_id_y", "compute_pgm_rsrc2_tgid_y_en", RSRC2 + 8, 1),
    FIELD("enable_sgpr_workgroup_id_z", "compute_pgm_rsrc2_tgid_z_en", RSRC2 + 9, 1),
    FIELD("enable_sgpr_workgroup_info", "compute_pgm_rsrc2_tg_size_en", RSRC2 + 10, 1),
    FIELD("enable_vgpr_workitem_id", "compute_pgm_rsrc2_tidig_comp_cnt", RSRC2 + 11, 2),
    FIELD("enable_exception_msb", "compute_pgm_rsrc2_excp_en_msb", RSRC2 + 13, 2),
    FIELD("granulated_lds_size", "compute_pgm_rsrc2_lds_size", RSRC2 + 15, 9),
    FIELD("enable_exception", "compute_pgm_rsrc2_excp_en", RSRC2 + 24, 7),
    FIELD("enable_sgpr_private_segment_buffer", "", PROPERTIES, 1),
    FIELD("enable_sgpr_dispatch_ptr", "", PROPERTIES + 1, 1),
    FIELD("enable_sgpr_queue_ptr", "", PROPERTIES + 2, 1),
    FIELD("enable_sgpr_kernarg_segment_ptr", "", PROPERTIES + 3, 1),
    FIELD("enable_sgpr_dispatch_id", "", PROPERTIES + 4, 1),
    FIELD("enable_sgpr_flat_scratch_init", "", PROPERTIES + 5, 1),
    FIELD("enable_sgpr_private_segment_size", "", PROPERTIES + 6, 1),
    FIELD("enable_sgpr_grid_workgroup_count_x", "", PROPERTIES + 7, 1),
    FIELD("enable_sgpr_grid_workgroup_count_y", "", PROPERTIES + 8, 1),
    FIELD("enable_sgpr_grid_workgroup_count_z", "", PROPERTIES + 9, 1),
    FIELD("enable_wavefront_size32", "", WAVE32, 1),
    FIELD("enable_ordered_append_gds", "", PROPERTIES + 16, 1),
    FIELD("private_element_size", "", PROPERTIES + 17, 2),
    FIELD("is_ptr64", "", PROPERTIES + 19, 1),
    FIELD("is_dynamic_callstack", "", PROPERTIES + 20, 1),
    FIELD("is_debug_enabled", "", PROPERTIES + 21, 1),
    FIELD("is_xnack_enabled", "", PROPERTIES + 22, 1),
    FIELD("workitem_private_segment_byte_size", "", 480, 32),
    FIELD("workgroup_group_segment_byte_size", "", 512, 32),
    FIELD("gds_segment_byte_size", "", 544, 32),
    FIELD("kernarg_segment_byte_size", "", 576, 64),
    FIELD("workgroup_fbarrier_count", "", 640, 32),
    FIELD("wavefront_sgpr_count", "", 672, 16),
    FIELD("workitem_vgpr_count", "", 688, 16),
    FIELD("reserved_vgpr_first", "", 704, 16),
    FIELD("reserved_vgpr_count", "", 720, 16),
    FIELD("reserved_sgpr_first", "", 736, 16),
    FIELD("reserved_sgpr_count", "", 752, 16),
    FIELD("debug_wavefront_private_segment_offset_sgpr", "", 768, 16),
    FIELD("debug_private_segment_buffer_sgpr", "", 784, 16),
    FIELD("kernarg_segment_alignment", "", 800, 8),
    FIELD("group_segment_alignment", "", 808, 8),
    FIELD("private_segment_alignment", "", 816, 8),
    FIELD("wavefront_size", "", WAVE_SIZE, 8),
    FIELD("call_convention", "", CALL_CONVENTION, 32),
    FIELD("runtime_loader_kernel_symbol", "", 960, 64),
};

enum { FIELD_COUNT = sizeof fields / sizeof *fields };

typedef struct Header {
    uint8_t bytes[HEADER_SIZE];
    Value values[FIELD_COUNT];
    const char *value_at[FIELD_COUNT]; /* NULL unless the source sets the field */
    bool ended;
} Header;

static void set_defaults(const gfxmc_target *target, uint8_t *bytes) {
    const gfxmc_processor *processor = target->processor;
    const uint64_t leading[] = {1, 2, 1, processor->major, processor->minor, processor->stepping, HEADER_SIZE};
    for (size_t i = 0; i < sizeof leading / sizeof *leading; i++)
        store_bits(bytes, fields[i].bit, fields[i].width, leading[i]);
    memset(bytes + WAVE_SIZE / 8 - 3, 4, 3); /* the three segments are aligned to 2^4 bytes */
    store_bits(bytes, WAVE_SIZE, 8, target->wave_size == 32 ? 5 : 6);
    store_bits(bytes, WAVE32, 1, target->wave_size == 32);
    store_bits(bytes, CALL_CONVENTION, 32, UINT32_MAX);
    if (generation_of(target) >= GFX10) {
        store_bits(bytes, WGP_MODE, 3, has_feature(target, FEATURE_CUMODE) ? 6 : 7);
        store_bits(bytes, RSRC2, 32, UINT32_MAX);
    }
}

static const Field *parse_field(Assembler *as, Span name) {
    for (const Field *field = fields; field < fields + FIELD_COUNT; field++)
        if (name.size && (span_is(name, field->name) || span_is(name, field->other_name)))
            return field;
    Suggestions suggestions = {.word = name.text, .size = name.size};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        consider_name(&suggestions, fields[i].name);
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say_suggestions(&message, &suggestions);
    fail_at(as, name.text, "amd_kernel_code_t has no field '%.*s'%s", QUOTED(name), text);
}

static void check_value(Assembler *as, const Field *field, int64_t value, const char *at) {
    const gfxmc_target *target = &as->target;
    if (value && (generation_of(target) < field->since || (field->before && generation_of(target) >= field->before)))
        fail_at(as, at, "%s must be 0 on %s", field->name, target->processor->name);
    unsigned waves = field->bit == WAVE32      ? (value & 1 ? 32 : 64)
                     : field->bit != WAVE_SIZE ? 0
                     : value == 5              ? 32
                     : value == 6              ? 64
                                               : 0;
    if (waves && !has_feature(target, waves == 32 ? FEATURE_WAVEFRONTSIZE32 : FEATURE_WAVEFRONTSIZE64))
        fail_at(as, at, "this asks for waves of %u lanes, but the target's have %u", waves, target->wave_size);
    if (field->width && field->width < 64 && value != -1 && (uint64_t)value >> field->width)
        report_at(as, GFXMC_WARNING, at, "%s keeps only the low %u bits of %" PRId64, field->name, field->width, value);
}

static void read_line(Assembler *as, void *argument) {
    Header *header = argument;
    if (at_end(as) || (header->ended = accept_word(as, ".end_amd_kernel_code_t")))
        return;
    const Field *field = parse_field(as, parse_name(as, "a field's name or .end_amd_kernel_code_t"));
    expect_char(as, '=');
    const char *at = header->value_at[field - fields] = as->at;
    Value value = parse_expression(as);
    expect_end(as);
    int64_t number = 0;
    bool known = evaluate_number(as, value, &number);
    if (known)
        check_value(as, field, number, at);
    header->values[field - fields] = known ? constant(0) : value;
    store_bits(header->bytes, field->bit, field->width, (uint64_t)number);
}

/* `size` bytes from `offset`, with whatever waits for a symbol ORed in. */
static void emit_piece(Assembler *as, const Header *header, unsigned offset, unsigned size) {
    Value piece = constant((int64_t)load_bits(header->bytes, 8 * offset, 8 * size));
    const char *at = as->statement;
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        unsigned shift = fields[i].bit - 8 * offset;
        if (!header->values[i].expr || shift >= 8 * size || !fields[i].width)
            continue;
        Value mask = constant((int64_t)(UINT64_MAX >> (64 - fields[i].width)));
        Value masked = binary_value(as, OP_AND, header->values[i], mask);
        piece = binary_value(as, OP_OR, piece, binary_value(as, OP_SHIFT_LEFT, masked, constant(shift)));
        at = header->value_at[i];
    }
    emit_value(as, piece, size, at);
}

/* LLVM starts this register from all ones. Its bytes are kept, but not in silence. */
static void warn_of_defaults(Assembler *as, const Header *header) {
    for (size_t i = 0; i < FIELD_COUNT && generation_of(&as->target) >= GFX10; i++)
        if (fields[i].bit / 32 == RSRC2 / 32 && !header->value_at[i]) {
            report_at(as, GFXMC_WARNING, as->statement,
                      "%s is not given, and on %s every field of compute_pgm_rsrc2 starts with all its bits set",
                      fields[i].name, as->target.processor->name);
            return;
        }
}

void read_kernel_code(Assembler *as, int unused) {
    (void)unused;
    require_hsa(as, false, ".end_amd_kernel_code_t");
    Header header = {0};
    set_defaults(require_target(as), header.bytes);
    do
        read_block_line(as, read_line, &header);
    while (!header.ended && next_statement(as));
    if (!header.ended)
        fail_at(as, as->statement, "this .amd_kernel_code_t has no .end_amd_kernel_code_t");
    warn_of_defaults(as, &header);
    for (unsigned offset = 0; offset < HEADER_SIZE; offset += 8)
        emit_piece(as, &header, offset, 8);
}
