//! Numbers as people write them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    #[value(alias = ".")]
    #[serde(alias = ".")]
    Point,
    #[value(alias = ",")]
    #[serde(alias = ",")]
    Comma,
    /// Nothing in the file says whether `1,234` is about one or about a thousand.
    #[value(skip)]
    #[serde(skip)]
    CommaUnsure,
    /// Nor whether `1.234` is.
    #[value(skip)]
    #[serde(skip)]
    Unsure,
}

/// Blank, or one of the usual ways to write "no value".
pub fn is_missing(text: &str) -> bool {
    const CODES: [&str; 12] =
        ["", "na", "n/a", "#n/a", "<na>", "n.a.", "nan", "null", ".", "-", "–", "—"];
    text.len() <= 4 && CODES.iter().any(|code| code.eq_ignore_ascii_case(text))
}

impl Decimal {
    /// The mark that some sample rows use. `rows` of one column go together.
    pub fn detect<'a>(columns: impl Iterator<Item = Vec<&'a str>>, separator: u8) -> Self {
        let (mut points, mut commas, mut either_comma, mut either_point) = (0, 0, false, false);
        for cells in columns {
            let has_whole = cells
                .iter()
                .any(|cell| !cell.is_empty() && cell.bytes().all(|b| b.is_ascii_digit()));
            for cell in cells.into_iter().filter(|cell| cell.contains(['.', ','])) {
                match (Self::Point.parse(cell), Self::Comma.parse(cell)) {
                    (Some(_), None) => points += 1,
                    (None, Some(_)) => commas += 1,
                    (Some(_), Some(_)) if cell.contains(',') => either_comma = true,
                    (Some(_), Some(_)) => either_point |= has_whole,
                    (None, None) => {}
                }
            }
        }
        match separator {
            _ if points > commas => Self::Point,
            _ if commas > 0 => Self::Comma,
            // Semicolons are what spreadsheets use where the comma is the decimal mark.
            b';' if either_point => Self::Unsure,
            b';' if either_comma => Self::Comma,
            _ => Self::CommaUnsure,
        }
    }

    /// A number whose text need not be kept: `007` and very long integers may be ids.
    #[inline]
    pub fn parse_plain(self, text: &[u8]) -> Option<f64> {
        let digits = text.strip_prefix(b"-").unwrap_or(text);
        if !digits.first()?.is_ascii_digit()
            || digits[0] == b'0' && digits.get(1).is_some_and(u8::is_ascii_digit)
        {
            return None;
        }
        let number: f64 = match self {
            Self::Unsure if text.contains(&b'.') => return None,
            Self::Point | Self::CommaUnsure | Self::Unsure => fast_float2::parse(text).ok()?,
            Self::Comma => {
                let mut swapped = [0; 32];
                let swapped = swapped.get_mut(..text.len())?;
                for (to, &from) in swapped.iter_mut().zip(text) {
                    *to = match from {
                        b',' => b'.',
                        b'.' => return None,
                        other => other,
                    };
                }
                fast_float2::parse(swapped).ok()?
            }
        };
        (number.abs() < 1e15).then_some(number)
    }

    /// The mark of the numbers that `parse_plain` takes.
    pub fn plain_mark(self) -> Option<u8> {
        match self {
            Self::Point | Self::CommaUnsure => Some(b'.'),
            Self::Comma => Some(b','),
            Self::Unsure => None,
        }
    }

    /// Any number: with grouped thousands, a typeset minus or a per cent sign. It may be infinite.
    pub fn parse(self, text: &str) -> Option<f64> {
        let (mark, grouping) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
            Self::CommaUnsure => ('.', ' '),
            Self::Unsure => return Self::Point.parse(text).filter(|_| !Self::is_ambiguous(text)),
        };
        if let Some(plain) = self.parse_plain(text.as_bytes()) {
            return Some(plain);
        }
        let text = text.strip_suffix('%').map_or(text, str::trim_end);
        let (sign, text) = match text.strip_prefix(['-', '−', '–']) {
            Some(rest) => ("-", rest),
            None => ("+", text.strip_prefix('+').unwrap_or(text)),
        };
        let (whole, fraction) = text.split_once(mark).map_or((text, None), |(w, f)| (w, Some(f)));
        let groups: Vec<&str> =
            whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
        let digits = |group: &str| group.bytes().all(|b| b.is_ascii_digit());
        let leads = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
        let well_grouped =
            groups.len() == 1 || leads && groups[1..].iter().all(|g| g.len() == 3 && digits(g));
        if !well_grouped {
            return None;
        }
        let plain = format!(
            "{sign}{}{}",
            groups.concat(),
            fraction.map(|f| format!(".{f}")).unwrap_or_default()
        );
        plain.parse::<f64>().ok().filter(|x| !x.is_nan())
    }

    /// Whether the two marks give different numbers.
    pub fn is_ambiguous(text: &str) -> bool {
        Self::Point.parse(text).zip(Self::Comma.parse(text)).is_some_and(|(a, b)| a != b)
    }

    /// Whether either mark gives a number.
    pub fn is_number(text: &str) -> bool {
        text.contains(|c: char| c.is_ascii_digit())
            && (Self::Point.parse(text).is_some() || Self::Comma.parse(text).is_some())
    }
}
