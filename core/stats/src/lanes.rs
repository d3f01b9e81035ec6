//! Eight numbers at a time, with the same bits on every processor.
//!
//! The width is fixed whatever the hardware has, every multiply-add is fused, and `exp` and `ln`
//! are built from those operations alone.

use fearless_simd::{Level, f64x8, prelude::*, u64x8};
use std::sync::LazyLock;

pub const WIDTH: usize = 8;

/// A vector in registers.
pub type Vector<S> = f64x8<S>;

/// A vector in memory, on its own cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Lane(pub [f64; WIDTH]);

impl Lane {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vector<S> {
        Vector::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: Vector<S>) {
        value.store_array(&mut self.0);
    }

    /// `self += a * b`.
    #[inline(always)]
    pub fn add_product<S: Simd>(&mut self, simd: S, a: Vector<S>, b: Vector<S>) {
        self.store(a.mul_add_precise(b, self.load(simd)));
    }

    #[inline]
    pub fn sum(&self) -> f64 {
        self.0.iter().sum()
    }
}

/// The instructions in use: the best that this processor has, unless `CUTBENCH_NO_VECTORS` is set.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> =
        LazyLock::new(|| match std::env::var_os("CUTBENCH_NO_VECTORS") {
            Some(_) => Level::baseline(),
            None => Level::new(),
        });
    *LEVEL
}

/// Calls a function whose first argument is the `Simd` token, at the [`level`] in use.
#[macro_export]
macro_rules! vectorised {
    ($($function:ident)::+ $(::<$($generic:tt),+>)? ($($argument:expr),* $(,)?)) => {
        ::fearless_simd::dispatch!($crate::lanes::level(), simd =>
            $($function)::+ $(::<$($generic),+>)? (simd, $($argument),*))
    };
}

// ln 2 in two parts; the first has trailing zeros, so its product with an exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(0x3FE6_2E42_FEE0_0000);
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding this rounds to a whole number and leaves it in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// `(s, p)` with `exp(x) = s + s p` and `s` a power of two, so that `1 - exp(x)` can be formed
/// without cancellation. Below -708 `s` is 0; `x` must not pass 709.
#[inline(always)]
pub fn exp_parts<S: Simd>(simd: S, x: Vector<S>) -> (Vector<S>, Vector<S>) {
    const INVERSE_FACTORIALS: [f64; 12] = {
        let (mut table, mut factorial, mut i) = ([0.0; 12], 1.0, 0);
        while i < 12 {
            factorial *= (i + 2) as f64;
            table[i] = 1.0 / factorial;
            i += 1;
        }
        table
    };
    let vanishes = x.simd_lt(-708.0);
    let x = x.max(-708.0);
    let rounded = x.mul_add_precise(std::f64::consts::LOG2_E, ROUNDER);
    let n = rounded - ROUNDER;
    let r = n.mul_add_precise(-LN_2_LOW, n.mul_add_precise(-LN_2_HIGH, x));
    let p = polynomial(simd, r, &INVERSE_FACTORIALS).mul_add_precise(r * r, r);
    let bits: u64x8<S> = rounded.to_bits();
    let scale = Vector::from_bits((bits + 1023) << 52);
    (vanishes.select(Vector::splat(simd, 0.0), scale), p)
}

#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: Vector<S>) -> Vector<S> {
    let (scale, p) = exp_parts(simd, x);
    scale.mul_add_precise(p, scale)
}

/// The natural logarithm of positive normal numbers; 0 gives about -709.
#[inline(always)]
pub fn ln<S: Simd>(simd: S, x: Vector<S>) -> Vector<S> {
    const ODD_RECIPROCALS: [f64; 10] = {
        let (mut table, mut i) = ([0.0; 10], 0);
        while i < 10 {
            table[i] = 1.0 / (2 * i + 3) as f64;
            i += 1;
        }
        table
    };
    const ROOT_HALF: u64 = std::f64::consts::FRAC_1_SQRT_2.to_bits();
    // x = 2^e f with f within a factor of sqrt 2 of 1, and ln f = 2 atanh((f - 1) / (f + 1)).
    let bits: u64x8<S> = x.to_bits();
    let shifted = bits + (1f64.to_bits() - ROOT_HALF);
    let e = Vector::from_bits((shifted >> 52) + ROUNDER.to_bits()) - (ROUNDER + 1023.0);
    let f = Vector::from_bits((shifted & ((1 << 52) - 1)) + ROOT_HALF);
    let z = (f - 1.0) / (f + 1.0);
    let atanh = (polynomial(simd, z * z, &ODD_RECIPROCALS) * (z * z)).mul_add_precise(z, z);
    e.mul_add_precise(LN_2_HIGH, e.mul_add_precise(LN_2_LOW, atanh + atanh))
}

