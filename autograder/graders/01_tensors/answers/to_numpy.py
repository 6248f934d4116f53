import numpy as np

from torchgrade.grader import right, wrong


@wrong("requires_grad", says="still tied")
def not_detached(tensor):
    return tensor.cpu().numpy()


@wrong("other_devices", says="CPU")
def stays_on_its_device(tensor):
    return tensor.detach().numpy()


@wrong("same_array", says="list")
def through_a_list(tensor):
    return np.array(tensor.tolist())


@wrong("requires_grad", says="in place")
def detached_in_place(tensor):
    return tensor.detach_().cpu().numpy()


@right
def forced(tensor):
    return tensor.numpy(force=True).copy()


@right
def only_when_needed(tensor):
    if tensor.device.type != "cpu":
        tensor = tensor.to("cpu")
    return np.asarray(tensor.data)
