/* One instruction's bits: each field of its format, with its value and what the value means. */
#include <inttypes.h>

#include "container/hex.h"
#include "core/match.h"
#include "core/names.h"
#include "gfxmc/isa.h"
#include "reference/page.h"
#include "reference/tables.h"

enum { MOST_BITS = GFXMC_MAX_SIZE * 8, MOST_FIELD_BITS = 64, FIELD_COLUMNS = 4 };

typedef struct Field {
    const char *name;
    uint8_t bits[MOST_FIELD_BITS]; /* from the lowest bit of the value up */
    unsigned count;
} Field;

typedef struct Explanation {
    Page *page;
    const gfxmc_instruction *instruction;
    const char *meanings[MOST_BITS]; /* of the half that is being explained; NULL where no operand has the bit */
    const char *literal;             /* as the text has it */
    Phrases cells;
} Explanation;

/* ---- What each bit means ---- */

static void mean(Explanation *explanation, unsigned at, unsigned count, const char *meaning) {
    for (; count && at < MOST_BITS; count--, at++)
        explanation->meanings[at] = meaning;
}

static unsigned operand_bit(const Operand *operand, unsigned index) {
    return operand->flags & OPTION_SCATTERED ? operand->bits[index] : operand->word * 32U + operand->at + index;
}

static void explain_marks(Explanation *explanation, const View *view, const Operand *operand) {
    static const char set[][20] = {
        [MARK_NEG] = "negated",        [MARK_ABS] = "an absolute value", [MARK_SEXT] = "sign-extended",
        [MARK_HALF] = "the high half", [MARK_ACC] = "in AGPRs",          [MARK_SCALAR] = "a scalar",
        [MARK_PLUS] = "enabled"};
    unsigned last = operand->kind == OPERAND_EXPORT ? MARK_PLUS : MARK_SCALAR;
    for (unsigned mark = 0; mark <= last; mark++) {
        unsigned at = operand->bits[mark];
        if (at && bit_at(view->instruction->words, at))
            mean(explanation, at, 1, phrase(explanation->page->job, "%s is %s", operand_name(operand), set[mark]));
        else if (at && !explanation->meanings[at])
            mean(explanation, at, 1, "");
    }
}

static void explain_operand(Explanation *explanation, const View *view, const Operand *operand, const Token *token) {
    Job *job = explanation->page->job;
    int size = token ? (int)(token->end - token->at) : 0;
    while (size && token->at[size - 1] == ' ')
        size--;
    const char *text = token ? phrase(job, "%.*s", size, token->at) : "";
    const char *meaning = operand->keyword || !token ? text : phrase(job, "%s: %s", operand_name(operand), text);
    bool is_register = operand->kind == OPERAND_REGISTER;
    if (operand->kind == OPERAND_LITERAL ||
        (is_register && class_of(view, read_register(view, operand)) == CLASS_LITERAL)) {
        explanation->literal = meaning;
        meaning = phrase(job, "%s: the literal", operand_name(operand));
    }
    for (unsigned i = 0; i < 32 && operand->mask >> i; i++)
        mean(explanation, operand_bit(operand, i), 1, meaning);
    if (is_register || operand->kind == OPERAND_EXPORT)
        explain_marks(explanation, view, operand);
    AddressShape shape = operand->kind == OPERAND_ADDRESS ? address_shape(view, operand) : (AddressShape){0};
    for (unsigned i = 0; i < shape.length && shape.length > 1; i++)
        mean(explanation, address_position(operand, i), 8,
             phrase(job, "v%u", read_address(view, operand, i, 1).code - CODE_VGPR));
}

/* The printed text is read again, so that each operand is shown just as the printer spells it. */
static void explain_operands(Explanation *explanation, const View *view, const char *text) {
    const uint16_t candidates[] = {(uint16_t)(view->form - isa_forms), 0};
    Operands *operands = NEW(explanation->page->job, Operands, 1);
    Parser parser = {.target = view->target, .at = skip_name(text)};
    operands->candidates = candidates;
    bool is_read = read_operands(&parser, operands);
    memset((void *)explanation->meanings, 0, sizeof explanation->meanings);
    for (unsigned i = 0; i < view->layout->operand_count; i++)
        explain_operand(explanation, view, operand_at(view, i),
                        is_read ? token_for(view->form, operands, operand_at(view, i)) : NULL);
}

