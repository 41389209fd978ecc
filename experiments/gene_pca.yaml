# Table 3 after the usual preprocessing: log-normalised counts, variable genes and principal components.
base: gene.yaml
data:
  train.datasets: &studies
    - {name: baron_human, preprocess: pca}
    - {name: campbell, preprocess: pca}
    - {name: pbmc68k, preprocess: pca}
  validation.datasets: *studies
  test.datasets: [{name: mouse_retina, preprocess: pca}]
local:
  data:
    train.datasets: &parts
      - {name: baron_human_2k, preprocess: pca}
      - {name: campbell_200, preprocess: pca}
      - {name: pbmc68k_reduced, preprocess: pca}
      - {name: pbmc_facs, preprocess: pca}
    validation.datasets: *parts
    test.datasets: [{name: mouse_bladder, preprocess: pca}, {name: worm_neuron, preprocess: pca}]
profiles:
  smoke: # digits and a table, as in gene.yaml
    data:
      train.datasets: [sklearn_digits]
      validation.datasets: [sklearn_digits]
      test.datasets: [sklearn_breast_cancer]
