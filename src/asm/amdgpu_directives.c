/* The table of the target's directives, and the ones that fit on a line. */
#include "asm/amdgpu_directives.h"

#include <inttypes.h>

#include "asm/lex.h"
#include "asm/recent_lines.h"
#include "container/metadata_parse.h"
#include "core/message.h"
#include "core/target.h"

/* ---- Shared pieces ---- */

bool read_block_line(Assembler *as, void (*read)(Assembler *as, void *block), void *block) {
    jmp_buf outer;
    memcpy(outer, as->recovery, sizeof outer);
    volatile bool succeeded = false;
    if (setjmp(as->recovery)) {
        as->at = end_of_statement(as->at);
        as->nesting = 0;
        as->values.count = 0;
    } else {
        read(as, block);
        succeeded = true;
    }
    memcpy(as->recovery, outer, sizeof outer);
    return succeeded;
}

void skip_block(Assembler *as, const char *end) {
    const char *start = as->at;
    while (next_statement(as))
        if (accept_word(as, end))
            return;
    spend_work(as, (uint64_t)(as->at - start));
    as->at = start;
}

int64_t parse_bounded(Assembler *as, int64_t least, int64_t most, const char *what) {
    const char *at = as->at;
    int64_t value = parse_absolute(as);
    if (value < least || value > most)
        fail_at(as, at, "%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64, what, least, most, value);
    return value;
}

static Span directive_name(const Assembler *as) {
    return (Span){as->statement, (size_t)(end_of_word(as->statement) - as->statement)};
}

void require_hsa(Assembler *as, bool wanted, const char *end) {
    if ((as->system == SYSTEM_AMDHSA) == wanted)
        return;
    if (end)
        skip_block(as, end);
    if (wanted)
        fail_at(as, as->statement, "%.*s needs the triple amdgcn-amd-amdhsa", QUOTED(directive_name(as)));
    fail_at(as, as->statement,
            "for amdhsa, %.*s belongs to code object version 2, which is no longer supported; write the target with "
            ".amdgcn_target and each kernel with .amdhsa_kernel",
            QUOTED(directive_name(as)));
}

void emit_note(Assembler *as, const char *owner, unsigned type, const void *data, size_t size) {
    push_section(as);
    switch_section(as, plain_section(as, SPAN(".note"), SHT_NOTE, as->system == SYSTEM_AMDHSA ? SHF_ALLOC : 0));
    emit_bytes(as, &(Elf64_Nhdr){(uint32_t)strlen(owner) + 1, (uint32_t)size, type}, sizeof(Elf64_Nhdr));
    emit_bytes(as, owner, strlen(owner) + 1);
    emit_alignment(as, 4);
    emit_bytes(as, data, size);
    emit_alignment(as, 4);
    pop_section(as);
}

/* ---- The target ---- */

/* Only HSA's target IDs carry settings. */
static const char *full_target_id(Assembler *as) {
    char id[MAX_TARGET_ID];
    as->scratch.count = 0;
    buffer_format(as->job, &as->scratch, "%s-%s", as->triple,
                  as->system == SYSTEM_AMDHSA ? format_target_id(&as->target, id) : as->target.processor->name);
    return as->scratch.items;
}

static void adopt_target_id(Assembler *as, Span text, const char *at) {
    const char *id = text.text;
    for (int parts = 0; id && parts < 4; parts++)
        id = (id = strchr(id, '-')) ? id + 1 : NULL;
    if (!id || strncmp(text.text, "amdgcn-", 7) != 0)
        fail_at(as, at, "expected a triple and a processor, as in \"amdgcn-amd-amdhsa--gfx942\"");
    gfxmc_target target;
    gfxmc_error error;
    if (!gfxmc_target_init(&target, id, &error))
        fail_at(as, at, "%s%s", error.message,
                strstr(id, "+xnack") || strstr(id, "+sram") ? "; settings are now written as in gfx900:xnack+" : "");
    adopt_target(as, &target, (Span){text.text, (size_t)(id - 1 - text.text)});
}

static void read_target(Assembler *as, int makes_note) {
    if (makes_note)
        require_hsa(as, false, NULL);
    const char *at = as->at;
    Span text = parse_string(as);
    if (!as->target.processor)
        adopt_target_id(as, text, at);
    else if (!span_is(text, full_target_id(as)))
        fail_at(as, at, "this names the target \"%.*s\", but the assembler was set up for \"%s\"", QUOTED(text),
                as->scratch.items);
    if (makes_note)
        emit_note(as, "AMD", NOTE_ISA_NAME, text.text, text.size);
}

static void read_code_object_version(Assembler *as, int unused) {
    (void)unused;
    require_hsa(as, true, NULL);
    as->code_object_version = (unsigned)parse_bounded(as, 4, 6, "the code object version");
}

static _Noreturn void refuse_mode(Assembler *as, Span name) {
    Suggestions suggestions = {.word = name.text, .size = name.size};
    for (unsigned i = 0; i < FEATURE_COUNT; i++)
        if (isa_features[i].is_mode)
            consider_name(&suggestions, isa_text + isa_features[i].name);
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say_suggestions(&message, &suggestions);
    fail_at(as, name.text, "unknown mode '%.*s'%s", QUOTED(name), text);
}

/* .gfxmc_mode +wavefrontsize64, -real-true16. Unlike in -mattr, one wave size replaces the other. */
static void read_modes(Assembler *as, int unused) {
    (void)unused;
    require_target(as);
    do {
        if (*as->at != '+' && *as->at != '-')
            fail_at(as, as->at, "expected a mode with its sign, such as +wavefrontsize64");
        bool on = *as->at == '+';
        Span name = {as->at + 1, strspn(as->at + 1, "abcdefghijklmnopqrstuvwxyz0123456789-")};
        Feature mode = 0;
        while (mode < FEATURE_COUNT &&
               !(isa_features[mode].is_mode && span_is(name, isa_text + isa_features[mode].name)))
            mode++;
        if (mode == FEATURE_COUNT)
            refuse_mode(as, name);
        if (mode == FEATURE_WAVEFRONTSIZE32 || mode == FEATURE_WAVEFRONTSIZE64)
            target_set_feature(
                &as->target, mode == FEATURE_WAVEFRONTSIZE32 ? FEATURE_WAVEFRONTSIZE64 : FEATURE_WAVEFRONTSIZE32, !on);
        target_set_feature(&as->target, mode, on);
        forget_lines(as->recent_lines);
        move_to(as, name.text + name.size);
    } while (accept_char(as, ','));
}

static void read_elf_header(Assembler *as, int unused) {
    (void)unused;
    ElfIdentity identity = {.os_abi = (uint8_t)parse_bounded(as, 0, UINT8_MAX, "the OS ABI")};
    expect_char(as, ',');
    identity.abi_version = (uint8_t)parse_bounded(as, 0, UINT8_MAX, "the ABI version");
    expect_char(as, ',');
    identity.flags = (uint32_t)parse_bounded(as, 0, UINT32_MAX, "the flags");
    as->amdgpu->identity = identity;
    as->amdgpu->has_identity = true;
}

/* ---- Symbols ---- */

static void read_lds(Assembler *as, int unused) {
    (void)unused;
    const gfxmc_target *target = require_target(as);
    const char *name_at = as->at;
    Symbol *symbol = symbol_named(as, parse_name(as, "a symbol's name"));
    expect_char(as, ',');
    bool spans_two_units = generation_of(target) >= GFX10 && !has_feature(target, FEATURE_CUMODE);
    int64_t most = (int64_t)target_property(target, PROPERTY_LDS_PER_WORKGROUP) * (spans_two_units ? 2 : 1);
    int64_t size = parse_bounded(as, 0, most, "a size in LDS"), alignment = 4;
    if (accept_char(as, ',')) {
        const char *at = as->at;
        alignment = parse_bounded(as, 1, 1 << 30, "the alignment");
        if (alignment & (alignment - 1))
            fail_at(as, at, "the alignment must be a power of two");
    }
    expect_end(as);
    declare_common(as, symbol, (uint64_t)size, (uint32_t)alignment, SECTION_INDEX_LDS, name_at);
    symbol->type = STT_OBJECT;
    if (!symbol->has_binding)
        set_binding(symbol, STB_GLOBAL);
}

static void read_kernel_symbol(Assembler *as, int unused) {
    (void)unused;
    require_hsa(as, false, NULL);
    symbol_named(as, parse_name(as, "a kernel's name"))->type = SYMBOL_TYPE_HSA_KERNEL;
    begin_kernel_scope(as);
}

/* .gfxmc_symbol_name SYMBOL, "NAME": for a name in the object that source cannot spell. */
static void read_symbol_name(Assembler *as, int unused) {
    (void)unused;
    Symbol *symbol = symbol_named(as, parse_name(as, "a symbol's name"));
    expect_char(as, ',');
    const char *at = as->at;
    Span name = parse_string(as);
    if (!name.size || memchr(name.text, 0, name.size))
        fail_at(as, at, "a name cannot be empty or hold a zero byte");
    symbol->name = intern_name(as, name);
}

/* ---- What is gone ---- */

typedef enum Successor { BY_VERSION, BY_TARGET, BY_METADATA, BY_SECTION, BY_GLOBL } Successor;

static void refuse_version_2(Assembler *as, int successor) {
    static const char successors[][32] = {".amdhsa_code_object_version", ".amdgcn_target", ".amdgpu_metadata",
                                          ".text, .data or .rodata", ".globl or .hidden"};
    if (successor == BY_METADATA)
        skip_block(as, ".end_amd_amdgpu_hsa_metadata");
    fail_at(as, as->statement, "%.*s belongs to code object version 2, which is no longer supported; %s replaced it",
            QUOTED(directive_name(as)), successors[successor]);
}

const Directive amdgpu_directives[] = {
    {".amdgcn_target", read_target, false},
    {".amd_amdgpu_isa", read_target, true},
    {".amdhsa_code_object_version", read_code_object_version, 0},
    {".amdhsa_kernel", read_kernel, 0},
    {".amdgpu_metadata", read_metadata, METADATA_HSA},
    {".amdgpu_pal_metadata", read_metadata, METADATA_PAL},
    {".amd_amdgpu_pal_metadata", read_pal_registers, 0},
    {".amdgpu_lds", read_lds, 0},
    {".amdgpu_hsa_kernel", read_kernel_symbol, 0},
    {".amd_kernel_code_t", read_kernel_code, 0},
    {".gfxmc_mode", read_modes, 0},
    {".gfxmc_symbol_name", read_symbol_name, 0},
    {".gfxmc_elf_header", read_elf_header, 0},
    {".hsa_code_object_version", refuse_version_2, BY_VERSION},
    {".hsa_code_object_isa", refuse_version_2, BY_TARGET},
    {".amd_amdgpu_hsa_metadata", refuse_version_2, BY_METADATA},
    {".hsatext", refuse_version_2, BY_SECTION},
    {".hsadata_global_agent", refuse_version_2, BY_SECTION},
    {".hsadata_global_program", refuse_version_2, BY_SECTION},
    {".hsarodata_readonly_agent", refuse_version_2, BY_SECTION},
    {".amdgpu_hsa_module_global", refuse_version_2, BY_GLOBL},
    {".amdgpu_hsa_program_global", refuse_version_2, BY_GLOBL},
    {0},
};

void amdgpu_begin(Assembler *as) {
    as->amdgpu = NEW(as->job, Amdgpu, 1);
}

void amdgpu_end(Assembler *as) {
    static const uint8_t os_abis[] = {
        [SYSTEM_AMDHSA] = OSABI_HSA, [SYSTEM_AMDPAL] = OSABI_PAL, [SYSTEM_MESA3D] = OSABI_MESA3D};
    finish_pal_metadata(as);
    ElfIdentity identity = as->amdgpu->has_identity
                               ? as->amdgpu->identity
                               : elf_identity(require_target(as), os_abis[as->system], as->code_object_version);
    as->header.os_abi = identity.os_abi;
    as->header.abi_version = identity.abi_version;
    as->header.flags = identity.flags;
}

void amdgpu_check(Assembler *as) {
    finish_kernels(as);
}
