/* Macros and repetitions. A body is split once into pieces, and an expansion joins them with the arguments. */
#include "asm/arguments.h"
#include "asm/directives.h"
#include "asm/lex.h"
#include "asm/names.h"
#include "asm/recent_lines.h"
#include "core/emit.h"

enum { LONG_PARAMETER_LIST = 32, WORK_PER_PIECE = 2 };

/* Reading an expansion may take this many times its size, in arguments, values and pieces. */
enum { MEMORY_PER_BYTE = 8 };

/* ---- Bodies ---- */

static bool opens_block(Span word, bool is_macro) {
    return is_macro
               ? span_is(word, ".macro")
               : span_is(word, ".rept") || span_is(word, ".rep") || span_is(word, ".irp") || span_is(word, ".irpc");
}

static bool closes_block(Span word, bool is_macro) {
    return is_macro ? span_is(word, ".endm") || span_is(word, ".endmacro") : span_is(word, ".endr");
}

/* From the end of the opening statement to the end of the closing one. */
static Span parse_body(Assembler *as, bool is_macro) {
    const char *start = start_of_next_line(as->at);
    start += start[-1] == '\r' && start[0] == '\n';
    size_t depth = 0;
    for (const char *at = start; *(at = start_of_statement(at + (*at == '\n'))); at = end_of_statement(at)) {
        if (*at != '.')
            continue;
        Span word = {at, (size_t)(end_of_word(at) - at)};
        depth += opens_block(word, is_macro);
        if (closes_block(word, is_macro) && depth-- == 0) {
            move_to(as, at + word.size);
            expect_end(as);
            return (Span){start, (size_t)(at - start)};
        }
    }
    as->at = as->frame->end;
    fail_at(as, as->statement, is_macro ? "this macro has no .endm" : "this repetition has no .endr");
}

static const char *end_of_parameter(const char *at) {
    while (char_is(*at, CHAR_NAME) && *at != '?')
        at++;
    return at;
}

/* What the backslash or, under .altmacro, the word at `at` stands for. `*next` is set past it. */
static bool read_insertion(const Assembler *as, const Macro *macro, const char *at, const char **next, int *insertion) {
    if (*at == '\\' && (at[1] == '+' || (at[1] == '@' && macro->name))) {
        *insertion = at[1] == '+' ? INSERT_OWN_COUNT : INSERT_CALL_COUNT;
        *next = at + 2;
        return true;
    }
    if (*at == '\\' && at[1] == '(' && at[2] == ')') {
        *insertion = INSERT_NOTHING;
        *next = at + 3;
        return true;
    }
    const char *name = at + (*at == '\\'), *end = end_of_parameter(name);
    *insertion = find_parameter(macro, (Span){name, (size_t)(end - name)});
    *next = end == at ? at + 1 : end + (*insertion >= 0 && as->alternate_macros && *end == '&');
    return *insertion >= 0;
}

static void split_body(Assembler *as, const Macro *macro, Pieces *pieces) {
    const char *start = macro->body.text, *end = start + macro->body.size;
    bool bare_names = as->alternate_macros && macro->parameter_count;
    pieces->count = 0;
    for (const char *at = start, *next; at < end; at = next) {
        if (!bare_names && !(at = memchr(at, '\\', (size_t)(end - at))))
            break;
        while (at < end && *at != '\\' && !char_is(*at, CHAR_NAME))
            at++;
        if (at == end)
            break;
        int insertion;
        if (read_insertion(as, macro, at, &next, &insertion)) {
            *ARRAY_ADD(as->job, pieces) = (Piece){{start, (size_t)(at - start)}, insertion};
            start = next;
        }
    }
    *ARRAY_ADD(as->job, pieces) = (Piece){{start, (size_t)(end - start)}, INSERT_NOTHING};
}

typedef struct Insertions {
    const Span *arguments;
    uint64_t macro_calls, own_count;
} Insertions;

