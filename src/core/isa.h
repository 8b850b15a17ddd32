/* The tables that the generator makes from isa/. They hold offsets, not pointers, so loading them costs nothing. */
#ifndef GFXMC_CORE_ISA_H
#define GFXMC_CORE_ISA_H

#include "core/bits.h"
#include "core/glance.h"
#include "core/plain.h"
#include "core/target.h"

/* ---- Operand codes ---- */

enum {
    CODE_VCC = 106,
    CODE_EXEC = 126,
    CODE_ZERO = 128,
    CODE_MINUS_ONE = 193,
    CODE_HALF = 240, /* 0.5, then -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0 and 1/(2 pi) */
    CODE_INVERSE_TAU = 248,
    CODE_SCC = 253,
    CODE_LITERAL64 = 254,
    CODE_LITERAL = 255,
    CODE_VGPR = 256,
    CODE_AGPR = 512
};

enum {
    CLASS_SGPR = 1 << 0, /* with the ttmp registers */
    CLASS_SYSTEM = 1 << 1,
    CLASS_VCC = 1 << 2,
    CLASS_M0 = 1 << 3,
    CLASS_EXEC_LO = 1 << 4, /* and all of exec */
    CLASS_NULL = 1 << 5,
    CLASS_CONDITION = 1 << 6, /* scc and the like */
    CLASS_LDS_DIRECT = 1 << 7,
    CLASS_INLINE = 1 << 8,
    CLASS_LITERAL = 1 << 9,
    CLASS_VGPR = 1 << 10,
    CLASS_AGPR = 1 << 11,
    CLASS_OFF = 1 << 12,
    CLASS_EXEC_HI = 1 << 13,
    CLASS_APERTURE = 1 << 14,

    CLASS_EXEC = CLASS_EXEC_LO | CLASS_EXEC_HI,
    CLASS_STATUS = CLASS_CONDITION | CLASS_APERTURE,
    SCALAR_REGISTERS = CLASS_SGPR | CLASS_SYSTEM | CLASS_VCC | CLASS_M0 | CLASS_EXEC,
    VECTOR_REGISTERS = CLASS_VGPR | CLASS_AGPR
};

/* What a code means as one register, or as two. */
typedef struct Code {
    uint16_t text, class;
} Code;

/* A generation's part of isa_codes. Without AGPRs, it ends before their codes. */
typedef struct CodeRange {
    uint16_t first, count;
} CodeRange;

/* ---- Words ---- */

typedef struct Vocable {
    Text name, meaning;
} Vocable;

typedef struct NamedRegister {
    uint16_t class, generations, condition;
    uint8_t code, count; /* count is 0 if it serves for any */
    uint8_t next;        /* with the same name */
} NamedRegister;

/* One of the commonest operands, as it is usually written. */
typedef struct Spelling {
    char name[sizeof "v[100:101]" - 1];
    int16_t value;  /* of an integer; or one past the last register */
    uint32_t ticks; /* from here on, as in a Token */
    uint16_t code, class;
    uint8_t count, marks, kind, file;
} Spelling;

/* How the value of a modifier is written. */
typedef enum ArgumentKind {
    ARGUMENT_FLAG,   /* glc or noglc */
    ARGUMENT_NUMBER, /* row_mask:0xf */
    ARGUMENT_NAME,   /* dst_sel:WORD_1 */
    ARGUMENT_BITS,   /* op_sel:[0,1] */
    ARGUMENT_QUAD,   /* quad_perm:[3,2,1,0] */
    ARGUMENT_OCTET,  /* dpp8:[7,6,5,4,3,2,1,0] */
    ARGUMENT_OFFSET, /* a number, or swizzle(...) */
    ARGUMENT_FORMAT, /* a number, or [BUF_FMT_32_FLOAT] */
    ARGUMENT_WORDS   /* flip_bits:[0x0,0x2000000] */
} ArgumentKind;

typedef struct KeywordInfo {
    Text name;
    uint8_t argument, slot;
} KeywordInfo;

typedef struct Word {
    Text name;
    uint8_t keyword, named_register; /* either may be 0 */
} Word;

