#include "lower/ir.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/message.h"

#define WORD(span) quoted_size((span).size), (span).at
#define ONLY "only calls of llvm.amdgcn.s.setreg, llvm.amdgcn.s.getreg and inline asm can be lowered"

/* A function as it is being read. */
typedef struct Body {
    IrReader *reader;
    IrFunction *function;
    Table values;
} Body;

void refuse_ir(const IrReader *reader, const char *at, const char *format, ...) {
    char message[GFXMC_MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *line = reader->start;
    size_t number = 1;
    for (const char *each = line; each < at; each++) {
        number += *each == '\n';
        line = *each == '\n' ? each + 1 : line;
    }
    job_report(reader->job, &(gfxmc_diagnostic){GFXMC_ERROR, message, reader->name, number, (size_t)(at - line) + 1,
                                                line, strcspn(line, "\n")});
    job_abandon(reader->job, GFXMC_FAILED);
}

/* ---- Tokens ---- */

static bool is_word_letter(char c) {
    return char_is(c, CHAR_DIGIT) || (uint8_t)((c | 32) - 'a') < 26 || (c && strchr("_.$-", c));
}

/* Returns the token, and moves to the next: a word or a string, with any sigil, or one other character. */
static Span next_token(IrReader *reader) {
    Span taken = reader->word;
    const char *at = reader->at;
    while (*(at += strspn(at, " \t\r\n")) == ';')
        at += strcspn(at, "\n");
    const char *end = at + (*at && strchr("%@!#", *at));
    if (*end == '"' && !(end = strchr(end + 1, '"')))
        refuse_ir(reader, at, "this string has no closing quote");
    if (*end == '"')
        end++;
    else
        while (is_word_letter(*end))
            end++;
    reader->at = end + (end == at && at < reader->end);
    reader->word = (Span){at, (size_t)(reader->at - at)};
    return taken;
}

/* Whether the word is one of the list's, each of which ends with a blank. */
static bool is_among(Span word, const char *list) {
    for (size_t size; *list; list += size + 1)
        if ((size = strcspn(list, " ")) == word.size && memcmp(list, word.at, size) == 0)
            return true;
    return false;
}

static bool take_token(IrReader *reader, const char *list) {
    return is_among(reader->word, list) && next_token(reader).size;
}

static void expect_token(IrReader *reader, const char *token) {
    if (!take_token(reader, token))
        refuse_ir(reader, reader->word.at, "expected '%.*s'", (int)strlen(token) - 1, token);
}

/* Moves past a token, or past a bracket with all that it holds. */
static void skip_item(IrReader *reader) {
    const char *start = reader->word.at;
    size_t depth = 0;
    do {
        if (!reader->word.size)
            refuse_ir(reader, start, "the input ends in the middle of this");
        depth += is_among(reader->word, "( { [ < ");
        depth -= depth && is_among(reader->word, ") } ] > ");
        next_token(reader);
    } while (depth);
}

static void skip_line(IrReader *reader) {
    for (const char *end = reader->word.at + strcspn(reader->word.at, "\n");
         reader->word.size && reader->word.at <= end;)
        skip_item(reader);
}

/* A string's or a name's text, without quotes and with \XX and \\ replaced. In asm, $$ is a dollar sign. */
static Span unescape(IrReader *reader, Span word, bool is_asm) {
    bool is_quoted = *word.at == '"';
    char *text = NEW(reader->job, char, word.size + SCAN_PADDING), *out = text;
    for (const char *at = word.at + is_quoted, *end = word.at + word.size - is_quoted; at < end; at++) {
        if (*at == '\\' && digit_value(at[1]) < 16 && digit_value(at[2]) < 16) {
            *out++ = (char)(digit_value(at[1]) * 16 + digit_value(at[2]));
            at += 2;
            continue;
        }
        if (is_asm && *at == '$' && at[1] != '$')
            refuse_ir(reader, at, "inline asm with operands cannot be lowered; write $$ for a dollar sign");
        at += (*at == '\\' || (is_asm && *at == '$')) && at[1] == *at;
        *out++ = *at;
    }
    return (Span){text, (size_t)(out - text)};
}

IrReader open_ir(Job *job, const gfxmc_input *input) {
    char *text = NEW(job, char, input->size + SCAN_PADDING + 1);
    if (input->size)
        memcpy(text, input->data, input->size);
    const char *start = text + (memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    if (memcmp(text, "BC\xc0\xde", 4) == 0)
        job_fail(job, input->name, "this is bitcode; llvm-dis turns it into the text that can be lowered");
    if (strlen(text) != input->size)
        job_fail(job, input->name, "this is not text in UTF-8: it has zero bytes, as UTF-16 and binaries do");
    IrReader reader = {job, input->name, start, text + input->size, start, .word = {start, 0}};
    next_token(&reader);
    return reader;
}

/* ---- Values ---- */

static IrValue *define_value(Body *body, Span name) {
    IrValue *value = NEW(body->reader->job, IrValue, 1);
    value->at = name.at;
    if (*name.at != '%')
        return value;
    TableEntry *entry = table_enter(body->reader->job, &body->values, name.at, name.size);
    if (entry->value)
        refuse_ir(body->reader, name.at, "%.*s is defined twice", WORD(name));
    return entry->value = value;
}

/* i32, any attributes, and a number or a value in an SGPR. */
static void read_i32(Body *body, IrOperation *operation) {
    IrReader *reader = body->reader;
    expect_token(reader, "i32 ");
    while (take_token(reader, "inreg noundef immarg signext zeroext "))
        continue;
    Span word = next_token(reader);
    if (*word.at == '%') {
        const TableEntry *entry = table_find(&body->values, word.at, word.size);
        if (!entry)
            refuse_ir(reader, word.at, "%.*s is not defined before this line", WORD(word));
        IrValue *value = operation->value = entry->value;
        if (!value->in_sgpr)
            refuse_ir(reader, word.at, "%.*s is not in an SGPR: %s", WORD(word),
                      body->function->is_kernel ? "a kernel's arguments are in memory; use amdgpu_cs and inreg"
                                                : "the argument must be an i32 inreg");
        value->last_use = body->function->operations.count + 1;
        return;
    }
    char *end;
    long long number = strtoll(word.at, &end, 10);
    if (!word.size || end != word.at + word.size || number < INT32_MIN || number > UINT32_MAX)
        refuse_ir(reader, word.at, "expected a decimal i32 or a %%value, not '%.*s'", WORD(word));
    operation->constant = (uint32_t)number;
}

/* ---- Instructions ---- */

static void read_asm(IrReader *reader, IrOperation *operation) {
    while (take_token(reader, "sideeffect alignstack "))
        continue;
    if (*reader->word.at != '"')
        refuse_ir(reader, reader->word.at, "expected the text of the inline asm, in quotes");
    operation->kind = IR_ASM;
    operation->text = unescape(reader, next_token(reader), true);
    expect_token(reader, ", ");
    Span constraints = next_token(reader);
    if (*constraints.at != '"')
        refuse_ir(reader, constraints.at, "expected the constraints of the inline asm, in quotes");
    for (const char *at = constraints.at; at + 2 < constraints.at + constraints.size;
         at += strcspn(at + 1, ",\"") + 1) {
        if (at[1] != '~')
            refuse_ir(reader, at + 1, "inline asm with operands cannot be lowered");
        operation->clobbers_sgprs |= strncmp(at + 1, "~{s", 3) == 0 && (at[4] == '[' || char_is(at[4], CHAR_DIGIT));
    }
    expect_token(reader, "( ");
}

static void read_call(Body *body, IrOperation *operation, Span result) {
    IrReader *reader = body->reader;
    while (*reader->word.at != '@' && *reader->word.at != '%' && !is_among(reader->word, "asm "))
        skip_item(reader);
    Span callee = next_token(reader);
    bool is_get = is_among(callee, "@llvm.amdgcn.s.getreg ");
    if (*callee.at == 'a') {
        read_asm(reader, operation);
    } else if (is_get || is_among(callee, "@llvm.amdgcn.s.setreg ")) {
        expect_token(reader, "( ");
        const char *at = reader->word.at;
        read_i32(body, operation);
        if (operation->value)
            refuse_ir(reader, at, "the selector must be a constant");
        operation->selector = (uint16_t)operation->constant;
        operation->kind = is_get ? IR_GETREG : IR_SETREG;
    } else {
        refuse_ir(reader, callee.at, "cannot lower a call of %.*s: " ONLY, WORD(callee));
    }
    if (is_get) {
        operation->value = define_value(body, result);
        operation->value->in_sgpr = true;
    } else if (*result.at == '%') {
        refuse_ir(reader, result.at, "this call has no result");
    } else if (operation->kind == IR_SETREG) {
        expect_token(reader, ", ");
        read_i32(body, operation);
    }
    expect_token(reader, ") ");
}

static IrOperation read_ir_instruction(Body *body) {
    IrReader *reader = body->reader;
    Span result = reader->word;
    if (*result.at == '%') {
        next_token(reader);
        expect_token(reader, "= ");
    }
    take_token(reader, "tail notail musttail ");
    Span word = next_token(reader);
    IrOperation operation = {.at = word.at};
    if (is_among(word, "call ")) {
        read_call(body, &operation, result);
    } else if (!word.size || *word.at == '}') {
        refuse_ir(reader, word.at, "the function ends without a ret");
    } else if (!is_among(word, "ret ")) {
        refuse_ir(reader, word.at, "cannot lower '%.*s': " ONLY, WORD(word));
    } else if (take_token(reader, "void ")) {
        operation.kind = IR_RETURN;
    } else if (!body->function->is_entry || body->function->is_kernel || !is_among(reader->word, "i32 ")) {
        refuse_ir(reader, reader->word.at, "cannot lower this ret: only a shader can return a value, which is an i32");
    } else {
        operation.kind = IR_RETURN_VALUE;
        read_i32(body, &operation);
    }
    while (*reader->word.at == '#' || *reader->word.at == '!' || take_token(reader, ", nounwind convergent "))
        if (*reader->word.at == '#' || *reader->word.at == '!')
            next_token(reader);
    return operation;
}

/* ---- Functions ---- */

static unsigned read_argument_type(IrReader *reader) {
    if (take_token(reader, "i32 float i16 half bfloat i8 "))
        return 1;
    if (take_token(reader, "i64 double "))
        return 2;
    if (!take_token(reader, "ptr "))
        return 0;
    if (!take_token(reader, "addrspace "))
        return 2;
    expect_token(reader, "( ");
    unsigned size = is_among(reader->word, "2 3 5 6 ") ? 1 : is_among(reader->word, "0 1 4 ") ? 2 : 0;
    next_token(reader);
    expect_token(reader, ") ");
    return size;
}

static void read_ir_arguments(Body *body) {
    IrReader *reader = body->reader;
    unsigned sgprs = 0;
    expect_token(reader, "( ");
    while (!take_token(reader, ") ")) {
        Span type = reader->word, name = type;
        unsigned size = read_argument_type(reader);
        bool in_sgpr = false;
        for (; !is_among(reader->word, ", ) "); skip_item(reader)) {
            in_sgpr |= is_among(reader->word, "inreg ") && !body->function->is_kernel;
            name = reader->word;
        }
        if (in_sgpr && !size)
            refuse_ir(reader, type.at,
                      "cannot lower an inreg argument of this type: use integers, floats and pointers");
        IrValue *value = define_value(body, name);
        value->earlier_argument = body->function->last_argument;
        body->function->last_argument = value;
        value->in_sgpr = in_sgpr && is_among(type, "i32 ");
        value->sgpr = sgprs;
        sgprs += in_sgpr ? size : 0;
        take_token(reader, ", ");
    }
}

static void skip_label(IrReader *reader) {
    if (*reader->at == ':') {
        next_token(reader);
        next_token(reader);
    }
}

static bool is_assemblers_own(Span name) {
    static const char stems[][12] = {".L", ".amdgcn.", ".kernel.", ".option.", "UC_VERSION_"};
    bool is_own = is_among(name, ". .text ");
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        is_own |= strncmp(name.at, stems[i], strlen(stems[i])) == 0;
    return is_own;
}

static Span read_function_name(IrReader *reader) {
    Span word = next_token(reader), name = unescape(reader, (Span){word.at + 1, word.size - 1}, false);
    if (!name.size || strcspn(name.at, "\"\\\r\n") < name.size)
        refuse_ir(reader, word.at, "a function needs a name, without quotes, backslashes or line breaks in it");
    if (is_assemblers_own(name))
        refuse_ir(reader, word.at, "the assembler keeps the name %.*s for itself", WORD(word));
    if (table_enter(reader->job, &reader->functions, name.at, name.size)->number++)
        refuse_ir(reader, word.at, "%.*s is defined twice", WORD(word));
    return name;
}

static void read_definition(IrReader *reader, IrFunction *function) {
    Body body = {reader, .function = function};
    for (Span word; *(word = reader->word).at != '@'; skip_item(reader)) {
        function->is_local |= is_among(word, "internal private ");
        function->is_kernel |= is_among(word, "amdgpu_kernel spir_kernel ");
        function->is_entry |= function->is_kernel || is_among(word, "amdgpu_cs amdgpu_ps amdgpu_vs amdgpu_gs amdgpu_hs "
                                                                    "amdgpu_es amdgpu_ls ");
        if (!function->is_entry && (strncmp(word.at, "amdgpu_", 7) == 0 || is_among(word, "cc ")))
            refuse_ir(reader, word.at, "cannot lower the calling convention %.*s", WORD(word));
    }
    function->name = read_function_name(reader);
    read_ir_arguments(&body);
    while (!take_token(reader, "{ "))
        skip_item(reader);
    skip_label(reader);
    IrOperation operation;
    do {
        operation = read_ir_instruction(&body);
        *ARRAY_ADD(reader->job, &function->operations) = operation;
    } while (operation.kind < IR_RETURN);
    if (!take_token(reader, "} "))
        refuse_ir(reader, reader->word.at, "expected '}' after ret: a second basic block cannot be lowered");
}

bool read_ir_function(IrReader *reader, IrFunction *function) {
    while (is_among(reader->word, "declare attributes target source_filename ") || *reader->word.at == '!')
        skip_line(reader);
    Span word = next_token(reader);
    if (word.size && !is_among(word, "define "))
        refuse_ir(reader, word.at, "cannot lower %s'%.*s': expected a function",
                  *word.at == '@'   ? "the global "
                  : *word.at == '%' ? "the type "
                                    : "",
                  WORD(word));
    *function = (IrFunction){0};
    if (word.size)
        read_definition(reader, function);
    return word.size;
}
