"""Public checks of 07_cnn."""

from numbers import Integral
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from torchlabs.checking import expect, promise, require
from torchlabs.checks._modules import require_parameters


@promise("conv_output_size", "A kernel of 3 fits 5 pixels in 3 places", hint="Draw the places.")
def plain_size(conv_output_size: Any) -> None:
    size = conv_output_size(5, 3)
    expect(size, 3, call="conv_output_size(5, 3)")
    require(isinstance(size, Integral), f"The result is a `{type(size).__name__}`, not an `int`.")


@promise("conv_output_size", "Padding widens the image", hint="How many sides are padded?")
def padded_size(conv_output_size: Any) -> None:
    expect(conv_output_size(5, 3, padding=1), 5, call="conv_output_size(5, 3, padding=1)")


@promise("conv_output_size", "A stride counts whole steps", hint="Can half a window count?")
def strided_size(conv_output_size: Any) -> None:
    expect(conv_output_size(7, 3, stride=2), 3, call="conv_output_size(7, 3, stride=2)")
    expect(conv_output_size(8, 3, stride=2), 3, call="conv_output_size(8, 3, stride=2)")


@promise(
    "conv2d_by_hand",
    "Gives the worked example",
    hint="Each output is one window times the kernel, summed, plus the bias.",
)
def worked_example(conv2d_by_hand: Any) -> None:
    images = torch.tensor([[[[1.0, 2, 0], [0, 1, 3], [4, 0, 1]]]])
    weight, bias = torch.tensor([[[[1.0, 0], [2, -1]]]]), torch.tensor([100.0])
    want = torch.tensor([[[[100.0, 101], [108, 100]]]])
    expect(conv2d_by_hand(images, weight, bias), want, call="conv2d_by_hand(images, weight, bias)")


@promise(
    "conv2d_by_hand",
    "Sums over the input channels, and gives a map for each kernel",
    hint="Which axis of `weight` meets the channel axis of `images`?",
)
def several_channels(conv2d_by_hand: Any) -> None:
    images, weight, bias = torch.randn(1, 2, 2, 3), torch.randn(3, 2, 2, 2), torch.randn(3)
    got = conv2d_by_hand(images, weight, bias)
    expect(got, F.conv2d(images, weight, bias), call="conv2d_by_hand(images, weight, bias)")


@promise(
    "conv2d_by_hand",
    "Pads with zeros, and moves by the stride",
    hint="Are all four sides padded? Where does the window of output `(i, j)` start?",
)
def stride_and_padding(conv2d_by_hand: Any) -> None:
    images, weight, bias = torch.ones(1, 1, 4, 4), torch.ones(1, 1, 3, 3), torch.zeros(1)
    expect(
        conv2d_by_hand(images, weight, bias, stride=2, padding=1),
        torch.tensor([[[[4.0, 6], [6, 9]]]]),
        call="conv2d_by_hand(images, weight, bias, stride=2, padding=1)",
    )


@promise(
    "max_pool_by_hand",
    "Keeps the largest value of each block",
    hint="A block spans several rows, so its values are not neighbours in memory.",
)
def largest_of_each_block(max_pool_by_hand: Any) -> None:
    images = torch.tensor([[[[1.0, 5, -2, -4], [3, 2, -3, -1]]]])
    want = torch.tensor([[[[5.0, -1]]]])
    expect(max_pool_by_hand(images, 2), want, call="max_pool_by_hand(images, 2)")


@promise("max_pool_by_hand", "Drops what fills no block", hint="How many whole blocks fit?")
def ragged_edge(max_pool_by_hand: Any) -> None:
    images = torch.arange(15.0).view(1, 1, 3, 5)
    want = torch.tensor([[[[6.0, 8]]]])
    expect(max_pool_by_hand(images, 2), want, call="max_pool_by_hand(images, 2)")


@promise(
    "normalize_images",
    "Maps 0 and 255 to about -0.42 and 2.82, as float32",
    hint="`mean` and `std` describe pixels that run from 0 to 1.",
)
def blank_and_ink(normalize_images: Any) -> None:
    pixels = torch.tensor([[[[0]]], [[[255]]]], dtype=torch.uint8)
    images = normalize_images(pixels)
    expect(images, torch.tensor([[[[-0.42421]]], [[[2.82149]]]]), call="normalize_images(pixels)")
    expect(images.dtype, torch.float32, call="normalize_images(pixels).dtype")


@promise(
    "normalize_images",
    "Two red pixels light up the first channel only",
    hint="The right shape is not enough: the values must move with their axes.",
)
def red_pixels(normalize_images: Any) -> None:
    pixels = torch.tensor([[[[255, 0, 0], [255, 0, 0]]]], dtype=torch.uint8)
    expect(
        normalize_images(pixels, mean=0.0, std=1.0),
        torch.tensor([[[[1.0, 1]], [[0, 0]], [[0, 0]]]]),
        call="normalize_images(pixels, mean=0.0, std=1.0)",
    )


