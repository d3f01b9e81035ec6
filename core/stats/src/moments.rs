//! Summaries of a partition that take one pass over its points. Each function fills a zeroed
//! slice, so that a batch of candidates shares one allocation.

use crate::Metric;
use crate::vectorised;
use fearless_simd::Simd;
use fearless_simd_macros::simd;

/// Weighted points, row by row. A weight is a number of equal rows.
#[derive(Clone, Copy)]
pub struct Points<'a> {
    pub values: &'a [f64],
    pub weights: &'a [f64],
    pub d: usize,
}

impl<'a> Points<'a> {
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    #[inline]
    pub fn row(&self, point: usize) -> &'a [f64] {
        &self.values[point * self.d..][..self.d]
    }

    /// Each point's row, weight and cluster.
    #[inline]
    pub fn labelled(self, labels: &'a [u32]) -> impl Iterator<Item = (&'a [f64], f64, usize)> {
        let rows = self.values.chunks_exact(self.d).zip(self.weights).zip(labels);
        rows.map(|((row, &weight), &label)| (row, weight, label as usize))
    }

    /// The number of different rows. The points must be sorted.
    pub fn distinct(&self) -> usize {
        1 + (1..self.len()).filter(|&i| self.row(i) != self.row(i - 1)).count()
    }

    /// The values and weights of some of the points.
    pub fn select(&self, members: &[u32]) -> (Vec<f64>, Vec<f64>) {
        let mut values = Vec::with_capacity(members.len() * self.d);
        members.iter().for_each(|&i| values.extend_from_slice(self.row(i as usize)));
        (values, members.iter().map(|&i| self.weights[i as usize]).collect())
    }
}

/// The points of each of k clusters; labels from k up are left out.
pub fn members(labels: &[u32], k: usize) -> Vec<Vec<u32>> {
    let mut sizes = vec![0; k + 1];
    labels.iter().for_each(|&label| sizes[k.min(label as usize)] += 1);
    let mut members: Vec<_> = sizes[..k].iter().map(|&size| Vec::with_capacity(size)).collect();
    for (point, &label) in labels.iter().enumerate().filter(|(_, label)| (**label as usize) < k) {
        members[label as usize].push(point as u32);
    }
    members
}

/// The Bayesian information criterion of spherical Gaussian clusters with one pooled variance;
/// higher is better. A perfect fit is infinite. There must be more rows than clusters.
pub fn spherical_bic(sizes: &[f64], within: f64, d: usize) -> f64 {
    let (n, k, d) = (sizes.iter().sum::<f64>(), sizes.len() as f64, d as f64);
    let mixing: f64 = sizes.iter().map(|size| size * libm::log(size / n)).sum();
    let fit = n * d * libm::log(std::f64::consts::TAU * within / (d * (n - k))) + d * (n - k);
    mixing - (fit + k * (d + 1.0) * libm::log(n)) / 2.0
}

/// The size, mean and squared deviations of each cluster. An empty cluster has zeros.
pub struct Moments {
    /// k.
    pub sizes: Vec<f64>,
    /// k x d.
    pub centres: Vec<f64>,
    /// k x d.
    pub squares: Vec<f64>,
}

impl Moments {
    pub fn new(points: Points, labels: &[u32], k: usize) -> Self {
        vectorised!(Self::summed(points, labels, k))
    }

    /// Plain loops, which the compiler widens to the processor's vectors.
    #[simd]
    fn summed<S: Simd>(_simd: S, points: Points, labels: &[u32], k: usize) -> Self {
        let d = points.d;
        let (sizes, centres) = means(points, labels, k);
        let mut squares = vec![0.0; k * d];
        for (row, weight, c) in points.labelled(labels) {
            let deviations = row.iter().zip(&centres[c * d..][..d]).map(|(x, m)| x - m);
            squares[c * d..][..d]
                .iter_mut()
                .zip(deviations)
                .for_each(|(s, x)| *s += weight * x * x);
        }
        Self { sizes, centres, squares }
    }

    /// Of all the points as one cluster.
    pub fn whole(points: Points) -> Self {
        Self::new(points, &vec![0; points.len()], 1)
    }

    pub fn within(&self) -> f64 {
        self.squares.iter().sum()
    }
}

