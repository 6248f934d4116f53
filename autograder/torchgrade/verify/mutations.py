"""Small, plausible changes to one node of a reference answer."""

import ast
import copy
from collections.abc import Iterator

OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
# Each pair is tried in both directions.
LOOKALIKES = """sum:mean max:min amax:amin argmax:argmin maximum:minimum exp:expm1 log:log2
    sqrt:square std:var any:all zeros:ones zeros_like:ones_like rand:randn rand_like:randn_like
    float:double float32:float64 int64:int32 long:int softmax:log_softmax cross_entropy:nll_loss
    mse_loss:l1_loss binary_cross_entropy:binary_cross_entropy_with_logits relu:gelu ReLU:GELU
    sigmoid:tanh Sigmoid:Tanh LogSoftmax:Softmax max_pool2d:avg_pool2d MaxPool2d:AvgPool2d
    train:eval no_grad:enable_grad SGD:Adam cat:stack deepcopy:copy randperm:arange floor:ceil
    log:log1p"""
PAIRS = [pair.split(":") for pair in LOOKALIKES.split()]
SKIPPABLE_CALLS = {"detach", "clone", "item", "to", "cpu", "float", "long", "abs", "relu", "sqrt"}
SKIPPABLE_CALLS |= {"deepcopy", "squeeze", "unsqueeze", "clamp", "flatten", "contiguous"}


def variants(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            yield from (_with(node, op=other()) for other in OPERATORS.get(type(node.op), ()))
            if isinstance(node, ast.BinOp):
                yield node.left
                if not isinstance(node.op, ast.Add | ast.Mult | ast.BitAnd | ast.BitOr):
                    yield _with(node, left=node.right, right=node.left)
            if isinstance(node, ast.AugAssign):
                yield ast.Assign([node.target], node.value, lineno=node.lineno)
        case ast.Compare(ops=[operator]):
            yield from (_with(node, ops=[other()]) for other in OPERATORS.get(type(operator), ()))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=float(value)):
            yield ast.Constant(value * 2 or 1.0)
        case ast.Attribute(value=value, attr=name):
            yield from (_with(node, attr=other) for other in _lookalikes(name))
            yield from [value] if name in ("T", "mT") else []
        case ast.Name(id="max" | "min" as name):
            yield from (_with(node, id=other) for other in _lookalikes(name))
        case ast.Call():
            yield from _of_call(node)
    if isinstance(node, ast.stmt):
        yield from _of_statement(node)


def _of_call(call: ast.Call) -> Iterator[ast.AST]:
    for dropped in call.keywords:
        yield _with(call, keywords=[one for one in call.keywords if one is not dropped])
    if len(call.args) >= 2:
        yield _with(call, args=[call.args[1], call.args[0], *call.args[2:]])
    if isinstance(call.func, ast.Attribute) and call.func.attr in SKIPPABLE_CALLS:
        is_function = ast.unparse(call.func.value) in ("torch", "F", "math", "copy")
        yield from call.args[:1] if is_function else [call.func.value]


def _of_statement(node: ast.stmt) -> Iterator[ast.AST]:
    match node:
        case ast.If() | ast.While():
            yield _with(node, test=ast.UnaryOp(ast.Not(), node.test))
        case ast.With(body=body):
            yield ast.If(ast.Constant(True), body, [])
        case (
            ast.Expr() | ast.Assign() | ast.AugAssign() | ast.Raise() | ast.Break() | ast.Continue()
        ):
            yield ast.Pass()


def _lookalikes(name: str) -> list[str]:
    return [other for pair in PAIRS if name in pair for other in pair if other != name]


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
