/* Gathering input sections into output sections, and putting those in order. */
#include <stdlib.h>

#include "link/linker.h"
#include "support/order.h"

enum { LOWEST_PRIORITY = 65536 };

/* .text.sin belongs to .text, and so on. */
static const char *output_name(const char *name) {
    static const char families[][20] = {
        ".text",  ".data.rel.ro", ".data",       ".rodata",     ".bss.rel.ro",      ".bss",
        ".ctors", ".dtors",       ".init_array", ".fini_array", ".gcc_except_table"};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        size_t length = strlen(families[i]);
        if (strncmp(name, families[i], length) == 0 && (name[length] == '.' || !name[length]))
            return families[i];
    }
    return name;
}

const OutputSection *find_output(const Linker *linker, const char *name) {
    const TableEntry *entry = table_find(&linker->outputs_by_name, name, strlen(name));
    return entry ? entry->value : NULL;
}

OutputSection *add_table(Linker *linker, const char *name, uint32_t type, uint64_t flags, uint64_t alignment,
                         uint64_t entry_size, uint64_t count) {
    OutputSection *output = NEW(linker->job, OutputSection, 1);
    output->header = (ElfSection){name,
                                  .flags = flags,
                                  .size = entry_size ? entry_size * count : count,
                                  .alignment = alignment,
                                  .entry_size = entry_size,
                                  .type = type};
    return *ARRAY_ADD(linker->job, &linker->outputs) = output;
}

static void add_to_output(Linker *linker, InputSection *section) {
    ElfSection header = section->header;
    header.name = output_name(header.name);
    TableEntry *entry = table_enter(linker->job, &linker->outputs_by_name, header.name, strlen(header.name));
    if (!entry->value)
        entry->value = add_table(linker, header.name, header.type, 0, 1, header.entry_size, 0);
    OutputSection *output = entry->value;
    output->header.flags |= header.flags;
    if (output->header.type != header.type)
        output->header.type = SHT_PROGBITS;
    if (output->header.entry_size != header.entry_size)
        output->header.entry_size = 0;
    section->output = output;
    *ARRAY_ADD(linker->job, &output->inputs) = section;
}

/* For qsort, which is not stable: `offset` holds each section's place before sorting. */
static int compare_priorities(const void *left, const void *right) {
    const InputSection *sections[2] = {*(InputSection *const *)left, *(InputSection *const *)right};
    long priorities[2];
    for (int i = 0; i < 2; i++) {
        const char *digits = strrchr(sections[i]->header.name, '.') + 1;
        char *end;
        priorities[i] = strtol(digits, &end, 10);
        priorities[i] = end == digits || *end ? LOWEST_PRIORITY : priorities[i];
    }
    if (priorities[0] != priorities[1])
        return priorities[0] < priorities[1] ? -1 : 1;
    return sections[0]->offset < sections[1]->offset ? -1 : 1;
}

static void place_inputs(Linker *linker, OutputSection *output) {
    ElfSection *header = &output->header;
    if (strcmp(header->name, ".init_array") == 0 || strcmp(header->name, ".fini_array") == 0) {
        for (size_t i = 0; i < output->inputs.count; i++)
            output->inputs.items[i]->offset = i;
        SORT(output->inputs, compare_priorities);
    }
    pool_pieces(linker, output);
    EACH (input, output->inputs) {
        const ElfSection *own = &(*input)->header;
        (*input)->offset = round_up(header->size, own->alignment);
        header->size = (*input)->offset + own->size;
        header->alignment = own->alignment > header->alignment ? own->alignment : header->alignment;
        if (header->size > MAX_SECTION_SIZE)
            job_fail(linker->job, NULL, "section '%s' would be larger than the limit of 1 TiB", header->name);
    }
}

void gather_sections(Linker *linker) {
    for (int frames = 0; frames < 2; frames++) {
        EACH (section, linker->inputs) {
            if ((*section)->is_live && is_frame_section(*section) == frames)
                add_to_output(linker, *section);
        }
    }
    EACH (output, linker->outputs) {
        place_inputs(linker, *output);
    }
}

