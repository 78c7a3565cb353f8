"""The LLVM vector instruction behind each function and operator of `lanes`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import alloca_once, get_or_insert_function
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

from squarus.jit import bits, lanes
from squarus.jit.lanes import MOST_LANES
from squarus.jit.packing import pack

_VECTOR = ir.VectorType(ir.IntType(64), MOST_LANES)
_ZEROS = ir.Constant(_VECTOR, [0] * MOST_LANES)
_FIRST_LANE_EVERYWHERE = ir.Constant(ir.VectorType(ir.IntType(32), MOST_LANES), [0] * MOST_LANES)
_SUFFIX = f"v{MOST_LANES}i64"

_INSTRUCTIONS = {
    "add": "add",
    "sub": "sub",
    "mul": "mul",
    "and": "and_",
    "or": "or_",
    "xor": "xor",
    "lshift": "shl",
    "rshift": "lshr",
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


class LanesType(types.Type):
    """Numba's name for a vector."""


_LANES = LanesType("lanes")  # type: ignore[no-untyped-call, unused-ignore]


def _spread(builder: Any, word: Any) -> Any:
    first = builder.insert_element(_ZEROS, word, ir.IntType(32)(0))
    return builder.shuffle_vector(first, _ZEROS, _FIRST_LANE_EVERYWHERE)


def _intrinsic(builder: Any, name: str, *values: Any) -> Any:
    function_type = ir.FunctionType(_VECTOR, [value.type for value in values])
    function = get_or_insert_function(builder.module, function_type, f"llvm.{name}.{_SUFFIX}")
    return builder.call(function, values)


def _nonzero(builder: Any, value: Any) -> Any:
    return builder.icmp_signed("!=", value, _ZEROS)


def _vector_at(builder: Any, data: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _store(builder: Any, data: Any, start: Any, value: Any) -> None:
    builder.store(value, _vector_at(builder, data, start), align=8)


def _count(builder: Any, condition: Any) -> Any:
    mask = builder.bitcast(_nonzero(builder, condition), ir.IntType(MOST_LANES))
    return builder.ctpop(builder.zext(mask, ir.IntType(64)))


def _align_stack(builder: Any) -> None:
    slot = alloca_once(builder, _VECTOR)
    slot.align = 8 * MOST_LANES
    # An empty instruction that takes the address keeps the slot from being optimized away.
    builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r", [slot], side_effect=True)


def _operand(context: Any, builder: Any, value: Any, given: Any, role: str) -> Any:
    if role == "array":
        return context.make_array(given)(context, builder, value).data
    if given == _LANES:
        return value
    word = context.cast(builder, value, given, types.int64)
    return _spread(builder, word) if role == "lanes" else word


def _define(function: Any, roles: str, emit: Callable[..., Any], result: Any = _LANES) -> None:
    """Compile `function`, whose parameters have these `roles`, as whatever `emit` builds."""
    parameters = roles.split()
    # Operators and built-ins keep their usual meaning unless an operand is a vector.
    is_ours = function.__module__ == lanes.__name__

    def generic(self: Any, arguments: Any, keywords: Any) -> Any:
        fits = len(arguments) == len(parameters) and (is_ours or _LANES in arguments)
        return signature(result, *map(types.unliteral, arguments)) if fits else None

    def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        operands = zip(values, call.args, parameters, strict=True)
        built = emit(builder, *(_operand(context, builder, *operand) for operand in operands))
        return context.get_dummy_value() if built is None else built

    infer_global(function)(type("Template", (AbstractTemplate,), {"generic": generic}))
    patterns: list[Any] = [[types.Any] * len(parameters)]
    if not is_ours:
        others = (types.Integer, types.Boolean) if len(parameters) == 2 else ()
        patterns = [[LanesType] * len(parameters)]
        patterns += [pair for other in others for pair in ([LanesType, other], [other, LanesType])]
    for pattern in patterns:
        lower_builtin(function, *pattern)(lower)


def register() -> None:
    """Teach Numba the functions and operators of `lanes`."""
    register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
    for name, instruction in _INSTRUCTIONS.items():
        for spelling in (f"__{name}__", f"__i{name}__"):
            _define(getattr(operator, spelling), "lanes lanes", getattr(ir.IRBuilder, instruction))
    for name, sign in _COMPARISONS.items():
        _define(
            getattr(operator, name),
            "lanes lanes",
            lambda builder, *pair, sign=sign: builder.zext(
                builder.icmp_signed(sign, *pair), _VECTOR
            ),
        )
    _define(min, "lanes lanes", lambda builder, *pair: _intrinsic(builder, "smin", *pair))
    _define(max, "lanes lanes", lambda builder, *pair: _intrinsic(builder, "smax", *pair))
    _define(bits.reverse_bits, "lanes", lambda builder, x: _intrinsic(builder, "bitreverse", x))
    _define(
        bits.trailing_zeros,
        "lanes",
        lambda builder, x: _intrinsic(builder, "cttz", x, ir.IntType(1)(0)),
    )
    _define(bits.count_ones, "lanes", lambda builder, x: _intrinsic(builder, "ctpop", x))
    _define(operator.neg, "lanes", lambda builder, x: builder.sub(_ZEROS, x))
    _define(operator.invert, "lanes", ir.IRBuilder.not_)
    _define(lanes.lane_count, "", lambda builder: ir.IntType(64)(MOST_LANES), types.int64)
    _define(lanes.lane_numbers, "", lambda builder: ir.Constant(_VECTOR, list(range(MOST_LANES))))
    _define(lanes.align_stack, "", _align_stack, types.none)
    _define(lanes.spread, "lanes", lambda builder, value: value)
    _define(
        lanes.load,
        "array word",
        lambda builder, data, start: builder.load(_vector_at(builder, data, start), align=8),
    )
    _define(lanes.store, "array word lanes", _store, types.none)
    _define(
        lanes.where,
        "lanes lanes lanes",
        lambda builder, condition, *pair: builder.select(_nonzero(builder, condition), *pair),
    )
    _define(
        lanes.packed,
        "lanes lanes",
        lambda builder, value, keep: pack(builder, value, _nonzero(builder, keep)),
    )
    _define(lanes.count_lanes, "lanes", _count, types.int64)
