from torch import nn

from torchgrade.grader import right, wrong


def layers(widths=(1, 200, 100, 50, 1), activation=nn.ReLU, bias=True):
    pairs = zip(widths, widths[1:])
    return [layer for sizes in pairs for layer in (nn.Linear(*sizes, bias), activation())]


@wrong("activations", says="follows the last layer")
def relu_on_the_output():
    return nn.Sequential(*layers())


@wrong("activations", says="straight line")
def no_activation():
    return nn.Sequential(*layers()[::2])


@wrong("activations", says="out of place")
def relu_on_the_input():
    return nn.Sequential(nn.ReLU(), *layers()[:-1])


@wrong("activations", says="another kind")
def leaky():
    return nn.Sequential(*layers(activation=nn.LeakyReLU)[:-1])


@wrong("layers", says="width differs")
def widths_reversed():
    return nn.Sequential(*layers((1, 50, 100, 200, 1))[:-1])


@wrong("layers", says="bias is missing")
def no_biases():
    return nn.Sequential(*layers(bias=False)[:-1])


@wrong("fresh_parameters", says="made only once")
def layers_made_once(made=layers()):
    return nn.Sequential(*made[:-1])


@right
def nested_and_in_place():
    relu = nn.ReLU(inplace=True)
    blocks = [nn.Sequential(nn.Linear(i, o), relu) for i, o in [(1, 200), (200, 100), (100, 50)]]
    return nn.Sequential(*blocks, nn.Linear(50, 1))


@right
def lazy_layers():
    hidden = [layer for width in (200, 100, 50) for layer in (nn.LazyLinear(width), nn.ReLU())]
    return nn.Sequential(*hidden, nn.LazyLinear(1))
