"""The reducers. Floats are summed and multiplied in float64, so that a long row loses nothing."""

from dataclasses import dataclass

from ..dtypes import DTYPES, Dtype
from ..render import Files, render
from .variants import NARROW, WIDE, Reach, Variant, render_vector_sources

_VARIANTS = {variant.stored: variant for variant in NARROW + WIDE}


@dataclass(frozen=True)
class Fold:
    """One operation, applied to all the elements of a variant."""

    operation: str
    element: Variant
    total: Variant

    @property
    def name(self) -> str:
        return f"{self.operation}_{self.element.stored}"

    @property
    def reach(self) -> Reach:
        return self.element.reach

    @property
    def read(self) -> str:
        """Names what simd/memory.h reads a register of the total's type with."""
        widens = self.element != self.total
        return f"read_{self.element.stored}{f'_as_{self.total.computed}' if widens else ''}"

    @property
    def identity(self) -> str:
        if self.operation in ("add", "mul"):
            return "0" if self.operation == "add" else "1"
        name = self.total.dtype.name.upper()
        if name.startswith("FLOAT"):
            lowest, highest = "-INFINITY", "INFINITY"
        else:
            lowest = f"{name}_MIN" if name.startswith("INT") else "0"
            highest = "1" if name == "BOOL" else f"{name}_MAX"
        return lowest if self.operation == "max" else highest


@dataclass(frozen=True)
class Reducer:
    name: str
    meaning: str
    folds: dict[Fold, tuple[Dtype, ...]]
    """With the dtypes that each serves."""
    locates: bool = False


def _folds(operation: str, names: str) -> dict[Fold, tuple[Dtype, ...]]:
    variants = (_VARIANTS[name] for name in names.split())
    return {Fold(operation, each, each): each.serves for each in variants}


def _accumulations(operation: str) -> dict[Fold, tuple[Dtype, ...]]:
    f32, f64, i32, i64, u64 = WIDE
    return {
        Fold(operation, f32, f64): f32.serves,
        Fold(operation, f64, f64): f64.serves,
        Fold(operation, i64, i64): i64.serves + i32.serves + u64.serves,
    }


def _truths(operation: str) -> dict[Fold, tuple[Dtype, ...]]:
    every = tuple(dtype for dtype in DTYPES.values() if dtype.arithmetic)
    return dict.fromkeys(_folds(operation, "bool"), every)


_ORDERED = "f32 f64 i32 i64 u64"
REDUCERS = (
    Reducer("sum", "Gives float64 or int64.", _accumulations("add")),
    Reducer("product", "Gives float64 or int64.", _accumulations("mul")),
    Reducer("max", "Passes NaN on.", _folds("max", f"bool i8 u8 i16 {_ORDERED}")),
    Reducer("min", "Passes NaN on.", _folds("min", f"bool i8 u8 i16 {_ORDERED}")),
    Reducer("any", "Reads and gives bools.", _truths("max")),
    Reducer("all", "Reads and gives bools.", _truths("min")),
    Reducer("argmax", "The first NaN, or else the first greatest.", _folds("max", _ORDERED), True),
    Reducer("argmin", "The first NaN, or else the first least.", _folds("min", _ORDERED), True),
)


def render_reducers() -> Files:
    """Renders `kernels/reduce/`."""
    folds = dict.fromkeys(fold for reducer in REDUCERS for fold in reducer.folds)
    located = [fold for reducer in REDUCERS if reducer.locates for fold in reducer.folds]
    values = {"reducers": REDUCERS, "folds": folds, "located": located}
    files = {
        f"kernels/reduce/{name}": render(f"kernels/reduce/{name}.j2", **values)
        for name in ("reducers.h", "kernels.h", "reducers.c")
    }
    return files | render_vector_sources("kernels/reduce")
