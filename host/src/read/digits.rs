//! Parses the commonest numbers eight at a time: an optional minus, up to seven digits, perhaps a
//! decimal mark with more (nineteen in all), and perhaps an exponent such as `e-03`. Each lane
//! holds eight bytes of a cell, the first in its lowest bits.

use cutbench_stats::lanes::{Vector, WIDTH};
use fearless_simd::{
    f64x8, i8x64, i16x32, i64x8, mask64x8, prelude::*, u8x64, u16x32, u32x16, u64x8,
};
use fearless_simd_macros::simd;

/// The cells that are fetched before any is parsed, since a vector cannot be loaded quickly from
/// numbers that were stored a moment ago.
pub const BATCH: usize = 64;

/// The bytes that the text must have on each side of a cell.
pub const MARGIN: usize = 24;

/// A cell of up to this many bytes has at most eight decimals, and digits that a number holds
/// exactly.
const SHORT: u32 = 10;

type Words = [u64; BATCH];

/// Some cells on their way to being numbers. Each step is a short loop over all of them, since in
/// one long chain of operations the processor finds too little to do at once.
#[repr(align(64))]
pub struct Batch {
    lengths: Words,
    /// The first word of each cell, and its last three from the end backwards.
    heads: Words,
    tails: [Words; 3],
    /// They wrap around if they are negative.
    exponents: Words,
    /// The bytes after the mark.
    decimals: Words,
    /// The whole part, and later all the digits.
    digits: Words,
    /// The sign, or NaN; later what the digits are divided by; and last the number.
    numbers: [f64; BATCH],
    /// The groups of eight cells that are in use.
    groups: usize,
}

/// Adds the number in each of `count` spans of `text`, rounded as a full parser rounds it, or NaN
/// where one is needed, and says if one is. With no `mark`, only whole numbers without a sign are
/// parsed.
#[simd]
pub fn parse<S: Simd>(
    simd: S,
    cells: &mut Batch,
    text: &[u8],
    count: usize,
    span: impl Fn(usize) -> (u32, u32),
    mark: Option<u8>,
    into: &mut Vec<f64>,
) -> bool {
    let mut any_left = false;
    for first in (0..count).step_by(BATCH) {
        let count = BATCH.min(count - first);
        cells.groups = count.div_ceil(WIDTH);
        let (start, end) = span(first);
        let is_short = end - start <= SHORT && {
            cells.fetch::<1>(text, count, |at| span(first + at));
            cells.lengths[..count].iter().fold(true, |all, &length| all & (length as u32 <= SHORT))
        };
        if is_short {
            cells.whole_parts(simd, mark);
            cells.short_fractions(simd);
        } else {
            cells.fetch::<3>(text, count, |at| span(first + at));
            cells.take_exponents(simd, mark);
            cells.whole_parts(simd, mark);
            cells.long_fractions(simd);
        }
        let parsed = &cells.numbers[..count];
        any_left |= parsed.iter().fold(false, |any, number| any | number.is_nan());
        into.extend_from_slice(parsed);
    }
    any_left
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &Words, group: usize) -> u64x8<S> {
    u64x8::load_array_ref(simd, &words.as_chunks().0[group])
}

#[inline(always)]
fn store<S: Simd>(words: &mut Words, group: usize, value: u64x8<S>) {
    value.store_array(&mut words.as_chunks_mut().0[group]);
}

impl Batch {
    pub const EMPTY: Self = Self {
        lengths: [0; BATCH],
        heads: [0; BATCH],
        tails: [[0; BATCH]; 3],
        exponents: [0; BATCH],
        decimals: [0; BATCH],
        digits: [0; BATCH],
        numbers: [0.0; BATCH],
        groups: 0,
    };

    #[inline(always)]
    fn groups(&self) -> std::ops::Range<usize> {
        0..self.groups.min(BATCH / WIDTH)
    }

    #[inline(always)]
    fn numbers<S: Simd>(&self, simd: S, group: usize) -> Vector<S> {
        Vector::load_array_ref(simd, &self.numbers.as_chunks().0[group])
    }

