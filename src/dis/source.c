/* gfxmc_disassemble, and the outline of a source file. */
#include <inttypes.h>
#include <stdatomic.h>

#include "check/views.h"
#include "container/walk.h"
#include "core/target.h"
#include "dis/source_print.h"
#include "gfxmc/hex.h"
#include "support/bytes.h"
#include "support/demangle.h"

/* ---- The top of the file ---- */

static const char *triple_of(const Source *source) {
    switch (source->os_abi) {
    case OSABI_HSA:
        return "amdgcn-amd-amdhsa";
    case OSABI_PAL:
        return "amdgcn-amd-amdpal";
    case OSABI_MESA3D:
        return "amdgcn-mesa-mesa3d";
    default:
        return "amdgcn--";
    }
}

static void print_llvm_command(const Printer *printer) {
    const gfxmc_target *target = &printer->source->object.target;
    PRINT(printer, "; For LLVM: llvm-mc -triple=%s -mcpu=%s", triple_of(printer->source), target->processor->name);
    if (target->sramecc >= GFXMC_OFF)
        PRINT(printer, " -mattr=%csramecc", target->sramecc == GFXMC_ON ? '+' : '-');
    if (target->xnack >= GFXMC_OFF)
        PRINT(printer, " -mattr=%cxnack", target->xnack == GFXMC_ON ? '+' : '-');
    print_text(printer, " -filetype=obj\n");
}

/* The directives that give the ELF header. */
static void print_identity(const Printer *printer) {
    const Source *source = printer->source;
    ElfIdentity actual = source->object.elf.identity;
    char id[MAX_TARGET_ID];
    PRINT(printer, "\t.amdgcn_target \"%s--%s\"\n", triple_of(source), format_target_id(&source->plain, id));
    unsigned version = code_object_version(actual);
    version = version < 4 ? 4 : version > 6 ? 6 : version;
    if (source->os_abi == OSABI_HSA && !source->is_raw)
        PRINT(printer, "\t.amdhsa_code_object_version %u\n", version);
    ElfIdentity made =
        elf_identity(source->options->portable ? &source->object.target : &source->plain, source->os_abi, version);
    if (made.os_abi == actual.os_abi && made.abi_version == actual.abi_version && made.flags == actual.flags)
        return;
    PRINT(printer, "\t%s.gfxmc_elf_header %u, %u, %#" PRIx32 " ; the OS ABI, its version and the flags\n",
          source->options->portable ? "; " : "", actual.os_abi, actual.abi_version, actual.flags);
    if (source->options->portable)
        job_say(printer->job, GFXMC_WARNING, source->object.elf.input.name,
                "portable source cannot give this ELF header");
}

static void print_modes(const Printer *printer) {
    const Source *source = printer->source;
    for (Feature mode = 0; mode < FEATURE_COUNT && !source->options->portable; mode++) {
        bool is_on = has_feature(&source->in_wave[1], mode);
        bool is_apart = mode == FEATURE_WAVEFRONTSIZE32 || mode == FEATURE_WAVEFRONTSIZE64 || mode == FEATURE_XNACK ||
                        mode == FEATURE_SRAMECC;
        if (!is_apart && isa_features[mode].is_mode && is_on != has_feature(&source->plain, mode))
            PRINT(printer, "\t.gfxmc_mode %c%s\n", is_on ? '+' : '-', isa_text + isa_features[mode].name);
    }
}

static void print_homeless_symbol(const Printer *printer, const SourceSymbol *symbol) {
    const ElfSymbol *elf = &symbol->elf;
    print_attributes(printer, symbol);
    if (elf->section == RESERVED_SECTION(SHN_ABS))
        PRINT(printer, "\t.set %s, %#" PRIx64 "\n", symbol->spelling, elf->value);
    if (elf->section == RESERVED_SECTION(SHN_COMMON))
        PRINT(printer, "\t.comm %s, %" PRIu64 ", %d\n", symbol->spelling, elf->size,
              __builtin_ctzll(elf->value ? elf->value : 1));
    else if (elf->section == RESERVED_SECTION(SECTION_INDEX_LDS))
        PRINT(printer, "\t.amdgpu_lds %s, %" PRIu64 ", %" PRIu64 "\n", symbol->spelling, elf->size, elf->value);
    else if (elf->size)
        PRINT(printer, "\t.size %s, %" PRIu64 "\n", symbol->spelling, elf->size);
}

