import torch
from torch import nn

from torchgrade.grader import assert_close, builds_on, fail, likely, once, weight

from .probes import CHANGED


@once
def problem():
    return torch.randn(6, 5), torch.randn(5, 3), torch.randn(3)


def load(model, weights, bias):
    """Goes by the shapes, so that any name and layout will do."""
    values = {value.squeeze().shape: value for value in (weights.T, weights, bias)}
    for parameter in model.parameters():
        value = values.get(parameter.squeeze().shape, parameter.data)
        parameter.data = value.reshape(parameter.shape).contiguous()
    return model


def examine(LogisticRegression, x, weights, bias):
    model = LogisticRegression(*weights.shape)
    if not isinstance(model, nn.Module):
        return None
    parameters = list(model.parameters())
    seen = {
        "shapes": [tuple(p.shape) for p in parameters],
        "linear": any(isinstance(part, nn.Linear) for part in model.modules()),
    }
    scores = load(model, weights, bias)(x.clone())
    if torch.is_tensor(scores) and scores.requires_grad:
        scores.sum().backward()
    seen["reached"] = all(p.grad is not None and bool(p.grad.any()) for p in parameters)
    return seen | {"scores": scores}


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


@weight(2)
def test_parameters(answer):
    """Registers a weight and a bias, and gradients reach both"""
    assert observe(answer)["reached"], (
        "A parameter gets no gradient: it is frozen, or forward does not compute with it."
    )


@weight(2)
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


@once
def special_cases():
    """By name: x, the weight, the bias, and the likely cause of a failure."""
    x, weights, bias = problem()
    lost_axis = "A squeeze has removed the batch axis or the class axis."
    squashed = "The inputs or the scores are clipped or rescaled."
    return {
        "one class": (x, weights[:, :1], bias[:1], lost_axis),
        # The weight has the shape of a bias here, so they hold the same values.
        "one row of one feature": (x[:1, :1], bias[None], bias, lost_axis),
        "large inputs": (1e12 * x.abs(), weights.abs() * torch.tensor([1, -1, 1]), bias, squashed),
    }


def score_each(LogisticRegression, cases):
    models = [load(LogisticRegression(*w.shape), w, b) for _, w, b in cases]
    parameters = [parameter for model in models for parameter in model.parameters()]
    inputs = [x.clone() for x, _, _ in cases]
    scores = [model(x) for model, x in zip(models, inputs, strict=True)]
    return {
        "scores": scores,
        "separate": len(set(parameters)) == len(parameters),
        "unchanged": all(torch.equal(x, case[0]) for x, case in zip(inputs, cases, strict=True)),
        "in_eval_mode": models[0].eval()(cases[0][0]),
    }


@builds_on(test_scores)
def test_any_model(answer):
    """Works for any sizes, in either mode, and beside other models"""
    with likely("The code assumes an axis longer than 1, or that there is only one model."):
        seen = answer.probe(score_each, [case[:3] for case in special_cases().values()])
    assert seen["separate"], "Two models share a parameter: it is made outside __init__."
    assert seen["unchanged"], CHANGED
    for (name, case), got in zip(special_cases().items(), seen["scores"], strict=True):
        x, weights, bias, cause = case
        assert_close(got, x @ weights + bias, cause, what=f"the output for {name}")
    cause = "forward gives something other than raw scores once training is over."
    assert_close(seen["in_eval_mode"], seen["scores"][0], cause, what="the output in eval mode")
