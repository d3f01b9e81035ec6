//! A table made ready for people: split into blocks, rounded, with its best values marked and its
//! notes gathered. The terminal, Markdown, LaTeX and the report all show these.

use super::layouts::{LAYOUTS, Layout};
use crate::results::grid::NO_REFERENCE;
use crate::table::{Field, Notes, Record, Table, in_blocks};
use crate::wording::printable;
use itertools::Itertools;
use serde::Serialize;
use std::collections::HashMap;

/// Columns whose scale is the data's own, and so are given to significant digits.
const UNSCALED: [&str; 6] = ["value", "objective", "score", "centre", "x", "y"];
const UNDEFINED: &str = "-";

#[derive(Clone, Default, Serialize)]
pub struct Shown {
    pub text: String,
    pub number: Option<f64>,
    pub best: bool,
}

#[derive(Serialize)]
pub struct View {
    pub title: String,
    pub columns: Vec<String>,
    /// Whether each column holds numbers, and so is set to the right.
    pub numeric: Vec<bool>,
    pub rows: Vec<Vec<Shown>>,
    /// What the letters in the column `note` stand for, and any remark on the whole.
    pub notes: Vec<String>,
}

/// `x` to six significant digits.
pub fn significant(x: f64) -> String {
    match x.abs() {
        size if size == 0.0 || size.is_infinite() => x.to_string(),
        size if !(1e-4..1e9).contains(&size) => format!("{x:.4e}"),
        size => format!("{x:.*}", (5 - libm::log10(size).floor() as i32).max(0) as usize),
    }
}

fn text(field: &Field, column: &str) -> String {
    match field {
        Field::Null => UNDEFINED.into(),
        Field::Number(x) if UNSCALED.contains(&column) || !x.is_finite() || x.abs() >= 1e6 => {
            significant(*x)
        }
        Field::Number(x)
            if x.abs() < 0.001
                && (column == "p" || column == "p_holm" || column.ends_with("_p")) =>
        {
            "<0.001".into()
        }
        Field::Number(x) if column == "by_cluster" => format!("{x:.0}"),
        Field::Number(x) if column == "efficiency" || column == "t_score" => {
            format!("{x:.1}")
        }
        Field::Number(x)
            if column.starts_with("cut")
                || column.ends_with("est")
                || column.ends_with("rank") && column != "mean_rank" =>
        {
            cutbench_stats::ranks::twelve_digits(*x).to_string()
        }
        Field::Number(x) => format!("{:.3}", if x.abs() < 0.0005 { 0.0 } else { *x }),
        Field::List(fields) => fields.iter().map(|field| text(field, column)).join(" "),
        other => printable(&other.to_string()),
    }
}

fn cell(row: &Record, column: &str) -> Shown {
    match column.split_once('+') {
        Some((first, second)) => {
            Shown { text: printable(&row.label(&[first, second])), ..Shown::default() }
        }
        None => {
            Shown { text: text(row.get(column), column), number: row.number(column), best: false }
        }
    }
}

impl View {
    /// `whole` shows every column; `short` cuts long blocks.
    pub fn all(table: &Table, whole: bool, short: bool, hidden: &[&str]) -> Vec<Self> {
        let layout = LAYOUTS.iter().find(|layout| layout.table == table.name).filter(|_| !whole);
        let Some(Layout { title, blocks, columns, rows: most, .. }) = layout else {
            if table.name == "scores" && !whole {
                return scores(table);
            }
            let columns = table
                .columns
                .iter()
                .map(String::as_str)
                .filter(|&column| column != "note")
                .collect_vec();
            return vec![Self::new(table.name.clone(), &table.rows().collect_vec(), &columns)];
        };
        let heading = |row: &Record| {
            blocks.split_whitespace().map(|column| cell(row, column).text).join(", ")
        };
        // Rows that will not be shown are only counted, since there may be millions to make.
        let (most, mut unmade) =
            (if short { *most } else { usize::MAX }, HashMap::<String, usize>::new());
        for run in table.runs().filter(|run| run.len() > most) {
            *unmade.entry(heading(&table.row(run.start))).or_default() += run.len() - most;
        }
        let view = |(heading, rows): (String, Vec<Record>)| {
            let mut columns = columns.split_whitespace().collect_vec();
            // With a reference, the measures of agreement need the room.
            let (compared, cut) = (
                rows.iter().any(|row| row.number("kappa").is_some()),
                rows.iter()
                    .all(|row| row.number("k").is_none() || !row.get("cuts").list().is_empty()),
            );
            columns.retain(|column| {
                table.name != "selections"
                    || !(compared && ["sizes", "value", "ties"].contains(column)
                        || cut
                            && *column == "k"
                            && rows.iter().any(|row| row.number("k").is_some()))
            });
            columns.retain(|column| !hidden.contains(&column.trim_end_matches('^')));
            let shown = rows.len().min(most);
            let more = rows.len() - shown + unmade.get(&heading).unwrap_or(&0);
            let mut view = Self::new(
                if heading.is_empty() { (*title).into() } else { format!("{title}: {heading}") },
                &rows[..shown],
                &columns,
            );
            view.notes
                .extend((more > 0).then(|| format!("{more} more rows: --table {}", table.name)));
            view
        };
        let rows = table.runs().flat_map(|run| run.take(most)).map(|number| table.row(number));
        in_blocks(rows, heading).into_iter().map(view).collect()
    }

