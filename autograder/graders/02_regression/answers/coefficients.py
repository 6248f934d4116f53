import torch

from torchgrade.grader import right, wrong


def outputs(model, n_features):
    return model(torch.eye(n_features)), model(torch.zeros(1, n_features)).item()


@wrong("any_linear_model", says="intercept in it")
def intercept_left_in(model, n_features):
    along_axes, intercept = outputs(model, n_features)
    return along_axes.detach().flatten(), intercept


@wrong("any_linear_model", says="column")
def left_as_a_column(model, n_features):
    along_axes, intercept = outputs(model, n_features)
    return along_axes.detach() - intercept, intercept


@wrong("one_feature", says="squeezed")
def squeezed(model, n_features):
    along_axes, intercept = outputs(model, n_features)
    return along_axes.detach().squeeze() - intercept, intercept


@wrong("any_linear_model", says="insides")
def attributes_read(model, n_features):
    return model.weight.detach().flatten(), model.bias.item()


@wrong("plain_values", says="record")
def record_kept(model, n_features):
    along_axes, intercept = outputs(model, n_features)
    return along_axes.flatten() - intercept, intercept


@wrong("model_unchanged", says="frozen")
def model_frozen(model, n_features):
    along_axes, intercept = outputs(model.requires_grad_(False), n_features)
    return along_axes.flatten() - intercept, intercept


@right
def slopes_are_the_gradient(model, n_features):
    origin = torch.zeros(1, n_features, requires_grad=True)
    output = model(origin)
    output.backward()
    return origin.grad[0], output.item()


@right
def central_differences(model, n_features):
    with torch.inference_mode():
        up, down = model(torch.eye(n_features)), model(-torch.eye(n_features))
    return ((up - down) / 2).flatten(), (up + down).mean().item() / 2
