#include "gen/indexes.h"

#include <stdlib.h>
#include <string.h>

#include "gen/candidates.h"
#include "gen/output.h"
#include "gen/perfect_hash.h"
#include "gen/runs.h"

typedef LIST(const Form *) FormList;

static Runs list_offsets;

static bool overlap(const Form *a, const Form *b) {
    Condition both = a->condition;
    for (int i = 0; i < FEATURE_WORDS; i++) {
        both.needed[i] |= b->condition.needed[i];
        both.barred[i] |= b->condition.barred[i];
    }
    return !bits_differ(a->value, b->value, bits_and(a->fixed, b->fixed)) &&
           (processors_meeting(&both) & processors_of(a->generation));
}

/* Whether `general` would take every word of `special`, because it does not look at the bits that tell them apart. */
static bool hides(const Form *general, const Form *special) {
    Bits unseen = general->spare;
    for (unsigned bit = (unsigned)general->size * 8; bit < 128; bit++)
        set_put(unseen.half, bit, true);
    return bits_any(bits_and(special->fixed, unseen));
}

/* The forms of one instruction may overlap, and are tried in order. So may an instruction and its own prefix. */
static void insert_candidate(Candidates *candidates, const Form *form) {
    const Form **list = candidates->forms;
    int at = candidates->count;
    for (int i = at; i--;) {
        if (!overlap(list[i], form))
            continue;
        bool is_prefix = list[i]->size != form->size && (hides(list[i], form) || hides(form, list[i]));
        if (!same(list[i]->name, form->name) && !is_prefix)
            fail(form->line, "on %s, %s has the same encoding as %s (%s:%d)", generation_name(form->generation),
                 form->name, list[i]->name, list[i]->line->file, list[i]->line->number);
        if (hides(list[i], form) && !hides(form, list[i]))
            at = i;
    }
    if (candidates->count == MAX_CANDIDATES)
        fail(form->line, "more than %d forms share an opcode", MAX_CANDIDATES);
    memmove((void *)(list + at + 1), (const void *)(list + at),
            (size_t)(candidates->count - at) * sizeof(const Form *));
    list[at] = form;
    candidates->count++;
}

/* The second look-up takes the run of bits that every form of the group fixes and some fix differently. */
static uint32_t add_group(const FormList *group, unsigned root) {
    uint32_t common = (1U << ROOT_SHIFT) - 1, differing = 0;
    for (int i = 0; i < group->count; i++) {
        common &= (uint32_t)group->items[i]->fixed.half[0];
        differing |= (uint32_t)(group->items[i]->value.half[0] ^ group->items[0]->value.half[0]);
    }
    uint32_t key = common & differing;
    unsigned top = key ? 32 - (unsigned)__builtin_clz(key) : 0;
    if (top > KEY_BITS)
        key &= UINT32_MAX << (top - KEY_BITS);
    unsigned shift = key ? (unsigned)__builtin_ctz(key) : 0;
    uint32_t mask = (1U << (top - shift)) - 1;
    uint32_t known = mask << shift | (root < WORD_ROOTS ? UINT32_MAX << ROOT_SHIFT : 0);
    Bucket buckets[1 << KEY_BITS];
    for (uint32_t value = 0; value <= mask; value++) {
        Words words = {root << ROOT_SHIFT | value << shift, known};
        Candidates list = {0};
        for (int i = 0; i < group->count; i++)
            if (may_be(group->items[i], words))
                insert_candidate(&list, group->items[i]);
        buckets[value] = make_bucket(words, &list);
    }
    return add_buckets(buckets, mask + 1) << 16 | shift << KEY_BITS | mask;
}

static void emit_decode_roots(const Forms *forms, int generation) {
    FormList groups[ROOT_COUNT] = {{0}};
    EACH_ITEM (const Form, form, *forms) {
        if (form->generation != generation || !form->decodes)
            continue;
        if (form->is_second_half)
            *LIST_ADD(groups[second_half_root((unsigned)form->size)]) = form;
        for (uint32_t top = 0; top < WORD_ROOTS && !form->is_second_half; top++)
            if (may_be(form, (Words){top << ROOT_SHIFT, UINT32_MAX << ROOT_SHIFT}))
                *LIST_ADD(groups[top]) = form;
    }
    emit("{");
    for (unsigned i = 0; i < ROOT_COUNT; i++)
        emit("%#x,", add_group(&groups[i], i));
    emit("},\n");
}

typedef struct Spelling {
    const char *text;
    const Form *form;
} Spelling;

static int compare_spellings(const void *a, const void *b) {
    const Spelling *x = a, *y = b;
    int order = strcmp(x->text, y->text);
    return order ? order : (x->form > y->form) - (x->form < y->form);
}

static const char *describe_mnemonic(const Spelling *spellings, int count) {
    uint16_t offsets[MAX_WORDS] = {0}, first = 0;
    for (int generation = 0; generation < generation_count(); generation++) {
        Candidates list = {0};
        for (int i = 0; i < count && list.count < MAX_CANDIDATES; i++)
            if (spellings[i].form->generation == generation &&
                (!list.count || list.forms[list.count - 1] != spellings[i].form))
                list.forms[list.count++] = spellings[i].form;
        offsets[generation] = add_candidates(&list);
        first = first ? first : offsets[generation];
    }
    /* The offsets count from the 0 before the first list, which is the list of a generation that has no form. */
    first = end_before(first);
    for (int generation = 0; generation < generation_count(); generation++)
        offsets[generation] = offsets[generation] ? (uint16_t)(offsets[generation] - first) : 0;
    return format("%u,%u", add_run(&list_offsets, offsets, (unsigned)generation_count()), first);
}

static void emit_mnemonics(const Forms *forms) {
    LIST(Spelling) spellings = {0};
    EACH_ITEM (const Form, form, *forms)
        for (int i = 0; i < form->spellings.count; i++)
            *LIST_ADD(spellings) = (Spelling){form->spellings.items[i], form};
    if (!spellings.items)
        fail(NULL, "there are no instructions");
    qsort(spellings.items, (size_t)spellings.count, sizeof(Spelling), compare_spellings);
    HashEntries entries = {0};
    for (int first = 0, end = 0; first < spellings.count; first = end) {
        while (end < spellings.count && same(spellings.items[end].text, spellings.items[first].text))
            end++;
        HashEntry entry = {spellings.items[first].text, describe_mnemonic(spellings.items + first, end - first)};
        *LIST_ADD(entries) = entry;
    }
    emit_perfect_hash("Mnemonic", "mnemonic", &entries);
}

void emit_indexes(const Forms *forms) {
    static const uint16_t zeros[MAX_WORDS]; /* the offsets of an empty slot among the mnemonics */
    add_run(&list_offsets, zeros, (unsigned)generation_count());
    emit_mnemonics(forms);
    emit("const uint32_t isa_decode_roots[][ROOT_COUNT] = {\n");
    for (int generation = 0; generation < generation_count(); generation++)
        emit_decode_roots(forms, generation);
    emit("};\n");
    emit_candidates();
    emit_runs(&list_offsets, "isa_list_offsets");
}
