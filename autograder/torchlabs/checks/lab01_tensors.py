"""Public checks for lab 1."""

from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, tensor

from torchlabs.checking import expect, promise, require


@promise("counting_grid", "Counts along each row in turn", hint="Where does the count start?")
def grid_counts(counting_grid: Callable) -> None:
    expect(counting_grid(3, 2), tensor([[0.0, 1], [2, 3], [4, 5]]), "counting_grid(3, 2)")


@promise("counting_grid", "Is `float32`", hint="What dtype do whole numbers get by default?")
def grid_dtype(counting_grid: Callable) -> None:
    expect(counting_grid(3, 2).dtype, torch.float32, "counting_grid(3, 2).dtype")


@promise("to_tensor", "Gives the same values as `float32`", hint="NumPy's floats are `float64`.")
def tensor_values(to_tensor: Callable) -> None:
    array = np.array([[0.5, 2.0]])
    expect(to_tensor(array), tensor([[0.5, 2.0]]), "to_tensor(array)")
    expect(to_tensor(array).dtype, torch.float32, "to_tensor(array).dtype")


@promise("to_tensor", "Makes a copy", hint="A conversion with nothing to convert does not copy.")
def tensor_copies(to_tensor: Callable) -> None:
    array = np.ones(2, dtype=np.float32)
    to_tensor(array).zero_()
    require(array.all(), "Zeroing the tensor also zeroed the `float32` array that it came from.")


@promise("class_centre", "Averages that label's points", hint="Which rows, and along which axis?")
def centre_of_two(class_centre: Callable) -> None:
    points, labels = tensor([[1.0, 10], [7, 70], [3, 20]]), tensor([2, 0, 2])
    expect(class_centre(points, labels, 2), tensor([2.0, 15]), "class_centre(points, labels, 2)")


@promise("class_centre", "Handles a class of one", hint="The result is always `(D,)`.")
def centre_of_one(class_centre: Callable) -> None:
    points, labels = tensor([[1.0, 10], [7, 70], [3, 20]]), tensor([2, 0, 2])
    expect(class_centre(points, labels, 0), tensor([7.0, 70]), "class_centre(points, labels, 0)")


@promise("squared_distances", "Has a row for each `a` and a column for each `b`", hint="No root.")
def distances_of_pairs(squared_distances: Callable) -> None:
    a, b = tensor([[0.0, 0], [1, 1]]), tensor([[3.0, 4], [1, 1], [0, -2]])
    expect(squared_distances(a, b), tensor([[25.0, 2, 4], [13, 0, 10]]), "squared_distances(a, b)")


@promise("squared_distances", "Keeps axes of size 1", hint="A bare `squeeze()` drops them all.")
def distances_of_one(squared_distances: Callable) -> None:
    a, b = tensor([[1.0]]), tensor([[4.0], [0]])
    expect(squared_distances(a, b), tensor([[9.0, 1]]), "squared_distances(a, b)")


@promise("unpack_images", "Gives `(N, C, height, width)`", hint="There need not be 3 channels.")
def images_shape(unpack_images: Callable) -> None:
    shape = tuple(unpack_images(torch.zeros(5, 24), 3, 4).shape)
    expect(shape, (5, 2, 3, 4), "unpack_images(torch.zeros(5, 24), 3, 4).shape")


@promise("unpack_images", "Gives each channel its own plane", hint="`reshape` never reorders.")
def images_planes(unpack_images: Callable) -> None:
    flat = tensor([[1.0, 10, 2, 20, 3, 30, 4, 40, 5, 50, 6, 60]])
    planes = tensor([[[[1.0, 2, 3], [4, 5, 6]], [[10, 20, 30], [40, 50, 60]]]])
    expect(unpack_images(flat, 2, 3), planes, "unpack_images(flat, 2, 3)")


