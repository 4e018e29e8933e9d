// Memoised walks over expressions.
#pragma once

#include "ir/expr.h"

typedef ARRAY(const Expr *) ExprList;

// Appends each subexpression that is not yet in `seen`, operands first.
void expr_collect(Arena *arena, const Expr *expr, Map *seen, ExprList *list);
ExprList expr_subexpressions(Arena *arena, const Expr *expr);

// Applies `rule` once to each subexpression, after its operands have been rewritten.
typedef struct {
    Ir *ir;
    const Expr *(*rule)(void *context, const Expr *expr);
    void *context;
    Map done;
} Rewriter;

const Expr *expr_rewrite(Rewriter *rewriter, const Expr *expr);

// Rewrites the guard and the subscripts of a READ that stands for a place, and keeps it a READ.
const Expr *element_rewrite(Rewriter *rewriter, const Expr *element);

// Replaces symbols by expressions, all at once. Binders inside get new symbols, so nothing is
// captured. Bind every symbol before the first use.
typedef struct Substitution {
    Ir *ir;
    struct Substitution *outer;
    Map replacements;
    Map done;
} Substitution;

void substitution_bind(Substitution *substitution, const Symbol *symbol, const Expr *replacement);
const Expr *expr_substitute(Substitution *substitution, const Expr *expr);
const Expr *expr_replace(Ir *ir, const Expr *expr, const Symbol *symbol, const Expr *replacement);