    fn new(title: String, rows: &[Record], columns: &[&str]) -> Self {
        let mut view = Self {
            title,
            columns: Vec::new(),
            numeric: Vec::new(),
            rows: vec![Vec::new(); rows.len()],
            notes: Vec::new(),
        };
        for marked in columns {
            let column = marked.strip_suffix(['^', '_']).unwrap_or(marked);
            let mut cells = rows.iter().map(|row| cell(row, column)).collect_vec();
            if cells.iter().any(|cell| cell.text != UNDEFINED && !cell.text.is_empty()) {
                mark_best(
                    &mut cells,
                    marked.ends_with('^').then_some(1.0).or(marked.ends_with('_').then_some(-1.0)),
                );
                view.push(column.split('+').next().unwrap_or(column), cells);
            }
        }
        view.add_notes(rows.iter().map(|row| row.text("note")), &|column| {
            columns.iter().any(|shown| shown.trim_end_matches(['^', '_']) == column)
        });
        view
    }

    fn push(&mut self, column: &str, cells: Vec<Shown>) {
        self.columns.push(printable(column));
        self.numeric.push(cells.iter().any(|cell| cell.number.is_some()));
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
    }

    /// Gives each different note a letter; one that every row has needs none. A reason that
    /// concerns only columns that are not `shown` is left out.
    fn add_notes(&mut self, notes: impl Iterator<Item = String>, shown: &dyn Fn(&str) -> bool) {
        let relevant = |part: &str| {
            let Some((columns, reason)) = part
                .split_once(": ")
                .filter(|(columns, _)| columns.split(", ").all(is_column_name))
            else {
                return Some(part.to_owned());
            };
            Some(columns.split(", ").filter(|column| shown(column)).join(", "))
                .filter(|columns| !columns.is_empty())
                .map(|columns| format!("{columns}: {reason}"))
        };
        let parts = notes
            .map(|note| {
                note.split(Notes::BETWEEN)
                    .filter(|part| !part.is_empty() && *part != NO_REFERENCE)
                    .filter_map(relevant)
                    .collect_vec()
            })
            .collect_vec();
        let (common, lettered): (Vec<&String>, Vec<&String>) = parts
            .iter()
            .flatten()
            .unique()
            .partition(|part| parts.iter().all(|own| own.contains(part)));
        let letter = |at: usize| {
            if at < 26 { char::from(b'a' + at as u8).to_string() } else { (at + 1).to_string() }
        };
        self.notes.extend(
            common.into_iter().map(|part| printable(part)).chain(
                lettered
                    .iter()
                    .enumerate()
                    .map(|(at, part)| format!("{}) {}", letter(at), printable(part))),
            ),
        );
        if !lettered.is_empty() {
            let marks = |own: &Vec<String>| Shown {
                text: lettered.iter().positions(|part| own.contains(part)).map(letter).join(" "),
                ..Shown::default()
            };
            self.push("note", parts.iter().map(marks).collect());
        }
    }
}

/// The words with which a whole row's note can start are not columns.
fn is_column_name(word: &str) -> bool {
    !["failed", "collapsed", "unranked"].contains(&word)
        && word
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

/// Nothing is best where all are equal.
fn mark_best(cells: &mut [Shown], sign: Option<f64>) {
    let merit = |cell: &Shown| Some(cutbench_stats::ranks::twelve_digits(sign? * cell.number?));
    let best = cutbench_stats::greatest(cells.iter().filter_map(merit));
    if cells.iter().filter_map(merit).any(|other| other < best) {
        cells.iter_mut().for_each(|cell| cell.best = merit(cell) == Some(best));
    }
}

/// A row for each index and a column for each candidate.
fn scores(table: &Table) -> Vec<View> {
    let imported = |row: &Record| *row.get("partition") != Field::Null;
    let heading = |row: &Record| {
        if imported(row) {
            row.text("dataset")
        } else {
            format!(
                "{}, {}",
                row.text("dataset"),
                row.label(&["algorithm", "parameters", "repeat"])
            )
        }
    };
    let view = |(heading, rows): (String, Vec<Record>)| {
        let indices = in_blocks(rows.into_iter(), |row| row.label(&["index", "index_parameters"]));
        let mut view = View {
            title: printable(&format!("Scores: {heading}")),
            columns: Vec::new(),
            numeric: Vec::new(),
            rows: vec![Vec::new(); indices.len()],
            notes: Vec::new(),
        };
        view.push(
            "index",
            indices
                .iter()
                .map(|(name, _)| Shown { text: name.clone(), ..Shown::default() })
                .collect(),
        );
        view.push("better", indices.iter().map(|(_, rows)| cell(&rows[0], "better")).collect());
        for (at, candidate) in indices[0].1.iter().enumerate() {
            let name = if imported(candidate) {
                candidate.text("partition")
            } else {
                format!("k={}", candidate.label(&["k", "cuts"]))
            };
            let value = |row: &Record| Shown {
                best: row.text("selected") == "yes" && indices[0].1.len() > 1,
                ..cell(row, "value")
            };
            view.push(
                &name,
                indices
                    .iter()
                    .map(|(_, rows)| rows.get(at).map(value).unwrap_or_default())
                    .collect(),
            );
        }
        view.add_notes(
            indices.iter().map(|(_, rows)| {
                rows.iter().map(|row| row.text("note")).unique().join(Notes::BETWEEN)
            }),
            &|_| true,
        );
        view
    };
    in_blocks(table.rows().filter(|row| *row.get("cuts") == Field::Null), heading)
        .into_iter()
        .map(view)
        .collect()
}
