//! Opens a plugin's library file. It is inspected first, since the system's loader runs a
//! foreign library's code and dies on a truncated one.

use anyhow::{Result, anyhow, bail};
use cutbench_sdk::abi::abi_stable::library::{AbiHeaderRef, LibHeader, LibraryError};
use cutbench_sdk::abi::{ENTRY_PREFIX, RootRef};
use object::{Object, ObjectSegment};
use std::path::Path;

pub const REBUILD: &str = "rebuild it with the SDK that `cutbench plugin new` writes";

/// The root of each plugin in a library whose contents are `bytes`.
pub fn open(path: &Path, bytes: &[u8]) -> Result<Vec<RootRef>> {
    let symbols = entry_symbols(bytes)?;
    // A path without a folder would be sought along the system's library path.
    let path = path.canonicalize()?;
    #[allow(unsafe_code)]
    // SAFETY: opening runs the library's initialisers. It is a plugin that the user chose to run.
    let library = unsafe { libloading::Library::new(&path) }?;
    // Its tables are used until the process ends.
    let library: &'static libloading::Library = Box::leak(Box::new(library));
    let open_entry = |symbol: &String| {
        #[allow(unsafe_code)]
        // SAFETY: a symbol with this prefix is a `LibHeader`, which starts with the `AbiHeader`
        // that `upgrade` checks before anything else is read.
        let header: AbiHeaderRef = *unsafe { library.get(symbol.as_bytes()) }?;
        root(header.upgrade().map_err(mismatch)?)
    };
    symbols.iter().map(open_entry).collect()
}

pub fn root(header: &LibHeader) -> Result<RootRef> {
    header.init_root_module().map_err(mismatch)
}

/// The raw report of a layout mismatch runs to hundreds of lines.
fn mismatch(fault: LibraryError) -> anyhow::Error {
    match fault {
        LibraryError::IncompatibleVersionNumber { expected_version, actual_version, .. } => {
            anyhow!(
                "it was built for ABI {actual_version}, and this cutbench has ABI {expected_version}; {REBUILD}"
            )
        }
        _ => anyhow!("it was built for another ABI than this cutbench's; {REBUILD}"),
    }
}

fn entry_symbols(bytes: &[u8]) -> Result<Vec<String>> {
    if object::FileKind::parse(bytes).is_err() {
        bail!("it is not a library or a script that cutbench can run");
    }
    let damaged = || anyhow!("the library is truncated or damaged; build or copy it again");
    let file = object::File::parse(bytes).map_err(|_| damaged())?;
    if file.segments().any(|segment| segment.data().is_err()) {
        return Err(damaged());
    }
    let name = |export: object::Export| {
        Some(str::from_utf8(export.name().name()?).ok()?.trim_start_matches('_').to_owned())
    };
    let mut symbols: Vec<String> =
        file.exports().map_err(|_| damaged())?.flatten().filter_map(name).collect();
    symbols.retain(|symbol| symbol.starts_with(ENTRY_PREFIX));
    symbols.sort();
    if symbols.is_empty() {
        bail!(
            "it is not a cutbench plugin: it has no `{ENTRY_PREFIX}` entry point, which `export_plugin!` makes"
        );
    }
    Ok(symbols)
}
