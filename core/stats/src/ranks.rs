//! Midranks and the correlations built on them.

use crate::mean;

/// Ranks from 1, rising with the values; equal values share the mean of their places.
pub fn midranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<(f64, usize)> = values.iter().map(|x| x + 0.0).zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0.0);
    for equal in order.chunk_by(|a, b| a.0 == b.0) {
        let rank = below + (equal.len() as f64 + 1.0) / 2.0;
        equal.iter().for_each(|&(_, i)| ranks[i] = rank);
        below += equal.len() as f64;
    }
    ranks
}

/// The midrank of each of some ordered groups, from their sizes.
pub fn group_midranks(sizes: &[f64]) -> Vec<f64> {
    let rank = |below: &mut f64, size: &f64| {
        Some(std::mem::replace(below, *below + size) + (size + 1.0) / 2.0)
    };
    sizes.iter().scan(0.0, rank).collect()
}

/// Pearson's correlation of `(x, y, weight)` triples; undefined if either side is constant.
pub fn correlation(triples: impl Iterator<Item = (f64, f64, f64)> + Clone) -> Option<f64> {
    let counted = triples.filter(|t| t.2 > 0.0);
    // Measuring from the first pair makes a constant side exactly constant.
    let (x0, y0, _) = counted.clone().next()?;
    let moved = counted.map(|(x, y, w)| (x - x0, y - y0, w));
    let (sx, sy, n) =
        moved.clone().fold((0.0, 0.0, 0.0), |s, (x, y, w)| (s.0 + w * x, s.1 + w * y, s.2 + w));
    let (mut xx, mut yy, mut xy) = (0.0, 0.0, 0.0);
    for (x, y, w) in moved {
        let (x, y) = (x - sx / n, y - sy / n);
        (xx, yy, xy) = (xx + w * x * x, yy + w * y * y, xy + w * x * y);
    }
    (xx > 0.0 && yy > 0.0).then(|| (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0))
}

pub fn pearson(x: &[f64], y: &[f64]) -> Option<f64> {
    correlation(x.iter().zip(y).map(|(&x, &y)| (x, y, 1.0)))
}

/// Spearman's correlation, on midranks.
pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    pearson(&midranks(x), &midranks(y))
}

/// Kendall's tau-b.
pub fn kendall(x: &[f64], y: &[f64]) -> Option<f64> {
    let sign = |v: &[f64], i: usize, j: usize| i64::from(v[i] > v[j]) - i64::from(v[i] < v[j]);
    let (mut score, mut apart_x, mut apart_y) = (0, 0, 0);
    for i in 0..x.len() {
        for j in 0..i {
            let (a, b) = (sign(x, i, j), sign(y, i, j));
            (score, apart_x, apart_y) = (score + a * b, apart_x + a * a, apart_y + b * b);
        }
    }
    (apart_x > 0 && apart_y > 0).then(|| score as f64 / (apart_x as f64 * apart_y as f64).sqrt())
}

/// The median of some values, which it sorts.
pub fn median(values: &mut [f64]) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    mean([values[(values.len() - 1) / 2], values[values.len() / 2]])
}

/// The central percentile interval of some resampled values, which it sorts. Both ends are
/// values that occurred.
pub fn interval(values: &mut [f64], confidence: f64) -> (f64, f64) {
    values.sort_unstable_by(f64::total_cmp);
    let outside = ((1.0 - confidence) / 2.0 * values.len() as f64 + 1e-9) as usize;
    (values[outside], values[values.len() - 1 - outside])
}

/// `x` to 12 significant digits, so that values which differ by rounding alone rank as equal.
pub fn twelve_digits(x: f64) -> f64 {
    if !x.is_normal() || x.abs() < 1e-290 {
        return x;
    }
    // Counting digits is many times quicker than a logarithm.
    let exponent = match x.abs() {
        size @ 1e-5..1e10 => ((size * 1e6) as u64).ilog10() as i32 - 6,
        size => libm::log10(size).floor() as i32,
    };
    let scale = 10f64.powi(11 - exponent);
    (x * scale).round() / scale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spearman_uses_midranks_and_is_undefined_for_a_constant() {
        let rho = spearman(&[1.0, 1.0, 2.0, 3.0], &[1.0, 2.0, 2.0, 3.0]).unwrap();
        assert!((rho - 5.0 / 6.0).abs() < 1e-15);
        assert_eq!(spearman(&[0.1; 3], &[1.0, 2.0, 3.0]), None);
    }

    #[test]
    fn kendall_corrects_for_ties() {
        // Four concordant pairs, and five untied pairs on each side.
        assert_eq!(kendall(&[1.0, 1.0, 2.0, 3.0], &[1.0, 2.0, 2.0, 3.0]), Some(0.8));
    }

    #[test]
    fn rounding_noise_does_not_split_a_tie() {
        assert_eq!(twelve_digits(0.1 + 0.2), twelve_digits(0.3));
        assert_ne!(twelve_digits(0.300_000_000_01), twelve_digits(0.3));
    }

    #[test]
    fn twelve_digits_are_kept_at_every_size_and_beside_a_power_of_ten() {
        for exponent in -9..=11 {
            let at = |digits: &str| format!("{digits}e{exponent}").parse::<f64>().unwrap();
            assert_eq!(twelve_digits(at("-1.234567890126")), at("-1.23456789013"));
            assert_eq!(twelve_digits(at("9.876543210984")), at("9.87654321098"));
            assert_eq!(twelve_digits(at("1").next_down()), at("1"));
        }
    }
}
