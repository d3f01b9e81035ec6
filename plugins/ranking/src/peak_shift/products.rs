//! The inner products of some points, and the fewest coordinates that have those products.

use cutbench_stats::lanes::{Lane, Vector, WIDTH, fold_square, transpose};
use cutbench_stats::vectorised;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use ndarray::{Array2, s};

/// A direction with less than this share of the greatest squared length is rounding noise.
const NOISE: f64 = 1e-13;
/// The coordinates that stay in the fastest cache together.
const TILE: usize = 32;
const PANEL: usize = 16;

/// The squares of eight by eight on and below the diagonal.
#[derive(Clone)]
pub struct Products {
    squares: Vec<[Lane; WIDTH]>,
    count: usize,
}

/// Where the square of two blocks of points is kept.
#[inline(always)]
fn place(a: usize, b: usize) -> usize {
    a * (a + 1) / 2 + b
}

impl Products {
    pub fn zero(count: usize) -> Self {
        Self { squares: vec![Default::default(); place(count.div_ceil(WIDTH), 0)], count }
    }

    fn width(&self) -> usize {
        self.count.div_ceil(WIDTH)
    }

    /// Adds the share of some more coordinates, given one after another.
    pub fn add(&mut self, coordinates: &[Lane]) {
        vectorised!(add(self, coordinates));
    }

    /// The last point takes the place of another.
    pub fn swap_remove(&mut self, point: usize) {
        let (last, mut row) = (self.count - 1, vec![Lane::default(); self.width()]);
        let (a, i) = (point / WIDTH, point % WIDTH);
        self.row(last, &mut row);
        row[a].0[i] = row[last / WIDTH].0[last % WIDTH];
        for (b, lane) in row.iter().enumerate() {
            if b <= a {
                self.squares[place(a, b)][i] = *lane;
            }
            if b >= a {
                self.squares[place(b, a)].iter_mut().zip(lane.0).for_each(|(to, x)| to.0[i] = x);
            }
        }
        self.count = last;
        self.squares.truncate(place(last.div_ceil(WIDTH), 0));
    }

    /// Points with these products, in as few coordinates as there can be.
    pub fn points(self) -> Array2<f64> {
        let (count, width) = (self.count, self.width());
        let columns = vectorised!(factor(self));
        let d = columns.len() / width;
        let values = vectorised!(by_rows(&columns, width));
        Array2::from_shape_vec((width * WIDTH, d), values)
            .expect("each point has every coordinate")
            .slice_move(s![..count, ..])
    }

    /// Adds, or takes off, the share of up to `TILE` coordinates. `tile` is room for them.
    #[inline(always)]
    fn add_tile<S: Simd, const MINUS: bool>(
        &mut self,
        simd: S,
        coordinates: &[Lane],
        tile: &mut Vec<Lane>,
    ) {
        let coordinates = coordinates.chunks(self.width());
        let count = coordinates.len();
        tile.resize(self.width() * count, Lane::default());
        for (at, lanes) in coordinates.enumerate() {
            lanes.iter().enumerate().for_each(|(block, lane)| tile[block * count + at] = *lane);
        }
        let mut squares = self.squares.iter_mut();
        for (a, down) in tile.chunks(count).enumerate() {
            for (across, square) in tile.chunks(count).take(a + 1).zip(&mut squares) {
                let mut sums = [Vector::splat(simd, 0.0); WIDTH];
                for (sum, lane) in sums.iter_mut().zip(&*square) {
                    *sum = lane.load(simd);
                }
                fold_square(
                    simd,
                    &mut sums,
                    WIDTH,
                    (down, across),
                    #[inline(always)]
                    |sum, x, ys| if MINUS { -ys } else { ys }.mul_add_precise(x, sum),
                );
                for (lane, &sum) in square.iter_mut().zip(&sums) {
                    lane.store(sum);
                }
            }
        }
    }

    /// One point's products with all the others.
    #[inline(always)]
    fn row(&self, point: usize, into: &mut [Lane]) {
        let (a, i) = (point / WIDTH, point % WIDTH);
        for (b, lane) in into.iter_mut().enumerate() {
            if b <= a {
                *lane = self.squares[place(a, b)][i];
            } else {
                let square = &self.squares[place(b, a)];
                lane.0.iter_mut().zip(square).for_each(|(x, other)| *x = other.0[i]);
            }
        }
    }
}

#[simd]
fn add<S: Simd>(simd: S, products: &mut Products, coordinates: &[Lane]) {
    let mut tile = Vec::new();
    for some in coordinates.chunks(TILE * products.width()) {
        products.add_tile::<S, false>(simd, some, &mut tile);
    }
}

/// The columns of the pivoted Cholesky factor, one after another.
#[simd]
fn factor<S: Simd>(simd: S, mut left: Products) -> Vec<Lane> {
    let (count, width) = (left.count, left.width());
    let mut lengths = vec![Lane([f64::NEG_INFINITY; WIDTH]); width];
    for i in 0..count {
        lengths[i / WIDTH].0[i % WIDTH] =
            left.squares[place(i / WIDTH, i / WIDTH)][i % WIDTH].0[i % WIDTH];
    }
    let floor = NOISE * longest(simd, &lengths).1;
    let (mut columns, mut tile) = (Vec::<Lane>::with_capacity(count * width), Vec::new());
    let mut column = vec![Lane::default(); width];
    for made in 0..count {
        let (pivot, length) = longest(simd, &lengths);
        if length <= floor && made > 0 {
            break;
        }
        // What earlier columns explain is taken off the products a whole panel at a time.
        if made > 0 && made % PANEL == 0 {
            left.add_tile::<S, true>(simd, &columns[(made - PANEL) * width..], &mut tile);
        }
        left.row(pivot, &mut column);
        let (recent, mut shares) = (&columns[(made - made % PANEL) * width..], [0.0; PANEL]);
        for (share, earlier) in shares.iter_mut().zip(recent.chunks(width)) {
            *share = -earlier[pivot / WIDTH].0[pivot % WIDTH];
        }
        let scale = 1.0 / length.max(f64::MIN_POSITIVE).sqrt();
        for (block, (lane, length)) in column.iter_mut().zip(&mut lengths).enumerate() {
            let mut x = lane.load(simd);
            for (at, &share) in shares[..made % PANEL].iter().enumerate() {
                x = recent[at * width + block].load(simd).mul_add_precise(share, x);
            }
            x *= scale;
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

/// Columns of `width` lanes as rows, those of the padding included.
#[simd]
fn by_rows<S: Simd>(simd: S, columns: &[Lane], width: usize) -> Vec<f64> {
    let d = columns.len() / width;
    let mut values = vec![0.0; columns.len() * WIDTH];
    for (block, rows) in values.chunks_mut(WIDTH * d).enumerate() {
        for first in (0..d - d % WIDTH).step_by(WIDTH) {
            let mut square = [Vector::splat(simd, 0.0); WIDTH];
            for (i, vector) in square.iter_mut().enumerate() {
                *vector = columns[(first + i) * width + block].load(simd);
            }
            for (i, vector) in transpose(square).into_iter().enumerate() {
                vector.store_slice(&mut rows[i * d + first..][..WIDTH]);
            }
        }
        for at in d - d % WIDTH..d {
            rows.chunks_mut(d).zip(columns[at * width + block].0).for_each(|(row, x)| row[at] = x);
        }
    }
    values
}