static const char *field_meaning(Explanation *explanation, const View *view, const Field *field, uint64_t value) {
    Job *job = explanation->page->job;
    Phrases meanings = {0};
    bool is_used = false, is_fixed = false;
    for (unsigned i = 0; i < field->count; i++) {
        const char *meaning = explanation->meanings[field->bits[i]];
        is_used |= meaning != NULL;
        is_fixed |= field->bits[i] < 128 && set_has(isa_patterns[view->layout->fixed].half, field->bits[i]);
        if (meaning && *meaning)
            add_once(job, &meanings, meaning);
    }
    if (strcmp(field->name, "op") == 0)
        return name_of_form(view->form);
    if (strcmp(field->name, "encoding") == 0)
        return isa_text + view->layout->format;
    if (meanings.count)
        return join_phrases(job, meanings, ", ");
    return is_fixed ? "selects this form" : !is_used ? "unused" : value ? "the default" : "none";
}

/* ---- Fields ---- */

static const char *bits_phrase(Job *job, const Field *field) {
    Phrases runs = {0};
    for (unsigned end = field->count, first; end; end = first) {
        for (first = end - 1; first && field->bits[first - 1] + 1 == field->bits[first];)
            first--;
        ADD_ALL(job, &runs,
                first + 1 == end ? phrase(job, "%u", field->bits[first])
                                 : phrase(job, "%u:%u", field->bits[end - 1], field->bits[first]));
    }
    return join_phrases(job, runs, ",");
}

static uint64_t field_value(const Field *field, const uint32_t *words) {
    uint64_t value = 0;
    for (unsigned i = 0; i < field->count; i++)
        value |= (uint64_t)bit_at(words, field->bits[i]) << i;
    return value;
}

static void state_field(Explanation *explanation, const Field *field, const char *meaning) {
    Page *page = explanation->page;
    uint64_t value = field_value(field, explanation->instruction->words);
    const char *bits = bits_phrase(page->job, field);
    if (!page->json) {
        ADD_ALL(page->job, &explanation->cells, bits, field->name,
                phrase(page->job, value < 10 ? "%" PRIu64 : "%#" PRIx64, value), meaning);
        return;
    }
    open_entry(page, field->name);
    state_text(page, "bits", bits);
    state_number(page, "value", value);
    state_text(page, "meaning", meaning);
    close_entry(page);
}

static const FieldRun *runs_of(const View *view) {
    const FormatFields *format = isa_formats;
    while (format[1].format &&
           (format->format != view->layout->format || format->generation != generation_of(view->target)))
        format++;
    return isa_field_runs + format->runs;
}

/* An overlay takes the place of the fields under it if it is all of a register operand, and they are not. */
static bool overlay_applies(const View *view, const FieldRun *runs, const FieldRun *overlay) {
    for (const FieldRun *run = runs; run->count; run++)
        if (!run->is_overlay && run->at == overlay->at && run->count == overlay->count)
            return false;
    for (unsigned i = 0; i < view->layout->positional_count; i++) {
        const Operand *operand = operand_at(view, i);
        if (operand_bit(operand, 0) == overlay->at && __builtin_popcount(operand->mask) == overlay->count)
            return true;
    }
    return false;
}

/* Fields come in the order of their lowest bits. */
static void state_fields(Explanation *explanation, const View *view, bool stated[MOST_BITS]) {
    const FieldRun *runs = runs_of(view), *owners[MOST_BITS] = {0}, *head = runs;
    for (const FieldRun *run = runs; run->count; run++) {
        head = run->name ? run : head;
        for (unsigned at = run->at; at < run->at + run->count; at++)
            if (run->is_overlay ? overlay_applies(view, runs, run) : !owners[at])
                owners[at] = head;
    }
    for (unsigned at = 0; at < MOST_BITS; at++) {
        if (!owners[at] || stated[at])
            continue;
        Field field = {.name = isa_field_names + owners[at]->name};
        for (const FieldRun *run = owners[at]; run->count && (run == owners[at] || !run->name); run++)
            for (unsigned bit = run->at; bit < run->at + run->count; bit++)
                if (owners[bit] == owners[at])
                    stated[field.bits[field.count++] = (uint8_t)bit] = true;
        state_field(explanation, &field,
                    field_meaning(explanation, view, &field, field_value(&field, view->instruction->words)));
    }
}

static void state_literal(Explanation *explanation, const View *view) {
    Field field = {.name = "literal"};
    for (; field.count < literal_size(view) * 8; field.count++)
        field.bits[field.count] = (uint8_t)(view->layout->size * 8 + field.count);
    if (field.count)
        state_field(explanation, &field, explanation->literal);
}

/* ---- Instructions ---- */

