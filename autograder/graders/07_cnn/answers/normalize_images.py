import torch

from torchgrade.grader import right, wrong


@wrong("channels", says="cannot move an axis")
def view_for_permute(pixels, mean=0.1307, std=0.3081):
    n, h, w, c = pixels.shape
    return (pixels.view(n, c, h, w) / 255 - mean) / std


@wrong("grey_digits", says="axes")
def height_and_width_swapped(pixels, mean=0.1307, std=0.3081):
    return (pixels.transpose(1, 3) / 255 - mean) / std


@wrong("grey_digits", says="0 to 255")
def never_scaled(pixels, mean=0.1307, std=0.3081):
    return (pixels.permute(0, 3, 1, 2) - mean) / std


@wrong("grey_digits", says="not 256")
def divided_by_256(pixels, mean=0.1307, std=0.3081):
    return (pixels.permute(0, 3, 1, 2) / 256 - mean) / std


@wrong("grey_digits", says="brightest pixel")
def scaled_by_the_batch(pixels, mean=0.1307, std=0.3081):
    return (pixels.permute(0, 3, 1, 2) / pixels.max() - mean) / std


@wrong("other_statistics", says="ignored")
def fixed_statistics(pixels, mean=0.1307, std=0.3081):
    return (pixels.permute(0, 3, 1, 2) / 255 - 0.1307) / 0.3081


@wrong("good_manners", says="float32")
def float64(pixels, mean=0.1307, std=0.3081):
    return (pixels.permute(0, 3, 1, 2).double() / 255 - mean) / std


@wrong("other_statistics", says="even 0")
def zero_means_default(pixels, mean=0.1307, std=0.3081):
    return (pixels.permute(0, 3, 1, 2) / 255 - (mean or 0.1307)) / std


@right
def statistics_in_pixel_units(pixels, mean=0.1307, std=0.3081):
    return torch.stack(((pixels.double() - 255 * mean) / (255 * std)).float().unbind(3), dim=1)


@right
def in_place_on_a_copy(pixels, mean=0.1307, std=0.3081):
    return pixels.float().div_(255).sub_(mean).div_(std).movedim(3, 1).contiguous()
