//! Rows that are not people, and columns that number the rows.

use crate::data::Account;
use crate::read::{Cell, Sheet, is_missing, names};
use crate::wording::excerpt;
use anyhow::{Result, bail};
use itertools::Itertools;

/// Takes key and summary rows off the top and the bottom of the sheet, and gives the key row.
pub fn trim(sheet: &mut Sheet, account: &mut Account) -> Result<Option<usize>> {
    let (mut key, mut summaries) = (None, Vec::new());
    for from_top in [true, false] {
        while sheet.rows.len() > 1 {
            let row = if from_top { sheet.rows.start } else { sheet.rows.end - 1 };
            match label(sheet, row) {
                Some(label)
                    if key.is_none()
                        && names::is_key_row(&label)
                        && (from_top || !label.to_lowercase().ends_with("correct")) =>
                {
                    key = Some(row)
                }
                Some(label) if names::is_summary_row(&label) => summaries.push((label, row)),
                Some(label)
                    if !from_top
                        && (is_extreme(sheet, &label)
                            || !label.is_empty() && is_mean_of_whole_numbers(sheet, &label)?) =>
                {
                    summaries.push((label, row))
                }
                None if !from_top && is_unlabelled_summary(sheet) => {
                    summaries.push(("unlabelled".into(), row))
                }
                _ => break,
            }
            if from_top { sheet.rows.start += 1 } else { sheet.rows.end -= 1 }
        }
    }
    if !summaries.is_empty() {
        let why = format!("summary: {}", summaries.iter().map(|(label, _)| label).join(", "));
        account.left_out.push((
            why,
            summaries.len(),
            summaries.iter().map(|&(_, row)| sheet.line(row)).collect(),
        ));
    }
    for (why, rows) in [("title", sheet.titles), ("footnote", sheet.footnotes)] {
        account.left_out.extend((rows > 0).then(|| (why.into(), rows, Vec::new())));
    }
    account.notes.extend(key.map(|row| format!("the key is on line {}", sheet.line(row))));
    Ok(key)
}

/// The first thing in a row, if it is a word that its column does not hold elsewhere: the class
/// `average` is no summary.
fn label(sheet: &Sheet, row: usize) -> Option<String> {
    let (column, text) = (0..sheet.names.len().min(3))
        .map(|column| (column, sheet.text(column, row)))
        .find(|(_, text)| !text.is_empty())?;
    let could_summarise = names::is_summary_row(&text) || names::is_key_row(&text);
    let recurs = || {
        sheet.rows.clone().take(5000).any(|other| other != row && sheet.text(column, other) == text)
    };
    match text.contains(char::is_alphabetic) {
        true if could_summarise && recurs() => Some(String::new()),
        true => Some(text.into()),
        false => (column == 0).then(String::new),
    }
}

/// Whether the last row holds `of` the rows above it, in most columns where it has a number.
fn last_row_is(sheet: &Sheet, tolerance: f64, of: impl Fn(&[f64]) -> f64) -> bool {
    let last = sheet.rows.end - 1;
    let verdict = |column: usize| {
        let number =
            |row| sheet.number(sheet.columns[column].cell(row), &[]).filter(|x| !x.is_nan());
        let claimed = number(last)?;
        let people = (sheet.rows.start..last)
            .filter(|&row| row + 8 < last || !names::is_summary_row(&sheet.text(0, row)));
        Some((claimed - of(&people.filter_map(number).collect_vec())).abs() <= tolerance)
    };
    let verdicts = (0..sheet.names.len()).filter_map(verdict).take(8).collect_vec();
    sheet.rows.len() > 3 && !verdicts.is_empty() && verdicts.iter().all(|&holds| holds)
}

/// `Max` and `Min` are also people's names, so the row must bear its label out and stand beside
/// another summary or under numbers.
fn is_extreme(sheet: &Sheet, label: &str) -> bool {
    let above = sheet.text(0, sheet.rows.end - 2);
    let in_company = names::is_summary_row(&above)
        || names::is_one_of(&above, &["max", "min", "n"])
        || !above.contains(char::is_alphabetic);
    let matches = |words: &[&str], of: fn(&[f64]) -> f64| {
        names::is_one_of(label, words) && in_company && last_row_is(sheet, 0.0, of)
    };
    matches(&["max", "highest"], |x| cutbench_stats::greatest(x.iter().copied()))
        || matches(&["min", "lowest"], |x| cutbench_stats::least(x.iter().copied()))
        || names::is_one_of(label, &["n"])
            && in_company
            && last_row_is(sheet, 2.0, |x| x.len() as f64)
            && sheet.rows.len() > 12
}