static void expand(Assembler *as, Frame *frame, const Piece *pieces, size_t count, Insertions insertions) {
    size_t size = GFXMC_PADDING;
    for (const Piece *piece = pieces; piece < pieces + count; piece++)
        size += piece->text.size + (piece->insertion >= 0 ? insertions.arguments[piece->insertion].size : 20);
    spend_work(as, count * WORK_PER_PIECE);
    if (size >= frame->expansion.capacity)
        spend_memory(as, MEMORY_PER_BYTE * (2 * size - frame->expansion.capacity));
    char *out = ARRAY_ROOM(as->job, &frame->expansion, size);
    frame->text = out;
    for (const Piece *piece = pieces; piece < pieces + count; piece++) {
        out = copy_padded(out, piece->text);
        if (piece->insertion >= 0)
            out = copy_padded(out, insertions.arguments[piece->insertion]);
        else if (piece->insertion != INSERT_NOTHING)
            out = emit_unsigned(out,
                                piece->insertion == INSERT_OWN_COUNT ? insertions.own_count : insertions.macro_calls);
    }
    frame->end = memset(out, 0, GFXMC_PADDING);
}

/* ---- Macros ---- */

static void add_parameter(Assembler *as, Macro *macro, Parameter parameter) {
    size_t count = macro->parameter_count++;
    if (!(count & (count - 1))) {
        Parameter *larger = keep(as, (count ? 2 * count : 1) * sizeof(Parameter));
        macro->parameters = count ? memcpy(larger, macro->parameters, count * sizeof(Parameter)) : larger;
    }
    macro->parameters[count] = parameter;
    if (count == LONG_PARAMETER_LIST)
        macro->parameter_index = keep(as, sizeof(Table));
    for (Table *index = macro->parameter_index; index && index->entries.count <= count;) {
        size_t next = index->entries.count;
        spend_memory(as, 4 * sizeof(TableEntry));
        table_enter(as->job, index, macro->parameters[next].name.text, macro->parameters[next].name.size)->number =
            next;
    }
}

static void parse_parameter(Assembler *as, Macro *macro) {
    const char *at = as->at;
    if (macro->parameter_count && macro->parameters[macro->parameter_count - 1].takes_rest)
        fail_at(as, at, "no parameter can follow a :vararg one");
    Parameter parameter = {.name = keep_span(as, parse_name(as, "a parameter's name"))};
    if (find_parameter(macro, parameter.name) >= 0)
        fail_at(as, at, "the macro has a parameter '%.*s' already", QUOTED(parameter.name));
    if (accept_char(as, ':') && !(parameter.required = accept_word(as, "req")) &&
        !(parameter.takes_rest = accept_word(as, "vararg")))
        fail_at(as, as->at, "expected req or vararg");
    Span fallback = {0};
    if (accept_char(as, '=')) {
        fallback = parse_plain_argument(as, &as->argument_text);
        if (parameter.required)
            report_at(as, GFXMC_WARNING, at, "a required parameter never takes its default");
    }
    parameter.fallback = keep_span(as, fallback);
    add_parameter(as, macro, parameter);
    accept_char(as, ',');
}

static void define_macro(Assembler *as, int unused) {
    (void)unused;
    const char *at = as->at;
    Name *name = intern_name(as, parse_name(as, "the macro's name"));
    Macro *macro = keep(as, sizeof(Macro));
    macro->name = name;
    accept_char(as, ',');
    make_argument_room(as, &as->argument_text);
    while (!at_end(as))
        parse_parameter(as, macro);
    Span body = parse_body(as, true);
    if (action_for(as, name)->macro)
        fail_at(as, at, "macro '%.*s' is already defined; .purgem removes it", QUOTED(name_span(name)));
    macro->place = place_of(as, body.text);
    macro->body = as->frame->kind == FRAME_FILE ? body : keep_span(as, body);
    action_for(as, name)->macro = macro;
    if (*name->text != '.')
        forget_lines(as->recent_lines);
    as->has_macros = as->macro_shapes[shape_of(name_span(name))] = true;
}

void call_macro(Assembler *as, Macro *macro) {
    parse_call_arguments(as, macro);
    Frame *frame = next_frame(as, FRAME_MACRO);
    bool mode = as->alternate_macros;
    if (!macro->pieces[mode].items) {
        Pieces *pieces = &frame->repetition.pieces;
        split_body(as, macro, pieces);
        size_t size = pieces->count * sizeof(Piece);
        macro->pieces[mode].items = memcpy(keep(as, size), pieces->items, size);
        macro->pieces[mode].count = pieces->count;
    }
    frame->macro = macro;
    expand(as, frame, macro->pieces[mode].items, macro->pieces[mode].count,
           (Insertions){as->arguments.items, as->macro_calls++, macro->calls++});
    enter_frame(as, frame);
}

