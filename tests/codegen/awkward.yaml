# Text and names that mean something in C, C++, printf, Python or Jinja. Here they mean nothing.
version: 1
ops:
  - schema: "namespace::switch.default(Tensor int, int char, int errno=0, *, Tensor(a!) new) -> ()"
    doc: |
      "Quoted" */ /* %s %n {{ 7 * 7 }} {% raw %} ??/ déjà 逆 """ ends in \
      a second line, ending in a trigraph ??/
    dtypes: {int: all, out: int}
    let:
      static: char + errno
      sizeof(register): register - 1
    checks:
      - static != 1: '"quoted" and ''quoted'' */ /* //'
      - static != 2: '%s %n %d 100% %'
      - static != 3: 'C:\new\x41 \0 {sizeof(static)} \'
      - static != 4: '??/ ??= ??) ??!'
      - static != 5: '{{ 7 * 7 }} {% raw %} {# #}'
      - static != 6: "déjà 逆 🙂 éa\ttab\nline"
    shape: int.shape
    copy: out[i] = int[i]
    examples:
      - {int: [1, 2], char: 0, out: [1, 2]}
      - {int: 0, char: 1, refused with: '"quoted" and ''quoted'' */ /* //'}
      - {int: 0, char: 2, refused with: '%s %n %d 100% %'}
      - {int: 0, char: 3, refused with: 'C:\new\x41 \0 2 \'}
      - {int: 0, char: 4, refused with: '??/ ??= ??) ??!'}
      - {int: 0, char: 5, refused with: '{{ 7 * 7 }} {% raw %} {# #}'}
      - {int: 0, char: 6, refused with: "déjà 逆 🙂 éa\ttab\nline"}
