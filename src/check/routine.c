#include "check/routine.h"

#include <stdio.h>

#include "support/large.h"

/* ---- Steps ---- */

static int decode_at(const Routine *routine, size_t offset, gfxmc_instruction *out) {
    return gfxmc_decode_lenient(&routine->code.target, routine->code.bytes + offset, routine->code.size - offset, out);
}

bool decode_step(const Routine *routine, uint32_t step, gfxmc_instruction *out) {
    return !in_group(&routine->steps.items[step], GROUP_INVALID) &&
           decode_at(routine, routine->sites.items[step].offset, out) > 0;
}

char *print_step(const Routine *routine, uint32_t step, char out[GFXMC_MAX_TEXT]) {
    gfxmc_instruction instruction;
    size_t offset = routine->sites.items[step].offset, left = routine->code.size - offset;
    if (decode_step(routine, step, &instruction))
        out[gfxmc_print(&routine->code.target, &instruction, NULL, out)] = 0;
    else
        snprintf(out, GFXMC_MAX_TEXT, ".long 0x%08x",
                 (unsigned)load_little(routine->code.bytes + offset, left < 4 ? left : 4));
    return out;
}

uint32_t step_at(const Routine *routine, int64_t offset) {
    if ((uint64_t)offset >= routine->code.size)
        return NOWHERE;
    uint32_t step = 0;
    for (size_t count = routine->sites.count; count > 1; count -= count / 2)
        if (routine->sites.items[step + count / 2].offset <= offset)
            step += (uint32_t)(count / 2);
    return step;
}

static bool passes_on(gfxmc_flow flow) {
    return flow != GFXMC_FLOW_JUMP && flow != GFXMC_FLOW_END;
}

static bool covers_target(const uint32_t *targets, size_t offset, int size) {
    for (size_t word = offset / 4 + 1; word < (offset + (size_t)size) / 4; word++)
        if (targets[word])
            return true;
    return false;
}

/* For a large routine, page faults would cost as much as the decoding. Room that stays unused costs nothing. */
#define RESERVE(job, array, wanted)                                                           \
    do {                                                                                      \
        if ((array)->capacity < (wanted) && (wanted) * sizeof *(array)->items >= HUGE_PAGE) { \
            job_free(job, (array)->items);                                                    \
            (array)->items = job_large(job, (wanted) * sizeof *(array)->items);               \
            (array)->capacity = (wanted);                                                     \
        }                                                                                     \
    } while (0)

static Step describe(Job *job, Routine *routine, const gfxmc_instruction *instruction, unsigned vgpr_msb) {
    Step step = describe_step(&routine->code.target, instruction, vgpr_msb,
                              ARRAY_ROOM(job, &routine->accesses, GFXMC_MAX_OPERANDS));
    routine->accesses.count += step.access_count;
    return step;
}

/* Once their array has stopped moving. */
static void point_at_accesses(Routine *routine) {
    const Access *accesses = routine->accesses.items;
    EACH (step, routine->steps) {
        step->accesses = accesses;
        accesses += step->access_count;
    }
}

/* What follows a word that is no instruction is data, and must not swallow the code that a branch goes to. */
static void read_steps(Job *job, Routine *routine) {
    size_t size = routine->code.size;
    routine->steps.count = routine->sites.count = routine->accesses.count = 0;
    RESERVE(job, &routine->steps, size / 4 + 2);
    RESERVE(job, &routine->sites, size / 4 + 2);
    RESERVE(job, &routine->accesses, size);
    ARRAY_ZERO(job, &routine->stack, size / 4 + 1);
    uint32_t *targets = routine->stack.items;
    bool is_data = routine->sets_vgpr_msb = false;
    for (size_t offset = 0; offset < size;) {
        gfxmc_instruction instruction;
        int length = decode_at(routine, offset, &instruction);
        Step *step = ARRAY_ADD(job, &routine->steps);
        Site *site = ARRAY_ADD(job, &routine->sites);
        *site = (Site){.offset = (uint32_t)offset, .flow = GFXMC_FLOW_END};
        is_data &= !targets[offset / 4];
        if (length < 0 || (is_data && covers_target(targets, offset, length))) {
            *step = (Step){0};
            set_put(step->groups.half, GROUP_INVALID, true);
            length = 4;
        } else {
            *step = describe(job, routine, &instruction, 0);
            routine->sets_vgpr_msb |= in_group(step, GROUP_SET_VGPR_MSB);
            site->flow = (uint8_t)gfxmc_control_flow(&instruction);
        }
        uint64_t target;
        if (site->flow != GFXMC_FLOW_NEXT && site->flow != GFXMC_FLOW_END && !is_relocated(routine, offset) &&
            gfxmc_branch_target(&instruction, offset, &target)) {
            site->has_target = true;
            site->target = (int64_t)target;
            targets[target < size ? target / 4 : size / 4] = true;
        }
        is_data |= in_group(step, GROUP_INVALID);
        offset += (size_t)length;
    }
    point_at_accesses(routine);
}

