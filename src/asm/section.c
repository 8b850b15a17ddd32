#include "asm/directives.h"
#include "asm/dwarf.h"

/* A longer fill waits for the layout, and so takes no memory in a section without contents. */
enum { LONGEST_DIRECT_FILL = 4096 };

/* As LLVM does, a section takes over an undefined symbol of its name. */
static Symbol *section_symbol(Assembler *as, Section *section) {
    Name *name = section->name;
    Symbol *symbol = name->symbol;
    if (symbol && symbol->kind != SYMBOL_UNDEFINED && symbol->type != STT_SECTION)
        report_at(as, GFXMC_ERROR, as->statement, "'%.*s' is a symbol already, and so cannot name a section",
                  QUOTED(name_span(name)));
    if (!symbol || symbol->kind != SYMBOL_UNDEFINED)
        symbol = new_symbol(as, name);
    if (!name->symbol)
        name->symbol = symbol;
    as->epoch += symbol->referenced;
    symbol->kind = SYMBOL_LABEL;
    symbol->section = section;
    symbol->position = (Position){0};
    symbol->type = STT_SECTION;
    symbol->temporary = false;
    set_binding(symbol, STB_LOCAL);
    return symbol;
}

typedef struct Identity {
    uint64_t words[4];
} Identity;

/* A section that is new has no name yet. */
static Section *enter_section(Assembler *as, Identity identity) {
    TableEntry *entry = table_enter(as->job, &as->section_index, (const char *)&identity, sizeof identity);
    if (!entry->value) {
        entry->key = memcpy(keep(as, sizeof identity), &identity, sizeof identity);
        entry->value = keep(as, sizeof(Section));
    }
    return entry->value;
}

Section *find_section(Assembler *as, SectionKey key, uint32_t type, uint64_t flags, uint64_t entry_size) {
    Name *name = intern_name(as, key.name);
    Section *section =
        enter_section(as, (Identity){{(uintptr_t)name, (uintptr_t)(key.group ? key.group->name : NULL),
                                      (uintptr_t)(key.linked_to ? key.linked_to->name : NULL), (uint64_t)key.unique}});
    if (section->name)
        return section;
    *section = (Section){.name = name,
                         .type = type,
                         .flags = flags,
                         .entry_size = entry_size,
                         .alignment = 1,
                         .group = key.group,
                         .linked_to = key.linked_to,
                         .whole = section};
    section->symbol = section_symbol(as, section);
    return section;
}

Section *plain_section(Assembler *as, Span name, uint32_t type, uint64_t flags) {
    return find_section(as, (SectionKey){.name = name, .unique = NOT_UNIQUE}, type, flags, 0);
}

Section *subsection_of(Assembler *as, Section *section, uint32_t number) {
    Section *whole = section->whole;
    Section *part = number ? enter_section(as, (Identity){{(uintptr_t)whole, number}}) : whole;
    if (!part->name) {
        *part = (Section){.name = whole->name, .subsection = number, .whole = whole, .next_part = whole->next_part};
        whole->next_part = part;
    }
    return part;
}

void switch_section(Assembler *as, Section *section) {
    as->previous_section = as->section;
    if (as->section != section)
        as->row_pending = false;
    as->section = section;
    Section *whole = section->whole;
    if (whole->listed)
        return;
    whole->listed = true;
    *ARRAY_ADD(as->job, &as->sections) = whole;
    if (whole->group) {
        whole->group->signature = true;
        list_symbol(as, whole->group);
    }
    list_symbol(as, whole->symbol);
}

void push_section(Assembler *as) {
    spend_memory(as, 2 * sizeof(SectionPair));
    *ARRAY_ADD(as->job, &as->section_stack) = (SectionPair){as->section, as->previous_section};
}

void pop_section(Assembler *as) {
    if (!as->section_stack.count)
        fail_at(as, as->statement, "no .pushsection is open here");
    as->memory_left += 2 * sizeof(SectionPair);
    SectionPair pair = as->section_stack.items[--as->section_stack.count];
    switch_section(as, pair.current);
    as->previous_section = pair.previous;
}

/* ---- Emitting ---- */

void require_contents(Assembler *as) {
    if (as->section->whole->type == SHT_NOBITS)
        fail_at(as, as->statement, "section '%s' can hold only zeros", as->section->name->text);
}

char *section_room(Assembler *as, size_t size) {
    Buffer *data = &as->section->data;
    if (data->capacity - data->count <= size) {
        if (data->count + size > INT32_MAX)
            give_up(as, "the section is too large: the limit is 2 GiB");
        spend_memory(as, size > data->capacity ? size : data->capacity);
    }
    return ARRAY_ROOM(as->job, data, size);
}

static char *claim(Assembler *as, size_t size) {
    char *out = section_room(as, size);
    as->section->data.count += size;
    return out;
}

static inline void prepare_for_data(Assembler *as, bool all_zero) {
    if (!all_zero)
        require_contents(as);
    if (as->row_pending)
        add_line_row(as);
}

