//! Which kinds a cluster can list.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value as Json;

use super::kubectl::{Kubectl, KubectlError};
use crate::model::ObjectKind;

/// Resources and groups that are not asked for.
const SKIPPED: [&str; 10] = [
    // The same objects as `events`.
    "events.events.k8s.io",
    // Not stored: listing it makes the apiserver probe the control plane.
    "componentstatuses",
    // Login sessions, whose names can be credentials.
    "oauthaccesstokens.oauth.openshift.io",
    "oauthauthorizetokens.oauth.openshift.io",
    "useroauthaccesstokens.oauth.openshift.io",
    "tokens.management.cattle.io",
    "tokens.ext.cattle.io",
    "authtokens.management.cattle.io",
    "clusterauthtokens.cluster.cattle.io",
    "dex.coreos.com",
];

pub(super) struct Resource {
    /// As kubectl takes it: `pods` or `deployments.apps`.
    pub name: String,
    pub kind: ObjectKind,
}

/// If an aggregated API does not answer, kubectl prints the other kinds and then fails. That error is
/// returned with them.
pub(super) fn discover(kubectl: Kubectl<'_>) -> Result<(Vec<Resource>, Option<KubectlError>), KubectlError> {
    let parse =
        |table: &str| table.lines().filter_map(Resource::from_row).unique_by(|it| it.name.clone()).collect();
    match kubectl.run(&["api-resources", "--verbs=list", "--no-headers"]) {
        Ok(table) => Ok((parse(&table), None)),
        Err(KubectlError::Failed { message, output }) if !output.trim().is_empty() => {
            Ok((parse(&output), Some(KubectlError::Failed { message, output })))
        }
        Err(error) => Err(error),
    }
}

impl Resource {
    /// The columns are the name, short names if there are any, the API version, the scope and the kind.
    fn from_row(row: &str) -> Option<Self> {
        let [plural, .., api_version, "true" | "false", kind] = row.split_whitespace().collect_vec()[..]
        else {
            return None;
        };
        let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
        let name = if group.is_empty() { plural.to_owned() } else { format!("{plural}.{group}") };
        // A name from the cluster must never be taken for one of kubectl's flags.
        let is_skipped =
            SKIPPED.contains(&name.as_str()) || SKIPPED.contains(&group) || name.starts_with('-');
        (!is_skipped).then(|| Self { name, kind: ObjectKind::new(api_version, kind) })
    }

    /// The resource's objects in all namespaces. kubectl fetches them in pages.
    pub fn list(&self, kubectl: Kubectl<'_>) -> Result<Vec<Json>, KubectlError> {
        #[derive(Deserialize)]
        struct ItemList {
            items: Vec<Json>,
        }
        let arguments = ["get", &self.name, "--all-namespaces", "--chunk-size=500", "--show-managed-fields"];
        kubectl.json(&arguments).map(|ItemList { items }| items)
    }
}

/// The group of an APIService that is not available, and why it is not.
pub(super) fn unavailable_group(api_service: &Json) -> Option<(String, String)> {
    let conditions = api_service["status"]["conditions"].as_array()?;
    let condition = conditions.iter().find(|it| it["type"] == "Available" && it["status"] != "True")?;
    let reason =
        format!("its APIService is not available: {}", condition["message"].as_str().unwrap_or_default());
    Some((api_service["spec"]["group"].as_str()?.to_owned(), reason))
}
