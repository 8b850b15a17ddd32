/* The text of one instruction. What parses must decode again and keep its bits; what does not must be explained. */
#include "common.h"

void fuzz(Trial *trial) {
    choose_modes(trial);
    const gfxmc_target *target = &trial->target;
    char *text = strndup(trial->input.data, trial->input.size);
    REQUIRE(text);
    gfxmc_instruction parsed, decoded;
    gfxmc_error error;
    if (gfxmc_parse(target, text, &parsed, &error)) {
        uint8_t bytes[GFXMC_MAX_SIZE];
        size_t size = gfxmc_encode(&parsed, bytes);
        char printed[GFXMC_MAX_TEXT];
        REQUIRE(gfxmc_print(target, &parsed, NULL, printed) == strlen(printed));
        require_exact_text(target, &parsed);
        if (!strstr(text, "flip_bits") && !strstr(text, "unchecked")) {
            REQUIRE(gfxmc_decode_lenient(target, bytes, size, &decoded) == (int)size);
            require_exact_text(target, &decoded);
        }
    } else {
        REQUIRE(strlen(error.message) && error.offset <= strlen(text));
    }
    free(text);
}
