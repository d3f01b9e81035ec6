//! A column in compact form: a byte a cell while it has few different values, and otherwise
//! numbers, with text kept only for the cells that are not plain numbers.

use super::Decimal;
use super::regular::Regular;
use foldhash::fast::FixedState;
use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::LazyLock;

/// The words that have the same code in every column: blank, 0 to 100, and single letters.
static COMMON: LazyLock<Vec<String>> = LazyLock::new(|| {
    let letters = ('A'..='Z').chain('a'..='z').map(String::from);
    [String::new()].into_iter().chain((0..=100).map(|n| n.to_string())).chain(letters).collect()
});
const FIRST_OWN: usize = 1 + 101 + 52;

/// The code of a common word of one byte; 0 for any other byte.
const SINGLE: [u8; 256] = {
    let (mut codes, mut byte) = ([0; 256], 0u8);
    while byte < 128 {
        codes[byte as usize] = match byte {
            b'0'..=b'9' => 1 + byte - b'0',
            b'A'..=b'Z' => 102 + byte - b'A',
            b'a'..=b'z' => 128 + byte - b'a',
            _ => 0,
        };
        byte += 1;
    }
    codes
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Number(f64),
    /// Without padding. It may still spell a number.
    Text(&'a str),
}

impl<'a> Cell<'a> {
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Cell::Number(number) => number.to_string().into(),
            Cell::Text(text) => text.into(),
        }
    }
}

#[derive(Clone)]
pub enum Column {
    Coded(Coded),
    Many(Many),
}

#[derive(Clone, Default)]
pub struct Coded {
    pub codes: Vec<u8>,
    own: Words,
    /// A byte of each own word's hash.
    tags: Vec<u8>,
}

/// A cell's number, or NaN whose spare bits say which text it is (0 for a blank).
#[derive(Clone, Default)]
pub struct Many {
    cells: Vec<f64>,
    words: Words,
    has_nan: bool,
}

/// Many short texts in one allocation.
#[derive(Clone, Default)]
struct Words {
    text: String,
    ends: Vec<usize>,
}

impl Words {
    fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    fn get(&self, at: usize) -> &str {
        &self.text[at.checked_sub(1).map_or(0, |last| self.ends[last])..self.ends[at]]
    }

    fn push(&mut self, word: &str) {
        self.text.push_str(word);
        self.ends.push(self.text.len());
    }

    fn append(&mut self, more: &Self) {
        self.ends.extend(more.ends.iter().map(|end| end + self.text.len()));
        self.text.push_str(&more.text);
    }
}

/// How often each byte occurs.
pub fn byte_counts(bytes: &[u8]) -> [usize; 256] {
    // Four tables, so that a run of equal bytes does not wait on one counter.
    let (mut counts, (fours, rest)) = ([[0u32; 256]; 4], bytes.as_chunks::<4>());
    for four in fours {
        (0..4).for_each(|i| counts[i][four[i] as usize] += 1);
    }
    rest.iter().for_each(|&byte| counts[0][byte as usize] += 1);
    std::array::from_fn(|byte| counts.iter().map(|table| table[byte] as usize).sum())
}

impl Coded {
    pub fn word(&self, code: u8) -> &str {
        match (code as usize).checked_sub(FIRST_OWN) {
            None => &COMMON[code as usize],
            Some(own) if own < self.own.len() => self.own.get(own),
            Some(_) => "",
        }
    }

    /// The codes that occur in some rows, and how often.
    pub fn counts(&self, rows: Range<usize>) -> impl Iterator<Item = (u8, usize)> + use<> {
        (0..=u8::MAX).zip(byte_counts(&self.codes[rows])).filter(|&(_, count)| count > 0)
    }

    /// The code of a common word.
    #[inline(always)]
    fn common(word: &[u8]) -> Option<u8> {
        match *word {
            [] => Some(0),
            [byte] => Some(SINGLE[byte as usize]).filter(|&code| code != 0),
            [tens @ b'1'..=b'9', units @ b'0'..=b'9'] => {
                Some(1 + (tens - b'0') * 10 + (units - b'0'))
            }
            [b'1', b'0', b'0'] => Some(101),
            _ => None,
        }
    }

    /// Nothing once the codes have run out.
    fn code(&mut self, word: &str) -> Option<u8> {
        Self::common(word.as_bytes()).or_else(|| {
            let tag = FixedState::default().hash_one(word) as u8;
            let known = memchr::memchr_iter(tag, &self.tags).find(|&at| self.own.get(at) == word);
            let code = u8::try_from(FIRST_OWN + known.unwrap_or(self.own.len())).ok()?;
            if known.is_none() {
                self.own.push(word);
                self.tags.push(tag);
            }
            Some(code)
        })
    }
}

