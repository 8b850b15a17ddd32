#define _GNU_SOURCE
#include "calls.h"

#include <stdarg.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "expect.h"

#define TEXT(name, text) (&(gfxmc_input){name, text, strlen(text)})

/* ---- Transcripts ---- */

static bool note_bytes(void *context, const void *data, size_t size) {
    Transcript *transcript = context;
    EXPECT(size <= TRANSCRIPT_ROOM - transcript->size);
    if (size)
        memcpy(transcript->text + transcript->size, data, size);
    transcript->size += size;
    return true;
}

__attribute__((format(printf, 2, 3))) static bool note(Transcript *transcript, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    return note_bytes(transcript, line, strlen(line));
}

static void note_diagnostic(void *transcript, const gfxmc_diagnostic *diagnostic) {
    char text[GFXMC_MAX_DIAGNOSTIC];
    note_bytes(transcript, text, gfxmc_format_diagnostic(diagnostic, false, text));
}

static gfxmc_status note_result(Transcript *transcript, gfxmc_status status, gfxmc_bytes *bytes) {
    EXPECT(status == GFXMC_OK || !bytes->data);
    note_bytes(transcript, bytes->data, bytes->size);
    gfxmc_bytes_free(bytes);
    return status;
}

#define WRITER(transcript) (&(gfxmc_writer){note_bytes, transcript})
#define REPORTER(transcript) (&(gfxmc_reporter){note_diagnostic, transcript})

/* ---- Inputs ---- */

static const char macros[] = ".macro kernel name, loads=2, rest:vararg\n"
                             ".text\n.globl \\name\n.protected \\name\n.p2align 8\n.type \\name,@function\n"
                             "\\name: .cfi_startproc\n"
                             ".loc 1 3\n"
                             ".set i, 0\n"
                             ".rept \\loads\n"
                             "global_load_dword v[1+i%4], v0, s[0:1] offset:4*(i%64)\n"
                             ".set i, i+1\n"
                             ".endr\n"
                             "1: s_add_u32 s4, s4, helper@rel32@lo+4\n"
                             "s_add_u32 s6, s6, table@gotpcrel32@lo+4\n"
                             ".irp r,5,6\n"
                             ".if \\r > 5\nv_mul_f32 v\\r, 0.25e1, v1\n.else\ns_cbranch_scc0 2f\n.endif\n"
                             ".endr\n"
                             "s_cbranch_vccz 1b\n"
                             "2: s_endpgm\n"
                             ".cfi_endproc\n"
                             ".size \\name, .-\\name\n"
                             ".rodata\n.p2align 6\n"
                             ".amdhsa_kernel \\name\n"
                             ".amdhsa_next_free_vgpr max(registers, later)\n"
                             ".amdhsa_next_free_sgpr 16\n"
                             ".amdhsa_accum_offset 8\n"
                             ".end_amdhsa_kernel\n"
                             ".endm\n";

/* Each kernel lacks a wait, for the checker to find. */
static const char program[] =
    ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n"
    ".include \"macros\"\n"
    ".cfi_sections .debug_frame\n"
    ".file 0 \"/\" \"k.c\" md5 0x0123456789abcdef0123456789abcdef\n"
    ".file 1 \"/\" \"k.h\" md5 0x0123456789abcdef0123456789abcdee\n"
    "kernel _Z5scaleIfEvPT_, 2\n"
    "kernel plain, loads\n"
    ".set later, 8\n"
    ".section .rodata.str,\"aMS\",@progbits,1\n.asciz \"words\"\n"
    ".data\n.globl table\ntable: .quad plain\n.uleb128 end-table\n.incbin \"macros\", 0, 6\nend: .comm shared, 8, 8\n"
    ".print \"printed\"\n.warning \"warned\"\n"
    ".amdgpu_metadata\n"
    "amdhsa.version: [1, 2]\n"
    "amdhsa.kernels:\n"
    "  - .name: plain\n"
    "    .symbol: 'plain.kd'\n"
    "    .args: [{.name: x, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]\n"
    "    .kernarg_segment_size: 8\n"
    "    .kernarg_segment_align: 8\n"
    "    .group_segment_fixed_size: 0\n"
    "    .private_segment_fixed_size: 0\n"
    "    .wavefront_size: 64\n"
    "    .sgpr_count: 16\n"
    "    .vgpr_count: 8\n"
    "    .max_flat_workgroup_size: 256\n"
    "ratio: !float 0.5\n"
    ".end_amdgpu_metadata\n";

