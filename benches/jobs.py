"""The jobs that are timed: cutbench's command, its peers, and how their answers must agree."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Tables = dict[str, list[dict[str, Any]]]


@dataclass
class Job:
    name: str
    data: str
    command: str
    """The command, with the file left out after its first word."""
    peers: str
    floor: float
    answer: Callable[[Tables], float] | None = None
    k: int = 0
    worse_by: float | None = None
    """For an objective: how much higher than the peer's it may be. Otherwise they must be equal."""


def summed_scores(tables: Tables) -> float:
    return float(sum(row["value"] for row in tables["scores"]))


def first(table: str, column: str) -> Callable[[Tables], float]:
    return lambda tables: float(tables[table][0][column])


def largest(tables: Tables) -> float:
    return float(max(tables["candidates"][0]["sizes"]))


def cluster(algorithm: str, k: int, settings: str = "") -> str:
    given = " ".join(f"--set {setting}" for setting in settings.split())
    return f"cluster --algorithm {algorithm} --k {k} --index sse {given}"


def reading(what: str, data: str, options: str = "") -> Job:
    rows = first("datasets", "n")
    return Job(f"reading {what}", data, f"inspect {options}", "pandas-file", 2, rows)


WIDE = "blobs-10000-100-8"
CRITERIA = (
    "dunn,ball-hall,banfeld-raftery,c-index,calinski-harabasz,davies-bouldin,det-ratio,gamma,"
    "g-plus,ksq-detw,log-det-ratio,log-ss-ratio,mcclain-rao,pbm,point-biserial,ray-turi,"
    "ratkowsky-lance,scott-symons,sd-scat,sd-dis,s-dbw,silhouette-cluster-mean,tau,trace-w,"
    "trace-wib,wemmert-gancarski,xie-beni,"
) + ",".join(f"gdi{p}{q}" for p in range(1, 6) for q in range(1, 4))
SCORE = "score --features x* --labels"
OBJECTIVE = first("candidates", "objective")
FIFTY = "starts=1 max_iter=50 tol=0"

# fmt: off
JOBS = [
    Job("silhouette, 20,000 x 8", "blobs-20000-8-5-1", f"{SCORE} p1 --index silhouette",
        "sklearn-silhouette", 15, summed_scores),
    Job("18 partitions x 3 indices, 20,000 x 8", "blobs-20000-8-5-18",
        f"{SCORE} p* --index silhouette,davies-bouldin,calinski-harabasz",
        "sklearn-indices", 60, summed_scores),
    Job("42 criteria, 2,000 x 8", "blobs-2000-8-5-1", f"{SCORE} p1 --index {CRITERIA}",
        "r-clusterCrit", 5, first("scores", "value")),
    Job("Dunn, 20,000 x 8", "blobs-20000-8-5-1", f"{SCORE} p1 --index dunn",
        "genieclust-dunn", 2, summed_scores),
    Job("Davies-Bouldin and Calinski-Harabasz, 200,000 x 16", "blobs-200000-16-8-1",
        f"{SCORE} p1 --index davies-bouldin,calinski-harabasz",
        "sklearn-indices-file", 2, summed_scores),
    Job("k-means, 200,000 x 16, k = 20, 10 starts", "blobs-200000-16-12", cluster("kmeans", 20),
        "sklearn-lloyd sklearn-elkan", 3, OBJECTIVE, 20, 1e-3),
    Job("FCM, 100,000 x 8, k = 8, 50 iterations", "blobs-100000-8-8", cluster("fcm", 8, FIFTY),
        "scikit-fuzzy r-e1071", 15, OBJECTIVE, 8, 1e-3),
    Job("KFCM, the same", "blobs-100000-8-8", cluster("kfcm", 8, FIFTY),
        "our-fcm", 0.5),
    Job("Ward, 20,000 x 8", "blobs-20000-8-5", cluster("ward", 5),
        "fastcluster-ward", 2.5, largest, 5),
    Job("single linkage, 20,000 x 8", "blobs-20000-8-5", cluster("single", 5),
        "fastcluster-single genieclust-single", 2, largest, 5),
    Job("complete linkage, 20,000 x 8", "blobs-20000-8-5", cluster("complete", 5),
        "fastcluster-complete", 2, largest, 5),
    Job("average linkage, 20,000 x 8", "blobs-20000-8-5", cluster("average", 5),
        "fastcluster-average", 2, largest, 5),
    Job("k-medoids, 10,000 x 8, k = 8, 4 starts", "blobs-10000-8-8", cluster("kmedoids", 8),
        "kmedoids", 2, OBJECTIVE, 8, 1e-3),
    Job("single linkage, 10,000 x 100", WIDE, cluster("single-linkage", 8),
        "genieclust-single fastcluster-single", 2, largest, 8),
    Job("average linkage, 10,000 x 100", WIDE, cluster("average-linkage", 8),
        "fastcluster-average", 2, largest, 8),
    Job("k-medoids, 10,000 x 100, k = 8, 4 starts", WIDE, cluster("kmedoids", 8),
        "kmedoids", 2, OBJECTIVE, 8, 1e-3),
    Job("Gaussian mixture, 100,000 x 8, 30 iterations", "blobs-100000-8-8",
        cluster("gmm", 8, "starts=1 max_iter=30 tol=0"),
        "sklearn-gmm", 2, lambda tables: -OBJECTIVE(tables), 8, 1e-3),
    Job("DBSCAN, 100,000 x 2", "blobs-100000-2-5", cluster("dbscan", 2, "eps=0.06"),
        "sklearn-dbscan", 2, first("candidates", "k")),
    Job("BIRCH, 100,000 x 2", "blobs-100000-2-5", cluster("birch", 5, "threshold=0.2"),
        "sklearn-birch", 2, largest, 5),
    Job("exact 1-D k-means, 1,000,000, k = 10", "blobs-1000000-1-5", cluster("kmeans-1d", 10),
        "ckmeans-file", 2, OBJECTIVE, 10),
    Job("cuts, 15,795 x 36, 4 levels, 9 indices", "answers-15795-36", "cuts --levels 4",
        "sklearn-one-silhouette", 20),
    Job("cuts, 1,000,000 x 60, 5 levels, 9 indices", "answers-1000000-60", "cuts --levels 5",
        "sklearn-one-silhouette", 1),
    Job("items, 100,000 x 60, against psych", "answers-100000-60", "items",
        "r-psych", 50, first("test", "alpha")),
    Job("items, 100,000 x 60, against numpy", "answers-100000-60", "items",
        "pandas-numpy-file", 2, first("test", "alpha")),
    reading("1,000,000 x 60 answers", "answers-1000000-60", "--kind responses"),
    reading("200,000 x 16 decimals", "blobs-200000-16-12"),
    reading("them with all 17 digits", "normal-200000-16"),
    reading("them with quoted row names, as R writes", "named-200000-16"),
]
# fmt: on
