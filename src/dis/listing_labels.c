/* The names by which a listing divides its code and explains its branches. */

#include "core/emit.h"
#include "dis/listing.h"
#include "support/order.h"

typedef ARRAY(Label) LabelList;

static int compare_labels(const void *left, const void *right) {
    const Label *a = left, *b = right;
    return COMPARE(a->section, b->section) ?: COMPARE(a->address, b->address) ?: strcmp(a->name, b->name) ?: a->type - b->type;
}

static Labels sort_labels(Job *job, LabelList *list) {
    (void)ARRAY_ROOM(job, list, 0);
    SORT(*list, compare_labels);
    return (Labels){list->items, list->items + list->count};
}

static LabelList collect_labels(Job *job, const Listing *listing, bool absolute) {
    LabelList list = {0};
    EACH (symbol, listing->object.symbols) {
        bool is_wanted = absolute ? !section_of_symbol(&listing->object.elf, symbol)
                                  : section_of_symbol(&listing->object.elf, symbol) != NULL;
        if (is_wanted && symbol->type != STT_SECTION && symbol->name[0])
            *ARRAY_ADD(job, &list) = (Label){symbol->name, symbol->value, absolute ? 0 : symbol->section, symbol->type};
    }
    return list;
}

Labels absolute_labels(Job *job, const Listing *listing) {
    LabelList list = collect_labels(job, listing, true);
    return sort_labels(job, &list);
}

const Label *label_after(Labels labels, uint64_t address) {
    size_t after;
    FIRST_WHERE(after, (size_t)(labels.end - labels.first), labels.first[after].address > address);
    return after ? labels.first + after : labels.first; /* which is NULL if there are none */
}

const Label *plain_label_at(Labels labels, uint64_t address) {
    const Label *label = address ? label_after(labels, address - 1) : labels.first;
    for (; label < labels.end && label->address == address; label++)
        if (label->type == STT_NOTYPE)
            return label;
    return NULL;
}

static void divide_by_section(Job *job, Listing *listing, LabelList *list) {
    Labels all = sort_labels(job, list);
    for (size_t i = 0; i < listing->object.elf.section_count; i++) {
        listing->labels[i].first = all.first;
        while (all.first < all.end && all.first->section == i)
            all.first++;
        listing->labels[i].end = all.first;
    }
}

/* Names L0, L1, ... the places in a section that are branched to and have no plain label yet. */
static void label_branches(Job *job, const Listing *listing, uint32_t index, LabelList *added) {
    const ElfSection *section = &listing->object.elf.sections[index];
    gfxmc_code code = {listing->object.target, section->data, section->data ? section->size : 0, section->address};
    LabelList targets = {0};
    gfxmc_instruction instruction;
    for (uint64_t address = code.address, target; code.size; address = code.address)
        if (gfxmc_next_instruction(&code, &instruction) > 0 && gfxmc_branch_target(&instruction, address, &target) &&
            !plain_label_at(listing->labels[index], target))
            *ARRAY_ADD(job, &targets) = (Label){"", target, index, STT_NOTYPE};
    sort_labels(job, &targets);
    size_t count = 0;
    EACH (label, targets) {
        if (label > targets.items && label->address == label[-1].address)
            continue;
        char name[EMIT_SLACK] = "L";
        label->name = job_string(job, name, (size_t)(emit_unsigned(name + 1, count++) - name));
        *ARRAY_ADD(job, added) = *label;
    }
    job_free(job, targets.items);
}

void index_labels(Job *job, Listing *listing) {
    const ElfFile *file = &listing->object.elf;
    LabelList list = collect_labels(job, listing, false), added = {0};
    listing->labels = NEW(job, Labels, file->section_count);
    divide_by_section(job, listing, &list);
    for (uint32_t i = 0; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (!is_listed_as_code(listing, section))
            continue;
        size_t before = added.count;
        if (listing->options->label_branches)
            label_branches(job, listing, i, &added);
        /* A section whose code begins without a label lends it its own name. */
        Labels own = listing->labels[i];
        if ((own.first == own.end || own.first->address != section->address) &&
            (added.count == before || added.items[before].address != section->address))
            *ARRAY_ADD(job, &added) = (Label){section->name, section->address, i, STT_FUNC};
    }
    if (added.count) {
        memcpy(ARRAY_ROOM(job, &list, added.count), added.items, added.count * sizeof(Label));
        list.count += added.count;
        divide_by_section(job, listing, &list);
    }
}

/* In a linked file a branch may leave its section, for the last one that begins before its target. */
Labels labels_around(const Listing *listing, uint32_t section, uint64_t address) {
    const ElfFile *file = &listing->object.elf;
    if (file->type == ET_REL || address - file->sections[section].address < file->sections[section].size)
        return listing->labels[section];
    uint32_t best = 0;
    for (uint32_t i = 1; i < file->section_count; i++) {
        uint64_t start = file->sections[i].address, best_start = file->sections[best].address;
        bool has_labels = listing->labels[i].first < listing->labels[i].end;
        if (start <= address && (start > best_start || (start == best_start && has_labels)))
            best = i;
    }
    return listing->labels[best];
}
