/* Sorted by their endings, downwards, each string is next to one that it can share a tail with. */
#include "container/elf_strings.h"

/* How many strings early a loop asks for their text. */
enum { AHEAD = 16 };

typedef struct Key {
    uint64_t bytes; /* eight, at the depth that the sort has reached, the last one highest */
    uint32_t string;
} Key;

static uint64_t bytes_at(const ElfString *string, size_t depth) {
    uint64_t bytes = 0;
    if (string->size >= depth + 8)
        memcpy(&bytes, string->text + string->size - depth - 8, 8);
    else
        for (size_t i = 0; i + depth < string->size; i++)
            bytes = bytes >> 8 | (uint64_t)(uint8_t)string->text[i] << 56;
    return bytes;
}

/* Moves the keys that are above the limit to the front, without a branch on them. */
static size_t partition(Key *keys, size_t count, uint64_t limit) {
    size_t above = 0;
    for (size_t i = 0; i < count; i++) {
        /* Member by member: a wide load would wait for the narrow stores of the step before. */
        uint64_t bytes = keys[i].bytes;
        uint32_t string = keys[i].string;
        keys[i].bytes = keys[above].bytes;
        keys[i].string = keys[above].string;
        keys[above].bytes = bytes;
        keys[above].string = string;
        above += bytes > limit;
    }
    return above;
}

static uint64_t median(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

typedef struct Run {
    Key *keys;
    size_t count, depth;
} Run;

/* Goes on to the first eight bytes from `depth` in which the strings differ, or in which they all end. */
static Run deeper(const ElfString *strings, Key *keys, size_t count, size_t depth) {
    for (;; depth += 8) {
        uint64_t differences = 0;
        for (size_t i = 0; i < count; i++) {
            const ElfString *later = &strings[keys[i + AHEAD < count ? i + AHEAD : i].string];
            __builtin_prefetch(later->text + (later->size > depth ? later->size - depth - 1 : 0));
            keys[i].bytes = bytes_at(&strings[keys[i].string], depth);
            differences |= keys[i].bytes ^ keys[0].bytes;
        }
        if (differences || !(uint8_t)keys[0].bytes)
            return (Run){keys, differences ? count : 0, depth};
    }
}

/* A quicksort, eight bytes at a time. Keys that equal the pivot are set apart once none is above it. */
static void sort_strings(Job *job, const ElfString *strings, Key *all, size_t total) {
    ARRAY(Run) waiting = {0};
    *ARRAY_ADD(job, &waiting) = deeper(strings, all, total, 0);
    for (uint64_t random = 1; waiting.count;)
        for (Run run = waiting.items[--waiting.count]; run.count > 1;) {
            Key *keys = run.keys;
            random = random * 6364136223846793005U + 1442695040888963407U;
            uint64_t pivot =
                median(keys[0].bytes, keys[(random >> 32) * run.count >> 32].bytes, keys[run.count / 2].bytes);
            size_t front = partition(keys, run.count, pivot);
            if (front > 1)
                *ARRAY_ADD(job, &waiting) = (Run){keys, front, run.depth};
            if (!front) {
                front = pivot ? partition(keys, run.count, pivot - 1) : run.count;
                if (front > 1 && (uint8_t)pivot)
                    *ARRAY_ADD(job, &waiting) = deeper(strings, keys, front, run.depth + 8);
            }
            run = (Run){keys + front, run.count - front, run.depth};
        }
}

void build_string_table(Job *job, ElfString *strings, size_t count, Buffer *table) {
    Key *keys = job_resize(job, NULL, count * sizeof(Key));
    size_t key_count = 0, total = 1;
    for (size_t i = 0; i < count; i++) {
        if (strings[i].size)
            keys[key_count++].string = (uint32_t)i;
        total += strings[i].size + 1;
    }
    sort_strings(job, strings, keys, key_count);
    char *start = ARRAY_ROOM(job, table, total), *out = start;
    *out++ = 0;
    for (size_t i = 0, written = 0; i < key_count; i++) {
        __builtin_prefetch(strings[keys[i + AHEAD < key_count ? i + AHEAD : i].string].text);
        ElfString *string = &strings[keys[i].string];
        if (string->size > written || memcmp(out - 1 - string->size, string->text, string->size) != 0) {
            out = (char *)memcpy(out, string->text, string->size) + string->size;
            *out++ = 0;
            written = string->size;
        }
        string->offset = (uint32_t)((size_t)(out - start) - 1 - string->size);
    }
    table->count = (size_t)(out - start);
    job_free(job, keys);
}
