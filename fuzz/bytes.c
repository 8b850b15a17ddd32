/* Machine code, raw or in hexadecimal. No bit may be lost on the way to text and back. */
#include "common.h"
#include "gfxmc/hex.h"

static void require_sound_decoding(const gfxmc_target *target, const uint8_t *bytes, size_t available) {
    gfxmc_instruction instruction, other;
    int size = gfxmc_decode_lenient(target, bytes, available, &instruction);
    int strict_size = gfxmc_decode(target, bytes, available, &other);
    REQUIRE(strict_size < 0 || size == strict_size);
    if (size < 0)
        return;
    uint8_t encoded[GFXMC_MAX_SIZE];
    REQUIRE(gfxmc_encode(&instruction, encoded) == (size_t)size && memcmp(encoded, bytes, (size_t)size) == 0);
    REQUIRE(gfxmc_decode_lenient(target, bytes, (size_t)size - 1, &other) < size);
    require_exact_text(target, &instruction);

    char text[GFXMC_MAX_TEXT];
    gfxmc_print_options options = {.vgpr_msb = bytes[available - 1]};
    REQUIRE(gfxmc_print(target, &instruction, &options, text) == strlen(text));
    gfxmc_operand operands[GFXMC_MAX_OPERANDS];
    REQUIRE(gfxmc_operands(target, &instruction, operands) < GFXMC_MAX_OPERANDS);
}

static void require_same_code_through_source(Trial *trial, const gfxmc_writer *writer, const Capture *source) {
    gfxmc_disassemble_options options = {.input = GFXMC_INPUT_RAW, .walk.processor = trial->target.processor->name};
    options.portable = choose(trial, 1);
    options.live = options.bytes = options.addresses = choose(trial, 1);
    REQUIRE(succeeded(gfxmc_disassemble(&trial->input, &options, writer, &reporter)));
    gfxmc_bytes again;
    REQUIRE(assembles(captured(source), (gfxmc_assemble_options){.output = GFXMC_RAW_CODE}, &again));
    REQUIRE(same_bytes(input_of(again), trial->input));
    gfxmc_bytes_free(&again);
}

void fuzz(Trial *trial) {
    enum { INSTRUCTIONS, SOURCE, HEXADECIMAL };
    Capture text = {0};
    gfxmc_writer writer = capture_in(&text);
    unsigned way = choose(trial, 2);
    if (way == SOURCE && trial->input.size) {
        require_same_code_through_source(trial, &writer, &text);
    } else if (way == HEXADECIMAL) {
        gfxmc_hex_style style = choose(trial, 2) % (GFXMC_HEX_DIGITS + 1);
        succeeded(gfxmc_list_hex(&trial->input, style, &trial->target, true, &reporter, &writer));
    } else {
        choose_modes(trial);
        for (size_t at = 0; at < trial->input.size; at += 4)
            require_sound_decoding(&trial->target, (const uint8_t *)trial->input.data + at, trial->input.size - at);
    }
    free(text.data);
}
