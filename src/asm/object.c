/* Choosing what the object file holds. */
#include "asm/directives.h"
#include "asm/finish.h"
#include "container/elf_writer.h"

typedef struct Object {
    Assembler *as;
    ElfObject elf;
    Table groups; /* from a signature's name to the index of its section */
} Object;

static uint32_t add_section(Object *object, ElfOutputSection section) {
    *ARRAY_ADD(object->as->job, &object->elf.sections) = section;
    return (uint32_t)object->elf.sections.count + FIRST_OUTPUT_SECTION - 1;
}

static ElfOutputSection *section_at(Object *object, size_t index) {
    return &object->elf.sections.items[index - FIRST_OUTPUT_SECTION];
}

/* ---- Symbols ---- */

static Place place_of_variable(const Symbol *symbol) {
    return symbol->kind == SYMBOL_VARIABLE && symbol->memo ? symbol->memo->place : (Place){0};
}

static const Symbol *plain_target(const Symbol *symbol) {
    const Expr *expr = symbol->kind == SYMBOL_VARIABLE ? symbol->value.expr : NULL;
    return expr && expr->op == OP_SYMBOL ? expr->symbol : NULL;
}

/* An alias is at least what its label is. */
static unsigned alias_type(Assembler *as, const Symbol *alias, const Symbol *label) {
    unsigned own = alias->type, inherited = label->type;
    for (const Symbol *link = alias; link && own != STT_TLS && link->type != STT_TLS; link = plain_target(link)) {
        spend_work(as, as->uses_gnu_extension);
        if (link->type == STT_GNU_IFUNC || !as->uses_gnu_extension) {
            own = link->type;
            break;
        }
    }
    if (own == STT_TLS)
        return inherited <= STT_FUNC || inherited == STT_GNU_IFUNC ? own : inherited;
    if (own == STT_GNU_IFUNC || own == STT_FUNC)
        return inherited <= STT_FUNC || inherited == STT_TLS ? own : inherited;
    return own == STT_OBJECT && inherited == STT_NOTYPE ? own : inherited;
}

/* An alias with no size of its own has that of the nearest symbol that it plainly equals, or of its label. */
static const Size *alias_size(const Symbol *alias, const Symbol *label) {
    enum { FOLLOWED = 100 };
    const Symbol *link = alias;
    for (unsigned step = 0; link && step < FOLLOWED; step++, link = plain_target(link))
        if (link->size)
            return link->size;
    return label->size;
}

static void place_at_label(ElfOutputSymbol *out, const Symbol *label, int64_t distance) {
    out->section = label->section->whole->index;
    out->value = label_offset(label) + (uint64_t)distance;
}

/* False if the variable has no place in the table. */
static bool describe_variable(Assembler *as, Symbol *symbol, ElfOutputSymbol *out, const Size **size) {
    Span name = name_span(symbol->name);
    Address address;
    if (symbol->counted_registers)
        read_register_count(as, symbol);
    if (!evaluate(as, symbol->value, &address) || address.minus) {
        if (!symbol->temporary || !is_defined(as, symbol))
            report(as, GFXMC_ERROR, place_of_variable(symbol), "'%.*s' has no value: %s", QUOTED(name),
                   why_unknown(as, symbol->value));
        return false;
    }
    const Symbol *label = address.plus;
    if (!label) {
        out->special_section = SHN_ABS;
        out->value = (uint64_t)address.number;
    } else if (label->kind == SYMBOL_LABEL) {
        place_at_label(out, label, address.number);
        out->type = (uint8_t)alias_type(as, symbol, label);
        *size = alias_size(symbol, label);
    } else if (label->kind == SYMBOL_COMMON) {
        report(as, GFXMC_ERROR, place_of_variable(symbol), "'%.*s' cannot stand for a common symbol", QUOTED(name));
    } else {
        out->type = label->type;
        return symbol->relocated;
    }
    return true;
}

