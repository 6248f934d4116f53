import numpy as np
import torch

from torchgrade.grader import right, wrong


def matrix(table, names):
    return torch.tensor([[row[name] for name in names] for row in table], dtype=torch.float32)


def classes(table, name):
    return torch.tensor(table[:][name]).long()


@wrong("named_columns", says="table's order")
def in_the_tables_order(table, feature_names, label_name):
    names = [name for name in table.column_names if name in feature_names]
    return matrix(table, names), classes(table, label_name)


@wrong("named_columns", says="should be a column")
def features_as_rows(table, feature_names, label_name):
    return matrix(table, feature_names).T, classes(table, label_name)


@wrong("named_columns", says="Reshaping")
def reshaped(table, feature_names, label_name):
    x = torch.tensor([table[:][name] for name in feature_names], dtype=torch.float32)
    return x.reshape(len(table), -1), classes(table, label_name)


@wrong("named_columns", says="not asked for")
def every_other_column(table, feature_names, label_name):
    names = [name for name in table.column_names if name != label_name]
    return matrix(table, names), classes(table, label_name)


@wrong("named_columns", says="label_name")
def label_column_fixed(table, feature_names, label_name):
    return matrix(table, feature_names), classes(table, "label")


@wrong("named_columns", says="float32")
def float64_features(table, feature_names, label_name):
    x = np.column_stack([table[:][name] for name in feature_names])
    return torch.from_numpy(x), classes(table, label_name)


@wrong("selected_rows", says="storage underneath")
def reads_the_storage(table, feature_names, label_name):
    x = np.column_stack([table.data[name].to_numpy() for name in feature_names])
    return torch.tensor(x).float(), torch.tensor(table.data[label_name].to_pylist()).long()


@wrong("any_table", says="int64")
def labels_as_stored(table, feature_names, label_name):
    return matrix(table, feature_names), torch.tensor(table[:][label_name])


@wrong("any_table", says="still an axis")
def squeezed(table, feature_names, label_name):
    return matrix(table, feature_names).squeeze(), classes(table, label_name)


@wrong("arguments_unchanged", says="in place")
def sets_the_format(table, feature_names, label_name):
    table.set_format("torch")
    columns = table[:]
    x = torch.stack([columns[name].float() for name in feature_names], 1)
    return x, columns[label_name].long()


@wrong("arguments_unchanged", says="in place")
def resets_the_format(table, feature_names, label_name):
    table.reset_format()
    return matrix(table, feature_names), classes(table, label_name)


@wrong("any_table", says="Every row is wanted")
def first_batch_only(table, feature_names, label_name):
    table = table.select(range(min(len(table), 1000)))
    return matrix(table, feature_names), classes(table, label_name)


@right
def row_by_row(table, feature_names, label_name):
    return [matrix(table, feature_names), classes(table, label_name)]


@right
def column_by_column(table, feature_names, label_name):
    columns = [torch.tensor(table[name], dtype=torch.float32) for name in feature_names]
    return torch.stack(columns).T, torch.tensor(table[label_name]).long()


@right
def through_pandas(table, feature_names, label_name):
    frame = table.to_pandas()
    x = frame[feature_names].to_numpy(np.float32, copy=True)
    return torch.tensor(x.copy()), torch.tensor(frame[label_name].to_numpy(np.int64))


@right
def through_map(table, feature_names, label_name):
    packed = table.map(lambda row: {"x": [float(row[name]) for name in feature_names]})
    columns = packed.select_columns(["x", label_name]).with_format("torch")[:]
    return columns["x"], columns[label_name].long()


@right
def format_put_back(table, feature_names, label_name):
    with table.formatted_as("numpy"):
        x = np.stack([np.asarray(table[name]) for name in feature_names], -1)
        y = np.array(table[label_name])
    return torch.tensor(x, dtype=torch.float32), torch.tensor(y, dtype=torch.int64)
