from itertools import product

import torch
import torch.nn.functional as F

from torchgrade.grader import right, wrong


def windows(images, weight, stride, padding, mode="constant"):
    padded = F.pad(images, [padding] * 4, mode) if padding else images
    return padded.unfold(2, weight.shape[2], stride).unfold(3, weight.shape[3], stride)


def correlate(images, weight, stride, padding, mode="constant"):
    return torch.einsum("nchwij,ocij->nohw", windows(images, weight, stride, padding, mode), weight)


@wrong("one_channel", says="conv2d")
def the_built_in(images, weight, bias, stride=1, padding=0):
    return torch.conv2d(images, weight, bias, stride, padding)


@wrong("one_channel", says="flipped")
def flipped_kernel(images, weight, bias, stride=1, padding=0):
    return correlate(images, weight.flip(2, 3), stride, padding) + bias[:, None, None]


@wrong("one_channel", says="bias is not added")
def no_bias(images, weight, bias, stride=1, padding=0):
    return correlate(images, weight, stride, padding)


@wrong("channels", says="once for each input channel")
def bias_inside_the_sum(images, weight, bias, stride=1, padding=0):
    pairs = zip(images.split(1, 1), weight.split(1, 1))
    return sum(correlate(x, w, stride, padding) + bias[:, None, None] for x, w in pairs)


@wrong("channels", says="axes")
def bias_along_the_width(images, weight, bias, stride=1, padding=0):
    return correlate(images, weight, stride, padding) + bias


@wrong("channels", says="axes")
def view_for_permute(images, weight, bias, stride=1, padding=0):
    out = torch.einsum("nchwij,ocij->nhwo", windows(images, weight, stride, padding), weight) + bias
    n, h, w, o = out.shape
    return out.reshape(n, o, h, w)


@wrong("stride", says="stride")
def windows_do_not_stride(images, weight, bias, stride=1, padding=0):
    h, w = windows(images, weight, stride, padding).shape[2:4]
    return correlate(images, weight, 1, padding)[..., :h, :w] + bias[:, None, None]


@wrong("padding", says="zeros")
def edges_repeated(images, weight, bias, stride=1, padding=0):
    return correlate(images, weight, stride, padding, "replicate") + bias[:, None, None]


@wrong("gradients", says="graph is cut")
def detached_weight(images, weight, bias, stride=1, padding=0):
    return correlate(images, weight.detach(), stride, padding) + bias[:, None, None]


@wrong("gradients", says="zeros are skipped")
def zero_bias_skipped(images, weight, bias, stride=1, padding=0):
    return correlate(images, weight, stride, padding) + (bias[:, None, None] if bias.any() else 0)


@wrong("unusual_inputs", says="float32")
def fills_a_float32_tensor(images, weight, bias, stride=1, padding=0):
    values = correlate(images, weight, stride, padding) + bias[:, None, None]
    out = torch.zeros(values.shape, device=images.device)
    out[:] = values
    return out


@right
def one_matrix_product(images, weight, bias, stride=1, padding=0):
    columns = F.unfold(images, weight.shape[2:], padding=padding, stride=stride)
    height = conv_output_size(images.shape[2], weight.shape[2], stride, padding)
    return (weight.flatten(1) @ columns + bias[:, None]).unflatten(2, (height, -1))


@right
def one_number_at_a_time(images, weight, bias, stride=1, padding=0):
    patches = windows(images, weight, stride, padding)
    out = images.new_zeros(len(images), len(weight), *patches.shape[2:4])
    for n, o, i, j in product(*map(range, out.shape)):
        out[n, o, i, j] = bias[o]
        for c, u, v in product(*map(range, weight.shape[1:])):
            out[n, o, i, j] += patches[n, c, i, j, u, v] * weight[o, c, u, v]
    return out