static void explain(Page *page, const gfxmc_target *target, const gfxmc_instruction *instruction) {
    Job *job = page->job;
    char *text = NEW(job, char, GFXMC_MAX_TEXT + SCAN_PADDING);
    memset(text + gfxmc_print(target, instruction, NULL, text), 0, SCAN_PADDING);
    View halves[2];
    unsigned count = view_halves(target, instruction, halves);
    Phrases words = {0}, bytes = {0};
    for (unsigned i = 0; i < instruction->size; i++) {
        ADD_ALL(job, &bytes, phrase(job, "%02x", instruction->words[i / 4] >> i % 4 * 8 & 0xff));
        if (i % 4 == 0)
            ADD_ALL(job, &words, phrase(job, "%08X", instruction->words[i / 4]));
    }
    open_entry(page, page->json ? gfxmc_mnemonic(instruction) : text);
    if (page->json)
        state_text(page, "text", text);
    state_text(page, "format", isa_text + halves->layout->format);
    state_text(page, "words", join_phrases(job, words, " "));
    state_text(page, "bytes", join_phrases(job, bytes, " "));
    Explanation explanation = {page, instruction, .literal = ""};
    ADD_ALL(job, &explanation.cells, "Bits", "Field", "Value", "Meaning");
    open_entries(page, "fields");
    bool stated[MOST_BITS] = {0};
    for (unsigned i = 0; i < count; i++) {
        explain_operands(&explanation, &halves[i], i ? strstr(text, ":: ") + 3 : text);
        state_fields(&explanation, &halves[i], stated);
    }
    state_literal(&explanation, halves);
    close_entries(page);
    WRITE(page, "\n");
    write_table(page, 2, explanation.cells, FIELD_COLUMNS);
    close_entry(page);
}

typedef struct Request {
    const gfxmc_target *target;
    const char *text; /* or NULL */
    const uint8_t *code;
    size_t size;
    bool json;
    const gfxmc_writer *writer;
} Request;

static void explain_code(Page *page, const gfxmc_target *target, const uint8_t *code, size_t size) {
    gfxmc_instruction instruction;
    for (size_t done = 0; done < size; done += instruction.size) {
        int result = gfxmc_decode_lenient(target, code + done, size - done, &instruction);
        if (result == GFXMC_TRUNCATED)
            job_fail(page->job, NULL, "truncated instruction at byte %zu", done);
        if (result < 0)
            job_fail(page->job, NULL, "the word at byte %zu begins no instruction of %s", done,
                     target->processor->name);
        explain(page, target, &instruction);
    }
}

static void explain_text(Page *page, const gfxmc_target *target, const char *text) {
    Job *job = page->job;
    gfxmc_input input = {"<instruction>", text, strlen(text)};
    if (strspn(text, "0123456789abcdefABCDEFxX[],: \t\r\n") == input.size && strpbrk(text, "0123456789fF")) {
        Buffer code = {0};
        for (HexReader reader = open_hex(job, &input, GFXMC_HEX_PASTED); read_hex_run(&reader);)
            buffer_add(job, &code, reader.bytes.items, reader.bytes.count);
        if (job->errors)
            job_abandon(job, GFXMC_FAILED);
        explain_code(page, target, (const uint8_t *)code.items, code.count);
        return;
    }
    gfxmc_instruction instruction;
    gfxmc_error error;
    bool ok = gfxmc_parse(target, text, &instruction, &error);
    if (*error.message)
        job_report(job, &(gfxmc_diagnostic){ok ? GFXMC_WARNING : GFXMC_ERROR, error.message, input.name, 1,
                                            error.offset + 1, text, input.size});
    if (!ok)
        job_abandon(job, GFXMC_FAILED);
    explain(page, target, &instruction);
}

static void explain_all(Job *job, void *argument) {
    const Request *request = argument;
    Page *page = open_page(job, request->json);
    open_entries(page, "instructions");
    if (request->text)
        explain_text(page, request->target, request->text);
    else
        explain_code(page, request->target, request->code, request->size);
    close_entries(page);
    close_page(page, request->writer);
}

gfxmc_status gfxmc_explain(const gfxmc_target *target, const char *text, bool json, const gfxmc_writer *writer,
                           const gfxmc_reporter *reporter) {
    return job_run(reporter, explain_all, &(Request){target, text, .json = json, .writer = writer});
}

gfxmc_status gfxmc_explain_code(const gfxmc_target *target, const void *code, size_t size, bool json,
                                const gfxmc_writer *writer, const gfxmc_reporter *reporter) {
    return job_run(reporter, explain_all, &(Request){target, NULL, code, size, json, writer});
}
