/* Tokens: programs written as one word. */
#ifndef RP_OPS_TOKEN_H
#define RP_OPS_TOKEN_H

#include "program/program.h"

/* Whether the text starts as some grammar's tokens do. */
bool rp_is_token(const char *text);
/* Whether it is a sound one for several devices or ranks. NULL is none. */
bool rp_token_spans_devices(const char *text);
/* A whole token on the subject that a text starts with ("fft_1024", "GEMM"), or NULL. */
const char *rp_token_nearest(rp_arena *arena, const char *text);
/* The token itself, shortened if it is too long for a file's name. */
const char *rp_token_case_name(rp_arena *arena, const char *token);
/* `capacity` is as for rp_program_file_load. */
rp_error *rp_token_load(rp_arena *arena, const char *token, uint64_t capacity,
                        rp_program *out_program, rp_store **out_store);

#endif