/* ---- Symbols that mark where sections begin and end. Each is defined only if an object asks for it. ---- */

void define_at(Linker *linker, LinkSymbol *symbol, const OutputSection *output, uint64_t offset, unsigned visibility) {
    if (!symbol || symbol->state == SYMBOL_DEFINED)
        return;
    if (visibility_of(symbol) != STV_DEFAULT && visibility_of(symbol) < visibility)
        visibility = visibility_of(symbol);
    InputSection *anchor = NEW(linker->job, InputSection, 1);
    *anchor = (InputSection){.output = (OutputSection *)output, .is_live = true};
    *symbol = (LinkSymbol){.entry = {symbol->entry.name, offset, .binding = STB_GLOBAL, .other = (uint8_t)visibility},
                           .section = anchor,
                           .state = SYMBOL_DEFINED};
}

void define_boundary_symbols(Linker *linker) {
    static const char arrays[][2][16] = {{".init_array", "__init_array"}, {".fini_array", "__fini_array"}};
    for (int i = 0; i < 2; i++) {
        const OutputSection *output = find_output(linker, arrays[i][0]);
        output = output ? output : &linker->file_header;
        define_at(linker, find_link_symbol(linker, arrays[i][1], "_start"), output, 0, STV_HIDDEN);
        define_at(linker, find_link_symbol(linker, arrays[i][1], "_end"), output, output->header.size, STV_HIDDEN);
    }
    EACH (output, linker->outputs) {
        const ElfSection *header = &(*output)->header;
        if (header->name[0] == '.')
            continue;
        define_at(linker, find_link_symbol(linker, "__start_", header->name), *output, 0, STV_PROTECTED);
        define_at(linker, find_link_symbol(linker, "__stop_", header->name), *output, header->size, STV_PROTECTED);
    }
}

/* ---- Order ---- */

bool is_relro(const OutputSection *section) {
    static const char names[][16] = {".dynamic",    ".got",        ".relro_padding", ".data.rel.ro", ".bss.rel.ro",
                                     ".init_array", ".fini_array", ".ctors",         ".dtors",       ".eh_frame"};
    if ((section->header.flags & (SHF_ALLOC | SHF_WRITE)) != (SHF_ALLOC | SHF_WRITE))
        return false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(section->header.name, names[i]) == 0)
            return true;
    return false;
}

typedef enum Rank { NOTES, TABLES, CONSTANTS, CODE, WRITABLE_CODE, RELRO, DATA, NOT_LOADED } Rank;

static Rank rank_of(const OutputSection *section) {
    const ElfSection *header = &section->header;
    if (!(header->flags & SHF_ALLOC))
        return NOT_LOADED;
    if (header->flags & SHF_EXECINSTR)
        return header->flags & SHF_WRITE ? WRITABLE_CODE : CODE;
    if (header->flags & SHF_WRITE)
        return is_relro(section) ? RELRO : DATA;
    return header->type == SHT_NOTE ? NOTES : header->type == SHT_PROGBITS ? CONSTANTS : TABLES;
}

static int compare_ranks(const void *left, const void *right) {
    uint64_t a = (*(OutputSection *const *)left)->rank, b = (*(OutputSection *const *)right)->rank;
    return COMPARE(a, b);
}

/* By rank; within one, the loaded sections that take no room in the file come last; otherwise as they arrived. */
void order_sections(Linker *linker) {
    for (size_t i = 0; i < linker->outputs.count; i++) {
        OutputSection *output = linker->outputs.items[i];
        bool is_late = output->header.type == SHT_NOBITS && output->header.flags & SHF_ALLOC;
        output->rank = (uint64_t)(2 * rank_of(output) + is_late) << 32 | i;
    }
    SORT(linker->outputs, compare_ranks);
    for (size_t i = 0; i < linker->outputs.count; i++)
        linker->outputs.items[i]->index = (uint32_t)i + 1;
}
