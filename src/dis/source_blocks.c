/* Printing descriptors and metadata as the blocks that make them, or as data where no block would give their bytes. */
#include "container/descriptor.h"
#include "container/metadata.h"
#include "dis/source_print.h"

/* ---- Descriptors ---- */

static bool is_spelled_after(const SourceSymbol *descriptor, const SourceSymbol *entry) {
    const char *own = descriptor->spelling + (*descriptor->spelling == '"');
    const char *stem = entry->spelling + (*entry->spelling == '"');
    size_t size = strcspn(stem, "\"");
    return strncmp(own, stem, size) == 0 && strncmp(own + size, ".kd", 3) == 0 && strcspn(own, "\"") == size + 3;
}

/* The symbol at the entry point after which the descriptor is named, or NULL. */
static SourceSymbol *find_entry(const Source *source, const SourceSymbol *descriptor, const Reference *reference) {
    Point point = reference->target;
    if (!point.section || !point.section->is_code || reference->type != RELOCATION_REL64)
        return NULL;
    point.offset = (reference->symbol ? reference->symbol->point.offset : point.offset) + (uint64_t)reference->addend -
                   DESCRIPTOR_ENTRY_OFFSET;
    enum { PATIENCE = 64 };
    const Mark *marks = point.section->marks.items;
    for (size_t first = first_mark(point.section, point.offset), i = first;
         i < point.section->marks.count && i < first + PATIENCE && marks[i].offset == point.offset; i++)
        if (marks[i].kind == MARK_SYMBOL && is_spelled_after(descriptor, marks[i].symbol))
            return &source->symbols.items[marks[i].symbol - source->symbols.items];
    return NULL;
}

static bool needs_extension(const Source *source, const Chunk *chunk) {
    Buffer text = {0};
    bool is_plain = print_descriptor(source->job, &text, &source->plain, chunk->section->elf->data + chunk->start, "");
    job_free(source->job, text.items);
    return !is_plain;
}

/* A block gives the descriptor the kernel's binding and visibility, and makes a default kernel protected. */
static void plan_descriptor(const Source *source, Chunk *chunk) {
    const SourceSection *section = chunk->section;
    SourceSymbol *symbol = chunk->symbol;
    size_t first = first_reference(section, chunk->start);
    if (source->os_abi != OSABI_HSA || chunk->end - chunk->start != DESCRIPTOR_SIZE || !symbol->spelling ||
        symbol->elf.size != DESCRIPTOR_SIZE || first_reference(section, chunk->end) != first + 1 ||
        section->references.items[first].offset != chunk->start + DESCRIPTOR_ENTRY_OFFSET)
        return;
    SourceSymbol *entry = find_entry(source, symbol, &section->references.items[first]);
    if (!entry || source_binding(source, entry) != source_binding(source, symbol))
        return;
    unsigned own = ELF64_ST_VISIBILITY(symbol->elf.other), entrys = ELF64_ST_VISIBILITY(entry->elf.other);
    if ((own != entrys && (own != STV_DEFAULT || entrys != STV_PROTECTED)) ||
        (source->options->portable && needs_extension(source, chunk)))
        return;
    entry->implies_visibility = own == STV_DEFAULT;
    symbol->is_implied = true;
    chunk->entry = entry;
}

void plan_descriptors(Source *source) {
    EACH (chunk, source->chunks)
        if (chunk->kind == CHUNK_DESCRIPTOR && chunk->is_kept)
            plan_descriptor(source, chunk);
}

void print_descriptor_chunk(Printer *printer) {
    const Chunk *chunk = printer->chunk;
    const uint8_t *bytes = printer->data + chunk->start;
    const gfxmc_target *target = &printer->source->plain;
    if (chunk->entry) {
        print_marks(printer, chunk->start, chunk->end);
        PRINT(printer, "\t.amdhsa_kernel %s\n", chunk->entry->spelling);
        print_descriptor(printer->job, &printer->out->text, target, bytes, "\t\t");
        print_text(printer, "\t.end_amdhsa_kernel\n");
    } else {
        print_text(printer, "\t; No .amdhsa_kernel block gives this descriptor exactly. It says:\n");
        print_descriptor(printer->job, &printer->out->text, target, bytes, "\t;\t");
        print_data(printer, chunk->start, chunk->end);
    }
}

/* ---- Metadata ---- */

static void drop_omitted_kernels(const Printer *printer, const msgpack_object *root) {
    const Source *source = printer->source;
    msgpack_object *list = metadata_at(root, "amdhsa.kernels");
    msgpack_object_array kernels = metadata_items(list);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < kernels.size; i++) {
        msgpack_object_str name = metadata_string(&kernels.ptr[i], ".symbol");
        const SourceSymbol *symbol =
            name.ptr ? global_named(source, job_string(printer->job, name.ptr, name.size)) : NULL;
        if (!symbol || !symbol->point.section || chunk_at(source, symbol->point)->is_kept)
            kernels.ptr[kept++] = kernels.ptr[i];
    }
    if (kernels.size)
        list->via.array.size = kept;
}

/* A block always goes to .note, and PAL's to its end. */
static bool lies_where_a_block_goes(const Printer *printer, uint64_t data_end) {
    const Chunk *chunk = printer->chunk;
    const SourceSection *section = chunk->section;
    bool is_hsa = printer->source->os_abi == OSABI_HSA;
    return strcmp(section->directive, is_hsa ? ".section .note, \"a\", @note" : ".section .note, \"\", @note") == 0 &&
           (is_hsa || chunk->end == section->elf->size) && chunk->end == (data_end + 3) / 4 * 4 &&
           !load_little(printer->data + data_end, chunk->end - data_end) &&
           first_reference(section, chunk->start) == first_reference(section, chunk->end);
}

void print_metadata_chunk(Printer *printer) {
    enum { HEADER_SIZE = sizeof(Elf64_Nhdr) + 8 };
    const Chunk *chunk = printer->chunk;
    const uint8_t *note = printer->data + chunk->start;
    size_t size = load_little(note + offsetof(Elf64_Nhdr, n_descsz), 4);
    MetadataKind kind = printer->source->os_abi == OSABI_HSA ? METADATA_HSA : METADATA_PAL;
    msgpack_object *root = unpack_metadata(printer->job, note + HEADER_SIZE, size);
    if (root && lies_where_a_block_goes(printer, chunk->start + HEADER_SIZE + size) &&
        metadata_survives_yaml(printer->job, kind, root, note + HEADER_SIZE, size)) {
        if (printer->source->options->kernel)
            drop_omitted_kernels(printer, root);
        print_marks(printer, chunk->start, chunk->end);
        print_text(printer, kind == METADATA_HSA ? "\t.amdgpu_metadata\n" : "\t.amdgpu_pal_metadata\n");
        print_metadata(printer->job, &printer->out->text, root, "");
        print_text(printer, kind == METADATA_HSA ? "\t.end_amdgpu_metadata\n" : "\t.end_amdgpu_pal_metadata\n");
        return;
    }
    if (root) {
        print_text(printer, "\t; No YAML gives this metadata exactly. It says:\n");
        print_metadata(printer->job, &printer->out->text, root, "\t; ");
    }
    print_data(printer, chunk->start, chunk->end);
}
