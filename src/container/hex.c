#include "container/hex.h"

#include "core/hints.h"

enum { SEPARATOR = 17, BOUNDARY, OTHER };

/* A digit's value, or what else the character is. */
static inline unsigned class_of(char c) {
#define CLASS(c)                                                                        \
    ((c) >= '0' && (c) <= '9'                                   ? (c) - '0'             \
     : ((c) | 32) >= 'a' && ((c) | 32) <= 'f'                   ? ((c) | 32) - 'a' + 10 \
     : (c) == ' ' || (c) == ',' || ((c) >= '\t' && (c) <= '\r') ? SEPARATOR             \
     : (c) == '[' || (c) == ']' || (c) == '#'                   ? BOUNDARY              \
                                                                : OTHER)
#define FOUR(c) CLASS(c), CLASS((c) + 1), CLASS((c) + 2), CLASS((c) + 3)
#define SIXTEEN(c) FOUR(c), FOUR((c) + 4), FOUR((c) + 8), FOUR((c) + 12)
#define SIXTY_FOUR(c) SIXTEEN(c), SIXTEEN((c) + 16), SIXTEEN((c) + 32), SIXTEEN((c) + 48)
    static const uint8_t classes[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128), SIXTY_FOUR(192)};
    return classes[(uint8_t)c];
}

HexReader open_hex(Job *job, const gfxmc_input *input, gfxmc_hex_style style) {
    const char *text = input->size ? input->data : "", *end = text + input->size;
    if (memchr(text, 0, input->size < 4 ? input->size : 4))
        job_fail(job, input->name, "expected bytes written as text, but this is UTF-16 or binary");
    text += input->size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (HexReader){.job = job,
                       .input = input,
                       .style = style,
                       .start = text,
                       .at = text,
                       .end = end,
                       .marked_line = text,
                       .line = 1};
}

static const char *end_of_line(const HexReader *reader, const char *at) {
    const char *end = memchr(at, '\n', (size_t)(reader->end - at));
    return end ? end : reader->end;
}

static void report_text(HexReader *reader, const char *at, gfxmc_severity severity, const char *message) {
    for (; at < reader->marked_line; reader->line--) {
        for (reader->marked_line--; reader->marked_line > reader->start && reader->marked_line[-1] != '\n';)
            reader->marked_line--;
        reader->marked_line_end = NULL;
    }
    if (!reader->marked_line_end)
        reader->marked_line_end = end_of_line(reader, reader->marked_line);
    for (; reader->marked_line_end < at; reader->line++) {
        reader->marked_line = reader->marked_line_end + 1;
        reader->marked_line_end = end_of_line(reader, reader->marked_line);
    }
    const char *line = reader->marked_line;
    job_report(reader->job,
               &(gfxmc_diagnostic){severity, message, reader->input->name, reader->line, (size_t)(at - line) + 1, line,
                                   (size_t)(reader->marked_line_end - line)});
}

/* To a word, a bracket or the end. */
static inline const char *skip_separators(const HexReader *reader, const char *at) {
    for (;; at = end_of_line(reader, at)) {
        while (at < reader->end && class_of(*at) == SEPARATOR)
            at++;
        if (at == reader->end || *at != '#')
            return at;
    }
}

static inline bool ends_word(const char *at, const char *limit) {
    return at == limit || class_of(*at) == SEPARATOR || class_of(*at) == BOUNDARY;
}

static const char *end_of_word(const char *at, const char *limit) {
    while (!ends_word(at, limit))
        at++;
    return at;
}

/* To the first character that is no digit, or that would make the number too large. */
static inline const char *read_digits(const char *at, const char *limit, unsigned base, uint64_t most, uint64_t *out) {
    for (*out = 0; at < limit && class_of(*at) < base && *out * base + class_of(*at) <= most; at++)
        *out = *out * base + class_of(*at);
    return at;
}

static inline bool has_prefix(const char *at, const char *limit, char letter) {
    return limit - at > 2 && at[0] == '0' && (at[1] | 32) == letter && class_of(at[2]) < 16;
}

/* The word readers add to `out`, and return the word's end, or NULL if it is bad. */
static inline const char *read_byte(Job *job, const char *at, const char *limit, Buffer *out) {
    uint64_t number;
    at = has_prefix(at, limit, 'x')   ? read_digits(at + 2, limit, 16, UINT8_MAX, &number)
         : has_prefix(at, limit, 'b') ? read_digits(at + 2, limit, 2, UINT8_MAX, &number)
                                      : read_digits(at, limit, *at == '0' ? 8 : 10, UINT8_MAX, &number);
    if (!ends_word(at, limit))
        return NULL;
    *ARRAY_ADD(job, out) = (char)number;
    return at;
}

static const char *read_pairs(Job *job, const char *at, const char *limit, Buffer *out) {
    for (uint64_t number; !ends_word(at, limit); at += 2) {
        if (limit - at < 2 || read_digits(at, at + 2, 16, UINT8_MAX, &number) != at + 2)
            return NULL;
        *ARRAY_ADD(job, out) = (char)number;
    }
    return at;
}

