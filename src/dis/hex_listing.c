/* Bytes written as text, to instructions. */
#include "asm/listing.h"
#include "container/hex.h"
#include "dis/recent.h"

typedef struct Request {
    const gfxmc_input *text;
    gfxmc_hex_style style;
    const gfxmc_target *target;
    bool show_encoding;
    Output out;
    Recent *recent;
} Request;

/* Lists instructions for as long as they have patterns, and returns how far it has come. Zeros follow `end`. */
static const uint8_t *list_known_instructions(Job *job, Request *request, const uint8_t *bytes, const uint8_t *end) {
    const Recent *recent = request->recent;
    Buffer *text = &request->out.text;
    const char *full = output_limit(job, &request->out, GFXMC_MAX_TEXT);
    char *out = text->items + text->count;
    const uint8_t *padded = end + GFXMC_MAX_SIZE - 1;
    for (Known known = recall(recent, bytes, padded), next; known.pattern && bytes + known.size <= end && out < full;
         known = next) {
        next = recall(recent, bytes + known.size, padded);
        out = EMIT(emit_pattern(EMIT(out, "\t"), recent, known.pattern, bytes), "\n");
        bytes += known.size;
    }
    text->count = (size_t)(out - text->items);
    return bytes;
}

static void list_new_instruction(Job *job, Request *request, const gfxmc_instruction *instruction) {
    Buffer *text = &request->out.text;
    if (request->show_encoding) {
        list_instruction(job, text, request->target, instruction, NULL, LIST_ENCODED);
        return;
    }
    char *start = EMIT(ARRAY_ROOM(job, text, GFXMC_MAX_TEXT + 1), "\t");
    size_t length = gfxmc_print(request->target, instruction, NULL, start);
    remember(request->recent, instruction, start, length);
    text->count = (size_t)(EMIT(start + length, "\n") - text->items);
}

static void list_run(Job *job, Request *request, HexReader *reader) {
    memset(ARRAY_ROOM(job, &reader->bytes, GFXMC_MAX_SIZE), 0, GFXMC_MAX_SIZE);
    const uint8_t *bytes = (const uint8_t *)reader->bytes.items;
    for (size_t done = 0, count = reader->bytes.count; done < count; output_drain(job, &request->out)) {
        if (!request->show_encoding)
            done = (size_t)(list_known_instructions(job, request, bytes + done, bytes + count) - bytes);
        if (done == count)
            continue;
        gfxmc_instruction instruction;
        int size = gfxmc_decode(request->target, bytes + done, count - done, &instruction);
        if (size > 0) {
            list_new_instruction(job, request, &instruction);
            done += (size_t)size;
            continue;
        }
        bool ends_run = size == GFXMC_TRUNCATED || reader->bracketed;
        report_hex_byte(reader, done, ends_run ? GFXMC_ERROR : GFXMC_WARNING,
                        size == GFXMC_TRUNCATED ? "truncated instruction"
                                                : "these bytes are no instruction of this processor");
        done = ends_run ? count : done + 4;
    }
}

static void list_all(Job *job, void *argument) {
    Request *request = argument;
    request->recent = recent_for(make_recents(job, 1, RECENT_PLAIN), 0, request->target);
    for (HexReader reader = open_hex(job, request->text, request->style); read_hex_run(&reader);)
        list_run(job, request, &reader);
    buffer_flush(job, &request->out.text, &request->out.writer);
}

gfxmc_status gfxmc_list_hex(const gfxmc_input *text, gfxmc_hex_style style, const gfxmc_target *target,
                            bool show_encoding, const gfxmc_reporter *reporter, const gfxmc_writer *out) {
    return job_run(reporter, list_all, &(Request){text, style, target, show_encoding, .out = {.writer = *out}});
}
