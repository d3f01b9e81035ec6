//! A table as CSV that is safe to open in a spreadsheet.

use crate::table::{Field, Record, Table};
use anyhow::Result;
use std::io::Write;

pub fn write(out: &mut dyn Write, table: &Table) -> Result<()> {
    let names = table.columns.iter().map(Field::from).collect();
    out.write_all(&lines(std::iter::once(Record { columns: &[], fields: names }))?)?;
    super::parts::write(out, table.len(), |rows| lines(rows.map(|row| table.row(row))))
}

fn lines<'a>(rows: impl Iterator<Item = Record<'a>>) -> Result<Vec<u8>> {
    let (mut writer, mut text) = (csv::Writer::from_writer(Vec::new()), String::new());
    for row in rows {
        for field in row.fields.iter() {
            text.clear();
            field.spell(&mut text);
            // A spreadsheet would run this as a formula; an apostrophe keeps it text.
            let is_number =
                field.number().is_some() || matches!(field.list(), [one] if one.number().is_some());
            if !is_number
                && (text.starts_with(['\t', '\r'])
                    || text.trim_start().starts_with(['=', '+', '-', '@']))
            {
                text.insert(0, '\'');
            }
            writer.write_field(&text)?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    Ok(writer.into_inner()?)
}