static const char helper[] = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.globl helper\n.hidden helper\n"
                             ".type helper,@function\nhelper: s_setpc_b64 s[30:31]\n";

/* Enough code for threads to share one code object, and more metadata than fits in its reader's first block. */
#define SEVEN(text) text text text text text text text
static const char large_program[] = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n"
                                    ".type f,@function\nf: .fill 33000,8,0x7e0002ff\ns_endpgm\n"
                                    ".type g,@function\ng: s_endpgm\n"
                                    ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels: []\n"
                                    "zeros: [" SEVEN(SEVEN(SEVEN("0,"))) "0]\n.end_amdgpu_metadata\n";

static gfxmc_input object, code_object, large_object, long_name, member, archive, bundles;

static bool open_macros(void *context, const char *name, const char *from, gfxmc_input *file) {
    (void)context, (void)from;
    *file = *TEXT("macros", macros);
    return strcmp(name, "macros") == 0;
}

static gfxmc_assemble_options options_for(Transcript *transcript, gfxmc_output_kind output) {
    static const gfxmc_definition definitions[] = {{"registers", 7}, {"loads", 3}};
    return (gfxmc_assemble_options){.output = output,
                                    .definitions = definitions,
                                    .definition_count = 2,
                                    .includer = {open_macros, NULL},
                                    .reporter = *REPORTER(transcript),
                                    .dwarf_version = 5,
                                    .messages = *WRITER(transcript)};
}

static gfxmc_target target_named(const char *name) {
    gfxmc_target target;
    EXPECT(gfxmc_target_init(&target, name, NULL));
    return target;
}

/* At an odd address and with nothing after it, for the sanitizers. */
static gfxmc_input kept(const char *name, const void *data, size_t size) {
    char *copy = malloc(1 + size);
    EXPECT(copy);
    return (gfxmc_input){name, memcpy(copy + 1, data, size), size};
}

static gfxmc_input assembled(Transcript *scratch, const char *source, gfxmc_output_kind output) {
    gfxmc_assemble_options options = options_for(scratch, output);
    gfxmc_bytes bytes;
    if (gfxmc_assemble(TEXT("source", source), &options, &bytes) != GFXMC_OK)
        fwrite(scratch->text, 1, scratch->size, stderr);
    EXPECT(bytes.data);
    gfxmc_input result = kept("binary", bytes.data, bytes.size);
    gfxmc_bytes_free(&bytes);
    return result;
}

static void add_member(Transcript *out, const char *name, const void *data, size_t size) {
    note(out, "%-48s%-10zu`\n", name, size);
    note_bytes(out, data, size);
    note_bytes(out, "\n", size % 2);
}

/* A bundle that holds the code object twice, compressed with zstd or with zlib. */
static void add_bundle(Transcript *out, bool zstd) {
    static const char id[] = "hipv4-amdgcn-amd-amdhsa--gfx942";
    Transcript *plain = calloc(1, sizeof *plain);
    EXPECT(plain);
    note(plain, "__CLANG_OFFLOAD_BUNDLE__");
    note_bytes(plain, &(uint64_t){2}, 8);
    for (uint64_t i = 0, start = 32 + 2 * (24 + strlen(id)); i < 2; i++) {
        note_bytes(plain, (uint64_t[]){start + i * code_object.size, code_object.size, strlen(id)}, 24);
        note(plain, "%s", id);
    }
    for (int i = 0; i < 2; i++)
        note_bytes(plain, code_object.data, code_object.size);

    uint8_t stream[16 << 10];
    uLongf size = sizeof stream;
    if (zstd)
        size = ZSTD_compress(stream, size, plain->text, plain->size, 1);
    EXPECT(zstd ? !ZSTD_isError(size) : compress(stream, &size, (uint8_t *)plain->text, plain->size) == Z_OK);
    note_bytes(out, (char[]){'C', 'C', 'O', 'B', 3, 0, (char)zstd, 0}, 8);
    note_bytes(out, (uint64_t[]){32 + size, plain->size, 0}, 24);
    note_bytes(out, stream, size);
    free(plain);
}