/* A name for a value. With a `count`, it names that many values, and a number from `first` follows it. */
typedef struct Name {
    Text text;
    uint16_t generations, condition, value, count;
    uint8_t first, keyword;
} Name;

/* ---- Operands ---- */

typedef enum OperandKind {
    OPERAND_REGISTER, /* or a constant: whatever has an operand code */
    OPERAND_LITERAL,  /* always follows the instruction */
    OPERAND_NUMBER,
    OPERAND_BRANCH,
    OPERAND_ADDRESS, /* of an image: a tuple, or a list */
    OPERAND_EXPORT,  /* a VGPR or `off`, by its enable bit */
    OPERAND_HINT,
    OPERAND_SWIZZLE,
    OPERAND_FORMAT,
    OPERAND_NAME, /* from here on, each kind has a notation of its own in the place of an operand */
    OPERAND_ATTRIBUTE,
    OPERAND_WAITCNT,
    OPERAND_DEPCTR,
    OPERAND_DELAY,
    OPERAND_HWREG,
    OPERAND_MESSAGE,
    OPERAND_GPR_INDEX,
    OPERAND_VERSION,
    OPERAND_KIND_COUNT
} OperandKind;

/* The bare words of a syntax line. */
enum {
    OPTION_READ = 1 << 0,
    OPTION_WRITE = 1 << 1,
    OPTION_OPTIONAL = 1 << 2,    /* the text may leave it out */
    OPTION_UNWRITTEN = 1 << 3,   /* the text never shows it */
    OPTION_NO_COMMA = 1 << 4,    /* printed after a blank */
    OPTION_FLOAT = 1 << 5,       /* where it has no bits for neg and abs, they are applied to a constant */
    OPTION_HALVES = 1 << 6,      /* names half of a VGPR: by MARK_HALF, or else by bit 7 of its number */
    OPTION_LOW128 = 1 << 7,      /* only v0 to v127 */
    OPTION_ODD_ONE_OUT = 1 << 8, /* its lowest bit is the opposite of the first half's destination's */
    OPTION_EVEN = 1 << 9,        /* even as a single register */
    OPTION_UNALIGNED = 1 << 10,  /* a tuple that may start anywhere */
    OPTION_SCATTERED = 1 << 11,  /* `bits` lists the field's bits */
    OPTION_SIGNED = 1 << 12,
    OPTION_POSITIVE = 1 << 13, /* the top bit of the field must be 0 */
    OPTION_EITHER = 1 << 14,   /* may be written as signed or unsigned */
    OPTION_UNSIGNED = 1 << 15, /* a literal that is no constant but an offset */
    OPTION_HEX = 1 << 16,
    OPTION_DECIMAL = 1 << 17,
    OPTION_AS_INTEGER = 1 << 18, /* a literal that is printed like an inline constant where it could be one */
    OPTION_ALWAYS = 1 << 19,     /* printed even at its default */
    OPTION_REQUIRED = 1 << 20,
    OPTION_HEX_ABOVE_TEN = 1 << 21,
    OPTION_NAMED_ONLY = 1 << 22,   /* no number may stand for the name */
    OPTION_AGPRS = 1 << 23,        /* the codes of VGPRs mean AGPRs */
    OPTION_NO_INLINE = 1 << 24,    /* every constant is a literal */
    OPTION_AS_GIVEN = 1 << 25,     /* echoed only if the text had it; with no bits of its own, it earns a warning */
    OPTION_AS_WRITTEN = 1 << 26,   /* with both wave sizes on, vcc is echoed in the size that the text had */
    OPTION_LONG_LITERAL = 1 << 27, /* its literal has 64 bits whatever the value */
    OPTION_SYMBOL = 1 << 28,       /* its literal may wait for a symbol */
    OPTION_BEFORE_FLAGS = 1 << 29, /* another form leaves it out, so a flag may stand in its place */
    OPTION_UNORDERED = 1 << 30     /* may change places with its neighbours that have this too */
};

