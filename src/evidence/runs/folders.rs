//! Finds the folders that lie among clusters' folders and gave no run, as when one cluster's collection failed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use itertools::Itertools;

use super::membership::Membership;
use super::skipped::{SkipReason, Skipped};
use crate::error::Error;
use crate::input::{Exclusion, Location, NonLog};
use crate::model::words;

/// What was found under one argument.
#[derive(Default)]
pub(super) struct FolderContents<'a> {
    /// For each run, its first file and what its log says about its cluster.
    pub runs: Vec<(&'a Location, Option<&'a Membership>)>,
    /// All files that are part of a run.
    pub used: Vec<&'a Location>,
    pub skipped: Vec<&'a Skipped>,
}

/// A folder that gave no run.
pub(super) struct FolderWithoutRun {
    location: Location,
    /// The folder is probably a failed collection, and not something else such as a folder of reports.
    pub is_a_cluster_folder: bool,
}

impl FolderWithoutRun {
    pub fn error(&self) -> Error {
        let glob = words::shell(&Exclusion::glob_for(&self.location, 1));
        let cause = format!(
            "it lies among clusters' folders, but has no kube-apiserver log; collect it again, or leave it out with --exclude {glob}"
        );
        Error::log(&self.location.to_string(), cause)
    }

    pub fn notice(&self) -> String {
        format!("{} is not judged: it has no kube-apiserver log", self.location)
    }
}

/// The folders and archives that lead to a file, innermost first.
pub(super) fn folders_above(file: &Location) -> impl Iterator<Item = Location> + use<> {
    let parent = |inner: &Location| Some(inner.clone().parent()).filter(|parent| parent != inner);
    std::iter::successors(parent(file), parent)
}

pub(super) fn find(argument: &str, contents: &FolderContents<'_>) -> Vec<FolderWithoutRun> {
    if contents.runs.len() < 2 {
        return Vec::new();
    }
    let argument = Location::new(argument);
    let parents = parents_of_clusters(&argument, contents);
    let unused = unused_folders(&argument, contents, parents.keys().flat_map(subfolders_on_disk));

    let mut found = Vec::new();
    for (parent, folders) in unused.into_iter().into_group_map_by(|(folder, _)| folder.clone().parent()) {
        let Some(clusters) = parents.get(&parent) else { continue };
        let (common_stem, are_few) = (common_stem(clusters.keys()), folders.len() <= clusters.len());
        for (location, reasons) in folders {
            let is_blank = |reason: &&SkipReason| {
                matches!(reason, SkipReason::NotALog(NonLog::Empty | NonLog::ClientError))
            };
            let is_a_cluster_folder = match &common_stem {
                _ if reasons.contains(&&SkipReason::NotALog(NonLog::Baseline)) => false,
                _ if reasons.iter().all(is_blank) => true,
                Some(stem) => name(&location).starts_with(stem),
                None => are_few,
            };
            found.push(FolderWithoutRun { location, is_a_cluster_folder });
        }
    }
    found.sort_by(|a, b| a.location.cmp(&b.location));
    found
}

fn folders_between<'a>(file: &Location, argument: &'a Location) -> impl Iterator<Item = Location> + use<'a> {
    folders_above(file).take_while(move |folder| folder != argument)
}

/// The folders whose subfolders hold separate clusters. Each comes with those subfolders, and one run of each.
fn parents_of_clusters<'a>(
    argument: &Location,
    contents: &FolderContents<'a>,
) -> BTreeMap<Location, BTreeMap<Location, Option<&'a Membership>>> {
    let mut parents = BTreeMap::<_, BTreeMap<_, _>>::new();
    for &(file, membership) in &contents.runs {
        for folder in folders_between(file, argument) {
            parents.entry(folder.clone().parent()).or_default().insert(folder, membership);
        }
    }
    parents.retain(|_, folders| {
        folders
            .values()
            .tuple_windows()
            .any(|(a, b)| a.zip(*b).is_none_or(|(a, b)| a.is_surely_apart_from(b)))
    });
    parents
}

/// The folders that gave neither a run nor an error, each with the reasons why its files were skipped.
fn unused_folders<'a>(
    argument: &Location,
    contents: &FolderContents<'a>,
    on_disk: impl Iterator<Item = Location>,
) -> BTreeMap<Location, Vec<&'a SkipReason>> {
    let mut explained: BTreeSet<_> =
        contents.used.iter().flat_map(|file| folders_between(file, argument)).collect();
    let mut unused: BTreeMap<_, _> = on_disk.map(|folder| (folder, Vec::new())).collect();
    for file in &contents.skipped {
        let is_reported = file.error().is_some() || matches!(file.reason, SkipReason::Duplicate(_));
        if is_reported || file.reason == SkipReason::Excluded {
            explained.insert(file.location.clone());
        }
        for folder in folders_between(&file.location, argument) {
            if is_reported {
                explained.insert(folder.clone());
            }
            unused.entry(folder).or_default().push(&file.reason);
        }
    }
    unused.retain(|folder, reasons| {
        let is_excluded =
            !reasons.is_empty() && reasons.iter().all(|reason| **reason == SkipReason::Excluded);
        !explained.contains(folder) && !is_excluded && !name(folder).starts_with('.')
    });
    unused
}

/// Empty folders are found only this way, since no file leads to them.
fn subfolders_on_disk(folder: &Location) -> Vec<Location> {
    let entries = fs::read_dir(folder.path()).into_iter().flatten().flatten();
    let subfolders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    subfolders.map(|entry| Location::new(entry.path())).collect()
}

fn name(folder: &Location) -> String {
    folder.steps().pop().unwrap_or_default().into_owned()
}

/// `night-` for `night-01` and `night-02`.
fn common_stem<'a>(folders: impl Iterator<Item = &'a Location>) -> Option<String> {
    let stem =
        |folder| name(folder).split_once(|c: char| c.is_ascii_digit()).map(|(stem, _)| stem.to_owned());
    folders.map(stem).all_equal_value().ok().flatten().filter(|stem| !stem.is_empty())
}
