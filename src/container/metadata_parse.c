/* YAML to MessagePack. */
#include <stdarg.h>
#include <stdio.h>
#include <yaml.h>

#include "container/metadata_tree.h"
#include "core/message.h"
#include "support/bytes.h"

typedef struct Mark {
    uint32_t line, column;
} Mark;

typedef struct Node {
    msgpack_object object;
    Mark mark;
} Node;

/* Where a node of the finished tree came from. */
typedef struct Origin {
    const msgpack_object *object;
    Mark mark;
} Origin;

typedef struct Reader {
    Job *job;
    yaml_parser_t parser;
    yaml_event_t event;
    ARRAY(Node) stack; /* each open collection, followed by what it holds so far */
    ARRAY(Origin) origins;
    size_t open[MAX_METADATA_DEPTH], depth;
    MetadataProblem *problem;
} Reader;

static Mark mark_of(yaml_mark_t mark) {
    return (Mark){(uint32_t)mark.line, (uint32_t)mark.column};
}

PRINTF_LIKE(3) static bool refuse(Reader *reader, Mark mark, const char *format, ...) {
    reader->problem->line = mark.line;
    reader->problem->column = mark.column;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->problem->message, GFXMC_MAX_MESSAGE, format, arguments);
    va_end(arguments);
    return false;
}

static bool refuse_syntax(Reader *reader, const char *yaml) {
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_MEMORY_ERROR || parser->error == YAML_NO_ERROR) /* libyaml does not note every shortage */
        job_abandon(reader->job, GFXMC_NO_MEMORY);
    Mark mark = mark_of(parser->problem_mark);
    if (parser->error == YAML_READER_ERROR) {
        mark = (Mark){0};
        for (size_t i = 0; i < parser->problem_offset; i++)
            mark = yaml[i] == '\n' ? (Mark){mark.line + 1, 0} : (Mark){mark.line, mark.column + 1};
    }
    return refuse(reader, mark, "the metadata is not valid YAML: %s%s%s", parser->problem, parser->context ? " " : "",
                  parser->context ? parser->context : "");
}

static bool expects_key(const Reader *reader) {
    size_t owner = reader->depth ? reader->open[reader->depth - 1] : 0;
    return reader->depth && reader->stack.items[owner].object.type == MSGPACK_OBJECT_MAP &&
           (reader->stack.count - owner) % 2;
}

/* Whether the text is one of the words in `words`, in lower case, upper case or with a capital. */
static bool is_among(const char *text, const char *words) {
    char word[8] = " ";
    size_t size = strlen(text);
    for (size_t i = 0; i < size && size < 6; i++)
        word[i + 1] = (char)(text[i] | 32);
    return size && size < 6 && (word[size + 1] = ' ') && strstr(words, word);
}

static bool apply_tag(const char *tag, const char *text, size_t size, msgpack_object *out) {
    if (!tag || strcmp(tag, "!") == 0 || strcmp(tag, YAML_STR_TAG) == 0) {
        *out = scalar_from_text(text, size);
    } else if (strcmp(tag, "!int") == 0) {
        return integer_from_text(text, size, out);
    } else if (strcmp(tag, "!float") == 0) {
        return real_from_text(text, size, out);
    } else if (strcmp(tag, "!bool") == 0) {
        *out = (msgpack_object){MSGPACK_OBJECT_BOOLEAN, .via.boolean = is_among(text, " true yes on y ")};
        return out->via.boolean || is_among(text, " false no off n ");
    } else if (strcmp(tag, "!nil") == 0) {
        out->type = MSGPACK_OBJECT_NIL;
    } else {
        *out = (msgpack_object){MSGPACK_OBJECT_STR, .via.str = {(uint32_t)size, text}};
    }
    return true;
}

