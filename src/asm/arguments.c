#include "asm/arguments.h"

#include "asm/lex.h"
#include "core/emit.h"

enum { LONGEST_NUMBER = 20 };

size_t make_argument_room(Assembler *as, Buffer *out) {
    size_t size = (size_t)(end_of_statement(as->at) - as->at);
    /* `%x` can grow to a whole number, and `<;>` can hide the end of the statement. */
    if (as->alternate_macros)
        size = (size_t)(end_of_line(as->at + size) - as->at);
    out->count = 0;
    (void)ARRAY_ROOM(as->job, out, size * (as->alternate_macros ? LONGEST_NUMBER / 2 : 1) + SCAN_PADDING);
    return size;
}

static Span take(Buffer *out, const char *end) {
    Span text = {out->items + out->count, (size_t)(end - out->items) - out->count};
    out->count += text.size;
    return text;
}

/* The size of the operator at `at`, which joins what stands on either side of it into one argument, or 0. */
static inline size_t operator_size(const char *at) {
    if (*at == '~' || (*at == '.' && !char_is(at[1], CHAR_NAME)))
        return 1;
    if (!char_is(*at, CHAR_OPERATOR) || *at == '%' || (*at == '/' && at[1] == '/') || (*at == '-' && at[1] == '>'))
        return 0;
    return at[1] == '=' && (*at == '=' || *at == '!' || *at == '<' || *at == '>') ? 2 : 1;
}

Span parse_plain_argument(Assembler *as, Buffer *buffer) {
    char *out = buffer->items + buffer->count;
    const char *at = as->at;
    for (size_t depth = 0;;) {
        size_t size = operator_size(at) ? 0 : (size_t)(skip_name(at) - at);
        out = copy_padded(out, (Span){at, size});
        at += size;
        if (*at == ',' && !depth)
            break;
        if (*at == '=' && at[1] != '=')
            fail_at(as, at, "an argument cannot hold a lone '='; put it in double quotes");
        const char *next = depth ? at : skip_blanks(at);
        if (!depth && (size = operator_size(next)) != 0) {
            out = copy_padded(out, (Span){next, size});
            at = skip_blanks(next + size);
            continue;
        }
        if (at_statement_end(at) || (!depth && (next != at || *at == ','))) {
            if (depth)
                fail_at(as, as->at, "this argument lacks a closing ')'");
            break;
        }
        if (*at == '"') {
            next = closing_quote(at);
            if (!*next)
                fail_at(as, at, "this string has no closing quote");
            size = (size_t)(next++ - ++at);
        } else {
            depth += *at == '(' ? 1 : *at == ')' && depth ? SIZE_MAX : 0;
            next = operator_size(at) == 2 ? at + 2 : skip_quoted(at);
            size = (size_t)(next - at);
        }
        out = copy_padded(out, (Span){at, size});
        at = next;
    }
    bool blank = at == as->at;
    move_to(as, at);
    return blank ? (Span){0} : take(buffer, out);
}

/* .altmacro's <text>, in which `!` escapes the next character. The text is NULL if there is no closing `>`. */
static Span parse_angled(Assembler *as, Buffer *buffer) {
    char *out = buffer->items + buffer->count;
    const char *at = as->at + 1, *end = end_of_line(at);
    for (; at < end && *at != '>'; at++) {
        at += *at == '!';
        *out++ = *at;
    }
    if (at >= end)
        return (Span){0};
    move_to(as, at + 1);
    return take(buffer, out);
}

Span parse_argument(Assembler *as, Buffer *out) {
    if (as->alternate_macros && accept_char(as, '%'))
        return take(out, emit_signed(out->items + out->count, parse_absolute(as)));
    Span angled =
        as->alternate_macros && *as->at == '<' && !strchr("<=>", as->at[1]) ? parse_angled(as, out) : (Span){0};
    return angled.text ? angled : parse_plain_argument(as, out);
}

int find_parameter(const Macro *macro, Span name) {
    if (macro->parameter_index) {
        const TableEntry *entry = table_find(macro->parameter_index, name.text, name.size);
        return entry ? (int)entry->number : -1;
    }
    for (size_t i = 0; i < macro->parameter_count; i++)
        if (same_span(macro->parameters[i].name, name))
            return (int)i;
    return -1;
}

/* Reads the `name =` of an argument, if it has one. */
static int parse_keyword(Assembler *as, const Macro *macro) {
    if (!char_is(*as->at, CHAR_NAME_START))
        return -1;
    Span name = {as->at, (size_t)(end_of_word(as->at) - as->at)};
    const char *after = skip_blanks(name.text + name.size);
    if (after[0] != '=' || after[1] == '=')
        return -1;
    int index = find_parameter(macro, name);
    if (index < 0)
        fail_at(as, name.text, "macro '%.*s' has no parameter '%.*s'", QUOTED(name_span(macro->name)), QUOTED(name));
    move_to(as, after + 1);
    return index;
}

static Span parse_remaining_arguments(Assembler *as) {
    const char *start = as->at;
    as->at = end_of_statement(start);
    return (Span){as->at == start ? NULL : start, (size_t)(as->at - start)};
}

void parse_call_arguments(Assembler *as, const Macro *macro) {
    size_t count = macro->parameter_count;
    Span *values = ARRAY_ROOM(as->job, &as->arguments, count);
    memset(values, 0, count * sizeof *values);
    spend_work(as, count);
    size_t size = make_argument_room(as, &as->argument_text);
    bool by_name = false, has_keywords = memchr(as->at, '=', size);
    for (size_t position = 0; !at_end(as); position++) {
        if (position >= count && (count || *as->at != ','))
            fail_at(as, as->at, "too many arguments: macro '%.*s' takes %zu", QUOTED(name_span(macro->name)), count);
        int named = has_keywords ? parse_keyword(as, macro) : -1;
        if (named < 0 && by_name)
            fail_at(as, as->at, "after an argument that is given by name, the others need names too");
        by_name = named >= 0;
        bool is_alternate = as->alternate_macros && (*as->at == '%' || *as->at == '<');
        Span value = count && macro->parameters[position].takes_rest && !is_alternate
                         ? parse_remaining_arguments(as)
                         : parse_argument(as, &as->argument_text);
        if (value.text)
            values[by_name ? (size_t)named : position] = value;
        accept_char(as, ',');
    }
    for (size_t i = 0; i < count; i++) {
        const Parameter *parameter = &macro->parameters[i];
        if (!values[i].text && parameter->required)
            fail_at(as, as->at, "macro '%.*s' needs a value for '%.*s'", QUOTED(name_span(macro->name)),
                    QUOTED(parameter->name));
        if (!values[i].text)
            values[i] = parameter->fallback;
    }
}
