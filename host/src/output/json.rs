//! Tables as one JSON object, with a row to a line.

use crate::table::Table;
use anyhow::Result;
use std::io::Write;

pub fn write<'a>(out: &mut dyn Write, tables: impl Iterator<Item = &'a Table>) -> Result<()> {
    write_tables(out, tables)?;
    Ok(writeln!(out)?)
}

pub fn write_tables<'a>(
    out: &mut dyn Write,
    tables: impl Iterator<Item = &'a Table>,
) -> Result<()> {
    write!(out, "{{")?;
    for (number, table) in tables.enumerate() {
        write!(
            out,
            "{}\n  {}: [",
            if number > 0 { "," } else { "" },
            serde_json::to_string(&table.name)?
        )?;
        super::parts::write(out, table.len(), |rows| {
            let mut text = Vec::new();
            for row in rows {
                text.extend_from_slice(if row > 0 { b",\n    " } else { b"\n    " });
                serde_json::to_writer(&mut text, &table.row(row))?;
            }
            Ok(text)
        })?;
        write!(out, "\n  ]")?;
    }
    Ok(write!(out, "\n}}")?)
}