static gfxmc_status link_with_archive(gfxmc_bytes *out, const gfxmc_reporter *reporter) {
    gfxmc_link_options options = {.no_undefined = true, .gc_sections = true, .build_id = GFXMC_BUILD_ID_SHA1};
    return gfxmc_link((gfxmc_input[]){object, archive}, 2, &options, reporter, out);
}

void prepare_calls(void) {
    static const char long_names[] = "a-member-with-a-long-name.o/\n";
    Transcript *scratch = calloc(1, sizeof *scratch);
    EXPECT(scratch);
    object = assembled(scratch, program, GFXMC_OBJECT);
    large_object = assembled(scratch, large_program, GFXMC_CODE_OBJECT);
    member = assembled(scratch, helper, GFXMC_OBJECT);

    scratch->size = 0;
    note(scratch, "%s_Z15000", helper);
    for (int i = 0; i < 5000; i++)
        note(scratch, "abc");
    note_bytes(scratch, "Pf: s_endpgm", sizeof "Pf: s_endpgm");
    long_name = assembled(scratch, scratch->text, GFXMC_OBJECT);

    scratch->size = 0;
    note(scratch, "!<arch>\n");
    add_member(scratch, "//", long_names, strlen(long_names));
    add_member(scratch, "/0", member.data, member.size);
    add_member(scratch, "short.o/", member.data, member.size);
    archive = kept("archive", scratch->text, scratch->size);

    gfxmc_bytes linked;
    EXPECT(link_with_archive(&linked, NULL) == GFXMC_OK);
    code_object = kept("linked", linked.data, linked.size);
    gfxmc_bytes_free(&linked);

    scratch->size = 0;
    add_bundle(scratch, true);
    add_bundle(scratch, false);
    bundles = kept("bundles", scratch->text, scratch->size);
    free(scratch);
}

/* ---- From source ---- */

static gfxmc_status assemble(Transcript *transcript, const char *source, gfxmc_assemble_options options) {
    gfxmc_bytes bytes;
    return note_result(transcript, gfxmc_assemble(TEXT("source", source), &options, &bytes), &bytes);
}

static gfxmc_status assemble_object(Transcript *transcript) {
    return assemble(transcript, program, options_for(transcript, GFXMC_OBJECT));
}

static gfxmc_status assemble_raw_code(Transcript *transcript) {
    return assemble(transcript, helper, options_for(transcript, GFXMC_RAW_CODE));
}

static gfxmc_status assemble_text(Transcript *transcript) {
    gfxmc_assemble_options options = options_for(transcript, GFXMC_TEXT);
    options.show_encoding = true;
    return gfxmc_assemble_to(TEXT("source", program), &options, WRITER(transcript));
}

static gfxmc_status assemble_with_debugging(Transcript *transcript) {
    gfxmc_assemble_options options = options_for(transcript, GFXMC_CODE_OBJECT);
    options.debug = true;
    return gfxmc_assemble_to(TEXT("source", helper), &options, WRITER(transcript));
}

static gfxmc_status assemble_for_pal(Transcript *transcript) {
    gfxmc_target target = target_named("gfx1100");
    gfxmc_assemble_options options = options_for(transcript, GFXMC_CODE_OBJECT);
    options.target = &target;
    options.triple = "amdgcn--amdpal";
    return assemble(transcript,
                    "s_endpgm\n.amdgpu_pal_metadata\namdpal.pipelines:\n  - .registers: {0x2e12: 1}\n"
                    ".end_amdgpu_pal_metadata\n",
                    options);
}

static gfxmc_status assemble_string(Transcript *transcript, const char *source) {
    gfxmc_bytes bytes;
    gfxmc_text messages;
    gfxmc_status status = gfxmc_assemble_string(source, "gfx942", &bytes, &messages);
    if (status == GFXMC_NO_MEMORY)
        EXPECT(strcmp(messages.data, "gfxmc: error: out of memory\n") == 0);
    else
        note_bytes(transcript, messages.data, messages.size);
    gfxmc_text_free(&messages);
    return note_result(transcript, status, &bytes);
}

static gfxmc_status assemble_good_string(Transcript *transcript) {
    return assemble_string(transcript, ".warning \"early\"\n.rept 3000\nv_mov_b32 v0, 1\n.endr\n");
}