/// Each cluster's size and mean. A mean is summed from one of its own points, so that equal
/// rows give exactly that row and no spread.
#[inline(always)]
pub fn means(points: Points, labels: &[u32], k: usize) -> (Vec<f64>, Vec<f64>) {
    let d = points.d;
    let (mut sizes, mut centres) = (vec![0.0; k], vec![0.0; k * d]);
    let mut anchors: Vec<Option<&[f64]>> = vec![None; k];
    for (row, weight, c) in points.labelled(labels) {
        sizes[c] += weight;
        let offsets = row.iter().zip(*anchors[c].get_or_insert(row)).map(|(x, a)| x - a);
        centres[c * d..][..d].iter_mut().zip(offsets).for_each(|(sum, x)| *sum += weight * x);
    }
    for ((centre, anchor), size) in centres.chunks_mut(d).zip(anchors).zip(&sizes) {
        centre.iter_mut().zip(anchor.unwrap_or_default()).for_each(|(m, a)| *m = a + *m / size);
    }
    (sizes, centres)
}

/// k: the mean distance of each cluster's rows from its centre.
pub fn radii(
    points: Points,
    labels: &[u32],
    sizes: &[f64],
    centres: &[f64],
    metric: Metric,
    out: &mut [f64],
) {
    for (row, weight, c) in points.labelled(labels) {
        out[c] += weight * metric.between(row, &centres[c * points.d..][..points.d]);
    }
    out.iter_mut().zip(sizes).for_each(|(sum, size)| *sum /= size);
}

/// k x k: the distances between centres.
pub fn centre_gaps(centres: &[f64], d: usize, metric: Metric, out: &mut [f64]) {
    let k = centres.len() / d;
    for (a, first) in centres.chunks_exact(d).enumerate() {
        for (b, second) in centres.chunks_exact(d).take(a).enumerate() {
            let gap = metric.between(first, second);
            (out[a * k + b], out[b * k + a]) = (gap, gap);
        }
    }
}

/// k x d x d: each cluster's scatter matrix.
pub fn scatter(points: Points, labels: &[u32], centres: &[f64], out: &mut [f64]) {
    let d = points.d;
    let mut deviation = vec![0.0; d];
    for (row, weight, c) in points.labelled(labels) {
        for ((slot, x), m) in deviation.iter_mut().zip(row).zip(&centres[c * d..]) {
            *slot = x - m;
        }
        for (line, a) in out[c * d * d..][..d * d].chunks_exact_mut(d).zip(&deviation) {
            line.iter_mut().zip(&deviation).for_each(|(sum, b)| *sum += weight * (a * b));
        }
    }
}

/// k x d: the summed absolute difference over ordered pairs of a cluster's rows, by feature.
/// `orders` lists the points in rising order of each feature.
pub fn differences(
    points: Points,
    orders: &[Vec<u32>],
    labels: &[u32],
    sizes: &[f64],
    out: &mut [f64],
) {
    for (feature, order) in orders.iter().enumerate() {
        // Each step between neighbours is crossed by every pair with one row on either side.
        let mut passed = vec![(0.0, 0.0); sizes.len()];
        for &point in order {
            let (c, x) = (labels[point as usize] as usize, points.row(point as usize)[feature]);
            let (below, last) = passed[c];
            out[c * points.d + feature] += 2.0 * below * (sizes[c] - below) * (x - last);
            passed[c] = (below + points.weights[point as usize], x);
        }
    }
}

/// k x k: the summed distance over ordered pairs, from the k x m sums to each point.
pub fn pair_sums(weights: &[f64], labels: &[u32], distance_sums: &[f64], out: &mut [f64]) {
    let k = distance_sums.len() / weights.len();
    for (sums, line) in distance_sums.chunks_exact(weights.len()).zip(out.chunks_exact_mut(k)) {
        for ((sum, weight), &label) in sums.iter().zip(weights).zip(labels) {
            line[label as usize] += weight * sum;
        }
    }
}

/// Renumbers labels from 0 in their own order, leaving no gap, and gives the old number of each.
/// `u32::MAX`, which is noise, stays as it is.
pub fn renumber(labels: &mut [u32]) -> Vec<u32> {
    let mut used: Vec<u32> = labels.iter().copied().filter(|&label| label != u32::MAX).collect();
    used.sort_unstable();
    used.dedup();
    used.shrink_to_fit();
    if used.last().is_some_and(|&last| last as usize >= used.len()) {
        labels
            .iter_mut()
            .for_each(|label| *label = used.binary_search(label).map_or(*label, |new| new as u32));
    }
    used
}
