/* Which sections the source holds, and the chunks that they are cut into. */
#include <inttypes.h>

#include "container/descriptor.h"
#include "dis/source.h"
#include "support/order.h"

enum { KERNEL_ALIGNMENT = 256, OLD_HEADER_SIZE = 256 };

/* ---- Sections ---- */

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *type_name(uint32_t type) {
    switch (type) {
    case SHT_PROGBITS:
        return "progbits";
    case SHT_NOBITS:
        return "nobits";
    case SHT_NOTE:
        return "note";
    case SHT_INIT_ARRAY:
        return "init_array";
    case SHT_FINI_ARRAY:
        return "fini_array";
    case SHT_PREINIT_ARRAY:
        return "preinit_array";
    default:
        return NULL;
    }
}

/* The linker makes its own again; debug information would be wrong after the first edit. */
static bool is_left_out(const Source *source, const ElfSection *section) {
    static const char linkers[][20] = {".got", ".relro_padding", ".eh_frame_hdr"};
    for (size_t i = 0; source->is_linked && i < sizeof linkers / sizeof *linkers; i++)
        if (strcmp(section->name, linkers[i]) == 0)
            return true;
    return !type_name(section->type) || section->flags & SHF_COMPRESSED ||
           (!(section->flags & SHF_ALLOC) &&
            (starts_with(section->name, ".debug") || starts_with(section->name, ".zdebug")));
}

static void warn_if_lost(const Source *source, const ElfSection *section) {
    uint32_t type = section->type;
    bool is_table = holds_relocations(section) || type == SHT_DYNAMIC || type == SHT_DYNSYM || type == SHT_STRTAB ||
                    type == SHT_HASH || (type >= SHT_GNU_HASH && type <= SHT_HIOS);
    if (section->flags & SHF_ALLOC && (type_name(type) ? section->flags & SHF_COMPRESSED : !is_table))
        job_say(source->job, GFXMC_WARNING, source->object.elf.input.name,
                "section '%s' is left out, since it is compressed or of an unknown type", section->name);
}

typedef struct Group {
    const char *signature;
    bool is_comdat;
} Group;

/* By the index of each member. */
static Group *read_groups(const Source *source) {
    const ElfFile *file = &source->object.elf;
    Group *groups = NEW(source->job, Group, file->section_count);
    for (const ElfSection *section = file->sections; section < file->sections + file->section_count; section++) {
        if (section->type != SHT_GROUP || section->info >= source->object.symbols.count)
            continue;
        for (uint64_t at = 4; at + 4 <= section->size; at += 4) {
            uint64_t member = load_little(section->data + at, 4);
            if (member < file->section_count)
                groups[member] = (Group){source->object.symbols.items[section->info].name, *section->data & GRP_COMDAT};
        }
    }
    return groups;
}

static void add_name(Job *job, Buffer *text, const char *name) {
    bool plain = *name && !name[strspn(name, "._0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")] &&
                 (*name < '0' || *name > '9');
    buffer_add_text(job, text, plain ? "" : "\"");
    add_quotable(job, text, name);
    buffer_add_text(job, text, plain ? "" : "\"");
}

/* What a linker has merged must not be merged again. */
static const char *section_directive(const Source *source, const ElfSection *section, Group group, size_t namesakes) {
    Job *job = source->job;
    uint64_t flags = section->flags;
    if (!section->entry_size || (source->is_linked && flags & SHF_ALLOC))
        flags &= ~(uint64_t)(SHF_MERGE | SHF_STRINGS);
    if (flags == (SHF_ALLOC | SHF_EXECINSTR) && strcmp(section->name, ".text") == 0 && !namesakes && section->data)
        return ".text";
    Buffer text = {0};
    buffer_add_text(job, &text, ".section ");
    add_name(job, &text, section->name);
    buffer_format(job, &text, ", \"%s%s%s%s%s%s%s%s%s\", @%s", flags & SHF_ALLOC ? "a" : "",
                  flags & SHF_WRITE ? "w" : "", flags & SHF_EXECINSTR ? "x" : "", flags & SHF_MERGE ? "M" : "",
                  flags & SHF_STRINGS ? "S" : "", flags & SHF_TLS ? "T" : "", flags & SHF_EXCLUDE ? "e" : "",
                  flags & SHF_GNU_RETAIN ? "R" : "", group.signature ? "G" : "", type_name(section->type));
    if (flags & SHF_MERGE)
        buffer_format(job, &text, ", %" PRIu64, section->entry_size);
    if (group.signature) {
        buffer_add_text(job, &text, ", ");
        add_name(job, &text, group.signature);
        buffer_add_text(job, &text, group.is_comdat ? ", comdat" : "");
    }
    if (namesakes)
        buffer_format(job, &text, ", unique, %zu", namesakes);
    *ARRAY_ADD(job, &text) = 0;
    return text.items;
}

