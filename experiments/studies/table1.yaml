title: "Table 1: time against the number of rows"
class_path: autodv_exp.evaluation.studies.timing.Timing
init_args:
  sizes: [375, 750, 1500, 3000, 6000]
  published: {The paper's network: O(N² w), t-SNE: O(N² B T), UMAP: O(N² d + N r B T)}
profiles:
  cpu: {sizes: [300, 1000, 3000], repeats: 2}
  smoke: {sizes: [40, 80], dims: 8, iterations: 30, repeats: 1, architecture: {gin_width: 8, layers: 1}}
