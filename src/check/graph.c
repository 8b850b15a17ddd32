/* A routine's control-flow graph in Graphviz DOT, with its loops, instruction mix and findings. */
#include <inttypes.h>

#include "check/checker.h"
#include "check/views.h"
#include "support/demangle.h"

enum { FAULTS_SHOWN = 4, NAME_SHOWN = 100 };

/* A block's place among the loops. A loop is named by its head, the block that its back edges go to. */
typedef struct Nest {
    uint32_t loop;        /* the innermost one round it, apart from its own; or NOWHERE */
    uint32_t outermost;   /* a step towards the outermost loop found so far, or itself */
    uint32_t first, next; /* the blocks directly in a head's loop, as a list */
    size_t first_fault;
    bool is_head;
} Nest;

typedef struct Graph {
    Checker checker;
    Output *out;
    struct Liveness *liveness;
    const LiveCount *live;
    ARRAY(Nest) nests;
    ARRAY(uint32_t) pending;
} Graph;

#define PRINT(graph, ...) buffer_format((graph)->checker.job, &(graph)->out->text, __VA_ARGS__)

/* ---- Loops ---- */

static uint32_t outermost_of(Nest *nests, uint32_t block) {
    for (; nests[block].outermost != block; block = nests[block].outermost)
        nests[block].outermost = nests[nests[block].outermost].outermost;
    return block;
}

/* Only those that are ranked no earlier than the head can be in its loop. */
static void add_predecessors(Graph *graph, uint32_t index, uint32_t head) {
    const Routine *routine = &graph->checker.routine;
    const BasicBlock *blocks = routine->blocks.items;
    for (uint32_t i = 0; i < blocks[index].predecessor_count; i++) {
        uint32_t before = routine->predecessors.items[blocks[index].first_predecessor + i];
        if (blocks[before].rank >= blocks[head].rank)
            *ARRAY_ADD(graph->checker.job, &graph->pending) = before;
    }
}

/* Inner loops first, so that an outer one takes each of them in as a whole. */
static void find_loops(Graph *graph) {
    const Routine *routine = &graph->checker.routine;
    ARRAY_ZERO(graph->checker.job, &graph->nests, routine->blocks.count);
    Nest *nests = graph->nests.items;
    for (uint32_t i = 0; i < routine->blocks.count; i++)
        nests[i] = (Nest){NOWHERE, i, NOWHERE, NOWHERE, 0, false};
    for (size_t rank = routine->order.count; rank--;) {
        uint32_t head = routine->order.items[rank];
        add_predecessors(graph, head, head);
        nests[head].is_head = graph->pending.count;
        while (graph->pending.count) {
            uint32_t block = outermost_of(nests, graph->pending.items[--graph->pending.count]);
            if (block == head)
                continue;
            nests[block].loop = nests[block].outermost = head;
            nests[block].next = nests[head].first;
            nests[head].first = block;
            add_predecessors(graph, block, head);
        }
    }
}

/* ---- Nodes ---- */

/* For an HTML-like label. Anything but printable ASCII becomes a question mark. */
static void print_escaped(Graph *graph, const char *text, size_t size) {
    for (const char *at = text; at < text + size; at++)
        PRINT(graph, strchr("&<>\"\\[]", *at) ? "&#%d;" : "%c", *at < ' ' || *at > '~' ? '?' : *at);
}

static void print_mix(Graph *graph, const BasicBlock *block) {
    static const struct {
        InstructionGroup group;
        char name[8];
    } units[] = {{GROUP_MFMA, "matrix"}, {GROUP_WMMA, "matrix"},   {GROUP_VALU, "VALU"},  {GROUP_VMEM, "VMEM"},
                 {GROUP_DS, "LDS"},      {GROUP_SMEM, "SMEM"},     {GROUP_WAIT, "wait"},  {GROUP_NOP, "nop"},
                 {GROUP_SALU, "SALU"},   {GROUP_BRANCH, "branch"}, {GROUP_COUNT, "other"}};
    enum { UNIT_COUNT = sizeof units / sizeof *units };
    const Routine *routine = &graph->checker.routine;
    unsigned counts[UNIT_COUNT] = {0};
    LiveCount peak = {0};
    for (uint32_t i = block->first; i < block->end; i++) {
        size_t unit = 0;
        while (unit < UNIT_COUNT - 1 && !in_group(&routine->steps.items[i], units[unit].group))
            unit++;
        counts[unit]++;
        const LiveCount *live = &graph->live[routine->sites.items[i].offset / 4];
        for (int file = 0; file < 3; file++)
            peak.of[file] = live->of[file] > peak.of[file] ? live->of[file] : peak.of[file];
    }
    const char *separator = "<br/>";
    for (size_t unit = 0; unit < UNIT_COUNT; unit++)
        if (counts[unit]) {
            PRINT(graph, "%s%u %s", separator, counts[unit], units[unit].name);
            separator = ", ";
        }
    PRINT(graph, "<br/><font color=\"#555555\">live at most: %u v, ", peak.of[GFXMC_VGPR]);
    if (peak.of[GFXMC_AGPR])
        PRINT(graph, "%u a, ", peak.of[GFXMC_AGPR]);
    PRINT(graph, "%u s</font>", peak.of[GFXMC_SGPR]);
}