static gfxmc_status assemble_bad_string(Transcript *transcript) {
    return assemble_string(transcript, ".macro m\nv_mov_b23 v0, 1\n.endm\nm\n.bite 1\n"
                                       ".amdgpu_metadata\na: [\n.end_amdgpu_metadata\n");
}

static gfxmc_status link_objects(Transcript *transcript) {
    gfxmc_bytes bytes = {0};
    return note_result(transcript, link_with_archive(&bytes, REPORTER(transcript)), &bytes);
}

static gfxmc_status link_twice(Transcript *transcript) {
    gfxmc_bytes bytes = {0};
    return note_result(transcript, gfxmc_link((gfxmc_input[]){object, object}, 2, NULL, REPORTER(transcript), &bytes),
                       &bytes);
}

static gfxmc_status check_source(Transcript *transcript) {
    gfxmc_assemble_options source = options_for(transcript, GFXMC_OBJECT);
    return gfxmc_check(TEXT("source", program), &(gfxmc_check_options){.source = &source}, REPORTER(transcript));
}

/* ---- From binaries ---- */

static const gfxmc_walk_options on_threads = {.threads = 2};

static gfxmc_status disassemble(Transcript *transcript, const gfxmc_input *input, gfxmc_disassemble_options options) {
    return gfxmc_disassemble(input, &options, WRITER(transcript), REPORTER(transcript));
}

static gfxmc_status disassemble_object(Transcript *transcript) {
    return disassemble(transcript, &object, (gfxmc_disassemble_options){.live = true, .bytes = true});
}

static gfxmc_status disassemble_graph(Transcript *transcript) {
    return disassemble(transcript, &code_object, (gfxmc_disassemble_options){.graph = true, .kernel = "*scale<*"});
}

static gfxmc_status disassemble_bundles(Transcript *transcript) {
    return disassemble(transcript, &bundles, (gfxmc_disassemble_options){.walk = on_threads});
}

static gfxmc_status disassemble_large(Transcript *transcript) {
    return disassemble(transcript, &large_object, (gfxmc_disassemble_options){.walk = on_threads});
}

static gfxmc_status disassemble_into_text(Transcript *transcript) {
    gfxmc_text text = {0};
    gfxmc_writer writer = gfxmc_text_writer(&text);
    gfxmc_disassemble_options options = {.walk.processor = "gfx900"};
    gfxmc_status status = gfxmc_disassemble(TEXT("hex", "7E000281 BF810000"), &options, &writer, NULL);
    EXPECT((status == GFXMC_STOPPED) == text.out_of_memory && strlen(text.data) == text.size);
    note_bytes(transcript, text.data, text.size);
    gfxmc_text_free(&text);
    return status == GFXMC_STOPPED ? GFXMC_NO_MEMORY : status;
}

static gfxmc_status list(Transcript *transcript, const gfxmc_input *input, gfxmc_listing_options options) {
    options.code = options.relocations = options.demangle = options.label_branches = true;
    return gfxmc_list(input, &options, WRITER(transcript), REPORTER(transcript));
}

static gfxmc_status list_everything(Transcript *transcript) {
    return list(transcript, &code_object,
                (gfxmc_listing_options){.all_sections = true,
                                        .section_headers = true,
                                        .symbols = true,
                                        .dynamic_symbols = true,
                                        .dynamic_relocations = true,
                                        .contents = true});
}

static gfxmc_status list_archive(Transcript *transcript) {
    return list(transcript, &archive, (gfxmc_listing_options){.walk = on_threads});
}

static gfxmc_status list_large(Transcript *transcript) {
    return list(transcript, &large_object, (gfxmc_listing_options){.walk = on_threads});
}

/* To demangle it takes more than a small stack holds. */
static gfxmc_status list_long_name(Transcript *transcript) {
    return list(transcript, &long_name, (gfxmc_listing_options){0});
}

static gfxmc_status show_table(Transcript *transcript) {
    gfxmc_info_options options = {.arguments = true, .walk = on_threads};
    return gfxmc_info(&bundles, &options, WRITER(transcript), REPORTER(transcript));
}

static gfxmc_status show_json(Transcript *transcript) {
    gfxmc_info_options options = {.json = true, .arguments = true, .kernel = "pl*"};
    return gfxmc_info(&object, &options, WRITER(transcript), REPORTER(transcript));
}

