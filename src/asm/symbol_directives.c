/* The directives that define symbols and give them attributes. */
#include "asm/directives.h"
#include "asm/finish.h"
#include "asm/names.h"
#include "container/amdgpu_elf.h"

Symbol *parse_symbol(Assembler *as) {
    return symbol_of(as, intern_word(as, parse_name(as, "a symbol's name")));
}

static void assign(Assembler *as, int redefinable) {
    const char *at = as->at;
    Span name = parse_name(as, "a symbol's name");
    expect_char(as, ',');
    parse_assignment(as, name, at, redefinable);
}

static void bind(Assembler *as, int binding) {
    static const char *const words[] = {
        [STB_LOCAL] = "local", [STB_GLOBAL] = "global", [STB_WEAK] = "weak", [STB_GNU_UNIQUE] = "unique"};
    if (at_end(as))
        return;
    do {
        const char *at = as->at;
        Symbol *symbol = parse_symbol(as);
        if (symbol->temporary && binding == STB_GLOBAL)
            fail_at(as, at, "a name that begins with .L stays inside its file, and cannot be global");
        if (symbol->has_binding && symbol->binding != binding)
            report_at(as, binding == STB_WEAK ? GFXMC_WARNING : GFXMC_ERROR, at, "'%.*s' was %s, and now is %s",
                      QUOTED(name_span(symbol->name)), words[symbol->binding], words[binding]);
        set_binding(symbol, (unsigned)binding);
        list_symbol(as, symbol);
    } while (accept_char(as, ','));
}

static void set_visibility(Assembler *as, int visibility) {
    if (at_end(as))
        return;
    do {
        Symbol *symbol = parse_symbol(as);
        symbol->visibility = (uint8_t)visibility;
        list_symbol(as, symbol);
    } while (accept_char(as, ','));
}

/* Of two types, the one that says more stands. */
static unsigned type_rank(unsigned type) {
    return type == STT_NOTYPE      ? 0
           : type == STT_OBJECT    ? 1
           : type == STT_FUNC      ? 2
           : type == STT_GNU_IFUNC ? 3
           : type == STT_TLS       ? 4
                                   : 5;
}

static void set_type(Assembler *as, int unused) {
    static const struct {
        const char *word, *constant;
        uint8_t type;
    } types[] = {{"function", "STT_FUNC", STT_FUNC},
                 {"object", "STT_OBJECT", STT_OBJECT},
                 {"notype", "STT_NOTYPE", STT_NOTYPE},
                 {"tls_object", "STT_TLS", STT_TLS},
                 {"common", "STT_COMMON", STT_OBJECT},
                 {"gnu_indirect_function", "STT_GNU_IFUNC", STT_GNU_IFUNC},
                 {"gnu_unique_object", "gnu_unique_object", STT_OBJECT}};
    (void)unused;
    Symbol *symbol = parse_symbol(as);
    accept_char(as, ',');
    const char *at = as->at;
    (void)(accept_char(as, '@') || accept_char(as, '%') || accept_char(as, '#'));
    Span word = parse_name(as, "a type such as @function or @object");
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (span_is(word, types[i].word) || span_is(word, types[i].constant)) {
            if (type_rank(types[i].type) >= type_rank(symbol->type))
                symbol->type = types[i].type;
            if (span_is(word, "gnu_unique_object"))
                set_binding(symbol, STB_GNU_UNIQUE);
            as->uses_gnu_extension |= types[i].type == STT_GNU_IFUNC || symbol->binding == STB_GNU_UNIQUE;
            list_symbol(as, symbol);
            return;
        }
    fail_at(as, at, "unknown symbol type '%.*s'; expected one such as @function or @object", QUOTED(word));
}

static void set_size(Assembler *as, int unused) {
    (void)unused;
    Symbol *symbol = parse_symbol(as);
    expect_char(as, ',');
    set_symbol_size(as, symbol, parse_expression(as));
    /* What follows may have only temporary labels, and still be no part of this symbol. */
    if (as->region.label)
        begin_region(as, label_here(as));
}

static void common(Assembler *as, int is_local) {
    const char *at = as->at;
    Symbol *symbol = parse_symbol(as);
    expect_char(as, ',');
    const char *size_at = as->at;
    int64_t size = parse_absolute(as);
    uint32_t alignment = 1;
    if (size < 0)
        fail_at(as, size_at, "a size cannot be negative");
    if ((uint64_t)size > MAX_SECTION_SIZE)
        fail_at(as, size_at, BEYOND_SECTION_SIZE);
    if (accept_char(as, ',')) {
        const char *alignment_at = as->at;
        if (is_local)
            fail_at(as, alignment_at, ".lcomm takes no alignment; use .local and .comm");
        alignment = parse_power_of_two(as);
    }
    list_symbol(as, symbol);
    if (is_local || !symbol->has_binding)
        set_binding(symbol, is_local ? STB_LOCAL : STB_GLOBAL);
    symbol->type = STT_OBJECT;
    if (symbol->binding != STB_LOCAL) {
        declare_common(as, symbol, (uint64_t)size, alignment, SHN_COMMON, at);
        return;
    }
    set_symbol_size(as, symbol, constant(size));
    Section *before = as->section;
    switch_section(as, standard_section(as, ".bss"));
    emit_alignment(as, alignment);
    define_label(as, symbol, at);
    emit_zeros(as, (uint64_t)size);
    switch_section(as, before);
}

