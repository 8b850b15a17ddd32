#include "container/elf_file.h"

#include <ar.h>
#include <errno.h>
#include <inttypes.h>
#include <libelf.h>
#include <pthread.h>

#include "core/target.h"
#include "support/limits.h"

static bool begins_with(const gfxmc_input *input, const char *magic, size_t size) {
    return input->size >= size && memcmp(input->data, magic, size) == 0;
}

bool is_elf(const gfxmc_input *input) {
    return begins_with(input, ELFMAG, SELFMAG);
}

bool is_gpu_elf(const gfxmc_input *input) {
    size_t at = offsetof(Elf64_Ehdr, e_machine);
    return is_elf(input) && input->size >= at + 2 && load_little((const char *)input->data + at, 2) == EM_AMDGPU;
}

bool is_bitcode(const gfxmc_input *input) {
    return begins_with(input, "BC\xc0\xde", 4);
}

bool is_archive(const gfxmc_input *input) {
    return begins_with(input, ARMAG, SARMAG) || begins_with(input, "!<thin>\n", SARMAG);
}

/* ---- libelf ---- */

static void start_libelf(void) {
    elf_version(EV_CURRENT);
}

static void close_handle(void *handle) {
    elf_end(*(Elf **)handle);
    *(Elf **)handle = NULL;
}

/* A place for a libelf handle, which is closed when the job ends, if not before. */
static Elf **new_handle(Job *job) {
    Elf **handle = job_new(job, 1, sizeof(void *));
    job_defer(job, close_handle, handle);
    return handle;
}

/* libelf's error codes are private, but a failed allocation also leaves its mark in errno. */
static const char *libelf_problem(Job *job) {
    if (errno == ENOMEM)
        job_abandon(job, GFXMC_NO_MEMORY);
    return elf_errmsg(-1);
}

static Elf **open_memory(Job *job, const gfxmc_input *input) {
    /* libelf keeps its version in a global, which threads must not set side by side. */
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
    Elf **handle = new_handle(job);
    errno = 0;
    *handle = elf_memory((char *)input->data, input->size); /* it writes to the image only when asked to update it */
    if (!*handle)
        job_fail(job, input->name, "the file cannot be read: %s", libelf_problem(job));
    return handle;
}

/* ---- Sections ---- */

static bool lies_within(uint64_t offset, uint64_t size, uint64_t limit) {
    return offset <= limit && size <= limit - offset;
}

static Elf64_Ehdr read_header(Job *job, const gfxmc_input *input) {
    Elf64_Ehdr header;
    if (!is_elf(input))
        job_fail(job, input->name, "this is not an ELF file");
    if (input->size < sizeof header)
        job_fail(job, input->name, "the file is truncated: it ends inside the ELF header, after %zu bytes",
                 input->size);
    memcpy(&header, input->data, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        header.e_ident[EI_VERSION] != EV_CURRENT)
        job_fail(job, input->name, "this is not a 64-bit little-endian ELF file");
    if (!header.e_shoff)
        job_fail(job, input->name, "the file has no section table");
    if (header.e_shentsize != sizeof(Elf64_Shdr))
        job_fail(job, input->name, "the ELF header is damaged: section headers of %u bytes", header.e_shentsize);
    return header;
}

/* The strings of one table, as they are read. */
typedef struct Names {
    const ElfSection *table;
    const char *owners;
    uint64_t bytes_left;
} Names;

static Names open_names(Job *job, const ElfFile *file, size_t index, const char *owners) {
    if (index >= file->section_count || file->sections[index].type != SHT_STRTAB)
        job_fail(job, file->input.name, "the %s names are said to be in section %zu, which is no string table", owners,
                 index);
    const ElfSection *table = &file->sections[index];
    if (!table->size || table->data[table->size - 1])
        job_fail(job, file->input.name, "the table of %s names is damaged: its last string has no end", owners);
    return (Names){table, owners, MAX_NAME_BYTES + file->input.size * NAME_BYTES_PER_BYTE};
}

/* Names may share their letters, so a small file could hold more of them than anything can go through. */
static const char *count_name(Job *job, const ElfFile *file, Names *names, const char *name) {
    if (__builtin_sub_overflow(names->bytes_left, strlen(name), &names->bytes_left))
        job_fail(job, file->input.name,
                 "the %s names are too long together: the limit is %d MiB, and %d bytes more for each byte of the file",
                 names->owners, MAX_NAME_BYTES >> 20, NAME_BYTES_PER_BYTE);
    return name;
}

