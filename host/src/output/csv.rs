//! A table as CSV that is safe to open in a spreadsheet.

use crate::table::{Field, Table};
use anyhow::Result;
use std::io::Write;

pub fn write(out: &mut dyn Write, table: &Table) -> Result<()> {
    let header: Vec<Field> = table.columns.iter().map(Field::from).collect();
    out.write_all(&lines([header.into()].into_iter())?)?;
    super::parts::write(out, table.len(), |rows| lines(rows.map(|row| table.row(row).fields)))
}

fn lines<'a>(rows: impl Iterator<Item = std::borrow::Cow<'a, [Field]>>) -> Result<Vec<u8>> {
    let (mut writer, mut text) = (csv::Writer::from_writer(Vec::new()), String::new());
    let mut record = csv::ByteRecord::new();
    for fields in rows {
        record.clear();
        for field in fields.iter() {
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
            record.push_field(text.as_bytes());
        }
        writer.write_byte_record(&record)?;
    }
    Ok(writer.into_inner()?)
}