static void weak_reference(Assembler *as, int unused) {
    (void)unused;
    const char *at = as->at;
    Symbol *alias = parse_symbol(as);
    expect_char(as, ',');
    Value target = symbol_value(as, parse_symbol(as), 0);
    if (alias->kind != SYMBOL_UNDEFINED)
        fail_at(as, at, "'%.*s' is already defined", QUOTED(name_span(alias->name)));
    as->epoch++;
    alias->kind = SYMBOL_VARIABLE;
    alias->value = target;
    alias->weak_alias = true;
    *ARRAY_ADD(as->job, &as->weak_aliases) = alias;
}

static void add_version(Assembler *as, int unused) {
    (void)unused;
    SymbolVersion version = {.symbol = parse_symbol(as)};
    version.symbol->referenced = true;
    expect_char(as, ',');
    const char *at = as->at;
    version.name = keep_span(as, parse_name(as, "a name with a version"));
    version.place = place_of(as, at);
    if (!strchr(version.name.text, '@'))
        fail_at(as, at, "expected a name with a version, such as name@version");
    version.keep_original = !strstr(version.name.text, "@@@");
    if (accept_char(as, ',')) {
        if (!accept_word(as, "remove"))
            fail_at(as, as->at, "expected 'remove'");
        version.keep_original = false;
    }
    spend_memory(as, 2 * sizeof version);
    *ARRAY_ADD(as->job, &as->versions) = version;
}

static void list_addresses(Assembler *as, int unused) {
    (void)unused;
    as->lists_addresses = true;
}

static void mark_address(Assembler *as, int unused) {
    (void)unused;
    Symbol *symbol = parse_symbol(as);
    spend_memory(as, 2 * sizeof(Symbol *));
    *ARRAY_ADD(as->job, &as->significant_addresses) = symbol;
}

static unsigned parse_relocation_type(Assembler *as) {
    Span name = parse_name(as, "a relocation type");
    for (unsigned type = 0; type < RELOCATION_TYPE_COUNT; type++)
        if (relocation_kind(type) && span_is(name, relocation_kind(type)->name))
            return type;
    if (span_is(name, "BFD_RELOC_NONE"))
        return RELOCATION_NONE;
    if (span_is(name, "BFD_RELOC_32"))
        return RELOCATION_ABS32;
    if (span_is(name, "BFD_RELOC_64"))
        return RELOCATION_ABS64;
    fail_at(as, name.text, "unknown relocation type '%.*s'", QUOTED(name));
}

static void request_relocation(Assembler *as, int unused) {
    (void)unused;
    RelocationRequest request = {.place = place_of(as, as->at)};
    request.offset = parse_expression(as);
    if (!request.offset.expr)
        request.offset = binary_value(as, OP_ADD, symbol_value(as, as->section->whole->symbol, 0), request.offset);
    expect_char(as, ',');
    request.type = parse_relocation_type(as);
    if (accept_char(as, ','))
        request.value = parse_expression(as);
    list_symbols_in(as, request.value);
    spend_memory(as, 2 * (sizeof request + sizeof(Relocation)));
    *ARRAY_ADD(as->job, &as->relocation_requests) = request;
}

static void count_calls(Assembler *as, int unused) {
    (void)unused;
    CallCount calls = {.place = place_of(as, as->at)};
    for (unsigned i = 0; i < 2; i++) {
        calls.ends[i] = parse_symbol(as);
        calls.ends[i]->referenced = true;
        expect_char(as, ',');
    }
    calls.count = parse_absolute(as);
    spend_memory(as, 2 * sizeof calls);
    *ARRAY_ADD(as->job, &as->call_counts) = calls;
}

void emit_call_counts(Assembler *as) {
    if (as->call_counts.count) {
        SectionKey key = {.name = SPAN(".llvm.call-graph-profile"), .unique = NOT_UNIQUE};
        switch_section(as, find_section(as, key, SECTION_CALL_GRAPH, SHF_EXCLUDE, 8));
    }
    for (size_t i = 0; i < as->call_counts.count; i++) {
        const CallCount *calls = &as->call_counts.items[i];
        for (unsigned end = 0; end < 2; end++) {
            Symbol *symbol = calls->ends[end];
            if (symbol->temporary && symbol->kind == SYMBOL_LABEL)
                symbol = symbol->section->whole->symbol;
            list_symbol(as, symbol);
            RelocationRequest request = {symbol_value(as, label_here(as), 0), symbol_value(as, symbol, 0),
                                         RELOCATION_NONE, calls->place};
            *ARRAY_ADD(as->job, &as->relocation_requests) = request;
        }
        emit_number(as, (uint64_t)calls->count, 8);
    }
}

static void ignore(Assembler *as, int unused) {
    (void)unused;
    parse_rest(as);
}

const Directive symbol_directives[] = {
    {".set", assign, true},
    {".equ", assign, true},
    {".equiv", assign, false},
    {".globl", bind, STB_GLOBAL},
    {".global", bind, STB_GLOBAL},
    {".local", bind, STB_LOCAL},
    {".weak", bind, STB_WEAK},
    {".weak_reference", bind, STB_WEAK},
    {".hidden", set_visibility, STV_HIDDEN},
    {".internal", set_visibility, STV_INTERNAL},
    {".protected", set_visibility, STV_PROTECTED},
    {".type", set_type, 0},
    {".size", set_size, 0},
    {".comm", common, false},
    {".common", common, false},
    {".lcomm", common, true},
    {".weakref", weak_reference, 0},
    {".symver", add_version, 0},
    {".addrsig", list_addresses, 0},
    {".addrsig_sym", mark_address, 0},
    {".reloc", request_relocation, 0},
    {".cg_profile", count_calls, 0},
    {".cv_file", ignore, 0},
    {".extern", ignore, 0},
    {".line", ignore, 0},
    {0},
};
