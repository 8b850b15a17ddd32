#include "gen/candidates.h"

#include "gen/runs.h"

static Runs lists_of_forms = {.size = 1}, slots;
static const Form *forms_by_index[MAX_NUMBERS];
static LIST(Words) claims[MAX_NUMBERS]; /* on each empty slot: the words for which it must stay so */

bool may_be(const Form *form, Words words) {
    return !(((uint32_t)form->value.half[0] ^ words.value) & (uint32_t)form->fixed.half[0] & words.known);
}

uint16_t add_candidates(const Candidates *list) {
    uint16_t indexes[MAX_CANDIDATES + 1];
    for (int i = 0; i < list->count; i++) {
        indexes[i] = list->forms[i]->index;
        forms_by_index[indexes[i]] = list->forms[i];
    }
    indexes[list->count] = 0;
    return list->count ? (uint16_t)add_run(&lists_of_forms, indexes, (unsigned)list->count + 1) : 0;
}

uint16_t end_before(uint16_t list) {
    while (lists_of_forms.numbers[list])
        list--;
    return list;
}

/* A stored list serves for `wanted` if its further forms fit none of the words: the decoder passes over them. */
static bool serves(unsigned stored, const Candidates *wanted, Words words) {
    int found = 0;
    for (const uint16_t *index = lists_of_forms.numbers + stored; *index; index++)
        if (found < wanted->count && *index == wanted->forms[found]->index)
            found++;
        else if (may_be(forms_by_index[*index], words))
            return false;
    return found == wanted->count;
}

Bucket make_bucket(Words words, const Candidates *list) {
    unsigned at = list->count ? lists_of_forms.latest[list->forms[0]->index] : 0;
    for (; at--; at = lists_of_forms.earlier[at])
        if (serves(at, list, words))
            return (Bucket){words, (uint16_t)at};
    return (Bucket){words, add_candidates(list)};
}

/* Over a third of the buckets are empty, and those share their slots with others. */
static bool may_share(unsigned slot, Bucket bucket) {
    static const Candidates none;
    if (slots.numbers[slot] == bucket.list)
        return true;
    if (slots.numbers[slot])
        return !bucket.list && serves(slots.numbers[slot], &none, bucket.words);
    EACH_ITEM (const Words, claim, claims[slot])
        if (!serves(bucket.list, &none, *claim))
            return false;
    return true;
}

static bool fit_at(unsigned start, const Bucket *buckets, unsigned count) {
    if (start + count > MAX_NUMBERS)
        fail(NULL, "the buckets have outgrown their 16-bit offsets");
    unsigned shared = 0;
    while (shared < count && may_share(start + shared, buckets[shared]))
        shared++;
    return shared == count;
}

unsigned add_buckets(const Bucket *buckets, unsigned count) {
    unsigned start = 0;
    while (!fit_at(start, buckets, count))
        start++;
    for (unsigned i = 0; i < count; i++)
        if (buckets[i].list)
            slots.numbers[start + i] = buckets[i].list;
        else if (!slots.numbers[start + i])
            *LIST_ADD(claims[start + i]) = buckets[i].words;
    slots.size = start + count > slots.size ? start + count : slots.size;
    return start;
}

void emit_candidates(void) {
    emit_runs(&slots, "isa_buckets");
    emit_runs(&lists_of_forms, "isa_candidates");
}
