"""Each mistake gets its line, its cause and a suggestion, and brings no false ones with it.

A comment `#! text` marks a line on which a mistake with that text is due.
"""

import pytest
from schema_text import assert_marked, file, load, op, signature

pytestmark = pytest.mark.usefixtures("small_prelude", "either_parser")

IN_AN_OP = [
    "shap: self.shape  #! unknown key `shap` in an op; did you mean `shape`?\nshape: '[]'",
    "Copy: out[i] = 0  #! did you mean `copy`?",
    "formula: x  #! its keys are schema, name, doc,",
    "needs: x  #! unknown key `needs`",
    "doc: a\ndoc: b  #! duplicate key `doc`; the first is on line 5",
    "doc: [a]  #! `doc` must be text, not a list; quote",
    "name: café  #! `café` cannot name an op; use ASCII",
    "name: ../../x  #! cannot name an op",
    "name: _x  #! starts with a letter",
    f"name: {'x' * 101}  #! over the limit of 100 characters",
    "like: identty  #! unknown pattern `identty`; did you mean `identity`?",
    "like: {a: b}  #! must be a name or a list of names",
    "shape:  #! `shape` must be an expression, not empty",
    "shape: {a: b}  #! `a` in `shape` is not an output",
    "broadcast: maybe  #! must be true or false, not `maybe`",
    "cast: true  #! unknown dtype or dtype set `true`",
    "cast: []  #! is empty",
    "dtypes: all  #! must be a mapping such as",
    "dtypes: {self: al, out: self}  #! did you mean `all`?",
    "dtypes: {out: slef}  #! did you mean `self`?",
    "dtypes: {out: torch.flaot32}  #! did you mean `float32`?",
    "dtypes: {out: out}  #! `out` is not a dtype, a dtype set or another tensor",
    "dtypes: {self: [flot16], out: self}  #! did you mean `float16`?",
    "dtypes: {slef: all, out: self}  #! not a tensor argument; did you mean `self`?",
    "dtypes: {out: f(a, b)}  #! quote text that has a comma",
    "let: [a]  #! must be a mapping",
    "let:\n  a:1  #! put a space after the colon",
    "let: {2a: 1}  #! `2a` cannot name a value or function",
    "let:\n  f(a: 1  #! must be a `name` or a `name(a, b)`",
    "let:\n  f(a, a): 1  #! two parameters of `f`",
    "let:\n  f(a=1): 1  #! `a=1` cannot name a parameter",
    "let:\n  f(a): 1\n  f(b): 2  #! `f` is already defined on line 6",
    "checks:\n  a: b  #! start each item with `- `",
    "checks:\n  - self.rank > 0  #! must be `condition: message`, not `self.rank > 0`",
    "checks:\n  - that: a\n    else: b  #! a check is one `- condition: message`",
    "checks:\n  - a:  #! the message of a check must be text, not empty",
    "checks:\n  - a: {a}  #! starts with a brace",
    "checks:\n  - [a]: b  #! a key must be text, not a list; put it in quotes",
    "doc: *nothing  #! no anchor `&nothing`",
    "let: &lets {a: *lets}  #! no anchor `&lets` ends before",
    "let: {<<: 1}  #! what `<<` merges must be a mapping",
    "doc: !!python/object/apply:print [x]  #! `!!python/object/apply:print` is not allowed",
    "doc: !unreadable x  #! is not allowed",
    'doc: "a\\0"  #! U+0000 cannot be used',
    "doc: a\x1b  b  #! U+001B cannot be used",
    "doc: a\u2028b  #! U+2028 cannot be used",
    "doc: a\u202eb  #! U+202E cannot be used",
    "let:\n\u00a0\u00a0a: 1  #! does not take U+00A0 for a space",
    "doc:\u00a0a  #! does not take U+00A0 for a space",
    # YAML's own syntax.
    "shape: [self.shape[0], 1]  #! need quotes around the whole expression",
    "shape: [1] + self.shape  #! need quotes around the whole expression",
    "shape: [1, 2  #! check that its brackets are closed",
    "doc: Note: this  #! put quotes around text that has `: `",
    "doc: `self`, copied  #! starts with punctuation",
    "doc: 'a' or b  #! quotes must enclose the whole text",
    'doc: "C:\\data"  #! use single quotes',
    'doc: "\\UFFFFFFFF"  #! use single quotes',
    "checks:\n  - a: {a} is wrong  #! need quotes",
    "checks:\n  - [a] == b: c  #! invalid YAML",
    "doc: a\n  copy: b  #! invalid YAML",
    "let:\n    a: 1\n  b: 2  #! check the indentation",
    "doc: a\ncopy out[i] = 0  #! each key has a colon",
    "let:\n\ta: 1  #! a tab in the indentation\n\tb: 2",
]


