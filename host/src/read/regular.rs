//! The quick way through a chunk in which every line has the same number of cells, and quotes
//! guard nothing, as in nearly every large file: find all the cell ends with vectors, then fill
//! one column at a time.

use super::dialect::SPACES;
use super::digits::{self, Batch};
use cutbench_stats::{lanes::is_one_register, vectorised};
use fearless_simd::{prelude::*, u8x16, u8x64};
use fearless_simd_macros::simd;
use std::cell::RefCell;
use std::ops::Range;

/// The text that stays in the fastest cache, with its cell ends, while the columns are filled.
const BAND_BYTES: usize = 12 << 10;

pub struct Regular<'a> {
    text: &'a [u8],
    /// One past the end of each cell, after a first entry of 0.
    ends: Vec<u32>,
    width: usize,
    /// The bytes that end a line.
    line_end: usize,
    has_quotes: bool,
    /// Room to work in, which takes too long to clear for each column.
    batch: RefCell<Batch>,
    pub rows: usize,
}

impl<'a> Regular<'a> {
    /// Nothing if the text, which has `rows` line feeds, needs the general parser.
    pub fn new(text: &'a [u8], separator: u8, rows: usize, width: usize) -> Option<Self> {
        if text.last() != Some(&b'\n') || rows * width > text.len() {
            return None;
        }
        let Survey { ends, returns, ascii, has_quotes } =
            vectorised!(survey(text, separator, rows * width))?;
        let (mut lines, mut ending_in_return) =
            (ends.iter().step_by(width).map(|&end| end as usize), 0);
        let mut start = lines.next()?;
        let sound = |end: usize| {
            let line = &text[std::mem::replace(&mut start, end)..end];
            ending_in_return += usize::from(line.ends_with(b"\r\n"));
            line.ends_with(b"\n")
                && line
                    .iter()
                    .any(|&byte| byte != separator && byte != b'"' && !byte.is_ascii_whitespace())
        };
        let sound = lines.all(sound)
            && ending_in_return == returns
            && [0, rows].contains(&returns)
            && (ascii || str::from_utf8(text).is_ok());
        let (line_end, batch) = (1 + returns / rows, RefCell::new(Batch::EMPTY));
        let chunk = Self { text, ends, width, line_end, has_quotes, batch, rows };
        (sound && (separator != SPACES || chunk.is_singly_spaced())).then_some(chunk)
    }

    /// Between spaces there are no empty cells, and a tab is a space too.
    fn is_singly_spaced(&self) -> bool {
        let last = self.spans(self.width - 1, 0);
        !self.ends.windows(2).fold(false, |any, two| any | (two[1] == two[0] + 1))
            && (0..self.rows).map(last).all(|(start, end)| start < end)
            && memchr::memchr(b'\t', self.text).is_none()
    }

    /// The rows, in the runs in which they are best taken.
    pub fn bands(&self) -> impl Iterator<Item = Range<usize>> {
        let step = (BAND_BYTES * self.rows / self.text.len() + 1).next_multiple_of(digits::BATCH);
        (0..self.rows).step_by(step).map(move |first| first..self.rows.min(first + step))
    }

    /// Where the cell of a column starts and ends in each row from `first` on.
    #[inline(always)]
    fn spans(&self, column: usize, first: usize) -> impl Fn(usize) -> (u32, u32) {
        let (ends, width) = (&self.ends[first * self.width + column..], self.width);
        let (starts, ends) = (&ends[..ends.len() - 1], &ends[1..]);
        let after = if column + 1 == width { self.line_end as u32 } else { 1 };
        move |row| (starts[row * width], ends[row * width] - after)
    }

    /// The same, within any quotes.
    #[inline(always)]
    fn bare_spans(&self, column: usize, first: usize) -> impl Fn(usize) -> (u32, u32) {
        let (span, text, has_quotes) = (self.spans(column, first), self.text, self.has_quotes);
        move |row| match span(row) {
            (start, end) if has_quotes && text[start as usize] == b'"' => (start + 1, end - 1),
            span => span,
        }
    }

    #[inline(always)]
    pub fn cells(&self, column: usize, rows: Range<usize>) -> impl Iterator<Item = &'a [u8]> {
        let (text, span) = (self.text, self.bare_spans(column, rows.start.min(self.rows - 1)));
        (0..rows.len()).map(span).map(move |(start, end)| &text[start as usize..end as usize])
    }

    pub fn cell(&self, column: usize, row: usize) -> &'a [u8] {
        self.cells(column, row..row + 1).next().unwrap_or_default()
    }

    /// Adds some cells of a column as numbers, with NaN for each that needs the full parser.
    /// Says if there was any such.
    pub fn numbers(
        &self,
        column: usize,
        rows: Range<usize>,
        mark: Option<u8>,
        into: &mut Vec<f64>,
    ) -> bool {
        let start_of = |row: usize| self.ends[row * self.width] as usize;
        let first = rows.clone().find(|&row| start_of(row) >= digits::MARGIN).unwrap_or(rows.end);
        let inside = |&row: &usize| start_of(row + 1) + digits::MARGIN <= self.text.len();
        let (known, count) =
            (into.len(), (first..rows.end).rfind(inside).map_or(0, |last| last + 1 - first));
        into.resize(known + first - rows.start, f64::NAN);
        let (text, batch) = (self.text, &mut *self.batch.borrow_mut());
        // Looking for quotes takes time, so it is done only where the first cell has them.
        let left = count > 0
            && match text[self.spans(column, first)(0).0 as usize] {
                b'"' => vectorised!(digits::parse(
                    batch,
                    text,
                    count,
                    self.bare_spans(column, first),
                    mark,
                    into
                )),
                _ => vectorised!(digits::parse(
                    batch,
                    text,
                    count,
                    self.spans(column, first),
                    mark,
                    into
                )),
            };
        into.resize(known + rows.len(), f64::NAN);
        left || count < rows.len()
    }
}