/* How a number becomes the bits of a constant. */
typedef enum Constants {
    CONSTANTS_INT32,
    CONSTANTS_F32,
    CONSTANTS_INT16,
    CONSTANTS_F16,
    CONSTANTS_BF16,
    CONSTANTS_PKF16,
    CONSTANTS_PKBF16,
    CONSTANTS_SPLAT,
    CONSTANTS_INT32_F16, /* integers as in LLVM, which takes these f16 operands for integer ones; reals as f16 */
    CONSTANTS_INT16_F16,
    CONSTANTS_INT64,
    CONSTANTS_F64
} Constants;

/* How the number of registers follows from the rest of the instruction. */
typedef enum CountRule {
    COUNT_FIXED,
    COUNT_PLUS, /* one more for each MARK_PLUS bit that is set */
    COUNT_MASK,
    COUNT_D16,
    COUNT_TEXELS,
    COUNT_FIRST_MATRIX,
    COUNT_SECOND_MATRIX
} CountRule;

/* What Operand.bits holds for a register: the positions of single bits, or 0 where it has none. */
enum { MARK_NEG, MARK_ABS, MARK_SEXT, MARK_HALF, MARK_ACC, MARK_SCALAR, MARK_PLUS, MARK_OPPOSITE = MARK_PLUS };

typedef struct Operand {
    Glance glance;
    uint32_t mask, flags;
    uint32_t ticks;         /* see core/plain.h */
    uint16_t base, classes; /* the code is base + (field << shift) */
    uint16_t fallback;      /* a modifier's default; the heeded bits of a count; the fewest addresses in a list */
    uint8_t kind, word, at, shift;
    uint8_t count, count_rule; /* registers; elements that a list of bits shows; the most addresses in a list */
    uint8_t role, keyword, names;
    uint8_t constants : 4, most : 4; /* `most` is a limit below what the field holds, or 0 */
    uint8_t bits[OPERAND_BITS];
} Operand;

/* ---- Forms ---- */

typedef enum Suffix {
    SUFFIX_NONE,
    SUFFIX_E32,
    SUFFIX_E64,
    SUFFIX_SDWA,
    SUFFIX_DPP,
    SUFFIX_E64_DPP,
    SUFFIX_GAP /* a second blank before the operands, as LLVM prints some */,
    SUFFIX_COUNT
} Suffix;

/* The `check` lines of a syntax. */
enum {
    RULE_CONSTANT_BUS = 1 << 0,
    RULE_IMAGE = 1 << 1,
    RULE_DPP_SOURCE = 1 << 2,
    RULE_WHOLE_ACCUMULATOR = 1 << 3,
    RULE_BF16_CONSTANT = 1 << 4,
    RULE_PACKED_SCALARS = 1 << 5,
    RULE_ACCUMULATOR_OVERLAP = 1 << 6,
    RULE_BANKS = 1 << 7
};

enum {
    LAYOUT_INSISTS = 1, /* some modifier is required, or always printed */
    LAYOUT_FIRST = 2,   /* the halves of a dual instruction */
    LAYOUT_SECOND = 4,
    LAYOUT_BRANCHES = 8,   /* the last operand is a branch offset */
    LAYOUT_BARE = 16,      /* LLVM echoes it without its suffix, which then names another form */
    LAYOUT_SHADOWED = 32,  /* printed without a suffix, although an earlier form may fit the same text */
    LAYOUT_SPARES_BUS = 64 /* it reads a scalar unasked, or may read fewer than others */
};

/* All of a form but its opcode, name and operands. The first eight members index isa_patterns. */
typedef struct Layout {
    uint16_t value;     /* with modifiers at their defaults */
    uint16_t fixed;     /* the bits that tell this form from others */
    uint16_t checked;   /* those, and the unused bits that LLVM's decoder insists on */
    uint16_t spare;     /* the other unused bits */
    uint16_t marks;     /* neg, abs and the like */
    uint16_t modifiers; /* the bits of all modifiers */
    uint16_t named;     /* of those that take their values from a table of names */
    uint16_t filler;    /* what the mode fill-unused-sources sets */
    uint16_t rules;
    uint16_t other_meanings; /* classes whose spellings are a notation here, or a symbol */
    uint8_t operand_count, positional_count, written_count, optional_count, size, flags;
    uint8_t opcode_at, opcode_rest;    /* where Form.opcode lies, and what bits of the opcode elsewhere add to it */
    unsigned suffixes : 8, suffix : 4; /* the set that is accepted, and the one that is printed */
    Text format : 20;
} Layout;

