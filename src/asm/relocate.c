/* Turning patches into bytes or relocations. */

#include "asm/finish.h"
#include "container/amdgpu_elf.h"
#include "support/order.h"

static TableEntry *renaming(Assembler *as, const Symbol *symbol) {
    return table_enter(as->job, &as->renamings, symbol->name->text, symbol->name->size);
}

/* The symbol that the source named, rather than the label that it stands for. */
static Symbol *named_symbol(const Address *address) {
    return address->alias ? address->alias : address->plus;
}

bool distance_to(const Address *address, const Section *section, uint64_t offset, int64_t *distance) {
    const Symbol *label = address->plus, *named = named_symbol(address);
    if (!label || address->minus || address->specifier || label->kind != SYMBOL_LABEL ||
        label->section->whole != section || binding_of(named) != STB_LOCAL || named->type == STT_GNU_IFUNC)
        return false;
    *distance = (int64_t)(label_offset(label) + (uint64_t)address->number - offset);
    return true;
}

/* A local label is given as an offset from its section, unless the linker would then misread it. */
static bool can_use_section(const Address *address, int64_t addend) {
    const Symbol *named = named_symbol(address), *label = address->plus;
    if (label->kind != SYMBOL_LABEL || binding_of(named) != STB_LOCAL || named->type == STT_GNU_IFUNC)
        return false;
    uint64_t flags = label->section->whole->flags;
    return !(flags & SHF_TLS) && !(flags & SHF_MERGE && addend);
}

/* Whether the link that follows is sure to miss the symbol. It would say so too, but could not name the line. */
static bool will_be_missed(Assembler *as, const Section *section, const Symbol *symbol) {
    const gfxmc_link_options *link = as->options->output == GFXMC_CODE_OBJECT ? as->options->link : NULL;
    const char *name = symbol->name->text;
    bool may_be_the_linkers = name[0] == '_' && (name[1] == '_' || name[1] == 'D');
    return link && link->no_undefined && !link->gc_sections && section->flags & SHF_ALLOC &&
           binding_of(symbol) != STB_WEAK && !may_be_the_linkers && !find_symbol(as, SPAN(IMPORTS_SECTION));
}

/* Returns the addend. */
static int64_t relocate(Assembler *as, Section *section, Relocation relocation, const Address *address,
                        bool may_use_section, Place place) {
    Symbol *symbol = named_symbol(address);
    uint64_t addend = (uint64_t)address->number;
    Address alias;
    if (address->alias && evaluate(as, address->alias->value, &alias))
        addend -= (uint64_t)alias.number;
    if (symbol && may_use_section && can_use_section(address, (int64_t)addend)) {
        addend = (uint64_t)address->number + label_offset(address->plus);
        symbol = address->plus->section->whole->symbol;
    } else if (symbol && symbol->renamed) {
        symbol = renaming(as, symbol)->value;
    }
    if (symbol && symbol->temporary && symbol->kind == SYMBOL_UNDEFINED) {
        report(as, GFXMC_ERROR, place, "label '%.*s' is not defined", QUOTED(name_span(symbol->name)));
        return 0;
    }
    if (symbol && symbol->kind == SYMBOL_UNDEFINED && !symbol->relocated && relocation.type != RELOCATION_NONE &&
        will_be_missed(as, section, symbol))
        report(as, GFXMC_ERROR, place, "undefined symbol '%.*s'", QUOTED(name_span(symbol->name)));
    if (symbol) {
        symbol->relocated = true;
        list_symbol(as, symbol);
    }
    relocation.symbol = symbol;
    relocation.addend = (int64_t)addend;
    *ARRAY_ADD(as->job, &section->relocations) = relocation;
    return relocation.addend;
}

static unsigned relocation_type(const Patch *patch, const Address *address, bool relative) {
    Span name = name_span(address->plus->name);
    if (span_is(name, "SCRATCH_RSRC_DWORD0") || span_is(name, "SCRATCH_RSRC_DWORD1"))
        return RELOCATION_ABS32_LO;
    if (address->specifier)
        return address->specifier;
    if (patch->kind == PATCH_BRANCH)
        return RELOCATION_REL16;
    if (patch->size == 4)
        return relative ? RELOCATION_REL32 : RELOCATION_ABS32;
    return patch->size != 8 ? RELOCATION_NONE : relative ? RELOCATION_REL64 : RELOCATION_ABS64;
}

static void store(Assembler *as, Section *part, const Patch *patch, int64_t number) {
    if (patch->kind == PATCH_BRANCH) {
        number = (int64_t)((uint64_t)number - 4) / 4;
        if (number < INT16_MIN || number > INT16_MAX)
            report(as, GFXMC_ERROR, patch->place, "the target is %lld words away, and a branch reaches from %d to %d",
                   (long long)number, INT16_MIN, INT16_MAX);
    }
    memcpy(part->data.items + patch->position.offset, &number, patch->size);
}

/* A symbol that turned out to be a number needs no linker. */
static void store_constant(Assembler *as, Section *part, const Patch *patch, const Address *address) {
    const RelocationKind *kind = address->specifier ? relocation_kind(address->specifier) : NULL;
    if (kind && kind->is_relative)
        report(as, GFXMC_ERROR, patch->place, "@%s needs an address, not a number", kind->specifier);
    else
        store(as, part, patch, kind && kind->is_high_half ? address->number >> 32 : address->number);
}

