//! Parses the commonest numbers eight at a time: an optional minus, up to seven digits, perhaps a
//! decimal mark with more (nineteen in all), and perhaps an exponent such as `e-03`. Each lane
//! holds eight bytes of a cell, the first in its lowest bits.

use cutbench_stats::lanes::{Vector, WIDTH};
use fearless_simd::{f64x8, i64x8, mask64x8, prelude::*, u8x64, u16x32, u32x16, u64x8};
use fearless_simd_macros::simd;

/// The cells that are fetched before any is parsed, since a vector cannot be loaded quickly from
/// numbers that were stored a moment ago.
pub const BATCH: usize = 64;

/// The bytes that the text must have on each side of a cell.
pub const MARGIN: usize = 24;

type Words = [u64; BATCH];

/// Some cells: their lengths, their first word, and their last three from the end backwards.
struct Fetched {
    lengths: Words,
    heads: Words,
    tails: [Words; 3],
}

/// Adds the number in each of `count` spans of `text`, rounded as a full parser rounds it, or NaN
/// where one is needed, and says if one is. With no `mark`, only whole numbers without a sign are
/// parsed.
#[simd]
pub fn parse<S: Simd>(
    simd: S,
    text: &[u8],
    count: usize,
    span: impl Fn(usize) -> (u32, u32),
    mark: Option<u8>,
    into: &mut Vec<f64>,
) -> bool {
    let mut cells = Fetched { lengths: [0; BATCH], heads: [0; BATCH], tails: [[0; BATCH]; 3] };
    let word = |at: u32| {
        let bytes = &text[at as usize..at as usize + 8];
        bytes.try_into().map_or(0, u64::from_le_bytes)
    };
    let mut any_left = false;
    for first in (0..count).step_by(BATCH) {
        let count = BATCH.min(count - first);
        for at in 0..count {
            let (start, end) = span(first + at);
            cells.lengths[at] = u64::from(end - start);
            (cells.heads[at], cells.tails[0][at]) = (word(start), word(end - 8));
        }
        let mut parsed = [[0.0; WIDTH]; BATCH / WIDTH];
        if cells.lengths.iter().fold(0, |most, &length| length.max(most)) <= 10 {
            for (group, lanes) in parsed.iter_mut().enumerate().take(count.div_ceil(WIDTH)) {
                short(simd, &cells, group, mark).store_array(lanes);
            }
        } else {
            for at in 0..count {
                let (_, end) = span(first + at);
                (cells.tails[1][at], cells.tails[2][at]) = (word(end - 16), word(end - 24));
            }
            for (group, lanes) in parsed.iter_mut().enumerate().take(count.div_ceil(WIDTH)) {
                long(simd, &cells, group, mark).store_array(lanes);
            }
        }
        let parsed = &parsed.as_flattened()[..count];
        any_left |= parsed.iter().fold(false, |any, number| any | number.is_nan());
        into.extend_from_slice(parsed);
    }
    any_left
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &Words, group: usize) -> u64x8<S> {
    u64x8::load_array_ref(simd, &words.as_chunks().0[group])
}

/// What the first word of a cell says.
struct Opening<S: Simd> {
    negative: mask64x8<S>,
    /// Whether it is a whole part, followed by the mark or by nothing.
    sound: mask64x8<S>,
    whole: u64x8<S>,
    /// The bytes after the mark.
    after: u64x8<S>,
}

impl<S: Simd> Opening<S> {
    #[inline(always)]
    fn new(head: u64x8<S>, length: u64x8<S>, mark: Option<u8>) -> Self {
        let negative = (head & 0xff).simd_eq(mark.map_or(u64::MAX, |_| u64::from(b'-')));
        let (head, length) =
            (negative.select(head >> 8, head), negative.select(length - 1, length));
        let (digits, others) = digits(head);
        let bits = ((others - 1) & !others).count_ones();
        let before = bits >> 3;
        let padded = (digits & 0xff).simd_eq(0) & before.simd_gt(1);
        let marked = ((head >> (bits & 63)) & 0xff).simd_eq(mark.map_or(u64::MAX, u64::from));
        let (is_whole, after) = (length.simd_eq(before), length - before - 1);
        Self {
            negative,
            sound: (before - 1).simd_lt(7)
                & !padded
                & (is_whole | marked & (before + after).simd_le(19) & after.simd_le(19)),
            whole: value(digits << ((u64x8::splat(head.simd, 64) - bits) & 63)),
            after: is_whole.select(u64x8::splat(head.simd, 0), after),
        }
    }

    /// Subtracting from zero, unlike negating, gives no negative zero.
    #[inline(always)]
    fn signed(&self, number: Vector<S>, sound: mask64x8<S>) -> Vector<S> {
        let [zero, nan] = [Vector::splat(number.simd, 0.0), Vector::splat(number.simd, f64::NAN)];
        (self.sound & sound).select(self.negative.select(zero - number, number), nan)
    }
}