/// In any language: the last row has the means, with fractions where the rows above have none.
fn is_mean_of_whole_numbers(sheet: &Sheet, label: &str) -> Result<bool> {
    let stands_out = |column: usize| {
        let has_fraction = |row| {
            sheet
                .number(sheet.columns[column].cell(row), &[])
                .is_some_and(|x| x.fract().abs() > 0.0)
        };
        let mut upwards = sheet.rows.clone().rev().take(50).map(has_fraction);
        upwards.next() == Some(true) && upwards.skip(3).all(|fraction| !fraction)
    };
    let fits = sheet.rows.len() > 5
        && (0..sheet.names.len()).any(stands_out)
        && last_row_is(sheet, 0.051, |x| cutbench_stats::mean(x.iter().copied()));
    let last = sheet.rows.end - 1;
    let numbers = sheet.columns.iter().filter_map(|column| sheet.number(column.cell(last), &[]));
    // One score alone, in halves or quarters, is as a teacher might give it.
    if fits && numbers.filter(|x| !x.is_nan()).exactly_one().is_ok_and(|x| (4.0 * x).fract() == 0.0)
    {
        bail!(
            "{}, line {}: `{}` could be a person or the mean of the rows above; remove the row if it is the mean, and otherwise move it up",
            sheet.source,
            sheet.line(last),
            excerpt(label)
        );
    }
    Ok(fits)
}

fn is_unlabelled_summary(sheet: &Sheet) -> bool {
    let has_ids = !sheet.text(0, sheet.rows.end - 2).is_empty()
        && sheet.text(0, sheet.rows.end - 1).is_empty();
    has_ids
        && (last_row_is(sheet, 1e-6, |x| x.iter().sum())
            || last_row_is(sheet, 0.0051, |x| cutbench_stats::mean(x.iter().copied())))
}

/// Whether the first column counts the rows. The fewer the rows, the plainer the count must be.
pub fn are_numbered(sheet: &Sheet) -> bool {
    let whole = |cell| sheet.number(cell, &[]).filter(|x| x.fract() == 0.0);
    let Some(numbers) =
        sheet.columns[0].map(sheet.rows.clone(), whole).collect::<Option<Vec<f64>>>()
    else {
        return false;
    };
    let (n, low, high) = (
        numbers.len(),
        cutbench_stats::least(numbers.iter().copied()),
        cutbench_stats::greatest(numbers.iter().copied()),
    );
    let padded = sheet.rows.clone().take(100).any(|row| sheet.text(0, row).starts_with("00"));
    let (consecutive, rising) = (high - low == (n - 1) as f64, numbers.is_sorted());
    let from_the_start = low == 0.0 || low == 1.0;
    padded
        || consecutive && (n >= 10 || n >= 5 && rising && from_the_start)
        || n >= 30 && rising && from_the_start && high < 1.25 * n as f64
}

/// Two rows with the same value in a column, if there are any. Blanks do not count.
pub fn repeat(sheet: &Sheet, column: usize) -> Option<(usize, usize)> {
    let cells = || sheet.rows.clone().map(|row| sheet.columns[column].cell(row));
    let rising = |(a, b): (Cell, Cell)| match (a, b) {
        (Cell::Text(a), Cell::Text(b)) => (a.len(), a) < (b.len(), b),
        _ => false,
    };
    if sheet.columns[column].rises(sheet.rows.clone()) || cells().tuple_windows().all(rising) {
        return None;
    }
    let mut seen = foldhash::HashMap::default();
    cells().zip(sheet.rows.clone()).find_map(|(cell, row)| {
        let key = match cell {
            Cell::Number(number) => Ok(number.to_bits()),
            Cell::Text(text) if is_missing(text) => return None,
            Cell::Text(text) => Err(text),
        };
        seen.insert(key, row).map(|earlier| (earlier, row))
    })
}
