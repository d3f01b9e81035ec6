//! BIRCH: a tree gathers the rows into small subclusters, and Ward's method groups those.

use crate::linkage::{labels_at, ward_tree};
use cutbench_sdk::prelude::*;
use cutbench_sdk::{Accepts, Value};
use cutbench_stats::neighbours::Tree;
use cutbench_stats::{Metric, Points, Threads, place_of_least};
use itertools::Itertools;

const SOURCE: Citation = Citation::new(
    "Zhang, Ramakrishnan, Livny",
    1996,
    "BIRCH: an efficient data clustering method for very large databases",
    "ACM SIGMOD",
);
const MOST_SUBCLUSTERS: usize = 200_000;

pub fn methods() -> Method {
    // Not weighted: a subcluster can take some copies of a row and refuse the rest.
    Descriptor::algorithm("birch", "BIRCH")
        .defined_as(
            "Takes the rows in sorted order into subclusters of a radius up to `threshold`, groups \
             the subclusters' centres by Ward's method, and gives each row the label of the \
             nearest centre. The objective is the number of subclusters.",
        )
        .cite(SOURCE)
        .parameter(Parameter::positive(
            "threshold",
            Value::Null,
            "a subcluster's greatest root mean square radius; by default a tenth of the data's",
        ))
        .parameter(Parameter::new(
            "branching",
            50,
            Accepts::Integer { least: Some(2), most: Some(1000) },
            "the most entries of a node",
        ))
        .ignores_shifts()
        .propose_all(birch)
}

fn birch(data: &Data, requests: &[Request]) -> Vec<Defined<Proposal>> {
    let (points, d) = (crate::points(data), data.d());
    let threshold =
        data.parameter("threshold").as_f64().unwrap_or((data.total() / data.n).sqrt() / 10.0);
    let (mut root, limits) = (Node::default(), (threshold * threshold, data.count("branching")));
    for row in points.values.chunks_exact(d) {
        if let Some(halves) = root.insert(row, limits) {
            root = Node::of(halves);
        }
    }
    let mut values = Vec::new();
    root.leaves(&mut values);
    let count = values.len() / d;
    if count > MOST_SUBCLUSTERS {
        return requests
            .iter()
            .map(|_| Err(format!("{count} subclusters are too many; raise `threshold`").into()))
            .collect();
    }
    let centres = Points { values: &values, weights: &vec![1.0; count], d };
    let (merges, tree) =
        (ward_tree(centres, Threads(data.threads())), Tree::of_all(centres, Metric::Euclidean));
    let nearest =
        tree.nearest(points, &Vec::from_iter(0..points.len() as u32), 1, Threads(data.threads()));
    let at = |k: usize| {
        if k > count {
            return Err(format!("only {count} subclusters; lower `threshold`").into());
        }
        let labels = labels_at(&merges, k);
        Ok(Proposal::labels(nearest.iter().map(|centre| labels[centre[0].1 as usize]).collect())
            .objective(count as f64))
    };
    requests.iter().map(|request| at(request.k as usize)).collect()
}

/// Entries, with their centres side by side for the search.
#[derive(Default)]
struct Node {
    centres: Vec<f64>,
    entries: Vec<Entry>,
}

struct Entry {
    size: f64,
    /// The sum of squared deviations; only a leaf's is read.
    squares: f64,
    child: Option<Node>,
}

impl Node {
    fn of(entries: impl IntoIterator<Item = (Vec<f64>, Entry)>) -> Self {
        let (centres, entries): (Vec<_>, _) = entries.into_iter().unzip();
        Self { centres: centres.concat(), entries }
    }

    /// Takes in a row. A node that overflows is emptied into the two halves that it gives.
    fn insert(&mut self, row: &[f64], limits: (f64, usize)) -> Option<[(Vec<f64>, Entry); 2]> {
        let d = row.len();
        let squared = |centre| Metric::SquaredEuclidean.between(centre, row);
        let at = place_of_least(self.centres.chunks_exact(d).map(squared));
        let mut added = Some((row.to_vec(), Entry { size: 1.0, squares: 0.0, child: None }));
        if let Some(entry) = self.entries.get_mut(at) {
            let centre = &mut self.centres[at * d..][..d];
            let size = entry.size + 1.0;
            let squares =
                entry.squares + Metric::SquaredEuclidean.between(centre, row) * entry.size / size;
            if let Some([first, second]) =
                entry.child.as_mut().and_then(|child| child.insert(row, limits))
            {
                centre.copy_from_slice(&first.0);
                (*entry, added) = (first.1, Some(second));
            } else if entry.child.is_some() || squares / size <= limits.0 {
                centre.iter_mut().zip(row).for_each(|(mean, x)| *mean += (x - *mean) / size);
                (entry.size, entry.squares, added) = (size, squares, None);
            }
        }
        let (centre, entry) = added?;
        self.centres.extend(centre);
        self.entries.push(entry);
        (self.entries.len() > limits.1).then(|| std::mem::take(self).split(d))
    }

    /// The two entries farthest apart each take those nearer to them.
    fn split(self, d: usize) -> [(Vec<f64>, Entry); 2] {
        let centres: Vec<&[f64]> = self.centres.chunks_exact(d).collect();
        let gap = |a: usize, b: usize| Metric::SquaredEuclidean.between(centres[a], centres[b]);
        let pairs = (0..centres.len()).array_combinations().map(|[a, b]| (-gap(a, b), a, b));
        let (_, a, b) =
            pairs.min_by(|x, y| x.0.total_cmp(&y.0)).expect("a full node has two entries");
        let mut halves = [Vec::new(), Vec::new()];
        for (i, entry) in self.entries.into_iter().enumerate() {
            halves[usize::from(i != a && gap(i, a) >= gap(i, b))]
                .push((centres[i].to_vec(), entry));
        }
        halves.map(|half| {
            let size: f64 = half.iter().map(|(_, entry)| entry.size).sum();
            let centre = (0..d)
                .map(|j| {
                    half.iter().map(|(centre, entry)| centre[j] * entry.size).sum::<f64>() / size
                })
                .collect();
            (centre, Entry { size, squares: 0.0, child: Some(Self::of(half)) })
        })
    }

    fn leaves(&self, out: &mut Vec<f64>) {
        match self.entries[0].child {
            None => out.extend_from_slice(&self.centres),
            Some(_) => self
                .entries
                .iter()
                .flat_map(|entry| &entry.child)
                .for_each(|child| child.leaves(out)),
        }
    }
}
