"""The inner step of many small factorisations that run side by side, one in each lane of a vector."""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils

LANES = 32


def _subtract_products(typing: Any, entry: Any, a: Any, b: Any, terms: Any) -> Any:
    """In compiled code, entry −= Σₖ a[k] b[k] for k below `terms`. Every row is LANES contiguous doubles.

    Written as a loop over lanes, it would store the sum after every term, and take twice as long.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), LANES)

        def row(argument: int, *index: Any) -> Any:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, values[argument])
            start = cgutils.get_item_pointer(context, builder, kind, array, [*index, cgutils.intp_t(0)])
            return builder.bitcast(start, vector.as_pointer())

        total = cgutils.alloca_once_value(builder, builder.load(row(0), align=8))
        with cgutils.for_range(builder, values[3]) as k:
            left, right = (builder.load(row(argument, k.index), align=8) for argument in (1, 2))
            product = builder.fmul(left, right, flags=["contract"])
            builder.store(builder.fsub(builder.load(total), product, flags=["contract"]), total)
        builder.store(builder.load(total), row(0), align=8)

    return types.void(entry, a, b, types.intp), generate


subtract_products: Any = extending.intrinsic(_subtract_products)
