//! The plugins that are loaded and the methods that they hold. A bundled plugin comes through
//! the same entry point and tables as one from a file.

mod calls;
mod library;
mod places;
mod setup;

pub use calls::{Caller, Scores};
pub use places::{locate, user_plugins};
pub use setup::{Setup, unknown_parameter};

use crate::wording::{excerpt, suggest};
use anyhow::{Context, Result, anyhow, bail};
use cutbench_sdk::abi::abi_stable::library::LibHeader;
use cutbench_sdk::abi::{AlgorithmV1, IndexV1, Interface, LoaderV1, PluginV1, RankingV1, RootRef};
use cutbench_sdk::{Descriptor, Direction, Kind, Need, PluginDescription};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

static BUNDLED: &[&LibHeader] = &[
    &cutbench_indices::ENTRY,
    &cutbench_algorithms::ENTRY,
    &cutbench_ranking::ENTRY,
    &cutbench_scripts::ENTRY,
];

pub struct Plugin {
    pub name: String,
    pub version: String,
    /// The file that it came from, and that file's hash; nothing if it is bundled.
    pub file: Option<(PathBuf, String)>,
    pub environment: BTreeMap<String, String>,
}

pub struct Method {
    pub descriptor: Descriptor,
    pub plugin: Arc<Plugin>,
    table: Table,
}