    #[inline(always)]
    fn set_numbers<S: Simd>(&mut self, group: usize, sound: mask64x8<S>, numbers: Vector<S>) {
        let numbers = sound.select(numbers, Vector::splat(numbers.simd, f64::NAN));
        numbers.store_array(&mut self.numbers.as_chunks_mut().0[group]);
    }

    #[inline(always)]
    fn fetch<const TAILS: usize>(
        &mut self,
        text: &[u8],
        count: usize,
        span: impl Fn(usize) -> (u32, u32),
    ) {
        let word = |bytes: &[u8]| bytes.try_into().map_or(0, u64::from_le_bytes);
        for at in 0..count.min(BATCH) {
            let (start, end) = span(at);
            self.lengths[at] = u64::from(end - start);
            self.heads[at] = word(&text[start as usize..start as usize + 8]);
            let from = (end - 8 * TAILS as u32) as usize;
            for (tail, bytes) in self.tails.iter_mut().zip(text[from..from + 8 * TAILS].rchunks(8))
            {
                tail[at] = word(bytes);
            }
        }
    }

    /// Takes `e`, a sign and two digits off the cells that end so.
    #[inline(always)]
    fn take_exponents<S: Simd>(&mut self, simd: S, mark: Option<u8>) {
        self.exponents.fill(0);
        for group in self.groups().filter(|_| mark.is_some()) {
            let (last, zero) = (load(simd, &self.tails[0], group), u64x8::splat(simd, 0));
            let opening = ((last >> 32) & 0xffff) | 0x20;
            let [minus, plus] = [*b"e-", *b"e+"].map(|bytes| u64::from(u16::from_le_bytes(bytes)));
            let (minus, plus) = (opening.simd_eq(minus), opening.simd_eq(plus));
            if !(minus | plus).any_true() {
                continue;
            }
            let (length, (size, others)) = (load(simd, &self.lengths, group), digits(last));
            let has = (minus | plus) & (others >> 48).simd_eq(0) & length.simd_gt(4);
            let size = has.select(value((size >> 48) << 48), zero);
            store(&mut self.exponents, group, minus.select(zero - size, size));
            store(&mut self.lengths, group, has.select(length - 4, length));
            for back in 0..3 {
                let earlier =
                    if back < 2 { load(simd, &self.tails[back + 1], group) } else { zero };
                let tail = load(simd, &self.tails[back], group);
                store(
                    &mut self.tails[back],
                    group,
                    has.select((tail << 32) | (earlier >> 32), tail),
                );
            }
        }
    }

    /// Each must be followed by the mark or by nothing.
    #[inline(always)]
    fn whole_parts<S: Simd>(&mut self, simd: S, mark: Option<u8>) {
        let (minus, mark) = mark.map_or((u64::MAX, u64::MAX), |mark| (b'-'.into(), mark.into()));
        for group in self.groups() {
            let head = load(simd, &self.heads, group);
            let negative: u64x8<S> = (head & 0xff).simd_eq(minus).to_vector().bitcast();
            let (head, length) =
                (head >> (negative & 8), load(simd, &self.lengths, group) + negative);
            let (digits, others) = digits(head);
            let bits = ((others - 1) & !others).count_ones();
            let (before, length) = ((bits >> 3).cast_signed(), length.cast_signed());
            let padded = (digits & 0xff).simd_eq(0) & before.simd_gt(1);
            let marked = ((head >> (bits & 63)) & 0xff).simd_eq(mark);
            let has_more = length.simd_gt(before);
            let sound = (before & 7).simd_gt(0)
                & !padded
                & (length.simd_eq(before) | has_more & marked & length.simd_lt(21));
            store(
                &mut self.decimals,
                group,
                ((length - before - 1) & has_more.to_vector()).cast_unsigned(),
            );
            store(&mut self.digits, group, digits << ((u64x8::splat(simd, 64) - bits) & 63));
            self.set_numbers(group, sound, Vector::from_bits((negative << 63) | 1f64.to_bits()));
        }
    }

