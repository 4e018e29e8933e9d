// Polynomials as the language would write them.
#include "ir/poly.h"

#include <inttypes.h>

// Sizes share their parts, so one made by a long chain of calls can be far too long to show.
enum { LONGEST_PRINTED = 1000 };

static bool is_one_word(const Poly *poly) {
    const Atom *atom = poly_as_atom(poly);
    int64_t value = 0;
    return atom ? atom->symbol || opcode_is(atom->op, CALLED_BY_NAME)
                : poly_is_constant(poly, &value) && value >= 0;
}

static void print_operand(Text *text, const Poly *poly) {
    text_append(text, is_one_word(poly) ? "" : "(");
    poly_print(text, poly);
    text_append(text, is_one_word(poly) ? "" : ")");
}

static void print_call(Text *text, const Atom *atom) {
    text_format(text, "%s(", opcode_facts(atom->op)->spelling);
    poly_print(text, atom->left);
    if (opcode_facts(atom->op)->operand_count == 2) {
        text_append(text, ", ");
        poly_print(text, atom->right);
    }
    text_append(text, ")");
}

static void print_atom(Text *text, const Atom *atom, bool needs_brackets) {
    if (atom->symbol) {
        text_append(text, atom->symbol->name);
    } else if (opcode_is(atom->op, CALLED_BY_NAME)) {
        print_call(text, atom);
    } else {
        text_append(text, needs_brackets ? "(" : "");
        print_operand(text, atom->left);
        text_format(text, " %s ", opcode_facts(atom->op)->spelling);
        print_operand(text, atom->right);
        text_append(text, needs_brackets ? ")" : "");
    }
}

static void print_term(Text *text, Term term, bool is_first) {
    if (term.coefficient < 0) {
        text_append(text, is_first ? "-" : " - ");
    } else if (!is_first) {
        text_append(text, " + ");
    }
    uint64_t magnitude = term.coefficient < 0 ? -(uint64_t)term.coefficient : term.coefficient;
    const char *separator = "";
    if (magnitude != 1 || term.monomial->degree == 0) {
        text_format(text, "%" PRIu64, magnitude);
        separator = " * ";
    }
    for (int i = 0; i < term.monomial->degree; i++) {
        text_append(text, separator);
        print_atom(text, term.monomial->factors[i], true);
        separator = " * ";
    }
}

void poly_print(Text *text, const Poly *poly) {
    if (poly->written_length > LONGEST_PRINTED) {
        text_append(text, "...");
    } else if (poly->term_count == 0) {
        text_append(text, "0");
    } else if (poly_as_atom(poly)) {
        print_atom(text, poly_as_atom(poly), false);
    } else {
        for (int i = 0; i < poly->term_count; i++) {
            print_term(text, poly->terms[i], i == 0);
        }
    }
}

const char *poly_string(Ir *ir, const Poly *poly) {
    Text text = {.arena = ir->arena};
    poly_print(&text, poly);
    return text_string(&text);
}