static int compare_addresses(const void *left, const void *right) {
    const ElfSection *a = (*(SourceSection *const *)left)->elf, *b = (*(SourceSection *const *)right)->elf;
    return COMPARE(a->address, b->address) ?: COMPARE(a->size, b->size);
}

void read_source_sections(Source *source) {
    const ElfFile *file = &source->object.elf;
    const Group *groups = read_groups(source);
    Table names = {0};
    source->sections = NEW(source->job, SourceSection, file->section_count);
    for (uint32_t i = 0; i < file->section_count; i++) {
        const ElfSection *elf = &file->sections[i];
        SourceSection *section = &source->sections[i];
        *section = (SourceSection){.elf = elf, .index = i, .is_kept = i && !is_left_out(source, elf)};
        if (!section->is_kept) {
            warn_if_lost(source, elf);
            continue;
        }
        section->is_code = elf->data && elf->flags & SHF_EXECINSTR;
        size_t namesakes = table_enter(source->job, &names, elf->name, strlen(elf->name))->number++;
        section->directive = section_directive(source, elf, groups[i], namesakes);
        if (source->is_linked && elf->flags & SHF_ALLOC)
            *ARRAY_ADD(source->job, &source->loaded) = section;
    }
    SORT(source->loaded, compare_addresses);
}

Point point_at_address(const Source *source, uint64_t address) {
    size_t after;
    FIRST_WHERE(after, source->loaded.count, source->loaded.items[after]->elf->address > address);
    SourceSection *section = after ? source->loaded.items[after - 1] : NULL;
    if (!section || address - section->elf->address > section->elf->size)
        return (Point){0};
    return (Point){section, address - section->elf->address};
}

/* ---- Chunks ---- */

typedef struct Cut {
    uint64_t offset;
    unsigned strength; /* of the cuts at one offset, the strongest says what follows */
    ChunkKind kind;
    uint32_t alignment;
    SourceSymbol *symbol;
} Cut;

typedef ARRAY(Cut) Cuts;

enum { AFTER_SOMETHING, AT_SYMBOL, AT_KERNEL, AT_BLOCK };

static int compare_cuts(const void *left, const void *right) {
    const Cut *a = left, *b = right;
    return COMPARE(a->offset, b->offset) ?: COMPARE(a->strength, b->strength) ?: COMPARE(b->symbol, a->symbol);
}

static void add_cut(const Source *source, Cuts *all, const SourceSection *section, Cut cut) {
    bool is_aligned = cut.alignment && section->elf->alignment >= cut.alignment && cut.offset % cut.alignment == 0;
    cut.alignment = is_aligned ? cut.alignment : 0;
    if (cut.offset < section->elf->size)
        *ARRAY_ADD(source->job, &all[section->index]) = cut;
}

static ChunkKind plain_kind(const SourceSection *section) {
    return section->is_code ? CHUNK_CODE : CHUNK_DATA;
}

static void cut_at_symbol(const Source *source, Cuts *all, SourceSymbol *symbol) {
    const SourceSection *section = symbol->point.section;
    uint64_t start = symbol->point.offset, size = symbol->elf.size;
    Cut cut = {start, AT_SYMBOL, CHUNK_DATA, .symbol = symbol};
    if (symbol->elf.type == STT_FUNC) {
        cut.kind = plain_kind(section);
    } else if (symbol->elf.type == SYMBOL_TYPE_HSA_KERNEL) {
        cut.alignment = KERNEL_ALIGNMENT;
        size = OLD_HEADER_SIZE;
    } else if (symbol->elf.type != STT_OBJECT) {
        return;
    }
    add_cut(source, all, section, cut);
    if (cut.kind == CHUNK_DATA && size && start + size > start)
        add_cut(source, all, section, (Cut){start + size, AFTER_SOMETHING, .kind = plain_kind(section)});
}

