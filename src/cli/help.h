/* What the command says of itself, all from its tables. The manual page and the shells' completion come from these.
 * Each function ends the job. */
#ifndef GFXMC_CLI_HELP_H
#define GFXMC_CLI_HELP_H

#include "cli/flags.h"

_Noreturn void show_version(Job *job);

/* `commands` ends with NULL. */
_Noreturn void show_commands(Job *job, const Command *const *commands);

_Noreturn void show_help(Job *job, const Command *command, const Flag *flags);

/* A shell asks with "--complete=PREVIOUS\nCURRENT": the word before the cursor's, and that one as far as it goes.
 * Each line of the answer is a word that can replace CURRENT, a tab and a description. No lines mean a file. */
bool asks_for_completion(const char *word);

_Noreturn void complete_command(Job *job, const Command *const *commands, const char *request);

_Noreturn void complete_flag(Job *job, const Flag *flags, const char *request);

#endif
