/* The edges of the C API: messages as text, and inputs with no name or no bytes. */
#include <string.h>

#include "expect.h"
#include "gfxmc/gfxmc.h"

static void test_diagnostics_as_text(void) {
    char text[GFXMC_MAX_DIAGNOSTIC];
    gfxmc_diagnostic warning = {GFXMC_WARNING, "a\33b", "k.s", 3, 5, "\t\xc3\xa9 x\r", 6};
    EXPECT(gfxmc_format_diagnostic(&warning, false, text) == strlen(text));
    EXPECT(strcmp(text, "k.s:3:5: warning: a?b\n\t\xc3\xa9 x\n\t  ^\n") == 0);
    gfxmc_format_diagnostic(&(gfxmc_diagnostic){.severity = GFXMC_NOTE, .message = "m"}, true, text);
    EXPECT(strcmp(text, "\33[1mgfxmc: \33[36mnote: \33[0mm\33[0m\n") == 0);

    static char endless[100000];
    memset(endless, 'x', sizeof endless - 1);
    gfxmc_diagnostic longest = {GFXMC_WARNING, endless, endless, SIZE_MAX, 50000, endless, sizeof endless - 1};
    EXPECT(gfxmc_format_diagnostic(&longest, true, text) < sizeof text);
    EXPECT(strstr(text, "x...:18446744073709551615:50000: ") && strstr(text, "x...\n   ") && strchr(text, '^'));
}

static void test_text_grows_and_can_be_used_again(void) {
    gfxmc_text text = {0};
    gfxmc_writer writer = gfxmc_text_writer(&text);
    for (int round = 0; round < 2; round++) {
        EXPECT(strcmp(text.data, "") == 0);
        for (size_t size = 0; size < 3000; size += 3)
            EXPECT(text.size == size && writer.write(writer.context, "abcd", 3));
        EXPECT(strlen(text.data) == 3000 && strcmp(text.data + 2994, "abcabc") == 0);
        EXPECT(!writer.write(writer.context, "", SIZE_MAX) && text.out_of_memory && text.size == 3000);
        gfxmc_text_free(&text);
    }
}

static void test_kinds_of_file(void) {
    gfxmc_bytes object;
    EXPECT(gfxmc_assemble_string("s_endpgm", "gfx942", &object, NULL) == GFXMC_OK);
    gfxmc_input file = {NULL, object.data, object.size};
    EXPECT(gfxmc_identify(&file) == GFXMC_FILE_GPU_ELF);
    object.data[18] = 62; /* the machine */
    EXPECT(gfxmc_identify(&file) == GFXMC_FILE_HOST_ELF);
    EXPECT(gfxmc_identify(&(gfxmc_input){NULL, "!<arch>\n", 8}) == GFXMC_FILE_ARCHIVE);
    EXPECT(gfxmc_identify(&(gfxmc_input){NULL, "CCOB", 4}) == GFXMC_FILE_BUNDLE);
    EXPECT(gfxmc_identify(&(gfxmc_input){NULL, "CCOB", 3}) == GFXMC_FILE_OTHER);
    gfxmc_bytes_free(&object);
    EXPECT(gfxmc_assemble_string("s_endpgm", "gfx", &object, NULL) == GFXMC_FAILED && !object.data);
    EXPECT(gfxmc_assemble_string("s_endpgm", NULL, &object, NULL) == GFXMC_FAILED && !object.data);
}

static bool refuse_include(void *context, const char *name, const char *from, gfxmc_input *file) {
    (void)context, (void)file;
    EXPECT(*name && from);
    return false;
}

static bool accept_object(void *context, const gfxmc_code_object *object) {
    return !context && object->file.size;
}

/* A call fails exactly when it reports an error, and no text shows a missing name. */
static void settle(gfxmc_status status, gfxmc_text *text) {
    EXPECT(status == (strstr(text->data, "error: ") ? GFXMC_FAILED : GFXMC_OK) && !strstr(text->data, "(null)"));
    gfxmc_text_free(text);
}

static void give_to_every_call(const void *data, size_t size) {
    const gfxmc_input *input = &(gfxmc_input){NULL, data, size};
    gfxmc_text text = {0};
    gfxmc_writer writer = gfxmc_text_writer(&text);
    gfxmc_reporter reporter = gfxmc_text_reporter(&text);
    gfxmc_target target;
    gfxmc_bytes bytes;
    EXPECT(gfxmc_target_init(&target, "gfx942", NULL));
    gfxmc_assemble_options source = {
        .target = &target, .includer = {refuse_include, NULL}, .reporter = reporter, .debug = true};
    for (source.output = GFXMC_CODE_OBJECT; source.output <= GFXMC_TEXT; source.output++) {
        settle(gfxmc_assemble(input, &source, &bytes), &text);
        gfxmc_bytes_free(&bytes);
    }
    settle(gfxmc_link(input, 1, NULL, &reporter, &bytes), &text);
    gfxmc_bytes_free(&bytes);
    settle(gfxmc_read_hex(input, GFXMC_HEX_PASTED, &reporter, &bytes), &text);
    gfxmc_bytes_free(&bytes);
    settle(gfxmc_list_hex(input, GFXMC_HEX_NUMBERS, &target, false, &reporter, &writer), &text);
    settle(gfxmc_check(input, &(gfxmc_check_options){.source = &source}, &reporter), &text);
    settle(gfxmc_disassemble(input, NULL, &writer, &reporter), &text);
    settle(gfxmc_disassemble(input, &(gfxmc_disassemble_options){.walk.processor = "gfx942"}, &writer, &reporter),
           &text);
    settle(gfxmc_list(input, NULL, &writer, &reporter), &text);
    settle(gfxmc_info(input, NULL, &writer, &reporter), &text);
    settle(gfxmc_each_code_object(input, NULL, accept_object, NULL, &reporter), &text);
    settle(gfxmc_lower(input, &target, NULL, &writer, &reporter), &text);
    settle(gfxmc_explain_code(&target, data, size, false, &writer, &reporter), &text);
}

static void test_inputs_without_a_name(void) {
    static const char *const texts[] = {"f: ds_read_b32 v1, v0\nv_mov_b32 v2, v1", ".include \"a\"", "BF810000"};
    give_to_every_call(NULL, 0);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        give_to_every_call(texts[i], strlen(texts[i]));
    gfxmc_bytes code_object;
    EXPECT(gfxmc_assemble_string(texts[0], "gfx942", &code_object, NULL) == GFXMC_OK);
    give_to_every_call(code_object.data, code_object.size);
    gfxmc_bytes_free(&code_object);
}

int main(void) {
    test_diagnostics_as_text();
    test_text_grows_and_can_be_used_again();
    test_kinds_of_file();
    test_inputs_without_a_name();
    return 0;
}
