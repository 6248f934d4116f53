import torch

from torchgrade.grader import right, wrong


@wrong("leaves_x_alone", says="requires_grad")
def tracks_x_itself(f, x):
    return torch.autograd.grad(f(x.requires_grad_()), x)[0]


@wrong("old_gradient", says="added to the old")
def old_gradient_kept(f, x):
    f(x.requires_grad_()).backward()
    return x.grad


@wrong("old_gradient", says="Only a leaf")
def clone_still_tied(f, x):
    twin = x.clone().requires_grad_()
    f(twin).backward()
    return twin.grad


@wrong("leaves_x_alone", says="still reaches")
def gradient_flows_on(f, x):
    twin = x.clone().requires_grad_()
    twin.retain_grad()
    f(twin).backward()
    return twin.grad


@wrong("gradient", says="Finite differences")
def forward_differences(f, x):
    nudges = 0.01 * torch.eye(x.numel()).view(-1, *x.shape)
    return torch.stack([(f(x + nudge) - f(x)) / 0.01 for nudge in nudges]).view(x.shape)


@wrong("special_points", says="float64")
def float32_copy(f, x):
    z = x.detach().float().requires_grad_()
    return torch.autograd.grad(f(z), z)[0].to(x.dtype)


@right
def jacobian(f, x):
    return torch.autograd.functional.jacobian(f, x)


@right
def gradient_of_an_offset(f, x):
    offset = torch.zeros_like(x, requires_grad=True)
    return torch.autograd.grad(f(x + offset), offset)[0]
