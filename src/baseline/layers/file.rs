//! A baseline's file, together with the files that it extends.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::combine::combine;
use super::subtract::subtract;
use crate::baseline::format::baseline::Baseline;
use crate::baseline::format::document::Document;
use crate::baseline::format::names::Names;
use crate::baseline::format::origins::Origins;
use crate::baseline::text::edit::rewrite;
use crate::baseline::text::yaml::Layer;
use crate::error::Error;
use crate::model::Scope;

/// A longer chain of `extends` is surely a mistake.
const MAX_LEVELS: usize = 16;

#[derive(Debug, Clone)]
pub(crate) struct BaselineFile {
    /// The file as it is written.
    pub own: Layer,
    /// Every file that this one extends, directly or not. Each is listed once, after the files that it extends
    /// itself.
    ancestors: Vec<Layer>,
    /// All the layers combined.
    pub baseline: Baseline,
}

impl Baseline {
    /// Reads a baseline's file, and those that it `extends`.
    ///
    /// # Errors
    ///
    /// As [`from_yaml`](Self::from_yaml), and if a file cannot be read or the files extend each other in a circle.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(BaselineFile::read(path.as_ref())?.baseline)
    }
}

impl BaselineFile {
    /// Reads a baseline that runs can be judged by, so one that has stages.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let file = Self::read_allowing_no_stages(path)?;
        file.ensure_has_stages()?;
        Ok(file)
    }

    /// Reads a file that may have no stages, because it is only there to be extended.
    pub fn read_allowing_no_stages(path: &Path) -> Result<Self, Error> {
        let own = Layer::read(path)?;
        let mut search = ParentSearch::default();
        search.visit_parents(&own)?;
        Self::resolve(own, search.found)
    }

    /// A new, unwritten file that has nothing but `extends`.
    pub fn extending(path: &Path, parents: &[PathBuf]) -> Result<Self, Error> {
        let mut search = ParentSearch::default();
        let mut document = Document::empty("");
        for parent in parents {
            search.visit(Layer::read(parent)?)?;
            document.extends.0.push(relative(parent, path));
        }
        Self::resolve(
            Layer {
                path: path.to_string_lossy().into_owned(),
                document: Arc::new(document),
                ..Layer::default()
            },
            search.found,
        )
    }

    /// Like [`extending`](Self::extending), for a parent that is not written yet either and will be saved as
    /// `name` in the same folder.
    pub fn extending_unwritten(name: &str, core: &Document) -> Result<Self, Error> {
        let document = Document { extends: Names::one(name), ..Document::empty("") };
        let core = Layer { path: name.to_owned(), document: Arc::new(core.clone()), ..Layer::default() };
        Self::resolve(Layer { document: Arc::new(document), ..Layer::default() }, vec![core])
    }

    fn resolve(own: Layer, ancestors: Vec<Layer>) -> Result<Self, Error> {
        let (mut combined, mut origins, mut remarks) = (Document::empty(""), Origins::default(), Vec::new());
        for layer in ancestors.iter().chain([&own]) {
            if combined.scope == Scope::Restart
                && layer.document.scope == Scope::Full
                && layer.has_key("scope")
            {
                let cause = "it inherits `scope: restart`, which cannot be widened; move that to the files that need it";
                return Err(layer.error("scope", None, cause));
            }
            let own_remarks = combine(&mut combined, &layer.document);
            remarks.extend(own_remarks.iter().map(|remark| format!("in {}, {remark}", layer.path)));
            origins.overlay(&layer.origins);
        }
        if combined.name.is_empty() {
            combined.name =
                Path::new(&own.path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        (origins.is_layered, origins.path) = (!ancestors.is_empty(), Some(own.path.clone()));
        // For a file that extends nothing, the two are usually equal, and one copy is enough.
        let combined = if combined == *own.document { Arc::clone(&own.document) } else { Arc::new(combined) };
        let mut baseline = Baseline::from_shared(combined);
        (baseline.origins, baseline.remarks) = (Arc::new(origins), remarks);
        Ok(Self { own, ancestors, baseline })
    }

    /// Whether each file still has the text that was read from it.
    pub fn is_unchanged_on_disk(&self) -> bool {
        let is_unchanged =
            |layer: &Layer| fs::read(&layer.path).is_ok_and(|bytes| bytes == layer.text.as_bytes());
        self.ancestors.iter().chain([&self.own]).all(is_unchanged)
    }

    pub fn ensure_has_stages(&self) -> Result<(), Error> {
        self.baseline.ensure_has_stages().map_err(|cause| self.own.error("stages", None, cause))
    }

    /// The paths of the files that this one extends, the nearest last.
    pub fn parents(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.ancestors.iter().map(|layer| layer.path.as_str())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.parents().chain([self.own.path.as_str()])
    }

    pub fn extends_file(&self, other: &Self) -> bool {
        self.ancestors.iter().any(|layer| is_same_file(layer, &other.own))
    }

    /// The combination of the files that this one extends.
    pub fn inherited(&self) -> Document {
        let mut inherited = Document::empty("");
        self.ancestors.iter().for_each(|layer| _ = combine(&mut inherited, &layer.document));
        inherited
    }

    /// What this file must contain to give the baseline `combined`.
    pub fn layer_for(&self, combined: &Document) -> Document {
        subtract(combined, &self.inherited(), &self.own.document)
    }

    /// This file after the smallest edit that makes it give the baseline `combined`.
    pub fn edited(&self, combined: &Document) -> Result<Layer, Error> {
        self.rewritten(&self.planned(combined))
    }

    /// What [`edited`](Self::edited) would give, but still with the old text.
    pub fn planned(&self, combined: &Document) -> Layer {
        let document = Document { name: self.own.document.name.clone(), ..self.layer_for(combined) };
        Layer { document: Arc::new(document), ..self.own.clone() }
    }

    /// This file with its text edited to say what was [`planned`](Self::planned).
    pub fn rewritten(&self, planned: &Layer) -> Result<Layer, Error> {
        rewrite(&self.own, &planned.document)
    }

    /// The same baseline with one of its files replaced.
    pub fn with_layer(&self, changed: &Layer) -> Result<Self, Error> {
        let current =
            |layer: &Layer| if is_same_file(layer, changed) { changed.clone() } else { layer.clone() };
        Self::resolve(current(&self.own), self.ancestors.iter().map(current).collect())
    }
}

fn is_same_file(one: &Layer, other: &Layer) -> bool {
    one.path == other.path
        || one.real_path.as_ref().is_some_and(|real| Some(real) == other.real_path.as_ref())
}

/// Finds the files that a baseline extends, and refuses a cycle.
#[derive(Default)]
struct ParentSearch {
    found: Vec<Layer>,
    /// The chain of files that led to the current one.
    chain: Vec<Layer>,
}

impl ParentSearch {
    fn visit(&mut self, layer: Layer) -> Result<(), Error> {
        if !self.found.iter().any(|found| is_same_file(found, &layer)) {
            self.visit_parents(&layer)?;
            self.found.push(layer);
        }
        Ok(())
    }

    fn visit_parents(&mut self, layer: &Layer) -> Result<(), Error> {
        self.chain.push(Layer {
            path: layer.path.clone(),
            real_path: layer.real_path.clone(),
            ..Layer::default()
        });
        for (index, name) in layer.document.extends.iter().enumerate() {
            let error = |cause: String| layer.error("extends", Some(index), cause);
            let path = resolve_against(Path::new(&layer.path), name);
            if self.chain.len() > MAX_LEVELS {
                return Err(error(format!(
                    "`extends` goes more than {MAX_LEVELS} levels deep from {}",
                    self.chain[0].path
                )));
            }
            if !path.is_file() {
                let cause = if path.exists() { "is no file" } else { "does not exist" };
                return Err(error(format!(
                    "it extends {}, which {cause}; the path is relative to this file",
                    path.display()
                )));
            }
            let parent = Layer::read(&path)?;
            if let Some(start) = self.chain.iter().position(|earlier| is_same_file(earlier, &parent)) {
                let circle =
                    self.chain[start..].iter().chain([&parent]).map(|layer| &layer.path).join(" extends ");
                return Err(error(format!("`extends` forms a cycle: {circle}")));
            }
            self.visit(parent)?;
        }
        self.chain.pop();
        Ok(())
    }
}

/// Resolves `name` relative to `file`. It removes `.` and `..`, since CI matches annotations by the plain path.
fn resolve_against(file: &Path, name: &str) -> PathBuf {
    let real = fs::canonicalize(file).ok().filter(|_| file.is_symlink());
    let mut path = real.as_deref().unwrap_or(file).parent().unwrap_or(Path::new("")).to_owned();
    for step in Path::new(name).components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() && !path.is_symlink() => _ = path.pop(),
            _ => path.push(step),
        }
    }
    path
}

/// The path of `target`, relative to the file `from`.
fn relative(target: &Path, from: &Path) -> String {
    let folder = from.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let real = fs::canonicalize(target).ok().zip(fs::canonicalize(folder).ok());
    let path = real.and_then(|(target, folder)| pathdiff::diff_paths(target, folder));
    path.as_deref().unwrap_or(target).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
