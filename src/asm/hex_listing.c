/* Bytes written as text, to instructions. */
#include "asm/listing.h"
#include "container/hex.h"
#include "support/parallel.h"

typedef struct Request {
    const gfxmc_input *text;
    gfxmc_hex_style style;
    const gfxmc_target *target;
    bool show_encoding;
    Output out;
} Request;

static void list_run(Job *job, Request *request, HexReader *reader) {
    for (size_t done = 0, count = reader->bytes.count; done < count; output_drain(job, &request->out)) {
        gfxmc_instruction instruction;
        int size = gfxmc_decode(request->target, reader->bytes.items + done, count - done, &instruction);
        if (size > 0) {
            list_instruction(job, &request->out.text, request->target, &instruction, NULL,
                             request->show_encoding ? LIST_ENCODED : LIST_PLAIN);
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
    for (HexReader reader = open_hex(job, request->text, request->style); read_hex_run(&reader);)
        list_run(job, request, &reader);
    buffer_flush(job, &request->out.text, &request->out.writer);
}

gfxmc_status gfxmc_list_hex(const gfxmc_input *text, gfxmc_hex_style style, const gfxmc_target *target,
                            bool show_encoding, const gfxmc_reporter *reporter, const gfxmc_writer *out) {
    return job_run(reporter, list_all, &(Request){text, style, target, show_encoding, {.writer = *out}});
}
