//! What is kept of a CustomResourceDefinition.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::body::Spec;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Definition {
    /// The served versions, sorted.
    pub versions: Vec<String>,
    pub stored: String,
    pub scope: String,
    pub schemas: BTreeMap<String, Arc<str>>,
}

impl Definition {
    pub(super) fn new(spec: &Spec) -> Self {
        let served = || spec.versions.iter().filter(|version| version.served);
        let schemas = served().filter_map(|version| {
            // In v1beta1, the versions could share one.
            let schema = version.schema.schema.0.as_ref().or(spec.validation.schema.0.as_ref())?;
            Some((version.name.clone(), schema.clone()))
        });
        let stored = spec.versions.iter().find(|version| version.storage);
        Self {
            versions: served().map(|version| version.name.clone()).sorted().collect(),
            stored: stored.map(|version| version.name.clone()).unwrap_or_default(),
            scope: spec.scope.clone(),
            schemas: schemas.collect(),
        }
    }

    /// The CRC-32 of the distinct schemas. Baselines hold it, so it must never change. One more version
    /// with the same schema leaves it as it is.
    pub fn digest(&self) -> Option<String> {
        let text = self.schemas.values().sorted().dedup().join("\n");
        (!text.is_empty()).then(|| format!("{:08x}", crate::model::checksum::crc32(&text)))
    }
}

/// A CRD's JSON with only what has settings. The versions are nearly all of a CRD's size, and are compared as a
/// [`Definition`]. Only the stored version's subresources and selectable fields are kept, so that a new version
/// changes no setting.
pub(super) fn json_without_versions(json: &str) -> Option<String> {
    let mut kept: KeptDefinition<'_> = serde_json::from_str(json).ok()?;
    if let Some(spec) = &mut kept.spec
        && let Some(stored) = spec.versions.iter().flatten().find(|version| version.storage)
    {
        // In v1beta1, the versions could share their subresources.
        spec.subresources = stored.subresources.or(spec.subresources);
        spec.selectable_fields = stored.selectable_fields;
    }
    serde_json::to_string(&kept).ok()
}

#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct KeptDefinition<'a> {
    metadata: &'a RawValue,
    spec: Option<KeptSpec<'a>>,
    status: Option<&'a RawValue>,
}

#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "'de: 'a"), rename_all = "camelCase")]
struct KeptSpec<'a> {
    names: Option<KeptNames<'a>>,
    conversion: Option<&'a RawValue>,
    subresources: Option<&'a RawValue>,
    selectable_fields: Option<&'a RawValue>,
    #[serde(skip_serializing)]
    versions: Option<Vec<VersionSettings<'a>>>,
}

/// The other names follow from these and from the CRD's own name.
#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "'de: 'a"), rename_all = "camelCase")]
struct KeptNames<'a> {
    kind: Option<&'a RawValue>,
    short_names: Option<&'a RawValue>,
    categories: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), rename_all = "camelCase")]
struct VersionSettings<'a> {
    #[serde(default)]
    storage: bool,
    subresources: Option<&'a RawValue>,
    selectable_fields: Option<&'a RawValue>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn definition(schema: &str) -> Definition {
        let spec = format!("versions: [{{name: v1, served: true, schema: {{openAPIV3Schema: {schema}}}}}]");
        Definition::new(&serde_yaml::from_str(&spec).unwrap())
    }

    #[test]
    fn prose_order_and_spelling_do_not_count() {
        let plain = definition("{required: [a, b], properties: {a: {maximum: 1000000}}}");
        let other = definition(
            "{title: T, properties: {a: {maximum: 1e+06, nullable: false, description: A}}, required: [b, a]}",
        );
        assert_eq!(plain, other);
        assert_eq!(&*plain.schemas["v1"], r#"{"properties":{"a":{"maximum":1000000}},"required":["a","b"]}"#);
    }

    #[test]
    fn a_field_or_a_default_called_description_counts() {
        let none = definition("{properties: {a: {default: {}}}}").digest();
        assert_ne!(none, definition("{properties: {a: {default: {}}, description: {}}}").digest());
        assert_ne!(none, definition("{properties: {a: {default: {description: x}}}}").digest());
    }

    #[test]
    fn the_digest_is_the_one_that_baselines_hold() {
        assert_eq!(definition("{type: object}").digest().unwrap(), "59468744");
    }
}
