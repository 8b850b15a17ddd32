/* Choosing what the source holds, and the modes that it is written in. */
#include "core/target.h"
#include "dis/source.h"
#include "support/demangle.h"

/* ---- Functions by name ---- */

static bool is_function(const ElfSymbol *symbol) {
    return symbol->section != SHN_UNDEF && (symbol->type == STT_FUNC || symbol->type == SYMBOL_TYPE_HSA_KERNEL);
}

bool has_chosen_function(Job *job, const CodeObject *object, const char *pattern) {
    Buffer scratch = {0};
    EACH (symbol, object->symbols)
        if (is_function(symbol) && name_matches(job, &scratch, pattern, symbol->name))
            return true;
    EACH (kernel, object->kernels)
        if (name_matches(job, &scratch, pattern, kernel->name))
            return true;
    return false;
}

/* ---- Part of a code object: the chosen functions, and whatever they reach ---- */

typedef ARRAY(Chunk *) Pending;

static void keep_range(const Source *source, Pending *pending, SourceSection *section, uint64_t start, uint64_t end) {
    if (!section)
        return;
    Chunk *chunk = chunk_at(source, (Point){section, start}), *last = &source->chunks.items[section->end_chunk - 1];
    do {
        if (!chunk->is_kept)
            *ARRAY_ADD(source->job, pending) = chunk;
        chunk->is_kept = true;
    } while (chunk < last && (++chunk)->start < end);
}

static void keep_point(const Source *source, Pending *pending, Point point) {
    keep_range(source, pending, point.section, point.offset, point.offset);
}

static void keep_targets(Source *source, Pending *pending, SourceSection *section, size_t first, size_t end) {
    for (Reference *reference = section->references.items + first; first < end; first++, reference++) {
        settle_reference(source, reference);
        keep_point(source, pending, reference->target);
        if (reference->symbol)
            source->symbols.items[reference->symbol - source->symbols.items].is_reached = true;
    }
}

static void keep_what_is_reached(Source *source, Pending *pending, const Output *out) {
    while (pending->count) {
        Chunk *chunk = pending->items[--pending->count];
        SourceSection *section = chunk->section;
        size_t known = section->references.count;
        if (chunk->kind == CHUNK_CODE) {
            scan_code(source, chunk, out->worker);
            follow_addresses(source, chunk);
        }
        if (section->references.count) {
            keep_targets(source, pending, section, first_reference(section, chunk->start),
                         first_reference(section, chunk->end));
            keep_targets(source, pending, section, known, section->references.count);
        }
        keep_range(source, pending, section, chunk->reach_start, chunk->reach_end);
    }
}

/* A data chunk whose neighbour is left out keeps the alignment that it happened to have. */
static void align_kept_data(Source *source) {
    EACH (chunk, source->chunks) {
        uint64_t natural = chunk->start & -chunk->start, most = chunk->section->elf->alignment;
        natural = natural < most ? natural : most;
        if (chunk->start && chunk->kind == CHUNK_DATA && !chunk[-1].is_kept && natural <= UINT32_MAX &&
            natural > chunk->alignment && !(natural & (natural - 1)))
            chunk->alignment = (uint32_t)natural;
    }
}

static void choose_part(Source *source, const char *pattern, const Output *out) {
    Pending pending = {0};
    Buffer scratch = {0};
    EACH (symbol, source->symbols)
        if (is_function(&symbol->elf) && name_matches(source->job, &scratch, pattern, symbol->elf.name))
            keep_point(source, &pending, symbol->point);
    EACH (kernel, source->object.kernels)
        if (name_matches(source->job, &scratch, pattern, kernel->name))
            keep_point(source, &pending, descriptor_symbol(source, kernel)->point);
    EACH (chunk, source->chunks)
        if (chunk->section->elf->type == SHT_NOTE)
            keep_point(source, &pending, (Point){chunk->section, chunk->start});
    keep_what_is_reached(source, &pending, out);
    align_kept_data(source);
}

/* ---- All of it ---- */

static void scan_batch(Job *job, void *context, size_t index, Output *out) {
    (void)job;
    const Source *source = context;
    for (size_t i = source->batches.items[index]; i < source->batches.items[index + 1]; i++)
        if (source->chunks.items[i].kind == CHUNK_CODE && source->chunks.items[i].is_kept)
            scan_code(source, &source->chunks.items[i], out->worker);
}