/// Even and odd powers run as two chains, which halves the wait on each multiply-add.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(simd: S, x: Vector<S>, rising: &[f64; N]) -> Vector<S> {
    let square = x * x;
    let mut even = Vector::splat(simd, rising[N - 2]);
    let mut odd = Vector::splat(simd, rising[N - 1]);
    for i in (0..N / 2 - 1).rev() {
        even = even.mul_add_precise(square, rising[2 * i]);
        odd = odd.mul_add_precise(square, rising[2 * i + 1]);
    }
    odd.mul_add_precise(x, even)
}

/// Whether a vector is one register. If it takes two, eight running sums leave none to work with,
/// and a loop over them is several times slower than two loops over four.
#[inline(always)]
pub fn is_one_register<S: Simd>() -> bool {
    <S::f64s as SimdBase<S>>::LEN == WIDTH
}

/// The kernel of a matrix product. Lane by lane, sum `i` becomes `add(sum, row[i], column)`. Those
/// past the first `wanted` may be skipped.
#[inline(always)]
pub fn fold_square<S: Simd>(
    simd: S,
    sums: &mut [Vector<S>; WIDTH],
    wanted: usize,
    lanes: (&[Lane], &[Lane]),
    add: impl Fn(Vector<S>, f64, Vector<S>) -> Vector<S>,
) {
    #[inline(always)]
    fn some<S: Simd, const FROM: usize, const TO: usize>(
        simd: S,
        sums: &mut [Vector<S>; WIDTH],
        (rows, columns): (&[Lane], &[Lane]),
        add: &impl Fn(Vector<S>, f64, Vector<S>) -> Vector<S>,
    ) {
        for (row, column) in rows.iter().zip(columns) {
            let column = column.load(simd);
            for (sum, &x) in sums[FROM..TO].iter_mut().zip(&row.0[FROM..TO]) {
                *sum = add(*sum, x, column);
            }
        }
    }
    if is_one_register::<S>() {
        return some::<S, 0, WIDTH>(simd, sums, lanes, &add);
    }
    some::<S, 0, 4>(simd, sums, lanes, &add);
    if wanted > 4 {
        some::<S, 4, WIDTH>(simd, sums, lanes, &add);
    }
}

/// Swaps the rows and columns of an 8 x 8 block.
#[inline(always)]
pub fn transpose<S: Simd>(mut rows: [Vector<S>; WIDTH]) -> [Vector<S>; WIDTH] {
    for _ in 0..3 {
        let before = rows;
        for i in 0..4 {
            (rows[2 * i], rows[2 * i + 1]) = before[i].interleave(before[i + 4]);
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::dispatch;
    use rand::RngExt;

    fn exp_and_ln(level: Level, x: f64) -> (f64, f64) {
        dispatch!(level, simd => {
            let v = Vector::splat(simd, x);
            (exp(simd, v)[0], ln(simd, v.abs())[0])
        })
    }

    #[test]
    fn exp_and_ln_are_within_two_units_of_libm_and_equal_on_every_level() {
        let mut random = crate::random(1, 0);
        for _ in 0..20_000 {
            let x = random.random_range(-700.0..700.0) * libm::exp(-random.random_range(0.0..20.0));
            let (e, l) = exp_and_ln(Level::new(), x);
            assert!((e / libm::exp(x) - 1.0).abs() < 5e-16, "exp {x}");
            assert!((l / libm::log(x.abs()) - 1.0).abs() < 5e-16, "ln {x}");
            assert_eq!((e, l), exp_and_ln(Level::baseline(), x));
        }
        assert_eq!(exp_and_ln(Level::new(), -1e9).0, 0.0);
    }
}
