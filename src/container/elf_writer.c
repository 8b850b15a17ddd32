#include "container/elf_writer.h"

#include "support/bytes.h"

/* Smaller pieces are gathered, to spare the writer calls. */
enum { LARGE_PIECE = 64 << 10 };

enum { OWN_SECTIONS = 3 };

void expect_elf_symbols(Job *job, ElfObject *object, size_t count) {
    (void)ARRAY_ROOM(job, &object->symbols, (count + 1) * sizeof(Elf64_Sym));
    (void)ARRAY_ROOM(job, &object->names, count + 1 + object->sections.count + OWN_SECTIONS);
    add_elf_symbol(job, object, &(ElfOutputSymbol){0});
}

uint32_t add_elf_symbol(Job *job, ElfObject *object, const ElfOutputSymbol *symbol) {
    size_t number = object->names.count;
    bool is_far = symbol->section >= SHN_LORESERVE;
    Elf64_Sym entry = {.st_info = ELF64_ST_INFO(symbol->binding, symbol->type),
                       .st_other = symbol->visibility,
                       .st_shndx = is_far ? SHN_XINDEX : (uint16_t)(symbol->section | symbol->special_section),
                       .st_value = symbol->value,
                       .st_size = symbol->size};
    buffer_add(job, &object->symbols, &entry, sizeof entry);
    *ARRAY_ADD(job, &object->names) = (ElfString){.text = symbol->name, .size = symbol->name_size};
    object->local_count += symbol->binding == STB_LOCAL;
    if (is_far) {
        buffer_fill(job, &object->far_sections, 0, number * sizeof(uint32_t) - object->far_sections.count);
        buffer_add(job, &object->far_sections, &symbol->section, sizeof(uint32_t));
    }
    return (uint32_t)number;
}

typedef struct Stream {
    Job *job;
    const gfxmc_writer *writer;
    Buffer pending;
    uint64_t offset;
} Stream;

static void put(Stream *stream, uint64_t offset, const void *data, size_t size) {
    buffer_fill(stream->job, &stream->pending, 0, offset - stream->offset);
    stream->offset = offset + size;
    if (size < LARGE_PIECE)
        buffer_add(stream->job, &stream->pending, data, size);
    if (size >= LARGE_PIECE || stream->pending.count >= LARGE_PIECE)
        buffer_flush(stream->job, &stream->pending, stream->writer);
    if (size >= LARGE_PIECE)
        write_bytes(stream->job, stream->writer, data, size);
}

/* Adds the writer's own sections, the string table last, and returns the names of all the sections. */
static const ElfString *add_tables(Job *job, ElfObject *object, size_t *symbol_table) {
    size_t symbol_count = object->names.count;
    *symbol_table = object->sections.count;
    *ARRAY_ADD(job, &object->sections) = (ElfOutputSection){.name = ".symtab",
                                                            .type = SHT_SYMTAB,
                                                            .info = object->local_count,
                                                            .stage = STAGE_SYMBOLS,
                                                            .alignment = 8,
                                                            .entry_size = sizeof(Elf64_Sym),
                                                            .contents = object->symbols};
    Buffer *far = &object->far_sections;
    if (far->count) {
        buffer_fill(job, far, 0, symbol_count * sizeof(uint32_t) - far->count);
        *ARRAY_ADD(job, &object->sections) = (ElfOutputSection){.name = ".symtab_shndx",
                                                                .type = SHT_SYMTAB_SHNDX,
                                                                .stage = STAGE_SYMBOLS,
                                                                .alignment = 4,
                                                                .entry_size = 4,
                                                                .contents = *far};
    }
    ElfOutputSection *strings = ARRAY_ADD(job, &object->sections);
    *strings = (ElfOutputSection){.name = ".strtab", .type = SHT_STRTAB, .stage = STAGE_STRINGS, .alignment = 1};
    for (size_t i = 0; i < object->sections.count; i++) {
        const char *name = object->sections.items[i].name;
        *ARRAY_ADD(job, &object->names) = (ElfString){.text = name, .size = (uint32_t)strlen(name)};
    }
    build_string_table(job, object->names.items, object->names.count, &strings->contents);
    for (size_t i = 0; i < symbol_count; i++)
        memcpy(object->symbols.items + i * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_name),
               &object->names.items[i].offset, sizeof(Elf64_Word));
    return object->names.items + symbol_count;
}

static Elf64_Ehdr file_header(ElfIdentity identity, uint64_t sections_at, size_t section_count) {
    return (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                                    identity.os_abi, identity.abi_version},
                        .e_type = ET_REL,
                        .e_machine = EM_AMDGPU,
                        .e_version = EV_CURRENT,
                        .e_shoff = sections_at,
                        .e_flags = identity.flags,
                        .e_ehsize = sizeof(Elf64_Ehdr),
                        .e_shentsize = sizeof(Elf64_Shdr),
                        .e_shnum = section_count < SHN_LORESERVE ? (uint16_t)section_count : 0,
                        .e_shstrndx = 1};
}

void write_elf_object(Job *job, ElfObject *object, const gfxmc_writer *out) {
    size_t symbol_table;
    const ElfString *names = add_tables(job, object, &symbol_table);
    size_t count = object->sections.count, placed = 0;
    Elf64_Shdr *headers = NEW(job, Elf64_Shdr, count + 1);
    struct {
        uint64_t offset;
        const Buffer *contents;
    } *pieces = job_new(job, count, sizeof *pieces);
    headers[0].sh_size = count + 1 < SHN_LORESERVE ? 0 : count + 1;

    uint64_t offset = sizeof(Elf64_Ehdr);
    for (ElfStage stage = STAGE_CONTENTS; stage <= STAGE_STRINGS; stage++)
        for (size_t i = 0; i < count; i++) {
            const ElfOutputSection *section = &object->sections.items[i];
            if (section->stage != stage)
                continue;
            bool empty = section->type == SHT_NOBITS, uses_symbols = stage != STAGE_CONTENTS && stage != STAGE_STRINGS;
            offset += -offset & (section->alignment - 1);
            headers[stage == STAGE_STRINGS ? 1 : i + FIRST_OUTPUT_SECTION] =
                (Elf64_Shdr){.sh_name = names[i].offset,
                             .sh_type = section->type,
                             .sh_flags = section->flags,
                             .sh_offset = offset,
                             .sh_size = empty ? section->empty_size : section->contents.count,
                             .sh_link = i == symbol_table ? 1
                                        : uses_symbols    ? (uint32_t)symbol_table + FIRST_OUTPUT_SECTION
                                                          : section->link,
                             .sh_info = section->info,
                             .sh_addralign = section->alignment,
                             .sh_entsize = section->entry_size};
            if (!empty) {
                pieces[placed].offset = offset;
                pieces[placed++].contents = &section->contents;
                offset += section->contents.count;
            }
        }

    Stream stream = {.job = job, .writer = out};
    Elf64_Ehdr header = file_header(object->identity, offset + (-offset & 7), count + 1);
    put(&stream, 0, &header, sizeof header);
    for (size_t i = 0; i < placed; i++)
        put(&stream, pieces[i].offset, pieces[i].contents->items, pieces[i].contents->count);
    put(&stream, header.e_shoff, headers, (count + 1) * sizeof *headers);
    buffer_flush(job, &stream.pending, out);
}