static bool is_in_source(const Source *source, const SourceSymbol *symbol) {
    return symbol->spelling && (symbol->point.section ? chunk_at(source, symbol->point)->is_kept
                                                      : symbol->is_reached || !source->options->kernel);
}

static void print_top(const Printer *printer) {
    const Source *source = printer->source;
    const char *name = source->object.elf.input.name ? source->object.elf.input.name : "";
    print_text(printer, "; ");
    print_harmless(printer, name, strlen(name));
    print_text(printer, "\n");
    if (section_named(&source->object.elf, ".debug_info") || section_named(&source->object.elf, ".debug_line"))
        print_text(printer, "; Its debug information is left out.\n");
    if (source->options->portable)
        print_llvm_command(printer);
    print_identity(printer);
    print_modes(printer);
    /* The linker fills the global offset table in the order in which it first meets the symbols. */
    EACH (slot, source->got) {
        const SourceSymbol *symbol = slot->symbol ? slot->symbol : symbol_near(source, slot->target);
        bool repeats = slot > source->got.items && slot[-1].offset == slot->offset;
        if (symbol && !repeats && is_in_source(source, symbol) && source_binding(source, symbol) != STB_LOCAL)
            PRINT(printer, "\t%s %s\n", symbol->elf.binding == STB_WEAK ? ".weak" : ".globl", symbol->spelling);
    }
    bool has_imports = false;
    EACH (symbol, source->symbols)
        if (!symbol->point.section && is_in_source(source, symbol)) {
            print_homeless_symbol(printer, symbol);
            has_imports |= source->is_linked && symbol->elf.section == SHN_UNDEF && symbol->elf.binding != STB_WEAK;
        }
    if (has_imports)
        print_text(printer, "\t.section " IMPORTS_SECTION ", \"e\" ; the loader supplies the undefined symbols\n");
}

static void print_true_names(const Printer *printer) {
    const Source *source = printer->source;
    EACH (symbol, source->symbols) {
        if (!symbol->is_renamed || source_binding(source, symbol) == STB_LOCAL || !is_in_source(source, symbol) ||
            (symbol->elf.binding == STB_LOCAL && global_named(source, symbol->elf.name)))
            continue;
        if (source->options->portable) {
            job_say(printer->job, GFXMC_WARNING, source->object.elf.input.name,
                    "portable source cannot give %.200s its own name", symbol->spelling);
            continue;
        }
        PRINT(printer, "\t.gfxmc_symbol_name %s, \"", symbol->spelling);
        for (const uint8_t *at = (const uint8_t *)symbol->elf.name; *at; at++)
            PRINT(printer, *at < ' ' || *at > '~' || *at == '"' || *at == '\\' ? "\\%03o" : "%c", *at);
        print_text(printer, "\"\n");
    }
}

/* ---- Chunks ---- */

static void print_chunk_start(const Printer *printer) {
    const Chunk *chunk = printer->chunk;
    uint64_t alignment = chunk->alignment, whole = chunk->section->elf->alignment;
    if (chunk->opens_section) {
        PRINT(printer, "\n\t%s\n", chunk->section->directive);
        alignment = whole > alignment && whole <= 1U << 30 && !(whole & (whole - 1)) ? whole : alignment;
    } else if (chunk->symbol) {
        print_text(printer, "\n");
    }
    if (chunk->kind == CHUNK_CODE && chunk->symbol && strncmp(chunk->symbol->elf.name, "_Z", 2) == 0) {
        Buffer name = {0};
        add_demangled(printer->job, &name, chunk->symbol->elf.name);
        print_text(printer, "; ");
        print_harmless(printer, name.items, name.count);
        print_text(printer, "\n");
        job_free(printer->job, name.items);
    }
    if (chunk->changes_wave_size)
        PRINT(printer, "\t.gfxmc_mode +wavefrontsize%u\n", chunk->wave_size);
    if (alignment > 1)
        PRINT(printer, "\t.p2align %d\n", __builtin_ctzll(alignment));
}

