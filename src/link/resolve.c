/* Deciding which definition each name has, and which members of the archives are needed. */
#include "link/linker.h"

typedef ARRAY(LinkObject *) Objects;

LinkSymbol symbol_as_written(LinkObject *object, size_t index) {
    const ElfSymbol *entry = &object->entries.items[index];
    LinkSymbol symbol = {.entry = *entry, .object = object, .state = SYMBOL_DEFINED};
    if (entry->section == RESERVED_SECTION(SHN_COMMON))
        symbol.state = SYMBOL_COMMON;
    else if (section_of_symbol(&object->file, entry))
        symbol.section = &object->sections[entry->section];
    else if (entry->section == SHN_UNDEF && index)
        symbol.state = SYMBOL_UNDEFINED;
    return symbol;
}

LinkSymbol *symbol_at(Linker *linker, LinkObject *object, size_t index) {
    if (!object->symbols[index]) {
        object->symbols[index] = NEW(linker->job, LinkSymbol, 1);
        *object->symbols[index] = symbol_as_written(object, index);
    }
    return object->symbols[index];
}

LinkSymbol *find_link_symbol(const Linker *linker, const char *prefix, const char *name) {
    Buffer joined = {0};
    buffer_add_text(linker->job, &joined, prefix);
    buffer_add_text(linker->job, &joined, name);
    const TableEntry *entry = table_find(&linker->symbols, joined.items, joined.count);
    job_free(linker->job, joined.items);
    return entry ? entry->value : NULL;
}

LinkSymbol *enter_link_symbol(Linker *linker, const char *name) {
    TableEntry *entry = table_enter(linker->job, &linker->symbols, name, strlen(name));
    if (!entry->value) {
        LinkSymbol *symbol = entry->value = NEW(linker->job, LinkSymbol, 1);
        symbol->entry = (ElfSymbol){.name = name, .binding = STB_WEAK};
    }
    return entry->value;
}

/* A symbol has the narrowest visibility that any object gives it. */
static void narrow_visibility(LinkSymbol *symbol, const ElfSymbol *mention) {
    unsigned old = visibility_of(symbol), new = ELF64_ST_VISIBILITY(mention->other);
    if (new != STV_DEFAULT && (old == STV_DEFAULT || new < old))
        symbol->entry.other = (uint8_t)((symbol->entry.other & ~3U) | new);
}

/* Which of two definitions wins. */
enum { WEAK = 1, TENTATIVE, STRONG };

static unsigned strength(const LinkSymbol *symbol) {
    if (symbol->state != SYMBOL_DEFINED)
        return symbol->state == SYMBOL_COMMON ? TENTATIVE : 0;
    return symbol->entry.binding == STB_GLOBAL ? STRONG : WEAK;
}

static void define(Linker *linker, LinkSymbol *symbol, LinkSymbol offered) {
    unsigned held = strength(symbol), new = strength(&offered);
    bool is_same_number = !symbol->section && !offered.section && symbol->entry.value == offered.entry.value;
    if (held == STRONG && new == STRONG && !is_same_number)
        job_say(linker->job, GFXMC_ERROR, offered.object->file.input.name, "duplicate symbol '%s': %s defines it too",
                symbol->entry.name, symbol->object->file.input.name);
    if (held == TENTATIVE && new == TENTATIVE) { /* the value of a common symbol is its alignment */
        symbol->entry.value = offered.entry.value > symbol->entry.value ? offered.entry.value : symbol->entry.value;
        if (offered.entry.size > symbol->entry.size)
            symbol->entry.size = offered.entry.size, symbol->object = offered.object;
    } else if (new > held) {
        offered.entry.other = (uint8_t)((offered.entry.other & ~3U) | visibility_of(symbol));
        *symbol = offered;
    }
}

static bool is_definition(const LinkSymbol *written) {
    return written->state != SYMBOL_UNDEFINED && !(written->section && written->section->is_discarded);
}

static void include_object(Linker *linker, LinkObject *object) {
    object->is_included = true;
    *ARRAY_ADD(linker->job, &linker->objects) = object;
    include_sections(linker, object);
    object->symbols = NEW(linker->job, LinkSymbol *, object->entries.count);
    object->next_undefined = object->entries.count;
    for (size_t i = 1; i < object->entries.count; i++) {
        const ElfSymbol *entry = &object->entries.items[i];
        if (entry->binding == STB_LOCAL)
            continue;
        LinkSymbol *symbol = object->symbols[i] = enter_link_symbol(linker, entry->name);
        LinkSymbol written = symbol_as_written(object, i);
        narrow_visibility(symbol, entry);
        if (is_definition(&written))
            define(linker, symbol, written);
        else if (i < object->next_undefined)
            object->next_undefined = i;
    }
}

