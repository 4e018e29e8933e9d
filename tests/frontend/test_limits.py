"""Each limit of the language, from the side that is accepted and the side that is refused."""

import pytest


def graph(body):
    return f"graph main(x: f32[N]) -> (y: f32[N]) {{ {body} }}\n"


def chain_of_fns(length):
    links = "".join(f"fn g{k}(v: f32) -> f32 = g{k - 1}(v)\n" for k in range(1, length))
    return "fn g0(v: f32) -> f32 = v\n" + links + graph(f"y = g{length - 1}(x)")


NESTED = {
    "parentheses": lambda n: graph("y = " + "(" * n + "x" + ")" * n),
    "arguments": lambda n: graph("y = " + "abs(" * n + "x" + ")" * n),
    "signs": lambda n: graph("y = " + "-" * n + "x"),
    "choices": lambda n: graph("y = " + "true ? " * n + "x" + " : x" * n),
    "repeats": lambda n: graph("y = x " + "repeat 1 { " * n + "y = y + 1" + " }" * n),
    "calls": chain_of_fns,
}


@pytest.mark.parametrize("kind", NESTED)
def test_nesting(check, kind):
    assert check(NESTED[kind](256)) == ""
    for depth in (257, 20000):
        said = check(NESTED[kind](depth))
        assert "limit of 256 levels of nesting" in said
        assert said.count("error:") == 1


def test_imports_nest_no_deeper(check, tmp_path):
    for k in range(256):
        (tmp_path / f"{k}.dcg").write_text(f'import "{k - 1}.dcg"' if k else "")
    (tmp_path / "256.dcg").write_text('import "255.dcg"')
    assert check('import "255.dcg"') == ""
    assert "limit of 256 levels of nesting" in check('import "256.dcg"')


def test_a_chain_is_limited_only_by_its_length(check):
    assert check(graph("y = x" + " + x" * 199000)) == ""
    assert check(graph("y = x * (1" + " + 1" * 300000 + ")")) == ""
    for term in ("x", "1.0 / N"):
        assert "limit of 200000 operations" in check(graph("y = " + " + ".join([term] * 200001)))


def test_consts_may_depend_on_later_ones_at_length(check):
    consts = "".join(f"const C{k} = C{k + 1} + 1\n" for k in range(5000)) + "const C5000 = 0\n"
    assert check(consts + graph("require C0 == 5000; y = x")) == ""


def doubling(levels, body="w = v + 1"):
    signature = "(v: f32[N]) -> (w: f32[N])"
    kernels = "".join(f"kernel k{k + 1}{signature} {{ w = k{k}(k{k}(v)) }}\n" for k in range(levels))
    return f"kernel k0{signature} {{ {body} }}\n" + kernels + graph(f"y = k{levels}(x)")


def test_nodes_after_expansion(check):
    assert check(doubling(10)) == ""
    fns = "".join(f"fn g{k + 1}(v: f32) -> f32 = g{k}(v) + g{k}(v)\n" for k in range(40))
    for source in (doubling(40), "fn g0(v: f32) -> f32 = v\n" + fns + graph("y = g40(x)")):
        said = check(source)
        assert "limit of 1,000,000 nodes" in said
        assert said.count("error:") == 1


def test_few_calls_of_a_long_kernel_are_too_many_nodes(check):
    assert "limit of 1,000,000 nodes" in check(doubling(10, "w = v " + "w = w + 1 " * 1000))


def test_expanded_source(check):
    assert "limit of 64 MiB" in check(doubling(15, "w = v" + " + v" * 2000))


def test_a_size_that_doubles_at_each_call(check):
    kernels = "".join(f"kernel k{k + 1}(n: dim) {{ k{k}(n / 3 + n % 7) }}\n" for k in range(60))
    assert "this size passes the limit" in check("kernel k0(n: dim) {}\n" + kernels + "graph main(N: dim) { k60(N) }")


def test_source_size(check):
    source = graph("y = x")
    assert check(source.ljust(64 << 20)) == ""
    assert "limit of 64 MiB" in check(source.ljust((64 << 20) + 1))


def test_rank(check):
    assert check("graph main(x: f32[A, B, 1, 1, 1, 1, 1, 2]) {}") == ""
    wider = "kernel wider(x: T[...]) { _t[..., k < 2] = x[...] }\n"
    assert "limit of rank 8" in check(wider + "graph main(x: f32[A, B, 1, 1, 1, 1, 1, 2]) { wider(x) }")
