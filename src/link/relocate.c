/* Relocations: which ones the linker settles, which go through the GOT or to the loader, and their values. */
#include <inttypes.h>

#include "link/linker.h"

static uint64_t offset_in_output(const InputSection *section, uint64_t offset) {
    if (!section->pool)
        return section->offset + offset;
    const Piece *piece = piece_at(section, offset);
    return section->pool->offset + piece->pool_offset + (offset - piece->offset);
}

uint64_t address_in(const InputSection *section, uint64_t offset) {
    return section->output->header.address + offset_in_output(section, offset);
}

bool is_dropped(const LinkSymbol *symbol) {
    return symbol->section && !symbol->section->is_live;
}

uint64_t symbol_address(const LinkSymbol *symbol, int64_t addend) {
    if (!symbol->section || is_dropped(symbol))
        return (symbol->section || symbol->state != SYMBOL_DEFINED ? 0 : symbol->entry.value) + (uint64_t)addend;
    /* After a section's own symbol, the addend says which piece is meant. */
    if (symbol->entry.type == STT_SECTION)
        return address_in(symbol->section, symbol->entry.value + (uint64_t)addend);
    return address_in(symbol->section, symbol->entry.value) + (uint64_t)addend;
}

/* The loader may take such a symbol from another code object. */
bool binds_at_load(const Linker *linker, const LinkSymbol *symbol) {
    return is_exported(symbol) && visibility_of(symbol) == STV_DEFAULT &&
           (symbol->state == SYMBOL_UNDEFINED || !linker->options.symbolic);
}

bool is_number(const Linker *linker, const LinkSymbol *symbol) {
    return !symbol->section && !binds_at_load(linker, symbol);
}

static void complain(const Linker *linker, const InputSection *section, const ElfRelocation *relocation,
                     const char *problem) {
    const ElfSymbol *symbol = &section->object->entries.items[relocation->symbol];
    job_say(linker->job, GFXMC_ERROR, section->object->file.input.name, "%.200s+0x%" PRIx64 ": %s against '%.400s' %s",
            section->header.name, relocation->offset, relocation_kind(relocation->type)->name, symbol->name, problem);
}

static bool is_missing(const Linker *linker, const LinkObject *object, const LinkSymbol *symbol) {
    if (symbol->state == SYMBOL_DEFINED || symbol->entry.binding == STB_WEAK)
        return false;
    return (linker->options.no_undefined && !object->has_imports) || !binds_at_load(linker, symbol);
}

static void report_missing(const Linker *linker, const InputSection *section, uint64_t offset, LinkSymbol *symbol) {
    static const char kinds[][12] = {"", "internal ", "hidden ", "protected "};
    if (symbol->reported_in != section->object)
        job_say(linker->job, GFXMC_ERROR, section->object->file.input.name,
                "undefined %ssymbol '%.600s', used at %.200s+0x%" PRIx64, kinds[visibility_of(symbol)],
                symbol->entry.name, section->header.name, offset);
    symbol->reported_in = section->object;
}

static void leave_to_loader(Linker *linker, DynamicRelocation relocation) {
    *ARRAY_ADD(linker->job, &linker->dynamic_relocations) = relocation;
    linker->relative_count += !binds_at_load(linker, relocation.symbol);
}

/* Returns what is wrong with the relocation, or NULL. */
static const char *scan_one(Linker *linker, const InputSection *section, ElfRelocation *relocation,
                            LinkSymbol *symbol) {
    const RelocationKind *kind = relocation_kind(relocation->type);
    if (is_dropped(symbol))
        return "refers to a section that is left out, such as a second copy of a COMDAT group";
    if (symbol->entry.section == RESERVED_SECTION(SECTION_INDEX_LDS))
        return "needs a place in LDS, which a linker cannot give: in place of .amdgpu_lds, use a fixed offset";
    if (kind->uses_got) {
        symbol->got_slot = 1;
        return NULL;
    }
    if (kind->is_relative && binds_at_load(linker, symbol))
        return symbol->state == SYMBOL_UNDEFINED
                   ? "cannot be resolved, since no input defines the symbol"
                   : "needs a fixed distance, but the loader may replace a global symbol: mark it .protected or "
                     ".hidden, or reach it with @gotpcrel32";
    if (kind->is_relative)
        return symbol->section || symbol->state == SYMBOL_UNDEFINED ? NULL : "needs an address, but this is a number";
    if (is_number(linker, symbol))
        return NULL;
    if (relocation->type != RELOCATION_ABS64)
        return "needs an address that only the loader knows: use @rel32, @gotpcrel32, or a .quad in writable data";
    if (!(section->header.flags & SHF_WRITE))
        return "must be filled in by the loader, but the section is read-only: move it to .data.rel.ro";
    leave_to_loader(linker, (DynamicRelocation){section, relocation->offset, symbol, relocation->addend});
    relocation->type = RELOCATION_NONE;
    return NULL;
}