static gfxmc_status check_bundles(Transcript *transcript) {
    gfxmc_check_options options = {.walk = on_threads, .json = *WRITER(transcript)};
    return gfxmc_check(&bundles, &options, REPORTER(transcript));
}

static gfxmc_status check_large(Transcript *transcript) {
    gfxmc_check_options options = {.walk = on_threads, .json = *WRITER(transcript)};
    return gfxmc_check(&large_object, &options, REPORTER(transcript));
}

static bool note_code_object(void *transcript, const gfxmc_code_object *found) {
    return note(transcript, "%s %s %d\n", found->file.name, found->target_id, (int)gfxmc_identify(&found->file)) &&
           note_bytes(transcript, found->file.data, found->file.size);
}

static gfxmc_status extract(Transcript *transcript) {
    return gfxmc_each_code_object(&bundles, &(gfxmc_walk_options){.processor = "gfx942"}, note_code_object, transcript,
                                  REPORTER(transcript));
}

/* Each instruction goes through the whole core: to text and back, and to operands and back. */
static bool note_kernel(void *transcript, const gfxmc_kernel *kernel) {
    gfxmc_code code = kernel->code;
    for (gfxmc_instruction decoded, parsed, built; gfxmc_next_instruction(&code, &decoded) > 0;) {
        char text[GFXMC_MAX_TEXT];
        gfxmc_operand operands[GFXMC_MAX_OPERANDS];
        uint8_t bytes[GFXMC_MAX_SIZE];
        uint64_t destination = 0;
        gfxmc_print(&code.target, &decoded, NULL, text);
        size_t count = gfxmc_operands(&code.target, &decoded, operands);
        EXPECT(gfxmc_parse(&code.target, text, &parsed, NULL));
        EXPECT(gfxmc_build(&code.target, gfxmc_find_opcode(gfxmc_mnemonic(&parsed)), operands, count, &built, NULL));
        gfxmc_branch_target(&built, code.address, &destination);
        note(transcript, "%s: %s %d %d\n", kernel->name, text, (int)gfxmc_control_flow(&built), (int)destination);
        note_bytes(transcript, bytes, gfxmc_encode(&built, bytes));
    }
    return true;
}

static gfxmc_status walk_kernels(Transcript *transcript) {
    return gfxmc_each_kernel(&code_object, note_kernel, transcript, REPORTER(transcript));
}

static bool note_resources(void *transcript, const gfxmc_kernel_info *info) {
    return note(transcript, "%s has %zu arguments\n", info->demangled_name, info->argument_count);
}

static gfxmc_status walk_resources(Transcript *transcript) {
    return gfxmc_each_kernel_info(&code_object, note_resources, transcript, REPORTER(transcript));
}

/* ---- About instructions ---- */

static gfxmc_status read_hex(Transcript *transcript) {
    gfxmc_bytes bytes = {0};
    return note_result(transcript,
                       gfxmc_read_hex(TEXT("hex", "68 65 78"), GFXMC_HEX_PASTED, REPORTER(transcript), &bytes), &bytes);
}

static gfxmc_status list_hex(Transcript *transcript) {
    gfxmc_target target = target_named("gfx900");
    return gfxmc_list_hex(TEXT("hex", "0 0 0x81 0xbf 255 255 255 255"), GFXMC_HEX_NUMBERS, &target, true,
                          REPORTER(transcript), WRITER(transcript));
}

static gfxmc_status look_up(Transcript *transcript, const char *name, bool json) {
    gfxmc_isa_query query = {.names = &name, .name_count = 1, .json = json};
    return gfxmc_isa(&query, WRITER(transcript), REPORTER(transcript));
}

static gfxmc_status look_up_instruction(Transcript *transcript) {
    return look_up(transcript, "s_load_dwordx2", false);
}

static gfxmc_status look_up_processor(Transcript *transcript) {
    return look_up(transcript, "gfx942", true);
}

static gfxmc_status look_up_feature(Transcript *transcript) {
    return look_up(transcript, "mai-insts", false);
}

static gfxmc_status explain(Transcript *transcript) {
    gfxmc_target target = target_named("gfx1100");
    gfxmc_status status =
        gfxmc_explain(&target, "v_add_f32 v1, -v2, |v3| clamp", false, WRITER(transcript), REPORTER(transcript));
    return status ? status : gfxmc_explain_code(&target, "\0\0\xb0\xbf", 4, true, WRITER(transcript), NULL);
}

