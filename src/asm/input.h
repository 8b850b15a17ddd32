/* The stack of texts being read: files, and the expansions of macros and repetitions. */
#ifndef GFXMC_ASM_INPUT_H
#define GFXMC_ASM_INPUT_H

#include "asm/assembler.h"

/* A preprocessor's `# 12 "name"`: the line after `line` is line `number` of that file. */
typedef struct LineMarker {
    size_t line, number;
    const char *name;
} LineMarker;

typedef struct File {
    gfxmc_input input;
    const char *text; /* ready to read, or NULL while only .incbin has wanted the file */
    size_t size;
    bool described; /* -g has given it a `number` */
    uint32_t number;
    ARRAY(size_t) line_starts; /* found when a line's number is first needed */
    ARRAY(LineMarker) markers; /* likewise */
} File;

typedef enum FrameKind { FRAME_FILE, FRAME_MACRO, FRAME_REPETITION } FrameKind;

/* What remains of a frame for the sake of Places. A position in a file is an offset, and one in an expansion holds a
 * line, counted from the start of the body, above COLUMN_BITS bits of column. */
struct Origin {
    FrameKind kind;
    File *file;
    const Name *macro;
    Place call, body;
};

enum { COLUMN_BITS = 24 };

/* Text of a body, and what is put in after it. */
typedef struct Piece {
    Span text;
    int insertion; /* a parameter's index, or one of those below */
} Piece;

enum { INSERT_NOTHING = -1, INSERT_CALL_COUNT = -2, INSERT_OWN_COUNT = -3 };

typedef ARRAY(Piece) Pieces;

/* Frames are kept when they end, so that the next one at that depth reuses the memory. */
typedef struct Frame {
    struct Frame *parent, *child;
    unsigned depth;
    FrameKind kind;
    const char *text, *end;
    const char *call, *resume; /* in the parent's text */
    size_t conditionals;       /* how many were open at the call */
    File *file;
    const Macro *macro;
    Buffer expansion;

    const Origin *origin;             /* made when a Place first needs it */
    const char *counted, *line_start; /* lines have been counted up to `counted` */
    uint64_t line;

    struct {
        const char *body; /* in the parent's text */
        Pieces pieces;
        ARRAY(Span) values; /* of .irp's parameter */
        Buffer value_text;
        uint64_t round, rounds, macro_calls;
    } repetition;
} Frame;

typedef struct Parameter {
    Span name, fallback;
    bool required, takes_rest;
} Parameter;

struct Macro {
    const Name *name;
    Span body;
    Place place; /* of the body */
    Parameter *parameters;
    size_t parameter_count;
    Table *parameter_index; /* only for a long list */
    uint64_t calls;
    struct {
        const Piece *items;
        size_t count;
    } pieces[2]; /* by as->alternate_macros; the body is split when it is first called */
};

/* The frame that enter_frame would make current, for the caller to prepare. */
Frame *next_frame(Assembler *as, FrameKind kind);

/* Goes on at the start of the frame's text, and comes back to the cursor after it. */
void enter_frame(Assembler *as, Frame *frame);
void rewind_frame(Assembler *as);
void leave_frame(Assembler *as);

/* At the end of a text: repeats it or returns to its caller. False at the end of the source. */
bool next_text(Assembler *as);

/* Starts the next round of the current frame, a repetition. False if there is none. */
bool repeat_again(Assembler *as);

/* To the caller, if the cursor is in the source itself. */
void tell_progress(const Assembler *as);

void enter_file(Assembler *as, File *file);

/* Reads a file's name, and finds the file. */
File *parse_file_name(Assembler *as);

/* The line, from 1, of an offset in the file's text. */
size_t line_number(Assembler *as, File *file, size_t offset);

#endif
