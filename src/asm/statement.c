/* The statement loop: labels, assignments, macro calls, directives and instructions. */
#include "asm/amdgpu.h"
#include "asm/directives.h"
#include "asm/dwarf.h"
#include "asm/input.h"
#include "asm/instruction.h"
#include "asm/lex.h"
#include "asm/names.h"
#include "core/message.h"

enum { LONGEST_DIRECTIVE = 40 };

static const struct {
    const Directive *directives;
    Role role;
} tables[] = {
    {conditional_directives, ROLE_CONDITIONAL}, {input_directives, ROLE_CONTROL}, {macro_directives, ROLE_CONTROL},
    {inclusion_directives, ROLE_CONTROL},       {data_directives, ROLE_OUTPUT},   {section_directives, ROLE_OUTPUT},
    {symbol_directives, ROLE_OUTPUT},           {line_directives, ROLE_OUTPUT},   {call_frame_directives, ROLE_OUTPUT},
    {amdgpu_directives, ROLE_OUTPUT},
};

void register_directives(Assembler *as) {
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const Directive *directive = tables[i].directives; directive->name; directive++)
            *action_for(as, intern_name(as, span_of(directive->name))) =
                (Action){.directive = directive, .role = (uint8_t)tables[i].role};
}

Action find_directive(Assembler *as, Span word) {
    Action action = action_of_word(as, word);
    if (action.directive || word.size > LONGEST_DIRECTIVE)
        return action;
    char lower[LONGEST_DIRECTIVE + NAME_BLOCK] = "";
    for (size_t i = 0; i < word.size; i++)
        lower[i] = lower_case(word.text[i]);
    return action_of_word(as, (Span){lower, word.size});
}

static _Noreturn void refuse_directive(Assembler *as, Span word) {
    Suggestions suggestions = {.word = word.text, .size = word.size};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const Directive *directive = tables[i].directives; directive->name; directive++)
            consider_name(&suggestions, directive->name);
    char text[GFXMC_MAX_MESSAGE];
    Message message = begin_message(text);
    say_suggestions(&message, &suggestions);
    spend_work(as, as->frame->parent ? 4 * WORK_PER_MESSAGE : 0);
    fail_at(as, as->statement, "unknown directive '%.*s'%s", QUOTED(word), text);
}

static APART void run_directive(Assembler *as, Span word, const Directive *directive, Role role) {
    if (!directive) {
        Action action = find_directive(as, word);
        if (!(directive = action.directive))
            refuse_directive(as, word);
        role = action.role;
    }
    const char *operands = as->at;
    const Section *section = as->section;
    Position start = position_in(section);
    directive->run(as, directive->argument);
    if (role == ROLE_OUTPUT) {
        expect_end(as);
        if (as->prints)
            print_statement(as, span_of(directive->name), operands);
    }
    if (as->maps_source)
        map_statement(as, section, start);
}

static APART void read_label(Assembler *as, Span word) {
    if (span_is(word, "."))
        fail_at(as, as->statement, "'.' means the current address, and cannot be a label");
    Symbol *symbol = symbol_of(as, intern_word(as, word));
    define_label(as, symbol, as->statement);
    if (!symbol->temporary) {
        begin_region(as, symbol);
        tell_progress(as);
        if (as->describes_source)
            describe_label(as, symbol);
    }
}

/* Gives the first word of a statement that does not begin with a plain name. */
static APART Span read_unusual_start(Assembler *as) {
    const char *start = as->at;
    if (!char_is(*start, CHAR_DIGIT))
        return parse_name(as, "an instruction, a directive or a label");
    Number number = scan_number(start);
    move_to(as, number.end);
    if (number.kind != NUMBER_INTEGER || *as->at != ':')
        fail_at(as, start, "expected an instruction, a directive or a label");
    define_numeric_label(as, number.bits);
    return (Span){0};
}

/* Returns whether an instruction is likely to follow. */
static inline bool read_statement(Assembler *as, const char *start, LineKey key) {
    Span word = {start, 0};
    as->statement = as->at = start;
    if (char_is(*start, CHAR_NAME_START)) {
        word.size = (size_t)(end_of_word(start) - start);
        move_to(as, start + word.size);
    } else {
        word = read_unusual_start(as);
    }

    if (*as->at == ':' || !word.text) {
        if (word.text)
            read_label(as, word);
        if (as->prints)
            print_label(as, (Span){start, (size_t)(as->at - start)});
        as->at++;
    } else if (*as->at == '=' && as->at[1] != '=') {
        move_to(as, as->at + 1);
        parse_assignment(as, word, start, true);
        if (as->prints)
            print_statement(as, SPAN(""), start);
        return false;
    } else {
        bool dotted = *start == '.';
        bool may_act = dotted || (as->has_macros && as->macro_shapes[shape_of(word)]);
        Action action = may_act ? action_of_word(as, word) : (Action){0};
        if (action.macro && !as->macros_off && action.role != ROLE_CONDITIONAL) {
            call_macro(as, action.macro);
        } else if (dotted) {
            run_directive(as, word, action.directive, action.role);
            return false;
        } else {
            assemble_instruction(as, word.text == start ? word.size : 0, key);
        }
    }
    return true;
}

/* Apart from read_statements, because a function that calls setjmp is compiled timidly. */
static APART void read_until_failure(Assembler *as) {
    LineKey ahead = {0};
    for (bool expects_code = false;;) {
        LineKey key = {.line = as->at + (*as->at == '\n')};
        if (expects_code && as->recent_lines)
            key = repeat_lines(as, key.line, &ahead);
        else
            ahead.line = NULL;
        const char *start = start_of_text(key.line);
        if (is_idle(start)) {
            if (covers_line(key, start))
                memset(remember_line(as->job, &as->recent_lines, key), 0, sizeof(RecentLine));
            as->at = start_of_next_line(start);
        } else if (*start) {
            expects_code = read_statement(as, start, key);
        } else {
            as->at = start;
            ahead.line = NULL; /* the text may be about to change */
            if (!next_text(as))
                return;
        }
    }
}

void read_statements(Assembler *as) {
    as->reading = true;
    if (setjmp(as->recovery)) {
        as->at = end_of_statement(as->at);
        as->nesting = 0;
        as->values.count = 0;
    }
    read_until_failure(as);
    tell_progress(as);
    as->reading = false;
    check_conditionals_closed(as);
}