/* As in LLVM, a key's tag means nothing, and a missing value is an empty list. */
static bool add_scalar(Reader *reader, Mark mark) {
    const yaml_event_t *event = &reader->event;
    bool is_key = expects_key(reader);
    const char *tag = is_key ? NULL : (const char *)event->data.scalar.tag;
    size_t size = event->data.scalar.length;
    const char *text = job_string(reader->job, (const char *)event->data.scalar.value, size);
    Node *node = ARRAY_ADD(reader->job, &reader->stack);
    *node = (Node){{.type = MSGPACK_OBJECT_ARRAY}, mark};
    if (!size && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        return !is_key || refuse(reader, mark, "a key is missing here");
    return apply_tag(tag, text, size, &node->object) ||
           refuse(reader, mark, "'%.*s' cannot be read as %s", quoted_size(size), text, tag);
}

static bool open_collection(Reader *reader, Mark mark, msgpack_object_type type) {
    if (expects_key(reader))
        return refuse(reader, mark, "a key in metadata cannot be a list or a map");
    if (reader->depth == MAX_METADATA_DEPTH)
        return refuse(reader, mark, "the metadata nests more than %d deep", MAX_METADATA_DEPTH);
    reader->open[reader->depth++] = reader->stack.count;
    *ARRAY_ADD(reader->job, &reader->stack) = (Node){{.type = type}, mark};
    return true;
}

static int compare_nodes(const void *a, const void *b) {
    return compare_keys(&((const Node *)a)->object, &((const Node *)b)->object);
}

/* How many nodes from the start are pairs with rising keys. */
static size_t ordered_nodes(const Node *nodes, size_t count) {
    size_t ordered = count ? 2 : 0;
    while (ordered < count && compare_nodes(&nodes[ordered - 2], &nodes[ordered]) < 0)
        ordered += 2;
    return ordered;
}

static bool sort_pairs(Reader *reader, Node *nodes, size_t count) {
    if (ordered_nodes(nodes, count) == count)
        return true;
    qsort(nodes, count / 2, 2 * sizeof *nodes, compare_nodes);
    size_t repeat = ordered_nodes(nodes, count);
    if (repeat == count)
        return true;
    Mark a = nodes[repeat - 2].mark, b = nodes[repeat].mark;
    return refuse(reader, a.line > b.line ? a : b, "this key is already in the map");
}

static void place_node(Reader *reader, const Node *node, msgpack_object *place) {
    *place = node->object;
    *ARRAY_ADD(reader->job, &reader->origins) = (Origin){place, node->mark};
}

static bool close_collection(Reader *reader) {
    size_t start = reader->open[--reader->depth] + 1, count = reader->stack.count - start;
    Node *nodes = reader->stack.items + start;
    msgpack_object *owner = &nodes[-1].object;
    reader->stack.count = start;
    if (owner->type == MSGPACK_OBJECT_ARRAY) {
        owner->via.array = (msgpack_object_array){(uint32_t)count, NEW(reader->job, msgpack_object, count)};
        for (size_t i = 0; i < count; i++)
            place_node(reader, &nodes[i], &owner->via.array.ptr[i]);
        return true;
    }
    if (!sort_pairs(reader, nodes, count))
        return false;
    owner->via.map = (msgpack_object_map){(uint32_t)(count / 2), NEW(reader->job, msgpack_object_kv, count / 2)};
    for (size_t i = 0; i < count; i++)
        place_node(reader, &nodes[i], i % 2 ? &owner->via.map.ptr[i / 2].val : &owner->via.map.ptr[i / 2].key);
    return true;
}

static bool take_event(Reader *reader) {
    Mark mark = mark_of(reader->event.start_mark);
    switch (reader->event.type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(reader, mark);
    case YAML_SEQUENCE_START_EVENT:
        return open_collection(reader, mark, MSGPACK_OBJECT_ARRAY);
    case YAML_MAPPING_START_EVENT:
        return open_collection(reader, mark, MSGPACK_OBJECT_MAP);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return close_collection(reader);
    case YAML_ALIAS_EVENT:
        return refuse(reader, mark, "metadata cannot use a YAML alias; put text that starts with '*' in quotes");
    case YAML_STREAM_END_EVENT:
        return refuse(reader, (Mark){0}, "the metadata is empty");
    default:
        return true;
    }
}

/* Only the first document counts. It ends up alone on the stack. */
static bool read_document(Reader *reader, const char *yaml, size_t size) {
    if (!yaml_parser_initialize(&reader->parser))
        job_abandon(reader->job, GFXMC_NO_MEMORY);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)yaml, size);
    yaml_parser_set_encoding(&reader->parser, YAML_UTF8_ENCODING);
    while (reader->depth || !reader->stack.count) {
        yaml_event_delete(&reader->event);
        if (!yaml_parser_parse(&reader->parser, &reader->event))
            return refuse_syntax(reader, yaml);
        if (!take_event(reader))
            return false;
    }
    return true;
}

static bool check_document(Reader *reader, MetadataKind kind) {
    Node *root = reader->stack.items;
    char message[GFXMC_MAX_MESSAGE];
    const msgpack_object *wrong = check_metadata(reader->job, kind, &root->object, true, message);
    if (!wrong)
        return true;
    Mark mark = root->mark;
    for (size_t i = 0; i < reader->origins.count; i++)
        if (reader->origins.items[i].object == wrong)
            mark = reader->origins.items[i].mark;
    return refuse(reader, mark, "%s", message);
}

static void release_parser(void *argument) {
    Reader *reader = argument;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

typedef struct Compilation {
    MetadataKind kind;
    const char *yaml;
    size_t size;
    MetadataProblem *problem;
    gfxmc_bytes *packed;
} Compilation;

static void compile(Job *job, void *argument) {
    Compilation *compilation = argument;
    Reader *reader = NEW(job, Reader, 1);
    reader->job = job;
    reader->problem = compilation->problem;
    job_defer(job, release_parser, reader);
    if (!read_document(reader, compilation->yaml, compilation->size) || !check_document(reader, compilation->kind))
        return;
    Buffer packed = {0};
    (void)ARRAY_ROOM(job, &packed, compilation->size);
    pack_metadata(job, &packed, &reader->stack.items->object);
    *compilation->packed = job_hand_over(job, packed.items, packed.count);
}

/* The tree has a job of its own, so that a source with thousands of documents holds only one at a time. */
bool compile_metadata(Job *job, MetadataKind kind, const char *yaml, size_t size, Buffer *out,
                      MetadataProblem *problem) {
    gfxmc_bytes *packed = job_bytes(job);
    gfxmc_status status = job_run(NULL, compile, &(Compilation){kind, yaml, size, problem, packed});
    if (status != GFXMC_OK)
        job_abandon(job, status);
    bool succeeded = packed->size;
    buffer_add(job, out, packed->data, packed->size);
    gfxmc_bytes_free(packed);
    return succeeded;
}
