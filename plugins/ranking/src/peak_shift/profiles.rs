//! The unranked examinations as points, with a coordinate for each leading school.
//!
//! Late steps have a few dozen points and a thousand schools. Those points span no more
//! dimensions than there are points, so they are clustered in that many, at the same distances.

use cutbench_stats::lanes::{Lane, Vector, WIDTH};
use cutbench_stats::vectorised;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use ndarray::Array2;

/// A direction with less than this share of the greatest squared length is rounding noise.
const NOISE: f64 = 1e-13;
/// The schools whose rates stay in the fastest cache together.
const TILE: usize = 32;
const PANEL: usize = 16;

pub struct Unranked<'a> {
    /// In the order of the points.
    pub examinations: Vec<usize>,
    /// schools x examinations.
    rates: &'a Array2<f64>,
    /// The place that each examination left as it was ranked, to be filled by the last.
    vacated: Vec<usize>,
    /// For each school that has led: its rates in the order of the points, and how many
    /// examinations were ranked when they were last brought up to date.
    known: Vec<Option<(Vec<Lane>, usize)>>,
}

impl<'a> Unranked<'a> {
    pub fn all(rates: &'a Array2<f64>) -> Self {
        let (schools, count) = rates.dim();
        Self {
            examinations: (0..count).collect(),
            rates,
            vacated: Vec::new(),
            known: vec![None; schools],
        }
    }

    pub fn remove(&mut self, exam: usize) {
        if let Some(at) = self.examinations.iter().position(|&other| other == exam) {
            self.examinations.swap_remove(at);
            self.vacated.push(at);
        }
    }

    pub fn by(&mut self, schools: &[usize]) -> Profiles<'_> {
        let (count, all) = (self.examinations.len(), self.rates.ncols());
        for &school in schools {
            let (lanes, ranked) = self.known[school].get_or_insert_with(|| {
                let rates = self.rates.row(school);
                let lane = |eight: &[usize]| {
                    Lane(std::array::from_fn(|i| eight.get(i).map_or(0.0, |&exam| rates[exam])))
                };
                (self.examinations.chunks(WIDTH).map(lane).collect(), all - count)
            });
            for (&at, last) in self.vacated[*ranked..].iter().zip((0..all - *ranked).rev()) {
                lanes[at / WIDTH].0[at % WIDTH] = lanes[last / WIDTH].0[last % WIDTH];
            }
            *ranked = all - count;
        }
        let rates =
            |&school: &usize| Some(&self.known[school].as_ref()?.0[..count.div_ceil(WIDTH)]);
        Profiles { count, coordinates: schools.iter().filter_map(rates).collect() }
    }
}

pub struct Profiles<'a> {
    count: usize,
    /// Each coordinate of all the points.
    coordinates: Vec<&'a [Lane]>,
}

impl Profiles<'_> {
    pub fn means(&self) -> Vec<f64> {
        let sums = vectorised!(sums(&self.coordinates));
        let sums = sums.iter().flat_map(|lane| lane.0).take(self.count);
        sums.map(|sum| sum / self.coordinates.len() as f64).collect()
    }

    pub fn whole(&self) -> Array2<f64> {
        let d = self.coordinates.len();
        let mut values = vec![0.0; self.count * d];
        for (block, rows) in values.chunks_mut(WIDTH * d).enumerate() {
            for (lane, row) in rows.chunks_exact_mut(d).enumerate() {
                row.iter_mut().zip(&self.coordinates).for_each(|(x, all)| *x = all[block].0[lane]);
            }
        }
        Array2::from_shape_vec((self.count, d), values).expect("each point has every coordinate")
    }

    pub fn in_few_coordinates(&self) -> Array2<f64> {
        if self.coordinates.len() <= self.count {
            return self.whole();
        }
        let factor = vectorised!(factor(&self.coordinates, self.count));
        Profiles {
            count: self.count,
            coordinates: factor.chunks(self.count.div_ceil(WIDTH)).collect(),
        }
        .whole()
    }
}

#[simd]
fn sums<S: Simd>(simd: S, coordinates: &[&[Lane]]) -> Vec<Lane> {
    let mut sums = vec![Lane::default(); coordinates[0].len()];
    for school in coordinates {
        for (sum, rates) in sums.iter_mut().zip(*school) {
            sum.store(sum.load(simd) + rates.load(simd));
        }
    }
    sums
}