/* Notes that the object needs the symbol. Returns the archive member that must now be included, if any. */
static LinkObject *refer_to(LinkSymbol *symbol, LinkObject *object, const ElfSymbol *mention) {
    if (symbol->state > SYMBOL_UNDEFINED)
        return NULL;
    if (symbol->state != SYMBOL_UNDEFINED)
        symbol->entry.type = mention->type;
    if (mention->binding != STB_WEAK)
        symbol->entry.binding = mention->binding;
    symbol->is_referenced = true;
    if (symbol->state == SYMBOL_UNSEEN)
        symbol->state = SYMBOL_UNDEFINED, symbol->object = object;
    bool needs_member = symbol->state == SYMBOL_IN_ARCHIVE && mention->binding != STB_WEAK;
    return needs_member && !symbol->object->is_included ? symbol->object : NULL;
}

/* Depth first, on a stack of its own: a chain of members that need each other may be long. */
static void include_with_needs(Linker *linker, LinkObject *first) {
    Objects stack = {0};
    include_object(linker, *ARRAY_ADD(linker->job, &stack) = first);
    while (stack.count) {
        LinkObject *object = stack.items[stack.count - 1], *needed = NULL;
        for (; !needed && object->next_undefined < object->entries.count; object->next_undefined++) {
            LinkSymbol written = symbol_as_written(object, object->next_undefined);
            if (written.entry.binding != STB_LOCAL && !is_definition(&written))
                needed = refer_to(object->symbols[object->next_undefined], object, &written.entry);
        }
        if (needed)
            include_object(linker, *ARRAY_ADD(linker->job, &stack) = needed);
        else
            stack.count--;
    }
    job_free(linker->job, stack.items);
}

/* An archive serves the objects after it as well as those before it. */
static void offer_member(Linker *linker, LinkObject *member) {
    for (size_t i = 1; i < member->entries.count && !member->is_included; i++) {
        const ElfSymbol *entry = &member->entries.items[i];
        if (entry->binding == STB_LOCAL || entry->section == SHN_UNDEF)
            continue;
        LinkSymbol *symbol = enter_link_symbol(linker, entry->name);
        if (symbol->state == SYMBOL_UNDEFINED && symbol->entry.binding != STB_WEAK)
            include_with_needs(linker, member);
        else if (symbol->state == SYMBOL_UNSEEN || symbol->state == SYMBOL_UNDEFINED)
            symbol->state = SYMBOL_IN_ARCHIVE, symbol->object = member;
    }
}

static void add_object(Linker *linker, const gfxmc_input *input, bool is_needed) {
    LinkObject *object = NEW(linker->job, LinkObject, 1);
    read_link_object(linker, object, input);
    (is_needed ? include_with_needs : offer_member)(linker, object);
}

void add_link_input(Linker *linker, const gfxmc_input *input, bool whole_archive) {
    if (is_elf(input)) {
        add_object(linker, input, true);
        return;
    }
    if (!is_archive(input))
        job_fail(linker->job, input->name, "%s",
                 is_bitcode(input) ? "this is LLVM bitcode; compile it to an object first"
                 : input->size     ? "this is not an ELF object or an archive"
                                   : "the file is empty");
    ArchiveMembers members = read_archive(linker->job, input);
    EACH (member, members) {
        if (is_elf(&member->file))
            add_object(linker, &member->file, whole_archive);
        else
            job_say(linker->job, GFXMC_WARNING, member->file.name, "this member is not an ELF object, and is left out");
    }
}

static void allocate_common(Linker *linker, LinkSymbol *symbol) {
    uint64_t alignment = symbol->entry.value;
    if (alignment & (alignment - 1) || alignment > UINT32_MAX || symbol->entry.size > MAX_SECTION_SIZE)
        job_fail(linker->job, symbol->object->file.input.name, "common symbol '%s' has an impossible size or alignment",
                 symbol->entry.name);
    symbol->section = *ARRAY_ADD(linker->job, &linker->inputs) = NEW(linker->job, InputSection, 1);
    symbol->section->header = (ElfSection){".bss", .flags = SHF_ALLOC | SHF_WRITE, .size = symbol->entry.size,
                                           .alignment = alignment, .type = SHT_NOBITS};
    symbol->state = SYMBOL_DEFINED;
    symbol->entry.value = 0;
}

/* Also lists the input sections: those of the common symbols, then each object's. */
void finish_resolving(Linker *linker) {
    EACH (entry, linker->symbols.entries) {
        LinkSymbol *symbol = entry->value;
        if (symbol->state == SYMBOL_IN_ARCHIVE && symbol->is_referenced)
            symbol->state = SYMBOL_UNDEFINED;
    }
    EACH (object, linker->objects) {
        for (size_t i = 1; i < (*object)->entries.count; i++)
            if ((*object)->symbols[i] && (*object)->symbols[i]->state == SYMBOL_COMMON)
                allocate_common(linker, (*object)->symbols[i]);
    }
    EACH (item, linker->objects) {
        LinkObject *object = *item;
        for (size_t i = 0; i < object->file.section_count; i++)
            if (!object->sections[i].is_discarded)
                *ARRAY_ADD(linker->job, &linker->inputs) = &object->sections[i];
    }
}