static const char *read_name(Job *job, const ElfFile *file, Names *names, size_t owner, uint32_t offset) {
    if (offset >= names->table->size)
        job_fail(job, file->input.name, "%s %zu is damaged: its name lies outside the string table", names->owners,
                 owner);
    return count_name(job, file, names, (const char *)names->table->data + offset);
}

static Elf64_Shdr section_header(Job *job, const ElfFile *file, Elf *elf, size_t index) {
    const void *found = elf64_getshdr(elf_getscn(elf, index));
    if (!found)
        job_fail(job, file->input.name, "the header of section %zu cannot be read: %s", index, libelf_problem(job));
    Elf64_Shdr header;
    memcpy(&header, found, sizeof header); /* an archive's members lie at any even offset */
    return header;
}

static ElfSection read_section(Job *job, const ElfFile *file, Elf *elf, size_t index) {
    Elf64_Shdr header = section_header(job, file, elf, index);
    bool has_bytes = header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL;
    if (has_bytes && !lies_within(header.sh_offset, header.sh_size, file->input.size))
        job_fail(job, file->input.name,
                 "the file is truncated or damaged: section %zu has %" PRIu64 " bytes at offset %" PRIu64
                 ", but the file ends at %zu",
                 index, header.sh_size, header.sh_offset, file->input.size);
    if (header.sh_addralign & (header.sh_addralign - 1) || header.sh_addr + header.sh_size < header.sh_addr)
        job_fail(job, file->input.name, "section %zu is damaged: its alignment or address is impossible", index);
    return (ElfSection){.data = has_bytes ? (const uint8_t *)file->input.data + header.sh_offset : NULL,
                        .flags = header.sh_flags,
                        .address = header.sh_addr,
                        .size = header.sh_type == SHT_NULL ? 0 : header.sh_size,
                        .alignment = header.sh_addralign,
                        .entry_size = header.sh_entsize,
                        .type = header.sh_type,
                        .link = header.sh_link,
                        .info = header.sh_info};
}

ElfFile read_elf(Job *job, const gfxmc_input *input) {
    Elf64_Ehdr header = read_header(job, input);
    ElfFile file = {.input = *input,
                    .type = header.e_type,
                    .machine = header.e_machine,
                    .identity = {header.e_ident[EI_OSABI], header.e_ident[EI_ABIVERSION], header.e_flags}};
    Elf **handle = open_memory(job, input);
    size_t names_index;
    if (elf_getshdrnum(*handle, &file.section_count) || !file.section_count || elf_getshdrstrndx(*handle, &names_index))
        job_fail(job, input->name,
                 "the file is truncated or damaged: its section table, at offset %" PRIu64
                 ", does not fit in its %zu bytes",
                 header.e_shoff, input->size);
    file.sections = NEW(job, ElfSection, file.section_count);
    uint64_t stored = 0;
    for (size_t i = 1; i < file.section_count; i++) {
        file.sections[i] = read_section(job, &file, *handle, i);
        if (file.sections[i].data && (stored += file.sections[i].size) > input->size)
            job_fail(job, input->name, "the file is damaged: its sections overlap");
    }
    Names names = open_names(job, &file, names_index, "section");
    file.sections[0].name = "";
    for (size_t i = 1; i < file.section_count; i++)
        file.sections[i].name = read_name(job, &file, &names, i, section_header(job, &file, *handle, i).sh_name);
    close_handle(handle);
    return file;
}

const ElfSection *section_named(const ElfFile *file, const char *name) {
    for (size_t i = 1; i < file->section_count; i++)
        if (strcmp(file->sections[i].name, name) == 0)
            return &file->sections[i];
    return NULL;
}

const ElfSection *section_of_type(const ElfFile *file, uint32_t type) {
    for (size_t i = 1; i < file->section_count; i++)
        if (file->sections[i].type == type)
            return &file->sections[i];
    return NULL;
}

/* ---- Symbols, relocations and notes: plain arrays, read in place ---- */

static size_t count_entries(Job *job, const ElfFile *file, const ElfSection *section, size_t entry_size) {
    if (section->size % entry_size)
        job_fail(job, file->input.name, "section '%s' is damaged: its size is no multiple of %zu", section->name,
                 entry_size);
    return section->size / entry_size;
}

const ElfSection *best_symbol_table(const ElfFile *file) {
    const ElfSection *table = section_of_type(file, SHT_SYMTAB);
    return table ? table : section_of_type(file, SHT_DYNSYM);
}

