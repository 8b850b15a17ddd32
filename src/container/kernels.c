#include "container/kernels.h"

#include <stdlib.h>

#include "container/descriptor.h"
#include "support/each.h"
#include "support/order.h"

/* A descriptor and an amd_kernel_code_t agree in this, and in the place of the entry offset. */
enum { PROPERTIES_AT = 56, WAVE32_BIT = 10 };

/* A place in a file, which also orders the things that lie there. */
typedef struct Place {
    uint32_t section;
    uint64_t address, size;
} Place;

static int compare_places(const void *left, const void *right) {
    const Place *a = left, *b = right;
    return COMPARE(a->section, b->section) ?: COMPARE(a->address, b->address);
}

static Place descriptor_place(const Kernel *kernel) {
    return (Place){.section = kernel->descriptor_symbol->section, .address = kernel->descriptor_symbol->value};
}

static Place code_place(const Kernel *kernel) {
    return (Place){.section = kernel->section, .address = kernel->address};
}

static int compare_descriptors(const void *left, const void *right) {
    Place a = descriptor_place(left), b = descriptor_place(right);
    return compare_places(&a, &b);
}

static int compare_code(const void *left, const void *right) {
    Place a = code_place(left), b = code_place(right);
    int order = compare_places(&a, &b);
    return order ? order : strcmp(((const Kernel *)left)->name, ((const Kernel *)right)->name);
}

size_t descriptor_stem(const char *name) {
    size_t length = strlen(name);
    return length > 3 && strcmp(name + length - 3, ".kd") == 0 ? length - 3 : 0;
}

static void add_if_kernel(Job *job, CodeObject *object, const ElfSymbol *symbol) {
    bool is_old = symbol->type == SYMBOL_TYPE_HSA_KERNEL;
    size_t length = symbol->type == STT_OBJECT ? descriptor_stem(symbol->name) : 0;
    if (!is_old && !length)
        return;
    Kernel kernel = {.descriptor_symbol = symbol, .descriptor_size = is_old ? OLD_DESCRIPTOR_SIZE : DESCRIPTOR_SIZE};
    kernel.descriptor = bytes_at_symbol(&object->elf, symbol, kernel.descriptor_size);
    if (!kernel.descriptor)
        return;
    kernel.name = is_old ? symbol->name : job_string(job, symbol->name, length);
    kernel.section = symbol->section;
    kernel.address = symbol->value + load_little(kernel.descriptor + DESCRIPTOR_ENTRY_OFFSET, 8);
    bool says_wave32 = load_little(kernel.descriptor + PROPERTIES_AT, 2) >> WAVE32_BIT & 1;
    kernel.wave_size = target_in_wave_size(&object->target, says_wave32 ? 32 : 64).wave_size;
    *ARRAY_ADD(job, &object->kernels) = kernel;
}

/* In a relocatable object the entry offset is still a relocation. */
static void follow_relocations(Job *job, CodeObject *object) {
    const ElfFile *file = &object->elf;
    Kernels *kernels = &object->kernels;
    SORT(*kernels, compare_descriptors);
    bool *holds_descriptors = NEW(job, bool, file->section_count);
    for (size_t i = 0; i < kernels->count; i++)
        holds_descriptors[kernels->items[i].descriptor_symbol->section] = true;
    for (const ElfSection *section = file->sections; section < file->sections + file->section_count; section++) {
        if (section->type != SHT_RELA || section->info >= file->section_count || !holds_descriptors[section->info])
            continue;
        holds_descriptors[section->info] = false;
        ElfRelocations relocations = read_relocations(job, file, section);
        for (const ElfRelocation *at = relocations.items; at < relocations.items + relocations.count; at++) {
            Kernel key = {.descriptor_symbol =
                              &(ElfSymbol){.section = section->info, .value = at->offset - DESCRIPTOR_ENTRY_OFFSET}};
            Kernel *kernel = bsearch(&key, kernels->items, kernels->count, sizeof key, compare_descriptors);
            if (!kernel || at->type != RELOCATION_REL64 || at->symbol >= object->symbols.count)
                continue;
            const ElfSymbol *entry = &object->symbols.items[at->symbol];
            kernel->section = section_of_symbol(file, entry) ? entry->section : 0;
            kernel->address = entry->value + (uint64_t)at->addend - DESCRIPTOR_ENTRY_OFFSET;
        }
        job_free(job, relocations.items);
    }
}

static bool holds_address(const ElfSection *section, uint64_t address) {
    return section->data && section->flags & SHF_ALLOC && address - section->address < section->size;
}

static int compare_sections(const void *left, const void *right) {
    const ElfSection *a = *(const ElfSection *const *)left, *b = *(const ElfSection *const *)right;
    return COMPARE(a->address, b->address) ?: COMPARE(b, a);
}

