//! From a file to a [`Sheet`] of named, compact columns. Every command reads through here; what
//! the columns mean is decided in [`crate::data`].

mod chunks;
mod column;
mod delimited;
mod dialect;
mod digits;
mod head;
mod iteman;
pub mod names;
mod number;
mod parser;
mod pivot;
mod regular;
mod sheet;
mod source;
mod workbook;

pub use column::{Cell, Coded, Column, byte_counts};
pub use number::{Decimal, is_missing};
pub use sheet::Sheet;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// How a file is laid out, for the rare file where that cannot be told from the file itself.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[command(next_help_heading = "File format (detected unless given)")]
pub struct Format {
    /// The workbook's sheet, by name or number
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "crate::lenient::word")]
    pub sheet: Option<String>,
    /// The character between cells, or `tab` or `space`
    #[arg(long, value_name = "CHAR")]
    pub separator: Option<String>,
    /// The decimal mark
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Decimal>,
    /// The text encoding, such as windows-1252
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The line that holds the column names; 0 if there is none
    #[arg(long, value_name = "LINE")]
    pub header: Option<usize>,
}

/// Reads a file, or standard input for `-`.
pub fn file(path: &Path, format: &Format) -> Result<Sheet> {
    let name =
        if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
    match source::open(path, &name, format)? {
        source::Content::Text(text) => {
            delimited::read(text, path.metadata().map_or(0, |facts| facts.len()), name, format)
        }
        source::Content::Workbook(bytes) => workbook::read(bytes, name, format),
    }
}

/// Reads comma-separated text that cutbench made itself.
pub fn text(csv: &[u8], name: String, format: &Format) -> Result<Sheet> {
    delimited::read(
        csv,
        csv.len() as u64,
        name,
        &Format { separator: Some(",".into()), ..format.clone() },
    )
}
