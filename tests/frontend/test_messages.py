"""What a run says as a whole, and that a file means the same however it was saved."""

import re

import pytest

FAULTY = """\
// Größe: naïve comments are fine ✓
graph main(x: f32[N]) -> (y: f32[N]) {
    scale = 2.0 /* é */
    /* é */ y = x * scael
}
"""


def error_lines(said):
    return [int(line) for line in re.findall(r"^main\.dcg:(\d+):\d+: error:", said, re.M)]


def test_the_form_of_an_error(check):
    assert check(FAULTY) == (
        "main.dcg:4:21: error: unknown name 'scael'\n"
        "        /* é */ y = x * scael\n"
        "                        ^~~~~\n"
        "note: did you mean 'scale'?\n"
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip(),
    ],
    ids=["byte order mark", "CR LF", "CR", "no last line end"],
)
def test_a_file_is_the_same_however_it_is_saved(check, save):
    assert check(save(FAULTY)) == check(FAULTY)
    assert check(save(FAULTY.replace("scael", "scale"))) == ""


def test_a_byte_order_mark_takes_no_column(check):
    assert check("\ufeffconst A = B").startswith("main.dcg:1:11: ")


def test_the_caret_follows_tabs(check):
    assert "    \tconst A =\tB\n    \t         \t^\n" in check("\tconst A =\tB\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_encoding_is_named(check, encoding):
    assert "save it as UTF-8" in check(FAULTY.encode(encoding))


def test_other_bytes_are_named_outside_comments(check):
    assert check("// Größe\nconst A = 1".encode("latin-1")) == ""
    assert "0xF6 is not UTF-8" in check("const größe = 1".encode("latin-1"))
    assert "NUL at byte 11" in check(b"const A = 1\0const B = 2")


def test_several_faults_of_syntax_give_one_error_each(check):
    said = check("""\
graph main(x: f32[N]) -> (y: f32[N]) {
    a = x ** 2
    for (i = 0; i < N; i++) {
        b[i] = a[i]
    }
    c = (a +
         b[1:] +
         a)
    y = c
}
fn broken(v f32) -> f32 = v
graph other(x: f32[N]) -> (y: f32[N]) { y = broken(main(x)) }
graph third(x: f32[N]) -> (y: i32[N]) { y = x }
""")
    assert error_lines(said) == [2, 3, 7, 11, 13]


def test_what_follows_from_an_error_is_not_reported(check):
    said = check("""\
graph main(x: f32[N], n: i32[N], u: u32[N]) -> (y: f32[N]) {
    a = x * missing
    b[j] = x[jj]
    c = n + u
    repeat 3 { a = softmax(a + b + c) }
    d[i] = a[i] + b[i] + c[i]
    y = d
    y = y + true
}
""")
    assert error_lines(said) == [2, 3, 4, 8]


def test_a_fault_in_a_kernel_is_reported_once_however_often_it_is_expanded(check):
    said = check("""\
kernel inner(a: T[N]) -> (b: T[N]) { b = a << 1 }
kernel outer(a: T[N]) -> (b: T[N]) { b = inner(a) + inner(a) }
graph main(x: f32[N]) -> (y: f32[N]) { y = outer(x) }
""")
    assert re.findall(r"main\.dcg:(\d+:\d+: .*)", said) == [
        "1:44: error: '<<' does not apply to f32",
        "2:42: note: in 'inner', called here",
        "3:44: note: in 'outer', called here",
    ]


def test_errors_stop_before_they_fill_the_screen(check):
    said = check("".join(f"const A{k} = missing " for k in range(1000)))
    assert said.count("error:") == 30
    assert "further errors are not shown" in said
    assert max(map(len, said.splitlines())) < 300


def test_an_unused_tensor_is_a_warning(check):
    source = "graph main(x: f32[N], unread: f32) -> (y: f32[N]) { NAME = x * 2; update NAME[0] = 1; y = x }"
    assert "main.dcg:1:53: warning: unused tensor 'spare'" in check(source.replace("NAME", "spare"))
    assert check(source.replace("NAME", "_spare")) == ""


def test_floor_division_is_not_silently_a_comment(check):
    source = "graph main(a: i32[N]) -> (y: i32[N]) {\n%s\n}"
    for body in ("y = a // 2", "y = (a + 1)//16", "y[i] = a[i // 2]"):
        assert check(source % body).count("warning: '//' starts a comment") == 1
    for body in ("y = a // 2 of them", "y = a + 1 // 2", "y = a\n// 2", "y = a //"):
        assert check(source % body) == ""


def test_a_tensor_given_twice_is_described_once(check):
    said = check("graph main(m: f32[R, C]) -> (y: f32[R, C]) { y = matmul(m, m) }")
    assert said.count("'m' is f32[R, C]") == 1