void emit_bytes(Assembler *as, const void *data, size_t size) {
    char *out = section_room(as, size);
    size_t zeros = 0;
    while (zeros < size && !((const char *)data)[zeros])
        zeros++;
    prepare_for_data(as, zeros == size);
    if (size)
        memcpy(out, data, size);
    as->section->data.count += size;
}

void emit_number(Assembler *as, uint64_t number, unsigned size) {
    prepare_for_data(as, !number);
    memcpy(section_room(as, sizeof number), &number, sizeof number);
    as->section->data.count += size;
}

void emit_zeros(Assembler *as, uint64_t count) {
    emit_fill(as, constant((int64_t)count), 0, 1, as->statement);
}

void repeat_pattern(char *out, uint64_t size, uint64_t pattern, unsigned pattern_size) {
    size_t done = size < pattern_size ? size : pattern_size;
    memcpy(out, &pattern, done);
    for (size_t step; done < size; done += step) {
        step = done < size - done ? done : size - done;
        memcpy(out + done, out, step);
    }
}

void add_gap(Assembler *as, Gap gap) {
    if (gap.pattern || gap.kind == GAP_ULEB || gap.kind == GAP_SLEB)
        require_contents(as);
    Section *section = as->section;
    const Gap *last = section->gaps.count ? &section->gaps.items[section->gaps.count - 1] : &(Gap){0};
    gap.offset = (uint32_t)section->data.count;
    gap.loose = last->loose + (gap.size == 0);
    gap.shift = last->shift + gap.size;
    spend_memory(as, 2 * sizeof(Gap));
    *ARRAY_ADD(as->job, &section->gaps) = gap;
}

void emit_fill(Assembler *as, Value count, uint64_t pattern, unsigned size, const char *at) {
    uint64_t total = 0;
    if (pattern)
        require_contents(as);
    if (!count.expr) {
        if (count.number < 0)
            fail_at(as, at, "a size cannot be negative");
        if (__builtin_mul_overflow((uint64_t)count.number, size, &total) || total > MAX_SECTION_SIZE)
            fail_at(as, at, BEYOND_SECTION_SIZE);
        if (total <= LONGEST_DIRECT_FILL) {
            repeat_pattern(claim(as, total), total, pattern, size);
            return;
        }
    }
    add_gap(as, (Gap){.kind = GAP_FILL,
                      .pattern_size = (uint8_t)size,
                      .pattern = pattern,
                      .value = count,
                      .size = total,
                      .place = place_of(as, at)});
}

unsigned encode_leb(char out[MAX_LEB], uint64_t number, bool is_signed, unsigned least) {
    for (unsigned size = 1;; size++) {
        unsigned low = number & 0x7f;
        number = is_signed ? (uint64_t)((int64_t)number >> 7) : number >> 7;
        bool more = size < least || number != (is_signed && low & 0x40 ? UINT64_MAX : 0);
        out[size - 1] = (char)(low | (more ? 0x80 : 0));
        if (!more)
            return size;
    }
}

void emit_leb(Assembler *as, Value value, bool is_signed, const char *at) {
    char bytes[MAX_LEB];
    int64_t number;
    if (evaluate_number(as, value, &number))
        emit_bytes(as, bytes, encode_leb(bytes, (uint64_t)number, is_signed, 0));
    else
        add_gap(as, (Gap){.kind = is_signed ? GAP_SLEB : GAP_ULEB, .value = value, .place = place_of(as, at)});
}

void add_patch(Assembler *as, PatchKind kind, unsigned offset, unsigned size, const Expr *expr, Place place) {
    require_contents(as);
    Position position = position_in(as->section);
    position.offset += offset;
    spend_memory(as, 2 * (sizeof(Patch) + sizeof(Relocation)));
    *ARRAY_ADD(as->job, &as->section->patches) = (Patch){position, (uint8_t)kind, (uint8_t)size, expr, place};
}

void emit_value(Assembler *as, Value value, unsigned size, const char *at) {
    int64_t number = value.number;
    if (value.expr)
        list_symbols_in(as, value);
    if (value.expr && !evaluate_number(as, value, &number))
        add_patch(as, PATCH_DATA, 0, size, value.expr, place_of(as, at));
    else if (size < 8 && (number >> (8 * size - 1)) != -1 && (uint64_t)number >> 8 * size)
        fail_at(as, at, "%lld does not fit in %u bits", (long long)number, 8 * size);
    emit_number(as, (uint64_t)number, size);
}

void add_alignment(Assembler *as, uint64_t alignment, Gap padding) {
    Section *whole = as->section->whole;
    if (whole->alignment < alignment)
        whole->alignment = alignment;
    padding.kind = GAP_ALIGN;
    padding.value = constant((int64_t)alignment);
    add_gap(as, padding);
}

void emit_alignment(Assembler *as, uint64_t alignment) {
    add_alignment(as, alignment, (Gap){.pattern_size = 1});
}

void emit_org(Assembler *as, Value offset, uint64_t fill, const char *at) {
    add_gap(as, (Gap){.kind = GAP_ORG, .pattern_size = 1, .pattern = fill, .value = offset, .place = place_of(as, at)});
}
