//! Makes the rows of `helm list` from Helm's own records in the cluster, without their values and manifests.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value as Json, json};

/// Helm compresses a record, which must then fit in 1 MiB.
const LARGEST_RECORD: u64 = 256 << 20;

#[derive(Deserialize)]
struct StoredRelease {
    name: String,
    namespace: String,
    version: u32,
    info: Info,
    chart: StoredChart,
}

#[derive(Deserialize)]
struct Info {
    status: String,
}

#[derive(Deserialize)]
struct StoredChart {
    metadata: ChartMetadata,
}

#[derive(Deserialize)]
struct ChartMetadata {
    name: String,
    version: String,
    #[serde(default, rename = "appVersion")]
    app_version: String,
}

/// A row for the last revision of each release that these Secrets or ConfigMaps record. A release whose
/// record cannot be decoded has no row, and is still known by the record's labels.
pub(super) fn rows(objects: &[Json]) -> Vec<Json> {
    fn label<'a>(object: &'a Json, key: &str) -> Option<&'a str> {
        object["metadata"]["labels"][key].as_str()
    }
    let records = objects.iter().filter(|object| label(object, "owner") == Some("helm"));
    let by_release =
        records.into_grouping_map_by(|it| (it["metadata"]["namespace"].as_str(), label(it, "name")));
    let last = by_release.max_by_key(|_, record| label(record, "version")?.parse::<u32>().ok());
    last.into_iter().sorted_by_key(|(release, _)| *release).filter_map(|(_, record)| row(record)).collect()
}

fn row(record: &Json) -> Option<Json> {
    let mut bytes = BASE64_STANDARD.decode(record["data"]["release"].as_str()?).ok()?;
    // Helm encodes the record, and a Secret encodes that again.
    if record["kind"] == "Secret" {
        bytes = BASE64_STANDARD.decode(bytes).ok()?;
    }
    let mut text = Vec::new();
    GzDecoder::new(&bytes[..]).take(LARGEST_RECORD).read_to_end(&mut text).ok()?;
    let StoredRelease { name, namespace, version, info, chart: StoredChart { metadata: chart } } =
        serde_json::from_slice(&text).ok()?;
    Some(json!({
        "name": name,
        "namespace": namespace,
        "revision": version.to_string(),
        "status": info.status,
        "chart": format!("{}-{}", chart.name, chart.version),
        "app_version": chart.app_version,
    }))
}