static void print_chunk(Printer *printer, const Chunk *chunk) {
    const SourceSection *section = chunk->section;
    static const Mark no_marks[1];
    static const Reference no_references[1];
    const Mark *marks = section->marks.count ? section->marks.items : no_marks;
    const Reference *references = section->references.count ? section->references.items : no_references;
    printer->chunk = chunk;
    printer->data = section->elf->data;
    printer->mark = marks + first_mark(section, chunk->start);
    printer->marks_end = marks + section->marks.count;
    printer->reference = references + first_reference(section, chunk->start);
    printer->references_end = references + section->references.count;
    while (printer->mark < printer->marks_end && printer->mark->offset == chunk->start &&
           printer->mark->kind == MARK_END)
        printer->mark++;

    print_chunk_start(printer);
    if (chunk->kind == CHUNK_CODE)
        print_code(printer);
    else if (chunk->kind == CHUNK_DESCRIPTOR)
        print_descriptor_chunk(printer);
    else if (chunk->kind == CHUNK_METADATA)
        print_metadata_chunk(printer);
    else
        print_data(printer, chunk->start, chunk->end);
    print_ends(printer, chunk->end);
    if (chunk->end == section->elf->size)
        print_marks(printer, chunk->end, UINT64_MAX);
    output_drain(printer->job, printer->out);
}

static void print_batch(Job *job, void *context, size_t index, Output *out) {
    const Source *source = context;
    Printer printer = {.job = job, .out = out, .source = source};
    for (size_t i = source->batches.items[index]; i < source->batches.items[index + 1]; i++)
        if (source->chunks.items[i].is_kept)
            print_chunk(&printer, &source->chunks.items[i]);
}

/* What each chunk has to say because of the one before it. */
static void plan_changes(Source *source) {
    const SourceSection *section = NULL;
    unsigned wave_size = source->plain.wave_size;
    EACH (chunk, source->chunks) {
        if (!chunk->is_kept)
            continue;
        chunk->opens_section = chunk->section != section;
        section = chunk->section;
        if (chunk->kind == CHUNK_CODE && !source->options->portable) {
            chunk->changes_wave_size = target_of(source, chunk)->wave_size != wave_size;
            wave_size = target_of(source, chunk)->wave_size;
        }
    }
}

/* ---- One code object ---- */

static void set_up_targets(Source *source) {
    CodeObject *object = &source->object;
    /* Version 2 keeps its kernels' headers in the code, as Mesa does. */
    source->os_abi = code_object_version(object->elf.identity) == 2 ? OSABI_MESA3D : object->elf.identity.os_abi;
    source->os_abi = source->os_abi >= OSABI_HSA && source->os_abi <= OSABI_MESA3D ? source->os_abi : ELFOSABI_NONE;
    gfxmc_target target = source->plain = object->target;
    if (source->os_abi != OSABI_HSA)
        target_for_processor(&source->plain, target.internal.index);
    gfxmc_error error;
    for (const char *const *feature = source->options->features; feature && *feature; feature++)
        if (!gfxmc_target_apply(&target, *feature, &error))
            job_fail(source->job, NULL, "%s", error.message);
    if (target.wave_size != object->target.wave_size)
        object->wave_size_outside_kernels = target.wave_size;
    source->in_wave[0] = target_in_wave_size(&target, 32);
    source->in_wave[1] = target_in_wave_size(&target, 64);
}

static void write_source(Source *source, Output *out) {
    source->is_linked = source->object.elf.type != ET_REL;
    set_up_targets(source);
    if (source->options->graph) {
        source->object.target = source->in_wave[source->object.target.wave_size == 64];
        write_graphs(source->job, &source->object, source->options->kernel, out);
        return;
    }
    read_source_sections(source);
    read_source_symbols(source);
    read_references(source);
    cut_chunks(source);
    choose_filling(source);
    prepare_scan(source);
    choose_chunks(source, out);
    choose_true16(source, out);
    for (size_t i = 0; i < source->object.elf.section_count; i++)
        finish_marks(source, &source->sections[i]);
    plan_descriptors(source);
    plan_changes(source);

    Printer printer = {.job = source->job, .out = out, .source = source};
    print_top(&printer);
    run_in_order(source->job, out, source->batches.count - 1, print_batch, source);
    print_true_names(&printer);
}

/* ---- The whole input ---- */

typedef struct Request {
    const gfxmc_input *input;
    const gfxmc_disassemble_options *options;
    gfxmc_writer writer;
    Recents *scanned, *printed;
    atomic_size_t seen, written;
} Request;

static void write_code_object(Job *job, void *context, const gfxmc_code_object *found, Output *out) {
    Request *request = context;
    const gfxmc_disassemble_options *options = request->options;
    request->seen++;
    if (options->object && options->object != found->index + 1)
        return;
    Source source = {job, options, request->scanned, request->printed,
                     .object = read_code_object(job, &found->file, NULL)};
    if (options->kernel && !has_chosen_function(job, &source.object, options->kernel))
        return;
    request->written++;
    if (!found->is_whole_file && !options->graph)
        buffer_format(job, &out->text, "%s; Code object %zu. Each one assembles on its own.\n",
                      found->index ? "\n" : "", found->index + 1);
    write_source(&source, out);
}