static void apply_patch(Assembler *as, Section *part, const Patch *patch) {
    Value value = {.expr = patch->expr};
    Address address;
    if (!evaluate(as, value, &address) || (address.minus && !address.plus)) {
        report(as, GFXMC_ERROR, patch->place, "this has no value that a relocation can express: %s",
               why_unknown(as, value));
        return;
    }
    if (!address.plus) {
        store_constant(as, part, patch, &address);
        return;
    }
    uint64_t offset = final_offset(part, patch->position);
    const Symbol *label = address.plus;
    bool relative = patch->kind != PATCH_DATA;
    int64_t distance;
    if (relative && distance_to(&address, part->whole, offset, &distance)) {
        store(as, part, patch, distance);
        return;
    }
    if (address.minus) {
        if (address.minus->kind != SYMBOL_LABEL || address.minus->section->whole != part->whole) {
            report(as, GFXMC_ERROR, patch->place, "cannot subtract '%.*s', which %s",
                   QUOTED(name_span(address.minus->name)),
                   address.minus->kind == SYMBOL_LABEL ? "is in another section" : "is not defined");
            return;
        }
        relative = true;
        address.number = (int64_t)((uint64_t)address.number + offset - label_offset(address.minus));
    }
    unsigned type = relocation_type(patch, &address, relative);
    if (label->kind != SYMBOL_LABEL && (type == RELOCATION_REL16 || type == RELOCATION_NONE)) {
        report(as, GFXMC_ERROR, patch->place, "label '%.*s' is not defined", QUOTED(name_span(label->name)));
    } else if (type == RELOCATION_NONE) {
        report(as, GFXMC_ERROR, patch->place, "an address needs 4 or 8 bytes");
    } else {
        Relocation relocation = {.offset = offset, .type = type, .rank = 2 * patch->position.gaps};
        int64_t addend = relocate(as, part->whole, relocation, &address, true, patch->place);
        store(as, part, patch, has_addends(as, part->whole) ? 0 : addend);
    }
}

static void apply_request(Assembler *as, const RelocationRequest *request) {
    Address where, address;
    if (!evaluate(as, request->offset, &where) || !where.plus || where.minus || where.plus->kind != SYMBOL_LABEL) {
        report(as, GFXMC_ERROR, request->place, "the place of a relocation must be in a section");
    } else if (!evaluate(as, request->value, &address) || address.minus) {
        report(as, GFXMC_ERROR, request->place, "a relocation's value must be a symbol, a number or their sum");
    } else {
        Relocation relocation = {.offset = label_offset(where.plus) + (uint64_t)where.number,
                                 .type = request->type,
                                 .rank = 2 * where.plus->position.gaps + 1};
        relocate(as, where.plus->section->whole, relocation, &address, false, request->place);
    }
}

static int by_rank(const void *left, const void *right) {
    const Relocation *a = left, *b = right;
    return COMPARE(a->rank, b->rank) ?: COMPARE(a->age, b->age);
}

void apply_patches(Assembler *as) {
    for (size_t i = 0; i < as->sections.count; i++)
        for (Section *part = as->sections.items[i]; part; part = part->next_part) {
            for (size_t j = 0; j < part->patches.count; j++)
                apply_patch(as, part, &part->patches.items[j]);
            job_free(as->job, part->patches.items);
        }
    if (!as->relocation_requests.count)
        return;
    /* LLVM lists what .reloc asks for after the other relocations that lie between the same two gaps. */
    for (size_t i = 0; i < as->relocation_requests.count; i++)
        apply_request(as, &as->relocation_requests.items[i]);
    for (size_t i = 0; i < as->sections.count; i++) {
        Section *section = as->sections.items[i];
        for (size_t j = 0; j < section->relocations.count; j++)
            section->relocations.items[j].age = (uint32_t)j;
        if (!section->next_part)
            SORT(section->relocations, by_rank);
    }
}

/* name@@@version is the default version of a defined symbol, and a plain reference to an undefined one. */
static void bind_version(Assembler *as, const SymbolVersion *version) {
    Symbol *symbol = version->symbol;
    bool defined = is_defined(as, symbol);
    const char *mark = strchr(version->name.text, '@');
    size_t marks = strspn(mark, "@"), dropped = marks < 3 ? 0 : defined ? 1 : 2;
    as->scratch.count = 0;
    buffer_format(as->job, &as->scratch, "%.*s%s", (int)(mark - version->name.text), version->name.text,
                  mark + dropped);
    Symbol *alias = symbol_named(as, (Span){as->scratch.items, as->scratch.count});
    if (alias->kind == SYMBOL_UNDEFINED)
        assign_symbol(as, alias->name, symbol_value(as, symbol, 0), NULL);
    set_binding(alias, symbol->has_binding ? symbol->binding : defined ? STB_LOCAL : STB_GLOBAL);
    alias->visibility = symbol->visibility;
    if (defined && version->keep_original)
        return;
    if (!defined && marks == 2)
        report(as, GFXMC_ERROR, version->place, "a symbol must be defined to have a default version");
    else if (symbol->renamed && renaming(as, symbol)->value != alias)
        report(as, GFXMC_ERROR, version->place, "'%.*s' has a version already", QUOTED(name_span(symbol->name)));
    symbol->renamed = true;
    renaming(as, symbol)->value = alias;
}

void bind_aliases(Assembler *as) {
    for (size_t i = 0; i < as->versions.count; i++)
        bind_version(as, &as->versions.items[i]);
    for (size_t i = 0; i < as->weak_aliases.count; i++) {
        const Symbol *alias = as->weak_aliases.items[i];
        Symbol *target = alias->order && alias->value.expr ? alias->value.expr->symbol : NULL;
        if (target && !target->order) {
            list_symbol(as, target);
            set_binding(target, STB_WEAK);
        }
    }
}
