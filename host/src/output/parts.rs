//! Writes a long table in parts, which other threads make while earlier ones are written.

use anyhow::Result;
use rayon::prelude::*;
use std::io::Write;
use std::ops::Range;

const ROWS_A_PART: usize = 1024;
const PARTS_A_WAVE: usize = 32;

/// `text` gives the text of some of the rows.
pub fn write(
    out: &mut dyn Write,
    rows: usize,
    text: impl Fn(Range<usize>) -> Result<Vec<u8>> + Sync,
) -> Result<()> {
    if rows <= ROWS_A_PART {
        return Ok(out.write_all(&text(0..rows)?)?);
    }
    let starts: Vec<usize> = (0..rows).step_by(ROWS_A_PART).collect();
    let part = |&start: &usize| text(start..rows.min(start + ROWS_A_PART));
    let mut ready: Vec<Vec<u8>> = Vec::new();
    for wave in starts.chunks(PARTS_A_WAVE).chain([&[][..]]) {
        let mut next = Ok(Vec::new());
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next = wave.par_iter().map(part).collect());
            ready.iter().try_for_each(|text| out.write_all(text))
        })?;
        ready = next?;
    }
    Ok(())
}
