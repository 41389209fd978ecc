# From the checkout: micromamba create -f environment.yml (or conda env create). The packages are listed once, in
# pyproject.toml.
name: autodv
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - make
  - pip
  - pip:
      - --editable .[dev]
