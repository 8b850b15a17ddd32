#include "asm/input.h"

#include "asm/directives.h"
#include "asm/lex.h"

enum { WORK_PER_FRAME = 32 };

/* ---- Frames ---- */

Frame *next_frame(Assembler *as, FrameKind kind) {
    Frame *parent = as->frame, *frame = parent ? parent->child : NULL;
    if (!frame) {
        if (parent && parent->depth == MAX_NESTING)
            give_up(as, "macros, repetitions and includes are nested more than %d deep", MAX_NESTING);
        frame = NEW(as->job, Frame, 1);
        frame->parent = parent;
        if (parent) {
            parent->child = frame;
            frame->depth = parent->depth + 1;
        }
    }
    frame->kind = kind;
    frame->call = as->statement;
    frame->origin = NULL;
    return frame;
}

void enter_frame(Assembler *as, Frame *frame) {
    spend_work(as, WORK_PER_FRAME + (size_t)(frame->end - frame->text));
    frame->resume = as->at;
    frame->conditionals = as->conditionals.count;
    as->frame = frame;
    as->at = as->statement = frame->text;
    frame->counted = NULL;
}

void rewind_frame(Assembler *as) {
    Frame *frame = as->frame;
    as->at = as->statement = frame->text;
    frame->counted = NULL;
    spend_work(as, WORK_PER_FRAME + (size_t)(frame->end - frame->text));
}

void leave_frame(Assembler *as) {
    as->at = as->frame->resume;
    as->statement = as->frame->call;
    as->frame = as->frame->parent;
}

bool next_text(Assembler *as) {
    if (as->frame->kind == FRAME_REPETITION && repeat_again(as))
        return true;
    if (!as->frame->parent)
        return false;
    leave_frame(as);
    return true;
}

/* ---- Files ---- */

static bool looks_like_utf16(const uint8_t *data, size_t size) {
    return size >= 2 && ((data[0] == 0xff && data[1] == 0xfe) || (data[0] == 0xfe && data[1] == 0xff) ||
                         (size >= 4 && !data[0] != !data[1] && !data[0] == !data[2] && !data[1] == !data[3]));
}

/* A NUL ends the text for every reader, so one inside it becomes a blank, or an escape if it is in a string. */
static Span without_nuls(Assembler *as, Span source) {
    enum { CODE, STRING, LINE_COMMENT, BLOCK_COMMENT } state = CODE;
    Buffer copy = {0};
    char before = '\n';
    for (const char *at = source.text; at < source.text + source.size; at++) {
        char c = *at;
        bool changes = true;
        if (state == CODE && c == '"' && before != '\'')
            state = STRING;
        else if (state == CODE && (c == ';' || (c == '/' && before == '/') || (c == '#' && before == '\n')))
            state = LINE_COMMENT;
        else if (state == CODE && c == '*' && before == '/')
            state = BLOCK_COMMENT;
        else if (state == STRING         ? c == '"' && before != '\\'
                 : state == LINE_COMMENT ? c == '\n'
                                         : state == BLOCK_COMMENT && c == '/' && before == '*')
            state = CODE;
        else
            changes = false;
        if (c)
            buffer_add(as->job, &copy, &c, 1);
        else
            buffer_add_text(as->job, &copy, state == STRING ? "\\000" : " ");
        before = (char)((changes && c != '\n') || (c == '\\' && before == '\\') ? ' ' : c);
    }
    buffer_fill(as->job, &copy, 0, GFXMC_PADDING);
    return (Span){copy.items, copy.count - GFXMC_PADDING};
}

static void prepare_text(Assembler *as, File *file) {
    Span text = {file->input.size ? file->input.data : "", file->input.size};
    if (looks_like_utf16((const uint8_t *)text.text, text.size))
        job_fail(as->job, file->input.name, "the file is in UTF-16; save it as UTF-8 or ASCII");
    if (text.size >= SELFMAG && memcmp(text.text, ELFMAG, SELFMAG) == 0)
        job_fail(as->job, file->input.name, "this is an ELF file, not assembly source");
    if (text.size >= 3 && memcmp(text.text, "\xef\xbb\xbf", 3) == 0)
        text = (Span){text.text + 3, text.size - 3};
    if (memchr(text.text, 0, text.size)) {
        text = without_nuls(as, text);
    } else if (!as->options->padded || !file->input.size) {
        char *copy = memcpy(job_resize(as->job, NULL, text.size + GFXMC_PADDING), text.text, text.size);
        memset(copy + text.size, 0, GFXMC_PADDING);
        text.text = copy;
    }
    file->text = text.text;
    file->size = text.size;
    allow_for_file(as, &file->size);
}

