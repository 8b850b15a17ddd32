#include "container/elf_writer.h"

#include "support/bytes.h"

/* Smaller pieces are gathered, to spare the writer calls. */
enum { LARGE_PIECE = 64 << 10 };

/* How many strings early a loop asks for their text. */
enum { AHEAD = 16 };

/* ---- The string table ----
 * Sorted by their endings, downwards, each string is next to one that it can share a tail with. */

typedef struct String {
    const char *text;
    size_t size;
} String;

typedef struct Key {
    uint64_t bytes; /* eight, at the depth that the sort has reached, the last one highest */
    uint32_t string;
} Key;

static uint64_t bytes_at(const String *string, size_t depth) {
    uint64_t bytes = 0;
    if (string->size >= depth + 8)
        memcpy(&bytes, string->text + string->size - depth - 8, 8);
    else
        for (size_t i = 0; i + depth < string->size; i++)
            bytes = bytes >> 8 | (uint64_t)(uint8_t)string->text[i] << 56;
    return bytes;
}

/* Moves the keys that are above the limit to the front, without a branch on them. */
static size_t partition(Key *keys, size_t count, uint64_t limit) {
    size_t above = 0;
    for (size_t i = 0; i < count; i++) {
        /* Member by member: a wide load would wait for the narrow stores of the step before. */
        uint64_t bytes = keys[i].bytes;
        uint32_t string = keys[i].string;
        keys[i].bytes = keys[above].bytes;
        keys[i].string = keys[above].string;
        keys[above].bytes = bytes;
        keys[above].string = string;
        above += bytes > limit;
    }
    return above;
}