/* In a linked file only the address tells a kernel's section. */
static void find_code_sections(Job *job, CodeObject *object) {
    const ElfFile *file = &object->elf;
    const ElfSection **loaded = NEW(job, const ElfSection *, file->section_count);
    size_t count = 0, after;
    for (const ElfSection *section = file->sections; section < file->sections + file->section_count; section++)
        if (holds_address(section, section->address))
            loaded[count++] = section;
    qsort(loaded, count, sizeof(ElfSection *), compare_sections);
    EACH (kernel, object->kernels) {
        FIRST_WHERE(after, count, loaded[after]->address > kernel->address);
        kernel->section = after ? (uint32_t)(loaded[after - 1] - file->sections) : 0;
    }
}

static void measure_code(Job *job, CodeObject *object) {
    Kernels *kernels = &object->kernels;
    ARRAY(Place) starts = {0};
    (void)ARRAY_ROOM(job, &starts, kernels->count);
    for (size_t i = 0; i < kernels->count; i++)
        *ARRAY_ADD(job, &starts) = code_place(&kernels->items[i]);
    for (size_t i = 0; i < object->symbols.count; i++) {
        const ElfSymbol *symbol = &object->symbols.items[i];
        if (symbol->type == STT_FUNC || symbol->type == SYMBOL_TYPE_HSA_KERNEL)
            *ARRAY_ADD(job, &starts) = (Place){symbol->section, symbol->value, symbol->size};
    }
    SORT(starts, compare_places);
    const Place *next = starts.items, *end = starts.items + starts.count;
    uint64_t declared = 0;
    for (Kernel *kernel = kernels->items; kernel < kernels->items + kernels->count; kernel++) {
        Place place = code_place(kernel);
        for (; next < end && compare_places(next, &place) <= 0; next++)
            if (next->size || next == starts.items || compare_places(next, next - 1))
                declared = next->size;
        if (!kernel->section)
            continue;
        const ElfSection *section = &object->elf.sections[kernel->section];
        const ElfSymbol *own = kernel->descriptor_symbol;
        if (own->type == SYMBOL_TYPE_HSA_KERNEL && own->size > kernel->address - own->value)
            declared = own->size - (kernel->address - own->value);
        uint64_t left = section->address + section->size - kernel->address;
        uint64_t to_next = next < end && next->section == kernel->section ? next->address - kernel->address : left;
        kernel->size = declared ? declared : to_next;
        kernel->size = kernel->size < left ? kernel->size : left;
    }
    job_free(job, starts.items);
}

CodeObject read_code_object(Job *job, const gfxmc_input *input, const gfxmc_target *target) {
    CodeObject object = {.elf = read_elf(job, input)};
    object.target = target ? *target : read_target(job, &object.elf);
    object.symbols = read_symbols(job, &object.elf, best_symbol_table(&object.elf));
    object.wave_size_outside_kernels = object.target.wave_size;
    for (size_t i = 0; i < object.symbols.count; i++)
        add_if_kernel(job, &object, &object.symbols.items[i]);
    Kernels *kernels = &object.kernels;
    if (!kernels->count)
        return object;
    if (object.elf.type == ET_REL)
        follow_relocations(job, &object);
    else
        find_code_sections(job, &object);
    EACH (kernel, *kernels)
        if (!holds_address(&object.elf.sections[kernel->section], kernel->address))
            kernel->section = 0;
    SORT(*kernels, compare_code);
    measure_code(job, &object);
    size_t alike = 1;
    while (alike < kernels->count && kernels->items[alike].wave_size == kernels->items[0].wave_size)
        alike++;
    if (alike == kernels->count)
        object.wave_size_outside_kernels = kernels->items[0].wave_size;
    return object;
}

static bool starts_after(const Kernel *kernel, Place place) {
    Place start = code_place(kernel);
    return compare_places(&start, &place) > 0;
}

unsigned wave_size_at(const CodeObject *object, uint32_t section, uint64_t address) {
    Place place = {.section = section, .address = address};
    size_t next;
    FIRST_WHERE(next, object->kernels.count, starts_after(&object->kernels.items[next], place));
    const Kernel *kernel = next ? &object->kernels.items[next - 1] : NULL;
    bool is_inside = kernel && kernel->section == section && address - kernel->address < kernel->size;
    return is_inside ? kernel->wave_size : object->wave_size_outside_kernels;
}

gfxmc_target target_in_wave_size(const gfxmc_target *target, unsigned wave_size) {
    gfxmc_target changed = *target;
    if (wave_size != target->wave_size) {
        target_set_feature(&changed, FEATURE_WAVEFRONTSIZE32, wave_size == 32);
        target_set_feature(&changed, FEATURE_WAVEFRONTSIZE64, wave_size == 64);
    }
    return changed;
}