static bool describe_symbol(Object *object, Symbol *symbol, ElfOutputSymbol *out) {
    Assembler *as = object->as;
    const Size *size = symbol->size;
    bool needed = symbol->relocated || symbol->signature;
    bool wanted =
        needed || !(symbol->temporary || symbol->renamed || symbol->weak_alias || symbol->type == STT_SECTION);
    *out = (ElfOutputSymbol){
        .type = symbol->type, .binding = (uint8_t)binding_of(symbol), .visibility = symbol->visibility};
    if (symbol->kind == SYMBOL_VARIABLE && !describe_variable(as, symbol, out, &size))
        return false;
    if (!wanted)
        return false;
    if (symbol->kind == SYMBOL_LABEL) {
        place_at_label(out, symbol, 0);
    } else if (symbol->kind == SYMBOL_COMMON) {
        out->special_section = symbol->common.section_index;
        out->value = symbol->common.alignment;
    } else if (symbol->kind == SYMBOL_UNDEFINED && symbol->signature && !symbol->relocated) {
        out->section = (uint32_t)table_find(&object->groups, symbol->name->text, symbol->name->size)->number;
    }
    if (symbol->type != STT_SECTION) {
        out->name = symbol->name->text;
        out->name_size = symbol->name->size;
    }
    int64_t number = 0;
    if (size && !evaluate_number(as, size->value, &number))
        report(as, GFXMC_ERROR, size->place, "the .size of '%.*s' is not a number: %s", QUOTED(name_span(symbol->name)),
               why_unknown(as, size->value));
    out->size = (uint64_t)number;
    return true;
}

static void add_symbol(Object *object, Symbol *symbol) {
    ElfOutputSymbol described;
    if (describe_symbol(object, symbol, &described))
        symbol->index = add_elf_symbol(object->as->job, &object->elf, &described);
}

/* The list of symbols is used up: what is left of it after the first pass are those that are not local. */
static void add_symbols(Object *object) {
    enum { AHEAD = 16 };
    Assembler *as = object->as;
    Symbol **symbols = as->symbols.items;
    size_t count = as->symbols.count, others = 0;
    expect_elf_symbols(as->job, &object->elf, count);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(symbols[i + AHEAD < count ? i + AHEAD : i]);
        if (symbols[i] && binding_of(symbols[i]) == STB_LOCAL)
            add_symbol(object, symbols[i]);
        else if (symbols[i])
            symbols[others++] = symbols[i];
    }
    for (size_t i = 0; i < others; i++)
        add_symbol(object, symbols[i]);
}

/* ---- Sections ---- */

static void add_member(Object *object, uint32_t group, uint32_t member) {
    buffer_add(object->as->job, &section_at(object, group)->contents, &member, sizeof member);
}

static uint32_t group_of(Object *object, const Section *section) {
    const Name *signature = section->group->name;
    TableEntry *entry = table_enter(object->as->job, &object->groups, signature->text, signature->size);
    if (!entry->number) {
        entry->number = add_section(
            object, (ElfOutputSection){
                        .name = ".group", .type = SHT_GROUP, .alignment = 4, .entry_size = 4, .stage = STAGE_GROUPS});
        add_member(object, (uint32_t)entry->number, section->comdat ? GRP_COMDAT : 0);
    }
    return (uint32_t)entry->number;
}

static void number_section(Object *object, Section *section) {
    uint32_t group = section->group ? group_of(object, section) : 0;
    section->index = add_section(object, (ElfOutputSection){.name = section->name->text,
                                                            .type = section->type,
                                                            .flags = section->flags,
                                                            .alignment = section->alignment,
                                                            .entry_size = section->entry_size,
                                                            .contents = section->data,
                                                            .empty_size = section->size});
    if (group)
        add_member(object, group, section->index);
    if (!section->relocations.count)
        return;
    Buffer name = {0};
    bool addends = has_addends(object->as, section);
    buffer_format(object->as->job, &name, "%s%s", addends ? ".rela" : ".rel", section->name->text);
    add_section(object, (ElfOutputSection){.name = name.items,
                                           .type = addends ? SHT_RELA : SHT_REL,
                                           .flags = section->flags & SHF_GROUP ? SHF_GROUP : SHF_INFO_LINK,
                                           .alignment = 8,
                                           .entry_size = addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel),
                                           .info = section->index,
                                           .stage = STAGE_AFTER_SYMBOLS});
    if (group)
        add_member(object, group, section->index + 1);
}

