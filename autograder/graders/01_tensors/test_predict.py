import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_close,
    builds_on,
    likely,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    EQUAL_SIZES,
    FLOAT64,
    HUGE,
    MANY,
    SIZE_ONE,
    STRIDED,
    TINY,
    assert_precise,
    is_same,
    outcomes,
    strided,
    table,
)
from .network import NAMES, probabilities, random_params

pytestmark = on_cpu


def stand_in(params, x):
    w1, b1, w2, b2 = params
    return F.linear(F.linear(x, w1.T, b1).relu(), w2.T, b2).sigmoid().flatten()


def run(predict, params, x):
    return {"result": predict(params, x), "arguments": [*params, x]}


def gradients(predict, params, x):
    for param in params:
        param.requires_grad_()
    predict(list(params), x).square().sum().backward()
    return [param.grad for param in params]


@weight(4)
def test_forward_pass(answer):
    """Follows the formula"""
    w1, b1, w2, b2 = params = random_params(3, 8)
    x = 3 * torch.randn(20, 3)
    want = probabilities(params, x)
    with likely("The two sides of a product do not fit together.", when="shape"):
        got = answer.probe(run, params, x)["result"]
    assert_close(
        got,
        want,
        "Compare your code with the formula. Is each bias added before its ReLU or sigmoid?",
        lookalikes={
            "The last axis, of size 1, is still there.": want[:, None],
            "These are raw scores: the sigmoid is missing.": want.logit(),
            "The hidden layer has no ReLU.": probabilities(params, x, activation=torch.clone),
            "The hidden layer's bias is not used.": probabilities([w1, 0 * b1, w2, b2], x),
            "The output's bias is not used.": probabilities([w1, b1, w2, 0 * b2], x),
        },
    )


@builds_on(test_forward_pass)
def test_one_point(answer):
    """Gives shape `(1,)` for a single point"""
    params, x = random_params(1, 4), torch.randn(1, 1)
    cause = "Check the formula, and that only the last axis is removed: `squeeze()` takes all."
    assert_close(answer.probe(run, params, x)["result"], probabilities(params, x), cause)


@builds_on(test_forward_pass)
def test_gradients(answer):
    """Lets gradients reach all four parameters"""
    params, x = random_params(2, 4), torch.randn(6, 2)
    cause = "Something on the way is cut off from autograd, or does not follow the formula."
    with likely(cause):
        got = answer.probe(gradients, params, x)
    want = gradients(probabilities, [param.double() for param in params], x)
    for name, one, exact in zip(NAMES, got, want, strict=True):
        assert_close(one, exact, cause, what=f"`{name}.grad`")


@side_promise
def test_arguments_unchanged(answer):
    """Leaves its arguments unchanged"""
    params, x = random_params(2, 4), torch.randn(6, 2)
    after = answer.probe(run, params, x)["arguments"]
    assert len(after) == 5 and all(map(is_same, after, [*params, x])), (
        "An argument was changed, probably by an in-place operation."
    )


@table
def special_cases():
    def case(n, n_inputs, n_hidden):
        return random_params(n_inputs, n_hidden), torch.randn(n, n_inputs)

    def scores(values, dtype, gain=1.0):
        """A network whose score is its input, and whose hidden values are `gain` times that."""
        w1, w2 = gain * torch.tensor([[1.0, -1]]), torch.tensor([[1.0], [-1]]) / gain
        params = [param.to(dtype) for param in (w1, torch.zeros(2), w2, torch.zeros(1))]
        return params, torch.tensor(values, dtype=dtype)[:, None]

    extreme = "It fails on scores far from 0. Does `exp` overflow, or is something clipped?"
    return {
        EQUAL_SIZES: case(3, 3, 3),
        SIZE_ONE: case(4, 2, 1),
        MANY: case(1100, 2, 3),
        STRIDED: (random_params(3, 4), strided(5, 3)),
        HUGE: scores([-2, 0, 0.5, 3], torch.float32, gain=1e9),
        TINY: scores([-2, 0, 0.5, 3], torch.float32, gain=1e-9),
        extreme: scores([-1000, -100, -9, 9, 100, 1000], torch.float32),
        f"{FLOAT64} Or is something clipped?": scores([-40, -22, 0.1, 0.7, 22, 40], torch.float64),
    }


@builds_on(test_forward_pass, test_one_point)
def test_special_networks(answer):
    """Handles any sizes and values, and `float64`"""
    for cause, (params, x), got in outcomes(answer, special_cases()):
        assert_precise(got, probabilities(params, x), x.dtype, cause, scale=1)
