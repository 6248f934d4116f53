import torch
from torch import nn

from torchgrade.grader import assert_close, fail, likely, once


@once
def problem():
    return torch.randn(6, 5), torch.randn(5, 3), torch.randn(3)


def examine(LogisticRegression, x, weights, bias):
    """Loads the weight and the bias by their shapes, so that any name and layout will do."""
    model = LogisticRegression(*weights.shape)
    if not isinstance(model, nn.Module):
        return None
    parameters = list(model.parameters())
    seen = {
        "shapes": [tuple(p.shape) for p in parameters],
        "linear": any(isinstance(part, nn.Linear) for part in model.modules()),
    }
    values = {v.shape: v for v in (weights, weights.T, bias, bias[None])}
    for parameter in parameters:
        parameter.data = values.get(parameter.shape, parameter.data).contiguous()
    scores = model(x)
    if torch.is_tensor(scores) and scores.requires_grad:
        scores.sum().backward()
    seen["reached"] = all(p.grad is not None for p in parameters)
    return seen | {"scores": scores, "one_row": model(x[:1])}


def observe(answer):
    with likely("nn.Module's own __init__ has not run yet.", when="Module.__init__"):
        seen = answer.shared(examine, *problem())
    assert seen is not None, "LogisticRegression is not an nn.Module."
    assert not seen["linear"], "The model uses nn.Linear: this one holds its own parameters."
    sizes = sorted(torch.Size(shape).numel() for shape in seen["shapes"])
    if sizes != [3, 15]:
        fail(
            f"With 5 inputs and 3 classes, parameters() gives the shapes {seen['shapes']}.",
            "A weight and a bias are wanted, and a module registers only nn.Parameter attributes.",
        )
    return seen


def test_parameters(answer):
    """Registers a weight and a bias, and gradients reach both"""
    assert observe(answer)["reached"], (
        "A parameter gets no gradient: it is frozen, or forward does not compute with it."
    )


def test_scores(answer):
    """forward gives the raw scores x @ weight + bias"""
    x, weights, bias = problem()
    want, seen = x @ weights + bias, observe(answer)
    lookalikes = {
        "These are probabilities, not raw scores.": lambda: want.softmax(-1),
        "These are log-probabilities, not raw scores.": lambda: want.log_softmax(-1),
        "These scores went through a sigmoid.": want.sigmoid,
        "The bias is left out.": lambda: want - bias,
    }
    cause = "The scores do not come from the registered parameters by the formula."
    assert_close(seen["scores"], want, cause, lookalikes=lookalikes, what="the output")
    cause = "A batch of one row has lost its batch axis."
    assert_close(seen["one_row"], want[:1], cause, what="the output for one row")