/* What needs the symbols' numbers. */
static void complete_section(Object *object, const Section *section) {
    if (section->group)
        section_at(object, group_of(object, section))->info = section->group->index;
    if (section->type == SECTION_CALL_GRAPH)
        section_at(object, section->index)->link = (uint32_t)object->elf.sections.count + FIRST_OUTPUT_SECTION;
    if (section->linked_to)
        section_at(object, section->index)->link = section->linked_to->section->whole->index;
    for (size_t i = 0; i < section->relocations.count; i++) {
        const Relocation *relocation = &section->relocations.items[i];
        uint64_t symbol = relocation->symbol ? relocation->symbol->index : 0;
        Elf64_Rela entry = {relocation->offset, ELF64_R_INFO(symbol, relocation->type), relocation->addend};
        ElfOutputSection *table = section_at(object, section->index + 1);
        buffer_add(object->as->job, &table->contents, &entry, table->entry_size);
    }
}

static void list_significant_addresses(Object *object, Buffer *out) {
    for (size_t i = 0; i < object->as->significant_addresses.count; i++) {
        const Symbol *symbol = object->as->significant_addresses.items[i];
        char bytes[MAX_LEB];
        if (symbol->index)
            buffer_add(object->as->job, out, bytes, encode_leb(bytes, symbol->index, false, 0));
    }
}

/* A temporary label is in no table, so its section stands for it. */
static void keep_significant_addresses(Assembler *as) {
    for (size_t i = 0; i < as->significant_addresses.count; i++) {
        Symbol **symbol = &as->significant_addresses.items[i];
        if ((*symbol)->kind == SYMBOL_LABEL && (*symbol)->temporary)
            *symbol = (*symbol)->section->whole->symbol;
        (*symbol)->relocated = true;
    }
}

void write_object(Assembler *as, const gfxmc_writer *out) {
    Object object = {.as = as, .elf.identity = {as->header.os_abi, as->header.abi_version, as->header.flags}};
    if (as->uses_gnu_extension && !as->header.os_abi)
        object.elf.identity.os_abi = ELFOSABI_GNU;
    for (size_t i = 0; i < as->sections.count; i++)
        number_section(&object, as->sections.items[i]);
    uint32_t addresses = 0;
    if (as->lists_addresses) {
        keep_significant_addresses(as);
        addresses = add_section(&object, (ElfOutputSection){.name = ".llvm_addrsig",
                                                            .type = SECTION_ADDRESS_LIST,
                                                            .flags = SHF_EXCLUDE,
                                                            .alignment = 1,
                                                            .stage = STAGE_AFTER_SYMBOLS});
    }
    add_symbols(&object);
    for (size_t i = 0; i < as->sections.count; i++)
        complete_section(&object, as->sections.items[i]);
    if (addresses)
        list_significant_addresses(&object, &section_at(&object, addresses)->contents);
    if (!as->job->errors)
        write_elf_object(as->job, &object.elf, out);
}

void write_raw_code(Assembler *as, const gfxmc_writer *out) {
    Buffer code = {0};
    for (size_t i = 0; i < as->sections.count; i++) {
        const Section *section = as->sections.items[i];
        if (!(section->flags & SHF_EXECINSTR) || !section->data.count)
            continue;
        if (section->relocations.count) {
            const Relocation *first = section->relocations.items;
            report(as, GFXMC_ERROR, (Place){0}, "raw code cannot hold the address of '%s', which %s+0x%llx needs",
                   first->symbol ? first->symbol->name->text : "", section->name->text,
                   (unsigned long long)first->offset);
        }
        buffer_fill(as->job, &code, 0, -code.count & (section->alignment - 1));
        buffer_add(as->job, &code, section->data.items, section->data.count);
    }
    if (!as->job->errors)
        buffer_flush(as->job, &code, out);
}