static uint32_t symbol_section(const Elf64_Sym *symbol, size_t index, const ElfSection *large_indices) {
    if (symbol->st_shndx != SHN_XINDEX)
        return symbol->st_shndx < SHN_LORESERVE ? symbol->st_shndx : RESERVED_SECTION(symbol->st_shndx);
    bool is_listed = large_indices && large_indices->data && index < large_indices->size / 4;
    return is_listed ? (uint32_t)load_little(large_indices->data + 4 * index, 4) : INT32_MAX;
}

ElfSymbols read_symbols(Job *job, const ElfFile *file, const ElfSection *table) {
    ElfSymbols symbols = {0};
    if (!table)
        return symbols;
    size_t count = count_entries(job, file, table, sizeof(Elf64_Sym));
    Names names = open_names(job, file, table->link, "symbol");
    const ElfSection *large_indices = section_of_type(file, SHT_SYMTAB_SHNDX);
    (void)ARRAY_ROOM(job, &symbols, count);
    for (size_t i = 0; i < count; i++) {
        Elf64_Sym raw;
        memcpy(&raw, table->data + i * sizeof raw, sizeof raw);
        ElfSymbol symbol = {.name = read_name(job, file, &names, i, raw.st_name),
                            .value = raw.st_value,
                            .size = raw.st_size,
                            .section = symbol_section(&raw, i, large_indices),
                            .type = ELF64_ST_TYPE(raw.st_info),
                            .binding = ELF64_ST_BIND(raw.st_info),
                            .other = raw.st_other};
        if (symbol.section >= file->section_count && symbol.section < RESERVED_SECTION(SHN_LORESERVE))
            job_fail(job, file->input.name, "symbol '%s' is damaged: it lies in a section that does not exist",
                     symbol.name);
        if (symbol.type == STT_SECTION && symbol.section < file->section_count)
            symbol.name = count_name(job, file, &names, file->sections[symbol.section].name);
        symbols.items[symbols.count++] = symbol;
    }
    return symbols;
}

const uint8_t *bytes_at_symbol(const ElfFile *file, const ElfSymbol *symbol, uint64_t size) {
    const ElfSection *section = section_of_symbol(file, symbol);
    if (!section || !section->data || !lies_within(symbol->value - section->address, size, section->size))
        return NULL;
    return section->data + (symbol->value - section->address);
}

ElfRelocations read_relocations(Job *job, const ElfFile *file, const ElfSection *section) {
    size_t entry_size = section->type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    size_t count = count_entries(job, file, section, entry_size);
    if (section->link >= file->section_count || section->info >= file->section_count)
        job_fail(job, file->input.name, "section '%s' is damaged: it refers to a section that does not exist",
                 section->name);
    const ElfSection *table = &file->sections[section->link];
    size_t symbol_count = table->type == SHT_SYMTAB || table->type == SHT_DYNSYM ? table->size / sizeof(Elf64_Sym) : 0;
    ElfRelocations relocations = {0};
    (void)ARRAY_ROOM(job, &relocations, count);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = section->data + i * entry_size;
        uint64_t info = load_little(entry + offsetof(Elf64_Rela, r_info), 8);
        if (ELF64_R_SYM(info) && ELF64_R_SYM(info) >= symbol_count)
            job_fail(job, file->input.name, "relocation %zu of '%s' is damaged: its symbol does not exist", i,
                     section->name);
        uint64_t addend = section->type == SHT_RELA ? load_little(entry + offsetof(Elf64_Rela, r_addend), 8) : 0;
        relocations.items[relocations.count++] =
            (ElfRelocation){load_little(entry, 8), (int64_t)addend, ELF64_R_TYPE(info), ELF64_R_SYM(info)};
    }
    return relocations;
}

static void add_notes(Job *job, const ElfFile *file, const ElfSection *section, ElfNotes *notes) {
    uint64_t padding = section->alignment == 8 ? 7 : 3;
    for (uint64_t at = 0; at + sizeof(Elf64_Nhdr) <= section->size;) {
        Elf64_Nhdr header;
        memcpy(&header, section->data + at, sizeof header);
        uint64_t data_at = (at + sizeof header + header.n_namesz + padding) & ~padding;
        if (!lies_within(data_at, header.n_descsz, section->size))
            job_fail(job, file->input.name, "section '%s' is damaged: the note at offset %" PRIu64 " runs past its end",
                     section->name, at);
        const char *owner = job_string(job, (const char *)section->data + at + sizeof header, header.n_namesz);
        *ARRAY_ADD(job, notes) = (ElfNote){owner, section->data + data_at, header.n_type, header.n_descsz};
        at = (data_at + header.n_descsz + padding) & ~padding;
    }
}