enum { IMPLICIT_VCC = 1, IMPLICIT_EXEC = 2, IMPLICIT_M0 = 4, IMPLICIT_SCC = 8 };

typedef struct Effects {
    uint64_t traits;
    uint16_t profile; /* in isa_profiles of hazard/tables.h */
    uint8_t table, reads, writes;
} Effects;

#define TIGHT __attribute__((packed, aligned(2)))

typedef struct TIGHT Instruction {
    Text name : 20;
    unsigned effects : 12;
    uint16_t operation; /* the same for all the names that an operation has had */
} Instruction;

typedef struct Form {
    uint16_t operands; /* into isa_operand_lists */
    uint16_t instruction;
    unsigned condition : 8, opcode : OPCODE_BITS, layout : LAYOUT_BITS;
} Form;

typedef struct TIGHT Mnemonic {
    Text name : 18;
    unsigned offsets : 14; /* into isa_list_offsets: what each generation adds to `lists` */
    uint16_t lists;        /* into isa_candidates */
} Mnemonic;

#pragma GCC visibility push(hidden) /* or each use would fetch the address from the GOT */
extern const Code isa_codes[][2];
extern const CodeRange isa_code_ranges[GENERATION_COUNT];
extern const NamedRegister isa_named_registers[];
extern const Spelling isa_spellings[SPELLING_SLOTS];
extern const uint16_t isa_spelling_seeds[SPELLING_SEEDS];
extern const KeywordInfo isa_keywords[KEYWORD_COUNT];
extern const Word isa_words[WORD_SLOTS];
extern const uint16_t isa_word_seeds[WORD_SEEDS];
extern const Name isa_names[];
extern const uint16_t isa_name_starts[NAME_TABLE_COUNT + 1];
extern const Vocable isa_traits[TRAIT_COUNT];
extern const Text isa_role_names[ROLE_COUNT];
extern const Bits isa_patterns[];
extern const Operand isa_operands[];
extern const uint16_t isa_operand_lists[];
extern const Layout isa_layouts[];
extern const Effects isa_effects[];
extern const Instruction isa_instructions[];
extern const Form isa_forms[FORM_COUNT];
extern const Mnemonic isa_mnemonics[MNEMONIC_SLOTS];
extern const uint16_t isa_mnemonic_seeds[MNEMONIC_SEEDS];
extern const uint16_t isa_list_offsets[];
extern const uint32_t isa_decode_roots[GENERATION_COUNT][ROOT_COUNT]; /* bucket offset, shift and mask */
extern const uint16_t isa_buckets[];                                  /* into isa_candidates */
extern const uint16_t isa_candidates[];                               /* lists of forms that end with 0 */
#pragma GCC visibility pop

/* What each code means in one generation. */
typedef const Code (*CodeTable)[2];

static inline CodeTable codes_of(Generation generation) {
    return isa_codes + isa_code_ranges[generation].first;
}

static inline const Code *code_in(CodeTable codes, unsigned code, bool is_pair) {
    return &codes[code][is_pair];
}

static inline const Code *code_at_entry(CodeTable codes, size_t entry) {
    return (const Code *)codes + entry;
}

/* The forms of a mnemonic, in order of preference. The list ends with 0. */
static inline const uint16_t *candidates_of(const Mnemonic *mnemonic, Generation generation) {
    return isa_candidates + (uint16_t)(mnemonic->lists + isa_list_offsets[mnemonic->offsets + generation]);
}

/* Indexes into isa_operands: positional operands, then modifiers, in the order of the text. */
static inline const uint16_t *operand_list_of(const Form *form) {
    return isa_operand_lists + form->operands;
}

static inline const Operand *operand_of(const Form *form, unsigned index) {
    return &isa_operands[operand_list_of(form)[index]];
}

/* What the form adds to the first word of its layout's value. */
static inline uint32_t opcode_bits(const Form *form) {
    return (uint32_t)form->opcode << isa_layouts[form->layout].opcode_at;
}

static inline unsigned opcode_of(const Form *form) {
    return form->opcode + isa_layouts[form->layout].opcode_rest;
}

#endif
