/* What the loader reads: dynamic symbols with their two hash tables, dynamic relocations, the GOT and .dynamic. */
#include <stdlib.h>

#include "link/linker.h"
#include "support/order.h"

enum { BLOOM_BITS_PER_SYMBOL = 12, BLOOM_SHIFT = 26, MAX_DYNAMIC_ENTRIES = 20 };

static uint32_t gnu_hash(const char *name) {
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (uint8_t)*name;
    return hash;
}

static uint32_t sysv_hash(const char *name) {
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (uint8_t)*name;
        hash ^= hash >> 24 & 0xf0;
    }
    return hash & 0x0fffffff;
}

/* The shape of .gnu.hash, which holds the defined symbols. */
typedef struct GnuHashHeader {
    uint32_t bucket_count, first_symbol, bloom_words, bloom_shift;
} GnuHashHeader;

static GnuHashHeader gnu_hash_header(const Linker *linker) {
    size_t count = linker->dynamic_symbols.count - linker->first_hashed;
    GnuHashHeader header = {count >= 4 ? (uint32_t)(count / 4) : 1, (uint32_t)linker->first_hashed + 1, 1, BLOOM_SHIFT};
    while (header.bloom_words <= count * BLOOM_BITS_PER_SYMBOL / 64)
        header.bloom_words *= 2;
    return header;
}

static uint32_t add_dynamic_name(Linker *linker, const char *name) {
    size_t offset = linker->dynamic_names.count;
    buffer_add(linker->job, &linker->dynamic_names, name, strlen(name) + 1);
    return (uint32_t)offset;
}

/* The undefined symbols come first, then the defined ones bucket by bucket. */
static void choose_dynamic_symbols(Linker *linker) {
    LinkSymbols found = {0};
    add_dynamic_name(linker, "");
    EACH (entry, linker->symbols.entries) {
        LinkSymbol *symbol = entry->value;
        if (!is_exported(symbol) || !is_listed(linker, symbol))
            continue;
        symbol->dynamic_name = add_dynamic_name(linker, symbol->entry.name);
        symbol->gnu_hash = gnu_hash(symbol->entry.name);
        linker->first_hashed += symbol->state == SYMBOL_UNDEFINED;
        *ARRAY_ADD(linker->job, &found) = symbol;
    }
    (void)ARRAY_ROOM(linker->job, &linker->dynamic_symbols, found.count);
    linker->dynamic_symbols.count = found.count;
    uint32_t bucket_count = gnu_hash_header(linker).bucket_count,
             *starts = NEW(linker->job, uint32_t, bucket_count + 2);
    EACH (symbol, found) { /* for now the index is the run that it belongs to */
        (*symbol)->dynamic_index = (*symbol)->state == SYMBOL_UNDEFINED ? 0 : 1 + (*symbol)->gnu_hash % bucket_count;
        starts[(*symbol)->dynamic_index + 1]++;
    }
    for (uint32_t i = 1; i <= bucket_count; i++)
        starts[i] += starts[i - 1];
    EACH (symbol, found) {
        (*symbol)->dynamic_index = ++starts[(*symbol)->dynamic_index];
        linker->dynamic_symbols.items[(*symbol)->dynamic_index - 1] = *symbol;
    }
}

typedef struct DynamicEntries {
    Elf64_Dyn items[MAX_DYNAMIC_ENTRIES];
    size_t count;
} DynamicEntries;

static void add_entry(DynamicEntries *entries, int64_t tag, uint64_t value) {
    entries->items[entries->count++] = (Elf64_Dyn){tag, {value}};
}

static void add_extent(DynamicEntries *entries, const OutputSection *section, int64_t address_tag, int64_t size_tag) {
    if (section) {
        add_entry(entries, address_tag, section->header.address);
        add_entry(entries, size_tag, section->header.size);
    }
}

