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

/* A listing takes an instruction from the pattern of a recent one if it can. That must never show. */
static void require_listing_as_printed(Trial *trial, const gfxmc_writer *writer, const Capture *listing) {
    choose_modes(trial);
    REQUIRE(gfxmc_target_set(&trial->target, "llvm-quirks", choose(trial, 1)));
    const uint8_t *bytes = trial->input.data;
    Capture digits = {0}, printed = {0};
    gfxmc_writer to_digits = capture_in(&digits), to_printed = capture_in(&printed);
    for (size_t i = 0; i < trial->input.size; i++)
        to_digits.write(&digits, (char[]){"0123456789abcdef"[bytes[i] / 16], "0123456789abcdef"[bytes[i] % 16]}, 2);
    for (size_t at = 0; at < trial->input.size;) {
        gfxmc_instruction instruction;
        int size = gfxmc_decode(&trial->target, bytes + at, trial->input.size - at, &instruction);
        at = size == GFXMC_TRUNCATED ? trial->input.size : at + (size > 0 ? (size_t)size : 4);
        if (size < 0)
            continue;
        char text[1 + GFXMC_MAX_TEXT] = "\t";
        size_t length = 1 + gfxmc_print(&trial->target, &instruction, NULL, text + 1);
        text[length] = '\n';
        to_printed.write(&printed, text, length + 1);
    }
    gfxmc_input hex = captured(&digits);
    succeeded(gfxmc_list_hex(&hex, GFXMC_HEX_DIGITS, &trial->target, false, &reporter, writer));
    REQUIRE(same_bytes(captured(listing), captured(&printed)));
    free(digits.data);
    free(printed.data);
}

void fuzz(Trial *trial) {
    enum { INSTRUCTIONS, SOURCE, HEXADECIMAL, LISTING };
    Capture text = {0};
    gfxmc_writer writer = capture_in(&text);
    unsigned way = choose(trial, 2);
    if (way == SOURCE && trial->input.size) {
        require_same_code_through_source(trial, &writer, &text);
    } else if (way == HEXADECIMAL) {
        gfxmc_hex_style style = choose(trial, 2) % (GFXMC_HEX_DIGITS + 1);
        succeeded(gfxmc_list_hex(&trial->input, style, &trial->target, choose(trial, 1), &reporter, &writer));
    } else if (way == LISTING) {
        require_listing_as_printed(trial, &writer, &text);
    } else {
        choose_modes(trial);
        for (size_t at = 0; at < trial->input.size; at += 4)
            require_sound_decoding(&trial->target, (const uint8_t *)trial->input.data + at, trial->input.size - at);
    }
    free(text.data);
}
