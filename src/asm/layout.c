/* Sizing and filling the gaps. */

#include "asm/finish.h"
#include "support/each.h"
#include "support/order.h"

static const uint32_t NOP = 0xbf800000; /* s_nop 0, on every generation */

typedef struct Pass {
    Assembler *as;
    bool reports, depends;
    const Gap *changed; /* one whose size did */
} Pass;

static uint64_t refuse(const Pass *pass, const Gap *gap, const char *message, const char *detail) {
    if (pass->reports)
        report(pass->as, GFXMC_ERROR, gap->place, "%s%s", message, detail);
    return 0;
}

static uint64_t alignment_size(const Pass *pass, const Gap *gap, uint64_t offset) {
    uint64_t size = -offset & (uint64_t)(gap->value.number - 1);
    if (gap->limit && size > gap->limit)
        return 0;
    if (!gap->nops && size % gap->pattern_size)
        refuse(pass, gap, "the padding here is not a whole number of the fill's units", "");
    return size;
}

static uint64_t org_size(const Pass *pass, const Section *section, const Gap *gap, uint64_t offset) {
    Address address;
    if (!evaluate(pass->as, gap->value, &address) || address.minus ||
        (address.plus && (address.plus->kind != SYMBOL_LABEL || address.plus->section->whole != section)))
        return refuse(pass, gap, "expected a number, or an address in this section", "");
    uint64_t wanted = (uint64_t)address.number + (address.plus ? label_offset(address.plus) : 0);
    if ((int64_t)wanted < (int64_t)offset)
        return refuse(pass, gap, "the section is past this offset already", "");
    return wanted - offset;
}

static uint64_t gap_size(Pass *pass, const Section *section, Gap *gap, uint64_t offset) {
    pass->depends |= gap->value.expr != NULL;
    if (gap->kind == GAP_ALIGN)
        return alignment_size(pass, gap, offset);
    if (gap->kind == GAP_AFTER_BRANCH)
        return gap->pattern;
    if (gap->kind == GAP_ORG)
        return org_size(pass, section, gap, offset);
    int64_t number;
    if (!evaluate_number(pass->as, gap->value, &number))
        return refuse(pass, gap, "expected a number, but ", pass->reports ? why_unknown(pass->as, gap->value) : "");
    if (gap->kind == GAP_FILL && number < 0)
        return refuse(pass, gap, "a size cannot be negative", "");
    if (gap->kind == GAP_FILL)
        return (uint64_t)number > MAX_SECTION_SIZE ? UINT64_MAX : (uint64_t)number * gap->pattern_size;
    /* A number never shrinks, or two of them could take turns for ever. */
    char bytes[MAX_LEB];
    gap->pattern = (uint64_t)number;
    return encode_leb(bytes, gap->pattern, gap->kind == GAP_SLEB, (unsigned)gap->size);
}

/* All are decided from the last pass's offsets, as LLVM does. `pattern` holds the size, which never shrinks. */
static void pad_branches(Assembler *as, const Section *section) {
    enum { FAULTY_DISTANCE = 0x3f };
    for (const Section *part = section; part; part = part->next_part)
        for (uint32_t i = 0; i < part->gaps.count; i++) {
            Gap *gap = &part->gaps.items[i];
            Address target;
            if (gap->kind != GAP_AFTER_BRANCH || gap->pattern || !evaluate(as, gap->value, &target))
                continue;
            int64_t distance;
            if (!distance_to(&target, section, final_offset(part, (Position){i, gap->offset}), &distance) ||
                distance / 4 == FAULTY_DISTANCE)
                gap->pattern = sizeof NOP;
        }
}

static void size_section(Pass *pass, Section *section) {
    uint64_t start = 0;
    for (Section *part = section; part; part = part->next_part) {
        uint64_t shift = 0;
        part->start = start;
        for (size_t i = 0; i < part->gaps.count; i++) {
            Gap *gap = &part->gaps.items[i];
            uint64_t offset = start + shift + gap->offset, size = gap_size(pass, section, gap, offset);
            if (size > MAX_SECTION_SIZE || offset + size > MAX_SECTION_SIZE)
                size = refuse(pass, gap, BEYOND_SECTION_SIZE, "");
            if (size != gap->size && (gap->value.expr || !pass->changed))
                pass->changed = gap;
            gap->size = size;
            gap->shift = shift += size;
        }
        spend_work(pass->as, 16 * part->gaps.count);
        section->size = start += shift + part->data.count;
    }
}

