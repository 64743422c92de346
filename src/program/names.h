/* Names: which ones are safe, and finding one among many. */
#ifndef RP_PROGRAM_NAMES_H
#define RP_PROGRAM_NAMES_H

#include "base/arena.h"

/* Leaves room for an extension within the 255 bytes of a file's name. */
enum { RP_MAX_NAME = 240 };

/* UTF-8 with no control character. NULL is not. */
bool rp_is_plain_text(const char *text);
/* How many bytes at the start of `text` are a C identifier. */
size_t rp_identifier_length(const char *text);

/* Each gives RP_INVALID, and never prints text that is not plain. */
/* Plain and not empty. */
rp_error *rp_label_check(const char *label);
/* Usable as a file's name. */
rp_error *rp_name_check(const char *name);
/* Names with a slash between each two. */
rp_error *rp_relative_path_check(const char *path);
/* Stays within the expression that it is pasted into. */
rp_error *rp_cpp_name_check(const char *name);

/* Maps names to values in logarithmic time, whatever the names. It keeps no copy of them. */
typedef struct rp_names rp_names;
rp_names *rp_names_new(rp_arena *arena);
/* NULL if it is not there. */
void *rp_names_find(const rp_names *names, const char *name);
/* Returns the value that this replaces, or NULL. */
void *rp_names_set(rp_names *names, const char *name, const void *value);

#endif