@promise("transform_shapes", "Applies each matrix to its own points", hint="Points are rows.")
def shapes_move(transform_shapes: Callable) -> None:
    matrices = tensor([[[0.0, -1], [1, 0]], [[1, 10], [0, 1]]])
    points = tensor([[[1.0, 2]], [[3, 4]]])
    moved = tensor([[[-2.0, 1]], [[43, 4]]])
    expect(transform_shapes(matrices, points), moved, "transform_shapes(matrices, points)")


@promise("transform_shapes", "Takes matrices that are not square", hint="`D` is summed over.")
def shapes_change_dimension(transform_shapes: Callable) -> None:
    shape = tuple(transform_shapes(torch.ones(2, 3, 4), torch.ones(2, 5, 4)).shape)
    expect(shape, (2, 5, 3), "transform_shapes(torch.ones(2, 3, 4), torch.ones(2, 5, 4)).shape")


@promise("centre_in_place", "Centres the caller's columns", hint="`x = ...` only moves a name.")
def centred(centre_in_place: Callable) -> None:
    x = tensor([[1.0, 10], [2, 20], [6, 60]])
    centre_in_place(x)
    expect(x, tensor([[-2.0, -20], [-1, -10], [3, 30]]), "[[1, 10], [2, 20], [6, 60]], afterwards")


@promise("centre_in_place", "Writes through a view", hint="Write into the memory that `x` has.")
def centred_view(centre_in_place: Callable) -> None:
    whole = tensor([[1.0, 10], [3, 30]])
    centre_in_place(whole[:, 1:])
    expect(whole, tensor([[1.0, -10], [3, 10]]), "[[1, 10], [3, 30]], with its last column centred")


@promise("append_ones", "Adds a last column of ones", hint="Which axis counts the columns?")
def ones_appended(append_ones: Callable) -> None:
    x = tensor([[2.0, 3], [4, 5], [6, 7]])
    expect(append_ones(x), tensor([[2.0, 3, 1], [4, 5, 1], [6, 7, 1]]), "append_ones(x)")


@promise("append_ones", "Keeps the dtype", hint="`torch.ones` is `float32` unless told otherwise.")
def ones_dtype(append_ones: Callable) -> None:
    x = tensor([[2, 3]])
    expect(append_ones(x).dtype, torch.int64, "append_ones(x).dtype")


@promise("append_ones", "Keeps the device", hint="Where is the tensor that you make yourself?")
def ones_device(append_ones: Callable) -> None:
    device = append_ones(torch.zeros(2, 3, device="meta")).device.type
    expect(device, "meta", 'append_ones(torch.zeros(2, 3, device="meta")).device')


@promise("gradient_at", "Finds the gradient of a sum of squares", hint="Only a leaf gets `.grad`.")
def gradient_of_squares(gradient_at: Callable) -> None:
    x = tensor([1.0, -3])
    expect(gradient_at(_sum_of_squares, x), tensor([2.0, -6]), "gradient_at(sum_of_squares, x)")


@promise("gradient_at", "Leaves `x` as it was", hint="`requires_grad_()` changes its tensor.")
def gradient_leaves_x(gradient_at: Callable) -> None:
    x = tensor([1.0, -3])
    gradient_at(_sum_of_squares, x)
    require(not x.requires_grad and x.grad is None, "The caller's `x` is now tracked by autograd.")


@promise("gradient_at", "Ignores an old gradient", hint="Is your leaf cut off from `x`?")
def gradient_ignores_old(gradient_at: Callable) -> None:
    x = _leaf([1.0, -3], grad=[100.0, 100])
    expect(gradient_at(_sum_of_squares, x), tensor([2.0, -6]), "gradient_at(sum_of_squares, x)")


@promise("accumulate_gradient", "Adds up the batches' gradients", hint="When do you clear it?")
def gradients_add(accumulate_gradient: Callable) -> None:
    weights = _leaf([1.0, 1])
    accumulate_gradient(weights, torch.dot, [tensor([1.0, 2]), tensor([10.0, 20])])
    expect(weights.grad, tensor([11.0, 22]), ".grad, from gradients of [1, 2] and [10, 20]")


