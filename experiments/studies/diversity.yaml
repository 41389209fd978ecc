title: "Appendix O: what diversity of training data does"
class_path: autodv_exp.evaluation.studies.comparison.Sweep
init_args:
  experiment: mixtures.yaml
  method: AutoDV-UMAP
  methods: [UMAP]
  cases: # the paper's clusters lie so far apart that any map separates them; close ones tell models apart
    9 clusters: {name: clusters, clusters: 9, draws: 5}
    9 close clusters: {name: clusters, clusters: 9, separation: 4, draws: 10}
profiles:
  cpu: {rows: 600}
  smoke: {rows: 60, cases: {9 clusters: {name: clusters, clusters: 9}}}
parts:
  structure:
    title: The numbers of clusters seen in training (Figure 13)
    init_args:
      factor: data.train.datasets
      curve: nmi
      axis: clusters in the training sets
      gallery: 1
      values:
        "1": [&c1 {name: clusters, clusters: 1}]
        1-2: [*c1, &c2 {name: clusters, clusters: 2}]
        1-3: [*c1, *c2, &c3 {name: clusters, clusters: 3, classes: [0, 1, 2]}]
        1-4: [*c1, *c2, *c3, &c4 {name: clusters, clusters: 4, classes: [0, 1, 2, 3]}]
        1-5: [*c1, *c2, *c3, *c4, &c5 {name: clusters, clusters: 5, classes: [0, 1, 2, 3, 4]}]
        1-6: [*c1, *c2, *c3, *c4, *c5, &c6 {name: clusters, clusters: 6, classes: [0, 1, 2, 3, 4, 5]}]
        1-7: [*c1, *c2, *c3, *c4, *c5, *c6, &c7 {name: clusters, clusters: 7, classes: [0, 1, 2, 3, 4, 5, 6]}]
        1-8: [*c1, *c2, *c3, *c4, *c5, *c6, *c7, &c8 {name: clusters, clusters: 8, classes: [0, 1, 2, 3, 4, 5, 6, 7]}]
    profiles:
      smoke: {values: {1-3: [*c1, *c2, *c3]}}
  count:
    title: The number of training sets, of one and two clusters (Figure 14)
    init_args:
      overrides: {data.train.datasets: [*c1, *c2]}
      factor: data.train.count
      curve: nmi
      axis: training sets
      values: [10, 50, 100, 250, 500, 1000]
    profiles:
      cpu: {values: [10, 30, 90]}
      smoke: {values: [3]}
  dimension:
    title: The dimension of the two-cluster training sets (Figure 15)
    init_args:
      factor: data.train.datasets
      values:
        2: &d2 [{name: clusters, clusters: 2, dims: 2}]
        4: [{name: clusters, clusters: 2, dims: 4}]
        8: [{name: clusters, clusters: 2, dims: 8}]
        16: [{name: clusters, clusters: 2, dims: 16}]
        32: [{name: clusters, clusters: 2, dims: 32}]
        64: [{name: clusters, clusters: 2, dims: 64}]
        128: [{name: clusters, clusters: 2, dims: 128}]
        256: [{name: clusters, clusters: 2, dims: 256}]
        512: [{name: clusters, clusters: 2, dims: 512}]
      cases:
        2 clusters in 2-D: {name: clusters, clusters: 2, dims: 2, draws: 5}
        9 clusters in 2-D: {name: clusters, clusters: 9, dims: 2, draws: 5}
        2 clusters in 1024-D: {name: clusters, clusters: 2, dims: 1024, draws: 5}
        9 clusters in 1024-D: {name: clusters, clusters: 9, dims: 1024, draws: 5}
        9 close clusters in 2-D: {name: clusters, clusters: 9, dims: 2, separation: 4, draws: 5}
        9 close clusters in 1024-D: {name: clusters, clusters: 9, dims: 1024, separation: 9, draws: 5}
    profiles:
      smoke: {values: {2: *d2}, cases: {2 clusters in 64-D: {name: clusters, clusters: 2, dims: 64}}}
  domain:
    title: Two domains of two classes, against one domain of five (Figure 16)
    init_args:
      experiment: small.yaml
      method: AutoDV-tSNE
      methods: [t-SNE*]
      cases: {test: {split: test}}
      gallery: 1
      factor: data.train.datasets
      values:
        2 classes of MNIST and Fashion-MNIST:
          - {name: mnist, classes: [0, 1]}
          - {name: fashion_mnist, classes: [2, 3]}
          - {name: mnist, classes: [4, 5]}
          - {name: fashion_mnist, classes: [6, 7]}
          - {name: mnist, classes: [8, 9]}
        5 classes of MNIST:
          - {name: mnist, classes: [0, 1, 2, 3, 4]}
          - {name: mnist, classes: [5, 6, 7, 8, 9]}
          - {name: mnist, classes: [0, 2, 4, 6, 8]}
          - {name: mnist, classes: [1, 3, 5, 7, 9]}
          - {name: mnist, classes: [2, 3, 4, 5, 6]}
    profiles:
      smoke: {values: {2 classes: [{name: sklearn_digits, classes: [0, 1]}]}}
