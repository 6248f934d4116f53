from torchgrade.grader import right, wrong


@wrong("share_of_rows", says="counts the correct rows")
def count(scores, targets):
    return (scores.argmax(-1) == targets).sum().item()


@wrong("share_of_rows", says="percentage")
def percentage(scores, targets):
    return 100 * (scores.argmax(-1) == targets).float().mean()


@wrong("share_of_rows", says="that are wrong")
def error_rate(scores, targets):
    return (scores.argmax(-1) != targets).float().mean()


@wrong("share_of_rows", says="number of scores")
def divided_by_every_score(scores, targets):
    return (scores.argmax(-1) == targets).sum() / scores.numel()


@wrong("share_of_rows", says="one prediction")
def batch_axis(scores, targets):
    return (scores.argmax(0) == targets).float().mean()


@wrong("share_of_rows", says="one prediction")
def column_against_row(scores, targets):
    return (scores.argmax(-1, keepdim=True) == targets).float().mean()


@wrong("share_of_rows", says="one prediction")
def rounded(scores, targets):
    return round((scores.argmax(-1) == targets).float().mean().item(), 2)


@wrong("any_scores", says="squashing")
def sigmoid_first(scores, targets):
    return (scores.sigmoid().argmax(-1) == targets).float().mean()


@wrong("any_scores", says="number of rows")
def squeezed(scores, targets):
    predictions = scores.argmax(-1).squeeze()
    return (predictions == targets).sum() / len(predictions)


@wrong("inputs_unchanged", says="in place")
def subtracts_in_place(scores, targets):
    targets -= scores.argmax(-1)
    return (targets == 0).float().mean()


@wrong("any_scores", says="Only the order")
def close_to_the_maximum(scores, targets):
    return scores.gather(1, targets[:, None])[:, 0].isclose(scores.amax(1)).float().mean()


@wrong("any_scores", says="rows or classes")
def one_column_as_binary(scores, targets):
    predictions = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(1)
    return (predictions == targets).float().mean()


@right
def zero_dimensional_tensor(scores, targets):
    return scores.max(1).indices.eq(targets).double().mean()


@right
def through_numpy(scores, targets):
    return (scores.cpu().numpy().argmax(1) == targets.cpu().numpy()).mean()


@right
def softmax_first(scores, targets):
    hits = [int(row.softmax(0).argmax() == target) for row, target in zip(scores, targets)]
    return sum(hits) / len(hits)
