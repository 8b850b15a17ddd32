/* The assembler as a library: callbacks, unpadded input, and damaged source. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "expect.h"
#include "gfxmc/assemble.h"
#include "gfxmc/hex.h"

static const char kernel[] = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n"
                             ".include \"lib\"\n"
                             ".file 1 \"k.c\"\n"
                             ".globl k\n"
                             ".type k,@function\n"
                             "k: .cfi_startproc\n"
                             ".loc 1 3\n"
                             "1: move 2, n+1\n"
                             ".irp r,3,4\n"
                             ".if \\r > 3 && !(n == 0)\n"
                             "move \\r, max(2f-1b, 8)\n"
                             ".else\n"
                             "s_cbranch_scc0 1b\n"
                             ".endif\n"
                             ".endr\n"
                             "2: s_endpgm\n"
                             ".cfi_endproc\n"
                             ".size k, .-k\n"
                             ".section .rodata,\"a\",@progbits\n"
                             ".p2align 3\n"
                             ".uleb128 2b-k\n"
                             ".asciz \"a\\n\" /* b */ ; c\n"
                             ".fill 2,4,n";
static const char library[] = ".macro move r, value:req\nv_mov_b32 v[\\r], \\value\n.endm";

typedef struct Log {
    size_t errors, line;
} Log;

static void log_diagnostic(void *context, const gfxmc_diagnostic *diagnostic) {
    Log *log = context;
    if (diagnostic->severity == GFXMC_ERROR && !log->errors++)
        log->line = diagnostic->line;
    EXPECT(*diagnostic->message && diagnostic->column <= diagnostic->source_line_size + 1);
}

static bool open_library(void *context, const char *name, const char *from, gfxmc_input *file) {
    (void)context;
    EXPECT(strcmp(from, "kernel") == 0);
    *file = (gfxmc_input){"lib", library, sizeof library - 1};
    return strcmp(name, "lib") == 0;
}

/* The source gets a block of exactly its size, so that a sanitizer sees any read past it. */
static gfxmc_status assemble(const char *text, size_t size, gfxmc_output_kind kind, Log *log, gfxmc_bytes *out) {
    char *copy = malloc(size);
    EXPECT(copy);
    *log = (Log){0};
    gfxmc_assemble_options options = {.output = kind,
                                      .definitions = &(gfxmc_definition){"n", 6},
                                      .definition_count = 1,
                                      .includer = {open_library, NULL},
                                      .reporter = {log_diagnostic, log}};
    gfxmc_status status = gfxmc_assemble(&(gfxmc_input){"kernel", memcpy(copy, text, size), size}, &options, out);
    free(copy);
    EXPECT((status == GFXMC_OK) == !log->errors && (status == GFXMC_OK || !out->data));
    return status;
}

static void test_outputs(void) {
    static const uint32_t code[] = {0x7e040287, 0xbf84fffe, 0x7e0802ff, 16, 0xbf810000};
    Log log;
    gfxmc_bytes raw, object, loadable;
    EXPECT(assemble(kernel, sizeof kernel - 1, GFXMC_RAW_CODE, &log, &raw) == GFXMC_OK);
    EXPECT(raw.size == sizeof code && memcmp(raw.data, code, sizeof code) == 0);
    EXPECT(assemble(kernel, sizeof kernel - 1, GFXMC_OBJECT, &log, &object) == GFXMC_OK && object.data[16] == 1);
    EXPECT(assemble(kernel, sizeof kernel - 1, GFXMC_CODE_OBJECT, &log, &loadable) == GFXMC_OK &&
           loadable.data[16] == 3);
    gfxmc_bytes_free(&raw);
    gfxmc_bytes_free(&object);
    gfxmc_bytes_free(&loadable);
    EXPECT(assemble("\n\n.bite", 7, GFXMC_OBJECT, &log, &object) == GFXMC_FAILED && log.line == 3);
}

static bool refuse(void *context, const void *data, size_t size) {
    (void)context, (void)data, (void)size;
    return false;
}

static void test_a_writer_can_stop_it(void) {
    gfxmc_assemble_options options = {.output = GFXMC_TEXT};
    EXPECT(gfxmc_assemble_to(&(gfxmc_input){NULL, "a:", 2}, &options, &(gfxmc_writer){refuse, NULL}) == GFXMC_STOPPED);
}

/* Whatever still assembles must give the same object by way of text. */
static void test_damaged_source(void) {
    uint64_t random = 1;
    size_t survivors = 0;
    for (int round = 0; round < 5000; round++) {
        char text[sizeof kernel];
        memcpy(text, kernel, sizeof text);
        for (int change = 0; change <= round % 3; change++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            text[(random >> 20 & 0xffff) % (sizeof text - 1)] = kernel[(random >> 40) % sizeof text];
        }
        Log log;
        gfxmc_bytes direct, printed, again;
        if (assemble(text, sizeof text - 1, GFXMC_OBJECT, &log, &direct) != GFXMC_OK)
            continue;
        survivors++;
        EXPECT(assemble(text, sizeof text - 1, GFXMC_TEXT, &log, &printed) == GFXMC_OK);
        gfxmc_assemble_options options = {.output = GFXMC_OBJECT};
        EXPECT(gfxmc_assemble(&(gfxmc_input){"text", printed.data, printed.size}, &options, &again) == GFXMC_OK);
        EXPECT(again.size == direct.size && memcmp(again.data, direct.data, direct.size) == 0);
        gfxmc_bytes_free(&direct);
        gfxmc_bytes_free(&printed);
        gfxmc_bytes_free(&again);
    }
    EXPECT(survivors > 100);
}

static void test_pasted_hex(void) {
    static const char *const spellings[] = {"00 00 81 bf", "[0x00,0x0,0x81,0xBF]", "BF810000", "0xbf810000 # s_endpgm",
                                            "\xef\xbb\xbf// 000000001100: BF810000\r\n"};
    gfxmc_bytes bytes;
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        gfxmc_input input = {"hex", spellings[i], strlen(spellings[i])};
        EXPECT(gfxmc_read_hex(&input, GFXMC_HEX_PASTED, NULL, &bytes) == GFXMC_OK);
        EXPECT(bytes.size == 4 && memcmp(bytes.data, "\0\0\x81\xbf", 4) == 0);
        gfxmc_bytes_free(&bytes);
    }
    EXPECT(gfxmc_read_hex(&(gfxmc_input){"hex", "81 b0f", 6}, GFXMC_HEX_PASTED, NULL, &bytes) == GFXMC_FAILED);
}

int main(void) {
    test_outputs();
    test_a_writer_can_stop_it();
    test_damaged_source();
    test_pasted_hex();
    return 0;
}