/* The last byte of nearly every instruction is no character, so code soon fails this test. Text may have a byte-order
 * mark, no-break spaces, and anything in its comments. */
static bool is_text(const gfxmc_input *input) {
    const uint8_t *bytes = input->data;
    if (input->size >= 4 && memcmp(bytes, "\xff\xfe", 2) == 0 && !bytes[3])
        return true;
    bool in_comment = false;
    for (size_t i = input->size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < input->size; i++) {
        in_comment = bytes[i] == '#' || (in_comment && bytes[i] != '\n');
        if (bytes[i] == 0xc2 && i + 1 < input->size && bytes[i + 1] == 0xa0)
            i++;
        else if (bytes[i] > '~' ? !in_comment : bytes[i] < '\t' || (bytes[i] > '\r' && bytes[i] < ' '))
            return false;
    }
    return true;
}

static gfxmc_input read_hex(Job *job, const gfxmc_input *text) {
    gfxmc_bytes *bytes = job_bytes(job);
    gfxmc_status status = gfxmc_read_hex(text, GFXMC_HEX_PASTED, &job->reporter, bytes);
    if (status != GFXMC_OK)
        job_abandon(job, status);
    return (gfxmc_input){text->name, bytes->data, bytes->size};
}

/* Raw code is an object with one section. */
static void write_raw_code(Job *job, const Request *request) {
    const gfxmc_disassemble_options *options = request->options;
    gfxmc_input code = *request->input;
    Source source = {job, options, request->scanned, request->printed, .is_raw = true};
    gfxmc_error error;
    if (!options->walk.processor)
        job_fail(job, code.name, "%s; to read it as raw code or hexadecimal, name the processor with -mcpu",
                 !code.size       ? "the file is empty"
                 : options->input ? "this has no header"
                                  : "this is not an ELF file, an archive or an offload bundle");
    if (!gfxmc_target_init(&source.object.target, options->walk.processor, &error))
        job_fail(job, NULL, "%s", error.message);
    if (options->kernel)
        job_fail(job, code.name, "raw code has no names to choose a kernel by");
    if (options->input == GFXMC_INPUT_HEX || (options->input == GFXMC_INPUT_ANY && is_text(&code)))
        code = read_hex(job, &code);
    ElfSection sections[] = {
        {.name = ""},
        {".text", code.size ? code.data : (const uint8_t *)"", SHF_ALLOC | SHF_EXECINSTR, .size = code.size,
         .type = SHT_PROGBITS},
    };
    source.object.elf = (ElfFile){code, ET_REL, .identity = elf_identity(&source.object.target, OSABI_HSA, 6),
                                  .sections = sections, .section_count = 2};
    source.object.wave_size_outside_kernels = source.object.target.wave_size;
    Output out = {.writer = request->writer};
    write_source(&source, &out);
    buffer_flush(job, &out.text, &out.writer);
}

static void disassemble(Job *job, void *argument) {
    Request *request = argument;
    const gfxmc_disassemble_options *options = request->options;
    request->scanned = make_recents(job, options->walk.threads, RECENT_TEXTLESS);
    request->printed = make_recents(job, options->walk.threads, RECENT_EXACT);
    if (options->input != GFXMC_INPUT_ANY || !is_binary(request->input)) {
        write_raw_code(job, request);
        return;
    }
    walk_binary(job, request->input, &options->walk, &request->writer, write_code_object, request);
    if (options->object > request->seen)
        job_fail(job, request->input->name, "there is no code object %zu; the last is %zu", options->object,
                 (size_t)request->seen);
    if (!request->written && !job->errors)
        job_fail(job, request->input->name, "no kernel or function matches '%s'", options->kernel);
}

gfxmc_status gfxmc_disassemble(const gfxmc_input *input, const gfxmc_disassemble_options *options,
                               const gfxmc_writer *out, const gfxmc_reporter *reporter) {
    static const gfxmc_disassemble_options defaults;
    options = options ? options : &defaults;
    Request request = {.input = input,
                       .options = options,
                       .writer = options->colour && !options->graph ? colouring_writer(out) : *out};
    return job_run(reporter, disassemble, &request);
}
