# `make example-tianshou`, `make example-torchrl` and `make example-rllib` run those examples.
#
# The trainers' pins conflict with ours and with each other's, so each gets a layer: an environment
# that holds its own pins, and finds everything else, PyTorch included, in the project's.
VENV ?= .venv
LAYERS ?= $(VENV)/layers

SITE_PACKAGES := -c 'import sysconfig; print(sysconfig.get_path("purelib"))'
TRAINERS := rllib tianshou torchrl

.PHONY: $(TRAINERS:%=example-%)

$(TRAINERS:%=example-%): example-%: $(VENV)/.integrations
	$(MAKE) $(LAYERS)/$*/.ready
	$(LAYERS)/$*/bin/python examples/$*_example.py

# With --no-deps, nothing can pull in another build of PyTorch.
$(LAYERS)/%/.ready: examples/requirements/%.txt
	$(VENV)/bin/python -m venv --clear --without-pip $(@D)
	echo "import site; site.addsitedir('$$($(VENV)/bin/python $(SITE_PACKAGES))')" \
		> "$$($(@D)/bin/python $(SITE_PACKAGES))/project.pth"
	$(@D)/bin/python -m pip install --quiet --no-deps --no-compile --requirement $<
	touch $@
