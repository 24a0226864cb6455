//! Finds the folders that lie among clusters' folders and gave no run, as when one cluster's collection failed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use itertools::Itertools;

use super::membership::Membership;
use super::skipped::{SkipReason, Skipped};
use crate::error::Error;
use crate::input::{Exclusion, Location, Lookalike};
use crate::model::words;

/// What one argument's reading gave.
#[derive(Default)]
pub(super) struct FolderContents<'a> {
    /// Each run's log, or without one its first file, and what the log says of its cluster.
    pub runs: Vec<(&'a Location, Option<&'a Membership>)>,
    /// All files that are part of a run.
    pub used: Vec<&'a Location>,
    pub skipped: Vec<&'a Skipped>,
}

/// A folder that gave no run.
pub(super) struct FolderWithoutRun {
    location: Location,
    /// It looks like a cluster's folder. Otherwise it is probably something else, such as a folder of reports.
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
    let inside = |file: &Location| folders_above(file).take_while(|folder| *folder != argument).collect_vec();

    // For each folder, its subfolders that hold a run, and one such run for each.
    let mut parents = BTreeMap::<Location, BTreeMap<Location, Option<&Membership>>>::new();
    for &(file, membership) in &contents.runs {
        for folder in inside(file) {
            parents.entry(folder.clone().parent()).or_default().insert(folder, membership);
        }
    }
    parents.retain(|_, folders| {
        let are_apart = |(a, b): (&Option<&Membership>, &Option<&Membership>)| {
            a.zip(*b).is_none_or(|(a, b)| a.is_surely_apart_from(b))
        };
        folders.values().tuple_windows().any(are_apart)
    });

    let mut accounted: BTreeSet<Location> = contents.used.iter().flat_map(|file| inside(file)).collect();
    let mut unused = BTreeMap::<Location, Vec<&SkipReason>>::new();
    for file in &contents.skipped {
        if file.reason == SkipReason::Excluded {
            accounted.insert(file.location.clone());
        }
        if file.error().is_some() || matches!(file.reason, SkipReason::Duplicate(_)) {
            accounted.extend(inside(&file.location).into_iter().chain([file.location.clone()]));
        }
        for folder in inside(&file.location) {
            unused.entry(folder).or_default().push(&file.reason);
        }
    }
    for folder in parents.keys().flat_map(subfolders_on_disk) {
        unused.entry(folder).or_default();
    }
    unused.retain(|folder, reasons| {
        let is_excluded =
            !reasons.is_empty() && reasons.iter().all(|reason| **reason == SkipReason::Excluded);
        !accounted.contains(folder) && !is_excluded && !name(folder).starts_with('.')
    });

    let mut found = Vec::new();
    for (parent, folders) in unused.into_iter().into_group_map_by(|(folder, _)| folder.clone().parent()) {
        let Some(clusters) = parents.get(&parent) else { continue };
        let (common_stem, is_few) = (common_stem(clusters.keys()), folders.len() <= clusters.len());
        found.extend(folders.into_iter().map(|(location, reasons)| {
            let is_blank = |reason: &&SkipReason| {
                matches!(reason, SkipReason::Lookalike(Lookalike::Empty | Lookalike::ClientError))
            };
            let is_a_cluster_folder = match &common_stem {
                _ if reasons.contains(&&SkipReason::Lookalike(Lookalike::Baseline)) => false,
                _ if reasons.iter().all(is_blank) => true,
                Some(stem) => name(&location).starts_with(stem),
                None => is_few,
            };
            FolderWithoutRun { location, is_a_cluster_folder }
        }));
    }
    found.sort_by(|a, b| a.location.cmp(&b.location));
    found
}

/// A folder with no files in it is among no skipped file's folders.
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
