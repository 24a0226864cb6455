//! The built-in baselines of Kubernetes' releases, from `baselines/kubernetes/`.

use std::sync::{LazyLock, OnceLock};

use include_dir::{Dir, include_dir};
use itertools::Itertools;

use super::Baseline;
use crate::kubernetes::Release;
use crate::model::Kind;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/baselines/kubernetes");

/// The oldest release is first. Each baseline is parsed only when it is needed.
static STOCKS: LazyLock<Vec<Stock>> = LazyLock::new(|| {
    let stocks = FILES.files().filter_map(|file| {
        let release = Release::parse(file.path().file_stem()?.to_str()?)?;
        Some(Stock { release, text: file.contents_utf8()?, baseline: OnceLock::new() })
    });
    stocks.sorted_by_key(|stock| stock.release).collect()
});

struct Stock {
    release: Release,
    text: &'static str,
    baseline: OnceLock<Baseline>,
}

fn nearest_stock(release: Option<Release>) -> &'static Stock {
    let older = release.map_or(STOCKS.len(), |release| {
        STOCKS.partition_point(|stock| stock.release.series() < release.series())
    });
    &STOCKS[older.min(STOCKS.len() - 1)]
}

/// The given release if it has a stock baseline, or else the nearest release that has one.
pub(crate) fn nearest_release(release: Release) -> Release {
    nearest_stock(Some(release)).release
}

pub(crate) fn is_known(release: Release) -> bool {
    nearest_release(release).series() == release.series()
}

/// Whether some releases have this plugin or API by default, and others do not.
pub(crate) fn depends_on_release(kind: Kind, subject: &str) -> bool {
    let baselines = STOCKS.iter().map(|stock| nearest(Some(stock.release)));
    !baselines.filter(|it| it.can_show(kind)).map(|it| it.has(kind, subject)).all_equal()
}

/// The newest stock baseline that was recorded from a real apiserver.
pub(crate) fn newest_recorded() -> &'static Baseline {
    let mut baselines = STOCKS.iter().rev().map(|stock| nearest(Some(stock.release)));
    baselines.find(|baseline| !baseline.is_derived()).unwrap_or_else(|| nearest(None))
}

/// The stock baseline of this release or of the nearest one, and the newest if there is no release.
pub(crate) fn nearest(release: Option<Release>) -> &'static Baseline {
    let stock = nearest_stock(release);
    stock
        .baseline
        .get_or_init(|| Baseline::from_yaml("stock", stock.text).expect("a test reads every stock baseline"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_its_own_releases_and_none_is_skipped() {
        assert_eq!(STOCKS.len(), FILES.files().count());
        for (stock, minor) in STOCKS.iter().zip(24..) {
            let baseline = nearest(Some(stock.release));
            assert_eq!(baseline.release().map(Release::series), Some((1, minor)));
            assert!(baseline.stock.is_some());
        }
    }
}