@promise("accumulate_gradient", "Starts afresh", hint="`backward()` adds to what it finds.")
def gradients_restart(accumulate_gradient: Callable) -> None:
    weights = _leaf([1.0, 1], grad=[100.0, 100])
    accumulate_gradient(weights, torch.dot, [tensor([1.0, 2])])
    expect(weights.grad, tensor([1.0, 2]), ".grad, which held [100, 100] before")


@promise("sgd_step", "Moves each tensor against its gradient", hint="Is the update in place?")
def step_moves(sgd_step: Callable) -> None:
    first, second = _leaf([1.0, 2], grad=[10.0, -10]), _leaf([5.0], grad=[20.0])
    sgd_step([first, second], 0.1)
    call = "[1, 2] and [5], with gradients [10, -10] and [20], after a step of 0.1"
    expect([first.detach(), second.detach()], [tensor([0.0, 3]), tensor([3.0])], call)


@promise("sgd_step", "Leaves them ready for another step", hint="Gradients add up until cleared.")
def step_clears(sgd_step: Callable) -> None:
    param = _leaf([1.0], grad=[10.0])
    sgd_step([param], 0.1)
    require(param.requires_grad, "The parameter no longer requires gradients.")
    require(param.grad is None or not param.grad.any(), f"`.grad` is still `{param.grad}`.")


@promise("to_numpy", "Keeps the values and the dtype", hint="A Python list has no dtype.")
def array_values(to_numpy: Callable) -> None:
    x = tensor([[0.5, 2]])
    expect(to_numpy(x), np.array([[0.5, 2]]), "to_numpy(x)")
    expect(to_numpy(x).dtype, np.dtype("float32"), "to_numpy(x).dtype")


@promise("to_numpy", "Takes a tensor that requires gradients", hint="Leave the record behind.")
def array_from_leaf(to_numpy: Callable) -> None:
    x = _leaf([0.5, 2])
    expect(to_numpy(x), np.array([0.5, 2]), "to_numpy(x)")
    require(x.requires_grad, "The caller's tensor no longer requires gradients.")


@promise("binary_cross_entropy", "Follows the formula", hint="Check the sign, and take a mean.")
def entropy_value(binary_cross_entropy: Callable) -> None:
    probs, targets = tensor([0.9, 0.2, 0.4]), tensor([1.0, 0, 1])
    want = F.binary_cross_entropy(probs, targets)
    expect(binary_cross_entropy(probs, targets), want, "binary_cross_entropy(probs, targets)")


@promise("binary_cross_entropy", "Survives exactly 0 and 1", hint="Guard both ends, a little.")
def entropy_certain(binary_cross_entropy: Callable) -> None:
    probs, targets = tensor([0.0, 1]), tensor([0.0, 1])
    loss = binary_cross_entropy(probs, targets)
    expect(loss, 0.0, "binary_cross_entropy(probs, targets)", atol=1e-4)
    loss = binary_cross_entropy(tensor([0.0, 1]), tensor([1.0, 0]))
    require(13.7 < loss < torch.inf, f"Being sure and wrong costs {loss:.3g}.")


@promise("binary_cross_entropy", "Can be differentiated", hint="Stay with tensors throughout.")
def entropy_gradient(binary_cross_entropy: Callable) -> None:
    probs = _leaf([0.25])
    binary_cross_entropy(probs, tensor([1.0])).backward()
    expect(probs.grad, tensor([-4.0]), "the gradient at p = 0.25, y = 1")


@promise("init_network", "Gives the four shapes", hint="The order is `w1, b1, w2, b2`.")
def network_shapes(init_network: Callable) -> None:
    shapes = [tuple(param.shape) for param in init_network(2, 5, torch.device("cpu"))]
    expect(shapes, [(2, 5), (5,), (5, 1), (1,)], "the shapes from init_network(2, 5, cpu)")


