//! The tables that a run gives, and how each is made from the engine's outcomes.

mod catalogue;
pub mod findings;
pub mod grid;
pub mod items;
pub mod leaderboard;
mod measure;
pub mod people;
pub mod profiles;
pub mod rankings;
pub mod reading;
pub mod standards;

pub use catalogue::{Reach, TABLES, spec};
pub use measure::Measure;

use crate::table::{Row, Table};

/// Refuses the name of a table that there never is.
pub fn check_table(name: &str) -> anyhow::Result<()> {
    let known = TABLES.iter().map(|table| table.name);
    anyhow::ensure!(
        !spec(name).name.is_empty(),
        "there is no table `{name}`{}",
        crate::wording::suggest(name, known)
    );
    Ok(())
}

#[derive(Default)]
pub struct Results {
    tables: Vec<Table>,
    /// What the run found, in sentences.
    pub findings: Vec<String>,
    /// Why each failed cell failed.
    pub failures: Vec<String>,
}

impl Results {
    pub fn table_mut(&mut self, name: &str) -> &mut Table {
        let at = self.tables.iter().position(|table| table.name == name).unwrap_or_else(|| {
            let place = |name: &str| TABLES.iter().position(|known| known.name == spec(name).name);
            let at = self.tables.partition_point(|table| place(&table.name) <= place(name));
            self.tables.insert(at, Table::new(name));
            at
        });
        &mut self.tables[at]
    }

    pub fn add(&mut self, table: &str, row: Row) {
        self.table_mut(table).push(row);
    }

    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }

    /// The rows of a table; none if there is no such table.
    pub fn rows(&self, name: &str) -> impl Iterator<Item = crate::table::Record<'_>> + Clone {
        self.table(name).into_iter().flat_map(Table::rows)
    }

    /// In the catalogue's order.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter()
    }

    /// Those that are printed and snapshot: the usual ones, and any that are asked for.
    pub fn usual<'a>(&'a self, asked: &'a [String]) -> impl Iterator<Item = &'a Table> {
        self.tables().filter(|table| {
            spec(&table.name).reach != Reach::Detail
                || asked.iter().any(|name| name == spec(&table.name).name)
        })
    }

    pub fn remove(&mut self, name: &str) {
        self.tables.retain(|table| table.name != name);
    }

    pub fn append(&mut self, other: Self) {
        other
            .tables
            .into_iter()
            .for_each(|table| self.table_mut(&table.name.clone()).append(table));
        self.findings.extend(other.findings);
        self.failures.extend(other.failures);
    }
}
