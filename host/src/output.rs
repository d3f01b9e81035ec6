//! Results as text, one small file for each format.

mod csv;
pub mod folder;
pub mod json;
pub mod latex;
mod layouts;
mod markdown;
mod parts;
mod terminal;
pub mod view;
mod workbook;

use crate::results::{Results, spec};
use anyhow::{Result, bail};
use itertools::Itertools;
use std::io::Write;
use view::View;

crate::choices! {
    Format {
        /// For reading in a terminal
        Table,
        /// One object: each table's name, and its rows at full precision
        Json,
        /// The main table, or the one named with --table
        Csv,
        Markdown,
        /// For the booktabs package, with the best values in bold
        Latex,
    }
}

/// Which tables a command prints.
pub struct Choice {
    /// Those that are shown to people.
    pub shown: Vec<String>,
    /// The one that CSV gives, if it is not the first of those.
    pub main: Option<&'static str>,
    /// Detailed tables that JSON includes.
    pub extra: Vec<String>,
    /// Columns that are not shown to people.
    pub hidden: Vec<&'static str>,
    /// The user named them, so they are printed whole, and nothing else is.
    pub named: bool,
    /// A long output ends with its findings, so that they stay on the screen.
    pub findings_last: bool,
}

impl Choice {
    pub fn of(shown: &[&str]) -> Self {
        Self {
            shown: shown.iter().map(|&name| name.into()).collect(),
            main: None,
            extra: Vec::new(),
            hidden: Vec::new(),
            named: false,
            findings_last: false,
        }
    }
}

pub fn print(
    out: &mut dyn Write,
    results: &Results,
    choice: &Choice,
    format: Format,
) -> Result<()> {
    let shown = choice
        .shown
        .iter()
        .flat_map(|name| {
            results
                .tables()
                .filter(move |table| table.name == *name || spec(&table.name).name == name)
        })
        .collect_vec();
    if let Some(missing) = choice
        .shown
        .iter()
        .find(|name| choice.named && !shown.iter().any(|table| table.name.starts_with(*name)))
    {
        bail!(
            "this run has no table `{missing}`; it has {}",
            results.tables().map(|table| &table.name).join(", ")
        );
    }
    let (findings, short) = (
        if choice.named { &[] } else { &results.findings[..] },
        format == Format::Table && !choice.named,
    );
    let views = || {
        shown
            .iter()
            .flat_map(|table| View::all(table, choice.named, short, &choice.hidden))
            .collect_vec()
    };
    match format {
        Format::Json if choice.named => json::write(out, shown.iter().copied()),
        Format::Json => json::write(out, results.usual(&choice.extra)),
        Format::Csv if choice.named && shown.len() > 1 => bail!(
            "CSV holds one table, and there are {}; name one, or use --out",
            shown.iter().map(|table| &table.name).join(", ")
        ),
        Format::Csv => choice
            .main
            .filter(|_| !choice.named)
            .and_then(|main| results.table(main))
            .or(shown.first().copied())
            .map_or(Ok(()), |table| csv::write(out, table)),
        Format::Table => {
            Ok(out.write_all(terminal::page(findings, &views(), choice.findings_last).as_bytes())?)
        }
        Format::Markdown => Ok(out.write_all(markdown::page(findings, &views()).as_bytes())?),
        Format::Latex => Ok(out.write_all(latex::page(findings, &views()).as_bytes())?),
    }
}
