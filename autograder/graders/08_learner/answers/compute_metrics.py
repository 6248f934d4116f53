import torch
import torch.nn.functional as F

from torchgrade.grader import right, wrong


def by_name(preds, targets, loss_fn, metrics, convert=float):
    functions = {**{metric.__name__: metric for metric in metrics}, "valid_loss": loss_fn}
    return {name: convert(function(preds, targets)) for name, function in functions.items()}


@wrong("floats", says="left as")
def keeps_tensors(preds, targets, loss_fn, metrics):
    return by_name(preds, targets, loss_fn, metrics, lambda value: value)


@wrong("metrics", says="number or a tensor")
def item_on_everything(preds, targets, loss_fn, metrics):
    return by_name(preds, targets, loss_fn, metrics, lambda value: value.item())


@wrong("metrics", says="unrounded")
def rounds(preds, targets, loss_fn, metrics):
    return by_name(preds, targets, loss_fn, metrics, lambda value: round(float(value), 3))


@wrong("loss", says="other way round")
def arguments_swapped(preds, targets, loss_fn, metrics):
    return by_name(targets, preds, loss_fn, metrics)


@wrong("loss", says="as they are given")
def softmax_first(preds, targets, loss_fn, metrics):
    return by_name(preds.softmax(1), targets, loss_fn, metrics)


@wrong("loss", says="that function's")
def always_cross_entropy(preds, targets, loss_fn, metrics):
    return by_name(preds, targets, F.cross_entropy, metrics)


@wrong("metrics", says="keys are named")
def str_for_a_name(preds, targets, loss_fn, metrics):
    named = {str(metric): float(metric(preds, targets)) for metric in metrics}
    return by_name(preds, targets, loss_fn, []) | named


@wrong("nothing_else", says="new dict")
def dict_as_a_default_argument(preds, targets, loss_fn, metrics, results={}):
    results.update(by_name(preds, targets, loss_fn, metrics))
    return results


@wrong("metrics", says="unrounded")
def through_float32(preds, targets, loss_fn, metrics):
    return by_name(preds, targets, loss_fn, metrics, lambda value: float(torch.as_tensor(value)))


@wrong("any_metric", says="__name__")
def qualified_names(preds, targets, loss_fn, metrics):
    values = {metric.__qualname__: float(metric(preds, targets)) for metric in metrics}
    return {"valid_loss": float(loss_fn(preds, targets)), **values}


@right
def loss_last(preds, targets, loss_fn, metrics):
    return by_name(preds, targets, loss_fn, metrics)


@right
@torch.no_grad()
def through_a_tensor(preds, targets, loss_fn, metrics):
    convert = lambda value: torch.as_tensor(value, dtype=torch.float64).item()
    return by_name(preds, targets, loss_fn, metrics, convert)