/* ---- Blocks ---- */

static Site *site_aimed_at(const Routine *routine, const Site *site) {
    uint32_t step = site->has_target ? step_at(routine, site->target) : NOWHERE;
    return step != NOWHERE && routine->sites.items[step].offset == site->target ? &routine->sites.items[step] : NULL;
}

/* Returns whether some jump or call goes to a place that stays unknown. */
static bool mark_block_starts(Routine *routine) {
    Site *sites = routine->sites.items;
    bool has_unknown = false;
    sites->starts_block = true;
    for (uint32_t i = 0; i < routine->sites.count; i++) {
        Site *target = site_aimed_at(routine, &sites[i]);
        if (target) {
            target->starts_block = true;
            target->arrivals += target->arrivals < 2;
            target->arrival = i;
        }
        if (i && sites[i - 1].flow != GFXMC_FLOW_NEXT)
            sites[i].starts_block = true;
    }
    for (uint32_t i = 0; i < routine->sites.count; i++) {
        if (sites[i].has_target || (sites[i].flow != GFXMC_FLOW_JUMP && sites[i].flow != GFXMC_FLOW_CALL))
            continue;
        sites[i].has_target = follow_long_branch(routine, i, &sites[i].target);
        has_unknown |= !sites[i].has_target;
        Site *target = site_aimed_at(routine, &sites[i]);
        if (target)
            target->starts_block = true;
    }
    return has_unknown;
}

static void cut_blocks(Job *job, Routine *routine) {
    routine->blocks.count = 0;
    for (uint32_t i = 0; i < routine->sites.count; i++) {
        if (routine->sites.items[i].starts_block)
            *ARRAY_ADD(job, &routine->blocks) = (BasicBlock){.first = i, .rank = NOWHERE};
        routine->sites.items[i].block = (uint32_t)routine->blocks.count - 1;
        routine->blocks.items[routine->blocks.count - 1].end = i + 1;
    }
    EACH (block, routine->blocks) {
        const Site *last = last_site(routine, block), *target = site_aimed_at(routine, last);
        block->successors[FALLS] =
            passes_on(last->flow) && block->end < routine->sites.count ? last->block + 1 : NOWHERE;
        block->successors[TAKEN] = target ? target->block : NOWHERE;
    }
}

/* Adds the blocks that `root` leads to, each after its successors. Until they are ranked, a rank counts the edges
 * that have been tried. */
static void search_from(Job *job, Routine *routine, uint32_t root) {
    BasicBlock *blocks = routine->blocks.items;
    routine->stack.count = 0;
    *ARRAY_ADD(job, &routine->stack) = root;
    blocks[root].rank = 0;
    while (routine->stack.count) {
        uint32_t index = routine->stack.items[routine->stack.count - 1];
        if (blocks[index].rank == 2) {
            blocks[index].is_certain = !root;
            *ARRAY_ADD(job, &routine->order) = index;
            routine->stack.count--;
            continue;
        }
        uint32_t next = blocks[index].successors[blocks[index].rank++ ? FALLS : TAKEN];
        if (next != NOWHERE && blocks[next].rank == NOWHERE) {
            blocks[next].rank = 0;
            *ARRAY_ADD(job, &routine->stack) = next;
        }
    }
}

