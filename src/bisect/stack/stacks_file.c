#include "bisect/stack/stacks_file.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "program/document.h"
#include "program/names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static rp_error *read_pairs(rp_arena *arena, const rp_node *map, bool variables, rp_pairs *pairs)
{
    if (!map || map->kind == RP_NODE_NULL) return NULL;
    RP_TRY(rp_node_expect(map, RP_NODE_MAP, variables ? "'env'" : "'needs'"));
    RP_EACH (entry, map->entries) {
        const char *name = entry->key->text;
        bool unset = variables && entry->value->kind == RP_NODE_NULL;
        if (variables && (!*name || strchr(name, '=')))
            return rp_fail_at(entry->key, "'%s' cannot be a variable's name", name);
        if (!unset) RP_TRY(rp_node_expect(entry->value, RP_NODE_TEXT, "a value"));
        rp_pairs_add(arena, pairs, name, unset ? NULL : entry->value->text);
    }
    return NULL;
}

static rp_error *read_entry(rp_arena *arena, const rp_node *node, rp_names *names,
                            rp_stack_entry *entry)
{
    const rp_node *name, *launcher;
    RP_TRY(rp_node_expect_keys(node, "name env launcher needs", "a stack"));
    RP_TRY(rp_node_require(node, "name", &name));
    RP_TRY(rp_node_expect(name, RP_NODE_TEXT, "'name'"));
    RP_TRY(rp_at(name, rp_label_check(name->text)));
    if (rp_names_set(names, name->text, name))
        return rp_fail_at(name, "the name '%s' is used twice", name->text);
    entry->name = name->text;
    RP_TRY(read_pairs(arena, rp_node_find(node, "env"), true, &entry->environment));
    RP_TRY(read_pairs(arena, rp_node_find(node, "needs"), false, &entry->needs));
    if (!(launcher = rp_node_find(node, "launcher"))) return NULL;
    RP_TRY(rp_node_expect(launcher, RP_NODE_LIST, "'launcher'"));
    RP_EACH (word, launcher->entries) {
        RP_TRY(rp_node_expect(word->value, RP_NODE_TEXT, "a word of a launcher"));
        *RP_PUSH(arena, entry->launcher) = word->value->text;
    }
    return NULL;
}

rp_error *rp_stacks_read(rp_arena *arena, const char *path, rp_stack_entries *out_entries)
{
    const rp_node *root;
    RP_TRY(rp_document_read(arena, path, &root));
    RP_TRY(rp_node_expect(root, RP_NODE_LIST, "a stacks file"));
    if (!root->entries.count) return rp_fail_at(root, "there is no stack in it");
    rp_names *names = rp_names_new(arena);
    *out_entries = (rp_stack_entries){0};
    RP_EACH (entry, root->entries)
        RP_TRY(read_entry(arena, entry->value, names, RP_PUSH(arena, *out_entries)));
    return NULL;
}

/* The last `most` bytes. */
static rp_error *read_back(rp_arena *arena, int fd, size_t most, char **out_text)
{
    size_t whole = (size_t)RP_MAX(lseek(fd, 0, SEEK_END), 0), size = RP_MIN(whole, most);
    *out_text = RP_NEW(arena, char, size + 1);
    return rp_read_at(fd, *out_text, size, whole - size);
}

static rp_error *wait_for(rp_arena *arena, pid_t pid, int out, int errors, rp_child *out_child)
{
    enum { LONGEST_COMPLAINT = 4096 };
    RP_SCRATCH(scratch);
    int status;
    if (waitpid(pid, &status, 0) < 0) return rp_fail_errno(RP_FAILED, "waiting for a stack");
    char *text, *complaints;
    RP_TRY(read_back(scratch, out, SIZE_MAX, &text));
    RP_TRY(read_back(scratch, errors, LONGEST_COMPLAINT, &complaints));
    rp_strings lines = rp_split(arena, complaints, "\r\n");
    *out_child = (rp_child){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
        .complaint = lines.count         ? lines.items[lines.count - 1]
                     : WIFEXITED(status) ? rp_format(arena, "exit status %d", WEXITSTATUS(status))
                                         : rp_format(arena, "%s", strsignal(WTERMSIG(status))),
    };
    rp_child_read_output(arena, text, out_child);
    return NULL;
}

rp_error *rp_stack_run(rp_arena *arena, const rp_stack_entry *entry, rp_strings words,
                       rp_child *out_child)
{
    RP_SCRATCH(scratch);
    char *self = realpath("/proc/self/exe", NULL);
    if (!self) return rp_fail_errno(RP_FAILED, "finding this program");
    rp_arena_defer(scratch, free, self);
    rp_strings all = {0};
    rp_strings_extend(scratch, &all, entry->launcher);
    *RP_PUSH(scratch, all) = self;
    RP_EACH (word, words) {
        *RP_PUSH(scratch, all) = *word;
        if (word == words.items) *RP_PUSH(scratch, all) = "--json=-";
    }

    int out, errors;
    RP_TRY(rp_scratch_file(scratch, &out));
    RP_TRY(rp_scratch_file(scratch, &errors));
    rp_process process = {all,
                          .may_be_script = true,
                          .variables = entry->environment,
                          .descriptors = {RP_NO_INPUT, out, errors},
                          .descriptor_count = 3,
                          .parent_death_signal = SIGTERM};
    pid_t pid;
    int failure = rp_process_start(&process, &pid);
    if (failure) {
        *out_child = (rp_child){
            .status = -1, .complaint = rp_format(arena, "%s: %s", all.items[0], strerror(failure))};
        return NULL;
    }
    return wait_for(arena, pid, out, errors, out_child);
}