    #[inline(always)]
    fn short_fractions<S: Simd>(&mut self, simd: S) {
        for group in self.groups() {
            let (tail, others) = digits(load(simd, &self.tails[0], group));
            // Two steps, since a shift cannot be as wide as the word.
            let half = (u64x8::splat(simd, 32) - (load(simd, &self.decimals, group) << 2)) & 63;
            let all =
                value(load(simd, &self.digits, group)) * 100_000_000 + value(tail >> half >> half);
            store(&mut self.digits, group, all);
            self.set_numbers(
                group,
                (others >> half >> half).simd_eq(0),
                self.numbers(simd, group) * 1e8,
            );
        }
        for group in self.groups() {
            // Both numbers are exact, so their quotient is rounded once.
            let all: Vector<S> = load(simd, &self.digits, group).to_float();
            let numbers = all / self.numbers(simd, group) + 0.0;
            numbers.store_array(&mut self.numbers.as_chunks_mut().0[group]);
        }
    }

    #[inline(always)]
    fn long_fractions<S: Simd>(&mut self, simd: S) {
        for group in self.groups() {
            let decimals = load(simd, &self.decimals, group);
            let (power, mut scale) =
                (decimals - load(simd, &self.exponents, group), tens(decimals));
            let whole = value(load(simd, &self.digits, group)) * scale.to_int::<u64x8<S>>();
            store(&mut self.digits, group, whole);
            if !power.simd_eq(decimals).all_true() {
                scale = tens(power);
            }
            self.set_numbers(group, power.simd_lt(23), self.numbers(simd, group) * scale);
        }
        let first_bytes = u8x64::from_fn(simd, |place| place as u8 & 8);
        let from_end = i8x64::from_fn(simd, |place| 7 - (place as i8 & 7));
        for group in self.groups() {
            let decimals: i8x64<S> =
                load(simd, &self.decimals, group).swizzle_dyn_within_blocks(first_bytes).bitcast();
            let (mut all, mut strays) = (load(simd, &self.digits, group), u64x8::splat(simd, 0));
            for back in 0..3 {
                let (tail, others) = digits(load(simd, &self.tails[back], group));
                let own: u64x8<S> =
                    decimals.simd_gt(from_end + 8 * back as i8).to_vector().bitcast();
                strays |= others & own;
                all += value(tail & own) * 10u64.pow(8 * back as u32);
            }
            store(&mut self.digits, group, all);
            self.set_numbers(group, strays.simd_eq(0), self.numbers(simd, group));
        }
        for group in self.groups() {
            let (number, sure) =
                quotient(load(simd, &self.digits, group), self.numbers(simd, group));
            self.set_numbers(group, sure & number.abs().simd_lt(1e15), number + 0.0);
        }
    }
}

/// Each byte's value as a digit, and all bits set in the bytes that are not digits.
#[inline(always)]
fn digits<S: Simd>(word: u64x8<S>) -> (u64x8<S>, u64x8<S>) {
    let digits = word.bitcast::<u8x64<S>>() - b'0';
    (digits.bitcast(), digits.simd_gt(9).to_vector().bitcast())
}

/// Neighbouring digits merge into pairs, the pairs into fours, and the fours into one number.
#[inline(always)]
fn value<S: Simd>(digits: u64x8<S>) -> u64x8<S> {
    let pairs = (digits.bitcast::<u16x32<S>>() * ((10 << 8) + 1)) >> 8;
    let weights: i16x32<S> = u32x16::splat(digits.simd, (1 << 16) + 100).bitcast();
    let fours: u64x8<S> = pairs.cast_signed().pairwise_dot_product(weights).bitcast();
    // The masks let a narrow multiplication serve, here and in the caller.
    ((fours & 0xffff_ffff) * 10_000 + (fours >> 32)) & 0xffff_ffff
}

/// Ten to a power, which is exact up to the 22nd.
#[inline(always)]
fn tens<S: Simd>(power: u64x8<S>) -> Vector<S> {
    let mut product = Vector::splat(power.simd, 1.0);
    for (bit, factor) in [1e1, 1e2, 1e4, 1e8, 1e16].into_iter().enumerate() {
        product = (power & (1 << bit)).simd_eq(0).select(product, product * factor);
    }
    product
}