static const char *read_pasted(Job *job, const char *at, const char *limit, Buffer *out) {
    const char *end = end_of_word(at, limit);
    if (end[-1] == ':' || (end - at == 2 && at[0] == '/' && at[1] == '/'))
        return end;
    bool prefixed = has_prefix(at, end, 'x');
    at += prefixed ? 2 : 0;
    if (!prefixed && end - at > 2 && end - at != 8)
        return read_pairs(job, at, end, out);
    uint64_t number;
    if (end - at > 8 || read_digits(at, end, 16, UINT32_MAX, &number) != end)
        return NULL;
    buffer_add(job, out, &number, end - at <= 2 ? 1 : 4);
    return end;
}

static inline const char *read_word(const HexReader *reader, const char *at, Buffer *out) {
    return reader->style == GFXMC_HEX_NUMBERS  ? read_byte(reader->job, at, reader->end, out)
           : reader->style == GFXMC_HEX_DIGITS ? read_pairs(reader->job, at, reader->end, out)
                                               : read_pasted(reader->job, at, reader->end, out);
}

static void refuse_word(HexReader *reader, const char *at, const char *end) {
    static const char *const expected[] = {[GFXMC_HEX_PASTED] =
                                               "expected a byte such as 81 or 0x81, or a word such as BF810000",
                                           [GFXMC_HEX_NUMBERS] = "expected a byte such as 0x81 or 129",
                                           [GFXMC_HEX_DIGITS] = "expected pairs of hexadecimal digits"};
    const char *strange = at;
    while (strange < end && (uint8_t)*strange < 0x80)
        strange++;
    report_text(reader, strange < end ? strange : at, GFXMC_ERROR,
                strange < end ? "this is not an ASCII character; is it a pasted no-break space?"
                              : expected[reader->style]);
}

/* Nearly all words are like 0x7f. This reads those, with the separators after them, while there is room to spare. */
static const char *read_usual_words(HexReader *reader, const char *at) {
    enum { WORD = sizeof "0x7f" - 1, MOST = 4096 };
    char *out = ARRAY_ROOM(reader->job, &reader->bytes, MOST / WORD);
    const char *limit = reader->end - at > MOST ? at + MOST : reader->end;
    for (const char *last = limit - at > WORD + 1 ? limit - WORD - 1 : at; at < last;) {
        unsigned high = class_of(at[2]), low = class_of(at[3]), after = class_of(at[WORD]);
        if (memcmp(at, "0x", 2) != 0 || (high | low) >= 16)
            break;
        *out = (char)(high << 4 | low);
        if (after != SEPARATOR) {
            out += after == BOUNDARY;
            at += after == BOUNDARY ? WORD : 0;
            break;
        }
        out++;
        at += WORD + 1;
        if (UNLIKELY(*at == ' '))
            at++;
    }
    reader->bytes.count = (size_t)(out - reader->bytes.items);
    return at;
}

bool read_hex_run(HexReader *reader) {
    const char *start = skip_separators(reader, reader->at);
    if (start == reader->end)
        return false;
    reader->bracketed = *start == '[';
    reader->bytes.count = reader->marked_bytes = 0;
    const char *at = reader->marked_word = skip_separators(reader, start + reader->bracketed);
    for (const char *end;; at = skip_separators(reader, end)) {
        at = skip_separators(reader, reader->style == GFXMC_HEX_DIGITS ? at : read_usual_words(reader, at));
        if (at == reader->end || class_of(*at) == BOUNDARY)
            break;
        if (!(end = read_word(reader, at, &reader->bytes)))
            refuse_word(reader, at, end = end_of_word(at, reader->end));
    }
    bool closed = at < reader->end && *at == ']';
    if (closed != reader->bracketed)
        report_text(reader, closed ? at : start, GFXMC_ERROR,
                    closed ? "this ']' closes nothing" : "this '[' is not closed");
    reader->at = at + closed;
    return true;
}

void report_hex_byte(HexReader *reader, size_t byte, gfxmc_severity severity, const char *message) {
    while (byte >= reader->marked_bytes) {
        reader->scratch.count = 0;
        read_word(reader, reader->reported_word = reader->marked_word, &reader->scratch);
        reader->marked_bytes += reader->scratch.count;
        reader->marked_word = skip_separators(reader, end_of_word(reader->marked_word, reader->end));
    }
    report_text(reader, reader->reported_word, severity, message);
}

typedef struct Request {
    const gfxmc_input *text;
    gfxmc_hex_style style;
    gfxmc_bytes *out;
} Request;

static void read_all(Job *job, void *argument) {
    const Request *request = argument;
    Buffer all = {0};
    for (HexReader reader = open_hex(job, request->text, request->style); read_hex_run(&reader);)
        buffer_add(job, &all, reader.bytes.items, reader.bytes.count);
    if (!job->errors)
        *request->out = job_hand_over(job, all.items, all.count);
}

gfxmc_status gfxmc_read_hex(const gfxmc_input *text, gfxmc_hex_style style, const gfxmc_reporter *reporter,
                            gfxmc_bytes *out) {
    *out = (gfxmc_bytes){0};
    return job_run(reporter, read_all, &(Request){text, style, out});
}
