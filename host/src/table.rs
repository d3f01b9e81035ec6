//! A table of results: the one form from which every output is made.

use serde::ser::{Serialize, SerializeMap, Serializer};
use std::borrow::Cow;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Field {
    /// Undefined; the row's `note` says why.
    #[default]
    Null,
    Integer(i64),
    /// Never NaN.
    Number(f64),
    Text(String),
    List(Vec<Field>),
}

/// A row while it is being made: its columns' names and fields.
pub type Row = Vec<(Cow<'static, str>, Field)>;

#[macro_export]
macro_rules! row {
    ($($name:expr => $value:expr),* $(,)?) => {
        vec![$((std::borrow::Cow::<'static, str>::from($name), $crate::table::Field::from($value))),*]
    };
}

#[derive(Default)]
pub struct Table {
    pub name: String,
    pub columns: Vec<String>,
    held: Vec<Vec<Field>>,
    /// Rows that are made as they are written, since there is one for each person or candidate.
    made: Vec<(usize, MakeRow)>,
}

type MakeRow = Box<dyn Fn(usize) -> Vec<Field> + Send + Sync>;

/// A row with the names of its columns.
#[derive(Clone)]
pub struct Record<'a> {
    pub columns: &'a [String],
    pub fields: Cow<'a, [Field]>,
}

impl Table {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn of(name: &str, rows: impl IntoIterator<Item = Row>) -> Self {
        let mut table = Self::new(name);
        rows.into_iter().for_each(|row| table.push(row));
        table
    }

    /// A column that earlier rows lacked goes in after the one that it follows here.
    pub fn push(&mut self, row: Row) {
        let (mut fields, mut next) = (vec![Field::Null; self.columns.len()], 0);
        for (name, field) in row {
            let expected = self.columns.get(next).filter(|column| **column == name).map(|_| next);
            let at = expected
                .or_else(|| self.columns.iter().position(|column| *column == name))
                .unwrap_or_else(|| {
                    self.columns.insert(next, name.into());
                    self.held
                        .iter_mut()
                        .chain([&mut fields])
                        .for_each(|earlier| earlier.insert(next, Field::Null));
                    next
                });
            (fields[at], next) = (field, at + 1);
        }
        self.held.push(fields);
    }

    /// Adds `count` rows that `make` gives when they are needed, in the order of `columns`.
    pub fn push_lazily(
        &mut self,
        columns: Vec<String>,
        count: usize,
        make: impl Fn(usize) -> Vec<Field> + Send + Sync + 'static,
    ) {
        debug_assert!(self.columns.is_empty() || self.columns == columns);
        self.columns = columns;
        self.made.push((count, Box::new(make)));
    }

    pub fn append(&mut self, other: Self) {
        for fields in other.held {
            self.push(other.columns.iter().map(|name| name.clone().into()).zip(fields).collect());
        }
        other
            .made
            .into_iter()
            .for_each(|(count, make)| self.push_lazily(other.columns.clone(), count, make));
    }

    pub fn len(&self) -> usize {
        self.held.len() + self.made.iter().map(|(count, _)| count).sum::<usize>()
    }

    pub fn row(&self, mut number: usize) -> Record<'_> {
        if let Some(fields) = self.held.get(number) {
            return Record { columns: &self.columns, fields: fields.into() };
        }
        number -= self.held.len();
        for (count, make) in &self.made {
            if number < *count {
                return Record { columns: &self.columns, fields: make(number).into() };
            }
            number -= count;
        }
        panic!("the table has no such row")
    }

    /// The first rows, as a table of their own.
    pub fn head(&self, rows: usize) -> Self {
        Self {
            name: self.name.clone(),
            columns: self.columns.clone(),
            held: self.rows().take(rows).map(|row| row.fields.into_owned()).collect(),
            made: Vec::new(),
        }
    }

    /// The rows' numbers, in runs that are each of one dataset and algorithm.
    pub fn runs(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let lengths = std::iter::repeat_n(1, self.held.len());
        lengths
            .chain(self.made.iter().map(|(count, _)| *count))
            .scan(0, |end, length| Some(std::mem::replace(end, *end + length)..*end))
    }

    pub fn rows(&self) -> impl Iterator<Item = Record<'_>> + Clone {
        (0..self.len()).map(|number| self.row(number))
    }
}

impl Record<'_> {
    /// Null for a column that the table lacks.
    pub fn get(&self, column: &str) -> &Field {
        self.columns
            .iter()
            .position(|name| name == column)
            .map_or(&Field::Null, |at| &self.fields[at])
    }

    pub fn number(&self, column: &str) -> Option<f64> {
        self.get(column).number()
    }

    pub fn text(&self, column: &str) -> String {
        self.get(column).to_string()
    }

    /// The fields of some columns that are not empty, with spaces between.
    pub fn label(&self, columns: &[&str]) -> String {
        let parts: Vec<String> = columns
            .iter()
            .map(|column| self.text(column))
            .filter(|text| !text.is_empty())
            .collect();
        parts.join(" ")
    }
}

