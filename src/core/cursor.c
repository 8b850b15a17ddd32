#include "core/cursor.h"

#include "core/names.h"

bool expect(Parser *parser, char c) {
    static const char signs[] = "()[]{}:,|";
    static const char messages[][16] = {"expected '('", "expected ')'", "expected '['", "expected ']'", "expected '{'",
                                        "expected '}'", "expected ':'", "expected ','", "expected '|'"};
    return take(parser, c) || fail_at(parser, parser->at, messages[strchr(signs, c) - signs]);
}

static bool read_through_assembler(Parser *parser, bool primary_only, Value *out) {
    ExpressionValue value;
    if (at_statement_end(parser->at) || *parser->at == ',')
        return fail_at(parser, parser->at, "expected an operand");
    if (!parser->read_expression)
        return fail_at(parser, parser->at, "expected a register or a number");
    const char *start = parser->at;
    if (!parser->read_expression(parser->context, &parser->at, primary_only, &value))
        return fail_with(parser, (Problem){.kind = PROBLEM_REPORTED, .at = start});
    *out = (Value){value.symbolic ? VALUE_SYMBOLIC : VALUE_INTEGER, value.symbolic, value.number};
    return true;
}

bool read_value(Parser *parser, bool primary_only, Value *out) {
    parser->at = skip_blanks(parser->at);
    bool negative = *parser->at == '-';
    const char *digits = negative ? skip_blanks(parser->at + 1) : parser->at;
    if (!char_is(digits[*digits == '.'], CHAR_DIGIT))
        return read_through_assembler(parser, primary_only, out);
    Number number = scan_number(digits);
    const char *next = skip_blanks(number.end);
    bool goes_on = !primary_only && char_is(*next, CHAR_OPERATOR) && !at_statement_end(next);
    if (number.kind == NUMBER_REAL)
        *out = (Value){VALUE_REAL, 0, (int64_t)(number.bits ^ (uint64_t)negative << 63)};
    else if (number.kind == NUMBER_TOO_LARGE)
        return fail_at(parser, digits, "this number has more than 64 bits");
    else if (number.kind == NUMBER_INTEGER && !char_is(*number.end, CHAR_NAME) && !goes_on)
        *out = (Value){VALUE_INTEGER, 0, (int64_t)(negative ? -number.bits : number.bits)};
    else
        return read_through_assembler(parser, primary_only, out);
    parser->at = number.end;
    return true;
}

bool read_integer(Parser *parser, int64_t *out) {
    const char *start = skip_blanks(parser->at);
    Value value;
    if (!read_value(parser, false, &value))
        return false;
    *out = value.bits;
    return value.kind == VALUE_INTEGER ||
           fail_at(parser, start,
                   value.kind == VALUE_REAL
                       ? "expected an integer, not a real"
                       : "expected a number that is known here; define its symbols before this line");
}

bool read_bounded(Parser *parser, const char *what, int64_t least, int64_t most, int64_t *out) {
    const char *start = skip_blanks(parser->at);
    return read_integer(parser, out) &&
           ((*out >= least && *out <= most) ||
            fail_with(parser,
                      (Problem){.kind = PROBLEM_RANGE, .at = start, .detail = what, .least = least, .most = most}));
}

bool read_name(Parser *parser, NameTable table, int64_t *out) {
    Span word = peek_name(parser);
    *out = find_name(parser->target, table, word.at, word.size);
    parser->at += word.size;
    return *out >= 0 || fail_with(parser, (Problem){.kind = PROBLEM_UNKNOWN_NAME, .at = word.at, .least = table});
}

bool name_follows(Parser *parser, NameTable table) {
    Span word = peek_name(parser);
    return find_name(NULL, table, word.at, word.size) >= 0;
}