static gfxmc_status lower(Transcript *transcript) {
    static const char ir[] = "define amdgpu_cs void @f(i32 inreg %mode) {\n"
                             "  call void @llvm.amdgcn.s.setreg(i32 2049, i32 %mode)\n"
                             "  %x = call i32 @llvm.amdgcn.s.getreg(i32 2049)\n"
                             "  call void asm sideeffect \"s_nop 0\", \"\"()\n"
                             "  ret void\n}\n";
    gfxmc_target target = target_named("gfx900");
    gfxmc_instruction lowered[GFXMC_MAX_LOWERED];
    gfxmc_access access = {GFXMC_SET_TO_CONSTANT, GFXMC_HWREG(1, 0, 8), 0x55};
    EXPECT(gfxmc_lower_access(&target, access, NULL, 0, lowered, NULL) == 1);
    return gfxmc_lower(TEXT("ir", ir), &target, NULL, WRITER(transcript), REPORTER(transcript));
}

/* ---- The list ---- */

#define CALL(function, status, phrase) \
    { #function, function, GFXMC_##status, phrase }

const Call calls[] = {CALL(assemble_object, OK, ".debug_frame"),
                      CALL(assemble_raw_code, OK, "\x80\xbe"),
                      CALL(assemble_text, OK, "s_endpgm"),
                      CALL(assemble_with_debugging, OK, ".debug_info"),
                      CALL(assemble_for_pal, OK, "amdpal.pipelines"),
                      CALL(assemble_good_string, OK, "<source>:1:1: warning: early"),
                      CALL(assemble_bad_string, FAILED, "in macro 'm'"),
                      CALL(link_objects, OK, ".note.gnu.build-id"),
                      CALL(link_twice, FAILED, "'plain'"),
                      CALL(check_source, FAILED, "missing-wait"),
                      CALL(disassemble_object, OK, ".max_flat_workgroup_size"),
                      CALL(disassemble_graph, OK, "digraph"),
                      CALL(disassemble_bundles, OK, "ratio"),
                      CALL(disassemble_large, OK, "zeros"),
                      CALL(disassemble_into_text, OK, "v_mov_b32_e32 v0, 1"),
                      CALL(list_everything, OK, "void scale<float>(float*)"),
                      CALL(list_archive, OK, "archive(a-member-with-a-long-name.o)"),
                      CALL(list_large, OK, "<g>:"),
                      CALL(list_long_name, OK, "abc(float*)>:"),
                      CALL(show_table, OK, "global_buffer"),
                      CALL(show_json, OK, "\"global_buffer\""),
                      CALL(check_bundles, FAILED, "\"missing-wait\""),
                      CALL(check_large, OK, "\"findings\""),
                      CALL(extract, OK, "bundles(1:gfx942) gfx942 1"),
                      CALL(walk_kernels, OK, "plain: v_mul_f32_e32 v6, 0x40200000, v1"),
                      CALL(walk_resources, OK, "plain has 1 arguments"),
                      CALL(read_hex, OK, "hex"),
                      CALL(list_hex, OK, "s_endpgm"),
                      CALL(look_up_instruction, OK, "s_load_b64"),
                      CALL(look_up_processor, OK, "\"gfx942\""),
                      CALL(look_up_feature, OK, "gfx908"),
                      CALL(explain, OK, "s_endpgm"),
                      CALL(lower, OK, "s_getreg_b32"),
                      {0}};

void make_call(const Call *call, Transcript *out) {
    out->size = 0;
    out->status = call->run(out);
}

Transcript *right_transcript(const Call *call) {
    Transcript *transcript = malloc(sizeof *transcript);
    EXPECT(transcript);
    make_call(call, transcript);
    if (transcript->status != call->status ||
        !memmem(transcript->text, transcript->size, call->phrase, strlen(call->phrase))) {
        fprintf(stderr, "%s: expected status %d and '%s', but got %d and:\n%.*s\n", call->name, call->status,
                call->phrase, transcript->status, (int)transcript->size, transcript->text);
        exit(1);
    }
    return transcript;
}

bool same_transcripts(const Transcript *a, const Transcript *b) {
    return a->status == b->status && a->size == b->size && memcmp(a->text, b->text, a->size) == 0;
}