static void print_fault(Graph *graph, const Fault *fault) {
    const char *message = graph->checker.text.items + fault->message;
    gfxmc_rule rule;
    gfxmc_rule_at(fault->rule, &rule);
    PRINT(graph, "<br/><font color=\"#b00020\">");
    if (fault->step != NOWHERE)
        PRINT(graph, "+0x%" PRIx32 " ", graph->checker.routine.sites.items[fault->step].offset);
    PRINT(graph, "<b>%s</b>:<br/>", rule.name);
    print_escaped(graph, message, strlen(message));
    PRINT(graph, "</font>");
}

static void print_block(Graph *graph, uint32_t index) {
    const Checker *checker = &graph->checker;
    const BasicBlock *block = &checker->routine.blocks.items[index];
    uint32_t count = block->end - block->first;
    PRINT(graph, "  b%" PRIu32 " [label=<<b>+0x%" PRIx32 "</b>  %" PRIu32 " instruction%s", index,
          checker->routine.sites.items[block->first].offset, count, count == 1 ? "" : "s");
    print_mix(graph, block);
    size_t faults = 0;
    for (size_t i = graph->nests.items[index].first_fault;
         i < checker->faults.count && checker->faults.items[i].step < block->end; i++)
        if (faults++ < FAULTS_SHOWN)
            print_fault(graph, &checker->faults.items[i]);
    if (faults > FAULTS_SHOWN)
        PRINT(graph, "<br/>and %zu more findings", faults - FAULTS_SHOWN);
    PRINT(graph, ">%s%s];\n", faults ? ", color=\"#b00020\", fillcolor=\"#fdecea\"" : "",
          block->successors[FALLS] == NOWHERE && block->successors[TAKEN] == NOWHERE ? ", peripheries=2" : "");
    output_drain(checker->job, graph->out);
}

/* A block, and if it is a head then all of its loop. */
static void print_nest(Graph *graph, uint32_t root) {
    const Nest *nests = graph->nests.items;
    for (uint32_t at = root;; at = nests[at].next) {
        for (;; at = nests[at].first) {
            if (nests[at].is_head)
                PRINT(graph,
                      "  subgraph cluster_%" PRIu32 " {\n  label=\"loop\"; labeljust=l; style=\"rounded,filled\"; "
                      "color=\"#1f6feb\"; fillcolor=\"#1f6feb14\";\n",
                      at);
            print_block(graph, at);
            if (nests[at].first == NOWHERE)
                break;
        }
        PRINT(graph, "%s", nests[at].is_head ? "  }\n" : "");
        for (; at != root && nests[at].next == NOWHERE; at = nests[at].loop)
            PRINT(graph, "  }\n");
        if (at == root)
            return;
    }
}

static void print_edges(Graph *graph, uint32_t index) {
    const Routine *routine = &graph->checker.routine;
    const BasicBlock *block = &routine->blocks.items[index];
    for (int edge = FALLS; edge <= TAKEN; edge++) {
        uint32_t next = block->successors[edge];
        if (next == NOWHERE)
            continue;
        gfxmc_instruction branch;
        bool is_named = edge == TAKEN && decode_step(routine, block->end - 1, &branch);
        /* A back edge is written from its head, so that the layout keeps the head on top. */
        bool goes_back = routine->blocks.items[next].rank <= block->rank;
        PRINT(graph, "  b%" PRIu32 " -> b%" PRIu32 " [label=\" %s\"%s];\n", goes_back ? next : index,
              goes_back ? index : next, is_named ? gfxmc_mnemonic(&branch) : "",
              goes_back ? ", dir=back, color=\"#1f6feb\", penwidth=2" : "");
    }
    output_drain(graph->checker.job, graph->out);
}

static void print_title(Graph *graph) {
    const Checker *checker = &graph->checker;
    Buffer name = {0};
    add_demangled(checker->job, &name, checker->extent->name);
    PRINT(graph, "digraph {\n  graph [fontname=Helvetica, labelloc=t, label=<<b>");
    print_escaped(graph, name.items, name.count < NAME_SHOWN ? name.count : NAME_SHOWN);
    PRINT(graph, "%s</b> (%s)", name.count > NAME_SHOWN ? "..." : "", checker->routine.code.target.processor->name);
    job_free(checker->job, name.items);
    EACH (fault, checker->faults)
        if (fault->step == NOWHERE)
            print_fault(graph, fault);
    PRINT(graph, ">];\n  node [fontname=Helvetica, fontsize=11, shape=box, style=filled, fillcolor=white];\n"
                 "  edge [fontname=Helvetica, fontsize=10];\n");
}

void write_graphs(Job *job, const CodeObject *object, const char *pattern, Output *out) {
    Graph graph = {.checker = {.job = job, .object = object}, .out = out};
    const Checker *checker = &graph.checker;
    const Routine *routine = &checker->routine;
    Extents extents = find_extents(job, object, pattern);
    EACH (extent, extents) {
        check_extent(&graph.checker, extent, NULL);
        graph.live = count_live(job, &graph.liveness, &routine->code);
        find_loops(&graph);
        for (size_t index = 0, fault = 0; index < routine->blocks.count; index++) {
            while (fault < checker->faults.count &&
                   checker->faults.items[fault].step < routine->blocks.items[index].first)
                fault++;
            graph.nests.items[index].first_fault = fault;
        }
        print_title(&graph);
        EACH (index, routine->order)
            if (graph.nests.items[*index].loop == NOWHERE)
                print_nest(&graph, *index);
        EACH (index, routine->order)
            print_edges(&graph, *index);
        PRINT(&graph, "}\n");
    }
}
