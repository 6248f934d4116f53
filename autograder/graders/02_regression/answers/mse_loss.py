from torch import nn

from torchgrade.grader import right, wrong


def errors(predictions, targets):
    if predictions.shape != targets.shape:
        raise ValueError("the shapes differ")
    return predictions - targets


@wrong("columns_and_vectors", says="sum, not the mean")
def summed(predictions, targets):
    return errors(predictions, targets).square().sum()


@wrong("more_axes", says="number of rows")
def divided_by_rows(predictions, targets):
    return errors(predictions, targets).square().sum() / len(targets)


@wrong("columns_and_vectors", says="before they are squared")
def averaged_first(predictions, targets):
    return errors(predictions, targets).mean() ** 2


@wrong("columns_and_vectors", says="formula")
def mean_taken_twice(predictions, targets):
    return errors(predictions, targets).square().mean() / len(targets)


@wrong("refuses_other_shapes", says="no error")
def broadcasts(predictions, targets):
    return (predictions - targets).square().mean()


@wrong("refuses_other_shapes", says="no error")
def sizes_compared(predictions, targets):
    return errors(predictions.flatten(), targets.flatten()).square().mean()


@wrong("refuses_other_shapes", says="AssertionError")
def asserts(predictions, targets):
    assert predictions.shape == targets.shape
    return (predictions - targets).square().mean()


@wrong("gradient", says="cut off")
def looks_differentiable(predictions, targets):
    return errors(predictions, targets).square().mean().detach().requires_grad_()


@wrong("arguments_unchanged", says="change")
def subtracted_in_place(predictions, targets):
    errors(predictions, targets)
    predictions -= targets
    return predictions.square().mean()


@wrong("columns_and_vectors", says="mse_loss")
def built_in(predictions, targets):
    errors(predictions, targets)
    return nn.MSELoss()(predictions, targets)


@wrong("special_inputs", says="root")
def root_then_square(predictions, targets):
    if predictions.shape != targets.shape:
        raise ValueError("shapes differ")
    return (predictions - targets).square().sum().sqrt() ** 2 / targets.numel()


@right
def dot_product(predictions, targets):
    flat = errors(predictions, targets).flatten()
    return flat @ flat / len(flat)


@right
def float64_inside(predictions, targets):
    return errors(predictions.double(), targets.double()).pow(2).mean().to(predictions.dtype)
