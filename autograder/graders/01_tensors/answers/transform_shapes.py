import torch

from torchgrade.grader import right, wrong


@wrong("square_matrices", says="transpose of each")
def no_transpose(matrices, points):
    return points @ matrices


@wrong("square_matrices", says="as columns")
def left_as_columns(matrices, points):
    return matrices @ points.mT


@wrong("square_matrices", says="first matrix")
def first_matrix(matrices, points):
    return points @ matrices[0].T


@wrong("any_sizes", says="squeeze")
def squeezed(matrices, points):
    return (matrices[:, None] @ points[..., None]).squeeze()


@wrong("no_loop", says="loops")
def batch_by_batch(matrices, points):
    return torch.stack([own @ matrix.T for matrix, own in zip(matrices, points)])


@wrong("special_inputs", says="sizes are equal")
def transposes_only_if_needed(matrices, points):
    p = points if points.shape[1] == matrices.shape[2] else points.mT
    return (matrices @ p).mT


@right
def transposed_twice(matrices, points):
    return torch.bmm(matrices, points.transpose(1, 2)).transpose(1, 2)


@right
def multiplied_and_summed(matrices, points):
    return (matrices[:, None] * points[:, :, None]).sum(-1)