struct Survey {
    ends: Vec<u32>,
    returns: usize,
    ascii: bool,
    has_quotes: bool,
}

/// The quotation marks so far. Each mask has a bit for each byte of a block.
struct Quotes {
    /// Of the last byte of the block before: whether it was within quotes, ended a cell, or
    /// closed quotes.
    inside: u64,
    ended: u64,
    closed: u64,
}

impl Quotes {
    /// Whether each pair of quotes in the next block is around one whole cell.
    #[inline(always)]
    fn are_plain(&mut self, quotes: u64, marks: u64, returns: u64) -> bool {
        let ended = std::mem::replace(&mut self.ended, marks >> 63);
        if quotes | self.inside | self.closed == 0 {
            return true;
        }
        let parity = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |bits, step| bits ^ bits << step);
        let inside = parity ^ self.inside.wrapping_neg();
        let (opening, closing) = (quotes & inside, quotes & !inside);
        let closed = std::mem::replace(&mut self.closed, closing >> 63);
        self.inside = inside >> 63;
        inside & marks == 0
            && opening & !(marks << 1 | ended) == 0
            && (closing << 1 | closed) & !(marks | returns) == 0
    }
}

/// Nothing if the text has another number of cells, or quotes that need the general parser.
#[simd]
fn survey<S: Simd>(simd: S, text: &[u8], separator: u8, cells: usize) -> Option<Survey> {
    let (blocks, rest) = text.as_chunks::<64>();
    let (mut last, places) = ([0; 64], u8x64::from_fn(simd, |place| place as u8 + 1));
    last[..rest.len()].copy_from_slice(rest);
    let (mut ends, mut found, mut returns, mut high) = (vec![0; 1 + cells + 64], 1, 0, 0);
    let (mut quoting, mut any_quotes) = (Quotes { inside: 0, ended: 1, closed: 0 }, 0);
    // Packing a block is one instruction or a hundred, which only short cells repay.
    let one_by_one = !is_one_register::<S>() && text.len() > 4 * cells;
    for (number, block) in blocks.iter().chain([&last]).enumerate() {
        let bytes = u8x64::load_array_ref(simd, block);
        let marks = bytes.simd_eq(separator) | bytes.simd_eq(b'\n');
        let [quotes, ending] =
            [bytes.simd_eq(b'"').to_bitmask(), bytes.simd_eq(b'\r').to_bitmask()];
        if !quoting.are_plain(quotes, marks.to_bitmask(), ending) {
            return None;
        }
        (returns, any_quotes) = (returns + ending.count_ones() as usize, any_quotes | quotes);
        high |= bytes.simd_gt(127).to_bitmask();
        let (count, start) = (marks.to_bitmask().count_ones() as usize, (number * 64) as u32);
        let room = ends.get_mut(found..found + 64)?;
        if one_by_one {
            let mut bits = marks.to_bitmask();
            for four in room.as_chunks_mut::<4>().0.iter_mut().take(count.div_ceil(4)) {
                for end in four {
                    (*end, bits) = (start + 1 + bits.trailing_zeros(), bits & bits.wrapping_sub(1));
                }
            }
        } else {
            let (room, packed) = (room.as_chunks_mut::<16>().0, places.compress(marks));
            for (ends, places) in
                room.iter_mut().zip(packed.as_array().as_chunks().0).take(count.div_ceil(16))
            {
                let (low, high) = u8x16::load_array_ref(simd, places).widen();
                let (low, high) = low.combine(high).widen();
                (low.combine(high) + start).store_array(ends);
            }
        }
        found += count;
    }
    ends.truncate(found);
    (found == 1 + cells).then_some(Survey {
        ends,
        returns,
        ascii: high == 0,
        has_quotes: any_quotes != 0,
    })
}

#[cfg(test)]
mod tests {
    use super::super::chunks::Chunk;
    use super::*;
    use rand::RngExt;

    #[test]
    fn whatever_it_accepts_it_splits_as_the_general_parser_does() {
        let odd = [
            "",
            "\"\"",
            "\"a,b c\"",
            "\"a\"\"b\"",
            "a\"b",
            "\"a\"b",
            "\"",
            " ",
            "\t",
            "\r",
            "\"\n\"",
        ];
        let (mut random, mut accepted) = (cutbench_stats::random(1, 0), 0);
        for case in 0..20_000 {
            let (separator, ending) = ([",", " "][case % 2], ["\n", "\r\n"][case / 2 % 2]);
            let mut cell = |_| match random.random_range(0..30) {
                0 => odd[random.random_range(0..odd.len())],
                usual => ["7", "-12.5", "\"s001\"", "\"é\""][usual % 4],
            };
            let lines = (0..12).map(|_| [0; 3].map(&mut cell).join(separator) + ending);
            let (text, separator) =
                (lines.collect::<String>().into_bytes(), separator.as_bytes()[0]);
            let line_feeds = text.iter().filter(|&&byte| byte == b'\n').count();
            let chunk = Chunk { text, first_line: 0, line_feeds };
            let Some(quick) = Regular::new(&chunk.text, separator, line_feeds, 3) else { continue };
            let mut rows = 0;
            let same = |row, record: &csv::ByteRecord| {
                rows += 1;
                let cells = (0..3).map(|column| quick.cell(column, row));
                assert!(record.iter().eq(cells), "{}", chunk.text.escape_ascii());
                Ok(true)
            };
            chunk.records("", separator, same).unwrap();
            assert_eq!(rows, quick.rows);
            accepted += 1;
        }
        assert!(accepted > 6000, "{accepted}");
    }
}
