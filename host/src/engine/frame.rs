//! A dataset as the sorted, weighted points that methods see.

use super::sorting::{Rows, sorted};
use crate::data::Dataset;
use cutbench_sdk::abi::Array;
use cutbench_sdk::{Descriptor, NOISE, Need};
use cutbench_stats::Points;
use cutbench_stats::agreement::Confusion;
use cutbench_stats::moments::Moments;
use rayon::prelude::*;
use std::cmp::Ordering;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Data whose distance from the origin is this many times its range has lost three digits to it.
const FAR: f64 = 1024.0;

/// How the rows become points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    /// Equal rows are one point.
    pub merged: bool,
    /// Unless their supplied labels differ.
    pub split: bool,
    /// Features that lie far from the origin are moved back to it.
    pub centred: bool,
}

impl Form {
    pub fn for_algorithm(descriptor: &Descriptor) -> Self {
        Self {
            merged: descriptor.weighted,
            split: descriptor.needs.contains(&Need::Supplied),
            centred: descriptor.ignores_shifts,
        }
    }

    /// The form in which an index sees the candidates that were made in this one.
    pub fn for_index(self, descriptor: &Descriptor) -> Self {
        Self {
            merged: self.merged && descriptor.weighted,
            centred: descriptor.ignores_shifts,
            ..self
        }
    }
}

pub struct Frame {
    pub id: u64,
    pub form: Form,
    values: Vec<f64>,
    pub weights: Vec<f64>,
    pub n: f64,
    /// What was subtracted from each feature.
    pub origin: Vec<f64>,
    /// Whether centring moves anything.
    pub is_far: bool,
    pub distinct: usize,
    /// Each point's score, which orders the clusters.
    pub scores: Vec<f64>,
    /// The dataset's rows in order, and where each point's start among them.
    rows: Vec<u32>,
    starts: Vec<u32>,
    whole: Moments,
    ranges: Vec<f64>,
    reference: Option<Groups>,
    supplied: Vec<u32>,
    /// Those of the points, of the supplied labels, and of a single number.
    shapes: [[usize; 2]; 3],
}

/// How many of each point's rows are in each group of the reference.
struct Groups {
    count: usize,
    ordered: bool,
    entries: Vec<(u32, u32, f64)>,
}

pub fn next_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

impl Frame {
    pub fn new(dataset: &Dataset, form: Form) -> Self {
        let labels = |row: usize| {
            dataset.supplied.iter().filter(|_| form.split).map(move |labels| labels.of_row[row])
        };
        // Unmerged rows that are equal go in the order of all else known of them, so that the
        // file's order cannot matter.
        let others = |row: usize| {
            let answers = dataset
                .responses
                .iter()
                .flat_map(|responses| &responses.items)
                .map(move |item| u32::from(item.answers[row]));
            answers.chain(dataset.reference.as_ref().map(|reference| reference.of_row[row]))
        };
        let rows = match form {
            Form { merged: true, split: false, .. } => {
                sorted(&dataset.columns[..], |_, _| Ordering::Equal)
            }
            Form { merged: true, .. } => {
                sorted(&dataset.columns[..], |a, b| labels(a).cmp(labels(b)))
            }
            _ => sorted(&dataset.columns[..], |a, b| {
                labels(a).cmp(labels(b)).then_with(|| others(a).cmp(others(b)))
            }),
        };
        Self::of_rows(dataset, rows, form)
    }

    /// Of some rows that are in sorted order; a row may come several times.
    pub fn of_rows(dataset: &Dataset, rows: Vec<u32>, form: Form) -> Self {
        let supplied = || dataset.supplied.iter().filter(|_| form.split);
        let alike =
            |a: usize, b: usize| supplied().all(|labels| labels.of_row[a] == labels.of_row[b]);
        let mut frame = Self::build(&dataset.columns[..], rows, form, alike);
        // Rounding can make rows equal whose scores are not.
        frame.scores = (0..frame.len())
            .map(|point| {
                cutbench_stats::least(
                    frame.rows_of(point).iter().map(|&row| dataset.scores[row as usize]),
                )
            })
            .collect();
        frame.supplied = supplied()
            .flat_map(|labels| frame.first_rows().map(|row| labels.of_row[row]))
            .collect();
        frame.shapes[1] = [supplied().count(), frame.len()];
        frame.reference = dataset.reference.as_ref().map(|reference| {
            let (mut entries, mut groups) = (Vec::new(), Vec::new());
            for point in 0..frame.len() {
                groups.clear();
                groups.extend(
                    frame
                        .rows_of(point)
                        .iter()
                        .map(|&row| reference.of_row[row as usize])
                        .filter(|&group| group != NOISE),
                );
                groups.sort_unstable();
                entries.extend(
                    groups
                        .chunk_by(|a, b| a == b)
                        .map(|same| (point as u32, same[0], same.len() as f64)),
                );
            }
            Groups { count: reference.groups.len(), ordered: reference.ordered, entries }
        });
        frame
    }

    /// Of a bare n x d table, whose clusters are ordered by the first feature.
    pub fn of_values(values: &[f64], d: usize, form: Form) -> Self {
        let table = &(values, d);
        let mut frame = Self::build(table, sorted(table, |a, b| a.cmp(&b)), form, |_, _| true);
        frame.scores = frame.values.iter().step_by(d).copied().collect();
        frame
    }

