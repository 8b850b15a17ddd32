/* The bytes that stand for an address: what relocations say, and what a linker has already filled in. */

#include "container/descriptor.h"
#include "dis/source.h"
#include "support/order.h"

void add_reference(Source *source, SourceSection *section, Reference reference) {
    *ARRAY_ADD(source->job, &section->references) = reference;
}

static int compare_references(const void *left, const void *right) {
    const Reference *a = left, *b = right;
    return COMPARE(a->offset, b->offset) ?: COMPARE(b->type, a->type) ?: COMPARE(a->anchor, b->anchor);
}

void sort_references(SourceSection *section) {
    if (section->sorted_references < section->references.count)
        SORT(section->references, compare_references);
    section->sorted_references = section->references.count;
}

size_t first_reference(const SourceSection *section, uint64_t offset) {
    size_t index;
    FIRST_WHERE(index, section->sorted_references, section->references.items[index].offset >= offset);
    return index;
}

/* ---- Naming a target ---- */

/* The loader may bind a default or weak symbol to another file's, so code must not measure the way to it. */
static bool stays_here(const Source *source, const SourceSymbol *symbol) {
    unsigned binding = source_binding(source, symbol);
    return binding == STB_LOCAL || (binding == STB_GLOBAL && ELF64_ST_VISIBILITY(symbol->elf.other) != STV_DEFAULT);
}

const SourceSymbol *symbol_near(const Source *source, Point point) {
    enum { PATIENCE = 8 };
    const SourceSection *section = point.section;
    size_t end = section ? first_mark(section, point.offset + 1) : 0;
    for (size_t i = end; i > 0 && i + PATIENCE > end; i--) {
        const Mark *mark = &section->marks.items[i - 1];
        if (mark->kind != MARK_SYMBOL || !stays_here(source, mark->symbol))
            continue;
        uint64_t distance = point.offset - mark->symbol->point.offset;
        if (!distance || (mark->symbol->elf.type == STT_OBJECT && distance < mark->symbol->elf.size))
            return mark->symbol;
    }
    return NULL;
}

void settle_reference(Source *source, Reference *reference) {
    Point *target = &reference->target;
    if (!reference->is_settled && reference->is_relocation && !reference->has_anchor)
        move_target(reference);
    if (!reference->is_settled && !reference->symbol && target->section) {
        bool uses_got = relocation_kind(reference->type)->uses_got; /* a slot holds no addend */
        const SourceSymbol *near = symbol_near(source, *target);
        if (near && !(uses_got && near->point.offset != target->offset)) {
            reference->symbol = near;
            reference->addend += (int64_t)(target->offset - near->point.offset);
        } else {
            add_mark(source, *target, MARK_LABEL, NULL);
        }
    }
    reference->is_settled = true;
}

void move_target(Reference *reference) {
    Point *target = &reference->target;
    if (reference->symbol || !target->section || relocation_kind(reference->type)->uses_got)
        return;
    uint64_t wanted = target->offset + (uint64_t)reference->addend, size = target->section->elf->size;
    target->offset = wanted <= size ? wanted : (int64_t)wanted < 0 ? 0 : size;
    reference->addend = (int64_t)(wanted - target->offset);
}

/* ---- Relocations ---- */

static Reference relocated(const Source *source, const ElfRelocation *relocation, const SourceSymbol *symbol) {
    Reference reference = {.offset = relocation->offset,
                           .addend = relocation->addend,
                           .type = (uint8_t)relocation->type,
                           .size = relocation_kind(relocation->type)->size};
    if (relocation->type == RELOCATION_RELATIVE64) {
        reference.type = RELOCATION_ABS64;
        reference.target = point_at_address(source, (uint64_t)relocation->addend);
        reference.addend = reference.target.section ? 0 : relocation->addend;
        if (!reference.target.section && source->loaded.count) { /* outside every section, but it moves with them */
            reference.target.section = source->loaded.items[0];
            reference.addend = (int64_t)((uint64_t)relocation->addend - reference.target.section->elf->address);
        }
    } else if (symbol && symbol->spelling) {
        reference.symbol = symbol;
        reference.target = symbol->point;
    } else if (symbol && symbol->point.section && symbol->point.offset <= symbol->point.section->elf->size) {
        reference.target = symbol->point;
    } else if (symbol) {
        reference.addend = (int64_t)((uint64_t)reference.addend + symbol->elf.value);
    }
    return reference;
}