/// The pivoted Cholesky factor of the points' inner products, a column at a time.
#[simd]
fn factor<S: Simd>(simd: S, coordinates: &[&[Lane]], count: usize) -> Vec<Lane> {
    let width = count.div_ceil(WIDTH);
    let mut left = Products::new(width);
    for schools in coordinates.chunks(TILE) {
        left.add::<S, false>(simd, schools.iter().copied());
    }
    let mut lengths = vec![Lane([f64::NEG_INFINITY; WIDTH]); width];
    for i in 0..count {
        lengths[i / WIDTH].0[i % WIDTH] = left.square(i / WIDTH, i / WIDTH)[i % WIDTH].0[i % WIDTH];
    }
    let floor = NOISE * longest(simd, &lengths).1;
    let (mut columns, mut column) = (Vec::<Lane>::with_capacity(count * width), Vec::new());
    for made in 0..count {
        let (pivot, length) = longest(simd, &lengths);
        if length <= floor && made > 0 {
            break;
        }
        // What earlier columns explain is taken off the products a whole panel at a time.
        if made > 0 && made % PANEL == 0 {
            left.add::<S, true>(simd, columns[(made - PANEL) * width..].chunks_exact(width));
        }
        left.row(pivot, &mut column);
        for earlier in columns[(made - made % PANEL) * width..].chunks_exact(width) {
            let share = Vector::splat(simd, -earlier[pivot / WIDTH].0[pivot % WIDTH]);
            for (lane, known) in column.iter_mut().zip(earlier) {
                lane.add_product(simd, share, known.load(simd));
            }
        }
        let scale = 1.0 / length.max(f64::MIN_POSITIVE).sqrt();
        for (lane, length) in column.iter_mut().zip(&mut lengths) {
            let x = lane.load(simd) * scale;
            lane.store(x);
            length.store(length.load(simd) - x * x);
        }
        columns.extend_from_slice(&column);
    }
    columns
}

/// The place and the value of the first of the greatest.
#[inline(always)]
fn longest<S: Simd>(simd: S, lengths: &[Lane]) -> (usize, f64) {
    let mut most = lengths[0].load(simd);
    for lane in lengths {
        most = most.max(lane.load(simd));
    }
    let most = most.reduce_max();
    for (block, lane) in lengths.iter().enumerate() {
        let equal = lane.load(simd).simd_eq(most).to_bitmask();
        if equal != 0 {
            return (block * WIDTH + equal.trailing_zeros() as usize, most);
        }
    }
    (0, most)
}

/// The points' inner products: the squares of eight by eight on and below the diagonal.
struct Products {
    squares: Vec<[Lane; WIDTH]>,
    /// The coordinates that are being added, for each block of points.
    tile: Vec<[Lane; TILE]>,
}

impl Products {
    fn new(width: usize) -> Self {
        Self {
            squares: vec![Default::default(); width * (width + 1) / 2],
            tile: vec![Default::default(); width],
        }
    }

    #[inline(always)]
    fn square(&self, a: usize, b: usize) -> &[Lane; WIDTH] {
        &self.squares[a * (a + 1) / 2 + b]
    }

    /// Adds, or takes off, the share of up to `TILE` coordinates.
    #[inline(always)]
    fn add<'a, S: Simd, const MINUS: bool>(
        &mut self,
        simd: S,
        coordinates: impl ExactSizeIterator<Item = &'a [Lane]>,
    ) {
        let count = coordinates.len();
        for (at, lanes) in coordinates.enumerate() {
            self.tile.iter_mut().zip(lanes).for_each(|(block, lane)| block[at] = *lane);
        }
        let mut squares = self.squares.iter_mut();
        for (a, down) in self.tile.iter().enumerate() {
            for (across, square) in self.tile[..=a].iter().zip(&mut squares) {
                let mut sums = [Vector::splat(simd, 0.0); WIDTH];
                for (sum, lane) in sums.iter_mut().zip(&*square) {
                    *sum = lane.load(simd);
                }
                for (xs, ys) in down[..count].iter().zip(across) {
                    let ys = if MINUS { -ys.load(simd) } else { ys.load(simd) };
                    for (sum, &x) in sums.iter_mut().zip(&xs.0) {
                        *sum = ys.mul_add_precise(x, *sum);
                    }
                }
                for (lane, &sum) in square.iter_mut().zip(&sums) {
                    lane.store(sum);
                }
            }
        }
    }

    /// One point's products with all the others.
    #[inline(always)]
    fn row(&self, point: usize, into: &mut Vec<Lane>) {
        let (a, i) = (point / WIDTH, point % WIDTH);
        into.resize(self.tile.len(), Lane::default());
        for (b, lane) in into.iter_mut().enumerate() {
            if b <= a {
                *lane = self.square(a, b)[i];
            } else {
                lane.0.iter_mut().zip(self.square(b, a)).for_each(|(x, other)| *x = other.0[i]);
            }
        }
    }
}
