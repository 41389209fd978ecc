# From the checkout: micromamba create -f environment.yml (or conda env create). The other packages are listed once, in
# pyproject.toml.
name: autodv
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11 # 3.12 and 3.13 work too, without DGL
  - pytorch>=2.6 # conda takes the CUDA build only where there is a GPU driver
  - make
  - pip
  - pip:
      - --editable .[dev]
