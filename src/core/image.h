/* How many registers an image instruction's data and address take. */
#ifndef GFXMC_CORE_IMAGE_H
#define GFXMC_CORE_IMAGE_H

#include "core/view.h"

enum { MAX_ADDRESSES = 13 };

/* The tuples that hold an address: one, or one for each place in a list. */
typedef struct AddressShape {
    unsigned length; /* 0 if the form cannot hold the address */
    uint8_t counts[MAX_ADDRESSES];
} AddressShape;

unsigned texel_registers(const View *view, const Operand *data);

/* The registers that the address needs in all. Before GFX10 the bits leave that open: these give the limits. */
unsigned address_registers(const View *view);
unsigned most_address_registers(const View *view);

/* An array of multisample images has one coordinate more than a volume, which most instructions have no room for. */
bool has_too_many_coordinates(const View *view);

AddressShape address_shape(const View *view, const Operand *address);

/* Whether the text may give `count` registers for an address that is one tuple. */
bool address_may_take(const View *view, unsigned count);

/* Where the number of the list's tuple `index` stands. */
unsigned address_position(const Operand *address, unsigned index);

static inline Register read_address(const View *view, const Operand *address, unsigned index, unsigned count) {
    unsigned at = address_position(address, index);
    return (Register){(uint16_t)(CODE_VGPR + (view->instruction->words[at / 32] >> at % 32 & 0xff)), (uint8_t)count, 0};
}

static inline bool is_multisample(unsigned dim) {
    return dim >= 6;
}

#endif