@promise("init_network", "Has small random weights and zero biases", hint="`rand` is not `randn`.")
def network_values(init_network: Callable) -> None:
    w1, b1, w2, b2 = init_network(2, 2000, torch.device("cpu"))
    for name, weights in {"w1": w1, "w2": w2}.items():
        got = (weights.mean().item(), weights.std().item())
        expect(got, (0.0, 0.1), f"the mean and deviation of {name}", atol=0.015)
    require(not b1.any() and not b2.any(), "A bias is not zero.")


@promise("init_network", "Gives leaves on any device", hint="Scaling or moving makes a new tensor.")
def network_leaves(init_network: Callable) -> None:
    params = init_network(2, 5, torch.device("meta"))
    for name, param in zip(("w1", "b1", "w2", "b2"), params, strict=True):
        require(param.is_meta, f"Asked for the `meta` device, `{name}` is on `{param.device}`.")
        require(param.requires_grad, f"`{name}` does not require gradients.")
        require(param.is_leaf, f"`{name}` is not a leaf.")


@promise("predict", "Follows the diagram", hint="Add each bias before the function after it.")
def predict_values(predict: Callable) -> None:
    x = tensor([[2.0], [-3], [0]])
    want = tensor([4.0, -4, 0]).sigmoid()
    expect(predict(_tiny_network(), x), want, f"predict({TINY_NETWORK}, x)")


@promise("predict", "Gives shape `(1,)` for one point", hint="Remove only the last axis.")
def predict_one(predict: Callable) -> None:
    x = tensor([[0.0]])
    expect(predict(_tiny_network(), x), tensor([0.5]), f"predict({TINY_NETWORK}, x)")


@promise("train_steps", "Returns a float for each batch", hint="A 0-d tensor is not a float.")
def steps_return_floats(train_steps: Callable) -> None:
    losses = train_steps(_tiny_network(), [(tensor([[0.0]]), tensor([1.0]))] * 2, 0.1)
    expect([type(loss).__name__ for loss in losses], ["float", "float"], "the types of two losses")


@promise("train_steps", "Takes one step a batch", hint="Record the loss that you stepped on.")
def steps_descend(train_steps: Callable) -> None:
    losses = train_steps(_tiny_network(), [(tensor([[0.0]]), tensor([1.0]))] * 3, 0.1)
    expect(losses, [0.6931, 0.5522, 0.4442], "three steps of 0.1 on x = 0, y = 1", atol=1e-3)


@promise("fit_network", "Reaches 93% on four clusters", hint="Try more steps, or another rate.")
def network_learns(fit_network: Callable) -> None:
    corners = torch.randn(1000, 2).sign()
    x, y = 1.5 * corners + 0.5 * torch.randn(1000, 2), (corners.prod(1) < 0).float()
    starts = 0.1 * torch.randn(2, 100), torch.zeros(100), 0.1 * torch.randn(100, 1), torch.zeros(1)
    w1, b1, w2, b2 = params = [start.requires_grad_() for start in starts]
    fit_network(params, x, y)
    scores = F.linear(F.linear(x, w1.T, b1).relu(), w2.T, b2).flatten()
    accuracy = ((scores > 0) == y).float().mean()
    require(accuracy >= 0.93, f"It labels {accuracy:.1%} correctly, which is short of 93%.")


TINY_NETWORK = [[[1.0, -1.0]], [1.0, -1.0], [[2.0], [-1.0]], [-2.0]]


def _tiny_network() -> list[Tensor]:
    return [_leaf(values) for values in TINY_NETWORK]


def _sum_of_squares(x: Tensor) -> Tensor:
    return (x**2).sum()


def _leaf(values: object, grad: list[float] | None = None) -> Tensor:
    leaf = tensor(values, requires_grad=True)
    leaf.grad = None if grad is None else tensor(grad)
    return leaf
