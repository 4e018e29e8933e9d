// Prints the expressions of one statement. A subexpression with several uses is printed once, as
// `with %1 = ...` after the statement, so the text grows only as the DAG does.
#pragma once

#include "ir/graph.h"
#include "ir/print/names.h"

// Start one with `text`, `tensors` and `symbols`, and count the uses in all that it will print.
typedef struct {
    Text *text;
    Names *tensors;
    Names *symbols;
    Map uses;
    ARRAY(const Expr *) shared; // in the order of their numbers
} ExprPrinter;

void printer_count_uses(ExprPrinter *printer, const Expr *expr);
void printer_expr(ExprPrinter *printer, const Expr *expr);
void printer_poly(ExprPrinter *printer, const Poly *poly);
void printer_tensor(ExprPrinter *printer, const Tensor *tensor);

// `i < N`
void printer_index(ExprPrinter *printer, const Symbol *index);

// A READ without its guard. A `?` marks one that is checked as the graph runs.
void printer_element(ExprPrinter *printer, const Expr *read);

// Defines each number that has been printed, after a `separator` each.
void printer_shared(ExprPrinter *printer, const char *separator);