static DynamicEntries dynamic_entries(const Linker *linker) {
    DynamicEntries entries = {0};
    if (linker->soname)
        add_entry(&entries, DT_SONAME, linker->soname);
    if (linker->options.symbolic)
        add_entry(&entries, DT_FLAGS, DF_SYMBOLIC);
    add_extent(&entries, linker->rela_dyn, DT_RELA, DT_RELASZ);
    if (linker->rela_dyn)
        add_entry(&entries, DT_RELAENT, sizeof(Elf64_Rela));
    if (linker->relative_count)
        add_entry(&entries, DT_RELACOUNT, linker->relative_count);
    add_entry(&entries, DT_SYMTAB, linker->dynsym->header.address);
    add_entry(&entries, DT_SYMENT, sizeof(Elf64_Sym));
    add_extent(&entries, linker->dynstr, DT_STRTAB, DT_STRSZ);
    add_entry(&entries, DT_GNU_HASH, linker->gnu_hash->header.address);
    add_entry(&entries, DT_HASH, linker->hash->header.address);
    add_extent(&entries, find_output(linker, ".init_array"), DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    add_extent(&entries, find_output(linker, ".fini_array"), DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
    add_entry(&entries, DT_NULL, 0);
    return entries;
}

void plan_dynamic_sections(Linker *linker) {
    choose_dynamic_symbols(linker);
    if (linker->options.soname && linker->options.soname[0])
        linker->soname = add_dynamic_name(linker, linker->options.soname);
    size_t count = linker->dynamic_symbols.count + 1, relocation_count = linker->dynamic_relocations.count;
    GnuHashHeader shape = gnu_hash_header(linker);
    size_t gnu_words = 4 + 2 * shape.bloom_words + shape.bucket_count + count - shape.first_symbol;

    linker->dynsym = add_table(linker, ".dynsym", SHT_DYNSYM, SHF_ALLOC, 8, sizeof(Elf64_Sym), count);
    linker->gnu_hash = add_table(linker, ".gnu.hash", SHT_GNU_HASH, SHF_ALLOC, 8, 0, 4 * gnu_words);
    linker->hash = add_table(linker, ".hash", SHT_HASH, SHF_ALLOC, 4, 4, 2 + 2 * count);
    linker->dynstr = add_table(linker, ".dynstr", SHT_STRTAB, SHF_ALLOC, 1, 0, linker->dynamic_names.count);
    if (relocation_count) {
        linker->rela_dyn = add_table(linker, ".rela.dyn", SHT_RELA, SHF_ALLOC, 8, sizeof(Elf64_Rela), relocation_count);
        linker->rela_dyn->linked = linker->dynsym;
    }
    if (linker->got_symbols.count)
        linker->got.output =
            add_table(linker, ".got", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 8, 0, 8 * linker->got_symbols.count);
    linker->relro_padding = add_table(linker, ".relro_padding", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 1, 0, 0);
    linker->dynamic->header.size = dynamic_entries(linker).count * sizeof(Elf64_Dyn);
    linker->dynsym->header.info = 1;
    linker->dynsym->linked = linker->dynamic->linked = linker->dynstr;
    linker->gnu_hash->linked = linker->hash->linked = linker->dynsym;
}

/* ---- Writing. The image starts zeroed, and these sections are aligned in it. ---- */

static void write_gnu_hash(const Linker *linker) {
    GnuHashHeader *header = linker->gnu_hash->contents;
    *header = gnu_hash_header(linker);
    uint64_t *bloom = (uint64_t *)(header + 1);
    uint32_t *buckets = (uint32_t *)(bloom + header->bloom_words), *chain = buckets + header->bucket_count;
    for (size_t i = linker->dynamic_symbols.count; i > linker->first_hashed; i--) {
        uint32_t hash = linker->dynamic_symbols.items[i - 1]->gnu_hash, *bucket = &buckets[hash % header->bucket_count];
        bloom[hash / 64 % header->bloom_words] |= 1ULL << hash % 64 | 1ULL << (hash >> BLOOM_SHIFT) % 64;
        chain[i - header->first_symbol] = (hash & ~1U) | !*bucket; /* the low bit ends a chain */
        *bucket = (uint32_t)i;
    }
}

static void write_dynamic_symbols(const Linker *linker) {
    uint32_t count = (uint32_t)linker->dynamic_symbols.count + 1;
    Elf64_Sym *records = linker->dynsym->contents;
    uint32_t *header = linker->hash->contents, *buckets = header + 2, *chain = buckets + count;
    header[0] = header[1] = count;
    for (uint32_t i = 1; i < count; i++) {
        const LinkSymbol *symbol = linker->dynamic_symbols.items[i - 1];
        records[i] = symbol_record(symbol, symbol->dynamic_name);
        uint32_t *bucket = &buckets[sysv_hash(symbol->entry.name) % count];
        chain[i] = *bucket;
        *bucket = i;
    }
    memcpy(linker->dynstr->contents, linker->dynamic_names.items, linker->dynamic_names.count);
}

/* Relative relocations name no symbol, and so come first. */
static int compare_relocations(const void *left, const void *right) {
    const Elf64_Rela *a = left, *b = right;
    return COMPARE(a->r_info, b->r_info) ?: COMPARE(a->r_offset, b->r_offset);
}

static void write_relocations(const Linker *linker) {
    Elf64_Rela *records = linker->rela_dyn->contents, *record = records;
    EACH (relocation, linker->dynamic_relocations) {
        const LinkSymbol *symbol = relocation->symbol;
        uint64_t address = address_in(relocation->section, relocation->offset);
        if (binds_at_load(linker, symbol))
            *record++ =
                (Elf64_Rela){address, ELF64_R_INFO(symbol->dynamic_index, RELOCATION_ABS64), relocation->addend};
        else
            *record++ =
                (Elf64_Rela){address, RELOCATION_RELATIVE64, (int64_t)symbol_address(symbol, relocation->addend)};
    }
    qsort(records, linker->dynamic_relocations.count, sizeof *records, compare_relocations);
}

void write_dynamic_sections(const Linker *linker) {
    write_dynamic_symbols(linker);
    write_gnu_hash(linker);
    if (linker->rela_dyn)
        write_relocations(linker);
    for (size_t i = 0; i < linker->got_symbols.count; i++) {
        const LinkSymbol *symbol = linker->got_symbols.items[i];
        if (is_number(linker, symbol))
            ((uint64_t *)linker->got.output->contents)[i] = symbol_address(symbol, 0);
    }
    DynamicEntries entries = dynamic_entries(linker);
    memcpy(linker->dynamic->contents, entries.items, entries.count * sizeof(Elf64_Dyn));
}
