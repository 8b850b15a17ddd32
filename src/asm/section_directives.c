/* The directives that choose a section. */
#include "asm/directives.h"
#include "asm/lex.h"

enum { SECTION_RETAIN = 0x200000, LAST_SUBSECTION = INT32_MAX };

/* What a section is unless the source says more. A name that ends in a dot stands for itself without the dot, and for
 * everything that begins with it. */
static const struct Usual {
    const char *name;
    uint32_t type;
    uint64_t flags;
} usual[] = {
    {".text.", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
    {".data.", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    {".bss.", SHT_NOBITS, SHF_ALLOC | SHF_WRITE},
    {".rodata.", SHT_PROGBITS, SHF_ALLOC},
    {".tdata.", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS},
    {".tbss.", SHT_NOBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS},
    {".init", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
    {".fini", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
    {".data1", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    {".rodata1", SHT_PROGBITS, SHF_ALLOC},
    {".init_array.", SHT_INIT_ARRAY, SHF_ALLOC | SHF_WRITE},
    {".fini_array.", SHT_FINI_ARRAY, SHF_ALLOC | SHF_WRITE},
    {".preinit_array.", SHT_PREINIT_ARRAY, SHF_ALLOC | SHF_WRITE},
};

static struct Usual usual_for(Span name) {
    for (const struct Usual *known = usual; known < usual + sizeof usual / sizeof *usual; known++) {
        size_t size = strlen(known->name), stem = size - (known->name[size - 1] == '.');
        if (name.size >= stem && memcmp(name.text, known->name, stem) == 0 &&
            (name.size == stem || (stem < size && name.text[stem] == '.')))
            return *known;
    }
    return (struct Usual){.type = name.size >= 5 && memcmp(name.text, ".note", 5) == 0 ? SHT_NOTE : SHT_PROGBITS};
}

/* Sections whose attributes the source cannot choose. */
static const struct Standard {
    Span name;
    uint32_t type, flags, entry_size;
} standard[] = {
    {SPAN_OF(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0},
    {SPAN_OF(".data"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 0},
    {SPAN_OF(".bss"), SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 0},
    {SPAN_OF(".rodata"), SHT_PROGBITS, SHF_ALLOC, 0},
    {SPAN_OF(".tdata"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS, 0},
    {SPAN_OF(".tbss"), SHT_NOBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS, 0},
    {SPAN_OF(".data.rel.ro"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 0},
    {SPAN_OF(".rodata.cst4"), SHT_PROGBITS, SHF_ALLOC | SHF_MERGE, 4},
    {SPAN_OF(".rodata.cst8"), SHT_PROGBITS, SHF_ALLOC | SHF_MERGE, 8},
    {SPAN_OF(".rodata.cst16"), SHT_PROGBITS, SHF_ALLOC | SHF_MERGE, 16},
    {SPAN_OF(".rodata.cst32"), SHT_PROGBITS, SHF_ALLOC | SHF_MERGE, 32},
    {SPAN_OF(".eh_frame"), SHT_PROGBITS, SHF_ALLOC, 0},
    {SPAN_OF(".gcc_except_table"), SHT_PROGBITS, SHF_ALLOC, 0},
    {SPAN_OF(".debug_str"), SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, 1},
    {SPAN_OF(".debug_line_str"), SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, 1},
    {SPAN_OF(".debug_abbrev"), SHT_PROGBITS, 0, 0},
    {SPAN_OF(".debug_info"), SHT_PROGBITS, 0, 0},
    {SPAN_OF(".debug_line"), SHT_PROGBITS, 0, 0},
    {SPAN_OF(".debug_frame"), SHT_PROGBITS, 0, 0},
    {SPAN_OF(".debug_aranges"), SHT_PROGBITS, 0, 0},
    {SPAN_OF(".debug_ranges"), SHT_PROGBITS, 0, 0},
    {SPAN_OF(".debug_rnglists"), SHT_PROGBITS, 0, 0},
    {SPAN_OF(".debug_loc"), SHT_PROGBITS, 0, 0},
    {SPAN_OF(".debug_loclists"), SHT_PROGBITS, 0, 0},
    {SPAN_OF(".debug_addr"), SHT_PROGBITS, 0, 0},
    {SPAN_OF(".debug_str_offsets"), SHT_PROGBITS, 0, 0},
};

/* Finds the section, or makes it with these attributes unless it is a standard one. */
static Section *request_section(Assembler *as, SectionKey key, uint32_t type, uint64_t flags, uint64_t entry_size) {
    bool plain = key.unique == NOT_UNIQUE && !key.group && !key.linked_to;
    if (plain && key.name.size > 11 && memcmp(key.name.text, ".debug_", 7) == 0 &&
        memcmp(key.name.text + key.name.size - 4, ".dwo", 4) == 0) {
        bool strings = span_is(key.name, ".debug_str.dwo");
        return find_section(as, key, SHT_PROGBITS, SHF_EXCLUDE | (strings ? SHF_MERGE | SHF_STRINGS : 0), strings);
    }
    if (plain)
        for (const struct Standard *known = standard; known < standard + sizeof standard / sizeof *standard; known++)
            if (same_span(known->name, key.name))
                return find_section(as, key, known->type, known->flags, known->entry_size);
    return find_section(as, key, type, flags, entry_size);
}

Section *standard_section(Assembler *as, const char *name) {
    return request_section(as, (SectionKey){.name = span_of(name), .unique = NOT_UNIQUE}, SHT_PROGBITS, 0, 0);
}

static uint32_t parse_subsection(Assembler *as) {
    const char *at = as->at;
    int64_t number = at_end(as) ? 0 : parse_absolute(as);
    if (number < 0 || number > LAST_SUBSECTION)
        fail_at(as, at, "a subsection's number must be from 0 to %d", LAST_SUBSECTION);
    return (uint32_t)number;
}

static void choose_standard(Assembler *as, int index) {
    switch_section(as, subsection_of(as, standard_section(as, standard[index].name.text), parse_subsection(as)));
}

static void choose_subsection(Assembler *as, int unused) {
    (void)unused;
    switch_section(as, subsection_of(as, as->section, parse_subsection(as)));
}

/* ---- .section ---- */

typedef struct Request {
    SectionKey key;
    uint32_t type, subsection;
    uint64_t flags, entry_size;
    bool has_type, has_flags, comdat, same_group;
} Request;

static Span parse_section_name(Assembler *as) {
    const char *start = as->at, *end = start;
    if (*start == '"')
        return parse_raw_string(as);
    while (!at_statement_end(end) && !char_is(*end, CHAR_BLANK) && *end != ',' && (uint8_t)*end < 0x80 &&
           !(end[0] == '/' && end[1] == '*')) {
        as->at = end;
        if (*end == '"')
            end += parse_raw_string(as).size + 2;
        else
            end = char_is(*end, CHAR_NAME) ? skip_name(end) : end + 1;
    }
    if (end == start)
        fail_at(as, start, "expected a section's name");
    move_to(as, end);
    return (Span){start, (size_t)(end - start)};
}

static bool is_number(Span text, uint64_t *out) {
    Number number = text.size && char_is(*text.text, CHAR_DIGIT) ? scan_number(text.text) : (Number){.end = NULL};
    *out = number.bits;
    return number.end == text.text + text.size && number.kind == NUMBER_INTEGER;
}

static void parse_flags(Assembler *as, Request *request) {
    static const char letters[] = "awxeoMSTGR";
    static const uint32_t meanings[] = {SHF_ALLOC, SHF_WRITE,   SHF_EXECINSTR, SHF_EXCLUDE, SHF_LINK_ORDER,
                                        SHF_MERGE, SHF_STRINGS, SHF_TLS,       SHF_GROUP,   SECTION_RETAIN};
    uint64_t flags = 0;
    if (*as->at == '#') {
        while (accept_char(as, '#')) {
            uint64_t flag = accept_word(as, "alloc")       ? SHF_ALLOC
                            : accept_word(as, "execinstr") ? SHF_EXECINSTR
                            : accept_word(as, "write")     ? SHF_WRITE
                            : accept_word(as, "tls")       ? SHF_TLS
                                                           : 0;
            if (!flag)
                fail_at(as, as->at, "expected alloc, execinstr, write or tls");
            flags |= flag;
            accept_char(as, ',');
        }
    } else {
        if (*as->at != '"')
            fail_at(as, as->at, "expected the section's flags in double quotes, such as \"ax\"");
        Span text = parse_raw_string(as);
        if (!is_number(text, &flags)) {
            flags = 0;
            for (const char *c = text.text; c < text.text + text.size; c++) {
                const char *letter = strchr(letters, *c);
                if (!letter && *c != '?')
                    fail_at(as, c, "unknown section flag; the flags are %s and ?", letters);
                flags |= letter ? meanings[letter - letters] : 0;
                request->same_group |= !letter;
            }
        }
    }
    request->has_flags = flags != 0;
    request->flags |= (uint32_t)flags;
}

/* A name, or the digits of a number. */
static Span parse_word(Assembler *as, const char *what) {
    if (!char_is(*as->at, CHAR_DIGIT))
        return parse_name(as, what);
    Span digits = {as->at, (size_t)(skip_name(as->at) - as->at)};
    move_to(as, digits.text + digits.size);
    return digits;
}

static uint32_t parse_type(Assembler *as) {
    static const struct {
        const char *name;
        uint32_t type;
    } types[] = {{"progbits", SHT_PROGBITS},
                 {"nobits", SHT_NOBITS},
                 {"note", SHT_NOTE},
                 {"init_array", SHT_INIT_ARRAY},
                 {"fini_array", SHT_FINI_ARRAY},
                 {"preinit_array", SHT_PREINIT_ARRAY},
                 {"unwind", 0x70000001},
                 {"llvm_odrtab", 0x6fff4c00},
                 {"llvm_linker_options", 0x6fff4c01},
                 {"llvm_dependent_libraries", 0x6fff4c04},
                 {"llvm_sympart", 0x6fff4c05},
                 {"llvm_call_graph_profile", SECTION_CALL_GRAPH},
                 {"llvm_bb_addr_map", 0x6fff4c0a},
                 {"llvm_offloading", 0x6fff4c0b},
                 {"llvm_lto", 0x6fff4c0c},
                 {"llvm_jt_sizes", 0x6fff4c0d},
                 {"llvm_cfi_jump_table", 0x6fff4c0e},
                 {"llvm_call_graph", 0x6fff4c0f}};
    const char *at = as->at;
    if (!accept_char(as, '@') && !accept_char(as, '%') && *as->at != '"')
        fail_at(as, at, "expected a section type such as @progbits");
    Span name = parse_word(as, "a section type");
    uint64_t number;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (span_is(name, types[i].name))
            return types[i].type;
    if (!is_number(name, &number) || number > UINT32_MAX)
        fail_at(as, at, "unknown section type '%.*s'", QUOTED(name));
    return (uint32_t)number;
}

static void expect_operand(Assembler *as, const char *what) {
    if (!accept_char(as, ','))
        fail_at(as, as->at, "the section's flags call for %s here", what);
}

static Symbol *parse_linked_symbol(Assembler *as) {
    expect_operand(as, "the symbol that it is linked to");
    const char *at = as->at;
    if (accept_word(as, "0"))
        return NULL;
    Symbol *symbol = find_symbol(as, parse_name(as, "a symbol"));
    Address address;
    if (symbol && evaluate(as, symbol_value(as, symbol, 0), &address) && address.plus && !address.minus &&
        address.plus->kind == SYMBOL_LABEL)
        return address.plus;
    fail_at(as, at, "a section can be linked only to a label that is defined already");
}

static bool accept_option(Assembler *as, const char *word) {
    const char *comma = as->at;
    if (accept_char(as, ',') && accept_word(as, word))
        return true;
    as->at = comma;
    return false;
}

static void parse_attributes(Assembler *as, Request *request) {
    parse_flags(as, request);
    if (request->flags & SHF_GROUP && request->same_group)
        fail_at(as, as->at, "the flags G and ? exclude each other");
    if ((request->has_type = accept_char(as, ',')))
        request->type = parse_type(as);
    else if (request->flags & (SHF_MERGE | SHF_GROUP))
        fail_at(as, as->at, "a section with the flag M or G needs a type, such as @progbits");
    if (request->flags & SHF_MERGE) {
        expect_operand(as, "the size of an entry");
        const char *at = as->at;
        if ((int64_t)(request->entry_size = (uint64_t)parse_absolute(as)) <= 0)
            fail_at(as, at, "the size of an entry must be positive");
    }
    if (request->flags & SHF_LINK_ORDER)
        request->key.linked_to = parse_linked_symbol(as);
    if (request->flags & SHF_GROUP) {
        expect_operand(as, "the name of its group");
        Span group = parse_word(as, "the name of a group");
        request->key.group = group.size ? symbol_named(as, group) : NULL;
        request->comdat = accept_option(as, "comdat");
    }
    if (accept_option(as, "unique")) {
        expect_char(as, ',');
        const char *at = as->at;
        if ((request->key.unique = parse_absolute(as)) < 0 || request->key.unique >= UINT32_MAX)
            fail_at(as, at, "a section's unique number must be from 0 to %u", UINT32_MAX - 1);
    }
}

static void check_attributes(Assembler *as, const Section *section, const Request *request) {
    if (!request->has_flags && !request->has_type)
        return;
    const char *what = section->type != request->type && request->has_type ? "type"
                       : section->flags != request->flags                  ? "flags"
                       : section->entry_size != request->entry_size        ? "entry size"
                                                                           : NULL;
    if (what)
        fail_at(as, as->statement,
                "section '%.*s' cannot change its %s: it has type %u, flags 0x%llx and entry size %llu",
                QUOTED(name_span(section->name)), what, section->type, (unsigned long long)section->flags,
                (unsigned long long)section->entry_size);
}

static void choose_section(Assembler *as, int pushes) {
    Request request = {.key = {.name = parse_section_name(as), .unique = NOT_UNIQUE}};
    struct Usual defaults = usual_for(request.key.name);
    request.type = defaults.type;
    request.flags = defaults.flags;
    bool more = accept_char(as, ',');
    if (more && pushes && *as->at != '"') {
        request.subsection = parse_subsection(as);
        more = accept_char(as, ',');
    }
    if (more)
        parse_attributes(as, &request);
    expect_end(as);
    if (request.same_group && as->section->whole->group) {
        request.key.group = as->section->whole->group;
        request.comdat = as->section->whole->comdat;
        request.flags |= SHF_GROUP;
    }
    Section *section = request_section(as, request.key, request.type, request.flags, request.entry_size);
    if (!section->listed)
        section->comdat = request.comdat;
    as->uses_gnu_extension |= (section->flags & SECTION_RETAIN) != 0;
    if (pushes)
        push_section(as);
    switch_section(as, subsection_of(as, section, request.subsection));
    check_attributes(as, section, &request);
}

static void pop(Assembler *as, int unused) {
    (void)unused;
    pop_section(as);
}

static void choose_previous(Assembler *as, int unused) {
    (void)unused;
    if (!as->previous_section)
        fail_at(as, as->statement, "no other section has been chosen yet");
    switch_section(as, as->previous_section);
}

/* ---- Directives that fill a section of their own ---- */

static void identify(Assembler *as, int unused) {
    (void)unused;
    Span text = parse_raw_string(as);
    push_section(as);
    SectionKey key = {.name = SPAN(".comment"), .unique = NOT_UNIQUE};
    switch_section(as, find_section(as, key, SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, 1));
    emit_zeros(as, !as->has_comment);
    as->has_comment = true;
    emit_bytes(as, text.text, text.size);
    emit_zeros(as, 1);
    pop_section(as);
}

static void note_version(Assembler *as, int unused) {
    (void)unused;
    Span text = parse_raw_string(as);
    push_section(as);
    switch_section(as, plain_section(as, SPAN(".note"), SHT_NOTE, 0));
    emit_bytes(as, (uint32_t[]){(uint32_t)text.size + 1, 0, NT_VERSION}, 12);
    emit_bytes(as, text.text, text.size);
    emit_zeros(as, 1);
    emit_alignment(as, 4);
    pop_section(as);
}

const Directive section_directives[] = {
    {".text", choose_standard, 0},
    {".data", choose_standard, 1},
    {".bss", choose_standard, 2},
    {".rodata", choose_standard, 3},
    {".tdata", choose_standard, 4},
    {".tbss", choose_standard, 5},
    {".section", choose_section, false},
    {".pushsection", choose_section, true},
    {".popsection", pop, 0},
    {".previous", choose_previous, 0},
    {".subsection", choose_subsection, 0},
    {".ident", identify, 0},
    {".version", note_version, 0},
    {0},
};