@promise("CNN", "Gives 10 numbers for each image", hint="Leave the batch axis out of the flatten.")
def ten_an_image(CNN: Any) -> None:
    for n in (3, 1):
        shape = tuple(CNN()(torch.randn(n, 1, 28, 28)).shape)
        expect(shape, (n, 10), call=f"CNN()(torch.randn({n}, 1, 28, 28)).shape")


@promise("CNN", "Has 431,080 parameters", hint="Compare `print(CNN())` with the table.")
def cnn_parameters(CNN: Any) -> None:
    require_parameters(CNN(), torch.randn(2, 1, 28, 28), 431_080)


@promise(
    "CNN",
    "Each image's probabilities add up to 1",
    hint="Are these log-probabilities, and over which axis?",
)
def log_probabilities(CNN: Any) -> None:
    images = torch.randn(3, 1, 28, 28)
    expect(CNN()(images).exp().sum(1), torch.ones(3), call="CNN()(images).exp().sum(1)")


def _train_one_pixel(train_cnn: Any, lr: float) -> tuple[list[Any], float]:
    """Two epochs of two batches. Gives the losses, and how far a weight moved."""
    layer = nn.Linear(1, 2, bias=False)
    nn.init.zeros_(layer.weight)
    data = TensorDataset(torch.ones(3, 1, 1, 1), torch.zeros(3, dtype=torch.int64))
    model = nn.Sequential(nn.Flatten(), layer, nn.LogSoftmax(1))
    losses: list[Any] = []
    train_cnn(model, DataLoader(data, batch_size=2), 2, lr, torch.device("cpu"), losses.append)
    return losses, layer.weight[0].item()


@promise(
    "train_cnn",
    "Reports a plain, falling loss for every batch",
    hint="`on_step` wants a Python number, once for each batch of each epoch.",
)
def reports_losses(train_cnn: Any) -> None:
    losses, _ = _train_one_pixel(train_cnn, lr=0.1)
    require(len(losses) == 4, f"2 epochs of 2 batches called `on_step` {len(losses)} times.")
    require(not torch.is_tensor(losses[0]), "`on_step` was given a tensor.")
    expect(losses[0], 0.693147, call="the first loss, when both classes are equally likely")
    require(losses[-1] < losses[0], f"The loss went from {losses[0]:.3f} to {losses[-1]:.3f}.")


@promise(
    "train_cnn",
    "Four steps move a weight by 1 + 3/4 + 1/2 + 1/4 times `lr`",
    hint="Under a steady gradient, each Adam step is as long as its learning rate. "
    "Print the rate at each step, and see that old gradients are cleared.",
)
def falling_rate(train_cnn: Any) -> None:
    _, moved = _train_one_pixel(train_cnn, lr=0.002)
    expect(moved / 0.002, 2.5, call="the distance travelled, in units of lr", rtol=0.005)


@promise(
    "confusion_counts",
    "Counts true classes in rows and predictions in columns",
    hint="The pair (true 0, predicted 1) occurs twice, and class 2 not at all.",
)
def small_matrix(confusion_counts: Any) -> None:
    predictions, targets = torch.tensor([1, 0, 1, 1]), torch.tensor([0, 0, 0, 1])
    counts = confusion_counts(predictions, targets, 3)
    want = torch.tensor([[1, 2, 0], [0, 1, 0], [0, 0, 0]])
    expect(counts, want, call="confusion_counts(predictions, targets, 3)")
    expect(counts.dtype, torch.int64, call="confusion_counts(predictions, targets, 3).dtype")


def _two_errors() -> tuple[torch.Tensor, torch.Tensor]:
    probs = torch.tensor([[0.9, 0.1], [0.6, 0.4], [0.3, 0.7], [0.2, 0.8]])
    return probs, torch.tensor([0, 1, 1, 0])


@promise("worst_errors", "Finds the worst error", hint="Look at the true class's probability.")
def worst_one(worst_errors: Any) -> None:
    probs, targets = _two_errors()
    got = worst_errors(probs.log(), targets, 1)
    expect(got, torch.tensor([3]), call="worst_errors(probs.log(), targets, 1)")


@promise("worst_errors", "Lists errors only", hint="Rows 0 and 2 are classified correctly.")
def errors_only(worst_errors: Any) -> None:
    probs, targets = _two_errors()
    got = worst_errors(probs.log(), targets, 3)
    expect(got, torch.tensor([3, 1]), call="worst_errors(probs.log(), targets, 3)")
