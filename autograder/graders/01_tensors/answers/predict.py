import torch

from torchgrade.grader import right, wrong


@wrong("forward_pass", says="still there")
def column(params, x):
    w1, b1, w2, b2 = params
    return ((x @ w1 + b1).relu() @ w2 + b2).sigmoid()


@wrong("one_point", says="squeeze")
def squeezed(params, x):
    w1, b1, w2, b2 = params
    return ((x @ w1 + b1).relu() @ w2 + b2).sigmoid().squeeze()


@wrong("forward_pass", says="no ReLU")
def no_activation(params, x):
    w1, b1, w2, b2 = params
    return ((x @ w1 + b1) @ w2 + b2).sigmoid()[:, 0]


@wrong("forward_pass", says="before its ReLU")
def bias_after_relu(params, x):
    w1, b1, w2, b2 = params
    return (((x @ w1).relu() + b1) @ w2 + b2).sigmoid()[:, 0]


@wrong("forward_pass", says="output's bias")
def no_output_bias(params, x):
    w1, b1, w2, b2 = params
    return ((x @ w1 + b1).relu() @ w2).sigmoid()[:, 0]


@wrong("gradients", says="cut off")
def hidden_layer_detached(params, x):
    w1, b1, w2, b2 = params
    return ((x @ w1 + b1).relu().detach() @ w2 + b2).sigmoid()[:, 0]


@wrong("special_networks", says="overflow")
def exp_over_one_plus_exp(params, x):
    e = ((x @ params[0] + params[1]).relu() @ params[2] + params[3]).exp()
    return (e / (1 + e))[:, 0]


@right
def functions_by_hand(params, x):
    hidden = (x @ params[0] + params[1]).clamp(min=0)
    return 1 / (1 + torch.exp(-(hidden @ params[2].flatten() + params[3])))


@right
def fused_products(params, x):
    w1, b1, w2, b2 = params
    return torch.addmm(b2, torch.addmm(b1, x, w1).relu_(), w2).sigmoid().view(-1)
