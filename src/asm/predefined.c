/* The target, the symbols that describe it, and the count of the registers that instructions name. */
#include "asm/directives.h"
#include "core/target.h"

/* Symbol.counted_registers is one of these plus a gfxmc_operand_kind. */
enum { NEXT_FREE = 1, KERNEL_COUNT = 4 };

static const char *const next_free_names[] = {".amdgcn.next_free_sgpr", ".amdgcn.next_free_vgpr"};
static const char *const kernel_count_names[] = {".kernel.sgpr_count", ".kernel.vgpr_count", ".kernel.agpr_count"};

/* These stay out of the object unless the source assigns to them. */
static void predefine(Assembler *as, const char *name, int64_t number, unsigned counted_registers) {
    Symbol *symbol = symbol_named(as, span_of(name));
    if (symbol->kind != SYMBOL_UNDEFINED && !symbol->counted_registers)
        return;
    symbol->kind = SYMBOL_VARIABLE;
    symbol->value = constant(number);
    symbol->counted_registers = (uint8_t)counted_registers;
    symbol->redefinable = counted_registers != 0;
}

/* The record starts afresh, so that the next instruction to name a register shows. */
static void collect_registers(Assembler *as) {
    for (unsigned kind = 0; kind < 3; kind++) {
        uint16_t end = as->register_ends[kind];
        if (as->register_counts[kind] < end)
            as->register_counts[kind] = end;
        as->register_ends[kind] = 0;
    }
}

static int64_t registers_counted(const Assembler *as, unsigned kind) {
    uint16_t recent = as->register_ends[kind], earlier = as->register_counts[kind];
    return recent > earlier ? recent : earlier;
}

void begin_kernel_scope(Assembler *as) {
    if (as->system == SYSTEM_AMDHSA && as->target.processor && as->target.processor->major)
        return;
    collect_registers(as);
    memset(as->register_counts, 0, sizeof as->register_counts);
    for (unsigned kind = 0; kind < 3; kind++)
        if (kind != GFXMC_AGPR || has_feature(&as->target, FEATURE_MAI_INSTS))
            predefine(as, kernel_count_names[kind], 0, KERNEL_COUNT + kind);
}

void define_target_symbols(Assembler *as) {
    const gfxmc_processor *processor = as->target.processor;
    bool hsa = as->system == SYSTEM_AMDHSA && processor->major;
    predefine(as, hsa ? ".amdgcn.gfx_generation_number" : ".option.machine_version_major", processor->major, 0);
    predefine(as, hsa ? ".amdgcn.gfx_generation_minor" : ".option.machine_version_minor", processor->minor, 0);
    predefine(as, hsa ? ".amdgcn.gfx_generation_stepping" : ".option.machine_version_stepping", processor->stepping, 0);
    for (unsigned kind = 0; hsa && kind < 2; kind++)
        predefine(as, next_free_names[kind], 0, NEXT_FREE + kind);
    begin_kernel_scope(as);

    const char *name;
    for (unsigned i = 0, value; (name = version_symbol_at(i, &value)); i++)
        predefine(as, name, value, 0);
}

void read_register_count(Assembler *as, Symbol *symbol) {
    as->line_is_unique = true;
    unsigned kind = (symbol->counted_registers - NEXT_FREE) % 3U;
    int64_t count = registers_counted(as, kind), agprs = registers_counted(as, GFXMC_AGPR);
    if (symbol->counted_registers == KERNEL_COUNT + GFXMC_VGPR && agprs)
        count = has_feature(&as->target, FEATURE_GFX90A_INSTS) ? (count + 3) / 4 * 4 + agprs
                : count > agprs                                ? count
                                                               : agprs;
    if (!symbol->value.expr && count && symbol->value.number < count)
        symbol->value.number = count;
}

void write_register_count(Assembler *as, Symbol *symbol, const char *at) {
    collect_registers(as);
    as->register_counts[(symbol->counted_registers - NEXT_FREE) % 3U] = 0;
    int64_t number;
    if (!evaluate_number(as, symbol->value, &number))
        fail_at(as, at, "'%s' must have a value that is known here", symbol->name->text);
    symbol->value = constant(number);
}

void begin_region(Assembler *as, const Symbol *label) {
    if (as->region.label) {
        spend_memory(as, 2 * sizeof(Region));
        *ARRAY_ADD(as->job, &as->regions) = as->region;
    }
    as->region = (Region){.label = label && label->section->whole->flags & SHF_EXECINSTR ? label : NULL};
    collect_registers(as);
}

RegisterUse registers_used(Assembler *as, const Symbol *entry) {
    const Region *regions = as->regions.items, *end = regions + as->regions.count;
    for (size_t i; (i = as->regions_indexed) < as->regions.count; as->regions_indexed++)
        table_enter(as->job, &as->region_index, regions[i].label->name->text, regions[i].label->name->size)->number = i;
    RegisterUse use = {0};
    const TableEntry *found = table_find(&as->region_index, entry->name->text, entry->name->size);
    if (!found)
        return use;
    int64_t size = 0;
    bool sized = entry->size && evaluate_number(as, entry->size->value, &size) && size > 0;
    for (const Region *region = regions + found->number; region < end; region++) {
        const Symbol *label = region->label;
        spend_work(as, 8);
        if (label->section->whole != entry->section->whole)
            break;
        uint64_t distance = label_offset(label) - label_offset(entry);
        if (sized ? distance >= (uint64_t)size
                  : distance && (label->is_kernel || label->type != STT_NOTYPE || binding_of(label) != STB_LOCAL))
            break;
        for (unsigned kind = 0; kind < 3; kind++)
            if (use.ends[kind] < region->use.ends[kind]) {
                use.ends[kind] = region->use.ends[kind];
                use.places[kind] = region->use.places[kind];
            }
    }
    return use;
}