impl Field {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(whole) => Some(whole as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Adds the field at full precision; a list has spaces between its fields.
    pub fn spell(&self, text: &mut String) {
        match self {
            Self::Null => {}
            Self::Integer(whole) => text.push_str(itoa::Buffer::new().format(*whole)),
            Self::Number(x) => {
                let mut buffer = zmij::Buffer::new();
                let shortest = buffer.format(*x);
                match (x.abs() >= 1e16).then(|| shortest.split_once('+')).flatten() {
                    Some((digits, exponent)) => text.extend([digits, exponent]),
                    None => text.push_str(shortest.strip_suffix(".0").unwrap_or(shortest)),
                }
            }
            Self::Text(word) => text.push_str(word),
            Self::List(fields) => {
                for (at, field) in fields.iter().enumerate() {
                    if at > 0 {
                        text.push(' ');
                    }
                    field.spell(text);
                }
            }
        }
    }

    pub fn list(&self) -> &[Field] {
        if let Self::List(fields) = self { fields } else { &[] }
    }

    /// A count or a score, which is shown without a decimal point if it has no fraction.
    pub fn plain(number: f64) -> Self {
        if number.fract() == 0.0 && number.abs() < 1e15 {
            Self::Integer(number as i64)
        } else {
            number.into()
        }
    }

    pub fn plain_list(numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::List(numbers.into_iter().map(Self::plain).collect())
    }
}

impl std::fmt::Display for Field {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = String::new();
        self.spell(&mut text);
        f.write_str(&text)
    }
}

impl Serialize for Field {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => out.serialize_none(),
            Self::Integer(whole) => whole.serialize(out),
            Self::Number(x) if x.is_infinite() => x.to_string().serialize(out),
            Self::Number(x) => x.serialize(out),
            Self::Text(text) => text.serialize(out),
            Self::List(fields) => fields.serialize(out),
        }
    }
}

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(Some(self.columns.len()))?;
        self.columns
            .iter()
            .zip(self.fields.iter())
            .try_for_each(|(name, field)| map.serialize_entry(name, field))?;
        map.end()
    }
}

impl From<f64> for Field {
    fn from(number: f64) -> Self {
        if number.is_nan() { Self::Null } else { Self::Number(number + 0.0) }
    }
}

macro_rules! integers {
    ($($type:ty),+) => {$(
        impl From<$type> for Field {
            fn from(whole: $type) -> Self {
                Self::Integer(whole.try_into().unwrap_or(i64::MAX))
            }
        }
    )+};
}
integers!(u32, u64, usize);

macro_rules! texts {
    ($($type:ty),+) => {$(
        impl From<$type> for Field {
            fn from(text: $type) -> Self {
                Self::Text(text.into())
            }
        }
    )+};
}
texts!(&str, &String, String);

impl<T: Into<Field>> From<Option<T>> for Field {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Field>> From<Vec<T>> for Field {
    fn from(values: Vec<T>) -> Self {
        Self::List(values.into_iter().map(Into::into).collect())
    }
}

/// Gathers why fields of a row are undefined, for its `note`.
#[derive(Default)]
pub struct Notes(Vec<(Vec<String>, String)>);

impl Notes {
    pub const BETWEEN: &str = " | ";

    /// A remark on the whole row.
    pub fn say(&mut self, remark: impl ToString) {
        self.0.push((Vec::new(), remark.to_string()));
    }

    /// A column's field; if it is undefined, the reason goes into the note.
    pub fn field<T: Into<Field>>(
        &mut self,
        column: &'static str,
        value: Result<T, impl ToString>,
    ) -> (Cow<'static, str>, Field) {
        let field = value.map(Into::into).unwrap_or_else(|reason| {
            let reason = reason.to_string();
            match self.0.iter_mut().find(|(columns, known)| !columns.is_empty() && *known == reason)
            {
                Some((columns, _)) => columns.push(column.into()),
                None => self.0.push((vec![column.into()], reason)),
            }
            Field::Null
        });
        (column.into(), field)
    }

    /// The row with its `note`.
    pub fn close(self, mut row: Row) -> Row {
        let part = |(columns, reason): (Vec<String>, String)| {
            if columns.is_empty() { reason } else { format!("{}: {reason}", columns.join(", ")) }
        };
        let parts: Vec<String> = self.0.into_iter().map(part).collect();
        row.push((
            "note".into(),
            Some(parts.join(Self::BETWEEN)).filter(|note| !note.is_empty()).into(),
        ));
        row
    }
}

/// Rows grouped under their headings, in the order that those first appear.
pub fn in_blocks<'a>(
    rows: impl Iterator<Item = Record<'a>>,
    heading: impl Fn(&Record) -> String,
) -> Vec<(String, Vec<Record<'a>>)> {
    let (mut blocks, mut places) =
        (Vec::<(String, Vec<Record>)>::new(), std::collections::HashMap::new());
    for row in rows {
        let place = *places.entry(heading(&row)).or_insert_with_key(|heading| {
            blocks.push((heading.clone(), Vec::new()));
            blocks.len() - 1
        });
        blocks[place].1.push(row);
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;

    #[test]
    fn numbers_are_spelt_in_full_with_an_exponent_only_at_the_extremes() {
        let spelt = [0.0, 3.0, -0.25, 1e-5, 9.5e-6, 9e15, 1e16, -1.5e300, f64::NEG_INFINITY];
        assert_eq!(
            Field::from(spelt.to_vec()).to_string(),
            "0 3 -0.25 0.00001 9.5e-6 9000000000000000 1e16 -1.5e300 -inf"
        );
        let mut random = cutbench_stats::random(1, 0);
        for x in (0..20_000).map(|_| f64::from_bits(random.random())).filter(|x| !x.is_nan()) {
            assert_eq!(Field::from(x).to_string().parse(), Ok(x));
        }
    }
}
