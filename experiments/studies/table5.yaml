title: "Table 5: time for 3000 x 512 on one core"
base: table1
init_args:
  sizes: [3000]
  published:
    The paper's network: 101.71 ± 10.1
    The paper's network (precomputed PE): 92.67 ± 6.2
    t-SNE: 763.30 ± 7.01
    UMAP: 103.32 ± 9.63
profiles:
  smoke: {sizes: [80]}