static void purge_macro(Assembler *as, int unused) {
    (void)unused;
    const char *at = as->at;
    Name *name = intern_name(as, parse_name(as, "a macro's name"));
    expect_end(as);
    if (!action_for(as, name)->macro)
        fail_at(as, at, "there is no macro '%.*s'", QUOTED(name_span(name)));
    action_for(as, name)->macro = NULL;
}

static void exit_macro(Assembler *as, int closes_conditionals) {
    expect_end(as);
    const Frame *frame = as->frame;
    while (frame && frame->kind == FRAME_FILE)
        frame = frame->parent;
    if (!frame)
        fail_at(as, as->statement, "no macro or repetition is open here");
    if (closes_conditionals && as->conditionals.count > frame->conditionals)
        as->conditionals.count = frame->conditionals;
    while (as->frame != frame->parent)
        leave_frame(as);
}

static void set_alternate(Assembler *as, int on) {
    expect_end(as);
    as->alternate_macros = on;
}

static void turn_macros_off(Assembler *as, int off) {
    expect_end(as);
    as->macros_off = off;
    forget_lines(as->recent_lines);
}

/* ---- Repetitions ---- */

static void expand_round(Assembler *as, Frame *frame) {
    uint64_t round = frame->repetition.round;
    const Span *value = frame->repetition.values.count ? &frame->repetition.values.items[round] : &(Span){0};
    expand(as, frame, frame->repetition.pieces.items, frame->repetition.pieces.count,
           (Insertions){value, frame->repetition.macro_calls, round});
}

bool repeat_again(Assembler *as) {
    Frame *frame = as->frame;
    if (++frame->repetition.round == frame->repetition.rounds)
        return false;
    as->statement = frame->text;
    if (frame->repetition.pieces.count > 1)
        expand_round(as, frame);
    rewind_frame(as);
    return true;
}

/* `parameter` is NULL for .rept. */
static void begin_repetition(Assembler *as, Frame *frame, Parameter *parameter, uint64_t rounds) {
    Macro body = {.name = parameter ? as->nameless : NULL,
                  .body = parse_body(as, false),
                  .parameters = parameter,
                  .parameter_count = parameter != NULL};
    if (!rounds)
        return;
    split_body(as, &body, &frame->repetition.pieces);
    frame->repetition.body = body.body.text;
    frame->repetition.round = 0;
    frame->repetition.rounds = rounds;
    frame->repetition.macro_calls = as->macro_calls;
    expand_round(as, frame);
    enter_frame(as, frame);
}

static void repeat(Assembler *as, int unused) {
    (void)unused;
    const char *at = as->at;
    int64_t count = parse_absolute(as);
    expect_end(as);
    if (count < 0)
        report_at(as, GFXMC_ERROR, at, "the count of a repetition cannot be negative");
    Frame *frame = next_frame(as, FRAME_REPETITION);
    frame->repetition.values.count = 0;
    begin_repetition(as, frame, NULL, count < 0 ? 0 : (uint64_t)count);
}

static void repeat_with_values(Assembler *as, int by_character) {
    Parameter parameter = {.name = parse_name(as, "a parameter's name")};
    expect_char(as, ',');
    Frame *frame = next_frame(as, FRAME_REPETITION);
    Buffer *text = &frame->repetition.value_text;
    make_argument_room(as, text);
    size_t rounds = frame->repetition.values.count = 0;
    while (!at_end(as) && !(by_character && text->count)) {
        Span value = parse_argument(as, text);
        if (by_character)
            for (size_t i = 0; i < value.size; i++)
                *ARRAY_ADD(as->job, &frame->repetition.values) = (Span){value.text + i, 1};
        else
            *ARRAY_ADD(as->job, &frame->repetition.values) = value.text ? value : (Span){text->items, 0};
        /* Blank values count only before one that is not. */
        if (value.text)
            rounds = frame->repetition.values.count;
        accept_char(as, ',');
    }
    expect_end(as);
    begin_repetition(as, frame, &parameter, rounds);
}

const Directive macro_directives[] = {
    {".macro", define_macro, 0},
    {".purgem", purge_macro, 0},
    {".exitm", exit_macro, true},
    {".endm", exit_macro, false},
    {".endmacro", exit_macro, false},
    {".endr", exit_macro, false},
    {".altmacro", set_alternate, true},
    {".noaltmacro", set_alternate, false},
    {".macros_on", turn_macros_off, false},
    {".macros_off", turn_macros_off, true},
    {".rept", repeat, 0},
    {".rep", repeat, 0},
    {".irp", repeat_with_values, false},
    {".irpc", repeat_with_values, true},
    {0},
};
