/* What the runtime requires of metadata. Keys that the rules do not name may hold anything. */
#include "container/metadata_tree.h"
#include "core/message.h"

typedef enum Shape { INTEGER, BOOLEAN, STRING, MAP } Shape;
typedef enum MapKind { DOCUMENT, KERNEL, ARGUMENT } MapKind;
typedef enum Choices { ANY, LANGUAGES, VALUE_KINDS, ADDRESS_SPACES, ACCESSES } Choices;

enum { ANY_COUNT = 255 };

typedef struct Rule {
    uint8_t owner; /* MapKind */
    char key[32];
    uint8_t shape;
    bool required;
    uint8_t count;   /* not 0: a list of so many */
    uint8_t choices; /* of a string */
    uint8_t inner;   /* the MapKind of a map */
} Rule;

/* By owner, and the required keys first. */
static const Rule rules[] = {
    {DOCUMENT, "amdhsa.version", INTEGER, .required = true, .count = 2},
    {DOCUMENT, "amdhsa.kernels", MAP, .required = true, .count = ANY_COUNT, .inner = KERNEL},
    {DOCUMENT, "amdhsa.printf", STRING, .count = ANY_COUNT},

    {KERNEL, ".name", STRING, .required = true},
    {KERNEL, ".symbol", STRING, .required = true},
    {KERNEL, ".kernarg_segment_size", INTEGER, .required = true},
    {KERNEL, ".kernarg_segment_align", INTEGER, .required = true},
    {KERNEL, ".group_segment_fixed_size", INTEGER, .required = true},
    {KERNEL, ".private_segment_fixed_size", INTEGER, .required = true},
    {KERNEL, ".wavefront_size", INTEGER, .required = true},
    {KERNEL, ".sgpr_count", INTEGER, .required = true},
    {KERNEL, ".vgpr_count", INTEGER, .required = true},
    {KERNEL, ".max_flat_workgroup_size", INTEGER, .required = true},
    {KERNEL, ".args", MAP, .count = ANY_COUNT, .inner = ARGUMENT},
    {KERNEL, ".language", STRING, .choices = LANGUAGES},
    {KERNEL, ".language_version", INTEGER, .count = 2},
    {KERNEL, ".reqd_workgroup_size", INTEGER, .count = 3},
    {KERNEL, ".workgroup_size_hint", INTEGER, .count = 3},
    {KERNEL, ".cluster_dims", INTEGER, .count = 3},
    {KERNEL, ".vec_type_hint", .shape = STRING},
    {KERNEL, ".device_enqueue_symbol", .shape = STRING},
    {KERNEL, ".sgpr_spill_count", .shape = INTEGER},
    {KERNEL, ".vgpr_spill_count", .shape = INTEGER},
    {KERNEL, ".uses_dynamic_stack", .shape = BOOLEAN},
    {KERNEL, ".workgroup_processor_mode", .shape = INTEGER},
    {KERNEL, ".uniform_work_group_size", .shape = INTEGER},

    {ARGUMENT, ".size", INTEGER, .required = true},
    {ARGUMENT, ".offset", INTEGER, .required = true},
    {ARGUMENT, ".value_kind", STRING, .required = true, .choices = VALUE_KINDS},
    {ARGUMENT, ".name", .shape = STRING},
    {ARGUMENT, ".type_name", .shape = STRING},
    {ARGUMENT, ".pointee_align", .shape = INTEGER},
    {ARGUMENT, ".address_space", STRING, .choices = ADDRESS_SPACES},
    {ARGUMENT, ".access", STRING, .choices = ACCESSES},
    {ARGUMENT, ".actual_access", STRING, .choices = ACCESSES},
    {ARGUMENT, ".is_const", .shape = BOOLEAN},
    {ARGUMENT, ".is_restrict", .shape = BOOLEAN},
    {ARGUMENT, ".is_volatile", .shape = BOOLEAN},
    {ARGUMENT, ".is_pipe", .shape = BOOLEAN},
};

/* Each list ends with an empty string. */
static const char *choices_of(Choices choices) {
    switch (choices) {
    case LANGUAGES:
        return "OpenCL C\0OpenCL C++\0HCC\0HIP\0OpenMP\0Assembler\0";
    case ADDRESS_SPACES:
        return "global\0private\0constant\0local\0generic\0region\0";
    case ACCESSES:
        return "read_only\0write_only\0read_write\0";
    default:
        return "by_value\0global_buffer\0dynamic_shared_pointer\0sampler\0image\0pipe\0queue\0"
               "hidden_block_count_x\0hidden_block_count_y\0hidden_block_count_z\0"
               "hidden_group_size_x\0hidden_group_size_y\0hidden_group_size_z\0"
               "hidden_remainder_x\0hidden_remainder_y\0hidden_remainder_z\0"
               "hidden_global_offset_x\0hidden_global_offset_y\0hidden_global_offset_z\0"
               "hidden_grid_dims\0hidden_none\0hidden_printf_buffer\0hidden_hostcall_buffer\0hidden_heap_v1\0"
               "hidden_default_queue\0hidden_completion_action\0hidden_multigrid_sync_arg\0"
               "hidden_dynamic_lds_size\0hidden_private_base\0hidden_shared_base\0hidden_queue_ptr\0";
    }
}

