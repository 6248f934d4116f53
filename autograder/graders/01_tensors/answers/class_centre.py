from torchgrade.grader import right, wrong


@wrong("mean_of_class", says="wrong axis")
def across_rows(points, labels, label):
    return points[labels == label].mean(1)


@wrong("mean_of_class", says="number of all points")
def zeros_counted(points, labels, label):
    return (points * (labels == label)[:, None]).mean(0)


@wrong("mean_of_class", says="which rows")
def mask_used_as_indices(points, labels, label):
    return points[(labels == label).long()].mean(0)


@wrong("axes_of_size_one", says="squeezed")
def indices_squeezed(points, labels, label):
    return points[(labels == label).nonzero().squeeze()].mean(0)


@wrong("arguments_unchanged", says="change")
def others_zeroed(points, labels, label):
    points[labels != label] = 0
    return points.sum(0) / (labels == label).sum()


@wrong("special_points", says="exactly 0")
def nonzero_count(points, labels, label):
    kept = points * (labels == label)[:, None]
    return kept.sum(0) / (kept != 0).sum(0).clamp(min=1)


@right
def weighted_sum(points, labels, label):
    chosen = (labels == label).to(points.dtype)
    return chosen @ points / chosen.sum()


@right
def python_loop(points, labels, label):
    rows = [point for point, own in zip(points, labels) if own == label]
    return sum(rows) / len(rows)
