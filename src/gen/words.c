#include "gen/words.h"

#include <ctype.h>
#include <string.h>

#include "core/bits.h"
#include "gen/output.h"
#include "gen/perfect_hash.h"
#include "gen/pool.h"
#include "gen/processors.h"

enum { MAX_CODES = 768 };

/* `name`, or `stemFIRST..LAST`. */
typedef struct Range {
    const char *stem;
    int first, count; /* count is 0 without a range */
} Range;

typedef struct Where {
    GenerationSet generations;
    unsigned condition;
} Where;

typedef struct Word {
    const char *name, *keyword;
    int first_register;
} Word;

static LIST(Word) words;

static Range read_range(const Line *line, const char *text) {
    const char *dots = strstr(text, ".."), *digits = dots;
    if (!dots)
        return (Range){text, 0, 0};
    while (digits > text && isdigit((unsigned char)digits[-1]))
        digits--;
    int first = (int)to_number(line, format("%.*s", (int)(dots - digits), digits));
    return (Range){format("%.*s", (int)(digits - text), text), first, (int)to_number(line, dots + 2) - first + 1};
}

static Where read_where(const Line *line, int first) {
    Where where = {UINT16_MAX, 0};
    Condition condition = {0};
    for (int i = first; i < line->count; i++)
        if (!after(line->words[i], "alias=") && !add_to_condition(&condition, line->words[i]))
            where.generations = to_generations(line, line->words[i]);
    where.condition = intern_condition(&condition);
    return where;
}

static Word *word_named(const char *name) {
    EACH_ITEM (Word, word, words)
        if (same(word->name, name))
            return word;
    Word *word = LIST_ADD(words);
    *word = (Word){.name = name, .keyword = "NONE"};
    return word;
}

static bool is_numbered_file(const char *class) {
    return lists("sgpr,vgpr,agpr", class);
}

static const char *code_text(const Line *line, Range range, int index, int width) {
    int number = range.first + index;
    if (!range.count)
        return range.stem;
    if (width == 1 || !is_numbered_file(line->words[3]))
        return format("%s%d", range.stem, number);
    if (same(line->words[3], "sgpr"))
        number &= ~1; /* the hardware ignores the lowest bit */
    return format("%s[%d:%d]", range.stem, number, number + 1);
}

static bool aligns_tuples(int generation) {
    Condition aligned = {0};
    add_to_condition(&aligned, "vgpr-align2");
    return processors_meeting(&aligned) & processors_of(generation);
}

/* Fills `meanings`, and returns the number of codes. A pair that is misaligned or runs past its file has no class, so
 * the decoder looks closer. */
static int describe_codes(const Line *registers, int generation, int width, const char **meanings) {
    int end = 0;
    EACH_INDENTED (line, registers) {
        if (!lists(word_at(line, 2), format("%d", width)) || !(read_where(line, 4).generations >> generation & 1))
            continue;
        Range range = read_range(line, line->words[0]);
        for (int i = 0; i < (range.count ? range.count : 1); i++) {
            const char *text = code_text(line, range, i, width);
            int code = (int)to_number(line, line->words[1]) + i;
            if (code < 0 || code >= MAX_CODES)
                fail(line, "a code is from 0 to %d", MAX_CODES - 1);
            bool is_odd_pair = width == 2 && code % 2 && lists("vgpr,agpr", word_at(line, 3));
            bool is_doubtful = is_odd_pair && (i + 1 == range.count || aligns_tuples(generation));
            meanings[code] = format("%u,%d*CLASS_%s", intern_text(text), !is_doubtful, constant_name(word_at(line, 3)));
            end = code < end ? end : code + 1;
        }
    }
    return end;
}

static void emit_codes(const Line *registers) {
    Pool pool = {.declaration = "Code isa_codes[][2]"};
    emit("const CodeRange isa_code_ranges[] = {");
    for (int generation = 0; generation < generation_count(); generation++) {
        const char *singles[MAX_CODES] = {0}, *pairs[MAX_CODES] = {0}, *text = "";
        int count = describe_codes(registers, generation, 1, singles);
        describe_codes(registers, generation, 2, pairs);
        for (int code = 0; code < count; code++)
            text = joined(text, code ? ",\n" : "",
                          format("{{%s},{%s}}", singles[code] ? singles[code] : "0", pairs[code] ? pairs[code] : "0"));
        emit("{%u,%d},", pool_add(&pool, text, (unsigned)count), count);
    }
    emit("};\n");
    emit_pool(&pool);
}

typedef struct Spelling {
    const char *text, *class;
    int code, count;
    const char *marks;
} Spelling;

static void add_register_spelling(HashEntries *entries, Spelling it) {
    const char *class = format("CLASS_%s", constant_name(it.class));
    const char *file = is_numbered_file(it.class) ? format("%d", it.code / 256) : "NO_FILE";
    const char *ticks = format("REGISTER_TICKS(%s,%d,%d,%s)", class, it.code, it.count, it.marks);
    *LIST_ADD(*entries) = (HashEntry){it.text, format("%d,%s,%d,%s,%d,%s,TOKEN_REGISTER,%s", it.code % 256 + it.count,
                                                      ticks, it.code, class, it.count, it.marks, file)};
}

