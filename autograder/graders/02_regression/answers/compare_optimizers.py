import copy

from torch import nn

from torchgrade.grader import right, wrong


def run_each(start, x, y, loss_fn, recipes, steps):
    histories = {}
    for name, recipe in recipes.items():
        trial = start()
        histories[name] = train_model(trial, x, y, loss_fn, recipe(trial.parameters()), steps)
    return histories


@wrong("same_start", says="carry on")
def copied_once(model, x, y, loss_fn, recipes, steps):
    trial = copy.deepcopy(model)
    return run_each(lambda: trial, x, y, loss_fn, recipes, steps)


@wrong("arguments_unchanged", says="shallow copy")
def shallow_copy(model, x, y, loss_fn, recipes, steps):
    return run_each(lambda: copy.copy(model), x, y, loss_fn, recipes, steps)


@wrong("same_start", says="new random weights")
def weights_reset(model, x, y, loss_fn, recipes, steps):
    reset = lambda layer: layer.reset_parameters() if isinstance(layer, nn.Linear) else None
    return run_each(lambda: copy.deepcopy(model).apply(reset), x, y, loss_fn, recipes, steps)


@wrong("each_recipe", says="another model")
def optimizer_of_the_original(model, x, y, loss_fn, recipes, steps):
    return {
        name: train_model(copy.deepcopy(model), x, y, loss_fn, recipe(model.parameters()), steps)
        for name, recipe in recipes.items()
    }


@wrong("arguments_unchanged", says="was trained")
def last_run_not_undone(model, x, y, loss_fn, recipes, steps):
    state = copy.deepcopy(model.state_dict())

    def restored():
        model.load_state_dict(state)
        return model

    return run_each(restored, x, y, loss_fn, recipes, steps)


@wrong("any_module", says="training mode")
def copies_in_eval_mode(model, x, y, loss_fn, recipes, steps):
    out = {}
    for name, recipe in recipes.items():
        m = copy.deepcopy(model).eval()
        out[name] = train_model(m, x, y, loss_fn, recipe(m.parameters()), steps)
    return out


@right
def restored_after_each_run(model, x, y, loss_fn, recipes, steps):
    state, histories = {name: value.clone() for name, value in model.state_dict().items()}, {}
    for name, recipe in recipes.items():
        histories[name] = train_model(model, x, y, loss_fn, recipe(model.parameters()), steps)
        model.load_state_dict(state)
        model.zero_grad()
    return histories


@right
def in_sorted_order(model, x, y, loss_fn, recipes, steps):
    ordered = {name: recipes[name] for name in sorted(recipes)}
    return run_each(lambda: copy.deepcopy(model), x, y, loss_fn, ordered, steps)
