/* Every operator, and every grammar of tokens. */
#ifndef RP_OPS_TABLE_H
#define RP_OPS_TABLE_H

#include "ops/grammar.h"
#include "ops/op.h"

/* Each ends with NULL. */
extern const rp_op *const rp_op_table[];
extern const rp_grammar *const rp_grammar_table[];

#endif