static Pass run_pass(Assembler *as, bool reports) {
    Pass pass = {.as = as, .reports = reports};
    as->epoch++;
    for (size_t i = 0; i < as->sections.count; i++)
        size_section(&pass, as->sections.items[i]);
    return pass;
}

static int compare_parts(const void *left, const void *right) {
    const Section *a = *(Section *const *)left, *b = *(Section *const *)right;
    return COMPARE(a->subsection, b->subsection);
}

static void order_parts(Assembler *as, Section *section) {
    ARRAY(Section *) parts = {0};
    for (Section *part = section->next_part; part; part = part->next_part)
        *ARRAY_ADD(as->job, &parts) = part;
    if (!parts.count)
        return;
    SORT(parts, compare_parts);
    for (size_t i = 0; i < parts.count; i++)
        section = section->next_part = parts.items[i];
    section->next_part = NULL;
    job_free(as->job, parts.items);
}

void size_gaps(Assembler *as) {
    for (size_t i = 0; i < as->sections.count; i++)
        order_parts(as, as->sections.items[i]);
    as->laid_out = true;
    /* The first pass can change where subsections start without changing a gap. */
    Pass pass = run_pass(as, false);
    for (unsigned count = 1; pass.depends && (pass.changed || count == 1); count++) {
        if (count == MAX_LAYOUT_PASSES) {
            report(as, GFXMC_ERROR, pass.changed->place, "the sizes of fills depend on one another, and never settle");
            job_abandon(as->job, GFXMC_FAILED);
        }
        for (size_t i = 0; i < as->sections.count; i++)
            pad_branches(as, as->sections.items[i]);
        pass = run_pass(as, false);
    }
    run_pass(as, true);
}

static void fill_gap(const Gap *gap, char *out) {
    if (gap->kind == GAP_ULEB || gap->kind == GAP_SLEB) {
        encode_leb(out, gap->pattern, gap->kind == GAP_SLEB, (unsigned)gap->size);
    } else if (gap->nops) {
        memset(out, 0, gap->size % 4);
        repeat_pattern(out + gap->size % 4, gap->size / 4 * 4, NOP, 4);
    } else {
        repeat_pattern(out, gap->size, gap->pattern, gap->pattern_size);
    }
}

/* From the back, so that the first part can spread out where it lies. */
static void spread_part(const Section *part, char *whole) {
    char *out = whole + part->start;
    size_t end = part->data.count;
    for (size_t i = part->gaps.count; i--;) {
        const Gap *gap = &part->gaps.items[i];
        char *after = out + gap->offset + gap->shift;
        if (end > gap->offset && after != part->data.items + gap->offset)
            memmove(after, part->data.items + gap->offset, end - gap->offset);
        fill_gap(gap, after - gap->size);
        end = gap->offset;
    }
    if (end && out != part->data.items)
        memcpy(out, part->data.items, end);
}

static uint64_t weight_of(const Gap *gap) {
    return gap->kind == GAP_ALIGN ? (uint64_t)gap->value.number : gap->size;
}

static Place place_of_largest_gap(const Section *section) {
    const Gap *largest = &(Gap){0};
    for (const Section *part = section; part; part = part->next_part)
        EACH (gap, part->gaps)
            largest = weight_of(gap) > weight_of(largest) ? gap : largest;
    return largest->place;
}

static void flatten(Assembler *as, Section *section) {
    Buffer *data = &section->data;
    /* Padding before the section takes room in the object too. */
    uint64_t growth = (section->size > data->capacity ? section->size - data->capacity : 0) + section->alignment;
    if (growth > (uint64_t)as->memory_left) {
        report(as, GFXMC_ERROR, place_of_largest_gap(section),
               "section '%s' is too large: the limit is %d MiB of sections, symbols and expressions",
               section->name->text, MAX_MEMORY >> 20);
        job_abandon(as->job, GFXMC_FAILED);
    }
    spend_memory(as, growth);
    (void)ARRAY_ROOM(as->job, data, section->size - data->count);
    for (const Section *part = section; part; part = part->next_part)
        spread_part(part, data->items);
    data->count = section->size;
}

void flatten_sections(Assembler *as) {
    for (size_t i = 0; i < as->sections.count; i++)
        if (as->sections.items[i]->type != SHT_NOBITS)
            flatten(as, as->sections.items[i]);
}