#define EACH_CHOICE(choice, rule) \
    for (const char *(choice) = choices_of((rule)->choices); *(choice); (choice) += strlen(choice) + 1)

typedef struct Checker {
    Job *job;
    bool mend;
    Message message;
} Checker;

static const msgpack_object *check_map(Checker *checker, msgpack_object *map, MapKind kind);

static bool has_shape(const msgpack_object *node, Shape shape) {
    static const uint8_t types[] = {MSGPACK_OBJECT_POSITIVE_INTEGER, MSGPACK_OBJECT_BOOLEAN, MSGPACK_OBJECT_STR,
                                    MSGPACK_OBJECT_MAP};
    return node->type == types[shape] || (shape == INTEGER && node->type == MSGPACK_OBJECT_NEGATIVE_INTEGER);
}

static const msgpack_object *check_choice(Checker *checker, const msgpack_object *node, const Rule *rule) {
    EACH_CHOICE (choice, rule)
        if (string_is(node, choice))
            return NULL;
    Suggestions suggestions = {.word = node->via.str.ptr, .size = node->via.str.size};
    EACH_CHOICE (choice, rule)
        consider_name(&suggestions, choice);
    say(&checker->message, "'%.*s' is no value of %s", quoted_size(suggestions.size), suggestions.word, rule->key);
    say_suggestions(&checker->message, &suggestions);
    EACH_CHOICE (choice, rule)
        if (!suggestions.count && checker->message.size < GFXMC_MAX_MESSAGE / 3)
            say(&checker->message, "%s%s", choice == choices_of(rule->choices) ? "; some are " : ", ", choice);
    return node;
}

static const msgpack_object *check_item(Checker *checker, msgpack_object *node, const Rule *rule) {
    static const char shape_names[][16] = {"an integer", "true or false", "a string", "a map"};
    if (checker->mend && node->type == MSGPACK_OBJECT_STR && rule->shape != STRING)
        *node = scalar_from_text(node->via.str.ptr, node->via.str.size);
    if (!has_shape(node, rule->shape)) {
        say(&checker->message, "%s%s must be %s%s", rule->count ? "each item of " : "", rule->key,
            shape_names[rule->shape],
            rule->shape == STRING && !is_collection(node) ? "; write !str before text that reads as a number" : "");
        return node;
    }
    if (rule->shape == MAP)
        return check_map(checker, node, rule->inner);
    return rule->choices ? check_choice(checker, node, rule) : NULL;
}

static const msgpack_object *check_value(Checker *checker, msgpack_object *node, const Rule *rule) {
    if (!rule->count)
        return check_item(checker, node, rule);
    if (node->type != MSGPACK_OBJECT_ARRAY || (rule->count != ANY_COUNT && node->via.array.size != rule->count)) {
        say(&checker->message, "%s must be a list", rule->key);
        if (rule->count != ANY_COUNT)
            say(&checker->message, " of %u integers", rule->count);
        return node;
    }
    const msgpack_object *wrong = NULL;
    for (uint32_t i = 0; i < node->via.array.size && !wrong; i++)
        wrong = check_item(checker, &node->via.array.ptr[i], rule);
    return wrong;
}

static const Rule *find_rule(const Rule *rule, const Rule *end, const msgpack_object *key) {
    size_t size = key->type == MSGPACK_OBJECT_STR ? key->via.str.size : 0;
    for (; rule < end && size && size < sizeof rule->key; rule++)
        if (!rule->key[size] && rule->key[size - 1] && memcmp(rule->key, key->via.str.ptr, size) == 0)
            return rule;
    return NULL;
}

