//! The built-in baselines of Kubernetes' releases, from `baselines/kubernetes/`.

use std::sync::OnceLock;

use super::Baseline;
use crate::kubernetes::Release;

macro_rules! releases {
    ($($minor:literal)*) => {
        &[$(($minor, include_str!(concat!("../../baselines/kubernetes/1.", $minor, ".yaml")))),*]
    };
}

/// Each minor release from the first to the last, with no gap.
const RELEASES: &[(u32, &str)] = releases![24 25 26 27 28 29 30 31 32 33 34];

/// The stock baseline of this release or of the nearest one, and the newest if the release is not known.
pub(crate) fn nearest(release: Option<Release>) -> &'static Baseline {
    static READ: [OnceLock<Baseline>; RELEASES.len()] = [const { OnceLock::new() }; RELEASES.len()];
    let older = release.map_or(RELEASES.len(), |release| {
        RELEASES.partition_point(|(minor, _)| (1, *minor) < release.series())
    });
    let index = older.min(RELEASES.len() - 1);
    READ[index].get_or_init(|| {
        Baseline::from_yaml("stock", RELEASES[index].1).expect("a test reads every stock baseline")
    })
}

/// The stock baseline of exactly this release.
pub(crate) fn of(release: Release) -> Option<&'static Baseline> {
    RELEASES.iter().any(|(minor, _)| (1, *minor) == release.series()).then(|| nearest(Some(release)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_built_in_under_its_own_release() {
        let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/baselines/kubernetes")).unwrap();
        assert_eq!(files.count(), RELEASES.len());
        for (minor, _) in RELEASES {
            let release = Release { major: 1, minor: *minor, patch: None };
            let stock = of(release).unwrap();
            assert_eq!(stock.release(), Some(release));
            assert!(stock.stock.is_some());
        }
    }
}
