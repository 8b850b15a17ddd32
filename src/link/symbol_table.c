/* .symtab and the string tables, which are for people and debuggers. */
#include "link/linker.h"

static uint32_t section_index(const LinkSymbol *symbol) {
    return symbol->section ? symbol->section->output->index : 0;
}

Elf64_Sym symbol_record(const LinkSymbol *symbol, uint32_t name) {
    bool is_defined = symbol->state == SYMBOL_DEFINED;
    uint32_t index = section_index(symbol);
    unsigned binding = is_exported(symbol) ? symbol->entry.binding : STB_LOCAL;
    return (Elf64_Sym){.st_name = name,
                       .st_info = (uint8_t)ELF64_ST_INFO(binding, symbol->entry.type),
                       .st_other = symbol->entry.other,
                       .st_shndx = index >= SHN_LORESERVE ? SHN_XINDEX
                                   : is_defined && !index ? SHN_ABS
                                                          : (uint16_t)index,
                       .st_value = symbol_address(symbol, 0),
                       .st_size = is_defined ? symbol->entry.size : 0};
}

bool is_listed(const Linker *linker, const LinkSymbol *symbol) {
    if (symbol->state != SYMBOL_DEFINED)
        return symbol->state == SYMBOL_UNDEFINED && (symbol->is_referenced || !linker->options.gc_sections);
    const InputSection *section = symbol->section;
    if (is_dropped(symbol) || symbol->entry.type == STT_SECTION)
        return false;
    if (!section || !section->pool)
        return true;
    /* The assembler keeps a temporary label only so that the linker can find its piece. */
    return piece_at(section, symbol->entry.value)->is_live &&
           !(symbol->entry.binding == STB_LOCAL && strncmp(symbol->entry.name, ".L", 2) == 0);
}

/* The table is walked twice: to measure it, and to write it once there are addresses. */
typedef struct Cursor {
    const Linker *linker;
    size_t count, names_size, local_count;
} Cursor;

static void add_symbol(Cursor *cursor, const LinkSymbol *symbol) {
    const Linker *linker = cursor->linker;
    if (!is_listed(linker, symbol))
        return;
    size_t size = strlen(symbol->entry.name) + 1;
    if (linker->symtab) {
        Elf64_Sym record = symbol_record(symbol, (uint32_t)cursor->names_size);
        ((Elf64_Sym *)linker->symtab->contents)[cursor->count] = record;
        memcpy((char *)linker->strtab->contents + cursor->names_size, symbol->entry.name, size);
        if (record.st_shndx == SHN_XINDEX)
            ((uint32_t *)linker->large_indices->contents)[cursor->count] = section_index(symbol);
    }
    cursor->count++;
    cursor->names_size += size;
}

/* Local symbols come first, object by object, and hidden ones become local. */
static Cursor walk_symbols(const Linker *linker) {
    Cursor cursor = {linker, .count = 1, .names_size = 1};
    EACH (item, linker->objects) {
        LinkObject *object = *item;
        for (size_t i = 1; i < object->entries.count; i++) {
            LinkSymbol written = symbol_as_written(object, i);
            if (written.entry.binding == STB_LOCAL && written.state == SYMBOL_DEFINED)
                add_symbol(&cursor, &written);
        }
        EACH (symbol, object->hidden) {
            add_symbol(&cursor, *symbol);
        }
    }
    EACH (symbol, linker->own_hidden) {
        add_symbol(&cursor, *symbol);
    }
    cursor.local_count = cursor.count;
    EACH (entry, linker->symbols.entries) {
        if (is_exported(entry->value))
            add_symbol(&cursor, entry->value);
    }
    return cursor;
}

void plan_symbol_table(Linker *linker) {
    bool is_wanted = !linker->options.strip_all;
    Cursor size = {0};
    if (is_wanted) {
        EACH (entry, linker->symbols.entries) {
            LinkSymbol *symbol = entry->value;
            LinkSymbols *hidden = symbol->object ? &symbol->object->hidden : &linker->own_hidden;
            if (!is_exported(symbol))
                *ARRAY_ADD(linker->job, hidden) = symbol;
        }
        size = walk_symbols(linker);
        if (size.names_size > UINT32_MAX)
            job_fail(linker->job, NULL, "the symbols' names take more than 4 GiB");
        linker->symtab = add_table(linker, ".symtab", SHT_SYMTAB, 0, 8, sizeof(Elf64_Sym), size.count);
        linker->symtab->header.info = (uint32_t)size.local_count;
    }
    if (is_wanted && linker->outputs.count >= SHN_LORESERVE) {
        linker->large_indices = add_table(linker, ".symtab_shndx", SHT_SYMTAB_SHNDX, 0, 4, 4, size.count);
        linker->large_indices->linked = linker->symtab;
    }
    linker->shstrtab = add_table(linker, ".shstrtab", SHT_STRTAB, 0, 1, 0, 1);
    if (is_wanted)
        linker->symtab->linked = linker->strtab = add_table(linker, ".strtab", SHT_STRTAB, 0, 1, 0, size.names_size);
    EACH (output, linker->outputs) {
        linker->shstrtab->header.size += strlen((*output)->header.name) + 1;
    }
}

void write_symbol_table(const Linker *linker) {
    if (linker->symtab)
        walk_symbols(linker);
}