/// `digits / scale` rounded once, and whether it is far enough from the middle of two numbers to
/// be sure.
#[inline(always)]
fn quotient<S: Simd>(digits: u64x8<S>, scale: Vector<S>) -> (Vector<S>, mask64x8<S>) {
    let high: f64x8<S> = digits.to_float();
    let first = high / scale;
    // The conversion lost `low`, and the division left a remainder. Both are exact, so `rest` is
    // right to 51 bits, and the true quotient lies between `less` and `more`.
    let low: i64x8<S> = (digits - high.to_int::<u64x8<S>>()).cast_signed();
    let rest = ((-first).mul_add_precise(scale, high) + low.to_float::<f64x8<S>>()) / scale;
    let less = rest.mul_add_precise(1.0 - 1e-12, first);
    let more = rest.mul_add_precise(1.0 + 1e-12, first);
    (less, less.simd_eq(more))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::Decimal;
    use rand::RngExt;

    /// The quick result for each word, at the best level and with no vector instructions.
    fn quick(words: &[String]) -> [Vec<f64>; 2] {
        let (mut text, mut spans) = (" ".repeat(MARGIN), Vec::new());
        for word in words {
            spans.push((text.len() as u32, (text.len() + word.len()) as u32));
            text = text + word + ";";
        }
        text += &" ".repeat(MARGIN);
        [fearless_simd::Level::new(), fearless_simd::Level::baseline()].map(|level| {
            let (span, mut numbers, mut batch) = (|at: usize| spans[at], Vec::new(), Batch::EMPTY);
            fearless_simd::dispatch!(level, simd => parse(simd, &mut batch, text.as_bytes(), words.len(), span, Some(b'.'), &mut numbers));
            numbers
        })
    }

    /// How many of the words were parsed; each must have the full parser's bits.
    fn agreeing(words: &[String]) -> usize {
        let results = quick(words);
        for (word, number) in results.iter().flat_map(|numbers| words.iter().zip(numbers)) {
            let full = Decimal::Point.parse_plain(word.as_bytes()).map(|x| (x + 0.0).to_bits());
            assert!(number.is_nan() || Some(number.to_bits()) == full, "{word} gave {number}");
        }
        results[0].iter().filter(|number| !number.is_nan()).count()
    }

    #[test]
    fn numbers_as_programs_write_them_are_parsed_quickly_and_exactly() {
        let mut random = cutbench_stats::random(1, 0);
        let forms: [fn(f64) -> String; 5] = [
            |x| format!("{x:.0}"),
            |x| format!("{x:.3}"),
            |x| format!("{x}"),
            |x| format!("{:.18}e-02", x / 1e3),
            |x| format!("{x:.8}E+03"),
        ];
        for form in forms {
            let words: Vec<_> = (0..20_000).map(|_| form(random.random_range(-9e3..9e3))).collect();
            assert!(agreeing(&words) > 19_990, "{}", words[0]);
        }
    }

    #[test]
    fn anything_else_is_left_to_the_full_parser() {
        let mut random = cutbench_stats::random(2, 0);
        let pieces =
            ["0", "1", "9", "25", "5000", "99999999", ".", ".", "-", "e-0", "e+1", " ", "é"];
        for most in [3, 9] {
            let word = |_| {
                let count = random.random_range(0..=most);
                (0..count).map(|_| pieces[random.random_range(0..pieces.len())]).collect()
            };
            let mut words: Vec<String> = (0..50_000).map(word).collect();
            words.sort_by_key(|word| word.len() > 10);
            assert!(agreeing(&words) > 1000);
        }
    }

    #[test]
    fn a_number_beside_the_middle_of_two_is_not_rounded_twice() {
        let mut random = cutbench_stats::random(3, 0);
        // 1 + odd / 2^53 is such a middle, which 18 decimals miss by a hair.
        let word = |_| {
            let odd = u128::from(random.random_range(0..1u64 << 53) | 1);
            format!(
                "1.{:018}",
                ((odd * 10u128.pow(18)) >> 53) + u128::from(random.random::<bool>())
            )
        };
        assert!(agreeing(&(0..20_000).map(word).collect::<Vec<_>>()) > 19_000);
    }
}