/// Of cells of up to ten bytes, so eight decimals.
#[inline(always)]
fn short<S: Simd>(simd: S, cells: &Fetched, group: usize, mark: Option<u8>) -> Vector<S> {
    let opening =
        Opening::new(load(simd, &cells.heads, group), load(simd, &cells.lengths, group), mark);
    let (tail, others) = digits(load(simd, &cells.tails[0], group));
    // Two steps, since a shift cannot be as wide as the word.
    let half = (u64x8::splat(simd, 32) - (opening.after << 2)) & 63;
    let all = opening.whole * 100_000_000 + value(tail >> half >> half);
    // Both numbers are exact, so their quotient is rounded once.
    opening.signed(all.to_float::<f64x8<S>>() / 1e8, (others >> half >> half).simd_eq(0))
}

#[inline(always)]
fn long<S: Simd>(simd: S, cells: &Fetched, group: usize, mark: Option<u8>) -> Vector<S> {
    let zero = u64x8::splat(simd, 0);
    let mut tails = [zero; 3];
    for (tail, words) in tails.iter_mut().zip(&cells.tails) {
        *tail = load(simd, words, group);
    }
    let (length, exponent) = match (load(simd, &cells.lengths, group), mark) {
        (length, Some(_)) => without_exponent(length, &mut tails),
        (length, None) => (length, zero),
    };
    let opening = Opening::new(load(simd, &cells.heads, group), length, mark);
    let (mut fraction, mut left, power) = (zero, opening.after, opening.after - exponent);
    let mut sound = power.simd_le(22);
    for (tail, unit) in tails.into_iter().zip([1, 100_000_000, 10_000_000_000_000_000]) {
        let ((tail, others), taken) = (digits(tail), left.min(8));
        let own = !(!zero >> (taken << 2) >> (taken << 2));
        sound &= (others & own).simd_eq(0);
        fraction += value(tail & own) * unit;
        left -= taken;
    }
    let all = opening.whole * tens(opening.after).to_int::<u64x8<S>>() + fraction;
    let number = quotient(all, tens(power));
    opening.signed(number, sound & number.simd_lt(1e15))
}

/// Takes `e`, a sign and two digits off the cells that end so. Gives the lengths that are left,
/// and the exponents, which wrap around if they are negative.
#[inline(always)]
fn without_exponent<S: Simd>(length: u64x8<S>, tails: &mut [u64x8<S>; 3]) -> (u64x8<S>, u64x8<S>) {
    let (zero, (last, others)) = (u64x8::splat(length.simd, 0), digits(tails[0]));
    let opening = ((tails[0] >> 32) & 0xffff) | 0x20;
    let [minus, plus] = [*b"e-", *b"e+"].map(|bytes| u64::from(u16::from_le_bytes(bytes)));
    let (minus, plus) = (opening.simd_eq(minus), opening.simd_eq(plus));
    let has = (minus | plus) & (others >> 48).simd_eq(0) & length.simd_gt(4);
    let size = has.select(value((last >> 48) << 48), zero);
    for back in 0..3 {
        let earlier = if back < 2 { tails[back + 1] } else { zero };
        tails[back] = has.select((tails[back] << 32) | (earlier >> 32), tails[back]);
    }
    (has.select(length - 4, length), minus.select(zero - size, size))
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
    let fours = (pairs.bitcast::<u32x16<S>>() * ((100 << 16) + 1)) >> 16;
    (fours.bitcast::<u64x8<S>>() * ((10_000 << 32) + 1)) >> 32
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

/// `digits / scale` rounded once; NaN where it is too near the middle of two numbers to tell.
#[inline(always)]
fn quotient<S: Simd>(digits: u64x8<S>, scale: Vector<S>) -> Vector<S> {
    let high: f64x8<S> = digits.to_float();
    let first = high / scale;
    // The conversion lost `low`, and the division left a remainder. Both are exact, so `rest` is
    // right to 51 bits, and the true quotient lies between `less` and `more`.
    let low: i64x8<S> = (digits - high.to_int::<u64x8<S>>()).cast_signed();
    let rest = ((-first).mul_add_precise(scale, high) + low.to_float::<f64x8<S>>()) / scale;
    let less = rest.mul_add_precise(1.0 - 1e-12, first);
    let more = rest.mul_add_precise(1.0 + 1e-12, first);
    less.simd_eq(more).select(less, Vector::splat(digits.simd, f64::NAN))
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
            let (span, mut numbers) = (|at: usize| spans[at], Vec::new());
            fearless_simd::dispatch!(level, simd => parse(simd, text.as_bytes(), words.len(), span, Some(b'.'), &mut numbers));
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