static void cut_at_kernel(const Source *source, Cuts *all, const Kernel *kernel) {
    SourceSymbol *symbol = descriptor_symbol(source, kernel);
    const SourceSection *code = &source->sections[kernel->section];
    if (code->is_code)
        add_cut(source, all, code,
                (Cut){kernel->address - code->elf->address, AT_KERNEL, CHUNK_CODE, .alignment = KERNEL_ALIGNMENT});
    if (symbol->point.section && kernel->descriptor_size == DESCRIPTOR_SIZE)
        add_cut(source, all, symbol->point.section,
                (Cut){symbol->point.offset, AT_BLOCK, CHUNK_DESCRIPTOR, DESCRIPTOR_SIZE, symbol});
}

/* Each note is a chunk. */
static void cut_at_notes(const Source *source, Cuts *all, const SourceSection *section) {
    const ElfSection *elf = section->elf;
    for (uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= elf->size;) {
        Elf64_Nhdr header;
        memcpy(&header, elf->data + at, sizeof header);
        uint64_t end = at + sizeof header + (header.n_namesz + 3ULL) / 4 * 4 + (header.n_descsz + 3ULL) / 4 * 4;
        bool is_metadata = end <= elf->size && header.n_type == NOTE_METADATA && header.n_namesz == sizeof "AMDGPU" &&
                           memcmp(elf->data + at + sizeof header, "AMDGPU\0", 8) == 0;
        add_cut(source, all, section, (Cut){at, AT_BLOCK, .kind = is_metadata ? CHUNK_METADATA : CHUNK_DATA});
        add_cut(source, all, section, (Cut){end, AFTER_SOMETHING, .kind = CHUNK_DATA});
        at = end;
    }
}

static void add_chunks(Source *source, SourceSection *section, Cuts *cuts) {
    *ARRAY_ADD(source->job, cuts) = (Cut){0, AFTER_SOMETHING, .kind = plain_kind(section)};
    SORT(*cuts, compare_cuts);
    section->first_chunk = source->chunks.count;
    Chunk *chunk = NULL;
    EACH (cut, *cuts) {
        if (!chunk || chunk->start != cut->offset) {
            if (chunk)
                chunk->end = cut->offset;
            chunk = ARRAY_ADD(source->job, &source->chunks);
            *chunk = (Chunk){section, cut->offset, section->elf->size, .reach_start = cut->offset};
            chunk->wave_size =
                (uint8_t)wave_size_at(&source->object, section->index, section->elf->address + cut->offset);
        }
        chunk->kind = cut->kind;
        chunk->alignment = cut->alignment > chunk->alignment ? cut->alignment : chunk->alignment;
        chunk->symbol = cut->symbol ? cut->symbol : chunk->symbol;
        chunk->reach_end = cut->offset + (chunk->symbol ? chunk->symbol->elf.size : 0);
    }
    section->end_chunk = source->chunks.count;
    job_free(source->job, cuts->items);
}

void cut_chunks(Source *source) {
    size_t count = source->object.elf.section_count;
    Cuts *all = NEW(source->job, Cuts, count);
    EACH (symbol, source->symbols)
        if (symbol->point.section)
            cut_at_symbol(source, all, symbol);
    EACH (kernel, source->object.kernels)
        cut_at_kernel(source, all, kernel);
    enum { CODE, DATA, NOTES, UNLOADED, TURNS };
    for (unsigned turn = 0; turn < TURNS; turn++)
        for (SourceSection *section = source->sections; section < source->sections + count; section++) {
            bool is_notes = section->elf->type == SHT_NOTE;
            unsigned own = section->is_code                  ? CODE
                           : is_notes                        ? NOTES
                           : section->elf->flags & SHF_ALLOC ? DATA
                                                             : UNLOADED;
            if (!section->is_kept || own != turn)
                continue;
            if (is_notes)
                cut_at_notes(source, all, section);
            add_chunks(source, section, &all[section->index]);
        }
}

Chunk *chunk_at(const Source *source, Point point) {
    Chunk *chunks = source->chunks.items + point.section->first_chunk;
    size_t after;
    FIRST_WHERE(after, point.section->end_chunk - point.section->first_chunk, chunks[after].start > point.offset);
    return &chunks[after - 1];
}