static const msgpack_object *check_map(Checker *checker, msgpack_object *map, MapKind kind) {
    static const char owner_names[][16] = {"the metadata", "this kernel", "this argument"};
    const Rule *first = rules, *end = rules + sizeof rules / sizeof *rules;
    while (end[-1].owner != kind)
        end--;
    while (first->owner != kind)
        first++;
    uint64_t present = 0;
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const Rule *rule = find_rule(first, end, &map->via.map.ptr[i].key);
        const msgpack_object *wrong = rule ? check_value(checker, &map->via.map.ptr[i].val, rule) : NULL;
        if (wrong)
            return wrong;
        present |= rule ? 1ULL << (rule - first) : 0;
    }
    for (const Rule *rule = first; rule < end && rule->required; rule++)
        if (!(present >> (rule - first) & 1)) {
            say(&checker->message, "%s has no %s", owner_names[kind], rule->key);
            return map;
        }
    return NULL;
}

/* ---- PAL ---- */

/* The value of a key, which is added in its place if it is missing and may be. */
static msgpack_object *provide(Checker *checker, msgpack_object *map, const char *key, msgpack_object_type type) {
    msgpack_object *found = metadata_at(map, key);
    if (found || !checker->mend || !map || map->type != MSGPACK_OBJECT_MAP)
        return found;
    msgpack_object_kv added = {scalar_from_text(key, strlen(key)), {.type = type}};
    msgpack_object_map *pairs = &map->via.map;
    msgpack_object_kv *grown = NEW(checker->job, msgpack_object_kv, pairs->size + 1), *slot = grown;
    for (uint32_t i = 0; i < pairs->size; i++) {
        bool comes_first = compare_keys(&pairs->ptr[i].key, &added.key) < 0;
        grown[i + !comes_first] = pairs->ptr[i];
        slot += comes_first;
    }
    *pairs = (msgpack_object_map){pairs->size + 1, grown};
    *slot = added;
    return &slot->val;
}

static int compare_pairs(const void *a, const void *b) {
    return compare_keys(&((const msgpack_object_kv *)a)->key, &((const msgpack_object_kv *)b)->key);
}

/* A register's number may be followed by its name: '0x2c0a (SPI_SHADER_PGM_RSRC1_PS)'. */
static const msgpack_object *check_registers(Checker *checker, msgpack_object_map registers) {
    for (uint32_t i = 0; i < registers.size; i++) {
        msgpack_object *key = &registers.ptr[i].key;
        if (key->type != MSGPACK_OBJECT_STR)
            continue;
        size_t size = 0;
        while (size < key->via.str.size && !strchr(" (", key->via.str.ptr[size]))
            size++;
        if (!checker->mend || !integer_from_text(key->via.str.ptr, size, key)) {
            say(&checker->message, "a key of .registers must start with the register's number");
            return key;
        }
    }
    if (checker->mend && registers.size)
        qsort(registers.ptr, registers.size, sizeof *registers.ptr, compare_pairs);
    for (uint32_t i = 1; checker->mend && i < registers.size; i++)
        if (compare_pairs(&registers.ptr[i - 1], &registers.ptr[i]) == 0) {
            say(&checker->message, "register %#llx is given twice", (unsigned long long)registers.ptr[i].key.via.u64);
            return &registers.ptr[0].key;
        }
    return NULL;
}

/* The first pipeline always has .registers. */
static const msgpack_object *check_pal(Checker *checker, msgpack_object *root) {
    msgpack_object *pipelines = provide(checker, root, "amdpal.pipelines", MSGPACK_OBJECT_ARRAY);
    if (checker->mend && pipelines && pipelines->type == MSGPACK_OBJECT_ARRAY && !pipelines->via.array.size) {
        pipelines->via.array = (msgpack_object_array){1, NEW(checker->job, msgpack_object, 1)};
        pipelines->via.array.ptr->type = MSGPACK_OBJECT_MAP;
    }
    msgpack_object_array items = metadata_items(pipelines);
    msgpack_object *registers = provide(checker, items.size ? items.ptr : NULL, ".registers", MSGPACK_OBJECT_MAP);
    if (checker->mend && registers && registers->type == MSGPACK_OBJECT_ARRAY && !registers->via.array.size)
        registers->type = MSGPACK_OBJECT_MAP;
    if (registers && registers->type == MSGPACK_OBJECT_MAP)
        return check_registers(checker, registers->via.map);
    say(&checker->message, "amdpal.pipelines must be a list of maps, and .registers a map");
    return pipelines ? pipelines : root;
}

const msgpack_object *check_metadata(Job *job, MetadataKind kind, msgpack_object *root, bool mend,
                                     char message[GFXMC_MAX_MESSAGE]) {
    Checker checker = {job, mend, begin_message(message)};
    if (root->type != MSGPACK_OBJECT_MAP) {
        say(&checker.message, "the metadata must be a YAML map");
        return root;
    }
    return kind == METADATA_PAL ? check_pal(&checker, root) : check_map(&checker, root, DOCUMENT);
}