static void add_numbered_spellings(HashEntries *entries, const char *class, Range range, int first_code) {
    bool is_vgpr = same(class, "vgpr");
    for (int first = 0; first < range.count; first++) {
        for (int count = 1; count <= 4 && first + count <= range.count; count++) {
            const char *text = count == 1 ? format("%s%d", range.stem, first)
                                          : format("%s[%d:%d]", range.stem, first, first + count - 1);
            int code = first_code + first;
            if (is_vgpr || first % (count > 2 ? 4 : count) == 0)
                add_register_spelling(entries, (Spelling){text, class, code, count, "0"});
            if (is_vgpr && count == 1) {
                add_register_spelling(entries, (Spelling){joined(text, ".", "l"), class, code, 1, "GFXMC_LOW_HALF"});
                add_register_spelling(entries, (Spelling){joined(text, ".", "h"), class, code, 1, "GFXMC_HIGH_HALF"});
            }
        }
    }
}

/* The registers and small integers that mean the same on every processor, and `off`. */
static void emit_spellings(const Line *registers) {
    emit("#include \"core/tokens.h\"\n");
    HashEntries entries = {0};
    add_register_spelling(&entries, (Spelling){"off", "off", 0, 0, "0"});
    EACH_INDENTED (line, registers) {
        Range range = read_range(line, line->words[0]);
        const char *class = line->words[3];
        int code = (int)to_number(line, line->words[1]);
        if (line->count > 4)
            continue;
        if (is_numbered_file(class))
            add_numbered_spellings(&entries, class, range, code);
        else if (lists("vcc,exec-lo", class))
            add_register_spelling(&entries, (Spelling){range.stem, class, code, *line->words[2] - '0', "0"});
        for (int i = 0; same(class, "inline") && i < range.count; i++) {
            const char *text = code_text(line, range, i, 1);
            const char *rest = format("%s,INLINE_TICKS,%d,CLASS_INLINE,0,0,TOKEN_INTEGER,NO_FILE", text, code + i);
            *LIST_ADD(entries) = (HashEntry){text, rest};
        }
    }
    emit_short_name_hash("Spelling", "spelling", &entries);
}

/* The lines for one name are linked by `next`, and the parser takes the one for its generation. */
static void emit_named_registers(const Line *registers) {
    int count = 1;
    emit("const NamedRegister isa_named_registers[] = {{0},\n");
    EACH_INDENTED (line, registers) {
        if (is_numbered_file(line->words[3]) || lists("inline,literal", line->words[3]))
            continue;
        Where where = read_where(line, 4);
        const char *alias = after(line->words[line->count - 1], "alias=");
        Word *word = word_named(line->words[0]);
        emit("{CLASS_%s,%u,%u,%s,%d,%d},\n", constant_name(line->words[3]), where.generations, where.condition,
             line->words[1], lists(line->words[2], "1") && lists(line->words[2], "2") ? 0 : *line->words[2] - '0',
             word->first_register);
        word->first_register = count;
        if (alias)
            word_named(alias)->first_register = count;
        count++;
    }
    emit("};\n");
}

static void emit_keywords(const Line *lines) {
    emit_id("typedef enum Keyword { KEYWORD_NONE,\n");
    emit("const KeywordInfo isa_keywords[] = {{0},\n");
    EACH_STATEMENT (line, lines, "keyword") {
        const char *name = constant_name(word_at(line, 1)),
                   *slot = line->count > 3 ? after(line->words[3], "slot=") : NULL;
        word_named(line->words[1])->keyword = name;
        emit_id("KEYWORD_%s,\n", name);
        emit("{%u,ARGUMENT_%s,KEYWORD_%s},\n", intern_text(line->words[1]), constant_name(word_at(line, 2)),
             slot ? constant_name(slot) : name);
    }
    emit("};\n");
    emit_id("KEYWORD_COUNT } Keyword;\n");
}

static void emit_name(const Line *line) {
    const char *colon = strchr(line->words[0], ':');
    Range range = read_range(line, line->words[0]);
    const char *keyword = "NONE";
    if (colon) {
        if (!range.count)
            range = (Range){.first = (int)to_number(line, colon + 1), .count = 1};
        range.stem = format("%.*s", (int)(colon - line->words[0]), line->words[0]);
        keyword = constant_name(range.stem);
    }
    Where where = read_where(line, 2);
    emit("{%u,%u,%u,%d,%d,%d,KEYWORD_%s},\n", intern_text(range.stem), where.generations, where.condition,
         (int)to_number(line, word_at(line, 1)), range.count, range.first, keyword);
}

static void emit_names(const Line *lines) {
    const char *starts = "0,0";
    int count = 0;
    emit_id("typedef enum NameTable { NAMES_NONE,\n");
    emit("const Name isa_names[] = {\n");
    EACH_STATEMENT (head, lines, "names") {
        emit_id("NAMES_%s,\n", constant_name(word_at(head, 1)));
        EACH_INDENTED (line, head) {
            emit_name(line);
            count++;
        }
        starts = format("%s,%d", starts, count);
    }
    emit("};\nconst uint16_t isa_name_starts[] = {%s};\n", starts);
    emit_id("NAME_TABLE_COUNT } NameTable;\n");
}

void emit_words(const Line *lines) {
    const Line *registers = find_statement(lines, "registers");
    if (!registers)
        fail(NULL, "there is no `registers` block");
    emit_codes(registers);
    emit_named_registers(registers);
    emit_spellings(registers);
    emit_keywords(lines);
    emit_names(lines);
    HashEntries entries = {0};
    EACH_ITEM (const Word, word, words) {
        HashEntry entry = {word->name, format("KEYWORD_%s,%d", word->keyword, word->first_register)};
        *LIST_ADD(entries) = entry;
    }
    emit_perfect_hash("Word", "word", &entries);
}
