/* Machine code that is written as text. */
#ifndef GFXMC_HEX_H
#define GFXMC_HEX_H

#include "gfxmc/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How bytes are written. In each, blanks, commas and brackets part the words, and # begins a comment. */
typedef enum gfxmc_hex_style {
    GFXMC_HEX_PASTED,  /* hexadecimal, with or without 0x: bytes, 32-bit words such as BF810000, and addresses with a
                          colon */
    GFXMC_HEX_NUMBERS, /* llvm-mc's: one number for each byte, decimal unless it begins with 0x, 0b or 0 */
    GFXMC_HEX_DIGITS   /* llvm-mc --hex: two digits for each byte */
} gfxmc_hex_style;

/* Reads the bytes. `out` stays empty on failure. */
GFXMC_API gfxmc_status gfxmc_read_hex(const gfxmc_input *text, gfxmc_hex_style style, const gfxmc_reporter *reporter,
                                      gfxmc_bytes *out);

/* Writes the instructions as llvm-mc -disassemble does. No instruction reaches across a bracket. Bytes that do not
 * decode are an error between brackets, where they end the group, and a warning elsewhere. */
GFXMC_API gfxmc_status gfxmc_list_hex(const gfxmc_input *text, gfxmc_hex_style style, const gfxmc_target *target,
                                      bool show_encoding, const gfxmc_reporter *reporter, const gfxmc_writer *out);

#ifdef __cplusplus
}
#endif

#endif
