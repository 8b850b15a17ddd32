#include "cli/make_rule.h"

#include "support/each.h"
#include "support/table.h"

static void add_path(Job *job, Buffer *text, const char *path) {
    for (; *path; path++) {
        if (*path == '\n')
            job_fail(job, NULL, "a dependency file cannot name a path that holds a line break");
        buffer_add_text(job, text, *path == ' ' || *path == '#' ? "\\" : *path == '$' ? "$" : "");
        buffer_add(job, text, path, 1);
    }
}

Buffer print_make_rule(Job *job, const MakeRule *rule) {
    Buffer text = {0}, empty_rules = {0};
    EACH (target, rule->targets)
        buffer_format(job, &text, "%s%s", text.count ? " " : "", *target);
    if (!text.count)
        add_path(job, &text, rule->output);
    buffer_add_text(job, &text, ":");
    EACH (path, rule->sources) {
        buffer_add_text(job, &text, " ");
        add_path(job, &text, *path);
    }
    Table seen = {0};
    EACH (path, rule->includes) {
        if (table_enter(job, &seen, *path, strlen(*path))->number++)
            continue;
        buffer_add_text(job, &text, " \\\n  ");
        add_path(job, &text, *path);
        add_path(job, &empty_rules, *path);
        buffer_add_text(job, &empty_rules, ":\n");
    }
    buffer_add_text(job, &text, "\n");
    buffer_add(job, &text, empty_rules.items, rule->phony_includes ? empty_rules.count : 0);
    return text;
}
