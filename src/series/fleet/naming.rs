//! Names for groups, from what their runs' names have in common.

use itertools::Itertools;

const SEPARATORS: [char; 2] = ['/', '!'];

/// The first part of each run's path in which they differ, without its extension: `mtl-17` of
/// `fleet/mtl-17/kube-apiserver.log`.
pub(super) fn clusters<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let step = |name: &'a str, depth: usize| name.split(SEPARATORS).nth(depth);
    let is_shared = |depth: &usize| {
        names.iter().map(|name| step(name, *depth)).all_equal_value().is_ok_and(|step| step.is_some())
    };
    let depth = (0..).take_while(is_shared).count();
    let cluster = |name: &'a str| {
        let own = step(name, depth).or_else(|| name.rsplit(SEPARATORS).next()).unwrap_or(name);
        own.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(own)
    };
    names.iter().map(|name| cluster(name)).collect()
}

/// What a report calls each run: its cluster's name, or the run's whole name if another run has that cluster name too.
pub(super) fn labels<'a>(names: &[&'a str], clusters: &[&'a str]) -> Vec<&'a str> {
    let uses = clusters.iter().counts();
    names
        .iter()
        .zip(clusters)
        .map(|(name, cluster)| if uses[cluster] == 1 { *cluster } else { *name })
        .collect()
}

/// The words with which all these names begin, such as `edge` for `edge-eu-01` and `edge-east-02`. `None` if
/// there are none, or if they do not suit a file name.
pub(super) fn common_words<'a>(clusters: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let unnumbered = clusters.into_iter().map(|name| name.trim_end_matches(|c: char| c.is_ascii_digit()));
    let common = unnumbered.reduce(|common, name| {
        let words = common.split_inclusive(['-', '_']).zip(name.split_inclusive(['-', '_']));
        &common[..words.take_while(|(a, b)| a == b).map(|(word, _)| word.len()).sum()]
    });
    let is_safe_file_name =
        |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    Some(common?.trim_end_matches(['-', '_'])).filter(is_safe_file_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cluster_is_named_by_the_part_of_its_path_that_differs() {
        assert_eq!(clusters(&["f/mtl-1/api.log", "f/yyz-2/api.log"]), ["mtl-1", "yyz-2"]);
        assert_eq!(clusters(&["f.zip!edge-1.log.gz", "f.zip!edge-2.log"]), ["edge-1", "edge-2"]);
        assert_eq!(clusters(&["f/only.log"]), ["only"]);
    }

    #[test]
    fn no_two_runs_have_one_label() {
        let names = ["f/api.eu.log", "f/api.us.log", "f/edge.log"];
        assert_eq!(labels(&names, &clusters(&names)), ["f/api.eu.log", "f/api.us.log", "edge"]);
    }

    #[test]
    fn only_whole_words_are_in_common() {
        assert_eq!(common_words(["edge-eu-01", "edge-east-02"]), Some("edge"));
        assert_eq!(common_words(["gpu1", "gpu2"]), Some("gpu"));
        assert_eq!(common_words(["mtl-1", "man-2"]), None);
    }
}
