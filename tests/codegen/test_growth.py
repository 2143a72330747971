"""Generation grows linearly with the number of ops. Work is counted in calls, not timed."""

import cProfile

from schema_text import file, op, write

from codegen.generate import generate


def library_of(count):
    """Each op comes with a set, a definition and a pattern, so that those grow too."""
    numbers = range(count)
    head = "".join(
        f"{key}:\n" + "".join(f"  {line.replace('#', str(n))}\n" for n in numbers)
        for key, line in {
            "dtypes": "set#: [float32, int8]",
            "define": "shifted#(x): x + #",
            "patterns": "pattern#: {dtypes: {self: set#}}",
        }.items()
    )
    keys = "like: pattern#\ncopy: out[i] = self[shifted#(i[0])]\nexamples: [{self: [1], out: [1]}]"
    return file(*(op(keys.replace("#", str(n)), name=f"op{n}") for n in numbers), head=head)


def test_each_op_costs_the_same_among_700(tmp_path):
    def work(count):
        path = write(tmp_path, library_of(count))
        with cProfile.Profile(subcalls=False, builtins=False) as profile:
            files = generate(path, "my")
        assert f"ops/op{count - 1}.c" in files
        return sum(entry.callcount for entry in profile.getstats()), sum(map(len, files.values()))

    work(1)  # Templates are compiled once.
    for one, some, many in zip(work(1), work(70), work(700), strict=True):
        assert (many - some) / 630 <= 1.05 * (some - one) / 69
