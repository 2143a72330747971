"""Makes ops from the grammar of expressions, and damages text, at random."""

import json
import re

from schema_text import op

ARGUMENTS = (
    "Tensor self, Tensor other, Tensor index, Tensor mask, Tensor[] parts, int n, int[] dims, "
    "int? limit, float scale, bool flag, Scalar value"
)

# By type: forms without parts, then forms with a <type> for each part. `#` is a new variable.
GRAMMAR = {
    "int": (
        ["0", "1", "2", "-1", "n", "self.rank", "self.numel", "len(parts)", "len(dims)"],
        [
            *(f"(<int> {operator} <int>)" for operator in ("+", "-", "*", "//", "%")),
            "(-<int>)",
            "abs(<int>)",
            "min(<int>, <int>)",
            "max(<ints>)",
            "sum(<stream>)",
            "prod(<ints>)",
            "len(<ints>)",
            "<ints>[<int>]",
            "<ints>.index(<int>)",
            "<tensor>.rank",
            "int(<float>)",
            "wrap_dim(<int>, <int>)",
            "ceil_div(<int>, <int>)",
            "first(<stream>, <int>)",
            "(<int> if <bool> else <int>)",
            "(<int> if limit is None else limit)",
            "9223372036854775807",
        ],
    ),
    "float": (
        ["scale", "0.5", "1e300"],
        ["(<float> * <int>)", "(<int> / <int>)", "(<float> - <float>)"],
    ),
    "bool": (
        ["flag", "True", "False", "(limit is None)", "(self.dtype == other.dtype)"],
        [
            "(<int> < <int>)",
            "(<int> <= <int> != <int>)",
            "(<float> > <int>)",
            "(<ints> == <ints>)",
            "(<int> in <ints>)",
            "(<bool> and <bool>)",
            "(<bool> or <bool>)",
            "(not <bool>)",
            "all(<bool#> for # in <stream>)",
        ],
    ),
    "ints": (
        ["self.shape", "other.shape", "dims", "[]"],
        [
            "[<int>]",
            "[<int>, <int>]",
            "(<ints> + <ints>)",
            "<ints>[<int>:]",
            "<ints>[:<int>]",
            "<tensor>.shape",
            "[<int#> for # in <stream>]",
            "[<int#> for # in <stream> if <bool#>]",
            "[<int#> + b# for #, b# in enumerate(<ints>)]",
            "[<int#> - b# for #, b# in zip(<ints>, <stream>)]",
            "(<ints> if <bool> else <ints>)",
            "broadcast_shapes([<ints>, <ints>])",
        ],
    ),
    "stream": (
        ["dims", "self.shape", "range(self.rank)", "(t.rank for t in parts)"],
        ["<ints>", "range(min(<int>, 9))", "offsets(<stream>)", "(<int#> for # in <stream>)"],
    ),
    "tensor": (
        ["self", "other"],
        ["parts[<int>]", "<tensor>.reshape(<ints>)", "<tensor>.expand(<ints>)", "flat(<tensor>)"],
    ),
    # These stand in `copy`, where there is an `i`.
    "position": (
        ["i[0]", "i[-1]", "n"],
        [
            "(<position> + <int>)",
            "(<int> - <position>)",
            "(<position> * <int>)",
            "(<position> // <int>)",
            "(<position> % <int>)",
            "(<position> * <position>)",
            "abs(<position>)",
            "max(<position>, <int>)",
            "index[<coordinate>]",
            "(<position> if <choice> else <position>)",
        ],
    ),
    "coordinate": (
        ["i"],
        [
            "[<position>]",
            "[<position>, <position>]",
            "(i[:-1] + [<position>])",
            "[(# + <int>) % b# for #, b# in zip(i, self.shape)]",
            "[<position> if b# == <int> else # for b#, # in enumerate(i)]",
        ],
    ),
    "choice": (
        ["flag", "mask[i]"],
        ["<bool>", "(<position> < <position>)", "(<choice> and <choice>)", "(not <choice>)"],
    ),
    "element": (
        ["self[i]", "value", "0"],
        [*["<tensor>[<coordinate>]"] * 3, "(<element> if <choice> else <element>)"],
    ),
    "statements": (
        ["out[i] = self[i]"],
        [
            *["out[i] = <element>"] * 4,
            "out[i] = value\nfor i in coords(<ints>):\n  out[<coordinate>] = <element>",
            "out[i] = 0\nfor i in coords(self.shape):\n  out[<coordinate>] += <element>",
            "if <bool>:\n  out[i] = <element>\nelse:\n  out[i] = <element>",
        ],
    ),
}

PIECES = [
    *"()[]{},:.=+-*/%<>!~@&|^#\\'\"\n\t é_0",
    *["None", "True", "lambda", "for", "in", "if", "else", "not", "is", "and", "yield", "await"],
    *["self", "out", "i", "...", "**", ":=", "f''", "1j"],
    *["1e999", "9" * 30, "9" * 5000, "[]", "()", "[[1]]", "[::2]", "[None]", "(x=1)", "(*dims)"],
    *["&a ", "*a", "<<: ", "- ", ": ", "!!str ", "\n---\n", "null", "\n  ", "{0!r:>4}"],
]


def expression(random, kind, depth, variables=()):
    simple, compound = GRAMMAR[kind]
    if depth == 0 or (depth < 3 and random.random() < 0.3):
        return random.choice([*simple, *(variables * 4 if kind == "int" else ())])
    variable = f"v{depth}"

    def part(match):
        return expression(random, match[1], depth - 1, variables + (variable,) * bool(match[2]))

    return re.sub(r"<([a-z]+)(#?)>", part, random.choice(compound)).replace("#", variable)


def damaged(random, text):
    """`text` with a piece put in, or with a word or some characters replaced."""
    words = list(re.finditer(r"\w+", text))
    if words and random.random() < 0.5:
        start, end = random.choice(words).span()
        names = [word[0] for word in words] + re.findall(r"\w+", ARGUMENTS)
        piece = random.choice(random.choice([names, names, PIECES]))
    else:
        start = random.randrange(len(text) + 1)
        end, piece = start + random.choice([0, 0, 1, 5]), random.choice([*PIECES, *[""] * 20])
    return text[:start] + piece + text[end:]


def random_op(random, name, damage=False):
    texts = {
        "condition": expression(random, "bool", 2),
        "message": f"no: {{{expression(random, random.choice(['int', 'ints', 'float']), 1)}}}",
        "shape": expression(random, "ints", random.choice([0, 0, 2, 3])),
        "copy": expression(random, "statements", 4),
    }
    if damage:
        key = random.choice(sorted(texts))
        texts[key] = damaged(random, texts[key])
    quoted = {key: json.dumps(text) for key, text in texts.items()}
    keys = """
        dtypes: {{self: [int16, float32], other: self, parts: self, out: self,
          index: [int64], mask: [bool]}}
        checks:
          - ? {condition}
            : {message}
        shape: {shape}
        copy: {copy}
    """
    return op(keys.format(**quoted), ARGUMENTS, name)