ElfNotes read_notes(Job *job, const ElfFile *file) {
    ElfNotes notes = {0};
    for (size_t i = 1; i < file->section_count; i++)
        if (file->sections[i].type == SHT_NOTE)
            add_notes(job, file, &file->sections[i], &notes);
    return notes;
}

/* ---- The target ---- */

/* Version 2 may leave the header's flags empty and give the processor's version numbers in a note. */
static uint8_t machine_in_notes(Job *job, const ElfFile *file) {
    ElfNotes notes = read_notes(job, file);
    for (size_t i = 0; i < notes.count; i++) {
        const ElfNote *note = &notes.items[i];
        if (note->type != NOTE_V2_ISA || note->size < 16 || strcmp(note->owner, "AMD") != 0)
            continue;
        const gfxmc_processor *processor;
        for (size_t j = 0; (processor = gfxmc_processor_at(j)); j++)
            if (!processor->generic_version && processor->major == load_little(note->data + 4, 4) &&
                processor->minor == load_little(note->data + 8, 4) &&
                processor->stepping == load_little(note->data + 12, 4))
                return processor->elf_machine;
    }
    return 0;
}

bool find_target(Job *job, const ElfFile *file, gfxmc_target *target) {
    ElfIdentity identity = file->identity;
    if (identity.flags % 256 < 4) /* no machine, but perhaps version 2's own two flags */
        identity.flags = machine_in_notes(job, file) | (identity.flags & 1) << 8;
    return target_of_identity(identity, target);
}

gfxmc_target read_target(Job *job, const ElfFile *file) {
    gfxmc_target target;
    if (file->machine != EM_AMDGPU)
        job_fail(job, file->input.name, "this ELF file is not for an AMD GPU: its machine is %u", file->machine);
    if (!find_target(job, file, &target))
        job_fail(job, file->input.name, "the ELF header names no known processor: its flags are 0x%x",
                 file->identity.flags);
    return target;
}

/* ---- Archives ---- */

static ArchiveMember new_member(Job *job, const gfxmc_input *archive, const char *name, const char *data, size_t size) {
    Buffer path = {0};
    buffer_format(job, &path, "%s(%s)", archive->name ? archive->name : "", name);
    return (ArchiveMember){{path.items, data, size}, job_string(job, name, strlen(name))};
}

/* libelf cuts a member short at the end of the file, so this reads what the header claims. */
static uint64_t claimed_size(const char *header) {
    const char *digits = header + offsetof(struct ar_hdr, ar_size);
    uint64_t size = 0;
    for (int i = 0; i < 10 && digits[i] >= '0' && digits[i] <= '9'; i++)
        size = size * 10 + (uint64_t)(digits[i] - '0');
    return size;
}

ArchiveMembers read_archive(Job *job, const gfxmc_input *input) {
    if (!begins_with(input, ARMAG, SARMAG))
        job_fail(job, input->name, "a thin archive holds only the names of its members; give the files themselves");
    ArchiveMembers members = {0};
    Elf **archive = open_memory(job, input), **member = new_handle(job);
    for (size_t at = SARMAG; at < input->size;) {
        const char *raw = (const char *)input->data + at;
        size_t start = at + sizeof(struct ar_hdr);
        if (start > input->size || claimed_size(raw) > input->size - start)
            job_fail(job, input->name, "the archive is truncated: the member at offset %zu runs past its end", at);
        *member = elf_rand(*archive, at) == at ? elf_begin(-1, ELF_C_READ_MMAP, *archive) : NULL;
        const Elf_Arhdr *header = *member ? elf_getarhdr(*member) : NULL;
        if (!header || !header->ar_name)
            job_fail(job, input->name, "the archive is damaged at offset %zu: %s", at, libelf_problem(job));
        size_t size = claimed_size(raw);
        if (header->ar_name[0] != '/') {
            ArchiveMember found = new_member(job, input, header->ar_name, raw + sizeof(struct ar_hdr), size);
            *ARRAY_ADD(job, &members) = found;
        }
        close_handle(member);
        at = start + size + size % 2;
    }
    close_handle(archive);
    return members;
}
