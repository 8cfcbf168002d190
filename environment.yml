# From the checkout: conda env create -f environment.yml && conda activate eig
name: eig
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pytorch>=2.8
  - pytorch_geometric>=2.7
  - pytorch_scatter
  - transformers>=5.9
  - lightning>=2.5
  - pip
  - pip:
      - -e .[dev]