@pytest.mark.parametrize("keys", IN_AN_OP)
def test_mistake_in_an_op_hides_none_before_or_after_it(tmp_path, keys):
    later = op("bogus: 1  #! unknown key", name="later")
    text = file(op(keys), op(name="sound"), later) + "extra: 1  #! unknown key `extra`"
    schema, mistakes = load(tmp_path, text)
    assert_marked(text, mistakes)
    assert "sound" in [entry.name for entry in schema.entries]


def bare(keys, text=None, mark=""):
    return f'  - schema: "{text or signature()}"  {mark}\n' + "".join(f"    {k}\n" for k in keys)


LIST_OUT = "my::op.out(Tensor self, *, Tensor(a!)[] out) -> ()"
COMPLETE = ["like: identity"]

IN_A_FILE = [
    "#! the file is empty",
    "- a  #! the file must be a mapping",
    "ops: []  #! the file needs `version: 1`",
    "```yaml  #! code fence\nversion: 1\nops: []\n```  #! code fence",
    "version: 1  #! the file needs `ops`",
    "version: 2  #! version 2 is newer than this opweave, which reads version 1\nops: []",
    "version: 1.1  #! is newer\nops: []",
    "version: 0  #! `version` must be 1, not `0`\nops: []",
    "version: true  #! `version` must be 1\nops: []",
    "version: 1\nopps: []  #! did you mean `ops`?",
    "version: 1\nbase: &base {}  #! a key for anchors starts with `x-`\nops: []",
    "version: 1\nops:\n  schema: x  #! start each item with `- `",
    "version: 1\nops: []\n---\nops: []  #! a second YAML document",
    "version: 1\nops: []\n ]  #! invalid YAML",
    file(op())
    + "patterns:\n  a: {}\n"
    + bare(COMPLETE, mark="#! belongs in the list under `ops:`"),
    file("  - flip  #! an op must be a mapping\n"),
    file("  - like: identity  #! the op has no `schema`\n"),
    file(
        "  - shema: x::y(Tensor(a!) z) -> ()  #! did you mean\n    like: new\n",
        head="patterns:\n  new: {dtypes: {out: bool}, shape: []}",
    ),
    file(bare(["shape: []"], mark="#! gives no dtype for `out`; add `dtypes: {out: self}`")),
    file(bare(["dtypes: {out: self}"], mark="#! the op has no `shape`")),
    file(bare(["dtypes: {out: self}", "shaep: []  #! did you mean `shape`?"])),
    file(bare(["extends: identity  #! unknown key"])),
    file(bare(COMPLETE, LIST_OUT, "#! needs `for_each`")),
    file(bare([*COMPLETE, "for_each: a in b"], mark="#! is for ops with a list of outputs")),
    file(bare(["like: lookup"], mark="#! a pattern gives the dtype of `indices`")),
    file(op("dtypes: {out: index}  #! `index.dtype` for the argument's", "Tensor index")),
    file(op("dtypes: {dim: all, out: self}  #! not a tensor argument", "Tensor self, int dim")),
    file(
        op(
            "dtypes: {out: self, y: self}  #! is called `out`",
            schema="a::b(Tensor self, Tensor(a!) y) -> ()",
        )
    ),
    file(op(), bare(COMPLETE, mark="#! `my::op.out` is already defined on line 4")),
    *(
        file(op(name=first), bare(COMPLETE, signature(name=second), f"#! C name `{symbol}`"))
        for first, second, symbol in [
            ("a", "_a", "a"),
            ("a", "A", "A"),
            ("a", "a_shape", "a_shape"),
            ("a_entry", "a", "a_entry"),
            ("a", "a_reference", "a_reference"),
            ("a_", "a_inplace", "a_inplace"),
        ]
    ),
    file(
        op("dtypes: {self: a, out: self}"),
        head="dtypes:\n  a: [b]  #! contains itself: a -> b -> a\n  b: [a]",
    ),
    file(op("dtypes: {self: a, out: self}"), head="dtypes:\n  a: [indx]  #! did you mean `index`?"),
    file(op("dtypes: {self: a, out: self}"), head="dtypes:\n  a: []  #! is empty"),
    file(head="dtypes:\n  half: [float16]  #! cannot name a set: it means float16"),
    file(
        bare(["like: c"]),
        head="patterns:\n  c: {like: a}\n  a: {like: b}  #! itself: a -> b -> a\n  b: {like: a}",
    ),
    file(bare(["like: a"]), head="patterns:\n  a: 1  #! a pattern must be a mapping"),
    file(bare(["like: a"]), head="patterns:\n  a: {like: b}  #! unknown pattern `b`"),
    file(head="patterns:\n  a: {examples: []}  #! unknown key `examples` in a pattern"),
    file(
        bare(
            ["like: [a, identity]", "let: {axis: 1}"],
            mark="#! needs `axes`, as an argument or in `let`; did you mean `axis`?",
        ),
        head="patterns:\n  a: {needs: [self, axes]}",
    ),
    file(op("doc: *text"), head="x-a:\n  b: &text Note: this  #! invalid YAML"),
    file(op("doc: a"), op(name="b")).replace("    doc: a", "\tdoc: a  #! a tab"),
    file(op("bogus: 1 #! unknown key")).replace('"\n', '" #! a tab\n').replace("  ", "\t"),
]


