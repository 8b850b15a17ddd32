/* Through the library, on a thread with a small stack: whatever source can ask for without end meets a limit, and
 * the deepest that it may be fits. Work and memory cost more here, so that the budgets are spent in a moment. */
#include <pthread.h>
#include <string.h>

#include "asm/assembler.h"
#include "expect.h"

/* The promise is about optimised builds without sanitizers. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
enum { STACK = 256 << 10 };
#else
enum { STACK = 8 << 20 };
#endif

static uint64_t price;

// NOLINTBEGIN(bugprone-reserved-identifier)
void __real_spend_work(Assembler *as, uint64_t units);
void __real_spend_memory(Assembler *as, uint64_t bytes);

void __wrap_spend_work(Assembler *as, uint64_t units) {
    __real_spend_work(as, units * price);
}

void __wrap_spend_memory(Assembler *as, uint64_t bytes) {
    __real_spend_memory(as, bytes * price);
}
// NOLINTEND(bugprone-reserved-identifier)

/* In a source, | is a line break, and {N text} is the text N times. */
typedef struct Case {
    const char *source;
    const char *words; /* of the last error, or NULL if there is none */
} Case;

#define FOREVER(body) ".rept 1<<60|" body "|.endr"
#define WORK "too much work"
#define MEMORY "the program is too large"

static const Case endless[] = {
    {FOREVER(FOREVER("")), WORK},
    {FOREVER("s_nop 0"), WORK},
    {FOREVER("s_nope"), WORK},
    {FOREVER(".warning"), WORK},
    {FOREVER(".include \"empty\""), WORK},
    {FOREVER(".include \"missing\\+\""), WORK},
    {".macro m n|.if \\n|m \\n-1|m \\n-1|.endif|.endm|m 60", WORK},
    {"{40 .irp a,1,2,3|}{40 .endr|}", WORK},
    {"{40 .irpc a,123|}{40 .endr|}", WORK},
    {".dcb 1<<40, 1", WORK},
    {".macro m a|m \\a\\a|.endm|m x", MEMORY},
    {".macro m a:vararg|m \\a,\\a|.endm|m x", MEMORY},
    {".macro m a|.irpc c,\\a|.exitm|.endr|m \\a\\a|.endm|m x", MEMORY},
    {FOREVER("a\\+:"), MEMORY},
    {FOREVER(".long unknown"), MEMORY},
    {FOREVER(".space 4000"), MEMORY},
    {FOREVER(".incbin \"self\"") "|;{999 x}", MEMORY},
    {FOREVER(".p2align 2"), MEMORY},
    {FOREVER(".org ."), MEMORY},
    {FOREVER(".section a\\+"), MEMORY},
    {FOREVER(".pushsection a"), MEMORY},
    {".file 1 \"a\"|" FOREVER(".loc 1 1"), MEMORY},
    {FOREVER(".cfi_startproc|.cfi_endproc"), MEMORY},
    {FOREVER(".amdhsa_kernel k\\+|.amdhsa_next_free_vgpr 1|.amdhsa_next_free_sgpr 1|.end_amdhsa_kernel"), MEMORY},
};

static const Case deep[] = {
    {".macro m|m|m|.endm|m", "nested more than 1000"},
    {".include \"self\"", "nested more than 1000"},
    {"{1001 .rept 1|}{1001 .endr|}", "nested more than 1000"},
    {".macro m n|.if \\n|x=\\n-1|m x|.else|.long .|.endif|.endm|m 999", NULL},
    {".long {100000 (}", "nested more than 500"},
    {".long {100000 -}", "nested more than 500"},
    {"s_mov_b32 s0, {100000 1&&1==1+1^1*max(}", "nested more than 500"},
    {".long {500 (}1{500 )}", NULL},
    {".long u{100000 +1}", "at most 2000 operators"},
    {".long {500 max(}u{1490 +1}{500 )}|u=1", NULL},
    {"s_mov_b32 s0, u{1990 +1}@rel32@lo", NULL},
    {"a=u{1990 *1}|b=a{1990 *1}|c=b{1990 *1}|d=c{1990 *1}|.ifdef d|.endif|.long d|u=1", NULL},
    {"a={499 max(u,}1{499 )}|b={499 max(u,}a{499 )}|c={499 max(u,}b{499 )}|.ifdef c|.endif|.long c|u=1", NULL},
    {"{100000 .if 1|}{100000 .endif|}", NULL},
    {"a=b+1|b=c+1|c=a+1|.long a", "in terms of itself"},
    {"a: .space 1-(b-a)|b:", "never settle"},
    {".amdgpu_metadata|{100000 [}|.end_amdgpu_metadata", "nests more than 32"},
    {".amdgpu_metadata|{100000 - }|.end_amdgpu_metadata", "nests more than 32"},
    {".amdgpu_metadata|a: &a [1, 1]|b: [*a, *a]|.end_amdgpu_metadata", "YAML alias"},
};

static char source[4 << 20], last_error[GFXMC_MAX_MESSAGE];
static size_t source_size, last_line;

static void add_text(const char *text, size_t size) {
    EXPECT(source_size + size <= sizeof source);
    for (size_t i = 0; i < size; i++)
        source[source_size++] = (char)(text[i] == '|' ? '\n' : text[i]);
}

static void write_source(const char *pattern) {
    for (source_size = 0; *pattern; pattern++) {
        char *text = NULL;
        if (*pattern != '{')
            add_text(pattern, 1);
        for (long count = *pattern == '{' ? strtol(pattern + 1, &text, 10) : 0; count; count--)
            add_text(text + 1, strcspn(text + 1, "}"));
        pattern = text ? text + strcspn(text, "}") : pattern;
    }
}

static bool open_file(void *context, const char *name, const char *from, gfxmc_input *file) {
    (void)context, (void)from;
    *file = (gfxmc_input){"self", source, strcmp(name, "self") == 0 ? source_size : 0};
    return file->size || strcmp(name, "empty") == 0;
}

static void keep_error(void *context, const gfxmc_diagnostic *diagnostic) {
    (void)context;
    if (diagnostic->severity != GFXMC_ERROR)
        return;
    snprintf(last_error, sizeof last_error, "%s", diagnostic->message);
    last_line = diagnostic->line;
}

static bool holds(const Case *test) {
    gfxmc_target target;
    EXPECT(gfxmc_target_init(&target, "gfx900", NULL));
    gfxmc_assemble_options options = {
        .output = GFXMC_OBJECT, .target = &target, .includer.open = open_file, .reporter.report = keep_error};
    gfxmc_bytes object;
    write_source(test->source);
    *last_error = '\0';
    gfxmc_status status = gfxmc_assemble(&(gfxmc_input){"self", source, source_size}, &options, &object);
    gfxmc_bytes_free(&object);
    bool is_right =
        test->words ? status == GFXMC_FAILED && last_line && strstr(last_error, test->words) : status == GFXMC_OK;
    if (!is_right)
        printf("%s\n    line %zu: %s\n", test->source, last_line, last_error);
    return is_right;
}

static void *try_all(void *failures) {
    price = 200;
    for (size_t i = 0; i < sizeof endless / sizeof *endless; i++)
        *(int *)failures += !holds(&endless[i]);
    price = 1;
    for (size_t i = 0; i < sizeof deep / sizeof *deep; i++)
        *(int *)failures += !holds(&deep[i]);
    return NULL;
}

int main(void) {
    int failures = 0;
    pthread_attr_t attributes;
    pthread_t thread;
    EXPECT(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, STACK));
    EXPECT(!pthread_create(&thread, &attributes, try_all, &failures) && !pthread_join(thread, NULL));
    return failures != 0;
}
