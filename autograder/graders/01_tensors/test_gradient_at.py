import torch

from torchgrade.grader import (
    assert_close,
    builds_on,
    likely,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    FLOAT64,
    HUGE,
    MANY,
    STRIDED,
    TINY,
    ZEROS,
    assert_precise,
    is_same,
    outcomes,
    strided,
    table,
)

pytestmark = on_cpu

NOT_A_LEAF = "Only a leaf gets a `.grad`, and a copy that is still tied to `x` is not one."


def stand_in(f, x):
    return torch.func.grad(f)(x.detach())


def tangled(x):
    """Every element's slope depends on all the others."""
    return torch.sin(x).sum() * torch.cos(x.mean()) + (x**3).sum()


def exact_gradient(x):
    leaf = x.double().requires_grad_()
    return torch.autograd.grad(tangled(leaf), leaf)[0]


def differentiate(gradient_at, x, old_gradient=None):
    if old_gradient is not None:
        x.requires_grad_().grad = old_gradient
    result = gradient_at(tangled, x)
    return {"result": result, "x": x, "grad": x.grad}


def differentiate_each_kind(gradient_at, x, old):
    """An ordinary tensor, a leaf with a gradient and a leaf without."""
    kinds = (x.clone(), None), (x.clone(), old), (x.clone().requires_grad_(), None)
    return [differentiate(gradient_at, *kind) for kind in kinds]


@weight(4)
def test_gradient(answer):
    """Gives the gradient, for any shape"""
    for shape in (3, 1, 4), ():
        x = torch.randn(shape)
        with likely("Autograd was not recording when `f` was called.", when="require grad"):
            got = answer.probe(differentiate, x)["result"]
        assert got is not None, f"The result is `None`. Is a `return` missing? {NOT_A_LEAF}"
        assert_close(
            got,
            exact_gradient(x),
            "This is not the gradient that autograd gives. Finite differences are too rough.",
            lookalikes={"This is the value of `f`, not its gradient.": tangled(x)},
        )


@builds_on(test_gradient)
def test_old_gradient(answer):
    """Ignores a gradient that `x` has already"""
    x, old = torch.randn(2, 5)
    with likely(NOT_A_LEAF):
        got = answer.probe(differentiate, x, old)["result"]
    lookalikes = {"The new gradient was added to the old one.": exact_gradient(x) + old}
    assert_close(got, exact_gradient(x), NOT_A_LEAF, what="the gradient", lookalikes=lookalikes)


@side_promise
@weight(2)
def test_leaves_x_alone(answer):
    """Leaves `x` as it was"""
    x, old = torch.randn(2, 5)
    plain, leaf, fresh = answer.probe(differentiate_each_kind, x, old)
    assert not plain["x"].requires_grad and leaf["x"].requires_grad and fresh["x"].requires_grad, (
        "`x.requires_grad` changed. A method that ends in an underscore changes `x` itself."
    )
    assert plain["grad"] is None and fresh["grad"] is None and is_same(leaf["grad"], old), (
        "`x.grad` changed, so the backward pass probably still reaches `x`."
    )
    assert is_same(plain["x"], x) and is_same(leaf["x"], x), (
        "The values of `x` changed. A detached tensor still shares its memory."
    )


def cubes(x):
    return (x**3).sum()


@table
def special_cases():
    return {
        FLOAT64: (tangled, torch.randn(4, dtype=torch.float64)),
        TINY: (cubes, 1e-8 * torch.randn(4)),
        HUGE: (cubes, 1e8 * torch.randn(4)),
        ZEROS: (tangled, torch.zeros(3)),
        MANY: (cubes, torch.randn(300)),
        STRIDED: (cubes, strided(2, 3)),
        "`f` may ignore some elements, whose slope is then 0.": (torch.trace, torch.randn(3, 3)),
    }


@builds_on(test_gradient)
def test_special_points(answer):
    """Handles any function, any values and `float64`"""
    for cause, (f, x), got in outcomes(answer, special_cases()):
        leaf = x.to(torch.float64, copy=True).requires_grad_()
        assert_precise(got, torch.autograd.grad(f(leaf), leaf)[0], x.dtype, cause)
