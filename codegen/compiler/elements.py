"""What expressions have only in `compute`: elements as values, casts and reductions."""

import ast
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from enum import Enum, auto

from ..dtypes import DTYPES, REAL_DTYPES, Category
from . import arithmetic, builtins, ir, operators, reducing
from .context import Context, Typer
from .conversions import Fault, given, known_dtypes, to_dtype, to_int
from .fusion import Fuser
from .ir import Clause, Node, Variable, apply
from .types import INT, Sort

FUNCTIONS = {*arithmetic.FUNCTIONS, *reducing.REDUCTIONS}


class Place(Enum):
    """Where an expression stands."""

    OUTSIDE = auto()
    INDEX = auto()
    """In a subscript in `compute`."""
    VALUE = auto()


class Elements:
    def __init__(self, typer: Typer) -> None:
        self.place = Place.OUTSIDE
        self.fuser = Fuser({})
        self.loops: dict[Variable, ir.Loop] = {}
        """That of each `i`."""
        self._typer = typer

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        outer, self.place = self.place, place
        try:
            yield
        finally:
            self.place = outer

    def within(self, place: Place) -> AbstractContextManager[None]:
        """Goes to another place in `compute`, if it is in `compute`."""
        return self.at(self.place if self.place is Place.OUTSIDE else place)

    def are_values(self, *nodes: Node, scalars: bool = False) -> bool:
        """Whether an operation on `nodes` is computed by a kernel."""
        sorts = [Sort.ELEMENT, *[Sort.SCALAR] * scalars] if self.place is Place.VALUE else []
        return any(node.type.sort in (Sort.VALUE, *sorts) for node in nodes)

    def broadcast(self, tensor: Node, coordinate: list[Node]) -> Node:
        """The tensor that `tensor[coordinate]` reads."""
        match coordinate:
            case [ir.Ref(variable=i)] if i in self.loops and tensor.type.sort is not Sort.RESHAPED:
                if not self.loops[i].covers(tensor):
                    return builtins.view("broadcast", given(tensor), self.loops[i].shape)
        return tensor

    def cast(self, tree: ast.expr, args: list[ast.expr], context: Context) -> Node:
        if self.place is Place.OUTSIDE:
            raise Fault("`.to` stands only in `compute`; a `copy` casts to the dtype of `out`")
        if len(args) != 1:
            raise Fault("`.to` takes one dtype")
        dtype = to_dtype(self._typer.expression(args[0], context))
        if known_dtypes(dtype) and not known_dtypes(dtype) & REAL_DTYPES:
            raise Fault("`compute` takes only real dtypes")
        with self.at(Place.VALUE):
            return self.fuser.fuse(arithmetic.operand(self._typer.expression(tree, context)), dtype)

    def call(self, name: str, trees: list[ast.expr], context: Context) -> Node:
        """Of a built-in function, which may have one meaning for ints and another for values."""
        match trees:
            case [ast.GeneratorExp() | ast.ListComp() as tree] if name in reducing.REDUCTIONS:
                if self.place is Place.VALUE:
                    return self.reduction(name, tree, [], context)
        with self.within(Place.VALUE if name == "int" else self.place):
            args = [self._typer.expression(tree, context) for tree in trees]
            if name == "int" and len(args) == 1 and self.are_values(*args):
                return self._to_int(args[0])
        is_plain = name in builtins.FUNCTIONS
        if self.are_values(*args, scalars=True) or (self.place is Place.VALUE and not is_plain):
            if name in arithmetic.FUNCTIONS:
                return arithmetic.function(name, args)
            if name in reducing.REDUCTIONS:
                raise _lacks_axes(name)
        if name == "float" and self.are_values(*args):
            raise Fault("an element becomes a float with `.to(float32)`")
        if not is_plain:
            raise Fault(f"`{name}` stands only in `compute`, and not in a subscript")
        return builtins.call_builtin(name, builtins.FUNCTIONS[name], args)

    def _to_int(self, value: Node) -> Node:
        dtypes = value.args[0].type.dtypes if ir.is_op(value, "element") else ()
        if dtypes and all(DTYPES[name].category is not Category.FLOATING for name in dtypes):
            return to_int(value)
        return apply("value_to_int", INT, self.fuser.fuse(value))

    def reduction(
        self, name: str, tree: ast.expr, keywords: list[ast.keyword], context: Context
    ) -> Node:
        """Of values; or else, if it has no keywords, the built-in of that name."""
        options = {keyword.arg: keyword.value for keyword in keywords}
        if self.place is not Place.VALUE:
            raise Fault(f"`{name}` of values stands only in `compute`, and not in a subscript")
        if options.keys() - {"over", "at"}:
            raise Fault(f"`{name}` takes only the keywords `over=` and `at=`")
        clauses: list[Clause] = []
        if isinstance(tree, ast.GeneratorExp | ast.ListComp):
            clauses, context = self._typer.clauses(tree.generators, context)
            body = self._typer.expression(tree.elt, context)
            if (
                body.type.sort in (Sort.INT, Sort.BOOL)
                and name in builtins.FUNCTIONS
                and not options
            ):
                return builtins.FUNCTIONS[name](operators.comprehension(tree, clauses, body))
        else:
            body = self._typer.expression(tree, context)
        if bool(clauses) == ("over" in options):
            raise _lacks_axes(name)
        with self.at(Place.INDEX):
            typed = {key: self._typer.expression(value, context) for key, value in options.items()}
        return reducing.reduction(
            self.fuser, name, body, clauses, typed.get("over"), typed.get("at")
        )


def _lacks_axes(name: str) -> Fault:
    return Fault(f"write `{name}(x, over=dims)` or `{name}(x for k in coords(shape))`")