    fn build(
        table: &(impl Rows + ?Sized),
        rows: Vec<u32>,
        form: Form,
        alike: impl Fn(usize, usize) -> bool + Sync,
    ) -> Self {
        let d = table.shape().1;
        let row = |row: u32| table.row(row as usize, 0);
        let same =
            |&a: &u32, &b: &u32| form.merged && row(a).eq(row(b)) && alike(a as usize, b as usize);
        // Rows are fetched from all over the table, which many threads wait for better than one.
        let begins = |&at: &usize| at == 0 || at == rows.len() || !same(&rows[at - 1], &rows[at]);
        let starts: Vec<u32> = (0..rows.len() + 1)
            .into_par_iter()
            .with_min_len(4096)
            .filter(begins)
            .map(|at| at as u32)
            .collect();
        let weights: Vec<f64> = starts.windows(2).map(|two| f64::from(two[1] - two[0])).collect();
        let mut values = vec![0.0; weights.len() * d];
        let fetch = |(point, &start): (&mut [f64], &u32)| {
            point.iter_mut().zip(row(rows[start as usize])).for_each(|(to, x)| *to = x)
        };
        values.par_chunks_mut(d).zip(&starts).with_min_len(4096).for_each(fetch);
        let (mut lows, mut highs) = (vec![f64::INFINITY; d], vec![f64::NEG_INFINITY; d]);
        for point in values.chunks_exact(d) {
            // Unlike `min` and `max`, these need not mind NaN, so they become vector instructions.
            for ((low, high), &x) in lows.iter_mut().zip(&mut highs).zip(point) {
                (*low, *high) =
                    (if x < *low { x } else { *low }, if x > *high { x } else { *high });
            }
        }
        let bounds: Vec<(f64, f64)> = lows.into_iter().zip(highs).collect();
        // Subtracting one of the values from others so near it is exact.
        let far: Vec<f64> = bounds
            .iter()
            .map(|&(low, high)| if low.abs() > FAR * (high - low) { low } else { 0.0 })
            .collect();
        let is_far = far.iter().any(|&x| x != 0.0);
        let origin = if form.centred { far } else { vec![0.0; d] };
        if is_far {
            values.iter_mut().zip(origin.iter().cycle()).for_each(|(x, origin)| *x -= origin);
        }
        let points = Points { values: &values, weights: &weights, d };
        Self {
            id: next_id(),
            form,
            n: rows.len() as f64,
            origin,
            is_far,
            distinct: points.distinct(),
            scores: Vec::new(),
            whole: Moments::whole(points),
            ranges: bounds.iter().map(|(low, high)| high - low).collect(),
            reference: None,
            supplied: Vec::new(),
            shapes: [[weights.len(), d], [0, weights.len()], [1, 1]],
            values,
            weights,
            rows,
            starts,
        }
    }

    pub fn without_reference(self) -> Self {
        Self { reference: None, ..self }
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn d(&self) -> usize {
        self.origin.len()
    }

    pub fn points(&self) -> Points<'_> {
        Points { values: &self.values, weights: &self.weights, d: self.d() }
    }

    pub fn total_squares(&self) -> f64 {
        self.whole.within()
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn rows_of(&self, point: usize) -> &[u32] {
        &self.rows[self.starts[point] as usize..self.starts[point + 1] as usize]
    }

    fn first_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(|point| self.rows_of(point)[0] as usize)
    }

    /// Each row's point.
    pub fn point_of_row(&self) -> Vec<u32> {
        let mut points = vec![0; self.rows.len()];
        (0..self.len()).for_each(|point| {
            self.rows_of(point).iter().for_each(|&row| points[row as usize] = point as u32)
        });
        points
    }

    /// The point of `finer` at which one of this frame's points starts.
    pub fn place_in(&self, finer: &Frame, point: u32) -> u32 {
        if finer.len() == self.len() { point } else { self.starts[point as usize] }
    }

    /// One value for each point of `finer`, from one for each of this frame's.
    pub fn spread_to<T: Copy>(&self, finer: &Frame, values: &[T]) -> Vec<T> {
        if finer.len() == self.len() {
            return values.to_vec();
        }
        let weights = self.weights.iter().cycle();
        values
            .iter()
            .zip(weights)
            .flat_map(|(&value, &weight)| std::iter::repeat_n(value, weight as usize))
            .collect()
    }

    /// Whether the reference has ordered levels; nothing if there is no reference.
    pub fn reference_is_ordered(&self) -> Option<bool> {
        self.reference.as_ref().map(|groups| groups.ordered)
    }

    pub fn confusion(&self, labels: &[u32], k: usize) -> Option<Confusion> {
        let groups = self.reference.as_ref()?;
        let mut confusion = Confusion::new(k, groups.count);
        groups.entries.iter().for_each(|&(point, group, rows)| {
            confusion.add(labels[point as usize] as usize, group as usize, rows)
        });
        Some(confusion)
    }

    /// NaN where it is undefined.
    pub fn kappa(&self, labels: &[u32], k: usize) -> f64 {
        let kappa = |confusion: Confusion| {
            confusion.kappa(&confusion.align(self.reference_is_ordered()?)).ok()
        };
        self.confusion(labels, k).and_then(kappa).unwrap_or(f64::NAN)
    }

    /// The data of a call.
    pub fn arrays(&self) -> Vec<Array<'_>> {
        let [points, supplied, single] = &self.shapes;
        let by_feature = [
            ("mean", &self.whole.centres),
            ("total_squares", &self.whole.squares),
            ("ranges", &self.ranges),
        ];
        let mut arrays = vec![
            Array::numbers("points", points, &self.values),
            Array::numbers("weights", &points[..1], &self.weights),
            Array::numbers("n", &single[..1], std::slice::from_ref(&self.n)),
        ];
        arrays.extend(by_feature.map(|(name, values)| Array::numbers(name, &points[1..], values)));
        arrays.extend(
            self.form
                .split
                .then(|| Array::integers(Need::Supplied.name(), supplied, &self.supplied)),
        );
        arrays
    }
}