/* Up to `guessing_limit`, any block may be an entry: in code without symbols, or for a jump through a register. */
static void order_blocks(Job *job, Routine *routine, uint64_t guessing_limit) {
    BasicBlock *blocks = routine->blocks.items;
    routine->order.count = 0;
    search_from(job, routine, 0);
    for (uint32_t i = 1; i < routine->blocks.count && routine->sites.items[blocks[i].first].offset < guessing_limit;
         i++)
        if (blocks[i].rank == NOWHERE)
            search_from(job, routine, i);
    uint32_t *order = routine->order.items, count = (uint32_t)routine->order.count;
    for (uint32_t i = 0; i < count; i++)
        blocks[order[i]].rank = count - 1 - i;
    for (uint32_t i = 0; i < routine->blocks.count; i++)
        if (blocks[i].rank != NOWHERE)
            order[blocks[i].rank] = i;
}

static void list_predecessors(Job *job, Routine *routine) {
    BasicBlock *blocks = routine->blocks.items;
    uint32_t total = 0;
    EACH (index, routine->order)
        for (int edge = 0; edge < 2; edge++)
            if (blocks[*index].successors[edge] != NOWHERE)
                blocks[blocks[*index].successors[edge]].first_predecessor++;
    EACH (block, routine->blocks) {
        total += block->first_predecessor;
        block->first_predecessor = total - block->first_predecessor;
    }
    ARRAY_ZERO(job, &routine->predecessors, total);
    EACH (index, routine->order)
        for (int edge = 0; edge < 2; edge++)
            if (blocks[*index].successors[edge] != NOWHERE) {
                BasicBlock *next = &blocks[blocks[*index].successors[edge]];
                routine->predecessors.items[next->first_predecessor + next->predecessor_count++] = *index;
            }
}

/* ---- VGPRs past 255 ---- */

static uint8_t vgpr_msb_after(const Step *step, uint8_t before) {
    return in_group(step, GROUP_SET_VGPR_MSB) ? (uint8_t)step->immediate : before;
}

/* A block takes its setting from the predecessor that comes first in the order. */
static void follow_vgpr_msb(Job *job, Routine *routine) {
    enum { IS_KNOWN = 256 };
    ARRAY_ZERO(job, &routine->stack, routine->blocks.count);
    uint32_t *settings = routine->stack.items;
    EACH (index, routine->order) {
        const BasicBlock *block = &routine->blocks.items[*index];
        uint8_t setting = (uint8_t)(settings[*index] |= IS_KNOWN);
        for (uint32_t i = block->first; i < block->end; i++)
            setting = vgpr_msb_after(&routine->steps.items[i], setting);
        for (int edge = FALLS; edge <= TAKEN; edge++)
            if (block->successors[edge] != NOWHERE && !settings[block->successors[edge]])
                settings[block->successors[edge]] = IS_KNOWN | setting;
    }
    routine->accesses.count = 0;
    uint8_t setting = 0;
    for (uint32_t i = 0; i < routine->steps.count; i++) {
        const Site *site = &routine->sites.items[i];
        gfxmc_instruction instruction;
        setting = site->starts_block ? (uint8_t)settings[site->block] : setting;
        if (decode_step(routine, i, &instruction))
            routine->steps.items[i] = describe(job, routine, &instruction, setting);
        setting = vgpr_msb_after(&routine->steps.items[i], setting);
    }
    point_at_accesses(routine);
}

void read_routine(Job *job, Routine *routine, const gfxmc_code *code, const Extent *extent) {
    routine->relocated = extent->relocated ? extent->relocated + extent->start / 4 : NULL;
    routine->code = *code;
    read_steps(job, routine);
    bool has_unknown = mark_block_starts(routine);
    cut_blocks(job, routine);
    order_blocks(job, routine, !has_unknown && extent->is_named ? 0 : extent->size ? extent->size : code->size);
    list_predecessors(job, routine);
    if (routine->sets_vgpr_msb)
        follow_vgpr_msb(job, routine);
}