void enter_file(Assembler *as, File *file) {
    if (!file->text)
        prepare_text(as, file);
    Frame *frame = next_frame(as, FRAME_FILE);
    frame->file = file;
    frame->text = file->text;
    frame->end = file->text + file->size;
    enter_frame(as, frame);
}

void tell_progress(const Assembler *as) {
    const Frame *frame = as->frame;
    size_t total = frame->parent ? 0 : frame->file->input.size, done = (size_t)(as->at - frame->text);
    if (total && as->options->progress)
        as->options->progress(as->options->context, done < total ? done : total, total);
}

File *parse_file_name(Assembler *as) {
    const char *at = as->at;
    const Name *name = intern_name(as, parse_string(as));
    const Frame *asking = as->frame;
    while (asking->kind != FRAME_FILE)
        asking = asking->parent;
    const char *from = asking->file->input.name ? asking->file->input.name : "";
    const Name *request[] = {name, intern_name(as, span_of(from))};
    const TableEntry *known = table_find(&as->files, (const char *)request, sizeof request);
    if (known)
        return known->value;
    if (as->files.entries.count == MAX_FILES)
        give_up(as, "the source names too many files: the limit is %d", MAX_FILES);
    const gfxmc_includer *includer = &as->options->includer;
    gfxmc_input input = {.name = name->text};
    if (!includer->open || !includer->open(includer->context, name->text, from, &input))
        fail_at(as, at, "cannot find the file '%s'", name->text);
    File *file = keep(as, sizeof(File));
    file->input = input;
    table_enter(as->job, &as->files, memcpy(keep(as, sizeof request), request, sizeof request), sizeof request)->value =
        file;
    return file;
}

static void note_marker(Assembler *as, File *file, const char *hash) {
    const char *digits = skip_indent(hash + 1), *quote = skip_indent(digits + strspn(digits, "0123456789"));
    if (quote == digits || *quote != '"' || quote[1 + strcspn(quote + 1, "\"\n")] != '"')
        return;
    const char *name = job_string(as->job, quote + 1, strcspn(quote + 1, "\""));
    *ARRAY_ADD(as->job, &file->markers) = (LineMarker){file->line_starts.count, (size_t)scan_number(digits).bits, name};
}

size_t line_number(Assembler *as, File *file, size_t offset) {
    if (!file->line_starts.count)
        for (const char *at = file->text;; at += at[0] == '\r' && at[1] == '\n' ? 2 : 1) {
            *ARRAY_ADD(as->job, &file->line_starts) = (size_t)(at - file->text);
            if (*at == '#')
                note_marker(as, file, at);
            if (!*(at = end_of_line(at)))
                break;
        }
    size_t line;
    FIRST_WHERE(line, file->line_starts.count, file->line_starts.items[line] > offset);
    return line;
}

/* ---- Directives ---- */

static void include(Assembler *as, int unused) {
    (void)unused;
    File *file = parse_file_name(as);
    expect_end(as);
    enter_file(as, file);
}

static void end_source(Assembler *as, int unused) {
    (void)unused;
    expect_end(as);
    while (as->frame->parent)
        leave_frame(as);
    as->at = as->frame->end;
}

static void complain(Assembler *as, int severity) {
    Span message = at_end(as) ? SPAN("") : parse_string(as);
    expect_end(as);
    if (!message.size)
        message = severity == GFXMC_ERROR ? SPAN("the source reports an error") : SPAN("the source gives a warning");
    report_at(as, (gfxmc_severity)severity, as->statement, "%s", message.text);
}

static void abort_source(Assembler *as, int unused) {
    (void)unused;
    Span reason = parse_rest(as);
    give_up(as, "the source stops the assembly%s%.*s", reason.size ? ": " : "", QUOTED(reason));
}

static void print(Assembler *as, int unused) {
    (void)unused;
    Span message = parse_raw_string(as);
    expect_end(as);
    if (!as->options->messages.write)
        return;
    spend_work(as, WORK_PER_MESSAGE);
    as->scratch.count = 0;
    buffer_add(as->job, &as->scratch, message.text, message.size);
    buffer_add_text(as->job, &as->scratch, "\n");
    buffer_flush(as->job, &as->scratch, &as->options->messages);
}

const Directive input_directives[] = {
    {".include", include, 0},
    {".end", end_source, 0},
    {".err", complain, GFXMC_ERROR},
    {".error", complain, GFXMC_ERROR},
    {".warning", complain, GFXMC_WARNING},
    {".abort", abort_source, 0},
    {".print", print, 0},
    {0},
};
