/* The small pieces of a statement: punctuation, names and strings. */
#include "asm/input.h"
#include "asm/lex.h"

const char *closing_quote(const char *at) {
    for (at++;; at += 1 + (at[1] != 0)) {
        ADVANCE_WHILE(at, 1, ~((c == '"') | (c == '\\') | (c == 0)));
        if (*at != '\\')
            return at;
    }
}

const char *skip_quoted(const char *at) {
    if (*at == '"') {
        at = closing_quote(at);
        return at + (*at != 0);
    }
    if (*at == '\'') {
        size_t last = at[1] == '\\' ? 3 : 2;
        return at[1] && at[last - 1] && at[last] == '\'' ? at + last + 1 : at + 1;
    }
    if (at[0] != '/' || at[1] != '*')
        return at + 1;
    const char *close = strstr(at + 2, "*/");
    return close ? close + 2 : at + strlen(at);
}

const char *end_of_statement(const char *at) {
    for (;; at = skip_quoted(at)) {
        ADVANCE_WHILE(at, 2,
                      ~((c == '\n') | (c == '\r') | (c == 0) | (c == ';') | (c == '/') | (c == '"') | (c == '\'')));
        if (at_statement_end(at))
            return at;
    }
}

void expect_char(Assembler *as, char c) {
    if (!accept_char(as, c))
        fail_at(as, as->at, "expected '%c'", c);
}

void expect_end(Assembler *as) {
    if (!at_end(as))
        fail_at(as, as->at, "expected the end of the statement");
}

bool accept_word(Assembler *as, const char *word) {
    Span next = {as->at, (size_t)(skip_name(as->at) - as->at)};
    if (!span_is(next, word))
        return false;
    move_to(as, next.text + next.size);
    return true;
}

Span parse_raw_string(Assembler *as) {
    if (*as->at != '"')
        fail_at(as, as->at, "expected a string in double quotes");
    const char *open = as->at, *close = closing_quote(open);
    if (!*close)
        fail_at(as, open, "this string has no closing quote");
    move_to(as, close + 1);
    return (Span){open + 1, (size_t)(close - open - 1)};
}

/* In a name, only \" and \\ are escapes. */
static Span parse_quoted_name(Assembler *as) {
    Span raw = parse_raw_string(as);
    if (!memchr(raw.text, '\\', raw.size))
        return raw;
    char *name = keep(as, raw.size + 1), *out = name;
    for (const char *at = raw.text; at < raw.text + raw.size; at++) {
        at += at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        *out++ = *at;
    }
    return (Span){name, (size_t)(out - name)};
}

Span parse_name(Assembler *as, const char *what) {
    const char *start = as->at;
    if (*start == '"')
        return parse_quoted_name(as);
    if (!char_is(*start, CHAR_NAME_START) && !((*start == '$' || *start == '@') && char_is(start[1], CHAR_NAME)))
        fail_at(as, start, "expected %s", what);
    const char *end = end_of_word(start);
    move_to(as, end);
    return (Span){start, (size_t)(end - start)};
}

Span parse_rest(Assembler *as) {
    const char *start = as->at, *end = as->at = end_of_statement(start);
    while (end > start && char_is(end[-1], CHAR_BLANK))
        end--;
    return (Span){start, (size_t)(end - start)};
}

/* `*cursor` is just after the backslash. */
static char read_escape(Assembler *as, const char **cursor) {
    static const char letters[] = "bfnrt\"\\", meanings[] = "\b\f\n\r\t\"\\";
    const char *at = *cursor, *backslash = at - 1, *letter = strchr(letters, *at);
    unsigned value = 0;
    if (letter) {
        value = (unsigned)meanings[letter - letters];
        at++;
    } else if ((*at | 32) == 'x' && digit_value(at[1]) < 16) {
        for (at++; digit_value(*at) < 16; at++)
            value = (value * 16 + digit_value(*at)) & 255;
    } else {
        for (; at < *cursor + 3 && *at >= '0' && *at <= '7'; at++)
            value = value * 8 + (unsigned)(*at - '0');
        if (at == *cursor)
            fail_at(as, backslash, "unknown escape; write \\\\ for a backslash");
        if (value > 255)
            fail_at(as, backslash, "an octal escape must be at most \\377");
    }
    *cursor = at;
    return (char)value;
}

Span parse_string(Assembler *as) {
    Span raw = parse_raw_string(as);
    char *out = ARRAY_ROOM(as->job, &as->string, raw.size + 1);
    size_t size = 0;
    bool warned = false;
    for (const char *at = raw.text; at < raw.text + raw.size;) {
        char c = *at++;
        if (c == '\n' && !warned) {
            report_at(as, GFXMC_WARNING, raw.text - 1, "this string runs over the end of its line");
            warned = true;
        }
        out[size++] = (char)(c == '\\' ? read_escape(as, &at) : c);
    }
    out[size] = 0;
    return (Span){out, size};
}

bool next_statement(Assembler *as) {
    as->at = start_of_statement(start_of_next_line(end_of_statement(as->at)));
    return *as->at != 0;
}