static uint64_t median(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

typedef struct Run {
    Key *keys;
    size_t count, depth;
} Run;

/* Goes on to the first eight bytes from `depth` in which the strings differ, or in which they all end. */
static Run deeper(const String *strings, Key *keys, size_t count, size_t depth) {
    for (;; depth += 8) {
        uint64_t differences = 0;
        for (size_t i = 0; i < count; i++) {
            const String *later = &strings[keys[i + AHEAD < count ? i + AHEAD : i].string];
            __builtin_prefetch(later->text + (later->size > depth ? later->size - depth - 1 : 0));
            keys[i].bytes = bytes_at(&strings[keys[i].string], depth);
            differences |= keys[i].bytes ^ keys[0].bytes;
        }
        if (differences || !(uint8_t)keys[0].bytes)
            return (Run){keys, differences ? count : 0, depth};
    }
}

/* A quicksort, eight bytes at a time. Keys that equal the pivot are set apart once none is above it. */
static void sort_strings(Job *job, const String *strings, Key *all, size_t total) {
    ARRAY(Run) waiting = {0};
    *ARRAY_ADD(job, &waiting) = deeper(strings, all, total, 0);
    for (uint64_t random = 1; waiting.count;)
        for (Run run = waiting.items[--waiting.count]; run.count > 1;) {
            Key *keys = run.keys;
            random = random * 6364136223846793005U + 1442695040888963407U;
            uint64_t pivot =
                median(keys[0].bytes, keys[(random >> 32) * run.count >> 32].bytes, keys[run.count / 2].bytes);
            size_t front = partition(keys, run.count, pivot);
            if (front > 1)
                *ARRAY_ADD(job, &waiting) = (Run){keys, front, run.depth};
            if (!front) {
                front = pivot ? partition(keys, run.count, pivot - 1) : run.count;
                if (front > 1 && (uint8_t)pivot)
                    *ARRAY_ADD(job, &waiting) = deeper(strings, keys, front, run.depth + 8);
            }
            run = (Run){keys + front, run.count - front, run.depth};
        }
}

/* Gives the offset of each section's name, and then of each symbol's. */
static uint32_t *build_strings(Job *job, const ElfObject *object, Buffer *table) {
    size_t sections = object->sections.count, owners = sections + object->symbols.count, count = 0, total = 1;
    String *strings = job_resize(job, NULL, owners * sizeof(String));
    Key *keys = job_resize(job, NULL, owners * sizeof(Key));
    uint32_t *offsets = NEW(job, uint32_t, owners);
    for (size_t i = 0; i < owners; i++) {
        const char *text = i < sections ? object->sections.items[i].name : object->symbols.items[i - sections].name;
        strings[i] = (String){text, i < sections ? strlen(text) : object->symbols.items[i - sections].name_size};
        if (strings[i].size)
            keys[count++].string = (uint32_t)i;
        total += strings[i].size + 1;
    }
    sort_strings(job, strings, keys, count);
    char *start = ARRAY_ROOM(job, table, total), *out = start;
    *out++ = 0;
    for (size_t i = 0, written = 0; i < count; i++) {
        __builtin_prefetch(strings[keys[i + AHEAD < count ? i + AHEAD : i].string].text);
        String string = strings[keys[i].string];
        if (string.size > written || memcmp(out - 1 - string.size, string.text, string.size) != 0) {
            out = (char *)memcpy(out, string.text, string.size) + string.size;
            *out++ = 0;
            written = string.size;
        }
        offsets[keys[i].string] = (uint32_t)((size_t)(out - start) - 1 - string.size);
    }
    table->count = (size_t)(out - start);
    job_free(job, keys);
    job_free(job, strings);
    return offsets;
}

/* ---- The file ---- */

static void build_symbols(Job *job, const ElfObject *object, const uint32_t *names, ElfOutputSection *table,
                          Buffer *indices) {
    (void)ARRAY_ROOM(job, &table->contents, (object->symbols.count + 1) * sizeof(Elf64_Sym));
    buffer_fill(job, &table->contents, 0, sizeof(Elf64_Sym));
    if (indices)
        buffer_fill(job, indices, 0, sizeof(uint32_t));
    table->info = 1;
    for (size_t i = 0; i < object->symbols.count; i++) {
        const ElfOutputSymbol *symbol = &object->symbols.items[i];
        uint32_t large = symbol->section >= SHN_LORESERVE ? symbol->section : 0;
        Elf64_Sym entry = {.st_name = names[i],
                           .st_info = ELF64_ST_INFO(symbol->binding, symbol->type),
                           .st_other = symbol->visibility,
                           .st_shndx = large ? SHN_XINDEX : (uint16_t)(symbol->section | symbol->special_section),
                           .st_value = symbol->value,
                           .st_size = symbol->size};
        buffer_add(job, &table->contents, &entry, sizeof entry);
        if (indices)
            buffer_add(job, indices, &large, sizeof large);
        table->info += symbol->binding == STB_LOCAL;
    }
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

/* Adds the writer's own sections, the string table last, and returns the offsets of the names. */
static const uint32_t *add_tables(Job *job, ElfObject *object, size_t *symbol_table) {
    bool many_sections = false;
    for (size_t i = 0; i < object->symbols.count; i++)
        many_sections |= object->symbols.items[i].section >= SHN_LORESERVE;
    *symbol_table = object->sections.count;
    *ARRAY_ADD(job, &object->sections) = (ElfOutputSection){
        .name = ".symtab", .type = SHT_SYMTAB, .stage = STAGE_SYMBOLS, .alignment = 8, .entry_size = sizeof(Elf64_Sym)};
    if (many_sections)
        *ARRAY_ADD(job, &object->sections) = (ElfOutputSection){
            .name = ".symtab_shndx", .type = SHT_SYMTAB_SHNDX, .stage = STAGE_SYMBOLS, .alignment = 4, .entry_size = 4};
    ElfOutputSection *strings = ARRAY_ADD(job, &object->sections), *symbols = &object->sections.items[*symbol_table];
    *strings = (ElfOutputSection){.name = ".strtab", .type = SHT_STRTAB, .stage = STAGE_STRINGS, .alignment = 1};
    const uint32_t *names = build_strings(job, object, &strings->contents);
    build_symbols(job, object, names + object->sections.count, symbols, many_sections ? &symbols[1].contents : NULL);
    return names;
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
    const uint32_t *names = add_tables(job, object, &symbol_table);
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
                (Elf64_Shdr){.sh_name = names[i],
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