static void scan_kept_code(Source *source, const Output *out) {
    run_in_order(source->job, &(Output){.threads = out->threads, .worker = out->worker}, source->batches.count - 1,
                 scan_batch, source);
}

static void choose_all(Source *source, const Output *out) {
    EACH (chunk, source->chunks)
        chunk->is_kept = true;
    scan_kept_code(source, out);
    EACH (chunk, source->chunks)
        if (chunk->kind == CHUNK_CODE)
            follow_addresses(source, chunk);
    for (size_t i = 0; i < source->object.elf.section_count; i++)
        EACH (reference, source->sections[i].references)
            settle_reference(source, reference);
}

void choose_chunks(Source *source, const Output *out) {
    enum { BATCH_BYTES = 64 << 10 };
    uint64_t bytes = BATCH_BYTES;
    for (size_t i = 0; i < source->chunks.count; i++) {
        if (bytes >= BATCH_BYTES) {
            *ARRAY_ADD(source->job, &source->batches) = i;
            bytes = 0;
        }
        bytes += source->chunks.items[i].end - source->chunks.items[i].start;
    }
    *ARRAY_ADD(source->job, &source->batches) = source->chunks.count;
    if (source->options->kernel && !source->is_raw)
        choose_part(source, source->options->kernel, out);
    else
        choose_all(source, out);
}

/* ---- Modes ---- */

bool reads_plainly(const gfxmc_target *target, const uint8_t *bytes, size_t size) {
    gfxmc_instruction instruction;
    char text[GFXMC_MAX_TEXT];
    return gfxmc_decode(target, bytes, size, &instruction) == (int)size &&
           gfxmc_print(target, &instruction, NULL, text) ==
               gfxmc_print(target, &instruction, &(gfxmc_print_options){.exact = true}, text);
}

/* Whether more of the first instructions read plainly with the mode turned round. */
static bool is_better_turned(const Source *source, Feature mode) {
    enum { SAMPLE = 400, DECISIVE = 3 };
    int lead = 0, looked_at = 0;
    gfxmc_target turned[2] = {source->in_wave[0], source->in_wave[1]};
    for (size_t i = 0; i < 2; i++)
        target_set_feature(&turned[i], mode, !has_feature(&turned[i], mode));
    EACH (chunk, source->chunks) {
        const uint8_t *data = chunk->section->elf->data;
        for (uint64_t at = chunk->start; chunk->kind == CHUNK_CODE && at < chunk->end;) {
            gfxmc_instruction instruction;
            int size = gfxmc_decode_lenient(target_of(source, chunk), data + at, chunk->end - at, &instruction);
            if (size > 4)
                lead += reads_plainly(&turned[chunk->wave_size == 64], data + at, (size_t)size) -
                        reads_plainly(target_of(source, chunk), data + at, (size_t)size);
            if (lead >= DECISIVE || lead <= -DECISIVE || (size > 4 && ++looked_at == SAMPLE))
                return lead > 0;
            at += size > 0 ? (uint64_t)size : 4;
        }
    }
    return lead > 0;
}

static bool is_named(const Source *source, Feature mode) {
    for (const char *const *feature = source->options->features; feature && *feature; feature++)
        if (strcmp(*feature + strspn(*feature, "+-"), isa_text + isa_features[mode].name) == 0)
            return true;
    return false;
}

static bool may_turn_on(const Source *source, Feature mode, Generation since) {
    return generation_of(&source->plain) >= since && !source->options->portable && !is_named(source, mode) &&
           !has_feature(&source->plain, mode);
}

static void turn_on(Source *source, Feature mode) {
    for (size_t i = 0; i < 2; i++)
        target_set_feature(&source->in_wave[i], mode, true);
}

void choose_filling(Source *source) {
    if (may_turn_on(source, FEATURE_FILL_UNUSED_SOURCES, GFX10) &&
        is_better_turned(source, FEATURE_FILL_UNUSED_SOURCES))
        turn_on(source, FEATURE_FILL_UNUSED_SOURCES);
}

void choose_true16(Source *source, const Output *out) {
    bool is_needed = false;
    EACH (chunk, source->chunks)
        is_needed |= chunk->needs_true16;
    if (is_needed && may_turn_on(source, FEATURE_REAL_TRUE16, GFX11)) {
        turn_on(source, FEATURE_REAL_TRUE16);
        scan_kept_code(source, out);
    }
}
