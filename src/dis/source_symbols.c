/* The symbols, how the source spells them, and the marks that place them. */

#include "core/emit.h"
#include "core/scan.h"
#include "dis/source.h"
#include "support/order.h"

/* ---- Spelling ---- */

static bool is_quotable(char c) {
    return (uint8_t)c >= ' ' && c != 127 && c != '"' && c != '\\' && c != '@';
}

void add_quotable(Job *job, Buffer *out, const char *name) {
    char *end = ARRAY_ROOM(job, out, 3 * strlen(name) + EMIT_SLACK);
    for (; *name; name++)
        if (is_quotable(*name))
            *end++ = *name;
        else
            end = emit_hex_digits(EMIT(end, "$"), (uint8_t)*name, 2, 'a');
    out->count = (size_t)(end - out->items);
}

/* Whether an operand of this name could be taken for a register, a modifier or a function. It errs towards yes. */
static bool looks_like_operand(const char *name) {
    static const char stems[][12] = {"vcc", "exec",    "src_", "flat_scr",   "xnack_mask", "tba",
                                     "tma", "shared_", "pops", "lds_direct", "private_"};
    static const char words[] = " s v a m acc ttmp scc null off pc lit abs neg sext ";
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        if (*name == *stems[i] && strncmp(name, stems[i], strlen(stems[i])) == 0)
            return true;
    char word[8] = " ";
    size_t letters = strspn(name, "abcdefghijklmnopqrstuvwxyz");
    const char *rest = name + letters + strspn(name + letters, "0123456789");
    if (letters > 4 || (*rest && strcmp(rest, ".l") != 0 && strcmp(rest, ".h") != 0))
        return false;
    *((char *)memcpy(word + 1, name, letters) + letters) = ' ';
    return strstr(words, word);
}

static bool needs_quotes(const char *name) {
    const char *end = name; /* not skip_name: a string table has no padding */
    while (char_is(*end, CHAR_NAME))
        end++;
    return !char_is(*name, CHAR_NAME_START) || (*name == '.' && name[1] != 'L') || *end || looks_like_operand(name);
}

/* The assembler gives these a meaning of its own. */
static bool is_reserved(const SourceSymbol *symbol) {
    const char *name = symbol->elf.name;
    bool is_temporary = name[0] == '.' && name[1] == 'L';
    return (*name == '.' && !is_temporary) || (is_temporary && symbol->elf.binding != STB_LOCAL) ||
           strncmp(name, "UC_VERSION_", 11) == 0;
}

static void spell(Source *source, Table *taken, SourceSymbol *symbol) {
    Job *job = source->job;
    const char *name = symbol->elf.name, *odd = name;
    while (is_quotable(*odd))
        odd++;
    if (*odd || is_reserved(symbol)) {
        Buffer text = {0};
        buffer_add_text(job, &text, is_reserved(symbol) ? "_" : "");
        add_quotable(job, &text, name);
        name = job_string(job, text.items, text.count);
        job_free(job, text.items);
    }
    for (TableEntry *entry; (entry = table_enter(job, taken, name, strlen(name)))->number++;) {
        Buffer text = {0};
        buffer_format(job, &text, "%s.%zu", name, (size_t)entry->number);
        name = text.items;
    }
    symbol->is_renamed = name != symbol->elf.name;
    symbol->spelling = name;
    if (needs_quotes(name)) {
        Buffer text = {0};
        buffer_format(job, &text, "\"%s\"", name);
        symbol->spelling = text.items;
    }
}

/* Our labels are .L and a number, with as many underscores between as keep them apart from the file's own. */
static void choose_label_prefix(Source *source) {
    size_t underscores = 0;
    EACH (symbol, source->symbols) {
        const char *name = symbol->elf.name;
        size_t count = name[0] == '.' && name[1] == 'L' ? strspn(name + 2, "_") + 1 : 0;
        if (count > underscores && strchr("0123456789abcdefp", name[count + 1]) &&
            !name[count + 1 + strspn(name + count + 1, "0123456789abcdefp_")])
            underscores = count;
    }
    char *prefix = NEW(source->job, char, underscores + 3);
    memset(prefix + 2, '_', underscores);
    prefix[0] = '.';
    prefix[1] = 'L';
    source->label_prefix = prefix;
}

/* ---- Reading ---- */

unsigned source_binding(const Source *source, const SourceSymbol *symbol) {
    unsigned visibility = ELF64_ST_VISIBILITY(symbol->elf.other);
    bool was_hidden = source->is_linked && (visibility == STV_HIDDEN || visibility == STV_INTERNAL);
    return symbol->elf.binding == STB_LOCAL && was_hidden ? STB_GLOBAL : symbol->elf.binding;
}

