#include "core/image.h"

/* By `dim`: 1D, 2D, 3D, cube, 1D array, 2D array, multisample, multisample array. */
static const uint8_t coordinate_counts[8] = {1, 2, 3, 3, 2, 3, 3, 4};
static const uint8_t gradient_axes[8] = {1, 2, 3, 2, 1, 2, 2, 2};

enum { LONGEST_EXACT_TUPLE = 12, NEXT_TUPLE = 16 };

unsigned texel_registers(const View *view, const Operand *data) {
    unsigned dmask = modifier_value(view, KEYWORD_DMASK);
    unsigned count = data->count > 1 ? data->count : dmask ? (unsigned)__builtin_popcount(dmask) : 1;
    if (modifier_value(view, KEYWORD_D16) && !has_feature(view->target, FEATURE_UNPACKED_D16_VMEM))
        count = (count + 1) / 2;
    return count + modifier_value(view, KEYWORD_TFE);
}

/* A node, the ray's extent, its origin, its direction, and then the inverse direction or the nodes' offsets. */
static AddressShape ray_shape(const View *view) {
    const Form *form = view->form;
    AddressShape shape = {5, {has_trait(form, TRAIT_RAY_32) ? 1 : 2, 1, 3, 3, 3}};
    if (has_trait(form, TRAIT_RAY_DUAL) || has_trait(form, TRAIT_RAY_EIGHT)) {
        shape.counts[1] = 2;
        shape.counts[4] = has_trait(form, TRAIT_RAY_DUAL) ? 2 : 1;
    }
    shape.length -= modifier_value(view, KEYWORD_A16);
    return shape;
}

static unsigned leading_registers(const Form *form) {
    return has_trait(form, TRAIT_OFFSETS) + has_trait(form, TRAIT_BIAS) + has_trait(form, TRAIT_COMPARE);
}

unsigned address_registers(const View *view) {
    const Form *form = view->form;
    unsigned total = leading_registers(form);
    if (has_trait(form, TRAIT_RAY)) {
        AddressShape shape = ray_shape(view);
        for (unsigned i = 0; i < shape.length; i++)
            total += shape.counts[i];
        return total;
    }
    if (!find_modifier(view, KEYWORD_DIM))
        return total + 1 + has_trait(form, TRAIT_GRADIENTS);
    unsigned dim = modifier_value(view, KEYWORD_DIM);
    unsigned coordinates = has_trait(form, TRAIT_LOD_ONLY) ? 1 : coordinate_counts[dim] + has_trait(form, TRAIT_LOD);
    if (has_trait(form, TRAIT_GRADIENTS))
        total += 2 * (has_trait(form, TRAIT_G16) ? (gradient_axes[dim] + 1U) / 2 : gradient_axes[dim]);
    return total + (modifier_value(view, KEYWORD_A16) ? (coordinates + 1) / 2 : coordinates);
}

static unsigned volume_address_registers(const Form *form) {
    unsigned gradients = has_trait(form, TRAIT_G16) ? 4 : 6;
    return leading_registers(form) + 3 + has_trait(form, TRAIT_LOD) + gradients * has_trait(form, TRAIT_GRADIENTS);
}

bool has_too_many_coordinates(const View *view) {
    bool is_sampled_list = has_trait(view->form, TRAIT_SAMPLER) && find_operand(view, ROLE_VADDR)->count > 1;
    unsigned needed = find_modifier(view, KEYWORD_DIM) ? address_registers(view) : 0;
    return needed > volume_address_registers(view->form) && (needed > 4 || is_sampled_list);
}

unsigned most_address_registers(const View *view) {
    if (find_modifier(view, KEYWORD_DIM) || has_trait(view->form, TRAIT_RAY))
        return address_registers(view);
    unsigned most = volume_address_registers(view->form);
    return most < 4 ? 4 : most;
}

/* Older assemblers had no tuples of five to seven registers, so eight may stand for them. */
bool address_may_take(const View *view, unsigned count) {
    unsigned least = address_registers(view), most = most_address_registers(view);
    return (count >= least && count <= most) || (count == 8 && most >= 5 && least <= 7) ||
           (count == NEXT_TUPLE && least > LONGEST_EXACT_TUPLE);
}

AddressShape address_shape(const View *view, const Operand *address) {
    unsigned total = address_registers(view), room = address->count;
    if (room == 1) {
        unsigned spelt = view->instruction->spelling & SPELT_ADDRESS_SIZE;
        return (AddressShape){1, {(uint8_t)(spelt ? spelt : total > LONGEST_EXACT_TUPLE ? NEXT_TUPLE : total)}};
    }
    /* From GFX11 on, a list holds tuples: a ray's parts, or in the last place all that is left. */
    bool takes_tuples = generation_of(view->target) >= GFX11;
    if (takes_tuples && has_trait(view->form, TRAIT_RAY))
        return ray_shape(view);
    if (total < address->fallback || (total > room && !takes_tuples))
        return (AddressShape){0};
    AddressShape shape = {.length = total < room ? total : room};
    memset(shape.counts, 1, sizeof shape.counts);
    shape.counts[shape.length - 1] = (uint8_t)(total - shape.length + 1);
    return shape;
}

unsigned address_position(const Operand *address, unsigned index) {
    unsigned first_run = address->bits[0], second_run = address->bits[1], first_length = address->bits[2];
    if (index == 0)
        return address->word * 32U + address->at;
    return index <= first_length ? first_run + 8 * (index - 1) : second_run + 8 * (index - 1 - first_length);
}