#[derive(Clone, Copy)]
enum Table {
    Index(&'static IndexV1),
    Algorithm(&'static AlgorithmV1),
    Ranking(&'static RankingV1),
}

#[derive(Default)]
pub struct Registry {
    methods: Vec<Arc<Method>>,
    /// Ids and aliases.
    names: BTreeMap<String, usize>,
    /// The hashes of the files loaded.
    files: Vec<String>,
    /// The plugins that run methods kept in other files.
    loaders: Vec<(RootRef, &'static LoaderV1)>,
}

impl Plugin {
    pub fn origin(&self) -> String {
        self.file
            .as_ref()
            .map_or(format!("the bundled {}", self.name), |(path, _)| path.display().to_string())
    }
}

fn table<T: Interface>(root: RootRef) -> Result<&'static T> {
    let offered = root.query()(T::NAME.into())
        .into_option()
        .with_context(|| format!("it has no `{}` table", T::NAME))?;
    offered.open().map_err(|_| {
        anyhow!(
            "its `{}` table has another layout than this cutbench's; {}",
            T::NAME,
            library::REBUILD
        )
    })
}

impl Registry {
    pub fn bundled() -> Result<Self> {
        let mut registry = Self::default();
        for header in BUNDLED {
            registry.add_root(library::root(header)?, None)?;
        }
        Ok(registry)
    }

    /// Loads a plugin's file. The same bytes are loaded only once.
    pub fn load(&mut self, path: &Path) -> Result<()> {
        let mut load = || {
            let bytes = std::fs::read(path)?;
            let hash = crate::hashing::of_file(&bytes);
            if self.files.contains(&hash) {
                return Ok(());
            }
            self.files.push(hash.clone());
            let file = Some((path.to_owned(), hash));
            for (root, loader) in self.loaders.clone() {
                let opened = (loader.open)(path.to_string_lossy().as_ref().into())
                    .into_result()
                    .map_err(|failure| anyhow!("{failure}"))?;
                if let Some(description) = opened.into_option() {
                    return self.add(root, &description, file);
                }
            }
            for root in library::open(path, &bytes)? {
                self.add_root(root, file.clone())?;
            }
            anyhow::Ok(())
        };
        load().with_context(|| format!("cannot load the plugin {}", path.display()))
    }

    fn add_root(&mut self, root: RootRef, file: Option<(PathBuf, String)>) -> Result<()> {
        let description = (table::<PluginV1>(root)?.describe)()
            .into_result()
            .map_err(|failure| anyhow!("it {failure}"))?;
        self.loaders.extend(table(root).ok().map(|loader| (root, loader)));
        self.add(root, &description, file)
    }

    fn add(
        &mut self,
        root: RootRef,
        description: &str,
        file: Option<(PathBuf, String)>,
    ) -> Result<()> {
        let PluginDescription { name, version, methods, environment } =
            serde_json::from_str(description)
                .context("its description is not one that this cutbench understands")?;
        let plugin = Arc::new(Plugin { name, version, file, environment });
        let own = self.methods.len();
        for descriptor in methods {
            check(&descriptor)
                .with_context(|| format!("its method `{}`", excerpt(&descriptor.id)))?;
            // Checking a table's layout is slow, so it is done once for each kind.
            let alike =
                self.methods[own..].iter().find(|other| other.descriptor.kind == descriptor.kind);
            let table = match (alike, descriptor.kind) {
                (Some(other), _) => other.table,
                (None, Kind::Index) => Table::Index(table(root)?),
                (None, Kind::Algorithm) => Table::Algorithm(table(root)?),
                (None, Kind::Ranking) => Table::Ranking(table(root)?),
            };
            for name in std::iter::once(&descriptor.id).chain(&descriptor.aliases) {
                if let Some(first) = self.names.insert(name.replace('_', "-"), self.methods.len()) {
                    let owner = self
                        .methods
                        .get(first)
                        .map_or(plugin.origin(), |method| method.plugin.origin());
                    bail!(
                        "the id `{name}` is a duplicate: {owner} has it already; give the method another id"
                    );
                }
            }
            self.methods.push(Arc::new(Method { descriptor, plugin: plugin.clone(), table }));
        }
        Ok(())
    }

    pub fn methods(&self) -> impl Iterator<Item = &Arc<Method>> {
        self.methods.iter()
    }

    /// The names that a name stands for, each with whether it came from `all`.
    pub fn expand(&self, name: &str, kind: Kind) -> Vec<(String, bool)> {
        let all = self
            .methods()
            .filter(|method| method.descriptor.kind == kind)
            .map(|method| (method.descriptor.id.clone(), true));
        if name == "all" { all.collect() } else { vec![(name.into(), false)] }
    }

    /// A method by id or alias, whatever its case, and with `_` for `-`.
    pub fn find(&self, name: &str, kind: Option<Kind>) -> Result<&Arc<Method>> {
        let fits = |method: &Method| kind.is_none_or(|kind| method.descriptor.kind == kind);
        let wanted = kind.map_or("method".into(), |kind| kind.to_string());
        match self.named(name) {
            Some(method) if fits(method) => Ok(method),
            Some(method) => {
                bail!("`{name}` is not of the kind {wanted}, but {}", method.descriptor.kind)
            }
            None => {
                let known = self
                    .names
                    .iter()
                    .filter(|(_, at)| fits(&self.methods[**at]))
                    .map(|(name, _)| name);
                bail!(
                    "there is no {wanted} `{}`{} (`cutbench plugin list` shows them all)",
                    excerpt(name),
                    suggest(name, known)
                )
            }
        }
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Method>> {
        self.names.get(&name.trim().to_lowercase().replace('_', "-")).map(|&at| &self.methods[at])
    }
}

pub fn is_id(id: &str) -> bool {
    id.starts_with(|c: char| c.is_ascii_lowercase())
        && id
            .bytes()
            .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-' || b == b'_')
        && id != "all"
}

pub const ID_RULE: &str =
    "an id starts with a letter, and has only lower-case letters, digits, - and _";

/// Refuses a descriptor that contradicts itself.
fn check(descriptor: &Descriptor) -> Result<()> {
    if !std::iter::once(&descriptor.id).chain(&descriptor.aliases).all(|id| is_id(id)) {
        bail!(ID_RULE);
    }
    if descriptor.kind == Kind::Index && descriptor.direction.is_none() {
        bail!("an index must say whether low or high is better");
    }
    let of_a_level = |need: &Need| {
        [Need::Centres, Need::Squares, Need::Differences, Need::Answers].contains(need)
    };
    if descriptor.additive
        && (descriptor.direction != Some(Direction::Low)
            || !descriptor.needs.iter().all(of_a_level))
    {
        bail!(
            "an additive index is better when low, and needs only centres, squares, differences and answers"
        );
    }
    for parameter in &descriptor.parameters {
        if ["method", "k", "min_share"].contains(&parameter.name.as_str()) {
            bail!("the parameter name `{}` is taken by manifests", parameter.name);
        }
        if !parameter.default.is_null() && parameter.accepts.check(&parameter.default).is_none() {
            bail!("the default of `{}` is not {}", parameter.name, parameter.accepts);
        }
    }
    Ok(())
}
