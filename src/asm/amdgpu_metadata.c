/* .amdgpu_metadata, and PAL's two forms of metadata. */
#include <stdlib.h>

#include "asm/amdgpu_directives.h"
#include "asm/lex.h"
#include "container/metadata_parse.h"
#include "support/order.h"
#include "support/utf8.h"

/* ---- Gathering the YAML ---- */

static const char *after_line_break(const char *at) {
    return at + (*at != 0) + (at[0] == '\r' && at[1] == '\n');
}

/* Past the quoted scalar that starts at `at` and ends on the same line; or else past the quote alone. */
static const char *skip_yaml_string(const char *line, const char *at) {
    if (at > line && (*at == '"' ? at[-1] == '\\' : !strchr(" \t[{,'", at[-1])))
        return at + 1;
    for (const char *end = at + 1; *end && *end != '\n' && *end != '\r'; end++) {
        if (*end == *at)
            return end + 1;
        end += *at == '"' && *end == '\\' && (end[1] == '"' || end[1] == '\\');
    }
    return at + 1;
}

/* YAML refuses bytes that are not UTF-8, even in a comment. */
static bool is_plain_to_line_end(const char *at) {
    ADVANCE_WHILE(at, 2, (c - ' ' <= '~' - ' ') | (c == '\t'));
    return !*at || *at == '\n' || *at == '\r';
}

/* The line break, or the start of a comment that YAML should not see. */
static const char *end_of_yaml(const char *line) {
    bool is_plain = false;
    for (const char *at = line;;) {
        ADVANCE_WHILE(at, 2,
                      (c != '\n') & (c != '\r') & (c != 0) & (c != ';') & (c != '/') & (c != '"') & (c != '\'') &
                          (c != '#'));
        if (at_statement_end(at) || (*at == '#' && at == line))
            return at;
        if (*at == '#' && char_is(at[-1], CHAR_BLANK) && !is_plain && !(is_plain = is_plain_to_line_end(at)))
            return at;
        at = *at == '"' || *at == '\'' ? skip_yaml_string(line, at) : *at == '/' ? skip_quoted(at) : at + 1;
    }
}

/* Each line of the source gives one line of YAML. A tab in the indentation counts as one blank. */
static bool gather_yaml(Assembler *as, const char *end_word, Buffer *yaml) {
    for (const char *line = as->at; *line; line = after_line_break(end_of_line(as->at))) {
        const char *indented = skip_indent(line), *text = as->at = skip_blanks(indented);
        if (*text == '.' && text[1] == 'e' && accept_word(as, end_word))
            return true;
        for (const char *at = indented; at < text; at++)
            if (*at == '\n')
                buffer_add_text(as->job, yaml, "\n");
        as->at = end_of_yaml(text);
        if (as->at > text) {
            buffer_fill(as->job, yaml, ' ', (size_t)(indented - line));
            size_t start = yaml->count;
            buffer_add(as->job, yaml, text, (size_t)(as->at - text));
            if (text[0] == '-' && text[1] == '\t')
                yaml->items[start + 1] = ' ';
        }
        buffer_add_text(as->job, yaml, "\n");
    }
    return false;
}

static const char *locate(const char *text, const char *end, const MetadataProblem *problem) {
    for (size_t line = 0; line < problem->line && end_of_line(text) < end; line++)
        text = after_line_break(end_of_line(text));
    const char *line_end = end_of_line(text);
    for (size_t column = 0; text < line_end && (column < problem->column || continues_character(*text)); text++)
        column += !continues_character(*text);
    return text;
}

static void refuse_both_pal_forms(Assembler *as, bool has_other_form) {
    if (has_other_form)
        fail_at(as, as->statement, "a file can have .amdgpu_pal_metadata or .amd_amdgpu_pal_metadata, but not both");
}

void read_metadata(Assembler *as, int kind) {
    Amdgpu *state = as->amdgpu;
    const char *start = as->at, *end_word = kind == METADATA_HSA ? ".end_amdgpu_metadata" : ".end_amdgpu_pal_metadata";
    if (kind == METADATA_HSA)
        require_hsa(as, true, end_word);
    state->yaml.count = 0;
    (void)ARRAY_ROOM(as->job, &state->yaml, 1);
    if (!gather_yaml(as, end_word, &state->yaml))
        fail_at(as, as->statement, "this metadata has no %s", end_word);
    if (kind == METADATA_PAL)
        refuse_both_pal_forms(as, state->pal_registers.count);

    /* As in LLVM, a later PAL document replaces an earlier one. */
    Buffer *packed = kind == METADATA_HSA ? &state->packed : &state->pal_metadata;
    packed->count = 0;
    MetadataProblem problem;
    spend_work(as, 16 * state->yaml.count);
    require_memory(as, 48 * state->yaml.count); /* for the tree of a list of digits */
    if (!compile_metadata(as->job, kind, state->yaml.items, state->yaml.count, packed, &problem))
        fail_at(as, locate(start, as->at, &problem), "%s", problem.message);
    if (kind == METADATA_HSA)
        emit_note(as, "AMDGPU", NOTE_METADATA, packed->items, packed->count);
}

/* ---- PAL ---- */

void read_pal_registers(Assembler *as, int unused) {
    (void)unused;
    if (as->system != SYSTEM_AMDPAL)
        fail_at(as, as->statement, ".amd_amdgpu_pal_metadata needs the triple amdgcn-amd-amdpal");
    refuse_both_pal_forms(as, as->amdgpu->pal_metadata.count);
    do {
        PalRegister pair = {.number = (uint32_t)parse_bounded(as, INT32_MIN, UINT32_MAX, "a register's number")};
        if (!accept_char(as, ','))
            fail_at(as, as->at, "expected ',' and the register's value");
        pair.value = (uint32_t)parse_bounded(as, INT32_MIN, UINT32_MAX, "a register's value");
        spend_memory(as, 2 * sizeof pair);
        *ARRAY_ADD(as->job, &as->amdgpu->pal_registers) = pair;
    } while (accept_char(as, ','));
}

static int compare_registers(const void *left, const void *right) {
    const PalRegister *a = left, *b = right;
    return COMPARE(a->number, b->number);
}

/* The values given for one register are ORed together. */
static void emit_pal_registers(Assembler *as, PalRegister *registers, size_t count) {
    qsort(registers, count, sizeof *registers, compare_registers);
    size_t last = 0;
    for (size_t i = 1; i < count; i++)
        if (registers[i].number == registers[last].number)
            registers[last].value |= registers[i].value;
        else
            registers[++last] = registers[i];
    emit_note(as, "AMD", NOTE_PAL_METADATA, registers, (last + 1) * sizeof *registers);
}

void finish_pal_metadata(Assembler *as) {
    const Amdgpu *state = as->amdgpu;
    if (state->pal_metadata.count)
        emit_note(as, "AMDGPU", NOTE_METADATA, state->pal_metadata.items, state->pal_metadata.count);
    if (state->pal_registers.count)
        emit_pal_registers(as, state->pal_registers.items, state->pal_registers.count);
}
