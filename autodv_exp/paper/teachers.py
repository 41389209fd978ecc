"""A teacher: t-SNE, UMAP or PCA, at a fixed setting or at the one that Bayesian search finds best."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from typing import Any, Literal

import numpy as np
from sklearn.neighbors import NearestNeighbors

from autodv_exp import peers
from autodv_exp.metrics.clustering import nmi
from autodv_exp.paper.exact_tsne import exact_gradient

SMALLEST_SETTING, LARGEST_SETTING = 2, 200
TSNE_ITERATIONS, UMAP_EPOCHS = 750, 500  # the libraries' own
LIBRARIES = {"tsne": "openTSNE", "umap": "umap-learn", "pca": "scikit-learn"}


@dataclass(frozen=True, eq=False)
class Lesson:
    """A teacher's map of one subset."""

    Z: np.ndarray
    setting: float | None
    """The perplexity or n_neighbors behind the map."""
    nmi: float | None
    trials: list[tuple[float, float]] = field(default_factory=list)
    """Each setting that the search tried, with its NMI."""


@dataclass
class Teacher:
    """The method whose maps the network learns.

    Args:
        method: t-SNE from openTSNE, UMAP from umap-learn, or PCA.
        trials: Trials of the search for the setting with the best NMI. 0 takes `setting`, and needs no labels.
        setting: The fixed perplexity or n_neighbors; by default the library's.
        min_nmi: Subsets whose map scores less are left out.
        n_components: Dimensions of the maps.
        tsne_iterations: Iterations of t-SNE, a third of them with early exaggeration.
        umap_epochs: Epochs of UMAP.
        compatibility_layout: Whether UMAP uses the layout of its 0.5 series or the faster one of 0.6.
        seed: Seeds the search and the maps.
        exact_tsne: Whether t-SNE's gradient sums over all pairs, in place of openTSNE's slower Barnes-Hut tree.
        default_first: Whether the search's first trial is the library's default run, which it then cannot fall below.
    """

    method: Literal["tsne", "umap", "pca"] = "tsne"
    trials: int = 50
    setting: float | None = None
    min_nmi: float = 0.1
    n_components: Literal[2, 3] = 2
    tsne_iterations: int = TSNE_ITERATIONS
    umap_epochs: int = UMAP_EPOCHS
    compatibility_layout: bool = True
    seed: int = 0
    exact_tsne: bool = False
    default_first: bool = False

    @property
    def searches(self) -> bool:
        return self.trials > 0 and self.method != "pca"

    def in_full(self) -> "Teacher":
        """The teacher of test subsets: its search starts from the library's default, and shortens no trial."""
        if not self.searches:
            return self
        return replace(
            self,
            default_first=True,
            tsne_iterations=max(self.tsne_iterations, TSNE_ITERATIONS),
            umap_epochs=max(self.umap_epochs, UMAP_EPOCHS),
            compatibility_layout=True,
        )

    def recipe(self) -> dict[str, Any]:
        """All that shapes this teacher's maps, and nothing else."""
        libraries = [LIBRARIES[self.method], *(["scikit-optimize"] if self.searches else [])]
        return self.settings() | {name: version(name) for name in libraries}

    def settings(self) -> dict[str, Any]:
        """The recipe without the libraries' versions."""
        names = ["method", "n_components", "seed"]
        if self.method != "pca":
            names += ["trials"] if self.searches else ["setting"]
            names += ["tsne_iterations"] if self.method == "tsne" else ["umap_epochs", "compatibility_layout"]
            names += ["exact_tsne"] * (self.exact_tsne and self.method == "tsne")
            names += ["default_first"] * (self.default_first and self.searches)
        return {name: getattr(self, name) for name in names}

    def teach(self, X: np.ndarray, labels: np.ndarray | None = None) -> Lesson:
        """The map of X at the best setting found, or at the fixed one."""
        if self.searches:
            if labels is None or len(np.unique(labels)) < 2:
                raise ValueError(
                    "The search for a teacher's setting needs two classes or more. "
                    "For other data, set data.teacher.trials and data.teacher.min_nmi to 0."
                )
            return self._search(X, labels)
        if self.method == "pca":
            setting, Z = None, peers.pca(X, self.n_components, seed=self.seed)
        else:
            setting = min(self.setting or self._default, self._limit(len(X)))
            Z = self._drawer(X, setting)(setting)
        return Lesson(Z, setting, None if labels is None else nmi(Z, labels))

    def maps(self, X: np.ndarray, settings: Iterable[float]) -> list[np.ndarray]:
        """A t-SNE or UMAP map for each setting, cut down to what the number of rows allows."""
        settings = [min(setting, self._limit(len(X))) for setting in settings]
        return list(map(self._drawer(X, max(settings)), settings))

    @property
    def _default(self) -> int:
        return peers.PERPLEXITY if self.method == "tsne" else peers.N_NEIGHBORS

    def _limit(self, n_rows: int) -> float:
        limit = (n_rows - 1) / 3 if self.method == "tsne" else n_rows - 1
        if limit <= SMALLEST_SETTING:
            raise ValueError(f"{n_rows} rows are too few for a {self.method} teacher.")
        return limit

    def _search(self, X: np.ndarray, labels: np.ndarray) -> Lesson:
        from skopt import Optimizer
        from skopt.space import Integer, Real
        from skopt.utils import cook_estimator

        largest = min(LARGEST_SETTING, self._limit(len(X)))
        draw = self._drawer(X, largest)
        space = [(Real if self.method == "tsne" else Integer)(SMALLEST_SETTING, largest, "log-uniform")]
        rng = np.random.RandomState(self.seed)
        optimizer = Optimizer(
            space,
            # As its own default, but without the n_jobs that its regressor refuses from scikit-learn 1.10 on.
            cook_estimator("GP", space, random_state=rng.randint(0, np.iinfo(np.int32).max)),
            n_initial_points=min(10, (self.trials + 1) // 2),
            initial_point_generator="halton",
            acq_func="EI",
            acq_optimizer="sampling",  # one dimension needs no gradient steps
            acq_optimizer_kwargs={"n_points": 256},
            random_state=rng,
        )
        lessons, trials = [], []
        for trial in range(self.trials):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", UserWarning)  # skopt says when it replaces a repeated point
                if trial == 0 and self.default_first:
                    point = [min(self._default, largest)]
                    Z = getattr(peers, self.method)(X, self.n_components, seed=self.seed)
                else:
                    point = optimizer.ask()
                    Z = draw(float(point[0]))
                score = nmi(Z, labels)
                optimizer.tell(point, -score)
            lessons.append(Z)
            trials.append((float(point[0]), score))
        best = int(np.argmax([score for _, score in trials]))
        return Lesson(lessons[best], *trials[best], trials)

    def _drawer(self, X: np.ndarray, largest: float) -> Callable[[float], np.ndarray]:
        """A function from setting to map. One neighbour search serves all settings up to `largest`."""
        k = int(3 * largest) if self.method == "tsne" else int(largest) - 1
        distances, indices = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(X).kneighbors()
        drawer = self._tsne_drawer if self.method == "tsne" else self._umap_drawer
        return drawer(X, indices, distances)

    def _tsne_drawer(self, X: np.ndarray, indices: np.ndarray, distances: np.ndarray) -> Callable[[float], np.ndarray]:
        start = peers.tsne_start(X, self.n_components, self.seed)
        early = self.tsne_iterations // 3
        model = peers.tsne_model(
            len(X), self.n_components, self.seed, early_exaggeration_iter=early, n_iter=self.tsne_iterations - early
        )
        if self.exact_tsne:
            model.negative_gradient_method = exact_gradient
        return partial(peers.tsne_of_neighbours, model, start, indices, distances)

    def _umap_drawer(self, X: np.ndarray, indices: np.ndarray, distances: np.ndarray) -> Callable[[float], np.ndarray]:
        indices = np.column_stack([np.arange(len(X)), indices]).astype(np.int32)  # UMAP counts the row itself
        distances = np.pad(distances, ((0, 0), (1, 0))).astype(np.float32)

        def draw(n_neighbors: float) -> np.ndarray:
            k = int(n_neighbors)
            return peers.umap(
                X,
                self.n_components,
                seed=self.seed,
                n_neighbors=k,
                n_epochs=self.umap_epochs,
                compatibility_layout=self.compatibility_layout,
                precomputed_knn=(indices[:, :k].copy(), distances[:, :k].copy()),
            )

        return draw
