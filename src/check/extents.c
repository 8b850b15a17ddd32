/* Cutting a code object into routines. */

#include "check/routine.h"
#include "support/demangle.h"
#include "support/limits.h"
#include "support/order.h"

static bool is_code(const ElfSection *section) {
    return section && section->data && section->flags & SHF_EXECINSTR;
}

/* Of several at one place, the one that says most comes first. */
static int compare_extents(const void *left, const void *right) {
    const Extent *a = left, *b = right;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    int order = (!a->kernel + !a->is_named) - (!b->kernel + !b->is_named);
    return order ? order : strcmp(a->name, b->name);
}

/* A data object, such as a descriptor among the code, has no name here: it only ends the routine before it. */
static Extents list_starts(Job *job, const CodeObject *object) {
    const ElfFile *file = &object->elf;
    Extents starts = {0};
    for (uint32_t i = 0; i < file->section_count; i++)
        if (is_code(&file->sections[i]))
            *ARRAY_ADD(job, &starts) = (Extent){.name = file->sections[i].name, .section = i};
    EACH (kernel, object->kernels)
        if (kernel->section)
            *ARRAY_ADD(job, &starts) =
                (Extent){kernel->name,         kernel,
                         kernel->section,      kernel->address - file->sections[kernel->section].address,
                         .size = kernel->size, .is_named = true};
    EACH (symbol, object->symbols) {
        const ElfSection *section = section_of_symbol(file, symbol);
        bool is_data = symbol->type == STT_OBJECT || symbol->type == SYMBOL_TYPE_HSA_KERNEL;
        if (is_code(section) && (is_data || symbol->type == STT_FUNC) &&
            symbol->value - section->address < section->size)
            *ARRAY_ADD(job, &starts) = (Extent){is_data ? "" : symbol->name,
                                                NULL,
                                                symbol->section,
                                                symbol->value - section->address,
                                                .size = symbol->size,
                                                .is_named = true};
    }
    SORT(starts, compare_extents);
    return starts;
}

/* By section, then by word. */
static bool **find_relocated(Job *job, const ElfFile *file) {
    bool **relocated = NEW(job, bool *, file->section_count);
    for (const ElfSection *section = file->sections; section < file->sections + file->section_count; section++) {
        if (file->type != ET_REL || !holds_relocations(section) || section->info >= file->section_count ||
            !is_code(&file->sections[section->info]))
            continue;
        uint64_t size = file->sections[section->info].size;
        if (!relocated[section->info])
            relocated[section->info] = NEW(job, bool, size / 4 + 1);
        ElfRelocations relocations = read_relocations(job, file, section);
        EACH (relocation, relocations)
            if (relocation->offset < size)
                relocated[section->info][relocation->offset / 4] = true;
        job_free(job, relocations.items);
    }
    return relocated;
}

Extents find_extents(Job *job, const CodeObject *object, const char *pattern) {
    Extents extents = list_starts(job, object);
    bool **relocated = find_relocated(job, &object->elf);
    Buffer scratch = {0};
    size_t kept = 0;
    for (size_t i = 0, next; i < extents.count; i = next) {
        Extent extent = extents.items[i];
        bool chosen = !pattern;
        for (next = i; next < extents.count && extents.items[next].section == extent.section &&
                       extents.items[next].start == extent.start;
             next++)
            chosen = chosen || name_matches(job, &scratch, pattern, extents.items[next].name);
        const Extent *after =
            next < extents.count && extents.items[next].section == extent.section ? &extents.items[next] : NULL;
        extent.relocated = relocated[extent.section];
        extent.end = after ? after->start : object->elf.sections[extent.section].size;
        extent.may_run_on =
            after && !after->kernel && *after->name && !(extent.size && extent.size < extent.end - extent.start);
        if (!chosen || !*extent.name || extent.end <= extent.start)
            continue;
        if (extent.end - extent.start > MAX_ROUTINE)
            job_fail(job, object->elf.input.name, "'%.200s' is too large to analyse: the limit is %d MiB", extent.name,
                     MAX_ROUTINE >> 20);
        extents.items[kept++] = extent;
    }
    extents.count = kept;
    return extents;
}

gfxmc_code code_of_extent(const CodeObject *object, const Extent *extent) {
    const ElfSection *section = &object->elf.sections[extent->section];
    uint64_t address = section->address + extent->start;
    return (gfxmc_code){target_in_wave_size(&object->target, wave_size_at(object, extent->section, address)),
                        section->data + extent->start, extent->end - extent->start, address};
}
