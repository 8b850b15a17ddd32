/* Which sections go into the output: all of them, or with gc_sections those that something reaches. */
#include "link/linker.h"

static void mark_section(Linker *linker, InputSections *pending, InputSection *section) {
    if (section && !section->is_live && !section->is_discarded) {
        section->is_live = true;
        *ARRAY_ADD(linker->job, pending) = section;
    }
}

static void mark_symbol(Linker *linker, InputSections *pending, LinkSymbol *symbol, int64_t addend) {
    symbol->is_referenced = true;
    uint64_t offset = symbol->entry.value + (symbol->entry.type == STT_SECTION ? (uint64_t)addend : 0);
    if (symbol->section && symbol->section->pieces.count)
        piece_at(symbol->section, offset)->is_live = true;
    mark_section(linker, pending, symbol->section);
}

static bool group_is_loaded(const InputSection *section) {
    for (const InputSection *other = section->next_in_group; other && other != section; other = other->next_in_group)
        if (other->header.flags & SHF_ALLOC)
            return true;
    return false;
}

static bool is_root(const Linker *linker, const InputSection *section) {
    const ElfSection *header = &section->header;
    if (!(header->flags & SHF_ALLOC))
        return !group_is_loaded(section);
    return header->flags & SHF_GNU_RETAIN || header->type == SHT_INIT_ARRAY || header->type == SHT_FINI_ARRAY ||
           (header->type == SHT_NOTE && !section->next_in_group) || is_frame_section(section) ||
           find_link_symbol(linker, "__start_", header->name) || find_link_symbol(linker, "__stop_", header->name);
}

void mark_live_sections(Linker *linker) {
    InputSections pending = {0};
    EACH (section, linker->inputs) {
        if (!linker->options.gc_sections)
            (*section)->is_live = true;
        else if (is_root(linker, *section))
            mark_section(linker, &pending, *section);
    }
    if (!linker->options.gc_sections)
        return;
    EACH (entry, linker->symbols.entries) {
        LinkSymbol *symbol = entry->value;
        symbol->is_referenced = false;
        if (is_exported(symbol) && symbol->state == SYMBOL_DEFINED)
            mark_symbol(linker, &pending, symbol, 0);
    }
    while (pending.count) {
        InputSection *section = pending.items[--pending.count];
        InputSection *next = section->next_in_group;
        while (next && next->is_discarded)
            next = next->next_in_group;
        mark_section(linker, &pending, next);
        /* Debug information and frame descriptions keep nothing alive. */
        if (!(section->header.flags & SHF_ALLOC) || is_frame_section(section))
            continue;
        EACH (relocation, section->relocations) {
            mark_symbol(linker, &pending, symbol_at(linker, section->object, relocation->symbol), relocation->addend);
        }
    }
}