SourceSymbol *global_named(const Source *source, const char *name) {
    const TableEntry *entry = table_find(&source->globals, name, strlen(name));
    return entry ? &source->symbols.items[entry->number] : NULL;
}

static void add_symbol(Source *source, const ElfSymbol *elf) {
    SourceSymbol symbol = {.elf = *elf};
    if (section_of_symbol(&source->object.elf, elf) && source->sections[elf->section].is_kept) {
        SourceSection *section = &source->sections[elf->section];
        symbol.point = (Point){section, elf->value - section->elf->address};
    }
    if (elf->binding != STB_LOCAL && !global_named(source, elf->name))
        table_enter(source->job, &source->globals, elf->name, strlen(elf->name))->number = source->symbols.count;
    *ARRAY_ADD(source->job, &source->symbols) = symbol;
}

/* Local constants, which compilers leave by the dozen for each function, say nothing about the code. */
static bool belongs_in_source(const Source *source, const SourceSymbol *symbol) {
    const ElfSymbol *elf = &symbol->elf;
    if (!*elf->name || elf->type == STT_SECTION || elf->type == STT_FILE)
        return false;
    if (symbol->point.section || elf->section == RESERVED_SECTION(SECTION_INDEX_LDS) ||
        elf->section == RESERVED_SECTION(SHN_COMMON))
        return true;
    return elf->binding != STB_LOCAL && !section_of_symbol(&source->object.elf, elf);
}

static void mark_symbol(Source *source, const SourceSymbol *symbol) {
    Point point = symbol->point;
    uint64_t limit = point.section->elf->size, size = symbol->elf.size;
    add_mark(source, (Point){point.section, point.offset < limit ? point.offset : limit}, MARK_SYMBOL, symbol);
    if (has_end_mark(symbol))
        add_mark(source, (Point){point.section, point.offset + size}, MARK_END, symbol);
}

void read_source_symbols(Source *source) {
    const ElfFile *file = &source->object.elf;
    source->exported = read_symbols(source->job, file, section_of_type(file, SHT_DYNSYM));
    (void)ARRAY_ROOM(source->job, &source->symbols, source->object.symbols.count + source->exported.count);
    EACH (elf, source->object.symbols)
        add_symbol(source, elf);
    EACH (elf, source->exported)
        if (elf->binding != STB_LOCAL && !global_named(source, elf->name))
            add_symbol(source, elf);

    Table taken = {0};
    for (size_t i = 0; i < file->section_count; i++)
        table_enter(source->job, &taken, file->sections[i].name, strlen(file->sections[i].name))->number = 1;
    for (int locals = 0; locals < 2; locals++)
        EACH (symbol, source->symbols)
            if ((symbol->elf.binding == STB_LOCAL) == locals && belongs_in_source(source, symbol))
                spell(source, &taken, symbol);
    choose_label_prefix(source);

    EACH (symbol, source->symbols)
        if (symbol->spelling && symbol->point.section)
            mark_symbol(source, symbol);
    for (size_t i = 0; i < file->section_count; i++)
        sort_marks(&source->sections[i]);
}

/* ---- Marks ---- */

void add_mark(Source *source, Point point, MarkKind kind, const SourceSymbol *symbol) {
    *ARRAY_ADD(source->job, &point.section->marks) = (Mark){point.offset, kind, symbol};
}

static int compare_marks(const void *left, const void *right) {
    const Mark *a = left, *b = right;
    return COMPARE(a->offset, b->offset) ?: COMPARE(a->kind, b->kind) ?: COMPARE(a->symbol, b->symbol);
}

void sort_marks(SourceSection *section) {
    if (section->sorted_marks < section->marks.count)
        SORT(section->marks, compare_marks);
    section->sorted_marks = section->marks.count;
}

size_t first_mark(const SourceSection *section, uint64_t offset) {
    size_t index;
    FIRST_WHERE(index, section->sorted_marks, section->marks.items[index].offset >= offset);
    return index;
}

/* Only the first few at an offset are looked at, so that a heap of aliases costs nothing. */
const SourceSymbol *local_symbol_at(const Source *source, Point point) {
    enum { PATIENCE = 8 };
    const Mark *marks = point.section->marks.items;
    size_t count = point.section->sorted_marks, first;
    FIRST_WHERE(first, count,
                marks[first].offset > point.offset ||
                    (marks[first].offset == point.offset && marks[first].kind != MARK_END));
    for (size_t i = first; i < count && i < first + PATIENCE && marks[i].offset == point.offset; i++)
        if (marks[i].kind == MARK_SYMBOL && marks[i].symbol->point.offset == point.offset &&
            source_binding(source, marks[i].symbol) == STB_LOCAL)
            return marks[i].symbol;
    return NULL;
}