@pytest.mark.parametrize("text", IN_A_FILE, ids=range(len(IN_A_FILE)))
def test_mistake_in_a_file(tmp_path, text):
    assert_marked(text, load(tmp_path, text)[1])


def test_one_op_can_have_many_mistakes(tmp_path):
    keys = """
        doc: Note: this  #! invalid YAML
        dim_order: [a[0]]  #! invalid YAML
        dtypes: {self: al, out: self}  #! did you mean `all`?
        cast: flot  #! unknown dtype
        broadcast: 1  #! true or false
        examples:
          - {self: [x], out: 1}  #! must be a number
          - {self: 1}  #! needs `out` or `refused with`
    """
    text = file(op(keys))
    schema, mistakes = load(tmp_path, text)
    assert_marked(text, mistakes)
    assert len(schema.entries) == 1, "the compiler can still check its expressions"


def test_only_ops_that_lack_a_definition_are_kept_from_the_compiler(tmp_path):
    head = "define:\n  f(1): 2  #! cannot name a parameter\n  g(a): f(a)\n  h(a): a"
    text = file(
        op("shape: g(1)", name="through_g"),
        op("shape: h(1)", name="sound"),
        op("let: {a: }  #! no value\nshape: a", name="own_let"),
        op("vars: {a: 1}  #! unknown key\nshape: a", name="stray_let"),
        op("vars: {a: 1}  #! unknown key", name="unaffected"),
        head=head,
    )
    schema, mistakes = load(tmp_path, text)
    assert_marked(text, mistakes)
    assert [entry.name for entry in schema.entries] == ["sound", "unaffected"]
    assert list(schema.definitions) == ["h"]