impl Many {
    fn text_cell(number: usize) -> f64 {
        f64::from_bits(f64::NAN.to_bits() + number as u64)
    }

    fn text_number(cell: f64) -> usize {
        (cell.to_bits() - f64::NAN.to_bits()) as usize
    }

    /// The stored form of a word.
    fn store(&mut self, word: &str, numbers: Numbers) -> f64 {
        numbers.parse(word.as_bytes()).unwrap_or_else(|| {
            self.has_nan = true;
            if word.is_empty() {
                return Self::text_cell(0);
            }
            self.words.push(word);
            Self::text_cell(self.words.len())
        })
    }

    fn from_coded(coded: &Coded, numbers: Numbers) -> Self {
        let (mut many, mut stored) = (Self::default(), [None; 256]);
        let cell = |&code: &u8| {
            *stored[code as usize].get_or_insert_with(|| many.store(coded.word(code), numbers))
        };
        many.cells = coded.codes.iter().map(cell).collect();
        many
    }
}

/// Which cells of a column may be stored as numbers alone.
#[derive(Clone, Copy)]
pub struct Numbers {
    pub decimal: Decimal,
    /// In a column that may hold ids, `1.10` and `1e3` must stay as they are.
    pub only_integers: bool,
}

impl Numbers {
    #[inline]
    fn parse(self, word: &[u8]) -> Option<f64> {
        (!self.only_integers || word.iter().all(u8::is_ascii_digit))
            .then(|| Some(self.decimal.parse_plain(word)? + 0.0))?
    }
}

/// A cell without its padding, or the quoting that a CSV parser leaves after padding or `=`.
pub fn tidy(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}');
    let quoted = cell
        .strip_prefix('=')
        .unwrap_or(cell)
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    quoted.filter(|inner| !inner.contains('"')).map_or(cell, str::trim)
}

impl Default for Column {
    fn default() -> Self {
        Self::Coded(Coded::default())
    }
}

impl Column {
    /// An empty column in the form that this one has come to need.
    pub fn empty_like(&self, capacity: usize) -> Self {
        match self {
            Self::Coded(_) => {
                Self::Coded(Coded { codes: Vec::with_capacity(capacity), ..Coded::default() })
            }
            Self::Many(_) => {
                Self::Many(Many { cells: Vec::with_capacity(capacity), ..Many::default() })
            }
        }
    }

    pub fn reserve(&mut self, more: usize) {
        match self {
            Self::Coded(coded) => coded.codes.reserve(more),
            Self::Many(many) => many.cells.reserve(more),
        }
    }

    /// Adds a cell, which must be UTF-8.
    #[inline]
    pub fn push(&mut self, cell: &[u8], numbers: Numbers) {
        let stored = match self {
            Self::Coded(coded) => Coded::common(cell).map(|code| coded.codes.push(code)),
            Self::Many(many) => numbers.parse(cell).map(|number| many.cells.push(number)),
        };
        if stored.is_none() {
            self.push_word(tidy(&String::from_utf8_lossy(cell)), numbers);
        }
    }

    /// Adds some rows of one column of a regular chunk.
    pub fn extend(
        &mut self,
        chunk: &Regular,
        column: usize,
        mut rows: Range<usize>,
        numbers: Numbers,
    ) {
        while let Self::Coded(coded) = self {
            let known = coded.codes.len();
            coded.codes.resize(known + rows.len(), 0);
            let common = chunk.cells(column, rows.clone()).map_while(Coded::common);
            let taken =
                coded.codes[known..].iter_mut().zip(common).map(|(to, code)| *to = code).count();
            coded.codes.truncate(known + taken);
            let Some(row) = rows.nth(taken) else { return };
            self.push(chunk.cell(column, row), numbers);
        }
        let many = self.widen(numbers);
        let (known, mark) = (many.cells.len(), numbers.decimal.plain_mark());
        if !chunk.numbers(
            column,
            rows.clone(),
            mark.filter(|_| !numbers.only_integers),
            &mut many.cells,
        ) {
            return;
        }
        for (at, word) in (known..).zip(chunk.cells(column, rows)) {
            if many.cells[at].is_nan() {
                many.cells[at] = numbers
                    .parse(word)
                    .unwrap_or_else(|| many.store(tidy(&String::from_utf8_lossy(word)), numbers));
            }
        }
    }