/* The dynamic symbols are another table, unless the file is stripped. */
static const SourceSymbol *symbol_of(const Source *source, const ElfRelocation *relocation) {
    ElfSymbols symbols = source->is_linked ? source->exported : source->object.symbols;
    if (!relocation->symbol || relocation->symbol >= symbols.count)
        return NULL;
    return source->is_linked ? global_named(source, symbols.items[relocation->symbol].name)
                             : &source->symbols.items[relocation->symbol];
}

/* Without RELA's addend, the field itself holds it. */
static int64_t addend_in_field(const uint8_t *field, const Reference *reference) {
    return reference->size == 4   ? (int32_t)load_little(field, 4)
           : reference->size == 8 ? (int64_t)load_little(field, 8)
                                  : 0;
}

static void add_relocation(Source *source, const ElfSection *table, const ElfRelocation *relocation,
                           Reference reference) {
    Point at = source->is_linked ? point_at_address(source, relocation->offset)
                                 : (Point){&source->sections[table->info], relocation->offset};
    const ElfSection *elf = at.section ? at.section->elf : NULL;
    if (!elf || !elf->data || at.offset >= elf->size || reference.size > elf->size - at.offset) {
        if (relocation->type == RELOCATION_NONE)
            return;
        job_fail(source->job, source->object.elf.input.name,
                 "the file is damaged: a relocation in %s lies outside the data", table->name);
    }
    if (table->type == SHT_REL)
        reference.addend =
            (int64_t)((uint64_t)reference.addend + (uint64_t)addend_in_field(elf->data + at.offset, &reference));
    reference.offset = at.offset;
    reference.is_relocation = true;
    add_reference(source, at.section, reference);
    if (relocation_kind(reference.type)->uses_got && !source->is_linked) {
        reference.offset = relocation->symbol;
        *ARRAY_ADD(source->job, &source->got) = reference;
    }
}

static void read_relocation_section(Source *source, const ElfSection *table, const ElfSection *got) {
    const ElfFile *file = &source->object.elf;
    ElfRelocations relocations = read_relocations(source->job, file, table);
    EACH (relocation, relocations) {
        if (!relocation_kind(relocation->type))
            job_fail(source->job, file->input.name, "%s holds a relocation of the unknown type %u", table->name,
                     relocation->type);
        Reference reference = relocated(source, relocation, symbol_of(source, relocation));
        if (got && relocation->offset - got->address < got->size)
            *ARRAY_ADD(source->job, &source->got) = reference;
        else
            add_relocation(source, table, relocation, reference);
    }
    job_free(source->job, relocations.items);
}

/* ---- What the linker filled in ---- */

static void refer_to_entry(Source *source, const Kernel *kernel) {
    Point at = descriptor_symbol(source, kernel)->point;
    SourceSection *code = &source->sections[kernel->section];
    if (!at.section || !code->is_kept || kernel->descriptor_size != DESCRIPTOR_SIZE)
        return;
    add_reference(source, at.section,
                  (Reference){.offset = at.offset + DESCRIPTOR_ENTRY_OFFSET,
                              .target = {code, kernel->address - code->elf->address},
                              .addend = DESCRIPTOR_ENTRY_OFFSET,
                              .type = RELOCATION_REL64,
                              .size = 8});
}

/* Each frame description starts with the distance to its function and the function's size. */
static void refer_to_frames(Source *source, SourceSection *section) {
    const ElfSection *elf = section->elf;
    for (uint64_t at = 0; elf->data && at + 16 <= elf->size; at += 4 + load_little(elf->data + at, 4)) {
        uint64_t distance = (uint64_t)(int32_t)load_little(elf->data + at + 8, 4);
        Point start = point_at_address(source, elf->address + at + 8 + distance);
        if (load_little(elf->data + at + 4, 4) && start.section && start.section->is_code)
            add_reference(source, section,
                          (Reference){.offset = at + 8, .target = start, .type = RELOCATION_REL32, .size = 4});
    }
}

void read_references(Source *source) {
    const ElfFile *file = &source->object.elf;
    const ElfSection *got = source->is_linked ? section_named(file, ".got") : NULL;
    for (const ElfSection *table = file->sections; table < file->sections + file->section_count; table++) {
        bool applies = source->is_linked ? table->flags & SHF_ALLOC
                                         : table->info < file->section_count && source->sections[table->info].is_kept;
        if (!holds_relocations(table) || !applies)
            continue;
        read_relocation_section(source, table, got);
    }
    SORT(source->got, compare_references);
    if (source->is_linked) {
        EACH (kernel, source->object.kernels)
            refer_to_entry(source, kernel);
        EACH (section, source->loaded)
            if (strcmp((*section)->elf->name, ".eh_frame") == 0)
                refer_to_frames(source, *section);
    }
    for (size_t i = 0; i < file->section_count; i++)
        sort_references(&source->sections[i]);
}
