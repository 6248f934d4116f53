import torch

from torchgrade.grader import right, wrong


@wrong("colour_images", says="never reordered")
def reshape_alone(flat, height, width):
    return flat.reshape(len(flat), -1, height, width)


@wrong("colour_images", says="changed places")
def axes_swapped(flat, height, width):
    return flat.reshape(len(flat), height, width, -1).transpose(1, 3)


@wrong("colour_images", says="stored order")
def stored_by_columns(flat, height, width):
    return flat.reshape(len(flat), width, height, -1).permute(0, 3, 2, 1)


@wrong("other_sizes", says="may be fixed")
def always_three_channels(flat, height, width):
    return flat.reshape(-1, height, width, 3).permute(0, 3, 1, 2)


@right
def strided_slices(flat, height, width):
    channels = flat.shape[1] // (height * width)
    return torch.stack(
        [flat[:, c::channels].reshape(-1, height, width) for c in range(channels)], 1
    )


@right
def pixels_transposed(flat, height, width):
    return flat.view(len(flat), height * width, -1).mT.reshape(len(flat), -1, height, width)