    /// Gives up the numbers of some rows, and says if any is NaN. `of_text` gives those of the
    /// cells that are not plain numbers; if it fails, or the column is coded, nothing is taken.
    pub fn take_numbers(
        &mut self,
        rows: Range<usize>,
        of_text: impl Fn(Cell) -> Option<f64>,
    ) -> Option<(Vec<f64>, bool)> {
        let Self::Many(many) = &*self else { return None };
        let texts =
            if many.has_nan { rows.clone() } else { 0..0 }.filter(|&row| many.cells[row].is_nan());
        let texts: Vec<(usize, f64)> =
            texts.map(|row| Some((row, of_text(self.cell(row))?))).collect::<Option<_>>()?;
        let Self::Many(Many { mut cells, .. }) = std::mem::take(self) else { return None };
        texts.iter().for_each(|&(row, number)| cells[row] = number);
        cells.truncate(rows.end);
        cells.drain(..rows.start);
        Some((cells, texts.iter().any(|(_, number)| number.is_nan())))
    }

    #[cold]
    fn push_word(&mut self, word: &str, numbers: Numbers) {
        if let Self::Coded(coded) = self
            && let Some(code) = coded.code(word)
        {
            return coded.codes.push(code);
        }
        let many = self.widen(numbers);
        let cell = many.store(word, numbers);
        many.cells.push(cell);
    }

    fn widen(&mut self, numbers: Numbers) -> &mut Many {
        if let Self::Coded(coded) = self {
            *self = Self::Many(Many::from_coded(coded, numbers));
        }
        let Self::Many(many) = self else { unreachable!() };
        many
    }

    pub fn append(&mut self, mut next: Self, numbers: Numbers) {
        if let (Self::Coded(coded), Self::Coded(more)) = (&mut *self, &next)
            && let Some(own) = (0..more.own.len())
                .map(|at| coded.code(more.own.get(at)))
                .collect::<Option<Vec<u8>>>()
        {
            if own.is_empty() {
                return coded.codes.extend_from_slice(&more.codes);
            }
            let recode =
                |&code: &u8| (code as usize).checked_sub(FIRST_OWN).map_or(code, |i| own[i]);
            return coded.codes.extend(more.codes.iter().map(recode));
        }
        let (many, more) = (self.widen(numbers), next.widen(numbers));
        let texts = many.words.len();
        many.has_nan |= more.has_nan;
        if more.words.len() == 0 {
            return many.cells.extend_from_slice(&more.cells);
        }
        let shift = |&cell: &f64| match cell.is_nan() && Many::text_number(cell) > 0 {
            true => Many::text_cell(Many::text_number(cell) + texts),
            false => cell,
        };
        many.cells.extend(more.cells.iter().map(shift));
        many.words.append(&more.words);
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Coded(coded) => Cell::Text(coded.word(coded.codes[row])),
            Self::Many(many) if !many.cells[row].is_nan() => Cell::Number(many.cells[row]),
            Self::Many(many) => Cell::Text(match Many::text_number(many.cells[row]) {
                0 => "",
                number => many.words.get(number - 1),
            }),
        }
    }

    /// Whether the cells of some rows are numbers, each greater than the last.
    pub fn rises(&self, rows: Range<usize>) -> bool {
        matches!(self, Self::Many(many) if many.cells[rows].is_sorted_by(|a, b| a < b))
    }

    /// The cells of some rows with how often each occurs. A coded column gives each word once.
    pub fn tally(&self, rows: Range<usize>) -> Box<dyn Iterator<Item = (Cell<'_>, usize)> + '_> {
        let Self::Coded(coded) = self else { return Box::new(rows.map(|row| (self.cell(row), 1))) };
        Box::new(coded.counts(rows).map(|(code, count)| (Cell::Text(coded.word(code)), count)))
    }

    /// `f` of each cell in some rows. A coded column calls it once for each different word.
    pub fn map<'a, T: Copy>(
        &'a self,
        rows: Range<usize>,
        mut f: impl FnMut(Cell<'a>) -> T,
    ) -> impl Iterator<Item = T> {
        let mut known = [None; 256];
        rows.map(move |row| match self {
            Self::Coded(coded) => {
                *known[coded.codes[row] as usize].get_or_insert_with(|| f(self.cell(row)))
            }
            Self::Many(_) => f(self.cell(row)),
        })
    }
}
