# Lab 08's last part, run against the real fastai and Weights & Biases. It has an environment of
# its own because fastai needs torchvision, which fixes the build of torch (several gigabytes).
.PHONY: test-fastai

.venv-fastai/.installed:
	$(PYTHON) -m venv .venv-fastai
	.venv-fastai/bin/pip install --quiet --no-compile torch==2.14.1 torchvision==0.29.1 --editable ".[fastai]"
	touch $@

test-fastai: .venv-fastai/.installed
	.venv-fastai/bin/python -m pytest tests/extras/check_fastai.py