static bool is_kept(const InputSection *section, const ElfRelocation *relocation) {
    return relocation->type != RELOCATION_NONE && (!section->pool || piece_at(section, relocation->offset)->is_live);
}

static void assign_got_slot(Linker *linker, LinkSymbol *symbol) {
    if (!symbol || !symbol->got_slot)
        return;
    if (!is_number(linker, symbol))
        leave_to_loader(linker, (DynamicRelocation){&linker->got, linker->got_symbols.count * 8, symbol, 0});
    *ARRAY_ADD(linker->job, &linker->got_symbols) = symbol;
    symbol->got_slot = (uint32_t)linker->got_symbols.count;
}

void scan_relocations(Linker *linker) {
    EACH (input, linker->inputs) {
        const InputSection *section = *input;
        if (!section->is_live)
            continue;
        EACH (relocation, section->relocations) {
            LinkSymbol *symbol = symbol_at(linker, section->object, relocation->symbol);
            const char *problem = NULL;
            if (!is_kept(section, relocation))
                continue;
            if (!(section->header.flags & SHF_ALLOC))
                problem = relocation_kind(relocation->type)->uses_got ? "is in a section that is not loaded" : NULL;
            else if (is_missing(linker, section->object, symbol))
                report_missing(linker, section, relocation->offset, symbol);
            else
                problem = scan_one(linker, section, relocation, symbol);
            if (problem)
                complain(linker, section, relocation, problem);
        }
    }
    EACH (entry, linker->symbols.entries) {
        assign_got_slot(linker, entry->value);
    }
    EACH (object, linker->objects) {
        for (size_t i = 0; i < (*object)->entries.count; i++)
            if ((*object)->entries.items[i].binding == STB_LOCAL || !i)
                assign_got_slot(linker, (*object)->symbols[i]);
    }
}

/* What debug information says in place of an address that is gone. In the two old lists, 0 would end the list. */
static uint64_t tombstone(const char *section) {
    if (strcmp(section, ".debug_loc") == 0 || strcmp(section, ".debug_ranges") == 0)
        return 1;
    return strcmp(section, ".debug_names") == 0 ? UINT64_MAX : 0;
}

void apply_relocations(const Linker *linker, const InputSection *section, uint8_t *bytes) {
    const InputSection *holder = section->pool ? section->pool : section;
    bool is_debug = !(section->header.flags & SHF_ALLOC) && strncmp(section->header.name, ".debug_", 7) == 0;
    EACH (relocation, section->relocations) {
        if (!is_kept(section, relocation))
            continue;
        const RelocationKind *kind = relocation_kind(relocation->type);
        const LinkSymbol *symbol = section->object->symbols[relocation->symbol];
        uint64_t offset = offset_in_output(section, relocation->offset);
        uint64_t value = kind->uses_got
                             ? address_in(&linker->got, (symbol->got_slot - 1) * 8ULL) + (uint64_t)relocation->addend
                             : symbol_address(symbol, relocation->addend);
        if (kind->is_relative)
            value -= section->output->header.address + offset;
        if (is_debug && (is_dropped(symbol) || symbol->state == SYMBOL_UNDEFINED))
            value = tombstone(section->header.name);
        if (relocation->type == RELOCATION_REL16) {
            value = (uint64_t)((int64_t)(value - 4) / 4);
            if (value + 0x8000 > 0xffff)
                complain(linker, section, relocation, "is out of range: a branch reaches 128 KiB in each direction");
        }
        value >>= kind->is_high_half ? 32 : 0;
        if (offset - holder->offset + kind->size <= holder->header.size)
            memcpy(bytes + (offset - holder->offset), &value, kind->size);
    }
}
